"""Bringing the index up to date: all at once for a command, or a step at a time for the window's threads."""

import threading
from collections.abc import Callable, Collection, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from notes_app.core.errors import NotesError
from notes_app.core.progress import Indexed, OnProgress, Progress, ignore
from notes_app.notes.folder import Folder
from notes_app.notes.watcher import watch
from notes_app.services.parts import Parts
from notes_app.services.syncing import catch_up


@dataclass(frozen=True)
class Counts:
    notes: int = 0
    skipped: int = 0


@dataclass(frozen=True)
class TextScanned:
    # Whether any note was added or changed.
    found_changes: bool
    documents_left: bool
    # Why some folders were passed over.
    problem: str


class IndexingService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._engine = parts.engine
        self._upkeep = parts.upkeep

    def index(
        self, *, rebuild: bool, keywords_only: bool, on_progress: OnProgress = ignore, only: str | None = None
    ) -> Indexed:
        """Returns when the index is current. It compares the contents of files, not only their times.

        `only` is the name of one folder.
        """

        def named() -> Folder | None:
            everything = self._engine.folders.require_some()
            return everything.require_named(only) if only else None

        def work() -> Indexed:
            folder = named()
            self._engine.index.check()
            if rebuild:
                self._upkeep.reset(folder)
            self._upkeep.scan_to_the_end(on_progress, verify=self.folder_keys(), only=folder)
            # The scan may have added exclusions.
            folder = named()
            folders = [folder] if folder else list(self._engine.folders.all())
            embedded = 0 if keywords_only else self._embed_and_recognise(folder, on_progress)
            skipped = tuple(file for each in folders for file in self._upkeep.skipped(each))
            notes = sum(map(self._engine.note_indexer.count, folders))
            return Indexed(notes, embedded, skipped, len(self._upkeep.to_recognise(folder)))

        return self._upkeep.with_repair(work)

    def _embed_and_recognise(self, folder: Folder | None, on_progress: OnProgress) -> int:
        """Pictures come last, since they take longest. Returns the number of passages embedded."""
        try:
            embedded = self.embed_waiting(on_progress)
        except NotesError:
            # They need no search model, which may be what is missing.
            self._recognise(folder, on_progress)
            raise
        self._recognise(folder, on_progress)
        return embedded + self.embed_waiting(on_progress) if self.waiting() else embedded

    def _recognise(self, folder: Folder | None, on_progress: OnProgress) -> None:
        with closing(self._upkeep.recognise(folder)) as steps:
            for progress in steps:
                on_progress(progress)

    def embed_waiting(self, on_progress: OnProgress = ignore) -> int:
        """Embeds whatever is waiting, brings the store up to date, and returns the number embedded."""
        embedded = 0
        for progress in self._upkeep.embed():
            if progress.stage == "embedding":
                embedded = progress.done
            on_progress(progress)
        self._upkeep.sync_stores()
        return embedded

    def embed_if_there_is_no_folder(self, on_progress: OnProgress) -> None:
        """With no notes folder, `index` never runs, so nothing else would prepare the model for memories."""
        if self._engine.folders.all():
            return
        try:
            self.embed_waiting(on_progress)
        except NotesError as error:
            self._parts.notify(str(error))

    def refresh(self, *, notes: bool = True) -> None:
        catch_up(self._parts, notes=notes)

    # The rest is for a caller with threads of its own. It may stop a generator at any progress, and lose nothing.

    def folder_keys(self) -> set[str]:
        return {folder.key for folder in self._engine.folders.all()}

    def watch(self, changed: Callable[[], None], stop: threading.Event, *, polling: bool) -> None:
        """Calls `changed`, from any thread, when a folder may have changed. It returns once `stop` is set."""
        watchers = [
            threading.Thread(target=partial(watch, folder, changed, stop, polling=polling), name="watcher", daemon=True)
            for folder in self._engine.folders.all()
        ]
        for watcher in watchers:
            watcher.start()
        for watcher in watchers:
            watcher.join()

    def scan_text(self, *, verify: Collection[str], rebuild: bool) -> Generator[Progress, None, TextScanned]:
        """`verify` has the keys of the folders whose files are compared by content."""
        if rebuild:
            self._upkeep.reset()
        newest_before = self._engine.note_space.newest_document
        scanned = yield from self._upkeep.scan(verify=verify, part="text")
        found_changes = self._engine.note_space.newest_document != newest_before
        return TextScanned(found_changes, scanned.documents_left, scanned.problem)

    def scan_documents(self, *, verify: Collection[str]) -> Generator[Progress, None, None]:
        yield from self._upkeep.scan(verify=verify, part="documents")

    def recognise(self) -> Generator[Progress, None, int]:
        """Returns how many pictures and scans were waiting."""
        return self._upkeep.recognise()

    def embed_gently(self) -> Generator[Progress, None, int]:
        """Leaves a core free."""
        return self._upkeep.embed(gently=True)

    def embed_and_warm_up(self, proceed: Callable[[], bool]) -> Generator[Progress, None, None]:
        """Ends with the model loaded and the stores open, so that the first question waits for neither."""
        yield from self.embed_gently()
        self._engine.embedder.encoder()
        self._upkeep.sync_stores(keep_open=True, proceed=proceed)

    def repair(self) -> bool:
        """Starts the index afresh if it was found damaged, and says whether it did."""
        return self._upkeep.repair()

    def waiting(self) -> int:
        """How many passages have no vector yet."""
        return self._engine.embedder.waiting()

    def last_searched(self) -> float:
        """By the monotonic clock."""
        return self._engine.retriever.last_asked

    def counts(self) -> Counts:
        folders = self._engine.folders.all()
        indexer = self._engine.note_indexer
        return Counts(sum(map(indexer.count, folders)), sum(len(self._upkeep.skipped(folder)) for folder in folders))
