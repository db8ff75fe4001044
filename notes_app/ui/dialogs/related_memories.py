"""After something was withheld: offers to forget the memories that may repeat it."""

from collections.abc import Sequence
from tkinter import ttk

from notes_app.core.text import counted
from notes_app.services.values import Memory
from notes_app.services.withholding import Reach
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size
from notes_app.ui.toolkit.table import Column, Table

_EXPLANATION = (
    "These memories come from the conversations whose replies are now withheld, so they may repeat the same things. "
    "They are kept, and can still be sent. Select any that should be forgotten."
)


def offer_to_forget(context: Context, memories: Sequence[Memory]) -> None:
    if memories:
        RelatedMemories(context, memories)


class RelatedMemories(Dialog):
    def __init__(self, context: Context, memories: Sequence[Memory]) -> None:
        super().__init__(context, "Related memories", Size(620, 360))
        px = context.theme.px
        ttk.Label(self.body, text=_EXPLANATION, wraplength=px(580)).pack(anchor="w", pady=(0, px(10)))
        self.table = Table(self.body, context.theme, [Column("Memory", 540)], headings=False)
        self.table.configure(selectmode="extended")
        for memory in memories:
            self.table.insert("", "end", memory.id, values=(" ".join(memory.text.split()),))
        self._consequence = ttk.Label(self.body, wraplength=px(580))
        self._consequence.pack(anchor="w", pady=(px(8), 0))

        self._forget_button = self.button("Forget selected", self._forget, main=True)
        self._forget_button.state(["disabled"])
        self.button("Keep them", self.destroy)
        self.left_button("Select all", self._select_all)
        self.table.bind("<<TreeviewSelect>>", lambda _: self._selection_changed())
        self.present(focus=self.table)

    def _select_all(self) -> None:
        self.table.selection_set(self.table.get_children())

    def _selection_changed(self) -> None:
        """Forgetting these withholds replies in its turn, and the user is told so first."""
        chosen = self.table.selection()
        self._forget_button.state(["disabled"])
        self._consequence.configure(text="")

        def show(reach: Reach) -> None:
            if self.table.selection() == chosen:
                self._consequence.configure(text=f"{counted(len(chosen), 'memory', 'memories')} selected. {reach}")
                self._forget_button.state(["!disabled"])

        if chosen:
            withholding = self.context.app.withholding
            self.context.pump.call(self, lambda: withholding.if_forgotten(*chosen), show, self.complain, slow=True)

    def _forget(self) -> None:
        context = self.context
        chosen = self.table.selection()
        self.destroy()
        context.change_data(lambda: context.app.memories.forget_all(chosen))
