"""The dialogs that keep something from Claude: excluding notes, and erasing memories."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath
from tkinter import ttk
from typing import TYPE_CHECKING

from notes_app.conversations.turns import Conversation
from notes_app.core.sources import Source
from notes_app.memory.memory import Memory
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size, TickBox, confirm, confirm_with_option
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit.widgets import ColumnList, ListColumn
from notes_app.workers.events import SettingsChanged

if TYPE_CHECKING:
    from notes_app.services.withholding import Impact

SHOWN_CHARS = 400
_EXPLANATION = (
    "These memories come from the conversations whose replies are now withheld, so they may repeat the same things. "
    "They are kept, and can still be sent. Select any that should be erased."
)

MAX_PATTERNS_SHOWN = 8


def offer_to_forget(context: Context, memories: Sequence[Memory]) -> None:
    if memories:
        RelatedMemories(context, memories)


class RelatedMemories(Dialog):
    """After replies were withheld, this offers to forget the memories that may repeat them."""

    def __init__(self, context: Context, memories: Sequence[Memory]) -> None:
        super().__init__(context, "Related memories", Size(620, 360))
        self._texts = {memory.id: " ".join(memory.text.split()) for memory in memories}
        px = context.theme.px
        ttk.Label(self.body, text=_EXPLANATION, wraplength=px(580)).pack(anchor="w", pady=(0, px(10)))
        self.table = ColumnList(self.body, context.theme, [ListColumn("Memory", 540)], headings=False)
        self.table.configure(selectmode="extended")
        for id_, text in self._texts.items():
            self.table.insert("", "end", id_, values=(text,))
        self._consequence = ttk.Label(self.body, wraplength=px(580))
        self._consequence.pack(anchor="w", pady=(px(8), 0))

        self._forget_button = self.button("Erase selected", self._forget, main=True)
        self._forget_button.state(["disabled"])
        self.button("Keep them", self.destroy)
        self.left_button("Select all", self._select_all)
        self.table.bind("<<TreeviewSelect>>", lambda _: self._selection_changed())
        self.present(focus=self.table)

    def _select_all(self) -> None:
        self.table.selection_set(self.table.get_children())

    def _selection_changed(self) -> None:
        """Forgetting the selected memories withholds further replies, and the user is told so first."""
        chosen = self.table.selection()
        self._forget_button.state(["disabled"])
        self._consequence.configure(text="")

        def show(impact: "Impact") -> None:
            if self.table.selection() == chosen:
                self._consequence.configure(text=f"{self._described(chosen)}\n{impact}")
                self._forget_button.state(["!disabled"])

        if chosen:
            withholding = self.context.app.withholding
            self.context.pump.call(self, lambda: withholding.if_forgotten(*chosen), show, self.show_problem, slow=True)

    def _described(self, chosen: Sequence[str]) -> str:
        """A row shows only the start of a long memory."""
        if len(chosen) == 1:
            return f"“{clipped(self._texts[chosen[0]], SHOWN_CHARS)}”"
        return f"{len(chosen):,} memories are selected."

    def _forget(self) -> None:
        context = self.context
        chosen = self.table.selection()
        self.destroy()
        context.perform(lambda: context.app.memories.forget_all(chosen))


def confirm_exclusion(context: Context, note: Source) -> None:
    def ask(impact: "Impact") -> None:
        text = (
            f"{note.label} will no longer be sent to Claude, searched or listed here. It stays on your disk. "
            f"To undo this, delete its line under Exclusions in the settings.\n\n{impact}"
        )
        confirm(context, "Keep from Claude", text, "Exclude", lambda: exclude(impact))

    def exclude(impact: "Impact") -> None:
        context.perform(
            lambda: context.app.notes.exclude_note(note),
            f"Excluded {note.label}",
            then=lambda _: offer_to_forget(context, impact.memories),
            changes_settings=True,
        )

    context.pump.call(context.root, lambda: context.app.withholding.if_note_excluded(note), ask, slow=True)


def ask_about_obsidian_when_due(context: Context) -> None:
    """A question that is closed without an answer comes again at the next start. Until then the files are left out."""
    asked: set[str] = set()

    def ask_the_new(questions: dict[str, list[str]]) -> None:
        for vault in sorted(questions.keys() - asked):
            asked.add(vault)
            _ask_about_obsidian(context, vault, questions[vault])

    def look(event: SettingsChanged) -> None:
        if event.settings.followed:
            context.pump.call(context.root, context.app.notes.obsidian_questions, ask_the_new)

    context.pump.on(SettingsChanged, context.root, look)


def _ask_about_obsidian(context: Context, vault: str, patterns: list[str]) -> None:
    dialog = Dialog(context, "Obsidian's excluded files")
    listed = "\n".join(f"•  {pattern.removeprefix('/')}" for pattern in patterns[:MAX_PATTERNS_SHOWN])
    more = f"\nand {len(patterns) - MAX_PATTERNS_SHOWN:,} more" if len(patterns) > MAX_PATTERNS_SHOWN else ""
    text = (
        f"In {PurePath(vault).name}, Obsidian lists these under “Excluded files”:\n\n{listed}{more}\n\n"
        "Exclude them here too? They are then never searched or sent to Claude, and a template among them is not used "
        "for daily notes. None is sent until you choose."
    )
    ttk.Label(dialog.body, text=text, wraplength=context.theme.px(440)).pack(anchor="w")

    def answer(exclude: bool) -> None:
        dialog.destroy()
        context.perform(
            lambda: context.app.notes.answer_obsidian(vault, exclude=exclude), changes_settings=True, slow=False
        )

    dialog.button("Exclude them", partial(answer, True), main=True)
    dialog.button("Use them", partial(answer, False))
    # The dialog opens by itself, so a space that is being typed must not press a button.
    dialog.present(focus=dialog)


def confirm_forgetting(context: Context, memory: Memory, conversation: Conversation | None) -> None:
    """`conversation` is the one that the memory came from, if it is still there."""
    context.pump.call(
        context.root,
        lambda: context.app.withholding.if_forgotten(memory.id),
        lambda impact: _ask_to_forget(context, memory, conversation, impact),
        slow=True,
    )


def _ask_to_forget(context: Context, memory: Memory, conversation: Conversation | None, impact: "Impact") -> None:
    def accepted(with_conversation: bool) -> None:
        context.perform(
            lambda: context.app.memories.forget(memory.id, with_source=with_conversation),
            then=lambda _: offer_to_forget(context, impact.memories),
        )

    text = (
        f"“{clipped(memory.text, 200)}”\n\n"
        "This removes it from search, from what earlier replies recalled and from the automatic snapshots, for good. "
    )
    option = None
    if conversation:
        text += f"The conversation “{conversation.title}” still holds your words, though they are no longer recalled. "
        option = TickBox("Delete that conversation too", ticked=False)
    text += f"Backups made earlier still hold it.\n\n{impact}"
    if impact.replies and memory.status == "active":
        text += " To keep those in use, choose Stop using instead."
    confirm_with_option(context, "Erase this memory", text, "Erase", option, accepted)
