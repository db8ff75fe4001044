"""Finds the first or the latest time that something happened, among dated passages that all tell of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

from notes_app.core.hits import Filters, Hit
from notes_app.core.relevance import OF_THE_SAME_SERIES, STILL_RELEVANT, WHOLE_QUERY_HELD
from notes_app.search.questions.understanding import End, Understood
from notes_app.search.ranking.substance import with_substance

# A query, a limit and filters give the best passages, with no regard to time.
Search = Callable[[str, int, Filters], list[Hit]]
DEPTH = 100
# A series may be longer than the depth, so the search goes on beyond the end that it found, this many times.
MAX_STEPS = 3
# So many passages at the end are put first, and fewer for each single word.
PUT_FIRST = 3
PUT_FIRST_FOR_A_WORD = 2
MAX_WORDS = 4
CLOSEST_SHARE = 0.8
# A series counts only if one of so many best hits of the whole question is in it.
LEADING_HITS = 5
_ANY_DATE = date(1, 1, 2).isoformat()


@dataclass(frozen=True)
class Ends:
    search: Search
    end: End
    filters: Filters

    def passages(self, asked: Understood, ranked: list[Hit]) -> list[Hit]:
        """Those at the end, the outermost first. `ranked` is what the question found with no regard to time."""
        leading = {place_of(hit) for hit in ranked[:LEADING_HITS]}
        series = self._series(asked.subject, leading)
        chosen = series[:PUT_FIRST]
        # "Run" is in "the school run" too, so the end of those that match best comes as well.
        least_score = CLOSEST_SHARE * max((hit.score for hit in series), default=0)
        chosen += [hit for hit in series if hit.score >= least_score][:PUT_FIRST_FOR_A_WORD]
        # No entry may have all of "feedback from Ada", and each of her calls has one word of it.
        words = asked.subject.split()
        if 1 < len(words) <= MAX_WORDS and all(hit.relevance < WHOLE_QUERY_HELD for hit in series):
            chosen += [hit for word in words for hit in self._series(word, leading)[:PUT_FIRST_FOR_A_WORD]]
        distinct = {place_of(hit): replace(hit, why=(self.end, *hit.why)) for hit in chosen}
        return self._outermost_first(list(distinct.values()))

    def _series(self, query: str, leading: set[tuple[str, int]]) -> list[Hit]:
        filters = self.filters if self.filters.has_dates else replace(self.filters, after=_ANY_DATE)
        dated = with_substance(self.search(query, DEPTH, filters))
        least = max([STILL_RELEVANT, *(OF_THE_SAME_SERIES * hit.relevance for hit in dated)])
        found = [hit for hit in dated if hit.relevance >= least]
        if len({hit.time for hit in found}) < 2 or leading.isdisjoint(map(place_of, found)):
            return []
        series = {place_of(hit): hit for hit in found}
        for _ in range(MAX_STEPS):
            if len(found) < DEPTH // 2:
                break
            outermost = _as_a_day(self._outermost_first(found)[0].time)
            beyond = replace(filters, after=outermost) if self.end == "latest" else replace(filters, before=outermost)
            found = [hit for hit in with_substance(self.search(query, DEPTH, beyond)) if hit.relevance >= least]
            series |= {place_of(hit): hit for hit in found}
        return self._outermost_first(list(series.values()))

    def _outermost_first(self, hits: list[Hit]) -> list[Hit]:
        return sorted(hits, key=lambda hit: hit.time, reverse=self.end == "latest")


def _as_a_day(time: str) -> str:
    """A month stands for its first day."""
    return f"{time}-01"[: len(_ANY_DATE)]


def place_of(hit: Hit) -> tuple[str, int]:
    return hit.label, hit.lines[0]
