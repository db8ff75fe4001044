"""Ranks notes for a query that says when: in a period, or the first or the latest time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

from notes_app.core.hits import Filters, Hit, explained
from notes_app.core.period import within
from notes_app.core.relevance import (
    CLEAR_BY_MEANING,
    CLEARLY_BETTER,
    OF_THE_SAME_SERIES,
    RELEVANT,
    STILL_RELEVANT,
)
from notes_app.core.text import fold
from notes_app.core.words import words
from notes_app.search.catalog import Catalog
from notes_app.search.questions.understanding import End, Understood
from notes_app.search.ranking.substance import with_substance

# A search takes a query, a limit and filters, and gives the best passages with no regard to time.
Search = Callable[[str, int, Filters], list[Hit]]
# A series is the dated passages that all tell of one thing. Each search for one fetches this many.
DEPTH = 100
# A series may be longer than the depth, so the search goes on beyond the end that it found, this many times.
MAX_STEPS = 3
# This many passages from the end of the series are put first.
PUT_FIRST = 4
# A series counts only if it holds one of this many best hits for the whole question.
LEADING_HITS = 5
_ANY_DATE = date(1, 1, 2).isoformat()

# At most this many passages from outside a period may join those within it.
MAX_FROM_OUTSIDE = 4


@dataclass(frozen=True)
class InPeriod:
    # Passages of the period that are about the subject, the best first.
    matching: list[Hit]
    # The period's passages that come nearest to the subject, however far that is.
    nearest: list[Hit]
    # All the period's passages, by date. The list is filled only if nothing matches, or there is no subject.
    everything: list[Hit]
    # Passages from outside the period that may hold the answer all the same.
    outside: list[Hit]


@dataclass(frozen=True)
class TimeRanking:
    catalog: Catalog
    search: Search

    def as_meant(self, asked: Understood, filters: Filters) -> Understood:
        """Dates among the filters overrule those in the words. "In 1984" is a period only if a note is from then."""
        if asked.period is None:
            return asked
        if filters.has_dates or (asked.about_edits and filters.modified_after):
            return asked.without_period()
        if asked.is_doubtful and not asked.about_edits and not self.catalog.any_passes(within(asked.period, filters)):
            return asked.without_period()
        return asked

    def ranked(self, asked: Understood, limit: int, filters: Filters) -> list[Hit]:
        if asked.period is None:
            return self._favouring_the_end(asked, self.search(asked.text, limit, filters), filters)[:limit]
        found = self.in_period(asked, limit, filters)
        if found.matching or not asked.subject:
            hits = found.matching + with_substance(found.everything) + found.outside
        else:
            hits = sorted(found.nearest + found.outside, key=lambda hit: -hit.relevance)
        if len(words(asked.text)) == 1:
            # "Friday" alone may as well be looked for as a word.
            places = set(map(place_of, hits))
            by_the_word = [hit for hit in self.search(asked.text, limit, filters) if "keyword" in hit.why]
            hits += [hit for hit in by_the_word if place_of(hit) not in places]
        return _with_falling_scores(hits[:limit])

    def in_period(self, asked: Understood, limit: int, filters: Filters) -> InPeriod:
        assert asked.period
        inside = within(asked.period, filters, by_modification=asked.about_edits)
        nearest = with_substance(self.search(asked.subject, limit, inside)) if asked.subject else []
        matching = self._matching(asked, nearest, inside)
        everything = (
            [] if matching else self.catalog.passages(inside, "modified then" if asked.about_edits else "in the period")
        )
        if asked.about_edits:
            newest_first = sorted(everything, key=lambda hit: hit.modified, reverse=True)
            return InPeriod(matching, nearest, newest_first, outside=[])
        if not everything and not asked.subject:
            # People who date no notes still mean something by "last week".
            edited = self.catalog.passages(within(asked.period, filters, by_modification=True), "modified then")
            everything = [hit for hit in edited if not hit.time]
        return InPeriod(matching, nearest, everything, self._outside(asked, matching, limit, filters))

    def _matching(self, asked: Understood, nearest: list[Hit], inside: Filters) -> list[Hit]:
        """Returns nothing unless some passage is clearly about the subject. Any diary is a little like "weekly"."""
        if not any(hit.relevance >= (RELEVANT if "keyword" in hit.why else CLEAR_BY_MEANING) for hit in nearest):
            return []
        least = max(STILL_RELEVANT, OF_THE_SAME_SERIES * max(hit.relevance for hit in nearest))
        close = [hit for hit in nearest if hit.relevance >= least or "keyword" in hit.why]
        return [replace(hit, why=(*hit.why, "date")) for hit in self._favouring_the_end(asked, close, inside)]

    def _outside(self, asked: Understood, matching: list[Hit], limit: int, filters: Filters) -> list[Hit]:
        """A note may be undated, or tell of a time other than its own: a plan for next week, a war in March 1918."""
        assert asked.period
        period = asked.period
        if not asked.subject and asked.is_relative:
            return []
        query = asked.subject if asked.is_relative else asked.text
        hits = [hit for hit in self.search(query, limit, filters) if not period.holds(hit.time)]
        if not matching and asked.subject:
            return hits
        best_within = max((hit.relevance for hit in matching), default=0)

        def may_hold_the_answer(hit: Hit) -> bool:
            if not asked.is_relative and _speaks_of(hit, asked.period_words):
                return True
            return bool(matching) and hit.relevance >= best_within + (CLEARLY_BETTER if hit.time else 0)

        return [hit for hit in hits if hit.relevance >= RELEVANT and may_hold_the_answer(hit)][:MAX_FROM_OUTSIDE]

    def _favouring_the_end(self, asked: Understood, hits: list[Hit], filters: Filters) -> list[Hit]:
        """Of dated passages that match about as well as the best, those at the end that is asked for come first."""
        if asked.end is None or not hits:
            return hits
        first = _Ends(self.search, asked.end, filters).passages(asked, hits)
        places = set(map(place_of, first))
        return _with_falling_scores(first + [hit for hit in hits if place_of(hit) not in places])


@dataclass(frozen=True)
class _Ends:
    """Finds the first or the latest time that something happened, among dated passages that all tell of it."""

    search: Search
    end: End
    filters: Filters

    def passages(self, asked: Understood, ranked: list[Hit]) -> list[Hit]:
        """Returns the passages at the wanted end, outermost first. `ranked` is the result with no regard to time."""
        leading = {place_of(hit) for hit in ranked[:LEADING_HITS]}
        series = self._series(asked.subject, leading)
        return [replace(hit, why=(self.end, *hit.why)) for hit in series[:PUT_FIRST]]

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


def place_of(hit: Hit) -> tuple[str, int]:
    return hit.label, hit.lines[0]


def _as_a_day(time: str) -> str:
    """A month stands for its first day."""
    return f"{time}-01"[: len(_ANY_DATE)]


def _speaks_of(hit: Hit, period_words: str) -> bool:
    """Whether the hit's text has the period's names and numbers. Its first line may be just another entry's date."""
    text = fold(hit.text.partition("\n")[2] if hit.time else hit.text)
    held = set(words(text))
    telling = [word for word in words(period_words) if len(word) > 3 or word.isdecimal()]
    return bool(telling) and all(word in held for word in telling)


def _with_falling_scores(hits: list[Hit]) -> list[Hit]:
    """A passage that time has moved up gains, as a share named "date", what it takes to stand there."""
    raised: list[Hit] = []
    for hit in reversed(hits):
        least = raised[-1].score if raised else 0
        if not hit.shares:
            hit = replace(hit, score=max(least, 1))
        elif hit.score < least:
            shares = hit.shares | {"date": hit.shares.get("date", 0) + least - hit.score}
            why = hit.why if "date" in hit.why else (*hit.why, "date")
            hit = replace(hit, score=least, shares=explained(shares)["shares"], why=why)
        raised.append(hit)
    return raised[::-1]
