"""Searching notes, earlier turns and memories, listing files and tasks, and finding as the user types."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING, TypeVar

from notes_app.assistant.parts import Parts
from notes_app.conversations.turns import Conversation
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.period import Period, within
from notes_app.core.relevance import RELEVANT, WORTH_SHOWING
from notes_app.core.sources import Source
from notes_app.core.text import counted, fold
from notes_app.core.words import plain_prose
from notes_app.formats.markup import CLOSED_TAG
from notes_app.formats.slow_text import counted_by_kind
from notes_app.search.catalog import Catalog
from notes_app.search.engine import BY_NAME, SCOPES
from notes_app.search.listing import Listed, ListedTask, Wanted
from notes_app.search.name_finder import NamedNote, NameFinder, named_notes
from notes_app.search.questions.understanding import understand
from notes_app.search.spelling import completed
from notes_app.services.syncing import catch_up

if TYPE_CHECKING:
    from notes_app.search.engine import SearchEngine

# Related notes are found by searching for the start of the passage, among so many hits.
RELATED_QUERY_CHARS = 500
RELATED_CANDIDATES = 20


T = TypeVar("T")


NOTES_BY_NAME = 8
NOTES_IN_ALL = 30
# Several passages may be of one note.
PASSAGES_SEARCHED = 80
OF_OTHER_KINDS = 4
# Fewer letters say too little about what a note holds.
SEARCH_TEXT_FROM = 3
# #tag, #two words#, #[[two words]], #"two words", in:folder or in:"two words"
_FILTER = re.compile(
    rf'(?<!\S)(?:#(?P<tag>{CLOSED_TAG}|\[\[[^\]]+\]*|"[^"]+"?|[^\s#]+)|in:(?:"(?P<quoted>[^"]+)"?|(?P<folder>\S+)))'
)


@dataclass(frozen=True)
class Matches:
    """What the launcher and the question box find as the user types."""

    filters: Filters = NO_FILTERS
    # What was typed, without the filters.
    words: str = ""
    # One for each note: its best passage, or its first if only its name matches. Those by name come first.
    notes: list[Hit] = field(default_factory=list)
    memories: list[Hit] = field(default_factory=list)
    # Each with its best message, unless only its title matches.
    conversations: list[tuple[Conversation, Hit | None]] = field(default_factory=list)


def has_filters(typed: str) -> bool:
    return _FILTER.search(typed) is not None


class SearchService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        # The name finder, with the state of the index that it was made from. Two threads may both make one.
        self._made: tuple[object, NameFinder] | None = None

    @property
    def _engine(self) -> "SearchEngine":
        return self._parts.engine

    def prepare(self, scope: str | None) -> None:
        """For a caller that does not keep the index current: catches up, and says what search cannot do yet."""
        catch_up(self._parts, notes=scope in (None, "notes"))
        if scope == "notes" and not self._engine.folders.all():
            self._parts.notify("No notes folder is chosen yet. Run: notes-app index FOLDER")
        elif waiting := self._engine.embedder.waiting():
            passages = counted(waiting, "passage")
            self._parts.notify(f"Only keywords find {passages} for now. Run notes-app index to finish.")
        elif self._engine.index.model and not self._engine.models.fingerprint(self._engine.embedder.wanted_model()):
            self._parts.notify("Only keywords are searched, since the search model is not ready. Run notes-app index.")
        if scope in (None, "notes") and (files := counted_by_kind(self._parts.upkeep.waiting_files())):
            self._parts.notify(f"The text of {files} is not read yet. Run notes-app index to read it.")

    def search(self, query: str, *, scope: str | None, limit: int, filters: Filters = NO_FILTERS) -> list[Hit]:
        return self._search(query, query, scope, limit, filters)

    def _search(self, query: str, typed: str, scope: str | None, limit: int, filters: Filters) -> list[Hit]:
        if scope is not None and scope not in SCOPES:
            raise NotesError(f"“{scope}” cannot be searched. Use one of: {', '.join(SCOPES)}.")
        scopes = [scope] if scope else SCOPES

        def find() -> list[Hit]:
            hits = self._engine.search(query, scopes, limit, filters)
            return self._engine.with_files_named(hits, typed, limit, filters) if "notes" in scopes else hits

        hits = self._parts.upkeep.with_repair(find)
        if not hits and "notes" in scopes and (problem := self._engine.problem_with(filters)):
            self._parts.notify(problem)
        if "notes" in scopes and (unjudged := self._engine.about_unjudged(filters)):
            self._parts.notify(unjudged)
        return hits

    def as_typed(self, text: str, scope: str | None, limit: int, filters: Filters = NO_FILTERS) -> list[Hit]:
        """For a person to read: the last word may be unfinished, and what merely came nearest is left out."""
        hits = self._search(completed(self._engine.note_space, text), text, scope, limit, filters)
        return [hit for hit in hits if _is_worth_showing(hit)]

    def similar_to(self, hit: Hit, limit: int = 6) -> list[Source]:
        """The other notes that are most like the passage."""
        query = f"{hit.title}. {plain_prose(hit.text)[:RELATED_QUERY_CHARS]}"
        # A date in the passage must not narrow the search to that day.
        ranking = self._engine.time_ranking()
        found = ranking.search(query, RELATED_CANDIDATES, NO_FILTERS) if ranking else []
        similar = [other.source for other in found if other.relevance > RELEVANT]
        return [note for note in dict.fromkeys(similar) if note != hit.source][:limit]

    def files(self, filters: Filters) -> list[Listed]:
        return self._listed(filters, lambda catalog: catalog.files(filters))

    def tasks(
        self, filters: Filters, wanted: Wanted, due_before: str = "", period: Period | None = None
    ) -> list[ListedTask]:
        return self._listed(filters, lambda catalog: catalog.tasks(filters, wanted, due_before, period))

    def _listed(self, filters: Filters, listing: Callable[[Catalog], list[T]]) -> list[T]:
        catch_up(self._parts, notes=True)
        found = self._parts.upkeep.with_repair(lambda: listing(self._engine.catalog()))
        if not found and (problem := self._engine.problem_with(filters)):
            self._parts.notify(problem)
        if unjudged := self._engine.about_unjudged(filters):
            self._parts.notify(unjudged)
        return found

    def names(self) -> NameFinder:
        engine = self._engine
        count = engine.index.value("SELECT count(*) FROM files")
        state = (engine.note_space.newest_document, count, engine.withholding().overview)
        if self._made is None or self._made[0] != state:
            self._made = (state, NameFinder(named_notes(engine.note_space, engine.indexed_folders())))
        return self._made[1]

    def find(self, typed: str) -> Matches:
        return self._parts.upkeep.with_repair(lambda: self._find(typed))

    def _find(self, typed: str) -> Matches:
        words, filters = self._with_filters(typed)
        is_filtered = filters != NO_FILTERS
        among = {file.source for file in self._engine.catalog().files(filters)} if is_filtered else None
        named = self.names().find(words, NOTES_BY_NAME if words else NOTES_IN_ALL, among)
        if not has_filters(typed) and is_filtered:
            # "March 2026" may be a name too.
            named = list(dict.fromkeys([*self.names().find(typed, NOTES_BY_NAME), *named]))
        notes = self._openings_of(named)
        if len(words) < (SEARCH_TEXT_FROM if words.isascii() else 1):
            return Matches(filters, words, list(notes.values()))

        by_text = self.as_typed(words, "notes", PASSAGES_SEARCHED, filters)
        notes |= {source: hit for source, hit in _first_of_each(by_text).items() if source not in notes}
        found = Matches(filters, words, list(notes.values())[:NOTES_IN_ALL])
        if filters.is_for_notes_alone or filters.tag:
            return found
        memories = self.as_typed(words, "memories", OF_OTHER_KINDS, filters)
        return replace(found, memories=memories, conversations=self._conversations(words, filters))

    def _with_filters(self, typed: str) -> tuple[str, Filters]:
        filters = NO_FILTERS
        for given in _FILTER.finditer(typed):
            if given["tag"]:
                filters = replace(filters, tag=self._tag_meant_by(given["tag"].strip('#[]"')))
            else:
                name = given["quoted"] or given["folder"]
                place = self._engine.catalog().folder_named(name)
                filters = filters.inside(Filters.only(place) if place else Filters(under=name))
        words = " ".join(_FILTER.sub(" ", typed).split())
        asked = understand(words, date.today())
        if asked.period and not asked.is_doubtful and asked.period_words in words:
            return " ".join(words.replace(asked.period_words, " ").split()), within(asked.period, filters)
        return words, filters

    def _tag_meant_by(self, typed: str) -> str:
        """A tag that is only half typed stands for the commonest tag that starts so."""
        catalog = self._engine.catalog()
        if catalog.any_passes(Filters(tag=typed)):
            return typed
        tags = Counter(tag for note in catalog.notes(NO_FILTERS) for tag in note.tags if tag.startswith(fold(typed)))
        return max(tags, key=tags.__getitem__, default=typed)

    def _openings_of(self, named: Sequence[NamedNote]) -> dict[Source, Hit]:
        catalog = self._engine.catalog() if named else None
        return {
            note.source: replace(
                Hit.top_of(note.source), title=note.title, text=catalog.opening_of(note.source), why=("name",)
            )
            for note in named
            if catalog
        }

    def _conversations(self, words: str, filters: Filters) -> list[tuple[Conversation, Hit | None]]:
        store = self._parts.conversations
        titled = [each for each in store.recent() if fold(words) in fold(each.title)] if not filters.has_dates else []
        found: dict[str, tuple[Conversation, Hit | None]] = {each.id: (each, None) for each in titled}
        for hit in self.as_typed(words, "turns", PASSAGES_SEARCHED // 4, filters):
            if hit.conversation not in found and (conversation := store.find(hit.conversation)):
                found[hit.conversation] = (conversation, hit)
        return list(found.values())[:OF_OTHER_KINDS]


def _is_worth_showing(hit: Hit) -> bool:
    if hit.role == "tool":
        return False
    return "keyword" in hit.why or BY_NAME in hit.why or hit.relevance >= WORTH_SHOWING


def _first_of_each(hits: list[Hit]) -> dict[Source, Hit]:
    first: dict[Source, Hit] = {}
    for hit in hits:
        first.setdefault(hit.source, hit)
    return first
