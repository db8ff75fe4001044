"""Recognises the pictures and scans that a scan of the folder has left waiting, the newest first."""

import os
from collections.abc import Generator, Iterable
from pathlib import Path
from time import monotonic

from notes_app.core.errors import NotesError
from notes_app.core.progress import Progress
from notes_app.formats.child import IsolatedReader
from notes_app.formats.ocr.cache import OcrCache, Recognised
from notes_app.formats.ocr.client import IsolatedRecogniser, recognise_pages
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.files import known_file, versioned_signature
from notes_app.indexing.parsing import NeedsOcr, read_without_recognising, with_recognised
from notes_app.indexing.scan import NoteIndexer
from notes_app.notes.folder import Folder
from notes_app.notes.walk import WalkedFile, signature_of

# Files differ too much for fewer to say how long the rest will take.
_FILES_BEFORE_AN_ESTIMATE = 3


class NoteRecogniser:
    """Each page is kept as it ends, so a caller may stop at any progress."""

    def __init__(self, index: IndexDatabase, indexer: NoteIndexer, kept: OcrCache) -> None:
        self._index = index
        self._indexer = indexer
        self._kept = kept

    def run(self, folders: Iterable[Folder]) -> Generator[Progress, None, int]:
        """Returns the number of files that were waiting."""
        due = [(folder, entry) for folder in folders for entry in self._waiting_in(folder)]
        due.sort(key=lambda each: (-each[1].modified, each[1].label))
        start = monotonic()
        with IsolatedReader() as reader, IsolatedRecogniser() as recogniser:
            for done, (folder, entry) in enumerate(due):
                left = None
                if done >= _FILES_BEFORE_AN_ESTIMATE:
                    left = (monotonic() - start) / done * (len(due) - done)
                yield Progress("recognising", done, len(due), seconds_left=left)
                for page in self._read(folder, entry, reader, recogniser):
                    yield Progress("recognising", done, len(due), page, left)
        return len(due)

    def _waiting_in(self, folder: Folder) -> list[WalkedFile]:
        labels = set(self._indexer.waiting(folder))
        try:
            return [entry for entry in folder.walk() if entry.label in labels] if labels else []
        except NotesError:
            # The scan has told the user that the folder is unavailable.
            return []

    def _read(
        self, folder: Folder, entry: WalkedFile, reader: IsolatedReader, recogniser: IsolatedRecogniser
    ) -> Generator[str, None, None]:
        """Says which page comes next, in a file of several."""
        if not self._is_still_waiting(folder, entry):
            return
        reading = read_without_recognising(entry, reader)
        if isinstance(reading, NeedsOcr):
            recognised = yield from self._recognise(folder, reading, recogniser)
            reading = with_recognised(reading, recognised)
        with self._index.write():
            if self._is_still_waiting(folder, entry):
                self._indexer.store(folder, [reading])

    def _recognise(
        self, folder: Folder, scanned: NeedsOcr, recogniser: IsolatedRecogniser
    ) -> Generator[str, None, Recognised]:
        entry = scanned.entry
        wanted = scanned.note.scanned_pages
        recognised = self._kept.get(scanned.content).for_retrying()
        pages = recognise_pages(recogniser, entry.path, Path(entry.location), wanted, recognised)
        while due := recognised.due(wanted):
            if len(wanted) > 1:
                yield f"page {len(wanted) - len(due) + 1:,} of {len(wanted):,}"
            try:
                number, page = next(pages)
            except OSError:
                # It goes on waiting.
                break
            # Under the lock that an exclusion takes to erase the text, so that none is written after it.
            with self._index.write():
                if not self._is_still_waiting(folder, entry):
                    break
                recognised.pages[number] = page
                self._index.run("UPDATE files SET content = ? WHERE path = ?", scanned.content, entry.label)
                self._kept.put(scanned.content, recognised)
        return recognised

    def _is_still_waiting(self, folder: Folder, entry: WalkedFile) -> bool:
        """Hours may have passed since the walk. A file that has changed is the next scan's business."""
        known = known_file(self._index, entry.label)
        if entry.problem or known is None or not known.waiting or known.signature != versioned_signature(entry):
            return False
        try:
            return signature_of(os.stat(folder.resolve(entry.path)[1])) == entry.signature
        except (NotesError, OSError):
            return False
