"""Ranks passages of notes. Keywords and meaning each propose candidates, which are then scored in four steps:

1. Mix the keyword and meaning signals. The longer the query, the more meaning counts.
2. Boost exact matches: quoted phrases and identifiers.
3. Mix in each signal's best value in the note or its entry, so that a passage in the right one beats its equals.
4. Boost the notes that the leading notes link to, and those that link to them.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from notes_app.core.hits import OWN_ANSWER, Filters, Hit, explained
from notes_app.core.sources import Source
from notes_app.core.text import fold
from notes_app.core.times import day_of
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.files import CLOSED
from notes_app.indexing.links import links_touching
from notes_app.indexing.space import Space
from notes_app.notes.folder import FolderSet
from notes_app.search.filter_sql import DAY_OF_PASSAGE, selection
from notes_app.search.keywords import ColumnWeights, Query
from notes_app.search.listing import PAGE_COLUMNS
from notes_app.search.ranking.retriever import Retriever, Shares, Signals, total
from notes_app.storage.database import IN_LIST, as_list

# A note with up to this many neighbours passes on its whole score.
FEW_NEIGHBOURS = 2

# Between these query lengths, in words, the weight of keywords falls linearly.
SHORT_QUERY = 2
LONG_QUERY = 6
# The leading notes have all their passages ranked, and the linking notes boost the notes they are linked with.
LEADING_NOTES = 5
LINKING_NOTES = 3
# This bounds the work that a very long note can cause.
MAX_ADDED_PASSAGES = 120

Group = TypeVar("Group")
_COLUMNS = f"""p.id, document, key, title, {DAY_OF_PASSAGE}, time, author, heading, first_line, last_line,
    {PAGE_COLUMNS}, text"""
_SELECT_PASSAGES = f"SELECT {_COLUMNS} FROM passages p JOIN documents d ON d.id = document"


@dataclass(frozen=True)
class Weights:
    """The benchmarks switch these off one at a time, to show what each adds."""

    columns: ColumnWeights = ColumnWeights(names=2)
    # A query of a word or two is a lookup; a long one is a description in other words.
    keyword_when_short: float = 0.65
    keyword_when_long: float = 0.2
    # How much of a passage's score comes from the best passage of its note.
    note: float = 0.3
    # The share of a leading note's score that a linked note gains at most.
    link: float = 0.15
    # The boost for holding quoted phrases and identifiers letter for letter, if they are the whole query.
    literal: float = 0.6
    # What is left of the score of a saved reply, which has its question as its title and so matches too well.
    saved_reply: float = 0.6
    spelling: bool = True
    two_parts: bool = True
    near_words: bool = True


DEFAULT_WEIGHTS = Weights()


@dataclass(slots=True)
class _Candidate:
    """A passage that is being ranked. Its first fields are _COLUMNS, in their order."""

    passage: int
    note: int
    label: str
    title: str
    day: str
    modified: float
    author: str | None
    heading: str
    first_line: int
    last_line: int
    page: int | None
    page_name: str
    first_row_line: int
    text: str
    # What the passage earns by itself.
    own: Shares = field(default_factory=dict)
    # What the passage has once its note and links are taken into account.
    shares: Shares = field(default_factory=dict)
    linked_from: str = ""


@dataclass(frozen=True, order=True)
class _Boost:
    strength: float
    # The leading note that the boost comes from.
    leader: int


class NoteSearch:
    def __init__(self, space: Space, retriever: Retriever, weights: Weights = DEFAULT_WEIGHTS) -> None:
        self._space = space
        self._retriever = retriever
        self._weights = weights

    def search(self, folders: FolderSet, text: str, limit: int, filters: Filters) -> list[Hit]:
        among = selection(self._space, folders.as_indexed(filters))
        signals = self._retriever.gather(
            self._space,
            text,
            self._weights.columns,
            limit,
            among,
            fix_spelling=self._weights.spelling,
            split=self._weights.two_parts,
            near_words=self._weights.near_words,
        )
        # One transaction takes the file locks once.
        with self._space.index.consistent():
            ranked = _Ranking(self._space, signals, self._weights, among).best_first()
            allowed = (candidate for candidate in ranked if folders.allows(candidate.label))
            chosen = list(islice(allowed, limit))
            relevance = signals.relevance([candidate.passage for candidate in chosen])
        return [_hit(candidate, relevance[candidate.passage]) for candidate in chosen]


class _Ranking:
    """The scoring of one search's candidates."""

    def __init__(self, space: Space, signals: Signals, weights: Weights, among: list[int] | None) -> None:
        self._index = space.index
        self._signals = signals
        self._weights = weights
        self._keyword_weight = _keyword_weight(signals.query, weights)
        self._among = among
        self._candidates: dict[int, _Candidate] = {}

    def best_first(self) -> list[_Candidate]:
        self._add(self._passages(self._signals.candidates))

        best_in_note = self._best_shares(lambda candidate: candidate.note)
        leaders = sorted(best_in_note, key=lambda note: -total(best_in_note[note]))[:LEADING_NOTES]
        boosts: dict[int, _Boost] = {}
        if self._weights.link:
            boosts = _link_boosts(self._index, {note: total(best_in_note[note]) for note in leaders[:LINKING_NOTES]})

        self._add(self._passages_of_notes(leaders))
        self._mix_with_entries()
        self._boost_linked(boosts)
        return sorted(self._candidates.values(), key=lambda each: (-total(each.shares), each.label, each.passage))

    def _passages(self, ids: Collection[int]) -> list[_Candidate]:
        rows = self._index.rows(f"{_SELECT_PASSAGES} WHERE p.id {IN_LIST}", as_list(ids))
        return [_Candidate(*row) for row in rows]

    def _passages_of_notes(self, notes: Collection[int]) -> list[_Candidate]:
        """A note may pass the filters with only some of its entries."""
        if self._among is None:
            sql = f"{_SELECT_PASSAGES} WHERE document {IN_LIST} LIMIT ?"
            rows = self._index.rows(sql, as_list(notes), MAX_ADDED_PASSAGES)
        else:
            sql = f"{_SELECT_PASSAGES} WHERE document {IN_LIST} AND +p.id {IN_LIST} LIMIT ?"
            rows = self._index.rows(sql, as_list(notes), as_list(self._among), MAX_ADDED_PASSAGES)
        return [_Candidate(*row) for row in rows]

    def _add(self, candidates: list[_Candidate]) -> None:
        self._signals.measure(candidate.passage for candidate in candidates)
        for candidate in candidates:
            if candidate.passage not in self._candidates:
                candidate.own = self._own_shares(candidate)
                self._candidates[candidate.passage] = candidate

    def _own_shares(self, candidate: _Candidate) -> Shares:
        query = self._signals.query
        shares = self._signals.shares(candidate.passage, self._keyword_weight)
        if query.literals and candidate.passage in self._signals.keyword:
            shares["keyword"] += self._weights.literal * _literal_coverage(query, candidate)
        if candidate.author == OWN_ANSWER:
            return {name: share * self._weights.saved_reply for name, share in shares.items()}
        return shares

    def _best_shares(self, group_of: Callable[[_Candidate], Group]) -> dict[Group, Shares]:
        """Each signal's best value in each group of passages, which may come from different ones."""
        best_in_group: dict[Group, Shares] = {}
        for candidate in self._candidates.values():
            best = best_in_group.setdefault(group_of(candidate), {})
            for name, share in candidate.own.items():
                best[name] = max(best.get(name, 0), share)
        return best_in_group

    def _mix_with_entries(self) -> None:
        """One row of a table, or one day of a log, says nothing for its other days."""
        best_in_entry = self._best_shares(lambda candidate: (candidate.note, candidate.day))
        note_weight = self._weights.note
        own_weight = 1 - note_weight
        for candidate in self._candidates.values():
            own = candidate.own
            best = best_in_entry[candidate.note, candidate.day]
            for name in own | best:
                candidate.shares[name] = own_weight * own.get(name, 0) + note_weight * best.get(name, 0)

    def _boost_linked(self, boosts: dict[int, _Boost]) -> None:
        label_of_note = {candidate.note: candidate.label for candidate in self._candidates.values()}
        for candidate in self._candidates.values():
            if boost := boosts.get(candidate.note):
                candidate.shares["link"] = self._weights.link * boost.strength
                candidate.linked_from = Source.labelled(label_of_note[boost.leader]).key


