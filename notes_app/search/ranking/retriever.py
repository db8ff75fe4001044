"""Finds the candidates for a query in one space, and gives their keyword and meaning signals and their relevance.

A score orders the hits of one search, and the best can be near 1 even if it is poor. Relevance compares between
queries and models: core/relevance.py has its cut-offs.
"""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import add
from typing import TYPE_CHECKING

from notes_app.core.errors import NotesError, Notify
from notes_app.core.relevance import MOST_BY_WORDS_ALONE, WHOLE_QUERY_HELD
from notes_app.core.text import well_formed
from notes_app.core.words import content_words
from notes_app.indexing.embedding.embedder import Embedder
from notes_app.indexing.embedding.manifest import Manifest
from notes_app.indexing.embedding.models import ENGLISH
from notes_app.indexing.space import Space
from notes_app.indexing.vectors.router import VectorRouter
from notes_app.indexing.vectors.store import Compared, compare
from notes_app.search.keywords import ColumnWeights, Query, coverage, keyword_scores, parse_query
from notes_app.search.spelling import corrected

if TYPE_CHECKING:
    from notes_app.indexing.embedding.encoder import Encoder, Matcher, Vectors

# A part of a query with fewer words is an item in a list, and not a question of its own.
FEWEST_WORDS = 3
# A query with more parts is prose, and is not split.
MOST_PARTS = 3
_NEXT_QUESTION = re.compile(
    r", and "
    r"|[?;] "
    r"| and (?=(?:what|how|why|where|when|which|who)\b)"  # a bare "and" only before a question word
)

# The candidate in this place scores 0, and the best scores 1.
LAST_SCORED_PLACE = 100
# Near words add at most this share of the range of cosines, which runs from unrelated text to identical text.
NEAR_WORDS = 0.25
# Scores span at least this share of that range, so that a tiny lead among alike candidates is not a full score.
NARROWEST_SCALE = 0.1

# What each signal adds to a score, by the name that a hit shows for it.
Shares = dict[str, float]

# Until a passage has its vector, this much of its keyword score stands in for its meaning.
KEYWORDS_FOR_MEANING = 0.7
# What holding the whole query adds to a passage's relevance.
COVERAGE_BONUS = 0.15

# A query is cut at this length. A pasted page says what it is about well before that.
MAX_QUERY_CHARS = 2000
# Each signal proposes more than is asked for, since the other signals will change the order.
CANDIDATES_PER_HIT = 2
# The vector of a question's part takes the rest of its weight from the whole question, which says what "it" stands for.
PART_WEIGHT = 0.7
# Keyword scores shrink to the share of the query that the leading matches hold, but not below LEAST_COVERAGE.
LEADING_MATCHES = 3
LEAST_COVERAGE = 0.25


def total(shares: Shares) -> float:
    return sum(shares.values())


