"""The foot of the sidebar: the notes folders, the state of the index, and the month's cost."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk

from notes_app.services.folders import FolderStatus
from notes_app.services.values import Usage
from notes_app.ui.context import Context
from notes_app.ui.labels import index_in_brief
from notes_app.ui.messages import Notice
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit.buttons import NavigationRow
from notes_app.ui.toolkit.debounce import Debounce
from notes_app.ui.toolkit.menus import give_shortcuts
from notes_app.workers.events import DataChanged, IndexState, SettingsChanged

# The others are a click away.
MAX_FOLDERS = 3
NAME_CHARS = 16
COUNT_AGAIN_MS = 500


class StatusRows(ttk.Frame):
    def __init__(
        self,
        parent: tk.Misc,
        context: Context,
        open_folders: Callable[[], object],
        open_index: Callable[[], object],
        open_settings: Callable[[], object],
    ) -> None:
        super().__init__(parent, style="Panel.TFrame")
        theme = context.theme
        self._context = context
        self._open_folders = open_folders
        self.index_state = IndexState()
        self._folders: list[FolderStatus] = []
        self._count_soon = Debounce(self, COUNT_AGAIN_MS, self._load_folders)

        ttk.Frame(self, style="Rule.TFrame", height=theme.px(1)).pack(fill="x", pady=theme.px(6))
        self._folder_rows = ttk.Frame(self, style="Panel.TFrame")
        self._folder_rows.pack(fill="x")
        self.index = NavigationRow(self, theme, "refresh-cw", "Index", open_index)
        self._bar = ttk.Progressbar(self)
        self.settings = NavigationRow(self, theme, "settings", "Settings", open_settings)

        context.pump.on(IndexState, self, self._index_changed)
        context.pump.on(DataChanged, self, lambda _: self._load_cost())
        context.pump.on(SettingsChanged, self, lambda _: self._count_soon.soon())
        self._load_cost()

    def _index_changed(self, state: IndexState) -> None:
        if state.problem and state.problem != self.index_state.problem:
            self._context.pump.post(Notice(state.problem))
        if state.notes != self.index_state.notes:
            self._count_soon.soon()
        self.index_state = state
        self.index.show_detail(index_in_brief(state))
        if state.progress and state.progress.done < state.progress.total:
            self._bar.configure(maximum=state.progress.total, value=state.progress.done)
            self._bar.pack(fill="x", padx=self._context.theme.px(9), after=self.index)
        else:
            self._bar.pack_forget()

    def _load_folders(self) -> None:
        self._context.pump.call(self, self._context.app.folders.listed, self._show_folders, slow=True)

    def _show_folders(self, folders: list[FolderStatus]) -> None:
        if folders == self._folders:
            return
        self._folders = folders
        for row in self._folder_rows.winfo_children():
            row.destroy()
        for folder in folders[:MAX_FOLDERS]:
            name = clipped(folder.name, NAME_CHARS)
            row = NavigationRow(self._folder_rows, self._context.theme, "folder", name, self._open_folders)
            row.show_detail("missing" if folder.missing else f"{folder.notes:,}")
            give_shortcuts(row)

    def _load_cost(self) -> None:
        self._context.pump.call(self, self._context.app.status.this_month, self._show_cost)

    def _show_cost(self, month: Usage) -> None:
        self.settings.show_detail("" if month.cost is None else f"${month.cost:.2f} this month")
