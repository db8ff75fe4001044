"""Keeps the index and the vector stores in step with the notes and the user database."""

from collections.abc import Callable, Generator
from typing import TypeVar

from notes_app.core.errors import DamagedDatabase, NotesError, Notify
from notes_app.core.progress import Progress
from notes_app.memory.store import Memories
from notes_app.search.engine import SearchEngine
from notes_app.search.index.conversation_indexer import ConversationIndexer
from notes_app.search.index.note_planning import Part

# A command that only wants to search embeds this many waiting passages first, and leaves a backlog alone.
QUICK_EMBEDDINGS = 48
T = TypeVar("T")


class IndexUpkeep:
    """The generators commit as they go, so a caller may stop at any progress that they yield."""

    def __init__(self, engine: SearchEngine, notify: Notify) -> None:
        self._engine = engine
        self._notify = notify

    def scan(self, *, verify: bool = False, part: Part = "all") -> Generator[Progress, None, bool]:
        """Reads what changed in the folder. Returns whether documents are left to read."""
        self.repair()
        folder = self._engine.folders.main()
        if folder is None:
            return False
        self._engine.folders.require_exclusions()
        return (yield from self._engine.note_indexer.scan(folder, verify=verify, part=part))

    def embed(self, *, gently: bool = False) -> Generator[Progress, None, int]:
        """Gives waiting passages their vectors. Returns how many it embedded."""
        for _ in self._engine.conversation_indexer.batches():
            yield Progress("model", detail="Indexing conversations")
        return (yield from self._engine.embedder.run(gently=gently))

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

    def _scan_or_say_why(self) -> None:
        try:
            list(self.scan())
        except NotesError as error:
            if self.repair():
                list(self.scan())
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

    def reset(self) -> None:
        """For a rebuild. It is refused while the folder is missing, since the index is then all there is."""
        self._engine.folders.require_main().require()
        self._engine.index.clear()
        self._engine.router.forgive_chroma()

    def erase_forgotten(self, memories: Memories) -> None:
        """Leaves no word or vector of that profile's forgotten memories and deleted messages in any index or store."""
        indexer = ConversationIndexer(self._engine.index, memories)
        indexer.catch_up()
        for space in (indexer.turns, indexer.memories):
            space.erase_removed()
            self._engine.router.sync(space)
