"""Searches everything that can be recalled: notes, earlier turns and memories."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

from notes_app.core.errors import NotesError, Notify
from notes_app.core.hits import NO_FILTERS, OWN_ANSWER, Filters, Hit, explained
from notes_app.core.relevance import RELEVANT, WORTH_A_LOOK
from notes_app.core.sources import Source
from notes_app.core.words import content_words
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.embedding.embedder import Embedder
from notes_app.indexing.embedding.models import Models
from notes_app.indexing.exclusion_follower import ExclusionFollower
from notes_app.indexing.messages import ConversationIndexer
from notes_app.indexing.scan import NoteIndexer
from notes_app.indexing.space import NOTES, Space
from notes_app.indexing.vectors.router import VectorRouter
from notes_app.memory.store import Memories
from notes_app.notes.access import FolderUnavailable
from notes_app.notes.folder import FolderSet
from notes_app.notes.folders import Folders
from notes_app.search.catalog import Catalog
from notes_app.search.listing import Listed
from notes_app.search.questions.understanding import understand
from notes_app.search.ranking.in_time import TimeRanking
from notes_app.search.ranking.memories import MemorySearch
from notes_app.search.ranking.notes import NoteSearch
from notes_app.search.ranking.retriever import Retriever
from notes_app.search.ranking.turns import TurnSearch
from notes_app.search.withholding import Withholding
from notes_app.storage.database import Database
from notes_app.storage.paths import Paths
from notes_app.storage.settings_file import SettingsFile

SCOPES = ("notes", "turns", "memories")
# In one list of all kinds, what was said ranks a little below what was written down.
TURN_PRIOR = 0.85
OWN_ANSWER_PRIOR = 0.6
# A conversation, and the step from which its messages are left out because the request holds them anyway.
InView = tuple[str, int]
NOTHING_IN_VIEW: InView = ("", 0)

# The reason of a hit for an unreadable file, which only its name can find.
BY_NAME = "name"
# A word of the query that is this long may be the start of one in the name.
_SHORTEST_START = 4
# A name that has a smaller share of the query's words is found only if it has no other words.
_LEAST_SHARE = 0.5

# Beside its best score, a passage gains this much of its scores under the other wordings.
AGREEMENT = 0.25
# A wording that finds nothing relevant still counts this much, against 1 for the best wording.
LEAST_WEIGHT = 0.5


class SearchEngine:
    """Holds the index and the searches over it. indexing/upkeep.py keeps the index current."""

    def __init__(
        self,
        paths: Paths,
        settings: SettingsFile,
        memories: Memories,
        private_conversations: Database,
        notify: Notify,
        tell: Notify,
        *,
        may_own_chroma: bool,
    ) -> None:
        """What is given to `tell` reaches the user even if no one watches this process."""
        self._settings = settings
        self._user_database = memories.database
        self.folders = Folders(paths, settings)
        self.index = IndexDatabase(paths.index / "index.db", notify)
        self.models = Models(paths.models)
        self.embedder = Embedder(self.index, self.models, settings)
        self.router = VectorRouter(paths.index, settings, notify, may_own_chroma=may_own_chroma)
        self.retriever = Retriever(self.embedder, self.router, notify)

        self.note_space = Space(self.index, NOTES)
        self.note_indexer = NoteIndexer(self.note_space, self.folders.text_cache)
        self.follower = ExclusionFollower(
            self.folders,
            self.note_space,
            settings,
            paths.excluded_files,
            (memories.database, private_conversations),
            tell,
        )
        self.conversation_indexer = ConversationIndexer(self.index, memories)
        self.turn_space = self.conversation_indexer.turns
        self.memory_space = self.conversation_indexer.memories
        self.spaces = (self.note_space, self.turn_space, self.memory_space)

        self._note_search = NoteSearch(self.note_space, self.retriever)
        self._turn_search = TurnSearch(self.turn_space, self.retriever, memories.database)
        self._memory_search = MemorySearch(self.memory_space, self.retriever, memories)

    def withholding(self, omitted: Collection[Source] = (), also_excluding: Sequence[str] = ()) -> Withholding:
        """Says what is withheld under the present exclusions, and under any in `also_excluding`."""
        exclusions = (*self._settings.current.exclusions, *also_excluding)
        return Withholding(self._user_database, self.note_indexer, self.folders, exclusions, omitted)

    def follow_exclusions(self) -> None:
        """Does a scan's first step: after a change of exclusions, or before reading a file that no scan has met."""
        for folder in self.folders.all():
            with suppress(FolderUnavailable):
                self.note_indexer.survey(folder, self.follower.follow)

    def indexed_folders(self) -> FolderSet:
        return FolderSet(filter(self.note_indexer.holds, self.folders.all()))

    def catalog(self) -> Catalog:
        self.folders.require_some()
        if folders := self.indexed_folders():
            return Catalog(self.note_space, folders)
        raise NotesError("The notes folder has not been indexed yet.")

    def problem_with(self, filters: Filters) -> str:
        """Why no note can pass these filters, if one of them names what is not there."""
        folders = self.indexed_folders()
        return Catalog(self.note_space, folders).problem_with(filters) if folders else ""

    def about_unjudged(self, filters: Filters, wants: Callable[[Source], bool] = lambda _: True) -> str:
        """How many notes have a value that a condition among these filters could not compare."""
        folders = self.indexed_folders() if filters.where else None
        return Catalog(self.note_space, folders).about_unjudged(filters, wants) if folders else ""

    def search_notes(self, query: str, limit: int, filters: Filters = NO_FILTERS) -> list[Hit]:
        """A period in the query narrows the search, and "first" or "latest" favours that end."""
        ranking = self.time_ranking()
        # No note has a project or a kind.
        if ranking is None or filters.project or filters.kind:
            return []
        return ranking.ranked(ranking.as_meant(understand(query, date.today()), filters), limit, filters)

    def time_ranking(self) -> TimeRanking | None:
        """Returns None while no folder is indexed."""
        folders = self.indexed_folders()
        if not folders:
            return None
        return TimeRanking(Catalog(self.note_space, folders), partial(self._note_search.search, folders))

    def search_turns(
        self, query: str, limit: int, filters: Filters = NO_FILTERS, in_view: InView = NOTHING_IN_VIEW
    ) -> list[Hit]:
        if filters.is_for_notes_alone:
            return []
        self.conversation_indexer.catch_up()
        return self._turn_search.search(query, limit, filters, self.withholding(), in_view)

    def questions_asked(self, filters: Filters, limit: int, in_view: InView) -> list[Hit]:
        """What the user wrote in the period of the filters, the newest first."""
        self.conversation_indexer.catch_up()
        return self._turn_search.from_the_user(filters, limit, self.withholding(), in_view)

    def answer_to(self, question: Hit) -> Hit | None:
        """Returns the reply to a question, or None if no reply may be recalled."""
        return self._turn_search.answer_to(question, self.withholding())

    def messages_of(self, conversation: str, part_chars: int) -> tuple[list[Hit], int]:
        """Returns the questions and answers that are not hidden, a long one in parts, and how many there are in all."""
        return self._turn_search.messages_of(conversation, part_chars)

    def corrections_in(self, messages: list[int], in_view: InView) -> list[Hit]:
        self.conversation_indexer.catch_up()
        return self._turn_search.openings(messages, "may correct a memory", 0, self.withholding(), in_view)

    def changes_of(self, message: Hit, in_view: InView) -> list[Hit]:
        """Returns the messages that changed a fact which this one gave, and those whose fact it changed."""
        return self._turn_search.changes_of(message, self.withholding(), in_view)

    def search_memories(self, query: str, limit: int, filters: Filters = NO_FILTERS) -> list[Hit]:
        if filters.is_for_notes_alone:
            return []
        self.conversation_indexer.catch_up()
        return self._memory_search.search(query, limit, filters)

    def with_files_named(self, hits: list[Hit], query: str, limit: int, filters: Filters) -> list[Hit]:
        """Adds the files that could not be read, and that the query names."""
        folders = self.indexed_folders()
        return with_files_named(hits, Catalog(self.note_space, folders), query, limit, filters) if folders else hits

    def search(self, query: str, scopes: Sequence[str], limit: int, filters: Filters = NO_FILTERS) -> list[Hit]:
        searches = {"notes": self.search_notes, "turns": self.search_turns, "memories": self.search_memories}
        lists = [hits for scope in scopes if (hits := searches[scope](query, limit, filters))]
        if len(lists) == 1:
            return lists[0]
        mixed = [hit for hits in lists for hit in _comparable(hits)]
        return sorted(mixed, key=lambda hit: -hit.score)[:limit]

    def close(self) -> None:
        try:
            self.router.close()
        finally:
            self.index.close()


