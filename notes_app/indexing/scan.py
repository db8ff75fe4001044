"""Brings the keyword index in line with a notes folder.

A scan finds the files that are gone or due, parses the due ones (parsing.py) and stores them (note_store.py).
The indexer keeps no state outside the database, so several threads may scan at once.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from time import monotonic, sleep
from typing import Literal, NamedTuple

from notes_app.core.file_names import printable_name
from notes_app.core.progress import Progress, Skipped
from notes_app.core.sources import Source, label_prefix
from notes_app.formats.child import Supervisor
from notes_app.formats.parser import PARSE, UNKNOWN_FORMAT
from notes_app.formats.slow_text import TextCache
from notes_app.formats.table import NO_TEXT, format_of, is_document, is_textless, is_zip
from notes_app.indexing import files
from notes_app.indexing.files import KnownFile, erase_unused_text, in_folder, known_files, versioned_signature
from notes_app.indexing.note_store import remove_files, store_files
from notes_app.indexing.parsing import ParsedFile, parse_files
from notes_app.indexing.space import Space
from notes_app.indexing.word_forms import learn_stems, learn_words
from notes_app.notes.access import FolderUnavailable
from notes_app.notes.folder import Folder, FolderSet
from notes_app.notes.walk import WalkedFile
from notes_app.storage.database import IN_LIST, as_list

# Documents are the formats that take long to parse. The window scans them on a thread of their own.
Part = Literal["all", "text", "documents"]


# Files are written in batches of about this much parsing time: short locks, and little to redo after a kill.
BATCH_SECONDS = 0.15
# Files that are gone leave in batches too. SQLite has no queue for its lock: others get it only if it is free
# when they look, hence the pause.
REMOVED_AT_ONCE = 1000
PAUSE_BETWEEN_REMOVALS_SECONDS = 0.05
# What the index records of each folder, under the folder's prefix.
_LOCATION = "folder"
_EXCLUSIONS = "exclusions"
_DEVICE = "device"
_FACTS = (_LOCATION, _EXCLUSIONS, _DEVICE)
# A file that cannot be opened for now has no signature, and counts as skipped.
_IS_WAITING = "waiting AND signature != ''"

# The type of ExclusionFollower.follow. It is given a folder, its files, the due files, and those in the index.
FollowExclusions = Callable[[Folder, Sequence[WalkedFile], Sequence[WalkedFile], Mapping[str, KnownFile]], Folder]


class Survey(NamedTuple):
    folder: Folder
    # The files in the index, the files on disk, and the files on disk that are new or changed.
    known: dict[str, KnownFile]
    entries: list[WalkedFile]
    due: list[WalkedFile]


class NoteIndexer:
    def __init__(self, space: Space, cache: TextCache) -> None:
        self._space = space
        self._cache = cache
        self.index = space.index

    def holds(self, folder: Folder) -> bool:
        """Whether the notes that the index has under this folder's key are this folder's."""
        return bool(self.index.meta(folder.prefix + _LOCATION) == printable_name(str(folder.root)))

    def count(self, folder: Folder | None = None) -> int:
        """Counts the notes in one folder, or in all."""
        sql = "SELECT count(*) FROM documents WHERE space = ?"
        if folder is None:
            return int(self.index.value(sql, self._space.name))
        if not self.holds(folder):
            return 0
        return int(self.index.value(f"{sql} AND {in_folder('key')}", self._space.name, folder.prefix))

    def skipped(self, folder: Folder) -> tuple[Skipped, ...]:
        """Leaves out photos without text, and the files that wait for a slow stage."""
        sql = f"""SELECT path, problem FROM files
            WHERE problem NOT IN ('', ?) AND NOT ({_IS_WAITING}) AND {in_folder("path")} ORDER BY path"""
        rows = self.index.rows(sql, NO_TEXT, folder.prefix) if self.holds(folder) else []
        return tuple(
            Skipped(*row) for row in rows if folder.allows(row["path"].removeprefix(folder.prefix).rstrip("/"))
        )

    def waiting(self, folder: Folder) -> list[str]:
        """Returns the labels of the files that wait for a slow stage."""
        sql = f"SELECT path FROM files WHERE {_IS_WAITING} AND {in_folder('path')} ORDER BY path"
        labels = self.index.column(sql, folder.prefix) if self.holds(folder) else []
        return [label for label in labels if folder.allows(label.removeprefix(folder.prefix))]

    def unread(self, folder: Folder) -> list[str]:
        """The labels of the files that no scan has come to yet."""
        known = set(self.known_labels(folder.prefix)) if self.holds(folder) else set()
        try:
            return sorted(entry.label for entry in folder.walk() if entry.label not in known)
        except FolderUnavailable:
            return []

    def tagged(self, tag: str) -> Iterator[Source]:
        sql = "SELECT key FROM tags JOIN documents ON id = document WHERE tag = ? AND space = ?"
        return map(Source.labelled, self.index.column(sql, tag, self._space.name))

    def moved_to(self, note: Source) -> Source | None:
        return files.moved_to(self.index, note)

    def survey(self, folder: Folder, follow: FollowExclusions) -> Survey:
        """Lists the folder, once its exclusions have followed their notes."""
        while True:
            self.drop_excluded(folder)
            folder.require()
            # Read before the walk: a note that another scan indexes meanwhile would otherwise look gone.
            known = known_files(self.index, folder.prefix) if self.holds(folder) else {}
            entries = list(folder.walk())
            due = _due_entries(entries, known, verify=False)
            followed = follow(folder, entries, due, known)
            if followed is folder:
                return Survey(folder, known, entries, due)
            folder = followed

    def scan(
        self, folder: Folder, follow: FollowExclusions, *, verify: bool = False, part: Part = "all"
    ) -> Generator[Progress, None, bool]:
        """Returns whether documents are left to read, as they may be after the part "text".

        With `verify`, every file is read, so that an edit which kept size and times is found too.
        """
        folder, known, entries, due = self.survey(folder, follow)
        self._adopt(folder)
        self._check_drive(folder, looks_emptied=bool(known) and not entries)

        gone = _gone_files(entries, known)
        if gone:
            self._remove_gone(folder, gone, files.Arrivals(folder, known.keys()))

        if verify:
            due = _due_entries(entries, known, verify=True)
        documents_are_due = any(is_document(entry.path) for entry in due)
        to_parse = [entry for entry in due if part == "all" or is_document(entry.path) == (part == "documents")]
        is_complete = yield from self._parse_and_store(folder, to_parse, known)
        if not is_complete:
            return documents_are_due
        if to_parse or gone:
            self._space.tidy()
        return documents_are_due and part == "text"

    def _parse_and_store(
        self, folder: Folder, entries: Sequence[WalkedFile], known: Mapping[str, KnownFile]
    ) -> Generator[Progress, None, bool]:
        """A batch is stored while the child parses the next. Returns False as soon as `store` does."""
        stored: Future[bool] | None = None
        with Supervisor(PARSE) as child, ThreadPoolExecutor(1, "store") as storer:
            for batch in _parse_in_batches(entries, known, child, self._cache):
                if stored is not None and not stored.result():
                    return False
                stored = storer.submit(self.store, folder, batch.parsed)
                # This always waits for the last batch.
                if not batch.next_is_quick and not stored.result():
                    return False
                yield Progress("reading", batch.files_done, len(entries))
        return True

    def drop_excluded(self, folder: Folder) -> None:
        """Removes excluded notes. This needs no access to the folder, so it works while the drive is unplugged."""
        patterns = as_list(folder.exclusions.patterns)
        applied_patterns = self.index.meta(folder.prefix + _EXCLUSIONS) or as_list([])
        if applied_patterns == patterns or not self.holds(folder):
            return
        with self.index.write():
            notes = map(Source.labelled, self.known_labels(folder.prefix))
            remove_files(self._space, [note.label for note in notes if folder.exclusions.covers(note.key)])
            self._learn_words_afresh()
            erase_unused_text(self.index, self._cache)
            self.index.set_meta(folder.prefix + _EXCLUSIONS, patterns)
        self._space.erase_removed()

    def _remove_gone(self, folder: Folder, gone: Sequence[KnownFile], arrivals: files.Arrivals) -> None:
        for start in range(0, len(gone), REMOVED_AT_ONCE):
            if start > 0:
                sleep(PAUSE_BETWEEN_REMOVALS_SECONDS)
            batch = gone[start : start + REMOVED_AT_ONCE]
            with self.index.write():
                files.record_moves(self.index, batch, arrivals)
                remove_files(self._space, [file.label for file in batch])
        moved_to = (arrivals.new_path_of(file) for file in gone if file.content)
        if any(label and not folder.allows(label.removeprefix(folder.prefix)) for label in moved_to):
            erase_unused_text(self.index, self._cache)

    def known_labels(self, prefix: str) -> list[str]:
        return self.index.column(f"SELECT path FROM files WHERE {in_folder('path')}", prefix)

    def _learn_words_afresh(self) -> None:
        """The lists for mending typos and for stems do not say which note a word came from."""
        self.index.run("DELETE FROM words")
        with self.index.connection() as connection:
            rows = connection.execute("SELECT label || text FROM passages WHERE space = ?", (self._space.name,))
            learn_words(self.index, (row[0] for row in rows))
            self.index.run("DELETE FROM stems")
            sql = "SELECT document, text FROM passages WHERE +space = ? ORDER BY document"
            notes = groupby(connection.execute(sql, (self._space.name,)), lambda row: row[0])
            learn_stems(self.index, ([text for _, text in passages] for _, passages in notes))

    def _adopt(self, folder: Folder) -> None:
        """Drops what the index has of another folder with the same key."""
        if self.holds(folder):
            return
        with self.index.write():
            # Another thread or process may have done it while this one waited for the lock.
            if self.holds(folder):
                return
            self._drop(folder.prefix)
            self.index.set_meta(folder.prefix + _LOCATION, printable_name(str(folder.root)))
            self.index.set_meta(folder.prefix + _EXCLUSIONS, as_list(folder.exclusions.patterns))

    def _drop(self, prefix: str) -> None:
        labels = self.known_labels(prefix)
        if len(labels) == self.index.value("SELECT count(*) FROM files"):
            self._space.clear()
            self.index.run("DELETE FROM files")
            self._learn_words_afresh()
        elif labels:
            remove_files(self._space, labels)
            self._learn_words_afresh()

    def start_afresh(self, folder: Folder) -> None:
        """Drops one folder among several for a rebuild, with its vectors."""
        with self.index.write():
            remove_files(self._space, self.known_labels(folder.prefix))
            self.index.drop_spare_vectors(keep=0)
            erase_unused_text(self.index, self._cache)

    def drop_all_but(self, folders: FolderSet) -> None:
        """Leaves no word of the folders that the user has removed."""
        facts = map(Source.labelled, self.index.column("SELECT key FROM meta"))
        held = {label_prefix(fact.folder) for fact in facts if fact.key == _LOCATION}
        for prefix in held - {folder.prefix for folder in folders}:
            with self.index.write():
                remove_files(self._space, self.known_labels(prefix))
                self._learn_words_afresh()
                erase_unused_text(self.index, self._cache)
                self.index.run(f"DELETE FROM moves WHERE {in_folder('old')}", prefix)
                self.index.run(f"DELETE FROM meta WHERE key {IN_LIST}", as_list(prefix + fact for fact in _FACTS))
            self._space.erase_removed()

    def _check_drive(self, folder: Folder, *, looks_emptied: bool) -> None:
        """An unplugged drive can leave an empty folder behind, which then lies on another device."""
        device = str(folder.root.stat().st_dev)
        last_device = self.index.meta(folder.prefix + _DEVICE)
        if device == last_device:
            return
        if looks_emptied and last_device is not None:
            raise FolderUnavailable(
                f"The notes folder {folder.root} is empty. Is its drive connected? The index is kept."
            )
        self.index.set_meta(folder.prefix + _DEVICE, device)

    def store(self, folder: Folder, parsed: Sequence[ParsedFile]) -> bool:
        """Stores nothing and returns False if the folder or its exclusions have been changed since the scan began."""
        if not parsed:
            return True
        with self.index.write():
            same_exclusions = self.index.meta(folder.prefix + _EXCLUSIONS) == as_list(folder.exclusions.patterns)
            if not self.holds(folder) or not same_exclusions:
                return False
            store_files(self._space, parsed)
        return True


def _gone_files(entries: Sequence[WalkedFile], known: Mapping[str, KnownFile]) -> list[KnownFile]:
    """What lies in a folder that could not be opened is not taken to be gone."""
    present = {entry.label for entry in entries}
    closed_folders = tuple(path for path in present if path.endswith("/"))
    return [file for path, file in known.items() if path not in present and not path.startswith(closed_folders)]


def _due_entries(entries: Sequence[WalkedFile], known: Mapping[str, KnownFile], *, verify: bool) -> list[WalkedFile]:
    """Returns text files before documents, and among each the newest first."""
    due = [entry for entry in entries if _is_due(entry, known.get(entry.label), verify)]
    return sorted(due, key=lambda entry: (is_document(entry.path), -entry.modified, entry.path))


def _is_due(entry: WalkedFile, known: KnownFile | None, verify: bool) -> bool:
    if known is None:
        return True
    if entry.problem:
        return entry.problem != known.problem
    if verify or known.signature != versioned_signature(entry):
        return True
    # The file is the same, but the table may have gained a format that reads it, or a better reason.
    return known.problem == UNKNOWN_FORMAT and (format_of(entry.path) is not None or is_zip(entry.path))


class _Batch(NamedTuple):
    parsed: list[ParsedFile]
    # The files of this batch and of those before it, even those that left nothing to store.
    files_done: int
    # False if no file follows, or one that may take long.
    next_is_quick: bool


def _parse_in_batches(
    entries: Sequence[WalkedFile], known: Mapping[str, KnownFile], child: Supervisor, cache: TextCache
) -> Iterator[_Batch]:
    parsed: list[ParsedFile] = []
    deadline = monotonic() + BATCH_SECONDS
    for done, file in enumerate(parse_files(entries, known, child, cache), 1):
        if _needs_storing(file, known.get(file.entry.label)):
            parsed.append(file)
        is_last = done == len(entries)
        next_is_slow = not is_last and is_document(entries[done].path) and not is_textless(entries[done].path)
        # New text is made searchable at once, and does not wait for a document.
        must_not_wait = next_is_slow and not file.is_unchanged
        if is_last or must_not_wait or monotonic() > deadline:
            yield _Batch(parsed, done, next_is_quick=not is_last and not next_is_slow)
            parsed = []
            deadline = monotonic() + BATCH_SECONDS


def _needs_storing(file: ParsedFile, before: KnownFile | None) -> bool:
    if before is None or not file.is_unchanged:
        return True
    return before.signature != versioned_signature(file.entry)
