"""The JSON exports of Day One, Google Keep and Roam Research.

Any other JSON is a program's data, may hold keys, and is not indexed.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from notes_app.core.times import day_of
from notes_app.formats.builder import NoteBuilder, checkbox, one_line
from notes_app.formats.dates import whole_day
from notes_app.formats.json_values import (
    Fields,
    inner_object,
    number,
    objects,
    parse_json,
    parse_object,
    string,
    strings,
)
from notes_app.formats.markdown import read_markdown
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.plain_text import read_plain

# A photo, a video, a recording or a PDF, by an address that only Day One can follow.
_MEDIA = re.compile(r"!\[[^\[\]\n]{0,300}\]\(dayone-moment:[\w/-]{1,100}\)")
# Day One puts a backslash before any punctuation that could be Markdown, even a full stop.
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
# Within a word these signs are not markup, and a tag or a task's date would end at the backslash.
_ESCAPED_IN_A_WORD = re.compile(r"(?<=\w)\\(?=[-_./]\w)")
_PARTS_OF_A_PLACE = ("userLabel", "placeName", "localityName", "administrativeArea", "country")

_EDITED = "userEditedTimestampUsec"
_MICROSECONDS = 1_000_000

_CHECKBOX = re.compile(r"\{\{(?:\[\[)?(?P<state>TODO|DONE)(?:\]\])?\}\} ?")
# ((uid)), [label](((uid))) or {{[[embed]]: ((uid))}}
_REFERENCE = re.compile(
    r"""
      \(\( (?P<uid>[\w-]{1,40}) \)\)
    | \[ (?P<label>[^\[\]\n]{1,300}) \] \(\(\( [\w-]{1,40} \)\)\)
    | \{\{ \[{0,2} embed[\w-]{0,10} \]{0,2} : \ * \(\( (?P<embedded>[\w-]{1,40}) \)\) \ * \}\}
    """,
    re.VERBOSE,
)
# A block may refer to itself, and many may refer to one long block.
_DEEPEST_REFERENCE = 3
_LONGEST_REFERENCE = 1000
# The Markdown parser does not look into lists that are nested much deeper.
_DEEPEST_INDENT = 15
_MILLISECONDS = 1000


def read_json_export(location: str) -> Note:
    # Each export's name in errors, the keys that it must hold, the test of its shape, and its parser.
    exports = (
        ("Google Keep note", (b'"userEditedTimestampUsec"',), _is_keep_note, _parse_keep),
        ("Day One journal", (b'"metadata"', b'"entries"', b'"creationDate"'), _is_day_one_journal, _parse_day_one),
        ("Roam export", (b'"title"', b'"children"', b'"string"'), _is_roam_graph, _parse_roam),
    )
    data = Path(location).read_bytes()
    for kind, names, has_its_shape, parse in exports:
        # Looking for the keys is far quicker than parsing a large file of data.
        if all(name in data for name in names) and has_its_shape(value := parse_json(data, kind)):
            return parse(value)
    raise Unreadable("a JSON file that is not an export of Google Keep, Day One or Roam")


def _is_day_one_journal(value: Any) -> bool:
    entries = objects(value, "entries") if isinstance(value, dict) and "metadata" in value else []
    return any("creationDate" in entry and ("text" in entry or "richText" in entry) for entry in entries)


def _parse_day_one(journal: Fields) -> Note:
    """Each entry becomes a page, with its own date and tags."""
    builder = NoteBuilder()
    for entry in objects(journal, "entries"):
        written = _local_time(entry)
        tags = list(map(one_line, strings(entry, "tags")))
        name = f"entry of {written}" if written else "entry without a date"
        builder.add_note(name, written, written.partition(" ")[0], _text(entry), _parse_escaped, tags)
        facts = {"Place": _place(entry), "Tags": ", ".join(tags)}
        builder.add_paragraph("\n".join(f"{label}: {fact}" for label, fact in facts.items() if fact))
    return builder.finish_with_text("a Day One journal")


def _local_time(entry: Fields) -> str:
    """Returns YYYY-MM-DD HH:MM, by the clock of the place where the entry was written, or else by this computer's."""
    try:
        zone = ZoneInfo(string(entry, "timeZone"))
    except (KeyError, ValueError, OSError):
        zone = None
    try:
        written = datetime.fromisoformat(string(entry, "creationDate")).astimezone(zone)
    except (ValueError, OverflowError, OSError):
        return ""
    return written.replace(tzinfo=None).isoformat(" ", "minutes")


def _text(entry: Fields) -> str:
    """Some entries have only their rich text, which is JSON within a string."""
    text = _MEDIA.sub("", string(entry, "text"))
    if not text.strip() and (rich := string(entry, "richText")):
        runs = objects(parse_object(rich.encode(errors="replace"), "Day One entry"), "contents")
        text = "".join(string(run, "text") for run in runs).replace("\\", "\\\\")
    return text.replace("\u2028", "\n").strip()


