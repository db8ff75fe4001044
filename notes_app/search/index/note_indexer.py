"""Brings the keyword index in line with the notes folder.

A scan plans what is due (note_planning.py), reads it (note_reading.py) and stores it (note_storing.py).
The indexer keeps no state outside the database, so several threads may scan at once.
"""

from collections.abc import Generator, Iterator, Mapping, Sequence
from itertools import groupby
from time import monotonic, sleep
from typing import NamedTuple

from notes_app.core.errors import NotesError
from notes_app.core.progress import Progress, Skipped
from notes_app.notes.file_names import printable_name
from notes_app.notes.folder import Folder
from notes_app.notes.readers.formats import is_document
from notes_app.notes.readers.isolated import IsolatedReader
from notes_app.notes.walk import Entry
from notes_app.search.index import note_moves
from notes_app.search.index.note_files import KnownFile, known_files, versioned_signature
from notes_app.search.index.note_planning import Part, due_entries, gone_files, in_part
from notes_app.search.index.note_reading import Reading, Unchanged, read_entry
from notes_app.search.index.note_storing import remove_files, store_readings
from notes_app.search.index.space import Space
from notes_app.search.index.stems import learn_stems
from notes_app.search.index.vocabulary import learn_words
from notes_app.storage.database import as_list

# Files are written in batches of about this much reading time: short locks, and little to redo after a kill.
BATCH_SECONDS = 0.15
# Files that are gone leave in batches too. SQLite has no queue for its lock: others get it only if it is free
# when they look, hence the pause.
REMOVED_AT_ONCE = 1000
PAUSE_BETWEEN_REMOVALS_SECONDS = 0.05


