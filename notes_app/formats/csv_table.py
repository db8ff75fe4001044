"""CSV and TSV, which are indexed as they stand, under their column names."""

import csv

from notes_app.formats.note import Heading, Note

_DELIMITERS = (",", ";", "\t", "|")
# The header is looked for only this far into the file.
_OPENING_CHARS = 20_000
_OPENING_LINES = 12


def read_csv(text: str) -> Note:
    """The column names become the heading of every passage, so that a row far down still makes sense."""
    names = _column_names(text)
    if not names:
        return Note(text)
    return Note(text, headings=[Heading(line=1, level=2, text=", ".join(names))])


def _column_names(text: str) -> list[str]:
    lines = text[:_OPENING_CHARS].split("\n")[:_OPENING_LINES]
    # The right delimiter is the one that makes the most cells.
    tables = [_rows(lines, delimiter) for delimiter in _DELIMITERS]
    table = max(tables, key=_cell_count)
    rows = [_filled_cells(row) for row in table]
    widest = max(len(row) for row in rows)
    # A title or empty rows may stand above the header.
    for row in rows:
        if len(row) > widest / 2:
            return row
    return []


def _rows(lines: list[str], delimiter: str) -> list[list[str]]:
    """Each line is parsed alone, so that a stray quote cannot swallow the next."""
    return [next(csv.reader([line], delimiter=delimiter), []) for line in lines]


def _cell_count(table: list[list[str]]) -> int:
    return sum(len(row) for row in table)


def _filled_cells(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]
