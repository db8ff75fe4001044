"""Reads files for the index. Whatever goes wrong with one becomes that file's problem, and the scan goes on.

A scan recognises nothing. It uses the text that is kept, and leaves the rest waiting for note_recognising.py.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from time import monotonic

from notes_app.core.log import report
from notes_app.formats.child import IsolatedReader, ReaderStopped
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.ocr.cache import (
    NOT_RECOGNISED,
    OcrCache,
    Recognised,
    content_key,
    pages_left_out,
    with_recognised_text,
)
from notes_app.formats.parser import is_heavy, load, parse
from notes_app.formats.passages import Passage, split_note
from notes_app.formats.picture import HEADER_BYTES, check_header
from notes_app.formats.table import is_picture
from notes_app.indexing.files import KnownFile, versioned_hash
from notes_app.notes.walk import WalkedFile, signature_of

# The child is given small files in groups of at most so many. On a slow drive a group ends sooner.
GROUP_FILES = 32
GROUP_SECONDS = 0.05


@dataclass(frozen=True)
class Parsed:
    """The entry has a problem if some of its pages were left out."""

    entry: WalkedFile
    # This and the last two fields are those of KnownFile.
    hash: bytes | None
    note: Note
    passages: list[Passage]
    content: str = ""
    waiting: bool = False


@dataclass(frozen=True)
class Unchanged:
    """The bytes are those that the index holds, so they were not parsed."""

    entry: WalkedFile
    hash: bytes


@dataclass(frozen=True)
class Failed:
    """The entry carries the problem. With a hash, the same bytes are not tried again."""

    entry: WalkedFile
    hash: bytes | None = None
    content: str = ""
    waiting: bool = False


@dataclass(frozen=True)
class NeedsOcr:
    """A note that has pages to be recognised, before their text is put in."""

    entry: WalkedFile
    hash: bytes | None
    note: Note
    content: str


@dataclass(frozen=True)
class _Changed:
    """The bytes are new to the index, and are yet to be parsed."""

    entry: WalkedFile
    hash: bytes
    data: bytes


Reading = Parsed | Unchanged | Failed
_Begun = _Changed | Unchanged | Failed


def read_entries(
    entries: Sequence[WalkedFile], known: Mapping[str, KnownFile], isolated: IsolatedReader, kept: OcrCache
) -> Iterator[Reading]:
    """One reading for each entry, in their order. The child parses a group while its first notes are split here."""
    for begun in _begun_in_groups(entries, known, kept):
        isolated.read_ahead([each.entry.location for each in begun if isinstance(each, _Changed)])
        for each in begun:
            reading = _parsed(each, isolated) if isinstance(each, _Changed) else each
            if isinstance(reading, NeedsOcr):
                reading = _with_kept_text(reading, known.get(reading.entry.label), kept)
            yield reading


def read_without_recognising(entry: WalkedFile, isolated: IsolatedReader) -> Reading | NeedsOcr:
    loaded = _loaded(entry, known=None)
    return _parsed(loaded, isolated) if isinstance(loaded, _Changed) else loaded


def _begun_in_groups(
    entries: Sequence[WalkedFile], known: Mapping[str, KnownFile], kept: OcrCache
) -> Iterator[list[_Begun]]:
    """A heavy file is a group by itself."""
    for are_heavy, run in groupby(entries, lambda entry: is_heavy(entry.path, entry.size)):
        group: list[_Begun] = []
        deadline = monotonic() + GROUP_SECONDS
        for entry in run:
            group.append(_begin(entry, known.get(entry.label), kept))
            if are_heavy or len(group) == GROUP_FILES or monotonic() > deadline:
                yield group
                group = []
                deadline = monotonic() + GROUP_SECONDS
        yield group


def _begin(entry: WalkedFile, known: KnownFile | None, kept: OcrCache) -> _Begun:
    # A folder of photos holds gigabytes, which no search may wait for.
    is_new_picture = is_picture(entry.path) and not entry.problem and not kept.may_hold(entry.size)
    if is_new_picture and (known is None or known.hash is None):
        return _by_its_header(entry)
    return _loaded(entry, known)


def _loaded(entry: WalkedFile, known: KnownFile | None) -> _Begun:
    if entry.problem:
        return Failed(entry)
    try:
        data = load(entry.location)
        digest = versioned_hash(entry, data)
    except Exception as error:
        return _failed(entry, None, error)
    if known is not None and known.hash == digest:
        return Unchanged(entry, digest)
    return _Changed(entry, digest, data)


def _parsed(file: _Changed, isolated: IsolatedReader) -> Parsed | NeedsOcr | Failed:
    entry = file.entry
    try:
        note = entry.vault.interpret(parse(entry.location, file.data, isolated), entry.path)
        if note.scanned_pages:
            return NeedsOcr(entry, _hash_if_untouched(file), note, content_key(file.data))
        return Parsed(entry, _hash_if_untouched(file), note, split_note(note))
    except Exception as error:
        return _failed(entry, _hash_if_untouched(file), error)


def _hash_if_untouched(file: _Changed) -> bytes | None:
    """After an edit the child may have read other bytes. Were the edit undone, their text would pass for unchanged."""
    try:
        signature = signature_of(os.stat(file.entry.location))
    except OSError:
        return None
    return file.hash if signature == file.entry.signature else None


def _with_kept_text(scanned: NeedsOcr, known: KnownFile | None, kept: OcrCache) -> Parsed | Failed:
    recognised = kept.get(scanned.content)
    # Only Re-index comes back to a file that has not changed.
    if known is not None and known.content == scanned.content:
        recognised = recognised.for_retrying()
    return with_recognised(scanned, recognised)


def with_recognised(scanned: NeedsOcr, recognised: Recognised) -> Parsed | Failed:
    waiting = bool(recognised.due(scanned.note.scanned_pages))
    digest = None if recognised.is_worth_retrying else scanned.hash
    try:
        note = with_recognised_text(scanned.note, recognised)
    except Unreadable as error:
        return Failed(replace(scanned.entry, problem=str(error)), digest, scanned.content, waiting)
    entry = replace(scanned.entry, problem="" if waiting else pages_left_out(note, recognised))
    return Parsed(entry, digest, note, split_note(note), scanned.content, waiting)


def _by_its_header(entry: WalkedFile) -> Failed:
    try:
        check_header(load(entry.location, HEADER_BYTES))
    except (Unreadable, OSError) as error:
        return _failed(entry, None, error)
    return Failed(replace(entry, problem=NOT_RECOGNISED), waiting=True)


def _failed(entry: WalkedFile, digest: bytes | None, error: Exception) -> Failed:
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
