"""What every reader makes of a file."""

import hashlib
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from notes_app.core.errors import NotesError
from notes_app.core.hits import CLIPPING, OWN_ANSWER, TEMPLATE

MAX_TITLE_CHARS = 300
# So many of a file's first bytes tell its kind.
HEADER_BYTES = 12
# In place of a task's line, for a property that belongs to no task.
OF_THE_NOTE = 0
# In a table's data, this name stands for a row's line.
LINE_COLUMN = "_rowid_"
# The unit of a column of text that says which currency each row's amounts are in.
CURRENCIES = "currencies"
ColumnType = Literal["number", "date", "text"]
TaskStatus = Literal["open", "done", "cancelled"]


class Unreadable(NotesError):
    """The file will stay unreadable until it changes. The text is the reason."""


class Heading(NamedTuple):
    # Counted from 1.
    line: int
    # A heading stands under the last one with a lower level.
    level: int
    text: str


class Entry(NamedTuple):
    """From this line on, the text has this date: YYYY-MM-DD, YYYY-MM, or nothing for the note's own."""

    line: int
    day: str


class Task(NamedTuple):
    line: int
    # Without its box or keyword.
    text: str
    status: TaskStatus
    # Both are YYYY-MM-DD, or empty.
    due: str
    finished: str
    # Its line as the file has it, with the lines of planning under it.
    written: str

    @property
    def last_line(self) -> int:
        return self.line + self.written.count("\n")


class Property(NamedTuple):
    name: str
    value: str
    # The line of the task that it belongs to, or OF_THE_NOTE.
    task_line: int
    # Where it stands in the text. 0 for front matter.
    line: int = 0


class PageName(NamedTuple):
    """What a page is called where it is a slide, a sheet, a chapter or the like."""

    # As a citation says it: "slide 3" or "sheet Budget".
    name: str
    # In a sheet, the line that is row 1. Otherwise 0.
    first_row_line: int


class RowNumbers(NamedTuple):
    """The values behind the cells of a sheet's row. What the cells show is the line's text, split at " | "."""

    line: int
    # One for each cell. A time is in days. None is for text, a date, an error, and the copy of a merged cell.
    values: list[float | None]


# A reader puts this after the copy of a figure that is merged downwards.
MERGED = " (merged)"


class Column(NamedTuple):
    name: str
    type: ColumnType
    # Which of a row's cells it has, counted from 0. None if the app made it, as for the units of a mixed column.
    position: int | None
    # Such as "€", "kg" or "%". A column of months has "month".
    unit: str
    # Its lowest and highest value, or for text the most common ones.
    examples: list[Any]
    distinct: int
    # What could not be read, each as the end of a sentence.
    warnings: list[str]

    @property
    def number_unit(self) -> str:
        return self.unit if self.type == "number" else ""


class Table(NamedTuple):
    """A table as data, without its title rows and totals."""

    # The name of its sheet, or the heading above it.
    title: str
    # 0 if it has no header.
    header_line: int
    first_line: int
    last_line: int
    rows: int
    columns: list[Column]
    warnings: list[str]
    # JSON: the list of the rows' lines, and then each column's list of values. Only a query has to parse it.
    data: str

    @property
    def digest(self) -> str:
        return hashlib.blake2b(self.data.encode(), digest_size=12).hexdigest()


def table_from_json(values: list[Any]) -> Table:
    table = Table(*values)
    return table._replace(columns=[Column(*column) for column in table.columns])


@dataclass(slots=True)
class Note:
    text: str
    title: str = ""
    headings: list[Heading] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    # Names for links alone, such as org-roam's "id:…".
    link_ids: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    # Wikilink names, or paths from the note's own folder when they start with "./".
    links: list[str] = field(default_factory=list)
    # The date that the note states, as YYYY-MM-DD.
    day: str = ""
    entries: list[Entry] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    # The line on which each page starts.
    page_starts: list[int] = field(default_factory=list)
    # One for each page, or none where pages go by their numbers.
    page_names: list[PageName] = field(default_factory=list)
    # For the rows of a workbook that hold a number.
    row_numbers: list[RowNumbers] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    # Where each page is a note of its own: the page, counted from 1, with each of the tags that are only its own.
    page_tags: list[tuple[int, str]] = field(default_factory=list)
    # The pages, counted from 1, whose text the format's slow reader has to make, as by OCR.
    scanned_pages: list[int] = field(default_factory=list)
    # Characters of front matter at the start of the text.
    preamble: int = 0
    # Whether the assistant wrote it, and the user kept it with Save as note.
    is_saved_reply: bool = False
    # Whether it is a page from the web, and so someone else's words.
    is_clipping: bool = False
    # Whether it is only a pattern for other notes. Its vault's settings tell, and no reader.
    is_template: bool = False

    @property
    def author(self) -> str:
        """Empty if its words are the user's own."""
        if self.is_template:
            return TEMPLATE
        return CLIPPING if self.is_clipping else OWN_ANSWER if self.is_saved_reply else ""


def note_of_pages(pages: list[str]) -> Note:
    """With a blank line between them."""
    starts = accumulate((page.count("\n") + 2 for page in pages), initial=1)
    return Note("\n\n".join(pages), page_starts=list(starts)[:-1])
