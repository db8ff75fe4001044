"""The stage of a slow reader: it makes the text of the files that a scan has left waiting, the newest first."""

import os
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from time import monotonic

from notes_app.core.errors import NotesError
from notes_app.core.progress import Progress
from notes_app.formats.child import Supervisor
from notes_app.formats.parser import PARSE
from notes_app.formats.slow_text import Pages, PageSupervisor, TextCache, due_pages, without_passing_failures
from notes_app.formats.table import SlowReader, slow_reader_of
from notes_app.indexing.files import known_file, versioned_signature
from notes_app.indexing.parsing import ParsedFile, add_slow_text, parse_file
from notes_app.indexing.scan import NoteIndexer
from notes_app.notes.folder import Folder
from notes_app.notes.walk import WalkedFile, signature_of

# Files differ too much for fewer to say how long the rest will take.
_FILES_BEFORE_AN_ESTIMATE = 3


class SlowRun:
    """Each page is cached as it ends, so a caller may stop at any progress."""

    def __init__(self, reader: SlowReader, indexer: NoteIndexer, cache: TextCache) -> None:
        self._reader = reader
        self._indexer = indexer
        self._index = indexer.index
        self._cache = cache
        self._parser = Supervisor(PARSE)
        self._child = PageSupervisor(reader)

    def steps(self, folders: Iterable[Folder]) -> Generator[Progress, None, int]:
        """Returns the number of files that were waiting."""
        due = [(folder, entry) for folder in folders for entry in self._waiting_in(folder)]
        due.sort(key=lambda each: (-each[1].modified, each[1].label))
        start = monotonic()
        with self._parser, self._child:
            for done, (folder, entry) in enumerate(due):
                left = (monotonic() - start) / done * (len(due) - done) if done >= _FILES_BEFORE_AN_ESTIMATE else None
                yield Progress("recognising", done, len(due), "", left, self._reader.many)
                for page in self._index_file(folder, entry):
                    yield Progress("recognising", done, len(due), page, left, self._reader.many)
        return len(due)

    def _waiting_in(self, folder: Folder) -> list[WalkedFile]:
        labels = {label for label in self._indexer.waiting(folder) if slow_reader_of(label) == self._reader}
        try:
            return [entry for entry in folder.walk() if entry.label in labels] if labels else []
        except NotesError:
            # The scan has told the user that the folder is unavailable.
            return []

    def _index_file(self, folder: Folder, entry: WalkedFile) -> Iterator[str]:
        """Yields the page that comes next, in a file of several."""
        if not self._is_still_waiting(folder, entry):
            return
        file = parse_file(entry, self._parser)
        if file.note and file.content:
            pages = without_passing_failures(self._cache.get(file.content))
            yield from self._make_pages(folder, file, file.note.scanned_pages, pages)
            add_slow_text(file, pages)
        with self._index.write():
            if self._is_still_waiting(folder, entry):
                self._indexer.store(folder, [file])

    def _make_pages(self, folder: Folder, file: ParsedFile, wanted: list[int], pages: Pages) -> Iterator[str]:
        """Adds the pages that are due to `pages`, and to the cache."""
        entry = file.entry
        made = self._child.make_pages(entry.path, Path(entry.location), wanted, pages)
        while due := due_pages(self._reader, wanted, pages):
            if len(wanted) > 1:
                yield f"page {len(wanted) - len(due) + 1:,} of {len(wanted):,}"
            try:
                number, page = next(made)
            except OSError:
                # The file goes on waiting.
                return
            # An exclusion takes this lock to erase the text, so none is written after it.
            with self._index.write():
                if not self._is_still_waiting(folder, entry):
                    return
                pages[number] = page
                self._index.run("UPDATE files SET content = ? WHERE path = ?", file.content, entry.label)
                self._cache.put(file.content, pages)

    def _is_still_waiting(self, folder: Folder, entry: WalkedFile) -> bool:
        """Hours may have passed since the walk. A file that has changed is the next scan's business."""
        known = known_file(self._index, entry.label)
        if entry.problem or known is None or not known.waiting or known.signature != versioned_signature(entry):
            return False
        try:
            return signature_of(os.stat(folder.resolve(entry.path)[1])) == entry.signature
        except (NotesError, OSError):
            return False
