"""Saving a reply as a note, under a name and in a place that the user chooses."""

from typing import TYPE_CHECKING

from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog
from notes_app.ui.toolkit.bindings import bind_key
from notes_app.ui.toolkit.forms import Field, add_row, drop_down

if TYPE_CHECKING:
    from notes_app.services.changes import SuggestedName

TOP = "/"


def save_as_note(context: Context, conversation: str, turn_id: int) -> None:
    context.pump.call(
        context.root,
        lambda: context.app.changes.suggest_name(conversation, turn_id),
        lambda suggestion: SaveNoteDialog(context, conversation, turn_id, suggestion),
    )


class SaveNoteDialog(Dialog):
    def __init__(self, context: Context, conversation: str, turn_id: int, suggestion: "SuggestedName") -> None:
        super().__init__(context, "Save as note", modal=True)
        self._conversation = conversation
        self._turn_id = turn_id
        self.name = Field(self.body, suggestion.name, width=52)
        self.name.selection_range(0, "end")
        places = [place or TOP for place in suggestion.places]
        self.subfolder = drop_down(self.body, places, suggestion.place or TOP, editable=True)
        add_row(self.body, context.theme, "Name", self.name)
        add_row(self.body, context.theme, "Folder", self.subfolder)
        self.button("Save", self._save, main=True)
        self.button("Cancel", self.destroy)
        for field in (self.name, self.subfolder):
            bind_key(field, "<Return>", self._save)
        self.present(focus=self.name)

    def _save(self) -> None:
        app = self.context.app
        chosen = (self._conversation, self._turn_id, self.name.get(), self.subfolder.get())
        self.submit(lambda: app.changes.save_reply(*chosen), lambda file: f"Saved as {file.name}")
