"""Plain text and reStructuredText, which are indexed as they stand."""

import re

from notes_app.formats.dates import find_day
from notes_app.formats.markup import inline_tags, without_wrapped_base64
from notes_app.formats.note import Heading, Note
from notes_app.formats.properties import inline_properties
from notes_app.formats.tasks import find_tasks

# Fields are looked for only this far into the file.
_HEADER_CHARS = 4000
# One punctuation mark, three times or more: =====
_ADORNMENT = re.compile(r"([=\-~^\"'`#*+.:_])\1{2,}")
# :date: 2026-03-04
_FIELD = re.compile(r"^:(?P<name>\w+): +(?P<value>.+)", re.MULTILINE)
# The target of :doc:`target` or :doc:`shown text <target>`
_DOC_LINK_TARGET = re.compile(r":doc:`(?:[^`<\n]{0,200}<)?([^`<>\n]{1,200})>?`")


def read_plain(text: str) -> Note:
    text = without_wrapped_base64(text)
    lines = dict(enumerate(text.split("\n"), 1))
    tasks = find_tasks(lines)
    return Note(text, tags=inline_tags(text), tasks=tasks, properties=inline_properties(lines, tasks))


def read_rst(text: str) -> Note:
    headings = _headings(text.split("\n"))
    fields = {found["name"].lower(): found["value"] for found in _FIELD.finditer(text[:_HEADER_CHARS])}
    tags = [tag.strip() for tag in fields.get("tags", "").split(",")]
    return Note(
        text,
        title=headings[0].text if headings else "",
        headings=headings,
        tags=[tag for tag in tags if tag],
        links=["./" + target for target in _DOC_LINK_TARGET.findall(text)],
        day=find_day(fields.get("date", "")),
    )


def _headings(lines: list[str]) -> list[Heading]:
    """Finds titles by their underlines, since a full parser would run the note's directives."""
    headings = []
    # A style is a mark, with or without an overline. Styles take their levels in the order in which they appear.
    levels: dict[tuple[str, bool], int] = {}
    for index in range(len(lines) - 1):
        title = lines[index].strip()
        underline = lines[index + 1].rstrip()
        if not _is_underlined(title, underline):
            continue
        overlined = index > 0 and lines[index - 1].rstrip() == underline
        level = levels.setdefault((underline[0], overlined), len(levels) + 1)
        headings.append(Heading(index if overlined else index + 1, level, title))
    return headings


def _is_underlined(title: str, underline: str) -> bool:
    if not _ADORNMENT.fullmatch(underline) or _ADORNMENT.fullmatch(title):
        return False
    return 0 < len(title) <= len(underline)
