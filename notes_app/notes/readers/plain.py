"""Plain text, CSV and reStructuredText: formats that are indexed as they stand."""

import csv
import re

from notes_app.notes.dates import find_day
from notes_app.notes.note import Note
from notes_app.notes.readers.markdown import inline_tags

_ADORNMENT = re.compile(r"([=\-~^\"'`#*+.:_])\1{2,}")


def read_plain(text: str) -> Note:
    return Note(text, tags=inline_tags(text))


def read_csv(text: str) -> Note:
    """The column names become the heading of every passage, so that a row far down still makes sense."""
    lines = text[:20_000].split("\n")[:12]
    tables = [[next(csv.reader([line], delimiter=mark), []) for line in lines] for mark in ",;\t|"]
    rows = [[cell.strip() for cell in row if cell.strip()] for row in max(tables, key=lambda t: sum(map(len, t)))]
    widest = max(map(len, rows))
    # A title or empty rows may stand above the header.
    header = next(row for row in rows if len(row) * 2 > widest or not widest)
    return Note(text, headings=[(1, 2, ", ".join(header))] if header else [])


def read_rst(text: str) -> Note:
    """Titles are found by their underlines. A full parser would run the note's directives."""
    note = Note(text)
    lines = text.split("\n")
    styles: list[tuple[str, bool]] = []
    for index in range(1, len(lines)):
        underline, title = lines[index].rstrip(), lines[index - 1].strip()
        if _ADORNMENT.fullmatch(underline) and 0 < len(title) <= len(underline) and not _ADORNMENT.fullmatch(title):
            overlined = index >= 2 and lines[index - 2].rstrip() == underline
            if (underline[0], overlined) not in styles:
                styles.append((underline[0], overlined))
            note.headings.append((index - overlined, styles.index((underline[0], overlined)) + 1, title))
    fields = {name.lower(): value for name, value in re.findall(r"^:(\w+): +(.+)", text[:4000], re.MULTILINE)}
    note.title = note.headings[0][2] if note.headings else ""
    note.tags = [tag.strip() for tag in fields.get("tags", "").split(",") if tag.strip()]
    note.day = find_day(fields.get("date", ""))
    note.links = ["./" + name for name in re.findall(r":doc:`(?:[^`<\n]{0,200}<)?([^`<>\n]{1,200})>?`", text)]
    return note
