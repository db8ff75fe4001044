"""Accounts for every file: indexed, waiting or skipped."""

from tkinter import ttk

from notes_app.services.status import file_states, summary_lines
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Field, choice, confirm, table
from notes_app.ui.panes.status_bar import describe
from notes_app.ui.toolkit.pump import Debounce
from notes_app.workers.live_index import IndexState

ROWS = 300
_STATES = ("All files", "Skipped", "Waiting", "Indexed")


class IndexView(Dialog):
    def __init__(self, context: Context, state: IndexState) -> None:
        super().__init__(context, "Index", (860, 600))
        px, index = context.theme.px, context.background.index
        self._files: list[tuple[str, str, str]] = []
        self._rows: list[tuple[str, str, str]] = []
        self._state, self._loading = state, False
        self._reload = Debounce(self, 2000, self._load)
        self._activity = ttk.Label(self.body, font=context.theme.fonts["bold"])
        self.summary = ttk.Label(self.body, text="\n" * 5)
        self._activity.pack(anchor="w")
        self.summary.pack(anchor="w", pady=px(8))
        top = ttk.Frame(self.body)
        top.pack(fill="x", pady=(0, px(8)))
        self._filter = Field(top, placeholder="Filter by name", changed=Debounce(self, 150, self._fill))
        self._only = choice(top, _STATES, _STATES[0])
        self._only.bind("<<ComboboxSelected>>", lambda _: self._fill())
        self._only.pack(side="right", padx=(px(8), 0))
        self._filter.pack(fill="x", expand=True)
        self.tree = table(self.body, context.theme, {"File": 320, "State": 80, "Reason": 360})
        self.button("Re-index", index.reindex, left=True)
        self.button("Rebuild…", self._confirm_rebuild, left=True)
        self.pause_button = self.button("Pause", lambda: index.pause(not self._state.paused), left=True)
        self.cancel_button = self.button("Cancel indexing", index.cancel, left=True)
        self.button("Close", self.destroy)
        context.pump.on(IndexState, self, self._changed)
        self._changed(state)
        self._reload.now()
        self.present(self._filter)

    def _changed(self, state: IndexState) -> None:
        self._state = state
        self._activity.configure(text=describe(state))
        self.pause_button.configure(text="Resume" if state.paused else "Pause")
        self.cancel_button.state(["!disabled" if state.progress else "disabled"])
        self._reload.soon()

    def _load(self) -> None:
        if self._loading:
            self._reload.soon()
            return
        app, self._loading = self.context.app, True
        self.context.pump.call(
            self,
            lambda: (summary_lines(app.status()), file_states(app.library)),
            self._arrived,
            self._failed,
            slow=True,
        )

    def _failed(self, problem: str) -> None:
        self._loading = False
        self.complain(problem)

    def _arrived(self, loaded: tuple[list[str], list[tuple[str, str, str]]]) -> None:
        self._loading, self._files = False, loaded[1]
        self.summary.configure(text="\n".join(loaded[0]))
        self._fill()

    def _fill(self) -> None:
        name, only = self._filter.get().lower(), self._only.get().lower()
        files = [file for file in self._files if name in file[0].lower() and only in (file[1], _STATES[0].lower())]
        rows = files[:ROWS] + [(f"and {len(files) - ROWS:,} more: filter to see them", "", "")] * (len(files) > ROWS)
        if rows != self._rows:
            self._rows = rows
            self.tree.delete(*self.tree.get_children())
            for row in rows:
                self.tree.insert("", "end", values=row)

    def _confirm_rebuild(self) -> None:
        index = self.context.background.index
        text = (
            "Every note is read and embedded again, which takes a while. Notes, conversations and memories "
            "are not touched."
        )
        confirm(self.context, "Rebuild the index", text, "Rebuild", lambda _: index.reindex(rebuild=True))
