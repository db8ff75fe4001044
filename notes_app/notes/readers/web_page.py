"""HTML. The visible text stays on the line it has in the file, so cited lines are the file's own."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from html.parser import HTMLParser

from notes_app.notes.dates import find_day
from notes_app.notes.decoding import tidy
from notes_app.notes.note import MAX_TITLE_CHARS, Heading, Note
from notes_app.notes.readers.tags_and_links import local_link

_INVISIBLE = {"script", "style", "template", "svg"}
# These tags may stand inside a word. Every other tag separates words.
_INLINE = {
    "a",
    "abbr",
    "acronym",
    "b",
    "code",
    "em",
    "font",
    "i",
    "mark",
    "s",
    "small",
    "span",
    "strong",
    "sub",
    "sup",
    "u",
}
_HEADING_LEVELS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
_DATE_META_NAMES = {"date", "created", "dc.date"}
_TROUBLESOME = re.compile(
    r"""
      &\#(?:0*10|x0*a); | &NewLine;     # a line feed written as an entity would shift the lines
    | <!\[(?!CDATA)                     # a marked section, such as <![if IE]>, stops the parser
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TAG = re.compile(r"<[^<>\n]*>")


def read_html(text: str) -> Note:
    extractor = _Extractor()
    extractor.feed(_TROUBLESOME.sub(" ", text))
    extractor.finish()
    line_count = text.count("\n") + 1
    lines = [_joined(extractor.lines.get(number, [])) for number in range(1, line_count + 1)]
    note = extractor.note
    note.text = tidy("\n".join(lines))
    return note


@dataclass
class _OpenHeading:
    line: int
    level: int
    parts: list[str] = field(default_factory=list)


class _Extractor(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.note = Note("")
        # The pieces of visible text on each line, by its number.
        self.lines: dict[int, list[str]] = defaultdict(list)
        # The open element whose text is not part of the page: the title or an invisible one.
        self._inside = ""
        self._heading: _OpenHeading | None = None

    def finish(self) -> None:
        """What follows a tag or comment that never closes is kept as text.

        Left to `close`, it would be searched to its end once for each "<", or in newer Pythons be dropped.
        """
        if self.rawdata.startswith("<"):
            self.rawdata = _TAG.sub(" ", self.rawdata).replace("<", "&lt;")
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._inside in _INVISIBLE:
            return
        attributes = {name: value or "" for name, value in attrs}
        if tag in _INVISIBLE or tag == "title":
            self._inside = tag
        elif tag in _HEADING_LEVELS:
            self._heading = _OpenHeading(self._current_line(), _HEADING_LEVELS[tag])
        elif tag == "a":
            self._add_link(attributes.get("href", ""))
        elif tag == "img":
            self._add_link(attributes.get("src", ""))
        elif tag == "meta" and attributes.get("name", "").lower() in _DATE_META_NAMES:
            self.note.day = find_day(attributes.get("content", ""))
        self._separate_words_at(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._inside:
            self._inside = ""
        elif self._heading and tag in _HEADING_LEVELS:
            heading = self._heading
            self.note.headings.append(Heading(heading.line, heading.level, _joined(heading.parts)))
            self._heading = None
        self._separate_words_at(tag)

    def handle_data(self, data: str) -> None:
        if self._inside == "title":
            self.note.title = _joined([data])[:MAX_TITLE_CHARS]
        elif not self._inside:
            for number, part in enumerate(data.split("\n"), self._current_line()):
                if part:
                    self.lines[number].append(part)
            if self._heading:
                self._heading.parts.append(data)

    def _add_link(self, address: str) -> None:
        without_fragment = address.partition("#")[0]
        if link := local_link(without_fragment):
            self.note.links.append(link)

    def _separate_words_at(self, tag: str) -> None:
        if tag not in _INLINE:
            self.lines[self._current_line()].append(" ")

    def _current_line(self) -> int:
        line, _column = self.getpos()
        return line


def _joined(parts: list[str]) -> str:
    """As a browser shows them, with one space for each run of white space."""
    return " ".join("".join(parts).split())
