"""The bar that finds words in the open note."""

import re
import tkinter as tk
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import islice
from tkinter import ttk

from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.forms import Field
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import icon_button

TYPING_PAUSE_MS = 120


class FindBar(ttk.Frame):
    """Finds words in the open note. Tk's own search would see only what is drawn, and crashes on emoji.

    `show` is given the words, the number of the line to go to, or 0, and the column at which they start.
    """

    def __init__(
        self, parent: tk.Misc, theme: Theme, show: Callable[[str, int, int], object], done: Callable[[], object]
    ) -> None:
        super().__init__(parent, padding=(theme.px(14), theme.px(8), theme.px(8), 0))
        self._show = show
        self._lines: Callable[[], Sequence[str]] = tuple
        self._from_line = 1
        self._per_line: int | None = None
        # The line and column of the match that is shown.
        self._place = (1, 0)
        self._search_soon = Debounce(self, TYPING_PAUSE_MS, self._search)
        self.field = Field(self, placeholder="Find in this note", changed=self._search_soon, width=8)
        self.count = ttk.Label(self, style="Muted.TLabel")
        icon_button(self, theme, "arrow-right", "Next (Enter)", lambda: self.step(1)).pack(side="right")
        icon_button(self, theme, "arrow-left", "Previous (Shift+Enter)", lambda: self.step(-1)).pack(side="right")
        self.count.pack(side="right", padx=theme.px(6))
        self.field.pack(fill="x", expand=True)
        bind_key(self.field, "<Return>", lambda: self.step(1))
        bind_key(self.field, "<Shift-Return>", lambda: self.step(-1))
        bind_key(self.field, "<Escape>", lambda: self._end(done))

    def begin(self, lines: Callable[[], Sequence[str]], from_line: int, *, by_line: bool) -> None:
        """With `by_line`, a line counts once, for a view that marks whole lines."""
        self._lines = lines
        self._from_line = from_line
        self._per_line = 1 if by_line else None
        self.field.selection_range(0, "end")
        self.field.focus_set()
        self._search()

    def _end(self, done: Callable[[], object]) -> None:
        if self._search_soon.is_due:
            self._search_soon.now()
        done()

    def _search(self) -> None:
        self._place = (self._from_line, 0)
        self.step(0)

    def step(self, step: int) -> None:
        if self._search_soon.is_due:
            self._search_soon.now()
            return
        wanted = self.field.get()
        matches = self._matches(wanted) if wanted else []
        if not matches:
            self.count.configure(text="Not found" if wanted else "")
            self._show("", 0, 0)
            return
        position = bisect_right(matches, self._place) if step > 0 else bisect_left(matches, self._place) + step
        position %= len(matches)
        self._place = matches[position]
        self.count.configure(text=f"{position + 1:,} of {len(matches):,}")
        self._show(wanted, *self._place)

    def _matches(self, wanted: str) -> list[tuple[int, int]]:
        """They are found anew at each step, since the note may have been edited meanwhile."""
        pattern = re.compile(re.escape(wanted), re.IGNORECASE)
        return [
            (number, found.start())
            for number, text in enumerate(self._lines(), 1)
            for found in islice(pattern.finditer(text), self._per_line)
        ]
