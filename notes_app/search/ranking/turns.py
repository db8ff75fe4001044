"""Ranks earlier messages: by their own words and meaning, their neighbours', who spoke and when."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from notes_app.conversations.recallable import find_recallable
from notes_app.core.hits import Filters, Hit, explained
from notes_app.core.sources import Source
from notes_app.core.text import fold
from notes_app.core.times import iso
from notes_app.core.words import content_words, holds_question, words
from notes_app.search.index.catalog import selection
from notes_app.search.index.database import Space
from notes_app.search.ranking.periods import named_period
from notes_app.search.ranking.signals import Retriever
from notes_app.storage.database import IN_LIST, Database, as_list


@dataclass(frozen=True)
class Weights:
    keyword: float = 0.5
    # What a message takes from a question just before it, and from any other message up to two away.
    answers: float = 0.6
    nearby: float = 0.3
    conversation: float = 0.3
    speaker: float = 0.6
    date: float = 0.5
    # A message of a few words seldom holds the answer.
    substance: float = 0.2


DEFAULT_WEIGHTS = Weights()
SEEDS = 30
INHERITED_RELEVANCE = 0.7
SUBSTANTIAL_CHARS = 200
# People tell of a thing in the days after it.
TOLD_WITHIN = timedelta(7)


class TurnSearch:
    def __init__(
        self, space: Space, retriever: Retriever, database: Database, weights: Weights = DEFAULT_WEIGHTS
    ) -> None:
        self._space, self._index, self._retriever = space, space.index, retriever
        self._database, self._weights = database, weights

    def search(
        self, text: str, limit: int, filters: Filters, withheld: Callable[[Source], bool], skip: tuple[str, int]
    ) -> list[Hit]:
        weights = self._weights
        among = selection(self._space, filters)
        if not self._space.count():
            return []
        speakers = self._speakers(text)
        # People address each other by name, so the name as a search word would find the wrong speaker.
        names = {word for name in speakers for word in words(name)}
        rest = re.sub(r"(\w+)(?:['’]s)?", lambda word: "" if fold(word[1]) in names else word[0], text)
        signals = self._retriever.gather(
            self._space, rest if content_words(rest) else text, (1, 1, 1), 2 * limit, among
        )
        own = {passage: signals.shares(passage, weights.keyword) for passage in signals.candidates}
        rows = self._rows(own)
        rows = {
            passage: row
            for passage, row in rows.items()
            if not (row["thread"] == skip[0] and row["position"] >= skip[1])
        }
        seeds = sorted(rows, key=lambda passage: -sum(own[passage].values()))[:SEEDS]
        nearby: dict[int, float] = defaultdict(float)
        prompted_by: dict[int, int] = {}
        for seed in seeds:
            for passage, share in self._neighbours(rows[seed]):
                if passage > seed:
                    prompted_by.setdefault(passage, seed)
                nearby[passage] = max(nearby[passage], share * sum(own[seed].values()))
        allowed = None if among is None else set(among)
        added = [passage for passage in nearby if passage not in own and (allowed is None or passage in allowed)]
        signals.measure(added)
        own |= {passage: signals.shares(passage, weights.keyword) for passage in added}
        rows |= {
            p: row
            for p, row in self._rows(added).items()
            if not (row["thread"] == skip[0] and row["position"] >= skip[1])
        }
        best_in: dict[str, float] = defaultdict(float)
        for passage, row in rows.items():
            best_in[row["thread"]] = max(best_in[row["thread"]], sum(own[passage].values()))
        period = named_period(text, date.today())
        for passage, row in rows.items():
            shares = own[passage]
            substance = weights.substance * min(len(row["text"]) / SUBSTANTIAL_CHARS, 1)
            shares["length"] = substance * min(2 * (sum(shares.values()) + nearby.get(passage, 0)), 1)
            shares["nearby messages"] = nearby.get(passage, 0) + weights.conversation * best_in[row["thread"]]
            shares["speaker"] = weights.speaker * (row["author"] in speakers)
            shares["date"] = weights.date * bool(
                period and str(period[0]) <= row["day"] <= str(period[1] + TOLD_WITHIN)
            )
        ranked = sorted(rows, key=lambda passage: (-sum(own[passage].values()), passage))
        hits = self._hits([(rows[passage], own[passage]) for passage in ranked], limit, withheld)
        relevance = signals.relevance([*hits, *(prompted_by[passage] for passage in hits if passage in prompted_by)])
        # An answer is about as relevant as its question, even if it shares no word with it.
        inherited = {passage: INHERITED_RELEVANCE * relevance[prompted_by.get(passage, passage)] for passage in hits}
        return [
            replace(hit, relevance=round(max(relevance[passage], inherited[passage]), 3))
            for passage, hit in hits.items()
        ]

    def _speakers(self, text: str) -> set[str]:
        names = self._index.column(
            "SELECT DISTINCT author FROM documents WHERE space = ? AND author != ''", self._space.name
        )
        asked = set(words(text))
        return {name for name in names if asked.intersection(words(name)[:1])}

    def _rows(self, passages: Iterable[int]) -> dict[int, sqlite3.Row]:
        rows = self._index.rows(
            f"""SELECT p.id, thread, position, author, day, text FROM passages p JOIN documents d ON d.id = document
            WHERE p.id {IN_LIST}""",
            as_list(passages),
        )
        return {row[0]: row for row in rows}

    def _neighbours(self, seed: sqlite3.Row) -> Iterator[tuple[int, float]]:
        weights, asks = self._weights, holds_question(seed["text"])
        for comparison, order, nearest in (
            (">", "ASC", weights.answers if asks else weights.nearby),
            ("<", "DESC", weights.nearby),
        ):
            found = self._index.column(
                f"""SELECT (SELECT min(id) FROM passages WHERE document = d.id) FROM documents d
                WHERE thread = ? AND position {comparison} ? ORDER BY position {order} LIMIT 2""",
                seed["thread"],
                seed["position"],
            )
            yield from (
                (passage, share) for passage, share in zip(found, (nearest, weights.nearby), strict=False) if passage
            )

    def _hits(
        self, ranked: list[tuple[sqlite3.Row, dict[str, float]]], limit: int, withheld: Callable[[Source], bool]
    ) -> dict[int, Hit]:
        """By passage. The user database has the last word on what may be shown, and one message gives one hit."""
        hits: dict[int, Hit] = {}
        seen = set()
        for row, shares in ranked:
            if len(hits) == limit:
                break
            message = None if row["position"] in seen else find_recallable(self._database, row["position"])
            if message is None or any(map(withheld, message.notes_drawn_on)):
                continue
            seen.add(message.id)
            hits[row[0]] = Hit(
                "turn",
                row["text"],
                **explained(shares),
                title=message.title,
                time=iso(message.time),
                id=str(message.id),
                conversation=message.conversation,
                source_id=message.source_id,
                role=message.role,
                author=message.author,
                outdated=message.outdated,
                drew_on=message.notes_drawn_on,
            )
        return hits
