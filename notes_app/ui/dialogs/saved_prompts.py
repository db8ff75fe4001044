"""Editing the prompts that a slash lists in the question box."""

from tkinter import ttk

from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size
from notes_app.ui.toolkit.forms import Field, TextBox
from notes_app.ui.toolkit.table import Column, Table


class SavedPromptsDialog(Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Saved prompts", Size(560, 460), modal=True)
        px = context.theme.px
        # The name and the text of each, by its row.
        self._prompts: dict[str, tuple[str, str]] = {}
        self._row = ""
        self.table = Table(self.body, context.theme, [Column("Name", 300)], headings=False)
        self.name = Field(self.body, placeholder="Name")
        self.name.pack(fill="x", pady=px(8))
        self.text = TextBox(self.body, context.theme, "", height=5)
        self.text.pack(fill="x")
        ttk.Label(self.body, text="{note} stands for the note in the reader.", style="Muted.TLabel").pack(anchor="w")
        self.left_button("Add", lambda: self._add("New prompt", ""))
        self.left_button("Remove", self._remove)
        self.button("Save", self._save, main=True)
        self.button("Cancel", self.destroy)
        self.table.bind("<<TreeviewSelect>>", lambda _: self._show(self.table.selected_row() or ""))
        for name, text in context.settings.prompts.items():
            self._add(name, text)
        self.table.selection_set(self.table.get_children()[:1])
        self.present(focus=self.name)

    def _add(self, name: str, text: str) -> None:
        row = self.table.insert("", "end", values=(name,))
        self._prompts[row] = (name, text)
        self.table.selection_set(row)

    def _remove(self) -> None:
        if self._prompts.pop(self._row, None):
            self.table.delete(self._row)
            self._show("")
            self.table.selection_set(self.table.get_children()[:1])

    def _keep_what_is_typed(self) -> None:
        if self._row in self._prompts:
            self._prompts[self._row] = (self.name.get().strip(), self.text.value().strip())
            self.table.item(self._row, values=(self.name.get(),))

    def _show(self, row: str) -> None:
        self._keep_what_is_typed()
        self._row = row
        name, text = self._prompts.get(row, ("", ""))
        self.name.set(name)
        self.text.replace("1.0", "end", text)

    def _save(self) -> None:
        self._keep_what_is_typed()
        written = [(name, text) for name, text in self._prompts.values() if text]
        if not self._row and self.text.value().strip():
            written.append((self.name.get().strip(), self.text.value().strip()))
        prompts = dict(written)
        if len(prompts) < len(written) or "" in prompts:
            self.complain("Give each prompt a name of its own.")
            return
        app = self.context.app
        self.context.change_settings(self, lambda: app.settings.change(prompts=prompts), self.destroy, self.complain)
