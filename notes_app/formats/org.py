"""Org mode: headings, links, task states, timestamps and property drawers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from notes_app.formats.dates import find_day
from notes_app.formats.markup import BLOCK_REFERENCE, without_wrapped_base64
from notes_app.formats.note import MAX_TITLE_CHARS, OF_THE_NOTE, Entry, Heading, Note, Property, Task, TaskStatus
from notes_app.formats.properties import MAX_VALUE_CHARS
from notes_app.formats.tasks import KEYWORDS, ORG_MARKS, find_tasks

# A line that names states such as TODO.
_STATES = re.compile(r"\s*#\+(?:SEQ_|TYP_)?TODO:", re.IGNORECASE)
# TODO(t) or WAIT(w@/!)
_STATE = re.compile(r"(?P<keyword>[^\s(|]+)(?:\(\S*\))?")
_BLOCK_EDGE = re.compile(r"\s*#\+(?P<edge>begin|end)_(?:src|example)\b", re.IGNORECASE)
_DRAWER_LINE = re.compile(r"\s*:(?P<name>[\w-]{1,60}):\s+(?P<value>\S.*)")
_STAMP = r"[<\[](?P<day>\d{4}-\d\d-\d\d)[^<>\[\]]{0,40}[>\]]"
_STAMP_IN_HEADING = re.compile(_STAMP)
# Timestamps under a heading, by priority: what happened counts before what was planned.
_STAMPS_BELOW = (
    re.compile(rf"CLOSED: {_STAMP}"),
    re.compile(rf"^\s*(?::CREATED:\s+|:DATE:\s+|Entered on )?{_STAMP}", re.IGNORECASE),
    re.compile(rf"(?:SCHEDULED|DEADLINE): {_STAMP}"),
)
_LINES_SEARCHED_FOR_A_STAMP = 12
_STAMP_LINE_CHARS = 300

# Keywords are looked for only this far into the file.
_HEADER_CHARS = 4000
# #+TITLE: Garden
_KEYWORD = re.compile(r"^#\+(?P<name>\w+): *(?P<value>.+)", re.MULTILINE)
# One tag of :plants:outdoors:
_FILE_TAG = re.compile(r"[^:\s]+")
# The target of [[target]] or [[target][shown text]]
_LINK_TARGET = re.compile(r"\[\[([^\[\]\n]{1,300})\]")
# org-roam's names for the file or for a heading in it.
_ROAM_FIELD = re.compile(
    r"^[ \t]{0,40}(?::|#\+)(?P<name>ID|ROAM_ALIAS(?:ES)?):[ \t](?P<value>.{1,1000})", re.MULTILINE | re.IGNORECASE
)
_ALIAS = re.compile(r'"[^"]+"|\S+')
_HEADING = re.compile(r"(?P<stars>\*+) (?P<text>.*)")
_MAX_STATE_LINES = 20
# Keywords that instruct the editor, and say nothing about the note.
_SETTINGS = re.compile(
    r"(?:seq_|typ_)?todo|startup|options|results|name|caption|tblfm|(?:begin|end|attr|latex|html)_\w+"
)


def read_org(text: str) -> Note:
    text = without_wrapped_base64(text)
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
    lines = lines_outside_code(text)
    for found in _ROAM_FIELD.finditer(text):
        if found["name"].upper() == "ID":
            note.link_ids.append(f"id:{found['value'].strip()}")
        else:
            note.aliases += [alias.strip('"') for alias in _ALIAS.findall(found["value"])]
    note.tasks = find_tasks(lines, _task_keywords(lines), ORG_MARKS)
    note.entries = _stamped_headings(lines, note.headings)
    for name, value in keywords.items():
        if not _SETTINGS.fullmatch(name):
            note.properties.append(Property(name, value.strip()[:MAX_VALUE_CHARS], OF_THE_NOTE))
    note.properties += _drawer_properties(lines, note.headings, note.tasks)
    return note


def lines_outside_code(text: str) -> dict[int, str]:
    lines = {}
    in_code = False
    for number, line in enumerate(text.split("\n"), 1):
        if edge := _BLOCK_EDGE.match(line):
            in_code = edge["edge"].lower() == "begin"
        elif not in_code:
            lines[number] = line
    return lines


def keyword_sequences(lines: Iterable[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Yields the unfinished and the finished states of each #+TODO line. With no bar, the last state means done."""
    for line in lines:
        if opening := _STATES.match(line):
            before_bar, bar, after_bar = line[opening.end() :].partition("|")
            states = _STATE.findall(before_bar)
            yield (states, _STATE.findall(after_bar)) if bar else (states[:-1], states[-1:])


