"""Makes a note of a file in any format, within the limits that all formats share."""

import os
import stat
from pathlib import Path

from notes_app.core.file_names import BUNDLED_TEXT, NOTION_ID
from notes_app.core.text import well_formed
from notes_app.formats.child import Supervisor, Work, imported
from notes_app.formats.decoding import decode
from notes_app.formats.entries import dated_entries
from notes_app.formats.markdown_exports import add_bundle_details, add_notion_details
from notes_app.formats.note import (
    MAX_TITLE_CHARS,
    Entry,
    Heading,
    Note,
    PageName,
    Property,
    RowNumbers,
    Task,
    Unreadable,
    table_from_json,
)
from notes_app.formats.passages import BLOB
from notes_app.formats.table import Format, FromText, format_of, is_document, is_zip

PARSE = Work("parser:read_unguarded", seconds=60, keeps_a_spare=True)
MAX_TEXT_CHARS = 10_000_000
# Parsing a file this large takes much memory, whatever its format.
HEAVY_ABOVE_BYTES = 500_000
# Indexes hold these words, by which a scan finds the files that a new format can read. They must not change.
UNKNOWN_FORMAT = "not a format that the app reads"
_ZIP = "a zip archive; unpack it to have the notes in it read"
# JSON makes a plain list of each item in these fields of a note.
_NAMED_TUPLES = {
    "headings": Heading,
    "entries": Entry,
    "tasks": Task,
    "properties": Property,
    "page_names": PageName,
    "row_numbers": RowNumbers,
}


def read_note(location: str) -> Note:
    """Adds no slow text, so a picture or a scan gives a note with `scanned_pages` and perhaps no text."""
    with Supervisor(PARSE) as child:
        return parse(location, load(location), child)


def load(location: str, most_bytes: int = -1) -> bytes:
    """Returns a file's bytes, or the first of them. OSError means that it may be readable later."""
    limit = _require_format(location).max_bytes
    with open(location, "rb", opener=_open_without_waiting) as file:
        info = os.fstat(file.fileno())
        if not stat.S_ISREG(info.st_mode):
            raise Unreadable("not a regular file")
        if info.st_size > limit:
            raise Unreadable(f"larger than the limit of {limit // 1_000_000} MB")
        return file.read(most_bytes)


def parse(location: str, data: bytes, child: Supervisor) -> Note:
    """Has the child parse a file for which `load` gave these bytes."""
    fields = child.read(location, is_heavy=is_heavy(location, len(data)))
    for name, kind in _NAMED_TUPLES.items():
        fields[name] = [kind(*values) for values in fields[name]]
    fields["tables"] = list(map(table_from_json, fields["tables"]))
    return Note(**fields)


def is_heavy(location: str, size: int) -> bool:
    return is_document(location) or size > HEAVY_ABOVE_BYTES


def read_unguarded(location: str) -> Note:
    """Parses in this process, with no limit on time or memory."""
    format_ = _require_format(location)
    given = location
    if isinstance(format_.reader, FromText):
        given = decode(load(location))
        if not format_.reader.strips_markup:
            _check_length(given)
    note = format_.reader.read(given)
    _check_length(note.text)
    _add_details_of_export(note, location)
    # The title is indexed with each of the note's passages.
    note.title = note.title[:MAX_TITLE_CHARS]
    if format_.has_entries:
        note.entries = dated_entries(note, location)
    note.text = well_formed(note.text)
    if not format_.slow_reader:
        imported("data_tables:add_tables")(note, location)
    return note


def _add_details_of_export(note: Note, location: str) -> None:
    """Only its name shows that a Markdown file came from one of these apps."""
    if location.endswith(".md") and (notion := NOTION_ID.search(os.path.basename(location))):
        add_notion_details(note, notion["id"])
    elif BUNDLED_TEXT.search(location):
        add_bundle_details(note, Path(location).parent)


def _require_format(location: str) -> Format:
    format_ = format_of(location)
    if format_ is None:
        raise Unreadable(_ZIP if is_zip(location) else UNKNOWN_FORMAT)
    return format_


def _open_without_waiting(location: str, flags: int) -> int:
    # Without O_NONBLOCK, a file swapped for a named pipe would block for ever.
    return os.open(location, flags | getattr(os, "O_NONBLOCK", 0))


def _check_length(text: str) -> None:
    if len(text) <= MAX_TEXT_CHARS:
        return
    # Embedded images are not indexed, so they do not count.
    if ";base64," in text and len(BLOB.sub("", text)) <= MAX_TEXT_CHARS:
        return
    raise Unreadable(f"more text than the limit of {MAX_TEXT_CHARS // 1_000_000} million characters")
