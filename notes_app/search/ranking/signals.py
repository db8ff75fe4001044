"""The keyword and meaning signals of one search, each scaled from 0 to 1, and the relevance that they imply."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from notes_app.core.relevance import WHOLE_QUERY_HELD
from notes_app.search.index.space import Space
from notes_app.search.keywords.bm25 import coverage
from notes_app.search.keywords.query import Query
from notes_app.search.ranking.meaning import Meaning

# What each signal adds to a score, by the name that a hit shows for it.
Shares = dict[str, float]

# Until a passage has its vector, this much of its keyword score stands in for its meaning.
KEYWORDS_FOR_MEANING = 0.7
# What holding the whole query adds to a passage's relevance.
COVERAGE_BONUS = 0.15


def total(shares: Shares) -> float:
    return sum(shares.values())


@dataclass(frozen=True)
class Signals:
    space: Space
    query: Query
    # By passage, for those that keywords found.
    keyword: dict[int, float]
    # None while there is no model, or no candidate has a vector.
    meaning: Meaning | None

    @property
    def candidates(self) -> set[int]:
        if self.meaning is None:
            return set(self.keyword)
        return self.keyword.keys() | self.meaning.cosines.keys()

    def measure(self, passages: Iterable[int]) -> None:
        """Adds the meaning signal for passages that were found some other way."""
        if self.meaning is not None:
            self.meaning.measure(passages)

    def shares(self, passage: int, keyword_weight: float) -> Shares:
        """Meaning has the weight that keywords leave."""
        keyword = self.keyword.get(passage, 0)
        by_words = keyword_weight * keyword
        if self.meaning is None:
            return {"keyword": by_words}
        meaning_weight = 1 - keyword_weight
        if passage not in self.meaning.cosines:
            stand_in = KEYWORDS_FOR_MEANING * keyword
            return {"keyword": by_words + meaning_weight * stand_in}
        return {"meaning": meaning_weight * self.meaning.score(passage), "keyword": by_words}

    def relevance(self, passages: Sequence[int]) -> dict[int, float]:
        """On one scale for all queries and models: 0 is unrelated, and 0.3 or so is worth reading."""
        held = coverage(self.space, self.query, passages)
        return {passage: round(self._relevance_of(passage, held[passage]), 3) for passage in passages}

    def _relevance_of(self, passage: int, held: float) -> float:
        if self.meaning is None or passage not in self.meaning.cosines:
            return min(held, 1)
        by_meaning = self.meaning.closeness(passage) + COVERAGE_BONUS * held
        # In a large folder any few common words stand together somewhere, so only the whole query counts alone.
        by_words = WHOLE_QUERY_HELD * held**2
        return min(max(by_meaning, by_words), 1)
