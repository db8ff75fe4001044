"""Excluding one note, from its card."""

from notes_app.core.sources import Source
from notes_app.ui.context import Context
from notes_app.ui.dialogs.prompts import confirm
from notes_app.ui.messages import Flash


def confirm_exclusion(context: Context, note: Source) -> None:
    def exclude() -> None:
        context.change_settings(
            context.root,
            lambda: context.app.notes.exclude_note(note),
            lambda: context.pump.post(Flash(f"Excluded {note.key}")),
            slow=True,
        )

    text = (
        f"{note.key} will leave search and the tools, and answers that drew on it will not be sent again. "
        "You can undo this in the settings."
    )
    confirm(context, "Exclude this note", text, "Exclude", exclude)
