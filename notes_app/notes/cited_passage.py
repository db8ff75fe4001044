"""Finds a passage that was cited earlier in the note as it is now."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.sources import MAIN_FOLDER, Source
from notes_app.formats.grids import grids_in, is_csv, is_workbook
from notes_app.formats.markup import PLACEHOLDER
from notes_app.formats.note import OF_THE_NOTE, Heading, Note, PageName
from notes_app.formats.passages import BLOB
from notes_app.formats.table import can_be_looked_at, format_of
from notes_app.notes.folder import Folder
from notes_app.notes.folders import Folders, read_from
from notes_app.notes.walk import signature_of

# The formats whose readers give Markdown.
_WRITTEN_AS_MARKDOWN = ("Markdown", "Word", "Word 97", "RTF", "OpenDocument text")
_LONG_SHEET_LINES = 2000
# The reason given for a hit that has no text, and whose lines are to be marked all the same.
POINTED_AT = "pointed at"


class Sheet(NamedTuple):
    """Cells to be shown as a grid."""

    rows: Sequence[Sequence[str]]
    # The longest text of each column.
    longest: tuple[str, ...]
    # The positions of the rows that are headers, and of the columns that hold numbers.
    headers: tuple[int, ...] = ()
    numeric: frozenset[int] = frozenset()
    name: str = ""
    # For each row, its first line in the note, and the number in its margin.
    lines: Sequence[int] = ()
    numbers: Sequence[int] = ()
    # The rest is for the rows behind a figure: the file and line of each, and the figure's name and value.
    places: Sequence[tuple[Source, int]] = ()
    footer: tuple[str, ...] = ()
    caption: str = ""
    rows_in_all: int = 0

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], **more: Any) -> "Sheet":
        longest = [""] * max(1, max(map(len, rows)))
        for row in rows:
            for at, cell in enumerate(row):
                if len(cell) > len(longest[at]):
                    longest[at] = cell
        return cls(rows, tuple(longest), **more)


@dataclass(frozen=True)
class Located:
    """A note as it is now, with the place of a passage that was cited from it."""

    lines: tuple[str, ...] = ()
    page_starts: tuple[int, ...] = ()
    # The first and last line of the passage, if it is still in the note.
    marked: tuple[int, ...] = ()
    file: Path | None = None
    in_obsidian_vault: bool = False
    problem: str = ""
    page_names: tuple[PageName, ...] = ()
    title: str = ""
    headings: tuple[Heading, ...] = ()
    # The note's tags and its own properties, such as "#home" and "status: active".
    facts: tuple[str, ...] = ()
    # How many lines the front matter has.
    front_lines: int = 0
    is_markdown: bool = False
    # The text of each note, section or block that the note embeds, by the embed's target.
    embeds: Mapping[str, str] = field(default_factory=dict)
    # A CSV file has one, and a workbook one for each of its sheets that is not empty.
    sheets: tuple[Sheet, ...] = ()
    # For a long sheet, its file's size and time of change, which save parsing it again.
    stamp: str = ""


def locate(folders: Folders, hit: Hit, folder_then: str | None, before: Located | None = None) -> Located:
    """`folder_then` is where the main folder was when the hit was found. `before` is the last answer for this hit."""
    file = None
    try:
        folder = folder_of(folders, hit, folder_then)
        _, file = folder.resolve(hit.path)
        stamp = _stamp_of(file)
        if before and stamp and (before.file, before.stamp) == (file, stamp):
            return before
        _, note = read_from(folder, hit.path)
    except NotesError as error:
        # A picture may have no text to read, and can still be shown.
        shown_file = file if can_be_looked_at(hit.path) else None
        return Located(file=shown_file, problem=_with_old_folder(str(error), folders, hit, folder_then))
    in_vault = any((parent / ".obsidian").is_dir() for parent in file.parents)
    located = locate_in(note, hit)
    is_long = located.sheets and len(located.lines) > _LONG_SHEET_LINES
    return replace(located, file=file, in_obsidian_vault=in_vault, stamp=stamp if is_long else "")


def _stamp_of(file: Path) -> str:
    try:
        return signature_of(file.stat())
    except OSError:
        return ""


def locate_in(note: Note, hit: Hit) -> Located:
    # One search through a long text would keep the window's thread waiting until it ends.
    lines = tuple(BLOB.sub(PLACEHOLDER, line) for line in note.text.split("\n"))
    text = "\n".join(lines)
    marked, problem = _find(hit, text, lines)
    format_ = format_of(hit.path)
    return Located(
        lines,
        tuple(note.page_starts),
        marked,
        problem=problem,
        page_names=tuple(note.page_names),
        title=note.title,
        headings=tuple(note.headings),
        facts=_facts_of(note),
        front_lines=note.text.count("\n", 0, note.preamble),
        is_markdown=format_ is not None and format_.name in _WRITTEN_AS_MARKDOWN,
        sheets=tuple(_sheets_of(note, hit.path)) if is_csv(hit.path) or is_workbook(note) else (),
    )


def _sheets_of(note: Note, path: str) -> Iterator[Sheet]:
    for position, grid in enumerate(grids_in(note, path)):
        row_one = note.page_names[position].first_row_line if note.page_names else 1
        rows = [row for row in grid.rows if row.line >= row_one]
        while rows and not any(rows[-1].cells):
            rows.pop()
        if not rows:
            continue
        lines = [row.line for row in rows]
        # The garbage collector passes over tuples of text, so a large file does not slow the window while it is open.
        cells = [tuple(map(str.strip, row.cells)) for row in rows]
        tables = [table for table in note.tables if lines[0] <= table.first_line <= lines[-1]]
        headers = sorted({bisect_left(lines, table.header_line) for table in tables if table.header_line})
        numeric: set[int] = set()
        for table in tables:
            # A table that stands beside another counts its columns from its own left edge.
            first = cells[bisect_left(lines, table.first_line)]
            for column in table.columns:
                if column.type == "number" and column.position is not None:
                    is_named = column.name in first[column.position :]
                    numeric.add(first.index(column.name, column.position) if is_named else column.position)
        numbers = [line - row_one + 1 for line in lines]
        yield Sheet.of(
            cells, headers=tuple(headers), numeric=frozenset(numeric), name=grid.name, lines=lines, numbers=numbers
        )


def _facts_of(note: Note) -> tuple[str, ...]:
    values: dict[str, list[str]] = {}
    for name, value, task_line, *_ in note.properties:
        if task_line == OF_THE_NOTE and value and name.lower() not in ("tags", "tag", "title"):
            values.setdefault(name, []).append(value)
    stated = (f"{name}: {', '.join(each)}" for name, each in values.items())
    return (*(f"#{tag}" for tag in dict.fromkeys(note.tags)), *stated)


def _find(hit: Hit, text: str, lines: tuple[str, ...]) -> tuple[tuple[int, ...], str]:
    """Returns the lines to mark, and a message if they are not the cited ones."""
    if not hit.text:
        return hit.lines if POINTED_AT in hit.why else (), ""
    first, last = hit.lines
    if hit.text in "\n".join(lines[first - 1 : last]):
        return hit.lines, ""
    if hit.text not in text:
        return (), "The passage has changed since."
    first = text.count("\n", 0, text.index(hit.text)) + 1
    return (first, first + hit.text.count("\n")), "The passage has moved since."


def folder_of(folders: Folders, hit: Hit, folder_then: str | None) -> Folder:
    """Since the hit was found, the main folder may have become an added one, and an added one main or renamed."""
    present = folders.require_some()
    if hit.folder == MAIN_FOLDER:
        same = [folder for folder in present if str(folder.root) == folder_then]
    else:
        keys = [hit.folder, *sorted(folders.once_known_as(hit.folder))]
        same = list(filter(None, map(present.get, keys)))
    return same[0] if same else present.holding(hit.source)


def _with_old_folder(problem: str, folders: Folders, hit: Hit, folder_then: str | None) -> str:
    is_in_use = any(str(folder.root) == folder_then for folder in folders.all())
    if folder_then and hit.folder == MAIN_FOLDER and not is_in_use:
        return f"{problem} It was in the folder {folder_then}."
    return problem
