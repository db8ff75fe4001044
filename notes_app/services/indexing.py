"""Runs the stages of indexing for a command or for the window's threads, and reports what is indexed and spent."""

import re
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Any

from notes_app.assistant.api.models import Usage
from notes_app.assistant.parts import Parts
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS
from notes_app.core.progress import Indexed, OnProgress, Progress, Skipped, ignore, run_to_end
from notes_app.core.text import counted
from notes_app.formats.slow_text import counted_by_kind
from notes_app.formats.table import NO_TEXT
from notes_app.indexing.stages import VECTORS, RunOptions, Stage, Steps, run_stages
from notes_app.services.folders import FolderService, FolderStatus
from notes_app.services.syncing import catch_up, share_memories

if TYPE_CHECKING:
    from notes_app.indexing.upkeep import IndexUpkeep
    from notes_app.search.engine import SearchEngine

# The reasons for which nobody would call a file one of their notes, or for which they chose to leave it out.
_NEVER_A_NOTE = re.compile(
    r"^(not a format|not a regular|a binary file|a zip archive|a JSON file that)|(trash|no text in it|switched off)$"
)
_UNREADABLE_DOCUMENTS = (".pages", ".numbers", ".one", ".gdoc", ".gsheet", ".msg", ".wps", ".wpd", ".md", ".txt")


@dataclass(frozen=True)
class Counts:
    notes: int = 0
    # Only those that the user would miss.
    skipped: int = 0


@dataclass(frozen=True)
class StoreStatus:
    name: str
    # The vectors of notes, turns and memories together.
    vectors: int
    server: str | None

    @property
    def server_is_down(self) -> bool:
        return self.server is not None and self.name == "exact"

    def __str__(self) -> str:
        held = f"{self.name}, {counted(self.vectors, 'vector')}"
        if self.server_is_down:
            return f"{held} ({self.server} is down)"
        return f"{held} ({self.server})" if self.server else held


@dataclass(frozen=True)
class Status:
    """Its fields are those of the JSON, except `files_waiting`."""

    # The main folder.
    folder: str | None
    folder_missing: bool
    folders: tuple[FolderStatus, ...]
    notes: int
    passages: int
    # Passages that have no vector yet, and how long they will take.
    waiting: int
    seconds_left: int | None
    # The files that wait for a slow stage: how many, and in words.
    pictures_waiting: int
    files_waiting: str
    skipped: tuple[Skipped, ...]
    model: str
    model_ready: bool
    store: StoreStatus
    profile: str
    conversations: int
    memories: int
    queued_jobs: int
    month: Usage

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "files_waiting"}

    def lines(self) -> list[str]:
        folder = self.folder or "none chosen"
        if self.folder_missing:
            folder += " (missing; the index is kept)"
        waiting = counted(self.waiting, "passage")
        if self.seconds_left:
            waiting += f", about {self.seconds_left:,} s of work"
        model = self.model
        if not self.model_ready:
            model += " (not prepared yet, so search uses keywords only)"
        indexed = f"{counted(self.notes, 'note')} in {counted(self.passages, 'passage')}"
        stored = f"{counted(self.conversations, 'conversation')}, {counted(self.memories, 'memory', 'memories')}"
        each_folder = [f"Folder {each.name}: {each.path} ({each.state})" for each in self.folders]
        return [
            *(each_folder if any(not each.main for each in self.folders) else [f"Folder: {folder}"]),
            f"Indexed: {indexed}; {len(self.skipped):,} skipped",
            f"Waiting for search by meaning: {waiting}",
            *([f"Waiting for their text to be read: {self.files_waiting}"] if self.files_waiting else []),
            f"Model: {model}",
            f"Store: {self.store}",
            f"Profile {self.profile}: {stored}",
        ]


class FileState(StrEnum):
    SKIPPED = "skipped"
    WAITING = "waiting"
    INDEXED = "indexed"


@dataclass(frozen=True)
class FileStatus:
    label: str
    state: FileState
    reason: str = ""


def is_missed(label: str, reason: str) -> bool:
    """Whether the user would want this file read. Programs, videos and the files of other apps are no loss."""
    return label.lower().endswith(_UNREADABLE_DOCUMENTS) or not _NEVER_A_NOTE.search(reason)


