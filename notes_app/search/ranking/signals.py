"""Gathers the keyword and meaning signals for a query, each scaled from 0 to 1."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import add
from typing import TYPE_CHECKING

from notes_app.core.errors import NotesError, Notify
from notes_app.core.text import well_formed
from notes_app.search.embedding.embedder import Embedder
from notes_app.search.index.database import Space
from notes_app.search.keywords.bm25 import Query, coverage, keyword_scores, parse_query
from notes_app.search.keywords.spelling import corrected
from notes_app.search.keywords.terms import question_parts
from notes_app.search.vectors.router import VectorRouter, cosines, stored_tokens

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Vectors
    from notes_app.search.embedding.token_matching import Matcher

CANDIDATES = 100
MAX_QUERY_CHARS = 2000
PART_WEIGHT = 0.7
LEAST_COVERAGE = 0.25
# What near words can add to a cosine, as a share of the range above unrelated text.
NEAR_WORDS = 0.25


@dataclass
class Signals:
    space: Space
    query: Query
    keyword: dict[int, float]
    vectors: Sequence["Vectors"] = ()
    _offsets: Sequence[float] = ()
    unrelated: float = 0
    cosine: dict[int, float] = field(default_factory=dict)
    near_words: "Matcher | None" = None
    # The cosine, and what near words add to it.
    _likeness: dict[int, float] = field(default_factory=dict)
    _floor: float = 0
    _range: float = 1

    @property
    def candidates(self) -> set[int]:
        return self.keyword.keys() | self.cosine.keys()

    def start(self, vectors: Sequence["Vectors"], passages: set[int]) -> None:
        """Meaning runs from the best candidate down to the hundredth, or to unrelated text if there are fewer."""
        found = cosines(self.space, vectors, list(passages))
        if not found:
            return
        # The best passage for each part of a question counts as much as the best of all.
        bests = [max(column) for column in zip(*found.values(), strict=True)]
        self.vectors, self._offsets = vectors, [max(bests) - best for best in bests]
        self._add(found)
        ranked = sorted(self._likeness.values(), reverse=True)
        self._floor = ranked[CANDIDATES - 1] if len(ranked) >= CANDIDATES else min(self.unrelated, ranked[-1])
        self._range = max(ranked[0] - self._floor, 0.1 * (1 - self.unrelated))

    def measure(self, passages: Iterable[int]) -> None:
        """Adds the meaning signal for passages that were found some other way."""
        if self.vectors and (missing := [passage for passage in passages if passage not in self.cosine]):
            self._add(cosines(self.space, self.vectors, missing))

    def _add(self, found: dict[int, list[float]]) -> None:
        self.cosine.update((passage, max(map(add, values, self._offsets))) for passage, values in found.items())
        self._likeness.update((passage, self.cosine[passage]) for passage in found)
        if self.near_words and (tokens := stored_tokens(self.space, list(found))):
            for passage, nearness in zip(tokens, self.near_words(list(tokens.values())).tolist(), strict=True):
                self._likeness[passage] += NEAR_WORDS * (1 - self.unrelated) * nearness

    def meaning(self, passage: int) -> float:
        """Below zero for a passage that only its words brought in. Without a vector yet, they stand in for it."""
        if passage not in self.cosine:
            return 0.7 * self.keyword.get(passage, 0) if self.cosine else 0
        return (self._likeness[passage] - self._floor) / self._range

    def shares(self, passage: int, keyword_weight: float) -> dict[str, float]:
        words, meaning = (
            keyword_weight * self.keyword.get(passage, 0),
            (1 - keyword_weight) * max(self.meaning(passage), 0),
        )
        return {"meaning": meaning, "keyword": words} if passage in self.cosine else {"keyword": words + meaning}

    def relevance(self, passages: Sequence[int]) -> dict[int, float]:
        """On one scale for all queries and models: 0 is unrelated, and 0.3 or so is worth reading."""
        held = coverage(self.space, self.query, passages)
        result = {}
        for passage in passages:
            closeness = (self.cosine.get(passage, self.unrelated) - self.unrelated) / (1 - self.unrelated)
            # In a large folder any few common words stand together somewhere, so only the whole query counts alone.
            by_words = held[passage] if passage not in self.cosine else 0.55 * held[passage] ** 2
            result[passage] = round(min(max(closeness + 0.15 * held[passage], by_words, 0), 1), 3)
        return result


class Retriever:
    def __init__(self, embedder: Embedder, nearest: VectorRouter, notify: Notify) -> None:
        self._embedder, self._nearest, self._notify = embedder, nearest, notify
        # Background embedding gives way while questions are coming in.
        self.last_asked = 0.0

    def gather(
        self,
        space: Space,
        text: str,
        column_weights: tuple[float, float, float],
        limit: int,
        among: Sequence[int] | None = None,
        *,
        fix_spelling: bool = False,
        split: bool = False,
        near_words: bool = True,
    ) -> Signals:
        self.last_asked = time.monotonic()
        text = well_formed(text[:MAX_QUERY_CHARS]).strip()
        try:
            encoder = self._embedder.encoder() if text and space.head else None
        except NotesError as error:
            self._notify(str(error))
            encoder = None
        query = parse_query(space, text)
        if fix_spelling and (fixed := corrected(space, query, encoder.knows if encoder else lambda _: False)) != text:
            query = parse_query(space, fixed)
        depth = max(CANDIDATES, 2 * limit)
        scores = keyword_scores(space, query, column_weights, depth, among)
        best = max(scores.values(), default=1) or 1
        if scores and encoder:
            # The best match of one word in four is not a full keyword match.
            best /= max(*coverage(space, query, list(scores)[:3]).values(), LEAST_COVERAGE)
        signals = Signals(space, query, {passage: score / best for passage, score in scores.items()})
        if encoder:
            whole = encoder.query(query.text)
            parts = question_parts(query.text) if split else []
            # Each part keeps a little of the whole, for what its "it" stands for.
            vectors = [PART_WEIGHT * encoder.query(part) + (1 - PART_WEIGHT) * whole for part in parts] or [whole]
            signals.unrelated = encoder.manifest.unrelated
            if near_words and encoder.near_words:
                signals.near_words = encoder.near_words.matcher(query.text, query.rarity_of)
            signals.start(
                vectors,
                {*scores, *(p for vector in vectors for p in self._nearest.search(space, vector, depth, among))},
            )
        return signals
