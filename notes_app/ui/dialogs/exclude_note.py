"""Excluding one note, from its card."""

from notes_app.core.sources import Source
from notes_app.services.withholding import Reach
from notes_app.ui.context import Context
from notes_app.ui.dialogs.prompts import confirm
from notes_app.ui.dialogs.related_memories import offer_to_forget
from notes_app.ui.messages import Flash


def confirm_exclusion(context: Context, note: Source) -> None:
    def ask(reach: Reach) -> None:
        text = f"{note.label} will leave search and the tools. You can undo this in the settings.\n\n{reach}"
        confirm(context, "Exclude this note", text, "Exclude", lambda: exclude(reach))

    def exclude(reach: Reach) -> None:
        context.change_settings(
            context.root, lambda: context.app.notes.exclude_note(note), lambda: excluded(reach), slow=True
        )

    def excluded(reach: Reach) -> None:
        context.pump.post(Flash(f"Excluded {note.label}"))
        offer_to_forget(context, reach.memories)

    context.pump.call(context.root, lambda: context.app.withholding.if_note_excluded(note), ask, slow=True)
