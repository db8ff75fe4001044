"""Opens the large dialogs, so that there is never more than one of each."""

from collections.abc import Callable

from notes_app.ui.change_cards import Reviewer
from notes_app.ui.context import Context
from notes_app.ui.dialogs.changes import ChangesDialog
from notes_app.ui.dialogs.dialog import Dialog
from notes_app.ui.dialogs.folders import FoldersDialog
from notes_app.ui.dialogs.index import IndexDialog
from notes_app.ui.dialogs.memories import MemoriesDialog
from notes_app.ui.dialogs.settings import SettingsDialog, SettingsPage
from notes_app.ui.toolkit.bindings import refocus
from notes_app.workers.events import IndexState


class DialogOpener:
    def __init__(self, context: Context, reviewer: Reviewer) -> None:
        self._reviewer = reviewer
        self._context = context
        self._dialogs: dict[type[Dialog], Dialog] = {}

    def open_settings(self, page: SettingsPage = SettingsPage.NOTES) -> None:
        self._raise_or_make(SettingsDialog, lambda: SettingsDialog(self._context, page))

    def open_folders(self) -> None:
        self._raise_or_make(FoldersDialog, lambda: FoldersDialog(self._context))

    def open_memories(self) -> None:
        self._raise_or_make(MemoriesDialog, lambda: MemoriesDialog(self._context))

    def open_changes(self) -> None:
        self._raise_or_make(ChangesDialog, lambda: ChangesDialog(self._context, self._reviewer))

    def open_index(self, state: IndexState) -> None:
        self._raise_or_make(IndexDialog, lambda: IndexDialog(self._context, state))

    def show_memory(self, memory_id: str) -> None:
        self._replace(MemoriesDialog, lambda: MemoriesDialog(self._context, memory_id))

    def _raise_or_make(self, kind: type[Dialog], make: Callable[[], Dialog]) -> None:
        if dialog := self._open_one(kind):
            dialog.lift()
            refocus(dialog)
        else:
            self._dialogs[kind] = make()

    def _replace(self, kind: type[Dialog], make: Callable[[], Dialog]) -> None:
        if dialog := self._open_one(kind):
            dialog.destroy()
        self._dialogs[kind] = make()

    def _open_one(self, kind: type[Dialog]) -> Dialog | None:
        dialog = self._dialogs.get(kind)
        if dialog and dialog.winfo_exists():
            return dialog
        return None
