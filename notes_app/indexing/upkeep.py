"""Keeps the index and the vector stores in step with the notes and the user database. stages.py says what runs when."""

from collections.abc import Callable, Collection, Generator, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from notes_app.core.errors import DamagedDatabase, NotesError, Notify
from notes_app.core.progress import Progress, Skipped, run_to_end
from notes_app.core.sources import Source
from notes_app.formats.table import SLOW_READERS, SlowReader, slow_reader_of
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.embedding.embedder import Embedder
from notes_app.indexing.exclusion_follower import ExclusionFollower
from notes_app.indexing.files import erase_long_unused_text, erase_unused_text, record_move
from notes_app.indexing.messages import ConversationIndexer
from notes_app.indexing.note_store import remove_files
from notes_app.indexing.scan import NoteIndexer, Part
from notes_app.indexing.slow_stage import SlowRun
from notes_app.indexing.space import Space
from notes_app.indexing.vectors.router import VectorRouter
from notes_app.memory.store import Memories
from notes_app.notes.access import FolderUnavailable
from notes_app.notes.folder import Folder
from notes_app.notes.folders import Folders

# A command that only wants to search embeds this many waiting passages first, and leaves a backlog alone.
QUICK_EMBEDDINGS = 48
T = TypeVar("T")


@dataclass(frozen=True)
class ScanResult:
    documents_left: bool = False
    # Why some folders were passed over.
    problem: str = ""