class Meaning:
    """The meaning signal of one search: how close each passage is to the query, by vectors and by near words."""

    def __init__(
        self,
        space: Space,
        vectors: Sequence["Vectors"],
        model: Manifest,
        near_words: "Matcher | None",
        candidates: Iterable[int],
    ) -> None:
        """`vectors` has one for each part of the question. `model` made them, and may no longer be the index's."""
        self._space = space
        self._vectors = vectors
        self._model = model.fingerprint
        self._unrelated = model.unrelated
        self._near_words = near_words
        # Each measured passage's cosine with the part of the question that it is closest to.
        self.cosines: dict[int, float] = {}
        # That cosine, plus what near words add to it.
        self._likeness: dict[int, float] = {}
        self._head_starts: list[float] = []
        self._floor = 0.0
        self._scale = 1.0
        if found := compare(space, self._model, vectors, list(candidates)):
            self._level_the_parts(found)
            self._add(found)
            self._set_scale()

    def measure(self, passages: Iterable[int]) -> None:
        """Takes in passages that were found some other way. The scale stays as the candidates set it."""
        missing = [passage for passage in passages if passage not in self.cosines]
        if missing:
            self._add(compare(self._space, self._model, self._vectors, missing))

    def score(self, passage: int) -> float:
        """Returns 1 for the best candidate, and 0 from the hundredth down."""
        return max((self._likeness[passage] - self._floor) / self._scale, 0)

    def closeness(self, passage: int) -> float:
        """Returns 0 for unrelated text and 1 for the same text, whatever the other candidates are."""
        return _as_closeness(self.cosines[passage], self._unrelated)

    def _level_the_parts(self, found: list[Compared]) -> None:
        """The best passage for each part of a question counts as much as the best of all."""
        best_of_each_part = [max(column) for column in zip(*(each.cosines for each in found), strict=True)]
        best_of_all = max(best_of_each_part)
        self._head_starts = [best_of_all - best for best in best_of_each_part]

    def _add(self, found: list[Compared]) -> None:
        for each in found:
            # A passage is as close as it is to the part of the question that it suits best.
            cosine = max(map(add, each.cosines, self._head_starts))
            self.cosines[each.passage] = cosine
            self._likeness[each.passage] = cosine
        if self._near_words and found:
            matches = self._near_words([each.tokens for each in found]).tolist()
            for each, nearness in zip(found, matches, strict=True):
                self._likeness[each.passage] += NEAR_WORDS * (1 - self._unrelated) * nearness

    def _set_scale(self) -> None:
        """The scale runs from the best candidate down to the hundredth, or to unrelated text if there are fewer."""
        ranked = sorted(self._likeness.values(), reverse=True)
        if len(ranked) >= LAST_SCORED_PLACE:
            self._floor = ranked[LAST_SCORED_PLACE - 1]
        else:
            self._floor = min(self._unrelated, ranked[-1])
        self._scale = max(ranked[0] - self._floor, NARROWEST_SCALE * (1 - self._unrelated))


@dataclass(frozen=True)
class Signals:
    """The keyword and meaning signals of one search, each scaled from 0 to 1."""

    space: Space
    query: Query
    # The score of each passage that keywords found.
    keyword: dict[int, float]
    # There is no meaning signal while there is no model, or no candidate has a vector.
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
        """Relevance has one scale for all queries and models: 0 is unrelated, and 0.3 or so is worth reading."""
        held = coverage(self.space, self.query, passages)
        return {passage: round(self._relevance_of(passage, held[passage]), 3) for passage in passages}

    def _relevance_of(self, passage: int, held: float) -> float:
        if self.meaning is None or passage not in self.meaning.cosines:
            return min(held, MOST_BY_WORDS_ALONE)
        by_meaning = self.meaning.closeness(passage) + COVERAGE_BONUS * held
        # In a large folder any few common words stand together somewhere, so only the whole query counts alone.
        by_words = WHOLE_QUERY_HELD * held**2
        return min(max(by_meaning, by_words), 1)


