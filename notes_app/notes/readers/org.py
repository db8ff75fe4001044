"""Org mode."""

import re
from collections.abc import Iterator
from typing import Any

from notes_app.notes.dates import find_day
from notes_app.notes.note import MAX_TITLE_CHARS, Heading, Note

# Keywords are looked for only this far into the file.
_HEADER_CHARS = 4000
# #+TITLE: Garden
_KEYWORD = re.compile(r"^#\+(?P<name>\w+): *(?P<value>.+)", re.MULTILINE)
# One tag of :plants:outdoors:
_FILE_TAG = re.compile(r"[^:\s]+")
# The target of [[target]] or [[target][shown text]]
_LINK_TARGET = re.compile(r"\[\[([^\[\]\n]{1,300})\]")
_HEADING = re.compile(r"(?P<stars>\*+) (?P<text>.*)")
# A line that names states such as TODO, which are no part of a heading's text.
_STATES = re.compile(r"\s*#\+(?:SEQ_|TYP_)?TODO:", re.IGNORECASE)
_MAX_STATE_LINES = 20


def read_org(text: str) -> Note:
    keywords = {found["name"].lower(): found["value"] for found in _KEYWORD.finditer(text[:_HEADER_CHARS])}
    note = Note(
        text,
        title=keywords.get("title", "").strip(),
        tags=_FILE_TAG.findall(keywords.get("filetags", "")),
        links=_links(text),
        day=find_day(keywords.get("date", "")),
    )
    for node in _outline(text):
        note.headings.append(Heading(node.linenumber, node.level, node.heading))
        note.tags += sorted(node.shallow_tags)
    return note


def _links(text: str) -> list[str]:
    links = []
    for target in _LINK_TARGET.findall(text):
        if target.startswith(("file:", "./", "../")):
            # What follows :: is a place inside the file.
            path = target.removeprefix("file:").partition("::")[0]
            links.append("./" + path)
        elif ":" not in target:
            links.append(target)
    return links


def _outline(text: str) -> list[Any]:
    """orgparse's node for each heading."""
    import orgparse

    try:
        # Given lines, not text: its own splitting would count form feeds as line ends.
        root = orgparse.loadi(_outline_lines(text))
    except (ValueError, OverflowError):
        # One impossible timestamp must not cost the text.
        return []
    return list(root[1:])


def _outline_lines(text: str) -> Iterator[str]:
    """Every line, but empty unless it bears on headings. On a long one, orgparse's patterns take cubic time."""
    state_lines = 0
    for line in text.split("\n"):
        if heading := _HEADING.fullmatch(line):
            yield f"{heading['stars']} {_shortened(heading['text'])}"
        elif _STATES.match(line) and state_lines < _MAX_STATE_LINES:
            state_lines += 1
            yield line[:MAX_TITLE_CHARS]
        else:
            yield ""


def _shortened(heading: str) -> str:
    """The last word may be the heading's tags, and so stays."""
    words = heading.split()
    if not words:
        return ""
    return f"{' '.join(words[:-1])[:MAX_TITLE_CHARS]} {words[-1][:MAX_TITLE_CHARS]}".lstrip()
