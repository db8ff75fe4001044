"""What the app keeps of each excluded file, so that it knows the file again under another name.

The record holds hashes and the names of attachments, and no text. It is in neither the index nor a backup.
"""

import hashlib
import heapq
import json
import os
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from notes_app.formats.decoding import decode
from notes_app.formats.note import Unreadable
from notes_app.formats.parser import load, read_note
from notes_app.formats.table import can_be_looked_at, format_of, is_document
from notes_app.notes.walk import WalkedFile, size_in
from notes_app.notes.writing.places import MAX_BYTES, is_writable
from notes_app.storage.files import write_private

# A document or a picture is identified by its size and this many of its first bytes.
DOCUMENT_BYTES_READ = 65_536
# A text's sketch (MinHash) is the lowest hashes of its runs of three words, most of which outlast an edit.
SKETCH_SIZE = 32
LEAST_SHARE_KEPT = 0.5
# A note that an earlier scan missed was probably deleted, and a similar note may only share its template.
LEAST_SHARE_IN_DOUBT = 0.9
# Runs of words that this many excluded notes share come from a template, and identify none of them.
NOTES_SHARING_A_TEMPLATE = 3
_ORG_ATTACHMENT = re.compile(r"\[\[attachment:([^\]\n]{1,300})")
_WORD = re.compile(rb"[\w\x80-\xff]+")


class Trace(NamedTuple):
    signature: str
    inode: int
    digest: str
    sketch: list[int]
    # The file's links to pictures and PDFs, in the form of `Note.links`.
    attachments: list[str]
    # An earlier scan found the file gone, and found no file that matched it.
    was_missed: bool = False

    @property
    def size(self) -> int:
        return size_in(self.signature)


# Traces are kept by the file's full path, so that a note is followed from one notes folder into another.
Record = dict[str, Trace]


def read_record(file: Path) -> Record:
    """A damaged record counts as empty, and is rebuilt from the files that are excluded now."""
    try:
        return {location: Trace(*fields) for location, fields in json.loads(file.read_bytes()).items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def write_record(file: Path, record: Record) -> None:
    write_private(file, json.dumps(record))


def trace_of(entry: WalkedFile) -> Trace | None:
    """Returns None for a file that the app cannot read, and so could not send either."""
    with suppress(OSError, Unreadable):
        data = _start_of(entry)
        sketch = heapq.nsmallest(SKETCH_SIZE, _word_runs(entry, data))
        return Trace(
            entry.signature, os.stat(entry.location).st_ino, _digest(entry, data), sketch, attachments_of(entry)
        )
    return None


def attachments_of(note: WalkedFile) -> list[str]:
    # The parsers are imported late, since a search does not need them.
    from notes_app.notes.writing.links import link_targets

    format_ = format_of(note.path)
    if not format_ or format_.is_document:
        return []
    try:
        if is_writable(note.path):
            text = decode(_start_of(note))
            links = [each.link for each in link_targets(note.path, text)] + _ORG_ATTACHMENT.findall(text)
        else:
            links = read_note(note.location).links
    except (OSError, Unreadable):
        return []
    return sorted(set(filter(can_be_looked_at, links)))


class Likeness:
    """Tells which of some excluded files another file is, or has been made from."""

    def __init__(self, record: Record, wanted: Iterable[str]) -> None:
        self._wanted = {location: record[location] for location in wanted}
        notes_with = Counter(run for trace in record.values() for run in trace.sketch) if self._wanted else Counter()
        self._own_runs = {
            location: {run for run in trace.sketch if notes_with[run] < NOTES_SHARING_A_TEMPLATE}
            for location, trace in self._wanted.items()
        }
        self._by_mark: dict[object, list[str]] = defaultdict(list)
        for location, trace in self._wanted.items():
            for mark in (trace.digest, ("inode", trace.inode), *trace.sketch):
                self._by_mark[mark].append(location)

    def originals_of(self, entry: WalkedFile, *, may_be_edited: bool) -> list[str]:
        try:
            data = _start_of(entry)
            inode = os.stat(entry.location).st_ino
        except (OSError, Unreadable):
            return []
        runs = _word_runs(entry, data)
        digest = _digest(entry, data)
        alike = {each for mark in (digest, ("inode", inode), *runs) for each in self._by_mark.get(mark, ())}

        def is_original(location: str) -> bool:
            trace = self._wanted[location]
            # A note with several copies has no runs of its own, so nearly all of its runs must match.
            own_runs = self._own_runs[location] or set(trace.sketch)
            kept = len(own_runs & runs)
            least = LEAST_SHARE_IN_DOUBT if trace.was_missed or not self._own_runs[location] else LEAST_SHARE_KEPT
            if trace.digest == digest:
                return bool(data) or trace.inode == inode
            # A system reuses a deleted file's inode for the next new file, so the inode alone proves nothing.
            return kept > 0 and (
                (trace.inode == inode and not trace.was_missed) or (may_be_edited and kept >= least * len(own_runs))
            )

        return sorted(filter(is_original, alike))


def _start_of(entry: WalkedFile) -> bytes:
    return load(entry.location, DOCUMENT_BYTES_READ if is_document(entry.path) else MAX_BYTES)


def _digest(entry: WalkedFile, data: bytes) -> str:
    return hashlib.blake2b(b"%d:%b" % (entry.size, data), digest_size=12).hexdigest()


def _word_runs(entry: WalkedFile, data: bytes) -> set[int]:
    words = [] if is_document(entry.path) else _WORD.findall(data.lower())
    return {zlib.crc32(b" ".join(words[at : at + 3])) for at in range(max(len(words) - 2, min(len(words), 1)))}
