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
    return Note(text, headings=[Heading(line=1, level=2, text=", ".join(names))] if names else [])


def _column_names(text: str) -> list[str]:
    lines = text[:_OPENING_CHARS].split("\n")[:_OPENING_LINES]
    # Each line is parsed alone, so that a stray quote cannot swallow the next.
    tables = [[next(csv.reader([line], delimiter=delimiter), []) for line in lines] for delimiter in _DELIMITERS]
    # The right delimiter is the one that makes the most cells.
    table = max(tables, key=lambda rows: sum(map(len, rows)))
    rows = [[cell.strip() for cell in row if cell.strip()] for row in table]
    widest = max(map(len, rows))
    # A title or empty rows may stand above the header.
    return next((row for row in rows if len(row) > widest / 2), [])