class NoteIndexer:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._index = space.index

    def holds(self, folder: Folder) -> bool:
        """Whether the notes in the index are this folder's."""
        return bool(self._index.meta("folder") == printable_name(str(folder.root)))

    def count(self) -> int:
        return int(self._index.value("SELECT count(*) FROM documents WHERE space = ?", self._space.name))

    def skipped(self, folder: Folder) -> tuple[Skipped, ...]:
        rows = self._index.rows("SELECT path, problem FROM files WHERE problem != '' ORDER BY path")
        return tuple(Skipped(path, problem) for path, problem in rows if folder.allows(path.rstrip("/")))

    def unread(self, folder: Folder) -> list[str]:
        """The files that no scan has come to yet."""
        if not folder.root.is_dir():
            return []
        known = set(self.known_paths()) if self.holds(folder) else set()
        return sorted(entry.path for entry in folder.walk() if entry.path not in known)

    def moved_to(self, path: str) -> str | None:
        return note_moves.moved_to(self._index, path)

    def scan(self, folder: Folder, *, verify: bool = False, part: Part = "all") -> Generator[Progress, None, bool]:
        """Returns whether documents are left to read, as they may be after the part "text".

        With `verify`, every file is read, so that an edit which kept size and times is found too.
        """
        self.drop_excluded(folder)
        folder.require()
        self._adopt(folder)
        # Read before the walk: a note that another scan indexes meanwhile would otherwise look gone.
        known = known_files(self._index)
        entries = list(folder.walk())
        self._check_drive(folder, looks_emptied=bool(known) and not entries)

        gone = gone_files(entries, known)
        if gone:
            self._remove_gone(gone, note_moves.Arrivals(folder, known.keys()))

        due = due_entries(entries, known, verify=verify)
        documents_are_due = any(is_document(entry.path) for entry in due)
        to_read = in_part(due, part)
        with IsolatedReader() as isolated:
            for batch in _read_in_batches(to_read, known, isolated):
                if not self._store(folder, batch.readings):
                    return documents_are_due
                yield Progress("reading", batch.files_done, len(to_read))
        if to_read or gone:
            self._space.tidy()
        return documents_are_due and part == "text"

    def drop_excluded(self, folder: Folder) -> None:
        """Needs no access to the folder, so it works while the drive is unplugged."""
        patterns = as_list(folder.exclusions.patterns)
        applied_patterns = self._index.meta("exclusions") or as_list([])
        if applied_patterns == patterns or not self.holds(folder):
            return
        with self._index.write():
            remove_files(self._space, [path for path in self.known_paths() if folder.exclusions.covers(path)])
            self._learn_words_afresh()
            self._index.set_meta("exclusions", patterns)
        self._space.erase_removed()

    def _remove_gone(self, gone: Sequence[KnownFile], arrivals: note_moves.Arrivals) -> None:
        for start in range(0, len(gone), REMOVED_AT_ONCE):
            if start > 0:
                sleep(PAUSE_BETWEEN_REMOVALS_SECONDS)
            batch = gone[start : start + REMOVED_AT_ONCE]
            with self._index.write():
                note_moves.record_moves(self._index, batch, arrivals)
                remove_files(self._space, [file.path for file in batch])

    def known_paths(self) -> list[str]:
        return self._index.column("SELECT path FROM files")

    def _learn_words_afresh(self) -> None:
        """The lists for mending typos and for stems do not say which note a word came from."""
        self._index.run("DELETE FROM words")
        with self._index.connection() as connection:
            rows = connection.execute("SELECT label || text FROM passages WHERE space = ?", (self._space.name,))
            learn_words(self._index, (row[0] for row in rows))
            self._index.run("DELETE FROM stems")
            sql = "SELECT document, text FROM passages WHERE +space = ? ORDER BY document"
            notes = groupby(connection.execute(sql, (self._space.name,)), lambda row: row[0])
            learn_stems(self._index, ([text for _, text in passages] for _, passages in notes))

    def _adopt(self, folder: Folder) -> None:
        """Empties the index if it holds another folder."""
        if self.holds(folder):
            return
        with self._index.write():
            # Another thread or process may have done it while this one waited for the lock.
            if self.holds(folder):
                return
            self._space.clear()
            self._index.run("DELETE FROM files")
            self._index.run("DELETE FROM words")
            self._index.run("DELETE FROM stems")
            self._index.set_meta("folder", printable_name(str(folder.root)))
            self._index.set_meta("exclusions", as_list(folder.exclusions.patterns))

    def _check_drive(self, folder: Folder, *, looks_emptied: bool) -> None:
        """An unplugged drive can leave an empty folder behind, which then lies on another device."""
        device = str(folder.root.stat().st_dev)
        last_device = self._index.meta("device")
        if device == last_device:
            return
        if looks_emptied and last_device is not None:
            raise NotesError(f"The notes folder {folder.root} is empty. Is its drive connected? The index is kept.")
        self._index.set_meta("device", device)

    def _store(self, folder: Folder, readings: Sequence[Reading]) -> bool:
        """False if another thread or process has since chosen another folder or other exclusions."""
        if not readings:
            return True
        with self._index.write():
            same_exclusions = self._index.meta("exclusions") == as_list(folder.exclusions.patterns)
            if not self.holds(folder) or not same_exclusions:
                return False
            store_readings(self._space, readings)
        return True


class _Batch(NamedTuple):
    readings: list[Reading]
    # In this batch and those before it, with the files that left nothing to store.
    files_done: int


def _read_in_batches(
    entries: Sequence[Entry], known: Mapping[str, KnownFile], isolated: IsolatedReader
) -> Iterator[_Batch]:
    readings: list[Reading] = []
    deadline = monotonic() + BATCH_SECONDS
    for done, entry in enumerate(entries, 1):
        before = known.get(entry.path)
        reading = read_entry(entry, before, isolated)
        if _needs_storing(reading, before):
            readings.append(reading)
        is_last = done == len(entries)
        next_is_slow = not is_last and is_document(entries[done].path)
        # New text is made searchable at once, and does not wait for a document.
        must_not_wait = next_is_slow and not isinstance(reading, Unchanged)
        if is_last or must_not_wait or monotonic() > deadline:
            yield _Batch(readings, done)
            readings = []
            deadline = monotonic() + BATCH_SECONDS


def _needs_storing(reading: Reading, before: KnownFile | None) -> bool:
    if before is None or not isinstance(reading, Unchanged):
        return True
    return before.signature != versioned_signature(reading.entry)
