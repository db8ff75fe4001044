"""What every reader makes of a file."""

from dataclasses import dataclass, field
from typing import NamedTuple

from notes_app.core.errors import NotesError

MAX_TITLE_CHARS = 300


class Unreadable(NotesError):
    """The file will stay unreadable until it changes. The text is the reason."""


class Heading(NamedTuple):
    # Counted from 1.
    line: int
    # A heading stands under the last one with a lower level.
    level: int
    text: str


@dataclass(slots=True)
class Note:
    text: str
    title: str = ""
    headings: list[Heading] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    # Wikilink names, or paths from the note's own folder when they start with "./".
    links: list[str] = field(default_factory=list)
    # The date that the note states, as YYYY-MM-DD.
    day: str = ""
    # The line on which each page starts.
    page_starts: list[int] = field(default_factory=list)
    # Characters of front matter at the start of the text.
    preamble: int = 0
    # Whether the assistant wrote it, and the user kept it with Save as note.
    is_saved_reply: bool = False
