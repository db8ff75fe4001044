"""Everything that can be recalled (notes, turns and memories) and the index over it."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from notes_app.core.errors import NotesError, Notify
from notes_app.core.hits import NO_FILTERS, OWN_ANSWER, Filters, Hit
from notes_app.core.progress import Progress
from notes_app.core.text import fold
from notes_app.core.words import plain_prose
from notes_app.memory.memories import Memories, Memory
from notes_app.notes.exclusions import exclusions_for
from notes_app.notes.folder import Folder
from notes_app.notes.note import Note, Unreadable
from notes_app.notes.readers.formats import is_document
from notes_app.notes.readers.reading import read_note
from notes_app.search.embedding.embedder import Embedder
from notes_app.search.embedding.models import Models
from notes_app.search.index.catalog import Catalog
from notes_app.search.index.conversation_indexer import ConversationIndexer
from notes_app.search.index.database import NOTES, IndexDatabase, Space
from notes_app.search.index.note_indexer import NoteIndexer
from notes_app.search.index.note_planning import Part
from notes_app.search.keywords.spelling import completed
from notes_app.search.ranking.memories import MemorySearch
from notes_app.search.ranking.notes import NoteSearch
from notes_app.search.ranking.signals import Retriever
from notes_app.search.ranking.turns import TurnSearch
from notes_app.search.vectors.router import VectorRouter
from notes_app.storage.paths import Paths
from notes_app.storage.settings import SettingsFile

SCOPES = ("notes", "turns", "memories")
# A command that only wants to search embeds this many waiting passages first, and leaves a backlog alone.
QUICK_EMBEDDINGS = 48
# In one list of all kinds, what was said ranks a little below what was written down.
TURN_PRIOR, OWN_ANSWER_PRIOR = 0.85, 0.6
UNRELATED, WORTH_SHOWING = 0.15, 0.27


class SearchEngine:
    def __init__(
        self, paths: Paths, settings: SettingsFile, memories: Memories, notify: Notify, may_own_chroma: bool
    ) -> None:
        self._paths, self._settings, self._memories, self._notify = paths, settings, memories, notify
        self.index = IndexDatabase(paths.index / "index.db", notify)
        self.models = Models(paths.models)
        self.embedder = Embedder(self.index, self.models, settings)
        self.nearest = VectorRouter(paths.index, settings, notify, may_own_chroma=may_own_chroma)
        self.note_space = Space(self.index, NOTES)
        self.notes = NoteIndexer(self.note_space)
        self.said = ConversationIndexer(self.index, memories)
        self.spaces = (self.note_space, self.said.turns, self.said.memories)
        self.retriever = Retriever(self.embedder, self.nearest, notify)
        self._note_search = NoteSearch(self.note_space, self.retriever)
        self._turn_search = TurnSearch(self.said.turns, self.retriever, memories.database)
        self._memory_search = MemorySearch(self.said.memories, self.retriever, memories)

    def folder(self) -> Folder | None:
        settings, paths = self._settings.current, self._paths
        if not settings.folder:
            return None
        own = (paths.config, paths.data, paths.logs, paths.models, paths.index, paths.key_file)
        return Folder(Path(settings.folder), settings.exclusions, settings.follow_links, own)

    def require_folder(self) -> Folder:
        if folder := self.folder():
            return folder
        raise NotesError("No notes folder is chosen yet. Pick one in the window, or run: notes-app index FOLDER")

    def withholds(self, path: str) -> bool:
        """Whether a note that was quoted under this path is excluded, there or where it has moved to."""
        exclusions = exclusions_for(tuple(self._settings.current.exclusions))
        return bool(exclusions.patterns) and any(
            map(exclusions.covers, filter(None, (path, self.notes.moved_to(path))))
        )

    def repair(self) -> bool:
        repaired = self.index.repair()
        for space in self.spaces:
            space.create()
        return repaired

    def reset(self) -> None:
        """For a rebuild. It is refused while the folder is missing, since the index is then all there is."""
        self.require_folder().require()
        self.index.clear()
        self.nearest.forgive_chroma()

    def scan(self, *, verify: bool = False, part: Part = "all") -> Generator[Progress, None, bool]:
        """Returns whether documents are left to read."""
        self.repair()
        if folder := self.folder():
            return (yield from self.notes.scan(folder, verify=verify, part=part))
        return False

    def embed(self, *, gently: bool = False) -> Generator[Progress, None, int]:
        for _ in self.said.batches():
            yield Progress("model", detail="Indexing conversations")
        return (yield from self.embedder.run(gently=gently))

    def sync_stores(self, *, keep_open: bool = False, proceed: Callable[[], bool] = lambda: True) -> None:
        for space in self.spaces:
            self.nearest.sync(space, keep_open=keep_open, proceed=proceed)

    def refresh(self, *, notes: bool = True) -> None:
        """Catches up with what changed while nothing was watching. It never downloads a model."""
        try:
            list(self.scan() if notes else ())
        except NotesError as error:
            if not self.repair():
                self._notify(str(error))
            else:
                list(self.scan())
        self.said.catch_up()
        if 0 < self.embedder.waiting() <= QUICK_EMBEDDINGS:
            try:
                list(self.embedder.run(prepare=False, most=QUICK_EMBEDDINGS))
            except NotesError as error:
                self._notify(str(error))

    def search_notes(self, query: str, limit: int, filters: Filters = NO_FILTERS) -> list[Hit]:
        folder = self.folder()
        if not folder or not self.notes.holds(folder) or filters.project or filters.kind:
            return []
        filters = replace(filters, under=folder.relative(filters.under)) if filters.under else filters
        return self._note_search.search(folder, query, limit, filters)

    def search_turns(
        self, query: str, limit: int, filters: Filters = NO_FILTERS, skip: tuple[str, int] = ("", 0)
    ) -> list[Hit]:
        """`skip` leaves out one conversation's messages from an id onwards."""
        self.said.catch_up()
        return (
            []
            if filters.under
            else self._turn_search.search(query, limit, filters, lambda s: self.withholds(s.key), skip)
        )

    def search_memories(self, query: str, limit: int, filters: Filters = NO_FILTERS) -> list[Hit]:
        self.said.catch_up()
        return [] if filters.under else self._memory_search.search(query, limit, filters)

    def search(self, query: str, scopes: Sequence[str], limit: int, filters: Filters = NO_FILTERS) -> list[Hit]:
        searches = {"notes": self.search_notes, "turns": self.search_turns, "memories": self.search_memories}
        found = [hits for scope in scopes if (hits := searches[scope](query, limit, filters))]
        if len(found) == 1:
            return found[0]
        return sorted((hit for hits in found for hit in _comparable(hits)), key=lambda hit: -hit.score)[:limit]

    def search_as_typed(self, text: str, scope: str | None, limit: int) -> list[Hit]:
        """For a person to read: the last word may be unfinished, and what merely came nearest is left out."""
        hits = self.search(completed(self.note_space, text), [scope] if scope else SCOPES, limit)
        return [hit for hit in hits if hit.role != "tool" and ("keyword" in hit.why or hit.relevance >= WORTH_SHOWING)]

    def browse_memories(self, query: str, kind: str, project: str, everything: bool) -> list[Memory]:
        """Past memories are in no index, so only their words find them."""
        memories = [
            memory
            for memory in self._memories.recent(everything=everything)
            if kind in ("", memory.kind) and fold(project) in fold(memory.project)
        ]
        if not query:
            return sorted(memories, key=lambda memory: not memory.pinned)
        ranked = [hit.id for hit in self.search_memories(query, 50, Filters(kind=kind or None)) if hit.relevance > 0.2]
        found = [memory for memory in memories if memory.id in ranked or fold(query) in fold(memory.text)]
        return sorted(found, key=lambda memory: ranked.index(memory.id) if memory.id in ranked else len(ranked))

    def related(self, hit: Hit, limit: int = 6) -> list[str]:
        """Notes linked with this one, then those most like the passage."""
        links, backlinks = self.catalog().links(hit.path)
        similar = [
            other.path
            for other in self.search_notes(f"{hit.title}. {plain_prose(hit.text)[:500]}", 20)
            if other.relevance > 0.3
        ]
        return [path for path in dict.fromkeys([*(links + backlinks)[: limit // 2], *similar]) if path != hit.path][
            :limit
        ]

    def catalog(self) -> Catalog:
        folder = self.require_folder()
        if not self.notes.holds(folder):
            raise NotesError("The notes folder has not been indexed yet.")
        return Catalog(self.note_space, folder)

    def read(self, path: str) -> tuple[str, Note]:
        """A note as it is on disk now, with its canonical path."""
        canonical, location = self.require_folder().resolve(path)
        try:
            info = location.stat()
            return canonical, _read_cached(str(location), (info.st_size, info.st_mtime_ns, info.st_ctime_ns))
        except Unreadable as error:
            raise NotesError(f"{canonical} cannot be read: {error}.") from None
        except OSError as error:
            raise NotesError(f"{canonical} cannot be read for now: {error.strerror}.") from None

    def close(self) -> None:
        try:
            self.nearest.close()
        finally:
            self.index.close()


def _read_cached(location: str, state: tuple[int, ...]) -> Note:
    # Paging through a PDF would otherwise parse it for each page. Text is cheap, and always read afresh.
    return _read_document(location, state) if is_document(location) else read_note(location)


@lru_cache(maxsize=2)
def _read_document(location: str, _state: tuple[int, ...]) -> Note:
    return read_note(location)


def _comparable(hits: list[Hit]) -> Iterator[Hit]:
    """Scores run to about 1 within each kind however poor the match, so each kind is scaled by its relevance."""
    scale = max(max(hit.relevance for hit in hits[:3]), 0.01) / (hits[0].score or 1)
    for hit in hits:
        if hit.kind != "note" and hit.relevance < UNRELATED:
            continue
        factor = scale * (OWN_ANSWER_PRIOR if hit.author == OWN_ANSWER else TURN_PRIOR if hit.kind == "turn" else 1)
        shares = {name: round(share * factor, 4) for name, share in hit.shares.items()}
        yield replace(hit, score=round(hit.score * factor, 4), shares=shares)
