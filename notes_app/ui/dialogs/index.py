"""The view of files: it lists each as read, waiting or not read, and controls the indexing."""

from functools import partial
from tkinter import ttk

from notes_app.services.indexing import FileState, FileStatus, is_missed
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size, confirm
from notes_app.ui.labels import index_activity
from notes_app.ui.messages import ShowUnread
from notes_app.ui.toolkit.bindings import Debounce
from notes_app.ui.toolkit.forms import Dropdown, Field, Option, set_enabled
from notes_app.ui.toolkit.menus import Item
from notes_app.ui.toolkit.widgets import ColumnList, ListColumn
from notes_app.ui.workbench import Workbench
from notes_app.workers.events import IndexState

MOST_ROWS = 300
RELOAD_MS = 2000
TYPING_PAUSE_MS = 150
_STATE_FILTERS: list[Option[FileState | None]] = [
    Option("All files", None),
    Option("Not read", FileState.SKIPPED),
    Option("Waiting", FileState.WAITING),
    Option("Read", FileState.INDEXED),
]
_STATES = {option.value: option.label for option in _STATE_FILTERS}
EXPLANATION = "The app reads your files by itself whenever they change. Re-index checks them all again now."
_COLUMNS = [ListColumn("File", 320), ListColumn("State", 80), ListColumn("Reason", 360)]


def setup(workbench: Workbench) -> None:
    context = workbench.context
    dialog = workbench.add_dialog("Files", partial(IndexDialog, context))
    workbench.add_command("View", Item("Re-index", context.background.index.reindex, "F5"))
    workbench.add_command("View", Item("Which files were read…", dialog.show, "Mod-i", rare=True))
    context.pump.on(ShowUnread, context.root, lambda _: dialog.show(FileState.SKIPPED))


class IndexDialog(Dialog):
    def __init__(self, context: Context, only: FileState | None = None) -> None:
        super().__init__(context, "Your files", Size(860, 600))
        px = context.theme.px
        self._index = context.background.index
        self._files: list[FileStatus] = []
        self._rows: list[list[str]] = []
        self._loading = False
        self._reload = Debounce(self, RELOAD_MS, self._load)

        self.activity = ttk.Label(self.body, font=context.theme.fonts["bold"])
        self.activity.pack(anchor="w")
        ttk.Label(self.body, text=EXPLANATION, style="Muted.TLabel").pack(anchor="w", pady=px(8))
        filters = ttk.Frame(self.body)
        filters.pack(fill="x", pady=(0, px(8)))
        self._name = Field(filters, placeholder="Filter by name", changed=Debounce(self, TYPING_PAUSE_MS, self._fill))
        self._only = Dropdown(filters, _STATE_FILTERS, changed=self._fill)
        self._only.set(_STATES[only])
        self._only.pack(side="right", padx=(px(8), 0))
        self._name.pack(fill="x", expand=True)
        self.table = ColumnList(self.body, context.theme, _COLUMNS)

        self.left_button("Re-index", self._index.reindex)
        self.left_button("Rebuild…", self._confirm_rebuild)
        self._pause_button = self.left_button("Pause", lambda: self._index.pause(not context.index_state.paused))
        self._cancel_button = self.left_button("Cancel indexing", self._index.cancel)
        self.button("Close", self.destroy)

        context.pump.on(IndexState, self, self._show_state)
        self._show_state(context.index_state)
        self._reload.now()
        self.present(focus=self._name)

    def _show_state(self, state: IndexState) -> None:
        self.activity.configure(text=index_activity(state))
        self._pause_button.configure(text="Resume" if state.paused else "Pause")
        set_enabled(self._cancel_button, state.progress is not None)
        self._reload.soon()

    def _load(self) -> None:
        if self._loading:
            self._reload.soon()
            return
        self._loading = True
        self.context.pump.call(self, self.context.app.indexing.files, self._arrived, self._failed, slow=True)

    def _arrived(self, files: list[FileStatus]) -> None:
        self._loading = False
        self._files = files
        self._fill()

    def _failed(self, problem: str) -> None:
        self._loading = False
        self.show_problem(problem)

    def _fill(self) -> None:
        name = self._name.get().lower()
        files = [file for file in self._files if name in file.label.lower()]
        if state := self._only.value():
            files = [file for file in files if _state_of(file) == _STATES[state]]
        rows = [[file.label, _state_of(file), file.reason] for file in files[:MOST_ROWS]]
        if len(files) > MOST_ROWS:
            rows.append([f"and {len(files) - MOST_ROWS:,} more: filter to see them", "", ""])
        # Filling the table again would lose the scroll position.
        if rows != self._rows:
            self._rows = rows
            self.table.clear()
            for row in rows:
                self.table.insert("", "end", values=row)

    def _confirm_rebuild(self) -> None:
        text = (
            "Every note and picture is read again from the start, which takes a while. "
            "Notes, conversations and memories are not touched."
        )
        confirm(self.context, "Rebuild the index", text, "Rebuild", lambda: self._index.reindex(rebuild=True))


def _state_of(file: FileStatus) -> str:
    is_no_loss = file.state is FileState.SKIPPED and not is_missed(file.label, file.reason)
    return "Left out" if is_no_loss else _STATES[file.state]
