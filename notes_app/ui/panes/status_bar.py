"""The strip along the bottom, and the banner for notices along the top."""

import tkinter as tk
from collections.abc import Callable
from pathlib import Path
from tkinter import ttk

from notes_app.core.progress import Progress
from notes_app.core.text import counted
from notes_app.ui.context import Context
from notes_app.ui.messages import Flash, Notice, SettingsChanged
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit.pump import Debounce
from notes_app.workers.background import DataChanged
from notes_app.workers.live_index import IndexState


def describe(state: IndexState) -> str:
    if state.paused:
        return "Indexing is paused"
    if state.progress:
        return str(state.progress)
    extras = [f"{state.skipped:,} skipped"] * bool(state.skipped) + ["indexing cancelled"] * state.cancelled
    return " · ".join((counted(state.notes, "note"), *extras, *[clipped(state.problem, 60)] * bool(state.problem)))


class StatusBar(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, open_index: Callable[[], object]) -> None:
        super().__init__(parent, style="Panel.TFrame")
        self._context, px = context, context.theme.px
        self.state_now = IndexState()
        self._flash = ""
        self._end_flash = Debounce(self, 3000, lambda: self._show_flash(""))
        ttk.Frame(self, style="Rule.TFrame", height=px(1)).pack(fill="x")
        self.reindex_button = ttk.Button(
            self, text="Re-index", style="Quiet.TButton", command=context.background.index.reindex
        )
        self.reindex_button.pack(side="left", padx=(px(6), 0), pady=px(3))
        ttk.Button(self, text="Details", style="Quiet.TButton", command=open_index).pack(side="left")
        self.label = ttk.Label(self, style="Muted.Panel.TLabel")
        self.label.pack(side="left", padx=px(8))
        self._bar = ttk.Progressbar(self, length=px(120))
        self.totals = ttk.Label(self, style="Muted.Panel.TLabel", anchor="e")
        self.totals.pack(side="right", padx=px(12))
        context.pump.on(IndexState, self, self._index_changed)
        context.pump.on(Flash, self, lambda flash: self._show_flash(flash.text))
        context.pump.on(Progress, self, lambda progress: self._show_flash(str(progress)))
        for kind in (DataChanged, SettingsChanged):
            context.pump.on(kind, self, lambda _: self._refresh_totals())
        self._refresh_totals()

    def _index_changed(self, state: IndexState) -> None:
        if state.problem and state.problem != self.state_now.problem:
            self._context.pump.post(Notice(state.problem))
        self.state_now = state
        self.label.configure(text=self._flash or describe(state))
        if state.progress and state.progress.done < state.progress.total:
            self._bar.configure(maximum=state.progress.total, value=state.progress.done)
            self._bar.pack(side="left", after=self.label)
        else:
            self._bar.pack_forget()

    def _show_flash(self, text: str) -> None:
        self._flash = text
        self.label.configure(text=text or describe(self.state_now))
        if text:
            self._end_flash()

    def _refresh_totals(self) -> None:
        app = self._context.app

        def totals() -> str:
            month, folder = app.spending.this_month(), app.settings.current.folder
            parts = (folder and clipped(Path(folder).name or folder, 30), month.tokens and f"This month: {month}")
            return "  ·  ".join(str(part) for part in parts if part)

        self._context.pump.call(self, totals, lambda text: self.totals.configure(text=text))


class Banner(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, above: tk.Misc) -> None:
        px = context.theme.px
        super().__init__(parent, style="Banner.TFrame", padding=(px(14), px(4)))
        self._above = above
        self.notices: list[str] = []
        self._passing: set[str] = set()
        self._expire = Debounce(self, 15_000, lambda: self._drop(self._passing))
        ttk.Button(self, text="Dismiss", style="Banner.TButton", command=self._dismiss).pack(side="right")
        self._label = ttk.Label(self, style="Banner.TLabel")
        self._label.pack(side="left", fill="x")
        self.bind("<Configure>", lambda event: self._label.configure(wraplength=event.width - px(130)))
        context.pump.on(Notice, self, self._add)

    def _add(self, notice: Notice) -> None:
        if notice.text not in self.notices:
            self.notices.append(notice.text)
            self._show_newest()
        if notice.passing:
            self._passing.add(notice.text)
            self._expire()

    def _dismiss(self) -> None:
        self._drop({self.notices[-1]})

    def _drop(self, texts: set[str]) -> None:
        self.notices = [text for text in self.notices if text not in texts]
        self._show_newest()

    def _show_newest(self) -> None:
        if self.notices:
            behind = len(self.notices) - 1
            self._label.configure(text=self.notices[-1] + f" ({behind} more)" * bool(behind))
            self.pack(fill="x", before=self._above)
            return
        self.pack_forget()