def _link_boosts(index: IndexDatabase, leaders: dict[int, float]) -> dict[int, _Boost]:
    """Takes the scores of the leading notes, and returns the strongest boost for each note linked with one of them."""
    neighbours = defaultdict(set)
    links = links_touching(index, list(leaders))
    # Links to unreadable files are ignored, so that many photos do not make a note a hub.
    sql = f"SELECT id FROM documents WHERE +space = ? AND id {IN_LIST}"
    closed = set(index.column(sql, CLOSED, as_list(link.target for link in links)))
    for link in links:
        if link.target not in closed:
            neighbours[link.source].add(link.target)
            neighbours[link.target].add(link.source)
    boosts: dict[int, _Boost] = {}
    for leader, score in leaders.items():
        # A link from a hub says less: with sixteen neighbours, half as much.
        dilution = math.log2(max(len(neighbours[leader]), FEW_NEIGHBOURS)) ** 0.5
        boost = _Boost(score / dilution, leader)
        for note in neighbours[leader]:
            if note not in boosts or boost > boosts[note]:
                boosts[note] = boost
    return boosts


def _keyword_weight(query: Query, weights: Weights) -> float:
    longness = (query.length - SHORT_QUERY) / (LONG_QUERY - SHORT_QUERY)
    longness = min(max(longness, 0), 1)
    return weights.keyword_when_short * (1 - longness) + weights.keyword_when_long * longness


def _literal_coverage(query: Query, candidate: _Candidate) -> float:
    """The share of the query's characters that are in literals which the passage or its title holds."""
    text = " ".join(fold(f"{candidate.title} {candidate.text}").split())
    held_chars = sum(len(literal) for literal in query.literals if _stands_alone_in(text, literal))
    return min(held_chars / len(query.text.strip('"“”')), 1)


def _stands_alone_in(text: str, literal: str) -> bool:
    """Whether the text holds the literal with no letter or digit beside it, so that "3.1" is not found in "3.11"."""
    # The plain test is much the quicker, and mostly fails.
    if literal not in text:
        return False
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(literal)}(?![a-z0-9])", text))


def _hit(candidate: _Candidate, relevance: float) -> Hit:
    note = Source.labelled(candidate.label)
    return Hit(
        "note",
        candidate.text,
        **explained(candidate.shares),
        relevance=relevance,
        title=candidate.title,
        time=candidate.day,
        modified=day_of(candidate.modified),
        author=candidate.author or "",
        folder=note.folder,
        path=note.key,
        lines=(candidate.first_line, candidate.last_line),
        heading=candidate.heading,
        page=candidate.page,
        page_name=candidate.page_name,
        first_row_line=candidate.first_row_line,
        linked_from=candidate.linked_from,
    )
