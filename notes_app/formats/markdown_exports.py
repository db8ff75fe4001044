"""Adds what Notion's Markdown export and Bear's TextBundle say about a note beyond its Markdown."""

import json
import re
from pathlib import Path
from typing import Any

from notes_app.formats.dates import day_in_path, find_day, local_day
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.properties import MAX_FRONT_MATTER_CHARS, interpret_fields

# A name is a few plain words. What starts with Markdown's marks, or holds a sentence, is the page's own text.
_PROPERTY = re.compile(r"(?![-*+>|!<\s]|##|\d+\. )(?P<name>[^:*`\[\]]{1,60}): (?P<value>.*)")
_MAX_NAME_WORDS = 6
# A heading stands alone in its paragraph, which tells it from a property such as "# of guests".
_HEADING = re.compile(r"#+ .*")
# Only one of Notion's built-in names shows that a later paragraph still holds properties.
_NOTIONS_OWN_NAME = re.compile(r"\n((?:Created|Last edited)(?: time| by)?|Status|Tags): ")
# The end of a link to another page, whether to its file or to its address at Notion.
_LINKED_ID = re.compile(r"(?:%20|[-/])(?P<id>[0-9a-f]{32})(?=\.md\)|[?#)])")
# A relation names each page as: Title (Title%20id.md)
_RELATION_TARGET = re.compile(r" \(\S{0,2000}[0-9a-f]{32}(?:\.md|\?pvs=\d+)?\)")

_MAX_INFO_BYTES = 100_000


def add_notion_details(note: Note, page_id: str) -> None:
    """Adds the page's properties, date and tags, and its links by id, which work wherever the files are put."""
    fields = _fields_under_the_title(note.text[:MAX_FRONT_MATTER_CHARS])
    stated = interpret_fields(fields)
    by_name = {name.lower(): value for name, value in fields.items()}
    note.day = find_day(by_name.get("created time", "")) or stated.day or note.day
    # Unlike front matter's, these tags are never separated by spaces.
    note.tags += filter(None, by_name.get("tags", "").split(", "))
    note.properties += stated.properties
    note.link_ids.append(f"notion:{page_id}")
    note.links += (f"notion:{found['id']}" for found in _LINKED_ID.finditer(note.text))


def add_bundle_details(note: Note, bundle: Path) -> None:
    """A TextBundle is a folder with text.md, assets/ and info.json.

    The day on which Bear made the note is its date, unless the note or its name states one.
    """
    info = _bears_info(bundle / "info.json")
    if info.get("trashed"):
        raise Unreadable("in Bear's trash")
    if not note.day and not day_in_path(bundle.name):
        note.day = local_day(info.get("creationDate"))


def _fields_under_the_title(text: str) -> dict[str, str]:
    """A value may go on over several lines, of which only the first has the name."""
    fields: dict[str, str] = {}
    name = ""
    for line in _lines_of_properties(text):
        found = _PROPERTY.fullmatch(line)
        if found and len(found["name"].split()) <= _MAX_NAME_WORDS:
            name = found["name"]
            fields[name] = _RELATION_TARGET.sub("", found["value"]).strip()
        elif name:
            fields[name] += f" {line.strip()}"
        else:
            break
    return fields


def _lines_of_properties(text: str) -> list[str]:
    """The properties are the first paragraph under the title, or several if a value has blank lines in it."""
    title, _, body = text.partition("\n")
    paragraphs = re.split(r"\n\s*\n", body.strip()) if title.startswith("# ") else []
    end = 0
    names: set[str] = set()
    for number, paragraph in enumerate(paragraphs, 1):
        if _HEADING.fullmatch(paragraph):
            break
        own_names = set(_NOTIONS_OWN_NAME.findall(paragraph if end else f"\n{paragraph}"))
        if own_names & names or (end and paragraph.startswith("```")):
            break
        if own_names or not end:
            end = number
        names |= own_names
    return "\n".join(paragraphs[:end]).split("\n")


def _bears_info(file: Path) -> dict[str, Any]:
    """Other apps write no such information, and a damaged file must not cost the note."""
    try:
        # The access check has not seen this file, so a link is not followed.
        if file.is_symlink() or not file.is_file() or file.stat().st_size > _MAX_INFO_BYTES:
            return {}
        return dict(json.loads(file.read_bytes())["net.shinyfrog.bear"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return {}
