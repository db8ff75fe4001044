"""Reads one file for the index. Whatever goes wrong becomes that file's problem, and the scan goes on.

A scan recognises nothing. It uses the text that is kept, and leaves the rest waiting for note_recognising.py.
"""

from dataclasses import dataclass, replace

from notes_app.core.log import report
from notes_app.notes.note import Note, Unreadable
from notes_app.notes.passages import Passage, split_note
from notes_app.notes.readers.child import ReaderStopped
from notes_app.notes.readers.formats import is_picture
from notes_app.notes.readers.isolated import IsolatedReader
from notes_app.notes.readers.picture_headers import HEADER_BYTES, check_header
from notes_app.notes.readers.reading import load, parse
from notes_app.notes.recognition.kept_text import KeptText, Recognised, content_key
from notes_app.notes.recognition.merging import pages_left_out, with_recognised_text
from notes_app.notes.recognition.problems import NOT_RECOGNISED
from notes_app.notes.walk import Entry
from notes_app.search.index.note_files import KnownFile, versioned_hash


@dataclass(frozen=True)
class Parsed:
    """The entry has a problem if some of its pages were left out."""

    entry: Entry
    # This and the last two fields are those of KnownFile.
    hash: bytes | None
    note: Note
    passages: list[Passage]
    content: str = ""
    waiting: bool = False


@dataclass(frozen=True)
class Unchanged:
    """The bytes are those that the index holds, so they were not parsed."""

    entry: Entry
    hash: bytes


@dataclass(frozen=True)
class Failed:
    """The entry carries the problem. With a hash, the same bytes are not tried again."""

    entry: Entry
    hash: bytes | None = None
    content: str = ""
    waiting: bool = False


@dataclass(frozen=True)
class Scanned:
    """A note that has pages to be recognised, before their text is put in."""

    entry: Entry
    hash: bytes
    note: Note
    content: str


Reading = Parsed | Unchanged | Failed


def read_entry(entry: Entry, known: KnownFile | None, isolated: IsolatedReader, kept: KeptText) -> Reading:
    # A folder of photos holds gigabytes, which no search may wait for.
    is_new_picture = is_picture(entry.path) and not entry.problem and not kept.may_hold(entry.size)
    if is_new_picture and (known is None or known.hash is None):
        return _by_its_header(entry)
    reading = read_without_recognising(entry, known, isolated)
    if not isinstance(reading, Scanned):
        return reading
    recognised = kept.get(reading.content)
    # Only Re-index comes back to a file that has not changed.
    if known is not None and known.content == reading.content:
        recognised = recognised.for_retrying()
    return with_recognised(reading, recognised)


def read_without_recognising(entry: Entry, known: KnownFile | None, isolated: IsolatedReader) -> Reading | Scanned:
    if entry.problem:
        return Failed(entry)
    digest = None
    try:
        data = load(entry.location)
        digest = versioned_hash(entry, data)
        if known is not None and known.hash == digest:
            return Unchanged(entry, digest)
        note = parse(entry.location, data, isolated)
        if note.scanned_pages:
            return Scanned(entry, digest, note, content_key(data))
        return Parsed(entry, digest, note, split_note(note))
    except Exception as error:
        return _failed(entry, digest, error)


def with_recognised(scanned: Scanned, recognised: Recognised) -> Parsed | Failed:
    waiting = bool(recognised.missing(scanned.note.scanned_pages))
    digest = None if recognised.is_worth_retrying else scanned.hash
    try:
        note = with_recognised_text(scanned.note, recognised)
    except Unreadable as error:
        return Failed(replace(scanned.entry, problem=str(error)), digest, scanned.content, waiting)
    entry = replace(scanned.entry, problem="" if waiting else pages_left_out(recognised))
    return Parsed(entry, digest, note, split_note(note), scanned.content, waiting)


def _by_its_header(entry: Entry) -> Failed:
    try:
        check_header(load(entry.location, HEADER_BYTES))
    except (Unreadable, OSError) as error:
        return _failed(entry, None, error)
    return Failed(replace(entry, problem=NOT_RECOGNISED), waiting=True)


def _failed(entry: Entry, digest: bytes | None, error: Exception) -> Failed:
    match error:
        case ReaderStopped():
            # With no hash stored, Re-index reads it again: the machine may only have been busy.
            return Failed(replace(entry, problem=str(error)))
        case Unreadable():
            return Failed(replace(entry, problem=str(error)), digest)
        case OSError():
            return Failed(replace(entry, problem=f"cannot be read for now: {error.strerror}", passing=True))
        case _:
            # A fault in one reader must not stop the rest of the folder.
            report(error)
            return Failed(replace(entry, problem=f"its reader failed ({type(error).__name__})"))
