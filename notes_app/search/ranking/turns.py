"""Ranks earlier messages: by their own words and meaning, their neighbours', who spoke and when."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from notes_app.conversations.provenance import (
    Recallable,
    answer_after,
    find_recallable,
    other_versions_of,
    questions_among,
    said_in,
)
from notes_app.core.hits import Filters, Hit, explained
from notes_app.core.period import Period
from notes_app.core.sources import Source
from notes_app.core.text import fold
from notes_app.core.times import iso
from notes_app.core.words import content_words, words
from notes_app.indexing.space import Space
from notes_app.search.filter_sql import conditions, selection
from notes_app.search.keywords import ColumnWeights
from notes_app.search.questions.understanding import understand
from notes_app.search.ranking.retriever import Retriever, Shares, Signals, total
from notes_app.storage.database import IN_LIST, Database, as_list


@dataclass(frozen=True)
class TurnWeights:
    keyword: float = 0.5
    # What a message takes from any other up to two away.
    nearby: float = 0.3
    # What a message takes from the best message of its conversation.
    conversation: float = 0.3
    # The boosts for a query that names its speaker, or its date.
    speaker: float = 0.6
    date: float = 0.5
    # The boost for length, since a message of a few words seldom holds the answer.
    substance: float = 0.2


DEFAULT_WEIGHTS = TurnWeights()
# More candidates are fetched than hits, since some turn out to be in view, withheld or parts of one message.
CANDIDATES_PER_HIT = 2
# The best candidates are seeds, which pass some of their score on to the messages on each side.
SEEDS = 30
NEIGHBOURS_EACH_SIDE = 2
# An answer is about as relevant as its question, even if it shares no word with it.
INHERITED_RELEVANCE = 0.7
# The boost for length is whole from this length and this score on, so that length alone boosts nothing.
SUBSTANTIAL_CHARS = 200
SUBSTANTIAL_SCORE = 0.5
# People tell of a thing in the days after it, so a message this long after a period still gets the date boost.
TOLD_WITHIN = timedelta(days=7)

# A word, with its "'s" if it has one.
_WORD_OR_POSSESSIVE = re.compile(r"(?P<word>\w+)(?:['’]s)?")
_COLUMNS = "p.id, thread, position, author, d.day, text"


@dataclass(slots=True)
class _Candidate:
    """A passage of a message. Its first fields are _COLUMNS, in their order."""

    passage: int
    conversation: str
    message: int
    author: str
    day: str
    text: str
    shares: Shares = field(default_factory=dict)


@dataclass(slots=True)
class _Neighbour:
    """What a passage has from the well-ranked messages around it."""

    score: float = 0
    # The passage of the best seed that came before this one.
    prompted_by: int | None = None


class TurnSearch:
    def __init__(
        self, space: Space, retriever: Retriever, database: Database, weights: TurnWeights = DEFAULT_WEIGHTS
    ) -> None:
        self._space = space
        self._index = space.index
        self._retriever = retriever
        self._database = database
        self._weights = weights

    def search(
        self, text: str, limit: int, filters: Filters, withheld: Callable[[Source], bool], skip: tuple[str, int]
    ) -> list[Hit]:
        """`skip` is a conversation and a message id: that conversation is left out from there on."""
        among = selection(self._space, filters)
        if not self._space.count():
            return []
        speakers = self._speakers_named(text)
        topic = _without_names(text, speakers)
        signals = self._retriever.gather(self._space, topic, ColumnWeights(), CANDIDATES_PER_HIT * limit, among)

        found = signals.candidates
        candidates = self._candidates(found, signals, skip)
        neighbours = self._neighbours_of_best(candidates)
        only_nearby = neighbours.keys() - found
        if among is not None:
            only_nearby.intersection_update(among)
        signals.measure(only_nearby)
        candidates += self._candidates(only_nearby, signals, skip)

        self._add_context_shares(candidates, neighbours)
        self._add_speaker_and_date_shares(candidates, speakers, understand(text, date.today()).period)
        candidates.sort(key=lambda candidate: (-total(candidate.shares), candidate.passage))
        return _with_relevance(self._hits(candidates, limit, withheld), signals, neighbours)

    def from_the_user(
        self, filters: Filters, limit: int, withheld: Callable[[Source], bool], skip: tuple[str, int]
    ) -> list[Hit]:
        """The start of each of the user's messages that pass the filters, the newest first."""
        where = conditions(filters, day="d.day")
        sql = f"SELECT position FROM documents d WHERE space = ? {where.sql} ORDER BY time DESC"
        messages = self._index.column(sql, self._space.name, *where.values)
        return self.openings(questions_among(self._database, messages), "in the period", 1, withheld, skip, limit)

    def answer_to(self, question: Hit, withheld: Callable[[Source], bool]) -> Hit | None:
        answer = answer_after(self._database, int(question.id))
        hits = self.openings([answer] if answer else [], "answers an earlier question", question.relevance, withheld)
        return next(iter(hits), None)

    def changes_of(self, hit: Hit, withheld: Callable[[Source], bool], skip: tuple[str, int]) -> list[Hit]:
        versions = other_versions_of(self._database, int(hit.id))
        return self.openings(versions, "part of a change", hit.relevance, withheld, skip)

    def messages_of(self, conversation: str, part_chars: int) -> tuple[list[Hit], int]:
        hits = []
        said = said_in(self._database, conversation)
        for id_, text in said:
            if message := find_recallable(self._database, id_):
                parts = (text[start : start + part_chars] for start in range(0, len(text), part_chars))
                hits += [_hit(message, part, {"read with a tool": 0}) for part in parts if part.strip()]
        return hits, len(said)

    def openings(
        self,
        messages: list[int],
        why: str,
        relevance: float,
        withheld: Callable[[Source], bool],
        skip: tuple[str, int] = ("", 0),
        limit: int = sys.maxsize,
    ) -> list[Hit]:
        """Returns the first passage of each message."""
        sql = f"""SELECT {_COLUMNS} FROM passages p JOIN documents d ON d.id = document
            WHERE d.space = ? AND key = ? ORDER BY p.id LIMIT 1"""
        rows = (self._index.row(sql, self._space.name, str(message)) for message in messages)
        openings = (replace(_Candidate(*row), shares={why: 0}) for row in rows if row)
        hits = self._hits((each for each in openings if not _is_skipped(each, skip)), limit, withheld)
        return [replace(hit, relevance=relevance) for hit in hits.values()]

    def _speakers_named(self, text: str) -> set[str]:
        """The authors whose first name is in the text."""
        authors = self._index.column(
            "SELECT DISTINCT author FROM documents WHERE space = ? AND author != ''", self._space.name
        )
        asked = set(words(text))
        return {author for author in authors if asked.intersection(words(author)[:1])}

    def _candidates(self, passages: Iterable[int], signals: Signals, skip: tuple[str, int]) -> list[_Candidate]:
        rows = self._index.rows(
            f"SELECT {_COLUMNS} FROM passages p JOIN documents d ON d.id = document WHERE p.id {IN_LIST}",
            as_list(passages),
        )
        candidates = []
        for row in rows:
            candidate = _Candidate(*row)
            if not _is_skipped(candidate, skip):
                candidate.shares = signals.shares(candidate.passage, self._weights.keyword)
                candidates.append(candidate)
        return candidates

    def _neighbours_of_best(self, candidates: list[_Candidate]) -> dict[int, _Neighbour]:
        seeds = sorted(candidates, key=lambda candidate: -total(candidate.shares))[:SEEDS]
        neighbours: dict[int, _Neighbour] = {}
        for seed in seeds:
            following = self._first_passages(seed, "position > ? ORDER BY position ASC")
            for passage in filter(None, following + self._first_passages(seed, "position < ? ORDER BY position DESC")):
                neighbour = neighbours.setdefault(passage, _Neighbour())
                neighbour.score = max(neighbour.score, self._weights.nearby * total(seed.shares))
                if neighbour.prompted_by is None and passage > seed.passage:
                    neighbour.prompted_by = seed.passage
        return neighbours

    def _first_passages(self, seed: _Candidate, side: str) -> list[int | None]:
        """The first passage of each message on one side of the seed, nearest first, or None if a message has none."""
        return self._index.column(
            f"""SELECT (SELECT min(id) FROM passages WHERE document = d.id) FROM documents d
            WHERE thread = ? AND {side} LIMIT {NEIGHBOURS_EACH_SIDE}""",
            seed.conversation,
            seed.message,
        )

    def _add_context_shares(self, candidates: list[_Candidate], neighbours: dict[int, _Neighbour]) -> None:
        weights = self._weights
        best_in: dict[str, float] = defaultdict(float)
        for candidate in candidates:
            best_in[candidate.conversation] = max(best_in[candidate.conversation], total(candidate.shares))
        for candidate in candidates:
            neighbour = neighbours.get(candidate.passage)
            from_neighbours = neighbour.score if neighbour else 0
            fullness = min(len(candidate.text) / SUBSTANTIAL_CHARS, 1)
            match = min((total(candidate.shares) + from_neighbours) / SUBSTANTIAL_SCORE, 1)
            from_conversation = weights.conversation * best_in[candidate.conversation]
            candidate.shares["length"] = weights.substance * fullness * match
            candidate.shares["nearby messages"] = from_neighbours + from_conversation

    def _add_speaker_and_date_shares(
        self, candidates: list[_Candidate], speakers: set[str], period: Period | None
    ) -> None:
        for candidate in candidates:
            if candidate.author in speakers:
                candidate.shares["speaker"] = self._weights.speaker
            if period and _may_tell_of(period, candidate.day):
                candidate.shares["date"] = self._weights.date

    def _hits(self, ranked: Iterable[_Candidate], limit: int, withheld: Callable[[Source], bool]) -> dict[int, Hit]:
        """Returns one hit for each message, by passage id. The user database decides what may be shown."""
        hits: dict[int, Hit] = {}
        shown_messages = set()
        for candidate in ranked:
            if len(hits) == limit:
                break
            if candidate.message in shown_messages:
                continue
            message = find_recallable(self._database, candidate.message)
            if message is None or withheld(Source.message(message.id)):
                continue
            shown_messages.add(message.id)
            hits[candidate.passage] = _hit(message, candidate.text, candidate.shares)
        return hits


