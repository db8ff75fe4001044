"""The bar that finds words in the open note."""

import tkinter as tk
from bisect import bisect_left
from collections.abc import Callable, Sequence
from tkinter import ttk

from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.forms import Field
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import icon_button

TYPING_PAUSE_MS = 120


class FindBar(ttk.Frame):
    """Finds words in the open note. Tk's own search would see only what is drawn, and crashes on emoji.

    `show` is given the words, and the number of the line to go to, or 0.
    """

    def __init__(
        self, parent: tk.Misc, theme: Theme, show: Callable[[str, int], object], done: Callable[[], object]
    ) -> None:
        super().__init__(parent, padding=(theme.px(14), theme.px(8), theme.px(8), 0))
        self._show = show
        self._lines: Callable[[], Sequence[str]] = tuple
        self._from_line = 1
        self._matches: list[int] = []
        self._position = 0
        self._search_soon = Debounce(self, TYPING_PAUSE_MS, self._search)
        self.field = Field(self, placeholder="Find in this note", changed=self._search_soon, width=8)
        self.count = ttk.Label(self, style="Muted.TLabel")
        icon_button(self, theme, "arrow-right", "Next (Enter)", lambda: self.step(1)).pack(side="right")
        icon_button(self, theme, "arrow-left", "Previous (Shift+Enter)", lambda: self.step(-1)).pack(side="right")
        self.count.pack(side="right", padx=theme.px(6))
        self.field.pack(fill="x", expand=True)
        bind_key(self.field, "<Return>", lambda: self.step(1))
        bind_key(self.field, "<Shift-Return>", lambda: self.step(-1))
        bind_key(self.field, "<Escape>", done)

    def begin(self, lines: Callable[[], Sequence[str]], from_line: int) -> None:
        self._lines = lines
        self._from_line = from_line
        self.field.selection_range(0, "end")
        self.field.focus_set()
        self._search()

    def _search(self) -> None:
        wanted = self.field.get().lower()
        self._matches = [number for number, text in enumerate(self._lines(), 1) if wanted and wanted in text.lower()]
        self._position = bisect_left(self._matches, self._from_line)
        self.step(0)

    def step(self, step: int) -> None:
        if self._search_soon.is_due:
            self._search_soon.now()
            return
        if not self._matches:
            self.count.configure(text="Not found" if self.field.get() else "")
            self._show("", 0)
            return
        self._position = (self._position + step) % len(self._matches)
        self.count.configure(text=f"{self._position + 1:,} of {len(self._matches):,}")
        self._show(self.field.get(), self._matches[self._position])
