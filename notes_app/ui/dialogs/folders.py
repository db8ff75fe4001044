"""The Folders view: the state of each notes folder, with buttons to add, re-index and remove one."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from tkinter import ttk

from notes_app.core.sources import MAIN_FOLDER
from notes_app.core.text import counted
from notes_app.services.folders import FolderStatus
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size, ask_line, confirm
from notes_app.ui.messages import Flash
from notes_app.ui.toolkit.bindings import Debounce
from notes_app.ui.toolkit.file_choosers import choose_folder
from notes_app.ui.toolkit.forms import set_enabled
from notes_app.ui.toolkit.menus import Item
from notes_app.ui.toolkit.widgets import ColumnList, ListColumn
from notes_app.ui.workbench import Workbench
from notes_app.workers.events import IndexState, SettingsChanged

RELOAD_MS = 500
_COLUMNS = [ListColumn("Name", 130), ListColumn("State", 290), ListColumn("Where", 340)]
_ABOUT = "All are searched together. To ask about one alone, type @ and its name. Replies are saved in the main one."


def setup(workbench: Workbench) -> None:
    dialog = workbench.add_dialog("Folders", lambda: FoldersDialog(workbench.context))
    workbench.add_command("File", Item("Notes folders…", dialog.show, "Mod-o"), before="Back up…")


class FoldersDialog(Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Notes folders", Size(820, 320))
        self._folders: list[FolderStatus] = []
        self._reload = Debounce(self, RELOAD_MS, self._load)
        ttk.Label(self.body, text=_ABOUT, style="Muted.TLabel").pack(anchor="w", pady=(0, context.theme.px(8)))
        self.table = ColumnList(self.body, context.theme, _COLUMNS)
        self.table.bind("<<TreeviewSelect>>", lambda _: self._enable_buttons())

        self.left_button("Add…", lambda: choose_folder(self, "Add a notes folder", self.ask_for_name))
        self.left_button("Change main…", lambda: choose_folder(self, "Choose the main folder", self._make_main))
        self._for_one = [
            self.left_button("Re-index", self._reindex),
            self.left_button("Remove…", self._confirm_removal),
        ]
        self.button("Close", self.destroy)

        context.pump.on(IndexState, self, lambda _: self._reload.soon())
        context.pump.on(SettingsChanged, self, lambda _: self._reload.now())
        self._reload.now()
        self.present(focus=self.table)

    def ask_for_name(self, location: str) -> None:
        def add(name: str) -> None:
            self._change(lambda: self.context.app.folders.add(location, name))

        ask_line(self.context, "Name this folder", PurePath(location).name, add)

    def _make_main(self, location: str) -> None:
        self._change(lambda: self.context.app.folders.choose_folder(location))

    def _change(self, work: Callable[[], object]) -> None:
        self.context.perform(work, asker=self, changes_settings=True)

    def _load(self) -> None:
        self.context.pump.call(self, self.context.app.folders.listed, self._fill, self.show_problem, slow=True)

    def _fill(self, folders: list[FolderStatus]) -> None:
        if folders != self._folders:
            chosen = self._chosen()
            self._folders = folders
            self.table.clear()
            for row, folder in enumerate(folders):
                name = f"{folder.name} (main)" if folder.main else folder.name
                state = "missing" if folder.missing else counted(folder.notes, "note")
                self.table.insert("", "end", str(row), values=(name, state, folder.path))
                if row == 0 or (chosen and chosen.name == folder.name):
                    self.table.selection_set(str(row))
        self._enable_buttons()

    def _chosen(self) -> FolderStatus | None:
        row = self.table.selected_row()
        return None if row is None else self._folders[int(row)]

    def _enable_buttons(self) -> None:
        for button in self._for_one:
            set_enabled(button, self._chosen() is not None)

    def _reindex(self) -> None:
        if folder := self._chosen():
            self.context.background.index.reindex(folder=MAIN_FOLDER if folder.main else folder.name)
            self.context.pump.post(Flash(f"Re-indexing {folder.name}"))

    def _confirm_removal(self) -> None:
        if folder := self._chosen():
            text = f"The notes in {folder.path} will no longer be searched or sent to Claude. No file is touched."
            remove = partial(self._change, lambda: self.context.app.folders.remove(folder.name))
            confirm(self.context, f"Remove {folder.name}", text, "Remove", remove)
