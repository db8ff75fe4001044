"""Reads one file for the index. Whatever goes wrong becomes that file's problem, and the scan goes on."""

from dataclasses import dataclass, replace

from notes_app.core.log import report
from notes_app.notes.note import Note, Unreadable
from notes_app.notes.passages import Passage, split_note
from notes_app.notes.readers.child import ReaderStopped
from notes_app.notes.readers.isolated import IsolatedReader
from notes_app.notes.readers.reading import load, parse
from notes_app.notes.walk import Entry
from notes_app.search.index.note_files import KnownFile, versioned_hash


@dataclass(frozen=True)
class Parsed:
    entry: Entry
    hash: bytes
    note: Note
    passages: list[Passage]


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


Reading = Parsed | Unchanged | Failed


def read_entry(entry: Entry, known: KnownFile | None, isolated: IsolatedReader) -> Reading:
    if entry.problem:
        return Failed(entry)
    digest = None
    try:
        data = load(entry.location)
        digest = versioned_hash(entry, data)
        if known is not None and known.hash == digest:
            return Unchanged(entry, digest)
        note = parse(entry.location, data, isolated)
        return Parsed(entry, digest, note, split_note(note))
    except ReaderStopped as error:
        # With no hash stored, Re-index reads it again: the machine may only have been busy.
        return Failed(replace(entry, problem=str(error)))
    except Unreadable as error:
        return Failed(replace(entry, problem=str(error)), digest)
    except OSError as error:
        return Failed(replace(entry, problem=f"cannot be read for now: {error.strerror}", passing=True))
    except Exception as error:
        # A fault in one reader must not stop the rest of the folder.
        report(error)
        return Failed(replace(entry, problem=f"its reader failed ({type(error).__name__})"))
