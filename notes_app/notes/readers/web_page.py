"""HTML. The visible text stays on the line it has in the file, so cited lines are the file's own."""

import re
from collections import defaultdict
from html.parser import HTMLParser

from notes_app.notes.dates import find_day
from notes_app.notes.decoding import tidy
from notes_app.notes.note import Note
from notes_app.notes.readers.markdown import local_link

_INVISIBLE = {"script", "style", "template", "svg"}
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


class _Extractor(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.note = Note("")
        self.lines: dict[int, list[str]] = defaultdict(list)
        self._inside = ""
        self._heading: tuple[int, int, list[str]] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if self._inside in _INVISIBLE:
            return
        if tag in _INVISIBLE or tag == "title":
            self._inside = tag
        elif re.fullmatch("h[1-6]", tag):
            self._heading = (self.getpos()[0], int(tag[1]), [])
        elif tag == "a" and (link := local_link(values.get("href", "").partition("#")[0])):
            self.note.links.append(link)
        elif tag == "meta" and values.get("name", "").lower() in ("date", "created", "dc.date"):
            self.note.day = find_day(values.get("content", ""))
        if tag not in _INLINE:
            self.lines[self.getpos()[0]].append(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag == self._inside:
            self._inside = ""
        elif self._heading and re.fullmatch("h[1-6]", tag):
            line, level, parts = self._heading
            self.note.headings.append((line, level, " ".join("".join(parts).split())))
            self._heading = None
        if tag not in _INLINE:
            self.lines[self.getpos()[0]].append(" ")

    def handle_data(self, data: str) -> None:
        if self._inside == "title":
            self.note.title = " ".join(data.split())[:300]
        elif not self._inside:
            for number, part in enumerate(data.split("\n"), self.getpos()[0]):
                self.lines[number].append(part)
            if self._heading:
                self._heading[2].append(data)


def read_html(text: str) -> Note:
    extractor = _Extractor()
    # A line feed written as an entity would shift the lines, and a marked section stops the parser.
    extractor.feed(re.sub(r"&#(?:0*10|x0*a);|&NewLine;|<!\[(?!CDATA)", " ", text, flags=re.IGNORECASE))
    extractor.close()
    lines = (" ".join("".join(extractor.lines.get(number, ())).split()) for number in range(1, text.count("\n") + 2))
    extractor.note.text = tidy("\n".join(lines))
    return extractor.note
