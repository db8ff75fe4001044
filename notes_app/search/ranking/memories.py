"""Ranks memories by relevance, then recency and importance."""

import time

from notes_app.core.hits import Filters, Hit, explained
from notes_app.core.times import iso
from notes_app.indexing.space import Space
from notes_app.memory.memory import Memory
from notes_app.memory.store import Memories
from notes_app.search.filter_sql import selection
from notes_app.search.keywords import ColumnWeights
from notes_app.search.ranking.retriever import Retriever, Shares, total
from notes_app.storage.database import IN_LIST, as_list

KEYWORD_WEIGHT = 0.3
# Many memories share a project or a tag, so those say less than a memory's own words.
COLUMN_WEIGHTS = ColumnWeights(context=0.7)
# Recency and importance multiply the match, so neither can boost a memory that does not match.
RECENCY_WEIGHT = 0.15
IMPORTANCE_WEIGHT = 0.15
HALF_LIFE_DAYS = 90
SECONDS_A_DAY = 86_400
LEAST_IMPORTANCE = 1
MOST_IMPORTANCE = 5


def memory_hit(memory: Memory, shares: Shares, relevance: float = 1) -> Hit:
    return Hit(
        "memory",
        memory.text,
        **explained(shares),
        relevance=relevance,
        time=iso(memory.created),
        since=memory.since,
        title=memory.kind,
        id=memory.id,
        author=memory.author,
        conversation=memory.conversation or "",
    )


class MemorySearch:
    def __init__(self, space: Space, retriever: Retriever, memories: Memories) -> None:
        self._space = space
        self._retriever = retriever
        self._memories = memories

    def search(self, text: str, limit: int, filters: Filters) -> list[Hit]:
        among = selection(self._space, filters)
        signals = self._retriever.gather(self._space, text, COLUMN_WEIGHTS, limit, among)
        passage_of = self._passages_by_memory(signals.candidates)
        relevance = signals.relevance(list(passage_of.values()))
        hits = []
        for memory in self._memories.by_ids(list(passage_of)):
            passage = passage_of[memory.id]
            shares = signals.shares(passage, KEYWORD_WEIGHT)
            match = total(shares)
            if memory.status == "active" and match:
                hits.append(memory_hit(memory, shares | _boosts(memory, match), relevance[passage]))
        hits.sort(key=lambda hit: (-hit.score, hit.id))
        return hits[:limit]

    def _passages_by_memory(self, passages: set[int]) -> dict[str, int]:
        rows = self._space.index.rows(
            f"SELECT key, p.id FROM passages p JOIN documents d ON d.id = document WHERE p.id {IN_LIST}",
            as_list(passages),
        )
        return {row["key"]: row["id"] for row in rows}


def _boosts(memory: Memory, match: float) -> Shares:
    age_in_days = max(time.time() - memory.created, 0) / SECONDS_A_DAY
    recency = 0.5 ** (age_in_days / HALF_LIFE_DAYS)
    importance = (memory.importance - LEAST_IMPORTANCE) / (MOST_IMPORTANCE - LEAST_IMPORTANCE)
    return {
        "recency": match * RECENCY_WEIGHT * recency,
        "importance": match * IMPORTANCE_WEIGHT * importance,
    }
