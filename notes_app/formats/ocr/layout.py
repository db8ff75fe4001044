"""Puts level lines in reading order: prose column by column, and tables and receipts row by row."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from notes_app.formats.ocr.recognition import TextLine

# A line of prose is at least this many times as long as it is high. Most cells of a table are shorter.
_PROSE_LENGTH = 8
_LEAST_LINES_IN_A_COLUMN = 3
# Each level of columns within columns costs a search, and no page has more.
_DEEPEST_COLUMNS = 8
# A step between rows that is this much longer than the usual one parts two paragraphs.
_PARAGRAPH_STEP = 1.45
# Chinese and Japanese put no space where a line breaks, so a word may run on.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_LAST_COLUMN = 120


class _Grid(NamedTuple):
    left: float
    character_width: float


def in_reading_order(lines: Sequence[TextLine]) -> str:
    blocks = _blocks(sorted(lines, key=lambda line: line.box.y), _DEEPEST_COLUMNS)
    return "\n\n".join(_text_of(block) for block in blocks if block)


def _blocks(lines: list[TextLine], depth: int) -> Iterator[list[TextLine]]:
    """Both the lines and each block run from top to bottom."""
    found = _longest_gutter(lines) if depth else None
    if found is None:
        yield lines
        return
    gutter, start, end = found
    left = [line for line in lines[start:end] if line.box.x < gutter]
    right = [line for line in lines[start:end] if line.box.x >= gutter]
    for part in (lines[:start], left, right, lines[end:]):
        yield from _blocks(part, depth - 1)


def _longest_gutter(lines: list[TextLine]) -> tuple[float, int, int] | None:
    """Returns the gutter's distance from the left, and the range of the lines that stand on either side of it."""
    best = None
    most_lines = _LEAST_LINES_IN_A_COLUMN - 1
    # A gutter ends where the lines of the next column start.
    for gutter in sorted({round(line.box.left) for line in lines if _is_prose(line)}):
        crossing = [at for at, line in enumerate(lines) if _crosses(line, gutter)]
        for above, end in pairwise([-1, *crossing, len(lines)]):
            beside = lines[above + 1 : end]
            left = [line for line in beside if line.box.x < gutter]
            right = [line for line in beside if line.box.x >= gutter]
            count = min(_lines_of_prose(left), _lines_of_prose(right))
            if count > most_lines and _stand_side_by_side(left, right):
                most_lines = count
                best = (gutter, above + 1, end)
    return best


def _crosses(line: TextLine, gutter: float) -> bool:
    # A box has a margin around its text.
    margin = line.box.height / 2
    return line.box.left + margin < gutter < line.box.right - margin


def _is_prose(line: TextLine) -> bool:
    return line.box.length >= _PROSE_LENGTH * line.box.height


def _lines_of_prose(side: list[TextLine]) -> int:
    """Counts the lines of prose, or returns 0 if most lines are something else."""
    count = sum(map(_is_prose, side))
    return count if 2 * count > len(side) else 0


def _stand_side_by_side(left: list[TextLine], right: list[TextLine]) -> bool:
    """The bubbles of a chat keep to two sides too, but take turns."""
    fewer, more = sorted((left, right), key=len)
    paired = [line for line in fewer if any(abs(line.box.y - other.box.y) < line.box.height * 0.8 for other in more)]
    return 2 * len(paired) > len(fewer)


def _text_of(block: list[TextLine]) -> str:
    rows: list[list[TextLine]] = []
    for line in block:
        if rows and line.box.y - rows[-1][0].box.y < min(line.box.height, rows[-1][0].box.height) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    steps = [below[0].box.y - above[0].box.y for above, below in pairwise(rows)]
    usual_step = median(steps or [0])
    longest = max(line.box.length for line in block)
    grid = _Grid(
        min(line.box.left for line in block), median(line.box.length / max(len(line.text), 1) for line in block)
    )
    text = _row_text(rows[0], grid)
    for step, (above, row) in zip(steps, pairwise(rows), strict=True):
        if step > _PARAGRAPH_STEP * usual_step:
            text += "\n\n"
        elif not _runs_on(above, row, longest):
            text += "\n"
        text += _row_text(row, grid)
    return text


def _row_text(row: list[TextLine], grid: _Grid) -> str:
    """Cells are padded to their columns, so that an empty one does not shift the rest."""
    cells = sorted(row, key=lambda line: line.box.x)
    text = cells[0].text
    for before, cell in pairwise(cells):
        is_apart = cell.box.left - before.box.right > cell.box.height
        column = min(round((cell.box.left - grid.left) / grid.character_width), _LAST_COLUMN) if is_apart else 0
        text = f"{text} ".ljust(column) + cell.text
    return text


def _runs_on(above: list[TextLine], below: list[TextLine], longest: float) -> bool:
    """Whether a full line of Chinese or Japanese breaks off in mid-sentence. A word across it would not be found."""
    if len(above) > 1 or len(below) > 1:
        return False
    line = above[0]
    is_full = _is_prose(line) and line.box.length > longest - 2 * line.box.height
    return is_full and bool(_UNSPACED.match(line.text[-1]) and _UNSPACED.match(below[0].text[0]))
