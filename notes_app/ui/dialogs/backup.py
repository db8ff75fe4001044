"""Making a backup, and restoring one."""

from datetime import date
from pathlib import Path

from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import TickBox, confirm, confirm_with_option
from notes_app.ui.messages import Notice
from notes_app.ui.toolkit.file_choosers import choose_file, choose_new_file


def back_up(context: Context) -> None:
    def choose_where(with_vectors: bool) -> None:
        name = f"notes-assistant-{date.today()}.zip"
        choose_new_file(context.root, "Back up", name, lambda path: _write_backup(context, path, with_vectors))

    text = (
        "One archive holds your conversations, memories and settings. It holds neither your key nor the notes folder."
    )
    option = TickBox("Include the search data: a larger file, and a quicker restore", ticked=False)
    confirm_with_option(context, "Back up", text, "Choose a file…", option, choose_where, is_harmless=True)


def restore(context: Context) -> None:
    def ask(path: Path) -> None:
        text = (
            f"Conversations, memories and settings are replaced by those in {path.name}. "
            "A backup of the present ones is kept."
        )
        confirm(context, "Restore", text, "Restore", lambda: _restore_from(context, path))

    choose_file(context.root, "Backup", "*.zip", ask)


def _write_backup(context: Context, path: Path, with_vectors: bool) -> None:
    done = Notice(f"Backed up to {path}.", passing=True)
    context.perform(lambda: context.app.backups.back_up(path, with_vectors=with_vectors), done)


def _restore_from(context: Context, path: Path) -> None:
    context.perform(lambda: context.app.backups.restore(path), lambda done: Notice(str(done)), changes_settings=True)