def _task_keywords(lines: Mapping[int, str]) -> dict[str, TaskStatus]:
    """Returns the usual task keywords together with those that the file defines."""
    keywords = dict(KEYWORDS)
    for unfinished, finished in keyword_sequences(lines.values()):
        keywords.update(dict.fromkeys(unfinished, "open"))
        for keyword in finished:
            keywords[keyword] = "cancelled" if KEYWORDS.get(keyword) == "cancelled" else "done"
    return keywords


def _stamped_headings(lines: Mapping[int, str], headings: Sequence[Heading]) -> list[Entry]:
    entries = []
    starts = [heading.line for heading in headings]
    for start, end in pairwise([*starts, max([*lines, *starts], default=0) + 1]):
        end = min(end, start + _LINES_SEARCHED_FOR_A_STAMP)
        heading, *below = [lines.get(number, "")[:_STAMP_LINE_CHARS] for number in range(start, end)]
        stamps = [_STAMP_IN_HEADING.search(heading), *(each.search(line) for each in _STAMPS_BELOW for line in below)]
        days = [find_day(stamp["day"]) for stamp in stamps if stamp]
        # A date in the heading's own words is the entry's, whatever is planned under it.
        if days and days[0] and (stamps[0] or not find_day(heading)):
            entries.append(Entry(start, days[0]))
    return entries


def _drawer_properties(lines: Mapping[int, str], headings: Sequence[Heading], tasks: Sequence[Task]) -> list[Property]:
    """A task's drawer belongs to that task, and any other to the note."""
    heading_lines = {heading.line for heading in headings}
    task_lines = {task.line for task in tasks}
    properties = []
    owner = OF_THE_NOTE
    in_drawer = False
    for number, line in lines.items():
        bare = line.strip().upper()
        if number in heading_lines:
            owner = number if number in task_lines else OF_THE_NOTE
            in_drawer = False
        elif bare in (":PROPERTIES:", ":END:"):
            in_drawer = bare == ":PROPERTIES:"
        elif in_drawer and (found := _DRAWER_LINE.match(line)) and found["name"].upper() != "ID":
            properties.append(Property(found["name"], found["value"].strip()[:MAX_VALUE_CHARS], owner, number))
    return properties


def _links(text: str) -> list[str]:
    links = [f"id:{each}" for each in BLOCK_REFERENCE.findall(text)]
    for target in _LINK_TARGET.findall(text):
        if target.startswith(("file:", "./", "../")):
            # What follows :: is a place inside the file.
            path = target.removeprefix("file:").partition("::")[0]
            links.append("./" + path)
        elif ":" not in target or target.startswith(("id:", "roam:")):
            links.append(target.removeprefix("roam:").partition("::")[0])
    return links


def _outline(text: str) -> list[Any]:
    """Returns orgparse's node for each heading."""
    import orgparse

    try:
        # orgparse is given lines, since its own splitting would count form feeds as line ends.
        root = orgparse.loadi(_outline_lines(text))
    except (ValueError, OverflowError):
        # One impossible timestamp must not cost the text.
        return []
    return list(root[1:])


def _outline_lines(text: str) -> Iterator[str]:
    """Blanks the lines that do not bear on headings, since orgparse's patterns take cubic time on a long line."""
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
