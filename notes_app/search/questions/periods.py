"""The one period that a question is about: a date that it names, a range between two, or all since or before one."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from notes_app.core.period import Period, around
from notes_app.notes.date_words import MONTHS
from notes_app.search.questions.dates_named import Named, Viewpoint, dates_named
from notes_app.search.questions.lexicon import UNSPACED_LANGUAGES
from notes_app.search.questions.translation import UNKNOWN, Translation, Word

_PREPOSITIONS = ("in", "of", "from", "between", "since", "before", "ago", "after", "until")
_POSTPOSITIONS = ("onward", "ago", "later", "up-to-then")
_THIRDS = ("early", "mid", "late")
_WEEKS = ("earliest week of", "past week of", "last week of", "week-1 of")
_LOOKED_FOR_WITHIN = {"weekday": "week", "month": "year", "day": "month"}
_CONNECTORS = ("to", "and", "until", "onward")
# Unless the question looks back, a day that is only so far ahead is this year's.
_SOON = timedelta(days=31)


@dataclass(frozen=True)
class PeriodNamed:
    period: Period
    # The part of the question that names it.
    start: int
    end: int
    # It is a year alone, or a month with no preposition, and may be an ordinary word after all.
    is_doubtful: bool
    is_relative: bool


@dataclass(frozen=True)
class _Placed:
    """A date among a question's meanings. `end` is not included."""

    named: Named
    start: int
    end: int


def period_in(translation: Translation, today: date, near: Period | None = None) -> PeriodNamed | None:
    """Several dates give the period that covers them all."""
    # One word may have several meanings, as 上周三 has.
    words = [Word(word.start, word.end, meaning) for word in translation.words for meaning in word.meaning.split()]
    meanings = [word.meaning for word in words]
    dates = _dates_meant(meanings, is_unspaced=translation.language in UNSPACED_LANGUAGES)
    if not dates:
        return None
    start, end, part = _with_part(meanings, dates)
    before = _meaning_at(meanings, start - 1)
    after = _meaning_at(meanings, end)
    try:
        period = _covering([each.named for each in dates], _viewpoint(meanings, today, dates[0].named))
        if near and len(dates) == 1:
            period = _near(near, dates[0].named, today) or period
        if len(dates) == 1 and not dates[0].named.is_range:
            period = _opened(_part_of(period, part), before, after, today)
    except (ValueError, OverflowError):
        return None
    is_a_month_by_its_preposition = before in _PREPOSITIONS and before != "of" and not dates[0].named.is_year
    return PeriodNamed(
        period,
        words[start - 1 if before in _PREPOSITIONS else start].start,
        words[end if after in _POSTPOSITIONS else end - 1].end,
        is_doubtful=all(each.named.is_bare for each in dates) and not is_a_month_by_its_preposition,
        is_relative=all(each.named.is_relative for each in dates),
    )


def _with_part(meanings: list[str], dates: list[_Placed]) -> tuple[int, int, str]:
    """The start and the end of the dates together with words such as "early" or "the first week of", and those."""
    start = dates[0].start
    end = dates[-1].end
    for part in (*_THIRDS, *_WEEKS):
        length = len(part.split())
        if start >= length and meanings[start - length : start] == part.split():
            return start - length, end, part
    if (part := _meaning_at(meanings, end)) in _THIRDS and meanings[end - 1] in MONTHS and end == start + 1:
        return start, end + 1, part
    return start, end, ""


def _part_of(period: Period, part: str) -> Period:
    days = (period.last - period.first).days + 1
    if not part or days < len(_THIRDS):
        return period
    length = timedelta(min(7, days) - 1 if part in _WEEKS else math.ceil(days / 3))
    if part in ("early", "earliest week of"):
        return Period(period.first, period.first + length)
    first = period.first + timedelta(days // 3) if part == "mid" else period.last - length
    return Period(first, first + length)


def _meaning_at(meanings: list[str], at: int) -> str:
    return meanings[at] if 0 <= at < len(meanings) else ""


def _dates_meant(meanings: list[str], *, is_unspaced: bool) -> list[_Placed]:
    line = f" {' '.join(meanings)} "
    dates: list[_Placed] = []
    for named in dates_named(line):
        start = line.count(" ", 0, named.found.start()) - 1
        placed = _Placed(named, start, start + len(named.found[0].split()))
        before = _meaning_at(meanings, start - 1)
        if before == "every":
            continue
        goes_on = bool(dates) and dates[-1].end == start - 1 and before in _CONNECTORS
        is_marked = is_unspaced and not named.found[0].isdecimal()
        # "Of 1984" is a book more often than a year.
        is_introduced = before in _PREPOSITIONS + _THIRDS and not (before == "of" and named.states_year)
        is_all_that_is_asked = UNKNOWN not in meanings and len(meanings) > 1
        is_one_of_two = (
            _meaning_at(meanings, placed.end) in _CONNECTORS and _meaning_at(meanings, placed.end + 1) in MONTHS
        )
        if not named.is_bare or goes_on or is_one_of_two or is_marked or is_introduced or is_all_that_is_asked:
            dates.append(placed)
    return dates


def _viewpoint(meanings: list[str], today: date, named: Named) -> Viewpoint:
    looks_back = "did" in meanings
    if not looks_back and ("will" in meanings or "due" in meanings):
        return Viewpoint(today, today, ahead=True)
    names_a_day_and_month = {"day", "month"} <= named.found.groupdict().keys()
    return Viewpoint(today, today + _SOON if names_a_day_and_month and not looks_back else today)


def _near(near: Period, named: Named, today: date) -> Period | None:
    """A weekday in the same week, a day in the same month, or a month in the same year, unless that is still ahead."""
    parts = named.found.groupdict()
    unit = next((unit for part, unit in _LOOKED_FOR_WITHIN.items() if parts.get(part)), None)
    if unit is None or near.first == date.min:
        return None
    period = named.period(Viewpoint(today, around(near.first, unit).first, ahead=True))
    return period if period.first <= max(today, near.last) else None


def _covering(dates: list[Named], viewpoint: Viewpoint) -> Period:
    """In "from March to May" both are of one year, which either of them may state."""
    first, *others = dates
    today = viewpoint.today
    if others and others[-1].states_year:
        viewpoint = Viewpoint(today, others[-1].period(viewpoint).last)
    opening = first.period(viewpoint)
    periods = [opening, *(other.period(Viewpoint(today, opening.first, ahead=True)) for other in others)]
    return Period(min(period.first for period in periods), max(period.last for period in periods))


def _opened(period: Period, before: str, after: str, today: date) -> Period:
    if before == "since" or after == "onward":
        return Period(period.first, max(today, period.last))
    if before == "after" or after == "later":
        return Period(period.last + timedelta(1), date.max)
    if before in ("before", "ago") or after == "ago":
        return Period(date.min, period.first - timedelta(1))
    if before == "until" or after == "up-to-then":
        return Period(date.min, period.last)
    return period
