"""A list of rounded rows, of which one is chosen. It never takes the keyboard, so that typing can go on beside it."""

import tkinter as tk
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from notes_app.ui.richtext.lines import Line, Run, boxed, line
from notes_app.ui.richtext.view import RichText, index_of, row_of
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import stepped


class Choice(NamedTuple):
    runs: Sequence[Run]
    # The heading stands above the first of the rows that share it.
    heading: str = ""


class ChoiceList(RichText):
    """`picked` is called when a row is clicked, which is then the chosen one."""

    def __init__(self, parent: tk.Misc, theme: Theme, picked: Callable[[], object]) -> None:
        super().__init__(parent, theme, margin=2)
        self.chosen = 0
        self._picked = picked
        self._choices: Sequence[Choice] = ()
        # For each line, the position of the choice that it is part of.
        self._positions: dict[int, int] = {}
        self.text.configure(takefocus=False, wrap="none", pady=theme.px(2))
        self.text.bind("<Motion>", self._choose_under)
        self.text.bind("<ButtonRelease-1>", self._released)
        # Tk would take the keyboard, to select text.
        self.text.bind("<Button-1>", lambda _: "break")

    def offer(self, choices: Sequence[Choice], if_none: str = "") -> None:
        self._choices = choices
        self._positions = {}
        if choices:
            self.move(0)
        else:
            self.chosen = 0
            self.show([line(if_none, tags="unchosen ui muted padded")])

    def move(self, step: int) -> None:
        if not self._choices:
            return
        self.chosen = stepped(self.chosen, step, len(self._choices))
        self._draw()
        rows = [row for row, position in self._positions.items() if position == self.chosen]
        for row in (rows[-1], rows[0] - 1) if self.chosen else (0,):
            self.text.see(index_of(row))

    def height_needed(self) -> int:
        lines_height = int(self.tk.call(self.text, "count", "-update", "-ypixels", "1.0", "end - 1 chars"))
        return lines_height + self.theme.px(6)

    def show_scrollbar(self, is_needed: bool) -> None:
        """Tk counts an empty last line, so the scrollbar itself takes rows that just fit for too many."""
        if is_needed:
            self.scrollbar.pack(side="right", fill="y", before=self.text)
        else:
            self.scrollbar.pack_forget()

    def _draw(self) -> None:
        """A row is as tall whether it is chosen or not, so that the list stands still."""
        lines: list[Line] = []
        heading = ""
        for position, choice in enumerate(self._choices):
            if choice.heading != heading:
                heading = choice.heading
                lines.append(line(heading, tags="unchosen small_bold muted padded"))
            kind = "chosen" if position == self.chosen else "unchosen"
            for each in boxed(kind, [line(*choice.runs, tags=f"{kind} ui tight edge")]):
                self._positions[len(lines)] = position
                lines.append(each)
        self.show(lines)

    def _position_at(self, event: "tk.Event[Any]") -> int | None:
        return self._positions.get(row_of(self.text.index(f"@{event.x},{event.y}")))

    def _choose_under(self, event: "tk.Event[Any]") -> str:
        position = self._position_at(event)
        if position is not None and position != self.chosen:
            self.chosen = position
            self._draw()
        return "break"

    def _released(self, event: "tk.Event[Any]") -> None:
        if (position := self._position_at(event)) is not None:
            self.chosen = position
            self._picked()
