"""Rows and columns, of which only those in view are drawn. It shows files, results, and the rows behind a figure."""

import tkinter as tk
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from tkinter import ttk
from typing import Any

from notes_app.core.query_result import Cell
from notes_app.notes.cited_passage import Sheet
from notes_app.ui.results.figures import writer_for
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit.bindings import bind_key
from notes_app.ui.toolkit.surface import Item, Surface
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import Tooltip, stepped

ROW_HEIGHT = 28
WIDEST_COLUMN = 260
CELL_CHARS = 120
PADDING = 7
BAR = 10
_SHIFT = 1


def sheet_of(columns: Sequence[str], units: Sequence[str], rows: Sequence[Sequence[Cell]], **more: Any) -> Sheet:
    """Writes values as figures, under a header."""
    texts, numeric = [], set()
    for at, name in enumerate(columns):
        cells = [row[at] for row in rows]
        texts.append([name, *map(writer_for(name, "".join(units[at : at + 1]), cells), cells)])
        if any(isinstance(cell, int | float) for cell in cells):
            numeric.add(at)
    return Sheet.of(list(zip(*texts, strict=True)), headers=(0,), numeric=frozenset(numeric), **more)


class GridView(Surface):
    """`open_` is given the row and column that are clicked. With `rows_high`, the grid sets its own height."""

    def __init__(
        self,
        parent: tk.Misc,
        theme: Theme,
        sheet: Sheet,
        open_: Callable[[int, int], object] | None = None,
        rows_high: int = 0,
    ) -> None:
        super().__init__(parent, theme, "panel" if rows_high else "page")
        self.sheet = sheet
        self.top = 0
        self.marked = range(0)
        self.found = ""
        self._open = open_
        self._rows_high = rows_high
        self._left = 0
        self._cursor = (int(0 in sheet.headers and len(sheet.rows) > 1), 0)
        self._pointed: tuple[int, int] | None = None
        # The left edge of each column and the right edge of the last, and how many whole rows are in view.
        self._edges = [0]
        self._page = 1
        self._tooltip = Tooltip(self, theme)
        style = "Panel." if rows_high else ""
        self.down = ttk.Scrollbar(self, style=f"{style}Vertical.TScrollbar", command=partial(self._scroll, False))
        self.across = ttk.Scrollbar(self, orient="horizontal", command=partial(self._scroll, True))
        self.across.configure(style=f"{style}Horizontal.TScrollbar")
        self.bind("<Motion>", self._moved)
        self.bind("<Leave>", self._moved, add=True)
        self.bind("<ButtonRelease-1>", self._clicked)
        for key, step in {"Up": (-1, 0), "Down": (1, 0), "Left": (0, -1), "Right": (0, 1)}.items():
            bind_key(self, f"<{key}>", partial(self._step, *step))
        bind_key(self, "<Prior>", lambda: self._step(-self._page, 0))
        bind_key(self, "<Next>", lambda: self._step(self._page, 0))
        bind_key(self, "<Home>", lambda: self._step(-len(sheet.rows), 0))
        bind_key(self, "<End>", lambda: self._step(len(sheet.rows), 0))
        bind_key(self, "<Return>", self._open_cursor)
        theme.follow(self, self.restyle)

    def restyle(self) -> None:
        self._row_height = self.theme.text_px(ROW_HEIGHT)
        self.configure(height=self._rows_high * self._row_height + self.theme.px(BAR))
        super().restyle()

    def go_to(self, row: int, *, above: int) -> None:
        """Brings the row into view under so many others, and with it the first cell that has the words looked for."""
        cells = enumerate(self.sheet.rows[row])
        column = next((at for at, cell in cells if self.found in cell.lower()), 0)
        self._cursor = (stepped(row, row in self.sheet.headers, len(self.sheet.rows)), column)
        self.top = row - above
        if self.winfo_width() > 1:
            self._step(0, 0)

    def draw(self) -> None:
        sheet, high, bar = self.sheet, self._row_height, self.theme.px(BAR)
        width, count = self.winfo_width(), len(sheet.rows) + bool(sheet.footer)
        self._page = max((self.winfo_height() - bar) // high, 2)
        self.top = max(min(self.top, count - self._page), 0)
        width -= bar * (count > self._page)
        self._edges = edges = self._fitted_edges(width)
        self._left = max(min(self._left, edges[-1] - width), 0)
        items: list[Item] = []
        for slot, row in enumerate(self._rows_in_view()):
            items += self._row_items(row, slot * high, width)
        if sheet.footer and count - self.top <= self._page:
            y, pad = (count - self.top - 0.5) * high, self.theme.px(PADDING)
            items.append(self.text_item(edges[0] + pad, y, sheet.footer[0], "w", "small_bold", "muted"))
            items.append(self.text_item(width - pad, y, sheet.footer[1], "e", "ui_bold", "text"))
        self.paint("rows", items)
        self.down.set(self.top / count, (self.top + self._page) / count)
        self.across.set(self._left / edges[-1], (self._left + width) / edges[-1])
        self.down.place(relx=1, relheight=1, anchor="ne", x=0 if count > self._page else 2 * bar)
        self.across.place(rely=1, width=width, anchor="sw", y=0 if edges[-1] > width else 2 * bar)

    def _rows_in_view(self) -> list[int]:
        """A header that has scrolled away takes the place of the first row."""
        rows = list(range(self.top, min(self.top + self._page, len(self.sheet.rows))))
        above = bisect_right(self.sheet.headers, self.top)
        return [self.sheet.headers[above - 1], *rows[1:]] if above else rows

    def _fitted_edges(self, width: int) -> list[int]:
        sheet, pads = self.sheet, 2 * self.theme.px(PADDING)
        margin = self.measure(f"{max(sheet.numbers[-1], 1000)}") + pads if sheet.numbers else 0
        needs = [self.measure(text[:CELL_CHARS], "ui") + pads for text in sheet.longest]
        widths = [min(need, self.theme.text_px(WIDEST_COLUMN)) for need in needs]
        for at, need in enumerate(needs):
            widths[at] = min(need, widths[at] + max(width - margin - sum(widths), 0))
        # Where little is lacking, the widest column of words gives way, so that no figure is cut by the edge.
        widest = max(range(len(widths)), key=lambda at: 0 if at in sheet.numeric else widths[at])
        lacking = margin + sum(widths) - width
        if widest not in sheet.numeric and 0 < lacking < widths[widest] / 2:
            widths[widest] -= lacking
        spare = max(width - margin - sum(widths), 0) // len(widths)
        return list(accumulate((each + spare for each in widths), initial=margin))

    def _row_items(self, row: int, top: int, width: int) -> list[Item]:
        sheet, edges, pad = self.sheet, self._edges, self.theme.px(PADDING)
        bottom, is_header = top + self._row_height, row in sheet.headers
        font, middle = "small_bold" if is_header else "ui", (top + bottom) / 2
        ground = "mark" if row in self.marked else self._ground
        items = [self.box_item((0, top, width, bottom), ground)]
        first = max(bisect_right(edges, self._left + edges[0]) - 1, 0)
        for column in range(first, min(bisect_right(edges, self._left + width), len(sheet.longest))):
            left, right = edges[column] - self._left, edges[column + 1] - self._left
            text = clipped("".join(sheet.rows[row][column : column + 1]), CELL_CHARS)
            is_found = bool(self.found) and self.found in text.lower()
            if is_found or (row, column) == self._pointed or (self.has_focus and (row, column) == self._cursor):
                is_cursor = self.has_focus and (row, column) == self._cursor
                items.append(self.box_item((left, top, right, bottom), "tint" if is_cursor or is_found else "raised"))
            while self.measure(text, font) > right - left - pad and len(text) > 1:
                text = text[: -2 - len(text) // 20] + "…"
            x, anchor = (right - pad, "e") if column in sheet.numeric else (left + pad, "w")
            ink = "accent" if is_found else "muted" if is_header else "text"
            items.append(self.text_item(x, middle, text, anchor, font, ink))
        if sheet.numbers:
            number, ink = str(sheet.numbers[row] or "Row"), "accent" if self._open and not is_header else "muted"
            items.append(self.box_item((0, top, edges[0], bottom), ground))
            items.append(self.text_item(pad, middle, number, "w", font if is_header else "small", ink))
        return [*items, self.box_item((0, bottom - 1, width, bottom), "border")]

    def _cell_at(self, event: "tk.Event[Any]") -> tuple[int, int] | None:
        rows, slot = self._rows_in_view(), event.y // self._row_height
        column = stepped(bisect_right(self._edges, event.x + self._left), -1, len(self.sheet.longest))
        return (rows[slot], column) if 0 <= slot < len(rows) and rows[slot] not in self.sheet.headers else None

    def _moved(self, event: "tk.Event[Any]") -> None:
        cell = None if event.type == tk.EventType.Leave else self._cell_at(event)
        if cell != self._pointed:
            self._pointed = cell
            self.configure(cursor="hand2" if cell and self._open else "")
            self.draw()
            self._tell(cell)

    def _tell(self, cell: tuple[int, int] | None) -> None:
        """Shows the whole of a cell that is cut."""
        self._tooltip.hide()
        if cell and cell[0] in (rows := self._rows_in_view()):
            row, column = cell
            text, top = clipped("".join(self.sheet.rows[row][column : column + 1]), 1000), rows.index(row)
            if self.measure(text, "ui") > self._edges[column + 1] - self._edges[column] - self.theme.px(PADDING):
                high = self._row_height
                self._tooltip.offer(text, self._edges[column] - self._left, top * high, (top + 1) * high)

    def _clicked(self, event: "tk.Event[Any]") -> None:
        if cell := self._cell_at(event):
            self._cursor = cell
            if not self._rows_high:
                self.focus_set()
            self.draw()
            self._open_cursor()

    def _open_cursor(self) -> None:
        if self._open and self._cursor[0] not in self.sheet.headers:
            self._open(*self._cursor)

    def _step(self, down: int, across: int) -> None:
        row = stepped(self._cursor[0], down, len(self.sheet.rows))
        column = stepped(self._cursor[1], across, len(self.sheet.longest))
        self._cursor = (row, column)
        self.top = max(min(self.top, row - 1), row - self._page + 1)
        if len(edges := self._edges) > 1:
            hidden = edges[column + 1] - self.winfo_width() + self.theme.px(BAR)
            self._left = min(max(self._left, hidden), edges[column] - edges[0])
        self.draw()
        self._tell(self._cursor if self.has_focus else None)

    def _scroll(self, is_across: bool, how: str, amount: str, unit: str = "") -> None:
        if is_across:
            step = self.winfo_width() // 2 if unit == "pages" else self._row_height
            self._left = round(float(amount) * self._edges[-1]) if how == "moveto" else self._left + int(amount) * step
        else:
            step = self._page - 1 if unit == "pages" else 1
            self.top = round(float(amount) * len(self.sheet.rows)) if how == "moveto" else self.top + int(amount) * step
        self.draw()

    def wheel(self, event: "tk.Event[Any]") -> None:
        before, is_across = self.top, bool(int(event.state) & _SHIFT)
        # A notch is 120 on Windows. macOS counts in lines.
        lines = {4: -3, 5: 3}.get(event.num) or -(int(event.delta / 40) or event.delta)
        self._scroll(is_across, "scroll", str(lines))
        if self._rows_high and not is_across and self.top == before:
            super().wheel(event)
