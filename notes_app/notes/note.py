"""What every reader makes of a file."""

from dataclasses import dataclass, field

from notes_app.core.errors import NotesError


class Unreadable(NotesError):
    """The file will stay unreadable until it changes. The text is the reason."""


@dataclass(slots=True)
class Note:
    text: str
    title: str = ""
    # (line from 1, level, text)
    headings: list[tuple[int, int, str]] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    # Wikilink names, or paths from the note's own folder when they start with "./".
    links: list[str] = field(default_factory=list)
    day: str = ""
    page_starts: list[int] = field(default_factory=list)
    # Characters of front matter at the start of the text.
    preamble: int = 0
