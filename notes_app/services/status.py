"""What is indexed, remembered and spent: for `status`, the MCP tool of that name, and the window."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from notes_app.assistant.api.usage import Usage
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS
from notes_app.core.progress import Skipped
from notes_app.core.text import counted
from notes_app.notes.recognition.problems import NO_TEXT
from notes_app.services.folders import FolderService, FolderStatus
from notes_app.services.parts import Parts
from notes_app.services.syncing import share_memories


@dataclass(frozen=True)
class StoreStatus:
    name: str
    # Of all kinds.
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
    """Its fields are those of the JSON."""

    # The main folder.
    folder: str | None
    folder_missing: bool
    folders: tuple[FolderStatus, ...]
    notes: int
    passages: int
    # Passages that have no vector yet, and how long they will take.
    waiting: int
    seconds_left: int | None
    # Pictures and scans whose text is still to be recognised.
    pictures_waiting: int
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
        return asdict(self)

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
        pictures = counted(self.pictures_waiting, "picture or scan", "pictures and scans")
        each_folder = [f"Folder {each.name}: {each.path} ({each.state})" for each in self.folders]
        return [
            *(each_folder if any(not each.main for each in self.folders) else [f"Folder: {folder}"]),
            f"Indexed: {indexed}; {len(self.skipped):,} skipped",
            f"Waiting for search by meaning: {waiting}",
            *([f"Waiting for their text to be read: {pictures}"] if self.pictures_waiting else []),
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


class StatusService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._engine = parts.engine

    def report(self) -> Status:
        share_memories(self._parts)
        # On a full disk, say, counts that lag are better than none.
        with suppress(NotesError):
            self._engine.conversation_indexer.catch_up()
        return self._parts.upkeep.with_repair(self._status)

    def _status(self) -> Status:
        engine = self._engine
        folders = FolderService(self._parts).listed()
        indexed = engine.indexed_folders()
        model = engine.embedder.wanted_model()
        waiting = engine.embedder.waiting()
        passages_a_second = engine.index.meta("passages a second")
        return Status(
            folder=self._parts.settings.current.folder,
            folder_missing=any(folder.main and folder.missing for folder in folders),
            folders=tuple(folders),
            notes=sum(folder.notes for folder in folders),
            passages=engine.note_space.count() if indexed else 0,
            waiting=waiting,
            seconds_left=round(waiting / passages_a_second) if passages_a_second else None,
            pictures_waiting=len(self._parts.upkeep.to_recognise()),
            skipped=tuple(file for folder in indexed for file in self._parts.upkeep.skipped(folder)),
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
        """Skipped ones first, then waiting ones."""
        folders = self._engine.folders.all()
        indexer = self._engine.note_indexer
        labels = [label for folder in folders for label in indexer.unread(folder)]
        unread = [FileStatus(label, FileState.WAITING, "not read yet") for label in labels]
        if not self._engine.indexed_folders():
            return unread
        files = [file for folder in folders for file in self._parts.upkeep.skipped(folder)]
        skipped = [FileStatus(file.path, FileState.SKIPPED, file.reason) for file in files]
        to_recognise = self._parts.upkeep.to_recognise()
        unread += [FileStatus(label, FileState.WAITING, "its text is still to be recognised") for label in to_recognise]
        listed = {file.label for file in (*skipped, *unread)}
        notes = [note for note in self._engine.catalog().notes(NO_FILTERS) if note.label not in listed]
        notes.sort(key=lambda note: note.label)
        reason = "keywords find it; its vectors are to come"
        waiting = [FileStatus(note.label, FileState.WAITING, reason) for note in notes if note.waiting]
        indexed = [FileStatus(note.label, FileState.INDEXED) for note in notes if not note.waiting]
        photos = [file for file in self._engine.catalog().unread(NO_FILTERS) if file.problem == NO_TEXT]
        indexed += [FileStatus(photo.label, FileState.INDEXED, "it has no text; its name finds it") for photo in photos]
        return skipped + unread + waiting + indexed

    def this_month(self) -> Usage:
        return self._parts.spending.this_month()

    def last_change(self) -> int:
        """Differs once any process has changed a conversation or a memory."""
        return self._parts.database.last_change()