class Retriever:
    """Any thread may search. All that the threads share is `last_asked`, which only `gather` writes, and a cache.

    Neither needs a lock: each value is replaced whole, and either of two racing writes will do.
    """

    def __init__(self, embedder: Embedder, router: VectorRouter, notify: Notify) -> None:
        self._embedder = embedder
        self._router = router
        self._notify = notify
        # When the last search began, by `time.monotonic`. Background embedding gives way while questions come in.
        self.last_asked = 0.0
        self._query_vectors: dict[tuple[str, str], Vectors] = {}

    def gather(
        self,
        space: Space,
        text: str,
        column_weights: ColumnWeights,
        limit: int,
        among: Sequence[int] | None = None,
        *,
        fix_spelling: bool = False,
        split: bool = False,
        near_words: bool = True,
    ) -> Signals:
        """`among` holds the only passages that may be found. `split` encodes the parts of a question apart."""
        self.last_asked = time.monotonic()
        text = well_formed(text[:MAX_QUERY_CHARS]).strip()
        encoder = self._encoder() if text and space.head else None
        depth = max(LAST_SCORED_PLACE, CANDIDATES_PER_HIT * limit)
        # One transaction takes the file locks once.
        with space.index.consistent():
            query = parse_query(space, text)
            if fix_spelling:
                respelt = corrected(space, query, lambda word: encoder is not None and encoder.knows(word))
                query = query if respelt == query.text else parse_query(space, respelt)
            scores = keyword_scores(space, query, column_weights, depth, among)
        full_score = max(scores.values(), default=1) or 1
        if encoder is None:
            return Signals(space, query, _scaled(scores, full_score), meaning=None)

        if scores:
            # The best match of one word in four is not a full keyword match, and meaning may know better.
            held = coverage(space, query, list(scores)[:LEADING_MATCHES])
            full_score /= max(*held.values(), LEAST_COVERAGE)
        vectors = _query_vectors(encoder, query.text, split)
        candidates = set(scores)
        for vector in vectors:
            candidates.update(self._router.search(space, vector, depth, among))
        matcher = None
        if near_words and encoder.near_words:
            matcher = encoder.near_words.matcher(query.text, query.rarity_of)
        meaning = Meaning(space, vectors, encoder.manifest, matcher, candidates)
        return Signals(space, query, _scaled(scores, full_score), meaning if meaning.cosines else None)

    def nearness(self, space: Space, text: str) -> Callable[[list[str]], list[float]]:
        """Returns a function that scores texts by their near words. With no model, all score alike."""
        encoder = self._encoder() if space.head else None
        near_words = encoder.near_words if encoder else None
        text = well_formed(text[:MAX_QUERY_CHARS])
        matcher = near_words.matcher(text, parse_query(space, text).rarity_of) if near_words else None
        if near_words is None or matcher is None:
            return lambda texts: [0.0] * len(texts)
        return lambda texts: matcher([near_words.tokens(each) for each in texts]).tolist()

    def closeness(self, queries: Sequence[str], text: str) -> float:
        """Compares with the nearest query by meaning alone, on the scale of relevance. With no model it gives 0."""
        encoder = self._encoder()
        if encoder is None:
            return 0
        # To the English model any two texts in another script are alike, so those must also share a word.
        if encoder.manifest.name == ENGLISH and 2 * sum(map(str.isascii, text)) < len(text):
            queries = [query for query in queries if content_words(query) & content_words(text)]
        vector = encoder.document(text[:MAX_QUERY_CHARS])
        cosines = (float(self._vector_of(encoder, query) @ vector) for query in queries)
        return max((_as_closeness(cosine, encoder.manifest.unrelated) for cosine in cosines), default=0)

    def best_closeness(self, space: Space, query: str, passages: Sequence[int]) -> float:
        """As `closeness`, for the nearest of these passages. It goes by their stored vectors."""
        encoder = self._encoder()
        if encoder is None:
            return 0
        found = compare(space, encoder.manifest.fingerprint, [self._vector_of(encoder, query)], passages)
        return max((_as_closeness(each.cosines[0], encoder.manifest.unrelated) for each in found), default=0)

    def _vector_of(self, encoder: "Encoder", query: str) -> "Vectors":
        """The queries of kept answers are compared with every edit, so their vectors are kept."""
        key = (encoder.manifest.fingerprint, query)
        if (vector := self._query_vectors.get(key)) is None:
            vector = self._query_vectors[key] = encoder.query(query[:MAX_QUERY_CHARS])
        return vector

    def _encoder(self) -> "Encoder | None":
        """A model that does not load leaves the search to keywords."""
        try:
            return self._embedder.encoder()
        except NotesError as error:
            self._notify(str(error))
            return None


def _as_closeness(cosine: float, unrelated: float) -> float:
    return (cosine - unrelated) / (1 - unrelated)


def _scaled(scores: dict[int, float], full_score: float) -> dict[int, float]:
    return {passage: score / full_score for passage, score in scores.items()}


def _query_vectors(encoder: "Encoder", text: str, split: bool) -> list["Vectors"]:
    """With `split`, each half of "What is X, and how does Y work?" gets a vector: one for both is near to neither."""
    whole = encoder.query(text)
    parts = [part for part in _NEXT_QUESTION.split(text) if len(part.split()) >= FEWEST_WORDS] if split else []
    if not 1 < len(parts) <= MOST_PARTS:
        return [whole]
    return [PART_WEIGHT * encoder.query(part) + (1 - PART_WEIGHT) * whole for part in parts]