def _comparable(hits: list[Hit]) -> Iterator[Hit]:
    """Scores run to about 1 within each kind however poor the match, so each kind is scaled by its relevance."""
    best_relevance = max(hit.relevance for hit in hits[:3])
    scale = max(best_relevance, 0.01) / (hits[0].score or 1)
    for hit in hits:
        if hit.kind == "note" or hit.relevance >= WORTH_A_LOOK:
            factor = scale * _prior(hit)
            shares = {name: round(share * factor, 4) for name, share in hit.shares.items()}
            yield replace(hit, score=round(hit.score * factor, 4), shares=shares)


def _prior(hit: Hit) -> float:
    if hit.kind != "turn":
        return 1
    return OWN_ANSWER_PRIOR if hit.author == OWN_ANSWER else TURN_PRIOR


def with_files_named(hits: list[Hit], catalog: Catalog, query: str, limit: int, filters: Filters) -> list[Hit]:
    """Adds the unreadable files that the query names. Beside other hits, they take half of the list at most."""
    wanted = content_words(query)
    fits = [(_fit(file, wanted), file) for file in catalog.unread_named_like(wanted, filters)]
    best = sorted((each for each in fits if each[0]), key=lambda each: -each[0])
    top_score = max((hit.score for hit in hits), default=1)
    room = max(limit // 2, limit - len(hits), 1)
    named = [_scored(closed_hit(file), round(fit * top_score, 4), fit) for fit, file in best[:room]]
    if not named:
        return hits
    return sorted(named + hits[: limit - len(named)], key=lambda hit: -hit.score)


def closed_hit(file: Listed) -> Hit:
    """Makes a hit for an unreadable file. Its text says why the file has none."""
    return Hit(
        "note",
        f"({file.why_closed})",
        why=(BY_NAME,),
        title=file.title,
        time=file.day,
        modified=file.modified,
        folder=file.source.folder,
        path=file.path,
        lines=(1, 1),
    )


def _scored(hit: Hit, score: float, relevance: float) -> Hit:
    return replace(hit, score=score, shares={BY_NAME: score}, relevance=relevance)


def _fit(file: Listed, wanted: set[str]) -> float:
    """Returns 1 if the query is the file's name, with or without its ending, and 0 if it is not about the name."""
    stem = content_words(posixpath.splitext(file.title)[0])
    whole = stem | content_words(file.title)
    found = {word for word in wanted if any(_is_start_of(word, other) for other in whole)}
    matched = {other for other in stem if any(_is_start_of(word, other) for word in wanted)}
    of_query = len(found) / len(wanted)
    if not matched or (of_query < _LEAST_SHARE and matched != stem):
        return 0
    return of_query * (1 + len(matched) / len(stem)) / 2


def _is_start_of(word: str, other: str) -> bool:
    return word == other or (len(word) >= _SHORTEST_START and other.startswith(word))


def fused(lists: Sequence[list[Hit]]) -> list[Hit]:
    """Makes one list of the hits for several wordings of a query.

    It goes by score, and not by rank, which would let a poor wording's first hit tie with a good one's.
    """
    lists = [hits for hits in lists if hits]
    if len(lists) == 1:
        return lists[0]
    relevances = [max(hit.relevance for hit in hits) for hits in lists]
    findings: dict[tuple[str, tuple[int, ...], str], list[tuple[float, Hit]]] = {}
    for hits, relevance in zip(lists, relevances, strict=True):
        weight = LEAST_WEIGHT + (1 - LEAST_WEIGHT) * relevance / (max(relevances) or 1)
        for hit in hits:
            score = weight * hit.score / (hits[0].score or 1)
            findings.setdefault(_place(hit), []).append((score, hit))
    # Wordings may ask for different things, so the best of each comes before what many merely agree on.
    leaders = {_place(hits[0]) for hits in lists if hits[0].relevance >= RELEVANT}
    return sorted(map(_as_one, findings.values()), key=lambda hit: (_place(hit) not in leaders, -hit.score))


def _place(hit: Hit) -> tuple[str, tuple[int, ...], str]:
    return hit.source.label, hit.lines, hit.text


def _as_one(findings: list[tuple[float, Hit]]) -> Hit:
    (score, best), *others = sorted(findings, key=lambda finding: -finding[0])
    shares = {name: share * score / (best.score or 1) for name, share in best.shares.items()} or {best.why[0]: score}
    shares["other wordings"] = AGREEMENT * sum(other_score for other_score, _ in others)
    return replace(best, **explained(shares), relevance=max(hit.relevance for _, hit in findings))
