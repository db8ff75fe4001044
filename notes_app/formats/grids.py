"""Finds the grids of cells in a note: a CSV file, each sheet of a workbook, and tables that are written with bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from notes_app.formats.note import Note

# A tie goes to the earlier one, since a comma may also be a decimal mark.
_DELIMITERS = "\t;|,"
_SAMPLED_CHARS = 50_000
_SHOWN_CHARS = 60
# Statistics programs part cells with spaces. Before three digits, a space may only mark off thousands.
_SPACED_NUMBERS = re.compile(r"\d +-?(?:\d\d?|\d{4,})[.\s]")
BAR = re.compile(r"(?<!\\)\|")
# The line under the header in Markdown, and any line between rows in Org.
_RULE = re.compile(r"[|+]?(?:[ :]*[-=]+[ :]*[|+])*[ :]*[-=]+[ :]*[|+]?")
_FENCE = re.compile(r"```|~~~|#\+(?:begin|end)_(?:src|example)", re.IGNORECASE)
# What is left around a CSV file that was copied from a chat or a Markdown page.
_BARE_FENCE = re.compile(r"```\w*\s*")
_QUOTE_SIGNS = " \t>"


class Row(NamedTuple):
    line: int
    cells: list[str]
    # The values behind a workbook's cells, as in `RowNumbers`.
    numbers: tuple[float | None, ...] = ()

    def cell(self, at: int) -> str:
        """A row may be shorter than its table, and is empty past its end."""
        return self.cells[at] if at < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def first_filled(self) -> int:
        return next((at for at, cell in enumerate(self.cells) if cell), 0)

    @property
    def shown(self) -> str:
        return " ".join(filter(None, self.cells))[:_SHOWN_CHARS]


@dataclass
class Grid:
    # An empty row has no cells.
    rows: list[Row]
    # A sheet's name.
    name: str = ""
    # The line of the header, if the format marks it.
    header_line: int = 0
    # Only for a CSV file.
    delimiter: str = ""
    # Whether it is a whole file or sheet, which may hold several tables.
    is_whole: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def usual_decimal_mark(self) -> str:
        """A spreadsheet parts cells with semicolons where the comma is taken for decimals."""
        return "," if self.delimiter == ";" else ""


def is_csv(path: str) -> bool:
    return path.lower().endswith((".csv", ".tsv"))


def is_workbook(note: Note) -> bool:
    return any(name.first_row_line for name in note.page_names)


def grids_in(note: Note, path: str) -> list[Grid]:
    if is_csv(path):
        return [csv_grid(note.text)]
    if is_workbook(note):
        return list(_sheets(note))
    is_html = path.lower().endswith((".html", ".htm", ".xhtml"))
    return list(_barred(note.text, has_gaps=is_html)) if "|" in note.text else []


def csv_grid(text: str) -> Grid:
    lines = text.split("\n")
    # Excel writes and obeys this first line.
    stated = re.fullmatch(r'"?sep=(.)"?', lines[0])
    if stated:
        lines[0] = ""
    delimiter = stated[1] if stated else _delimiter_of(text[:_SAMPLED_CHARS])
    grid = Grid([], delimiter=delimiter, is_whole=True)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": delimiter != "\t"}
    strays = 0
    start = 0
    # A quote that is never closed would swallow the rows after it, so its line is parsed alone and the rest goes on.
    while start < len(lines):
        first = start
        rest = (lines[at] + "\n" for at in range(first, len(lines)))
        reader = csv.reader(rest, strict=True, **dialect)
        try:
            for cells in reader:
                is_fence = len(cells) == 1 and _BARE_FENCE.fullmatch(cells[0])
                grid.rows.append(Row(start + 1, [] if is_fence else cells))
                start = first + reader.line_num
        except csv.Error:
            # The line at which the reader gave up may start a sound row. Trying the others again would be quadratic.
            for line in lines[start : max(start + 1, first + reader.line_num - 1)]:
                start += 1
                strays += line.count('"') % 2
                grid.rows.append(Row(start, next(csv.reader([line.replace("\r", " ")], **dialect), [])))
    if strays:
        grid.warnings.append(
            f"a quotation mark is never closed in {strays:,} of its rows, whose cells may be misplaced"
        )
    return grid


def _delimiter_of(sample: str) -> str:
    """The right one gives the most rows of one width."""
    # Some exports end a cell with a tab, so that a spreadsheet takes it for text.
    lines = sample.replace("\r", "").replace("\t,", ",").replace("\t;", ";").split("\n")

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(map(len, csv.reader(lines, delimiter=delimiter)))
        rows, width = max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))
        # Under a header without one, a comma is a decimal mark in a file of one column.
        is_decimal = delimiter == "," and width == 2 and re.fullmatch(r"[^,\n]+(\s+-?[\d.]+(,\d+)?)+\s*", sample)
        return (0, 0) if is_decimal else (rows, delimiter != ",")

    best = max(_DELIMITERS, key=regularity)
    if not regularity(best)[0] and _SPACED_NUMBERS.search(sample):
        rows = csv.reader(filter(None, map(str.strip, lines[:-1])), delimiter=" ", skipinitialspace=True)
        first, *rest = [*map(len, rows)] or [0]
        # R gives the column of row names no name.
        if first > 1 and set(rest) in ({first}, {first + 1}):
            return " "
    return best


def _sheets(note: Note) -> Iterator[Grid]:
    lines = note.text.split("\n")
    numbers = dict(note.row_numbers)
    for page, (first, end) in zip(note.page_names, pairwise([*note.page_starts, len(lines) + 1]), strict=True):
        rows = [Row(line, _cells(lines[line - 1]), tuple(numbers.get(line, ()))) for line in range(first, end)]
        yield Grid(rows, name=page.name.removeprefix("sheet "), is_whole=True)


def _cells(line: str) -> list[str]:
    if "\\|" in line:
        return [cell.replace("\\|", "|") for cell in BAR.split(line)]
    return line.split("|") if line else []


def _barred(text: str, *, has_gaps: bool) -> Iterator[Grid]:
    """Markdown and Org draw tables with bars, and the readers of documents write each row so.

    The rows of an HTML file keep their lines, and so have gaps between them. There, another width is another table.
    """
    candidates = (each for each in _lines_outside_code(text) if each[1] or not has_gaps)
    for bars, group in groupby(candidates, lambda each: len(BAR.findall(each[1])) if has_gaps else "|" in each[1]):
        lines = list(group)
        if not bars or len(lines) < 2:
            continue
        rules = [at for at, (_, line) in enumerate(lines) if _RULE.fullmatch(line)]
        header = next((at - 1 for at in rules if at), None)
        # Prose with a bar in it may stand directly above a Markdown table.
        if header and not lines[0][1].startswith("|"):
            lines = lines[header:]
            header = 0
        header_line = 0 if header is None else lines[header][0]
        lines = [each for each in lines if not _RULE.fullmatch(each[1])]
        has_edges = bool(rules) or all(line[0] == "|" == line[-1] for _, line in lines)
        if has_edges:
            lines = [(number, line.removeprefix("|")) for number, line in lines]
        if lines and (has_edges or all(" |" in line or "| " in line for _, line in lines)):
            yield Grid([Row(number, _cells(line)) for number, line in lines], header_line=header_line)


def _lines_outside_code(text: str) -> Iterator[tuple[int, str]]:
    in_code = False
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip(_QUOTE_SIGNS).rstrip()
        if _FENCE.match(line):
            in_code = not in_code
        yield number, "" if in_code else line