class IndexingService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    @property
    def _engine(self) -> "SearchEngine":
        return self._parts.engine

    @property
    def _upkeep(self) -> "IndexUpkeep":
        return self._parts.upkeep

    def index(
        self, *, rebuild: bool, keywords_only: bool, on_progress: OnProgress = ignore, only: str | None = None
    ) -> Indexed:
        """Returns when the index is current. It compares the contents of files, not only their times.

        `only` is the name of one folder.
        """

        def work() -> Indexed:
            self._engine.folders.require_some()
            self._engine.index.check()
            options = RunOptions(verify=self.folder_keys(), rebuild=rebuild, only=only)
            embedded = run_stages(self._upkeep, options, on_progress, keywords_only=keywords_only)
            folders = self._upkeep.chosen_folders(only)
            skipped = tuple(file for each in folders for file in self._upkeep.skipped(each))
            notes = sum(map(self._engine.note_indexer.count, folders))
            return Indexed(notes, embedded, skipped, len(self._upkeep.waiting_files(only)))

        return self._upkeep.with_repair(work)

    def files_waiting(self, only: str | None = None) -> str:
        """Counts the files that wait for a slow stage, as in "3 pictures and scans"."""
        return counted_by_kind(self._upkeep.waiting_files(only))

    def embed_waiting(self, on_progress: OnProgress = ignore) -> int:
        """Embeds whatever is waiting, brings the store up to date, and returns the number embedded."""
        return run_to_end(self.run(VECTORS, RunOptions()), on_progress).embedded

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
        from notes_app.notes.watcher import watch

        watchers = [
            threading.Thread(target=partial(watch, folder, changed, stop, polling=polling), name="watcher", daemon=True)
            for folder in self._engine.folders.all()
        ]
        for watcher in watchers:
            watcher.start()
        for watcher in watchers:
            watcher.join()

    def run(self, stage: Stage, options: RunOptions) -> Steps:
        """Nothing happens until the first step is taken."""
        return stage.run(self._upkeep, options)

    def embed_gently(self) -> Generator[Progress, None, int]:
        """Embeds the waiting passages, and leaves a core free."""
        return self._upkeep.embed(gently=True)

    def repair(self) -> bool:
        """Starts the index afresh if it was found damaged, and says whether it did."""
        return self._engine.index.repair()

    def waiting(self) -> int:
        """How many passages have no vector yet."""
        return self._engine.embedder.waiting()

    def last_searched(self) -> float:
        """Returns when the last search began, by the monotonic clock."""
        return self._engine.retriever.last_asked

    def counts(self) -> Counts:
        folders = self._engine.folders.all()
        indexer = self._engine.note_indexer
        skipped = (file for folder in folders for file in self._upkeep.skipped(folder))
        return Counts(sum(map(indexer.count, folders)), sum(is_missed(file.path, file.reason) for file in skipped))

    def status(self) -> Status:
        share_memories(self._parts)
        # On a full disk, say, counts that lag are better than none.
        with suppress(NotesError):
            self._engine.conversation_indexer.catch_up()
        return self._upkeep.with_repair(self._status)

    def _status(self) -> Status:
        engine = self._engine
        folders = FolderService(self._parts).listed()
        indexed = engine.indexed_folders()
        model = engine.embedder.wanted_model()
        waiting = engine.embedder.waiting()
        waiting_files = self._upkeep.waiting_files()
        passages_a_second = engine.index.meta("passages a second")
        return Status(
            folder=self._parts.settings.current.folder,
            folder_missing=any(folder.main and folder.missing for folder in folders),
            folders=tuple(folders),
            notes=sum(folder.notes for folder in folders),
            passages=engine.note_space.count() if indexed else 0,
            waiting=waiting,
            seconds_left=round(waiting / passages_a_second) if passages_a_second else None,
            pictures_waiting=len(waiting_files),
            files_waiting=counted_by_kind(waiting_files),
            skipped=tuple(file for folder in indexed for file in self._upkeep.skipped(folder)),
            model=model,
            model_ready=engine.models.fingerprint(model) is not None,
            store=self._store(),
            profile=self._parts.memories.profile,
            conversations=self._parts.conversations.count(),
            memories=engine.memory_space.count(),
            queued_jobs=self._parts.jobs.count(),
            month=self.this_month(),
        )

    def _store(self) -> StoreStatus:
        name, vectors = self._engine.router.describe(self._engine.spaces)
        remote = self._engine.router.remote
        return StoreStatus(name, vectors, remote.address.label if remote else None)

    def files(self) -> list[FileStatus]:
        """Lists the skipped files first, and then the waiting ones."""
        folders = self._engine.folders.all()
        indexer = self._engine.note_indexer
        labels = [label for folder in folders for label in indexer.unread(folder)]
        unread = [FileStatus(label, FileState.WAITING, "not read yet") for label in labels]
        if not self._engine.indexed_folders():
            return unread
        files = [file for folder in folders for file in self._upkeep.skipped(folder)]
        skipped = [FileStatus(file.path, FileState.SKIPPED, file.reason) for file in files]
        slow = self._upkeep.waiting_files()
        unread += [FileStatus(label, FileState.WAITING, "its text is still to be recognised") for label in slow]
        listed = {file.label for file in (*skipped, *unread)}
        notes = [note for note in self._engine.catalog().notes(NO_FILTERS) if note.label not in listed]
        notes.sort(key=lambda note: note.label)
        reason = "its words find it already; search by meaning is to come"
        waiting = [FileStatus(note.label, FileState.WAITING, reason) for note in notes if note.waiting]
        indexed = [FileStatus(note.label, FileState.INDEXED) for note in notes if not note.waiting]
        photos = [file for file in self._engine.catalog().unread(NO_FILTERS) if file.problem == NO_TEXT]
        indexed += [FileStatus(photo.label, FileState.INDEXED, "it has no text; its name finds it") for photo in photos]
        return skipped + unread + waiting + indexed

    def this_month(self) -> Usage:
        return self._parts.spending.this_month()

    def last_change(self) -> int:
        """Returns a number that differs once any process has changed a conversation or a memory."""
        return self._parts.database.last_change()