@dataclass(frozen=True)
class IndexUpkeep:
    """The generators commit as they go, so a caller may stop at any progress that they yield.

    `only` is always the name of one folder, or None for all.
    """

    folders: Folders
    index: IndexDatabase
    notes: Space
    note_indexer: NoteIndexer
    follower: ExclusionFollower
    conversation_indexer: ConversationIndexer
    embedder: Embedder
    router: VectorRouter
    notify: Notify
    _vaults_asked_about: set[str] = field(default_factory=set)

    def chosen_folders(self, only: str | None) -> list[Folder]:
        folders = self.folders.all()
        return [folders.require_named(only)] if only else list(folders)

    def scan(
        self, *, verify: Collection[str] = (), part: Part = "all", only: str | None = None
    ) -> Generator[Progress, None, ScanResult]:
        """Parses what changed in the folders. For those whose keys are in `verify`, it compares contents too.

        A folder that cannot be read is passed over, unless that leaves none.
        """
        self.index.repair()
        folders = self.folders.all()
        if not folders:
            return ScanResult()
        self.folders.require_exclusions()
        self.note_indexer.drop_all_but(folders)
        wanted = [folders.require_named(only)] if only else list(folders)
        documents_left = False
        problems = []
        for folder in wanted:
            try:
                documents_left |= yield from self.note_indexer.scan(
                    folder, self.follower.follow, verify=folder.key in verify, part=part
                )
            except FolderUnavailable as error:
                problems.append(str(error))
        if problems and len(problems) == len(wanted):
            raise FolderUnavailable(" ".join(problems))
        return ScanResult(documents_left, " ".join(problems))

    def scan_and_notify(
        self, *, verify: Collection[str] = (), only: str | None = None
    ) -> Generator[Progress, None, None]:
        """A whole scan, for a caller with no window, which would show the problem and ask about Obsidian itself."""
        scanned = yield from self.scan(verify=verify, only=only)
        if scanned.problem:
            self.notify(scanned.problem)
        for vault in self.folders.obsidian_questions().keys() - self._vaults_asked_about:
            self._vaults_asked_about.add(vault)
            self.notify(
                f"Obsidian lists some files of {vault} under “Excluded files”. They are left out until you say whether "
                "to exclude them here too: notes-app exclude --obsidian yes (or no)"
            )

    def scan_to_the_end(self) -> None:
        run_to_end(self.scan_and_notify())

    def embed(self, *, gently: bool = False) -> Generator[Progress, None, int]:
        """Gives waiting passages their vectors, and returns how many it embedded. `gently` leaves a core free."""
        for _ in self.conversation_indexer.batches():
            yield Progress("model", detail="Indexing conversations")
        return (yield from self.embedder.run(gently=gently))

    def make_slow_text(self, reader: SlowReader, only: str | None) -> Generator[Progress, None, int]:
        """Indexes the files that wait for this reader, unless it is switched off. Returns how many there were."""
        count = 0
        if self.folders.is_switched_on(reader):
            self.folders.require_exclusions()
            run = SlowRun(reader, self.note_indexer, self.folders.text_cache)
            count = yield from run.steps(self.chosen_folders(only))
        erase_long_unused_text(self.index, self.folders.text_cache)
        return count

    def waiting_files(self, only: str | None = None) -> list[str]:
        """Returns the labels of the files that wait for a slow reader which is switched on."""
        labels = (label for folder in self.chosen_folders(only) for label in self.note_indexer.waiting(folder))
        readers = set(filter(self.folders.is_switched_on, SLOW_READERS))
        return [label for label in labels if slow_reader_of(label) in readers] if readers else []

    def skipped(self, folder: Folder) -> tuple[Skipped, ...]:
        """Includes the files that would wait for ever, since their slow reader is switched off."""
        files = list(self.note_indexer.skipped(folder))
        for reader in SLOW_READERS:
            if not self.folders.is_switched_on(reader):
                reason = f"reading the text in {reader.many} is switched off"
                labels = self.note_indexer.waiting(folder)
                files += [Skipped(label, reason) for label in labels if slow_reader_of(label) == reader]
        return tuple(sorted(files, key=lambda file: file.path))

    def sync_stores(self, *, keep_open: bool = False, proceed: Callable[[], bool] = lambda: True) -> None:
        for space in (self.notes, self.conversation_indexer.turns, self.conversation_indexer.memories):
            self.router.sync(space, keep_open=keep_open, proceed=proceed)

    def refresh(self, *, notes: bool = True) -> None:
        """Catches up with what changed while nothing was watching. It never downloads a model."""
        if notes:
            self._scan_or_say_why()
        self.conversation_indexer.catch_up()
        if 0 < self.embedder.waiting() <= QUICK_EMBEDDINGS:
            try:
                run_to_end(self.embedder.run(prepare=False, most=QUICK_EMBEDDINGS))
            except NotesError as error:
                self.notify(str(error))

    def _scan_or_say_why(self) -> None:
        try:
            self.scan_to_the_end()
        except NotesError as error:
            if self.index.repair():
                self.scan_to_the_end()
            else:
                self.notify(str(error))

    def follow_writing(self, moves: Iterable[tuple[Source, Source]]) -> None:
        """Indexes what the app itself has written. A scan alone would not know a moved note whose links changed too."""
        with self.index.write():
            for old, new in moves:
                record_move(self.index, old.label, new.label)
                # The scan would otherwise go through the folder a second time, to see where the note went.
                remove_files(self.notes, [old.label])
        run_to_end(self.scan(part="text"))
        self.refresh(notes=False)

    def with_repair(self, work: Callable[[], T]) -> T:
        """Does the work again if it ran into a damaged index, which is rebuilt first."""
        try:
            return work()
        except DamagedDatabase:
            if not self.index.repair():
                raise
        self.refresh()
        return work()

    def reset(self, only: str | None = None) -> None:
        """Empties the index for a rebuild. A missing folder is left alone, since the index is all there is of it."""
        folders = self.folders.require_some()
        wanted = self.chosen_folders(only)
        present = [folder for folder in wanted if folder.root.is_dir()]
        if not present:
            wanted[0].require()
        if len(present) == len(folders):
            self.index.clear()
            erase_unused_text(self.index, self.folders.text_cache)
        else:
            for folder in present:
                self.note_indexer.start_afresh(folder)
        self.router.forgive_chroma()

    def erase_forgotten(self, memories: Memories) -> None:
        """Leaves no word or vector of that profile's forgotten memories and deleted messages in any index or store."""
        indexer = ConversationIndexer(self.index, memories)
        indexer.catch_up()
        for space in (indexer.turns, indexer.memories):
            space.erase_removed()
            self.router.sync(space)
