"""Ranks memories by relevance, then recency and importance."""

import time
from typing import Any

from notes_app.core.hits import Filters, Hit, explained
from notes_app.core.times import iso
from notes_app.memory.memory import Memory
from notes_app.memory.store import Memories
from notes_app.search.index.catalog import selection
from notes_app.search.index.database import Space
from notes_app.search.ranking.signals import Retriever
from notes_app.storage.database import IN_LIST, as_list

KEYWORD_WEIGHT = 0.3
# Both multiply relevance, so neither can lift a memory that has none.
RECENCY_WEIGHT, IMPORTANCE_WEIGHT = 0.15, 0.15
HALF_LIFE_DAYS = 90


def memory_hit(memory: Memory, shares: dict[str, float], relevance: float = 1) -> Hit:
    details: dict[str, Any] = {"id": memory.id, "author": memory.author, "conversation": memory.conversation or ""}
    return Hit(
        "memory",
        memory.text,
        **explained(shares),
        relevance=relevance,
        time=iso(memory.created),
        title=memory.kind,
        **details,
    )


class MemorySearch:
    def __init__(self, space: Space, retriever: Retriever, memories: Memories) -> None:
        self._space, self._retriever, self._memories = space, retriever, memories

    def search(self, text: str, limit: int, filters: Filters) -> list[Hit]:
        signals = self._retriever.gather(self._space, text, (1, 0.7, 1), limit, selection(self._space, filters))
        rows = self._space.index.rows(
            f"SELECT key, p.id FROM passages p JOIN documents d ON d.id = document WHERE p.id {IN_LIST}",
            as_list(signals.candidates),
        )
        passage_of = {row[0]: row[1] for row in rows}
        relevance = signals.relevance(list(passage_of.values()))
        hits = []
        for memory in self._memories.by_ids(list(passage_of)):
            passage = passage_of[memory.id]
            shares = signals.shares(passage, KEYWORD_WEIGHT)
            found = sum(shares.values())
            if memory.status == "active" and found:
                days = max(time.time() - memory.created, 0) / 86_400
                shares["recency"] = found * RECENCY_WEIGHT * 0.5 ** (days / HALF_LIFE_DAYS)
                shares["importance"] = found * IMPORTANCE_WEIGHT * (memory.importance - 1) / 4
                hits.append(memory_hit(memory, shares, relevance[passage]))
        return sorted(hits, key=lambda hit: (-hit.score, hit.id))[:limit]
