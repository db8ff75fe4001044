"""Takes a file through its steps for the index: load it, parse it, add its slow text, and cut it into passages.

Whatever goes wrong with a file becomes that file's problem, and the scan goes on. A scan uses only the slow text that
is cached, and leaves the other files waiting for slow_stage.py.
"""

import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby
from time import monotonic

from notes_app.core.log import report
from notes_app.formats.child import ChildStopped, Supervisor
from notes_app.formats.note import HEADER_BYTES, Note, Unreadable
from notes_app.formats.parser import is_heavy, load, parse
from notes_app.formats.passages import Passage, split_note
from notes_app.formats.slow_text import (
    Pages,
    TextCache,
    content_key,
    due_pages,
    pages_left_out,
    with_slow_text,
    without_passing_failures,
)
from notes_app.formats.table import Format, SlowReader, Textless, format_of, slow_reader_of
from notes_app.indexing.files import KnownFile, versioned_hash
from notes_app.notes.walk import WalkedFile, signature_of

# The child is given small files in groups of at most so many. On a slow drive a group ends sooner.
GROUP_FILES = 32
GROUP_SECONDS = 0.05


@dataclass
class ParsedFile:
    """Each step fills in its part. A file ends up unchanged, or with a note, or with only its entry's problem."""

    # The entry of a file with a note has a problem if some of its pages were left out.
    entry: WalkedFile
    # The bytes, from when they are loaded until they are parsed.
    data: bytes | None = None
    # Whether the index holds these bytes already, so that they are not parsed.
    is_unchanged: bool = False
    note: Note | None = None
    passages: list[Passage] = field(default_factory=list)
    # These three are stored as those of KnownFile. With a hash, the same bytes are not tried again.
    hash: bytes | None = None
    content: str = ""
    waiting: bool = False

    def set_problem(self, problem: str, *, passing: bool = False) -> None:
        self.entry = replace(self.entry, problem=problem, passing=passing)


def parse_files(
    entries: Sequence[WalkedFile], known: Mapping[str, KnownFile], child: Supervisor, cache: TextCache
) -> Iterator[ParsedFile]:
    """Yields a file for each entry, in their order. The child parses a group while its first notes are cut up here."""
    for group in _loaded_in_groups(entries, known, functools.cache(cache.sizes)):
        child.read_ahead([file.entry.location for file in group if file.data is not None])
        for file in group:
            _parse(file, child)
            if file.content:
                pages = cache.get(file.content)
                # Only Re-index comes back to a file that has not changed.
                is_a_retry = file.entry.label in known and known[file.entry.label].content == file.content
                add_slow_text(file, without_passing_failures(pages) if is_a_retry else pages)
            yield file


def parse_file(entry: WalkedFile, child: Supervisor) -> ParsedFile:
    """If the file gets a `content`, it still needs `add_slow_text`."""
    file = ParsedFile(entry)
    _load(file, known_hash=None)
    _parse(file, child)
    return file


def add_slow_text(file: ParsedFile, pages: Pages) -> None:
    reader = slow_reader_of(file.entry.path)
    assert file.note and reader
    file.waiting = bool(due_pages(reader, file.note.scanned_pages, pages))
    if any(page.may_pass for page in pages.values()):
        file.hash = None
    with _noting_failure(file):
        file.note = with_slow_text(file.note, reader, pages)
        file.set_problem("" if file.waiting else pages_left_out(file.note, pages))
        file.passages = split_note(file.note)


def _loaded_in_groups(
    entries: Sequence[WalkedFile], known: Mapping[str, KnownFile], cached_sizes: Callable[[], set[int]]
) -> Iterator[list[ParsedFile]]:
    """A heavy file is a group by itself."""
    for are_heavy, run in groupby(entries, lambda entry: is_heavy(entry.path, entry.size)):
        group: list[ParsedFile] = []
        deadline = monotonic() + GROUP_SECONDS
        for entry in run:
            file = ParsedFile(entry)
            known_hash = known[entry.label].hash if entry.label in known else None
            match format_of(entry.path):
                case _ if entry.problem:
                    pass
                # A folder of photos holds gigabytes, which no search may wait for.
                case Format(reader=Textless() as reader, slow_reader=SlowReader() as slow_reader) if (
                    known_hash is None and entry.size not in cached_sizes()
                ):
                    _leave_waiting(file, reader, slow_reader)
                case _:
                    _load(file, known_hash)
            group.append(file)
            if are_heavy or len(group) == GROUP_FILES or monotonic() > deadline:
                yield group
                group = []
                deadline = monotonic() + GROUP_SECONDS
        yield group


def _leave_waiting(file: ParsedFile, reader: Textless, slow_reader: SlowReader) -> None:
    with _noting_failure(file):
        reader.check_header(load(file.entry.location, HEADER_BYTES))
        file.set_problem(slow_reader.not_read_yet)
        file.waiting = True


def _load(file: ParsedFile, known_hash: bytes | None) -> None:
    with _noting_failure(file):
        data = load(file.entry.location)
        file.hash = versioned_hash(file.entry, data)
        file.is_unchanged = file.hash == known_hash
        file.data = None if file.is_unchanged else data


def _parse(file: ParsedFile, child: Supervisor) -> None:
    entry, data = file.entry, file.data
    if data is None:
        return
    file.data = None
    with _noting_failure(file):
        file.note = entry.vault.interpret(parse(entry.location, data, child), entry.path)
        if file.note.scanned_pages and slow_reader_of(entry.path):
            file.content = content_key(data)
        else:
            file.passages = split_note(file.note)
    # After an edit the child may have read other bytes. Were the edit undone, their text would pass for unchanged.
    if not _is_untouched(entry):
        file.hash = None


def _is_untouched(entry: WalkedFile) -> bool:
    try:
        return signature_of(os.stat(entry.location)) == entry.signature
    except OSError:
        return False


@contextmanager
def _noting_failure(file: ParsedFile) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        file.note = None
        # With no hash stored, Re-index tries the file again: the machine may only have been busy.
        if isinstance(error, ChildStopped) or not isinstance(error, Unreadable):
            file.hash = None
        if isinstance(error, Unreadable):
            file.set_problem(str(error))
        elif isinstance(error, OSError):
            file.set_problem(f"cannot be read for now: {error.strerror}", passing=True)
        else:
            # A fault in one reader must not stop the rest of the folder.
            report(error)
            file.set_problem(f"its reader failed ({type(error).__name__})")
