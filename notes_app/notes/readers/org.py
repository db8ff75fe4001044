"""Org mode."""

import re
from typing import Any

from notes_app.notes.dates import find_day
from notes_app.notes.note import Heading, Note

# Keywords are looked for only this far into the file.
_HEADER_CHARS = 4000
# #+TITLE: Garden
_KEYWORD = re.compile(r"^#\+(?P<name>\w+): *(?P<value>.+)", re.MULTILINE)
# One tag of :plants:outdoors:
_FILE_TAG = re.compile(r"[^:\s]+")
# The target of [[target]] or [[target][shown text]]
_LINK_TARGET = re.compile(r"\[\[([^\[\]\n]{1,300})\]")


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
        root = orgparse.loadi(text.split("\n"))
    except (ValueError, OverflowError):
        # One impossible timestamp must not cost the text.
        return []
    return list(root[1:])
