"""Markdown tables: as columns whose cells wrap, or as cards where even those would not fit."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import accumulate, zip_longest

from markdown_it.tree import SyntaxTreeNode

from notes_app.ui.richtext.lines import HAIR, RULE, Line, Run, split_into_lines, styled
from notes_app.ui.richtext.markdown_inline import inline_runs
from notes_app.ui.richtext.marks import MARK
from notes_app.ui.richtext.room import Room
from notes_app.ui.richtext.tags import tab_stops_tag

# Columns widen by this many pixels at a time, so that a table that is streaming in does not shift at every word.
_WIDTH_STEP = 8
# A mark becomes a citation's chip later. This is about as wide.
_TYPICAL_CHIP = "  00 "
_GUTTER = "M "
_NARROWEST_WRAPPED = "a word or two"
# Against the body text, which is what is measured.
_BOLD_RATIO = 1.18
_WORD = re.compile(r"\s*\S+|\s+")

Cell = list[Run]
Row = list[Cell]


def table_lines(table: SyntaxTreeNode, room: Room, is_marked: Callable[[SyntaxTreeNode], bool]) -> Iterator[Line]:
    nodes = [row for head_or_body in table.children for row in head_or_body.children]
    rows: list[Row] = [[list(inline_runs(cell.children[0])) for cell in row.children] for row in nodes]
    rows[0] = [[run._replace(tags=(*run.tags, "bold")) for run in cell] for cell in rows[0]]
    widths = _column_widths(rows, room)
    for number, row in enumerate(rows):
        tags = ("marked",) if is_marked(nodes[number]) else ()
        if widths:
            yield from _as_columns(row, widths, room, tags)
        elif number or len(rows) == 1:
            yield from _as_card(rows[0], row, tags)
        yield from (HAIR, RULE, HAIR)


def _text_of(cell: Cell) -> str:
    return "".join(run.text for run in cell)


def _between_breaks(cell: Cell) -> list[Cell]:
    return [list(line.runs) for line in split_into_lines(cell, ())]


def _width_of(run: Run, room: Room) -> int:
    is_wider = not {"bold", "code_span"}.isdisjoint(run.tags)
    return round(room.measure(MARK.sub(_TYPICAL_CHIP, run.text)) * (_BOLD_RATIO if is_wider else 1))


def _column_widths(rows: list[Row], room: Room) -> list[int]:
    """Narrow columns get what they need, and the others share the rest. None if that leaves them too little."""
    gutter = room.measure(_GUTTER)
    needed = []
    for column in zip(*rows, strict=False):
        widest = max(sum(_width_of(run, room) for run in part) for cell in column for part in _between_breaks(cell))
        needed.append(math.ceil((widest + gutter) / _WIDTH_STEP) * _WIDTH_STEP)
    widths = list(needed)
    left = room.width
    for done, column_number in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
        widths[column_number] = min(needed[column_number], left // (len(needed) - done))
        left -= widths[column_number]
    narrowest = room.measure(_NARROWEST_WRAPPED)
    return widths if all(width >= min(need, narrowest) for width, need in zip(widths, needed, strict=True)) else []


def _as_columns(row: Row, widths: list[int], room: Room, tags: tuple[str, ...]) -> Iterator[Line]:
    """Tk cannot wrap inside a column, so a row is as many lines as its longest cell."""
    stops = tab_stops_tag(accumulate(widths))
    gutter = room.measure(_GUTTER)
    cells = [
        [line for part in _between_breaks(cell) for line in _wrapped(part, width - gutter, room)]
        for cell, width in zip(row, widths, strict=False)
    ]
    for parts in zip_longest(*cells, fillvalue=[]):
        runs = list(parts[0])
        for part in parts[1:]:
            runs += [Run("\t"), *part]
        yield Line(tuple(runs), (*tags, stops))


def _wrapped(cell: Cell, width: int, room: Room) -> list[Cell]:
    if sum(_width_of(run, room) for run in cell) <= width:
        return [cell]
    lines: list[Cell] = [[]]
    used = 0
    for run in cell:
        for word in _WORD.findall(run.text):
            is_too_long = _width_of(run._replace(text=word), room) > width and not MARK.search(word)
            for piece in word if is_too_long else [word]:
                needs = _width_of(run._replace(text=piece), room)
                if used and used + needs > width:
                    lines.append([])
                    used = 0
                lines[-1].append(run._replace(text=piece if used else piece.lstrip()))
                used += needs
    return lines


def _as_card(headings: Row, row: Row, tags: tuple[str, ...]) -> Iterator[Line]:
    for heading, cell in zip(headings, row, strict=False):
        yield from split_into_lines([styled(_text_of(heading) + "  ", "small_bold muted"), *cell], tags)