def _parse_escaped(text: str) -> Note:
    """Removes the backslashes only after parsing, since they keep text from being taken for a task, tag or heading."""
    note = read_markdown(_ESCAPED_IN_A_WORD.sub("", text))
    note.text = _unescaped(note.text)
    note.headings = [heading._replace(text=_unescaped(heading.text)) for heading in note.headings]
    note.tasks = [task._replace(text=_unescaped(task.text), written=_unescaped(task.written)) for task in note.tasks]
    return note


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(r"\1", text)


def _place(entry: Fields) -> str:
    location = inner_object(entry, "location")
    parts = [one_line(string(location, name)) for name in _PARTS_OF_A_PLACE]
    return ", ".join(dict.fromkeys(filter(None, parts)))


def _is_keep_note(value: Any) -> bool:
    return isinstance(value, dict) and _EDITED in value


def _parse_keep(fields: Fields) -> Note:
    """Google Takeout writes a file for each note."""
    if fields.get("isTrashed"):
        raise Unreadable("a Google Keep note that is in the trash")
    builder = NoteBuilder()
    title = one_line(string(fields, "title"))
    labels = [name for label in objects(fields, "labels") if (name := one_line(string(label, "name")))]
    builder.add_heading(1, title)
    builder.add_markup(string(fields, "textContent"), read_plain)
    items = (
        f"- {checkbox(each.get('isChecked'))} {one_line(string(each, 'text'))}"
        for each in objects(fields, "listContent")
    )
    builder.add_markup("\n".join(items), read_plain)
    for link in objects(fields, "annotations"):
        builder.add_paragraph(one_line(" ".join(string(link, name) for name in ("title", "description", "url"))))
    if labels:
        builder.add_paragraph(f"Labels: {', '.join(labels)}")
    note = builder.finish_with_text("a Google Keep note")
    note.title = title
    note.tags += labels
    if written := number(fields, "createdTimestampUsec") or number(fields, _EDITED):
        note.day = day_of(written / _MICROSECONDS)
    return note


def _is_roam_graph(value: Any) -> bool:
    if not isinstance(value, list) or not all(isinstance(page, dict) and "title" in page for page in value):
        return False
    return any("string" in block for page in value for block in objects(page, "children"))


def _parse_roam(pages: list[Fields]) -> Note:
    """Each page keeps its own date and tags, and its blocks become a Markdown list."""
    builder = NoteBuilder()
    quotes = _quotes(pages)
    for page in pages:
        # Roam also exports an empty page for each tag and each link.
        if items := [_list_item(block, depth, quotes) for depth, block in _blocks(page)]:
            title = one_line(string(page, "title"))
            builder.add_note(f"page “{title}”", title, _day(page, title), "\n".join(items), read_markdown)
    return builder.finish_with_text("a Roam export")


def _blocks(parent: Fields, depth: int = 0) -> Iterator[tuple[int, Fields]]:
    for block in objects(parent, "children"):
        yield depth, block
        yield from _blocks(block, depth + 1)


def _day(page: Fields, title: str) -> str:
    """A daily page may be created long before or after its day."""
    written = number(page, "create-time") or number(page, "edit-time")
    return whole_day(title) or (day_of(written / _MILLISECONDS) if written else "")


def _quotes(pages: list[Fields]) -> dict[str, str]:
    """Returns the text that a reference to each block shows, by uid. Checkboxes go, or a task would count twice."""
    blocks = (block for page in pages for _, block in _blocks(page))
    quotes = {string(block, "uid"): one_line(_CHECKBOX.sub("", string(block, "string"))) for block in blocks}
    written = quotes = {uid: text[:_LONGEST_REFERENCE] for uid, text in quotes.items()}
    for _ in range(_DEEPEST_REFERENCE - 1):
        quotes = {uid: _resolved(text, quotes)[:_LONGEST_REFERENCE] for uid, text in written.items()}
    return quotes


def _resolved(text: str, quotes: Mapping[str, str]) -> str:
    return _REFERENCE.sub(lambda found: found["label"] or quotes.get(found["embedded"] or found["uid"], found[0]), text)


def _list_item(block: Fields, depth: int, quotes: Mapping[str, str]) -> str:
    text = _resolved(string(block, "string"), quotes)
    if box := _CHECKBOX.search(text):
        text = f"{checkbox(box['state'] == 'DONE')} {_CHECKBOX.sub('', text, 1)}"
    elif block.get("heading") in (1, 2, 3):
        text = f"{'#' * int(block['heading'])} {text}"
    indent = "  " * min(depth, _DEEPEST_INDENT)
    return f"{indent}- " + text.replace("\n", f"\n{indent}  ")
