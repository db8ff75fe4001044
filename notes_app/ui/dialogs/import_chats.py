"""Importing chats that another assistant exported."""

from pathlib import Path

from notes_app.core.text import counted
from notes_app.services.values import Imported
from notes_app.ui.context import Context
from notes_app.ui.dialogs.prompts import show_text
from notes_app.ui.messages import Flash, Notice
from notes_app.ui.toolkit.file_choosers import choose_file, choose_folder
from notes_app.workers.events import DataChanged


def import_file(context: Context) -> None:
    choose_file(context.root, "Chat export", "*.zip *.json *.jsonl", lambda path: import_from(context, path))


def import_folder(context: Context) -> None:
    title = "Choose an unpacked export, or .claude/projects"
    choose_folder(context.root, title, lambda folder: import_from(context, Path(folder)))


def import_from(context: Context, path: Path) -> None:
    context.pump.post(Flash(f"Importing {path.name}…"))
    context.pump.call(
        context.root,
        lambda: context.app.imports.import_chats(path, on_progress=context.pump.post),
        lambda imported: _tell_outcome(context, imported),
        slow=True,
    )


def _tell_outcome(context: Context, imported: Imported) -> None:
    text = f"Imported {counted(imported.conversations, 'conversation')} and {counted(imported.messages, 'message')}."
    if imported.mended:
        text += f" Mended {counted(imported.mended, 'message')} from an earlier import."
    if imported.messages:
        text += " Memory › Distil imported chats can turn them into memories."
    context.pump.post(Notice(text, passing=True))
    context.pump.post(DataChanged())
    if imported.skipped:
        reasons = [f"{skipped.name}: {skipped.reason}" for skipped in imported.skipped]
        show_text(context, "Not imported", "\n".join(reasons))
