"""The strip along the bottom: the state of the index, passing messages, and the month's cost."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk

from notes_app.core.progress import Progress
from notes_app.services.values import Usage
from notes_app.ui.context import Context
from notes_app.ui.labels import index_activity
from notes_app.ui.messages import Flash, Notice
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit.debounce import Debounce
from notes_app.workers.events import DataChanged, IndexState, SettingsChanged

FLASH_MS = 3000


class StatusBar(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, open_index: Callable[[], object]) -> None:
        super().__init__(parent, style="Panel.TFrame")
        px = context.theme.px
        self._context = context
        self.index_state = IndexState()
        self._flash = ""
        self._end_flash_later = Debounce(self, FLASH_MS, lambda: self._show_flash(""))

        ttk.Frame(self, style="Rule.TFrame", height=px(1)).pack(fill="x")
        reindex = ttk.Button(self, text="Re-index", style="Quiet.TButton", command=context.background.index.reindex)
        reindex.pack(side="left", padx=(px(6), 0), pady=px(3))
        ttk.Button(self, text="Details", style="Quiet.TButton", command=open_index).pack(side="left")
        self.label = ttk.Label(self, style="Muted.Panel.TLabel")
        self.label.pack(side="left", padx=px(8))
        self._bar = ttk.Progressbar(self, length=px(120))
        self.totals = ttk.Label(self, style="Muted.Panel.TLabel", anchor="e")
        self.totals.pack(side="right", padx=px(12))

        context.pump.on(IndexState, self, self._index_changed)
        context.pump.on(Flash, self, lambda flash: self._show_flash(flash.text))
        context.pump.on(Progress, self, lambda progress: self._show_flash(str(progress)))
        context.pump.on(DataChanged, self, lambda _: self._load_totals())
        context.pump.on(SettingsChanged, self, lambda _: self._load_totals())
        self._load_totals()

    def _index_changed(self, state: IndexState) -> None:
        if state.problem and state.problem != self.index_state.problem:
            self._context.pump.post(Notice(state.problem))
        self.index_state = state
        self._draw_label()
        if state.progress and state.progress.done < state.progress.total:
            self._bar.configure(maximum=state.progress.total, value=state.progress.done)
            self._bar.pack(side="left", after=self.label)
        else:
            self._bar.pack_forget()

    def _show_flash(self, text: str) -> None:
        self._flash = text
        self._draw_label()
        if text:
            self._end_flash_later()

    def _draw_label(self) -> None:
        self.label.configure(text=self._flash or index_activity(self.index_state))

    def _load_totals(self) -> None:
        self._context.pump.call(self, self._context.app.status.this_month, self._show_totals)

    def _show_totals(self, month: Usage) -> None:
        parts = []
        settings = self._context.settings
        names = [settings.main_name] if settings.folder else []
        if names := [*names, *settings.added_folders]:
            parts.append(clipped(", ".join(names), 40))
        if month.tokens:
            parts.append(f"This month: {month}")
        self.totals.configure(text="  ·  ".join(parts))
