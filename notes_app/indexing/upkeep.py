"""Keeps the index and the vector stores in step with the notes and the user database."""

from collections.abc import Callable, Collection, Generator, Iterable
from dataclasses import dataclass
from typing import TypeVar

from notes_app.core.errors import DamagedDatabase, NotesError, Notify
from notes_app.core.progress import OnProgress, Progress, Skipped, ignore
from notes_app.core.sources import Source
from notes_app.indexing.files import erase_long_unused_text, erase_unused_text, record_move
from notes_app.indexing.messages import ConversationIndexer
from notes_app.indexing.note_store import remove_files
from notes_app.indexing.ocr import NoteRecogniser
from notes_app.indexing.scan import Part
from notes_app.memory.store import Memories
from notes_app.notes.access import FolderUnavailable
from notes_app.notes.folder import Folder
from notes_app.search.engine import SearchEngine

# A command that only wants to search embeds this many waiting passages first, and leaves a backlog alone.
QUICK_EMBEDDINGS = 48
_SWITCHED_OFF = "reading the text in pictures and scans is switched off"
T = TypeVar("T")


@dataclass(frozen=True)
class ScanResult:
    documents_left: bool = False
    # Why some folders were passed over.
    problem: str = ""


class IndexUpkeep:
    """The generators commit as they go, so a caller may stop at any progress that they yield."""

    def __init__(self, engine: SearchEngine, notify: Notify) -> None:
        self._engine = engine
        self._notify = notify
        self._vaults_asked_about: set[str] = set()

    def scan(
        self, *, verify: Collection[str] = (), part: Part = "all", only: Folder | None = None
    ) -> Generator[Progress, None, ScanResult]:
        """Reads what changed in the folders. For those whose keys are in `verify`, it compares contents too.

        One that cannot be read is passed over, unless that leaves none.
        """
        self.repair()
        indexer = self._engine.note_indexer
        folders = self._engine.folders.all()
        if not folders:
            return ScanResult()
        self._engine.folders.require_exclusions()
        indexer.drop_all_but(folders)
        wanted = [only] if only else list(folders)
        documents_left = False
        problems = []
        for folder in wanted:
            try:
                documents_left |= yield from indexer.scan(
                    folder, self._engine.follower.follow, verify=folder.key in verify, part=part
                )
            except FolderUnavailable as error:
                problems.append(str(error))
        if problems and len(problems) == len(wanted):
            raise FolderUnavailable(" ".join(problems))
        return ScanResult(documents_left, " ".join(problems))

    def embed(self, *, gently: bool = False) -> Generator[Progress, None, int]:
        """Gives waiting passages their vectors. Returns how many it embedded."""
        for _ in self._engine.conversation_indexer.batches():
            yield Progress("model", detail="Indexing conversations")
        return (yield from self._engine.embedder.run(gently=gently))

    def recognise(self, only: Folder | None = None) -> Generator[Progress, None, int]:
        """Reads the text in the pictures and scans that wait, unless that is switched off. Returns how many."""
        engine = self._engine
        kept = engine.folders.kept_text
        count = 0
        if engine.reads_pictures:
            engine.folders.require_exclusions()
            recogniser = NoteRecogniser(engine.index, engine.note_indexer, kept)
            count = yield from recogniser.run([only] if only else engine.folders.all())
        erase_long_unused_text(engine.index, kept)
        return count

    def to_recognise(self, only: Folder | None = None) -> list[str]:
        """The labels of the files that `recognise` would read."""
        if not self._engine.reads_pictures:
            return []
        folders = [only] if only else self._engine.folders.all()
        return [label for folder in folders for label in self._engine.note_indexer.waiting(folder)]

    def skipped(self, folder: Folder) -> tuple[Skipped, ...]:
        """With the pictures and scans that would wait for ever."""
        indexer = self._engine.note_indexer
        left = [] if self._engine.reads_pictures else indexer.waiting(folder)
        files = (*indexer.skipped(folder), *(Skipped(label, _SWITCHED_OFF) for label in left))
        return tuple(sorted(files, key=lambda file: file.path))

    def sync_stores(self, *, keep_open: bool = False, proceed: Callable[[], bool] = lambda: True) -> None:
        for space in self._engine.spaces:
            self._engine.router.sync(space, keep_open=keep_open, proceed=proceed)

    def refresh(self, *, notes: bool = True) -> None:
        """Catches up with what changed while nothing was watching. It never downloads a model."""
        if notes:
            self._scan_or_say_why()
        self._engine.conversation_indexer.catch_up()
        embedder = self._engine.embedder
        if 0 < embedder.waiting() <= QUICK_EMBEDDINGS:
            try:
                list(embedder.run(prepare=False, most=QUICK_EMBEDDINGS))
            except NotesError as error:
                self._notify(str(error))

    def follow_writing(self, moves: Iterable[tuple[Source, Source]]) -> None:
        """After the app itself has changed notes. A scan would not know a moved note whose links changed too."""
        with self._engine.index.write():
            for old, new in moves:
                record_move(self._engine.index, old.label, new.label)
                # The scan would otherwise go through the folder a second time, to see where it went.
                remove_files(self._engine.note_space, [old.label])
        for _ in self.scan(part="text"):
            pass
        self.refresh(notes=False)

    def scan_to_the_end(
        self, on_progress: OnProgress = ignore, *, verify: Collection[str] = (), only: Folder | None = None
    ) -> None:
        """The user is told of a folder that was passed over."""

        def steps() -> Generator[Progress, None, None]:
            scanned = yield from self.scan(verify=verify, only=only)
            if scanned.problem:
                self._notify(scanned.problem)

        for progress in steps():
            on_progress(progress)
        # The window asks this in a dialog, and does not come here.
        for vault in self._engine.folders.obsidian_questions().keys() - self._vaults_asked_about:
            self._vaults_asked_about.add(vault)
            self._notify(
                f"Obsidian lists some files of {vault} under “Excluded files”. They are left out until you say whether "
                "to exclude them here too: notes-app exclude --obsidian yes (or no)"
            )

    def _scan_or_say_why(self) -> None:
        try:
            self.scan_to_the_end()
        except NotesError as error:
            if self.repair():
                self.scan_to_the_end()
            else:
                self._notify(str(error))

    def repair(self) -> bool:
        """Starts the index afresh if any read found it damaged, and says whether it did."""
        return self._engine.index.repair()

    def with_repair(self, work: Callable[[], T]) -> T:
        """Does the work again if it ran into a damaged index, which is rebuilt first."""
        try:
            return work()
        except DamagedDatabase:
            if not self.repair():
                raise
        self.refresh()
        return work()

    def reset(self, only: Folder | None = None) -> None:
        """For a rebuild. A folder that is missing is left alone, since the index is then all there is of it."""
        folders = self._engine.folders.require_some()
        wanted = [only] if only else list(folders)
        present = [folder for folder in wanted if folder.root.is_dir()]
        if not present:
            wanted[0].require()
        if len(present) == len(folders):
            self._engine.index.clear()
            erase_unused_text(self._engine.index, self._engine.folders.kept_text)
        else:
            for folder in present:
                self._engine.note_indexer.start_afresh(folder)
        self._engine.router.forgive_chroma()

    def erase_forgotten(self, memories: Memories) -> None:
        """Leaves no word or vector of that profile's forgotten memories and deleted messages in any index or store."""
        indexer = ConversationIndexer(self._engine.index, memories)
        indexer.catch_up()
        for space in (indexer.turns, indexer.memories):
            space.erase_removed()
            self._engine.router.sync(space)
