"""A chart on a card. It shows the value under the pointer or the keyboard's cursor, and opens the rows behind it."""

import io
import tkinter as tk
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import Any

from notes_app.core.query_result import QueryResult
from notes_app.ui.results.figures import row_name, writer_of
from notes_app.ui.results.plot import Plot, Point, lay_out, series_of, shapes_drawn
from notes_app.ui.richtext.lines import clipped, dotted
from notes_app.ui.toolkit.bindings import bind_key
from notes_app.ui.toolkit.surface import Item, Surface
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import stepped

HEIGHT = 180
LEGEND_HEIGHT = 30


class Chart(Surface):
    def __init__(self, parent: tk.Misc, theme: Theme, result: QueryResult, open_: Callable[[int, int], object]) -> None:
        super().__init__(parent, theme, "panel")
        self._result = result
        self._open = open_
        self._writers = {column: writer_of(result, column) for column in series_of(result)}
        self._image = theme.images.new()
        self.plot = Plot((0, 0))
        # These are positions among the plot's points. The chosen one stays marked after a click.
        self._pointed: int | None = None
        self._chosen: int | None = None
        self.bind("<Motion>", lambda event: self._point_at(self._nearest(event)))
        self.bind("<Leave>", lambda _: self._point_at(None))
        self.bind("<ButtonRelease-1>", self._clicked)
        self.bind("<<TraverseIn>>", lambda _: self._step(0))
        self.bind("<Destroy>", lambda _: theme.images.delete(self._image))
        far = len(result.rows) * len(self._writers)
        for key, step in {"Left": -1, "Right": 1, "Home": -far, "End": far}.items():
            bind_key(self, f"<{key}>", partial(self._step, step))
        bind_key(self, "<Return>", self._open_chosen)
        theme.follow(self, self.restyle)

    def restyle(self) -> None:
        self.configure(height=self.theme.text_px(HEIGHT + LEGEND_HEIGHT * (len(self._writers) > 1)), cursor="hand2")
        super().restyle()

    def draw(self) -> None:
        theme = self.theme
        size = (self.winfo_width(), self.winfo_height())
        self.plot = lay_out(self._result, size, theme.colours, theme.text_px(13), self.measure)
        pixels = io.BytesIO()
        shapes_drawn(self.plot, theme.colours.panel).save(pixels, "PPM")
        theme.images.draw(self._image, pixels.getvalue())
        items: list[Item] = [("image", 0, 0, "-image", self._image, "-anchor", "nw")]
        for x, y, text, left in self.plot.labels:
            items.append(self.text_item(x, y, text, ("w", "center", "e")[round(left * 2)], "small", "muted"))
        self.paint("chart", items)
        self.draw_cursor()

    def draw_cursor(self) -> None:
        items: list[Item] = []
        for position in {self._chosen, self._pointed}:
            if position is not None:
                _, (left, top, right, bottom), colour, radius = self.plot.points[position].mark
                if self._result.chart == "line":
                    items.append(("oval", left, top, right, bottom, "-fill", colour, "-width", 0))
                else:
                    items.append(_rounded((left, top, max(right, left + 1), bottom), radius, colour))
        told = self._chosen if self._pointed is None and self.has_focus else self._pointed
        self.paint("cursor", items if told is None else items + self._value_of(self.plot.points[told]))

    def _value_of(self, point: Point) -> list[Item]:
        result, pad = self._result, self.theme.text_px(7)
        series = clipped(result.columns[point.column], 24) if len(self._writers) > 1 else ""
        figure = self._writers[point.column](result.rows[point.row][point.column])
        text = dotted(clipped(row_name(result, point.row), 40), series, figure)
        width, height = self.measure(text, "small_bold") + 2 * pad, self.theme.text_px(24)
        # If the text is too wide, its end is what stays in view, since that has the figure.
        left = min(max(point.x - width / 2, 0), self.plot.size[0] - width)
        top = point.y - height - pad if point.y > height + pad else point.y + pad
        box = _rounded((left, top, left + width, top + height), pad * 0.7, self.theme.colours.text)
        return [box, self.text_item(left + pad, top + height / 2, text, "w", "small_bold", "page")]

    def _nearest(self, event: "tk.Event[Any]") -> int | None:
        points = self.plot.points
        at = bisect_left(points, float(event.x), key=lambda point: point.x)
        near = range(max(at - len(self._writers), 0), min(at + len(self._writers), len(points)))
        return min(near, key=lambda at: (abs(points[at].x - event.x), abs(points[at].y - event.y)), default=None)

    def _point_at(self, position: int | None) -> None:
        if position != self._pointed:
            self._pointed = position
            self.draw_cursor()

    def _step(self, step: int) -> None:
        if self.plot.points:
            self._chosen = stepped(self._chosen or 0, step, len(self.plot.points))
            self._pointed = None
            self.draw_cursor()

    def _clicked(self, event: "tk.Event[Any]") -> None:
        self._chosen = self._nearest(event)
        self.draw_cursor()
        self._open_chosen()

    def _open_chosen(self) -> None:
        if self._chosen is not None:
            point = self.plot.points[self._chosen]
            self._open(point.row, point.column)


def _rounded(box: tuple[float, float, float, float], radius: float, colour: str) -> Item:
    left, top, right, bottom = box
    cut = radius * 0.6
    upper = (left, top + cut, left + cut, top, right - cut, top, right, top + cut)
    lower = (right, bottom - cut, right - cut, bottom, left + cut, bottom, left, bottom - cut)
    return ("polygon", *upper, *lower, "-fill", colour)
