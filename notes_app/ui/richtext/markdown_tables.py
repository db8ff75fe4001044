"""Markdown tables: as columns where they fit, and as cards where they do not."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from markdown_it.tree import SyntaxTreeNode

from notes_app.ui.richtext.lines import Line, Run, line, styled
from notes_app.ui.richtext.markdown_inline import inline_runs
from notes_app.ui.richtext.marks import MARK
from notes_app.ui.richtext.tags import tab_stops_tag

# Columns widen by this many pixels at a time, so that a table that is streaming in does not shift at every word.
_WIDTH_STEP = 8
# A mark becomes a citation's chip later. This is about as wide.
_TYPICAL_CHIP = " 0 a note's name "

Cell = list[Run]
Row = list[Cell]


@dataclass(frozen=True)
class Room:
    """The room there is for a table, in pixels."""

    width: int
    # It is here so that cached lines go when the font changes.
    text_size: int
    measure: Callable[[str], int]


def table_lines(table: SyntaxTreeNode, room: Room) -> Iterator[Line]:
    rows: list[Row] = []
    for head_or_body in table.children:
        for row in head_or_body.children:
            rows.append([list(inline_runs(cell.children[0])) for cell in row.children])
    widths = _column_widths(rows, room)
    if sum(widths) <= room.width or len(rows) == 1:
        return _as_columns(rows, widths)
    # Tk cannot wrap inside a column.
    return _as_cards(headings=rows[0], rows=rows[1:])


def _text_of(cell: Cell) -> str:
    return "".join(run.text for run in cell)


def _column_widths(rows: list[Row], room: Room) -> list[int]:
    gutter = room.measure("MM")
    widths = []
    for column in zip(*rows, strict=False):
        widest = max(room.measure(MARK.sub(_TYPICAL_CHIP, _text_of(cell))) for cell in column)
        widths.append(widest + gutter)
    return widths


def _as_columns(rows: list[Row], widths: list[int]) -> Iterator[Line]:
    rounded = [math.ceil(width / _WIDTH_STEP) * _WIDTH_STEP for width in widths]
    stops = tab_stops_tag(accumulate(rounded))
    for number, row in enumerate(rows):
        runs = list(row[0])
        for cell in row[1:]:
            runs += [Run("\t"), *cell]
        style = "table_head" if number == 0 else "table"
        yield Line(tuple(runs), (style, "padded", stops))


def _as_cards(headings: Row, rows: list[Row]) -> Iterator[Line]:
    for row in rows:
        yield line(tags="table gap")
        for heading, cell in zip(headings, row, strict=False):
            yield line(styled(_text_of(heading) + "  ", "small_bold muted"), *cell, tags="table")
        yield line(tags="table gap")
        yield line(tags="hair")