def _hit(message: Recallable, text: str, shares: Shares) -> Hit:
    return Hit(
        "turn",
        text,
        **explained(shares),
        title=message.title,
        time=iso(message.time),
        id=str(message.id),
        conversation=message.conversation,
        source_id=message.source_id,
        role=message.role,
        author=message.author,
        outdated=message.outdated,
        is_set_aside=message.is_set_aside,
        drew_on=message.notes_drawn_on,
    )


def _is_skipped(candidate: _Candidate, skip: tuple[str, int]) -> bool:
    conversation, first_skipped = skip
    return candidate.conversation == conversation and candidate.message >= first_skipped


def _without_names(text: str, speakers: set[str]) -> str:
    """People address each other by name, so the name as a search word would find the wrong speaker."""
    names = {name for speaker in speakers for name in words(speaker)}

    def unless_a_name(found: re.Match[str]) -> str:
        return "" if fold(found["word"]) in names else found[0]

    rest = _WORD_OR_POSSESSIVE.sub(unless_a_name, text)
    return rest if content_words(rest) else text


def _may_tell_of(period: Period, day: str) -> bool:
    told = date.fromisoformat(day)
    return any(part.first <= told and told - TOLD_WITHIN <= part.last for part in period.parts or [period])


def _with_relevance(hits: dict[int, Hit], signals: Signals, neighbours: dict[int, _Neighbour]) -> list[Hit]:
    prompts = {}
    for passage in hits:
        neighbour = neighbours.get(passage)
        if neighbour and neighbour.prompted_by is not None:
            prompts[passage] = neighbour.prompted_by
    measured = signals.relevance([*hits, *prompts.values()])
    result = []
    for passage, hit in hits.items():
        relevance = measured[passage]
        if passage in prompts:
            relevance = max(relevance, INHERITED_RELEVANCE * measured[prompts[passage]])
        result.append(replace(hit, relevance=round(relevance, 3)))
    return result
