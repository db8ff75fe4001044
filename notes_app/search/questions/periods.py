"""The period that a question is about: the dates that it names, a range between two, or all since or before one."""

import math
import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

from notes_app.core.period import Period, around, shifted, week_from
from notes_app.formats.dates import MONTHS, WEEKDAYS
from notes_app.search.questions.dates_named import Named, Viewpoint, dates_named
from notes_app.search.questions.translation import UNKNOWN, UNSPACED_LANGUAGES, Translation, Word

_PREPOSITIONS = ("in", "of", "from", "between", "since", "before", "ago", "after", "until")
_POSTPOSITIONS = ("onward", "ago", "later", "up-to-then")
HALVES = ("first-half", "second-half")
_THIRDS = ("early", "mid", "late")
_WEEKS = ("earliest week of", "past week of", "last week of", "week-1 of")
_PARTS = (*_THIRDS, *_WEEKS, *HALVES, *(f"{half} of" for half in HALVES))
# These words beside a day name a whole week. Each value is how many weeks after the day's own that week lies.
_CALENDAR_WEEKS = {"week of": 0, "week from": 0, "week in": 0, "week": 0, "week before": -1, "week after": 1}
_WEEKS_FROM = ("week-from", "week-from in", "onward week")
_WEEKS_TO = ("week-to", "week-to in", "week to", "up-to-then week")
# Each value is the number of days from the named day to a day in the ISO week of the weekend that is meant.
_WEEKENDS = {"weekend of": 0, "weekend from": 0, "weekend": 0, "weekend before": -7, "weekend after": 2}
_BEFORE_A_DAY = (*_CALENDAR_WEEKS, *_WEEKENDS, *_WEEKS_FROM, *_WEEKS_TO)
_AFTER_A_DAY = ("week", "weekend", "onward week", "up-to-then week")
_LOOKED_FOR_WITHIN = {"weekday": "week", "month": "year", "day": "month"}
_CONNECTORS = ("to", "and", "until", "onward")
# Any of these between two dates makes a range of them.
_RANGE_WORDS = {"to", "until", "onward", "before", "ago"}
# This matches "and the week before" after a date. "The week before the wedding" is not counted from that date.
_NEIGHBOUR = re.compile(
    rf"(?:and|to|\.) (?:in )?(?P<unit>day|week|month|quarter|year) (?P<side>before|after)(?! {UNKNOWN})"
)
_PREVIOUS = re.compile(r"(?:last )?(?P<unit>week|month|quarter|year)(?:-1)?")
# Unless the question looks back, a day and month up to this far ahead are taken to be the coming ones.
_SOON = timedelta(days=31)


@dataclass(frozen=True)
class PeriodNamed:
    period: Period
    # The span of the question that names the period.
    start: int
    end: int
    # The period is a year alone, or a month with no preposition, and may be an ordinary word after all.
    is_doubtful: bool
    is_relative: bool


@dataclass(frozen=True)
class _Placed:
    """A date among a question's meanings. `end` is not included."""

    named: Named
    start: int
    end: int
    # The words that narrow or widen the date, such as "early" or "week of". `start` and `end` include them.
    modifier: str = ""

    def period(self, viewpoint: Viewpoint) -> Period:
        period = self.named.period(viewpoint)
        if not self.modifier or self.named.is_range:
            return period
        return _part_of(period, self.modifier) if self.modifier in _PARTS else _week_of(period.first, self.modifier)


def period_in(translation: Translation, today: date, near: Period | None = None) -> PeriodNamed | None:
    # One word may have several meanings, as 上周三 has.
    words = [Word(word.start, word.end, meaning) for word in translation.words for meaning in word.meaning.split()]
    meanings = [word.meaning for word in words]
    dates = _dates_meant(meanings, is_unspaced=translation.language in UNSPACED_LANGUAGES)
    if not dates:
        return None
    first = dates[0]
    start, end = first.start, dates[-1].end
    before = _meaning_at(meanings, start - 1)
    after = _meaning_at(meanings, end)
    viewpoint = _viewpoint(meanings, today, first.named)
    try:
        if len(dates) == 1 and not first.named.is_range:
            period = _opened((near and _near(near, first, today)) or first.period(viewpoint), before, after, today)
        else:
            period = _together(_ranges(dates, words, translation), meanings, viewpoint)
        if neighbour := _NEIGHBOUR.match(" ".join(meanings[end:])):
            unit = neighbour["unit"]
            day = shifted(period.first, unit, -1) if neighbour["side"] == "before" else shifted(period.last, unit, 1)
            period = Period.union([*(period.parts or [period]), around(day, unit)])
            end += len(neighbour[0].split())
    except (ValueError, OverflowError):
        return None
    is_a_month_by_its_preposition = before in _PREPOSITIONS and before != "of" and not first.named.is_year
    return PeriodNamed(
        period,
        words[start - 1 if before in _PREPOSITIONS else start].start,
        words[end if after in _POSTPOSITIONS else end - 1].end,
        is_doubtful=all(each.named.is_bare for each in dates) and not is_a_month_by_its_preposition,
        is_relative=all(each.named.is_relative for each in dates),
    )


def _meaning_at(meanings: list[str], at: int) -> str:
    return meanings[at] if 0 <= at < len(meanings) else ""


def _dates_meant(meanings: list[str], *, is_unspaced: bool) -> list[_Placed]:
    line = f" {' '.join(meanings)} "
    found = []
    for named in dates_named(line):
        start = line.count(" ", 0, named.found.start()) - 1
        found.append(_Placed(named, start, start + len(named.found[0].split())))
    is_all_that_is_asked = UNKNOWN not in meanings and len(meanings) > 1
    are_compared = "compare" in meanings and len(found) > 1
    dates: list[_Placed] = []
    for at, bare in enumerate(found):
        named = bare.named
        room = range(dates[-1].end if dates else 0, found[at + 1].start if at + 1 < len(found) else len(meanings))
        placed = _with_modifier(bare, meanings, room)
        before = _meaning_at(meanings, placed.start - 1)
        if before == "every":
            continue
        # "A Friday in March" is some day of March.
        is_vague = bool(dates) and dates[-1].named.found[0] in WEEKDAYS and not named.is_day
        if is_vague and meanings[room.start : placed.start] in (["in"], ["of"]):
            dates.pop()
        # A list has commas, which have no meaning here.
        goes_on = bool(dates) and meanings[room.start : placed.start] in ([], *([word] for word in _CONNECTORS))
        is_marked = is_unspaced and not named.found[0].isdecimal()
        # "Of 1984" is a book more often than a year.
        is_introduced = before in _PREPOSITIONS and not (before == "of" and named.is_year)
        is_one_of_two = (
            _meaning_at(meanings, placed.end) in _CONNECTORS and _meaning_at(meanings, placed.end + 1) in MONTHS
        )
        is_surely_a_date = not named.is_bare or placed.start < bare.start or is_marked or is_introduced
        if is_surely_a_date or goes_on or is_one_of_two or are_compared or is_all_that_is_asked:
            dates.append(placed)
    return dates


def _with_modifier(placed: _Placed, meanings: list[str], room: range) -> _Placed:
    """`room` is where no other date stands."""
    start, end = placed.start, placed.end
    is_day = placed.named.is_day
    for modifier in _BEFORE_A_DAY if is_day else _PARTS:
        opening = start - len(modifier.split())
        # "A week from Friday" is a day.
        is_counted = is_day and _meaning_at(meanings, opening - 1).isdecimal()
        if opening in room and meanings[opening:start] == modifier.split() and not is_counted:
            return replace(placed, start=opening, modifier=modifier)
    is_month = meanings[end - 1] in MONTHS
    for modifier in _AFTER_A_DAY if is_day else (*_THIRDS, *HALVES) if is_month else ():
        closing = end + len(modifier.split())
        if closing - 1 in room and meanings[end:closing] == modifier.split():
            return replace(placed, end=closing, modifier=modifier)
    return placed


def _part_of(period: Period, part: str) -> Period:
    if period.days < len(_THIRDS):
        return period
    if part.startswith(HALVES):
        middle = period.first + timedelta(period.days // 2)
        return Period(period.first, middle - timedelta(1)) if part.startswith("first") else Period(middle, period.last)
    length = timedelta(min(7, period.days) - 1 if part in _WEEKS else math.ceil(period.days / 3))
    if part in ("early", "earliest week of"):
        return Period(period.first, period.first + length)
    first = period.first + timedelta(period.days // 3) if part == "mid" else period.last - length
    return Period(first, first + length)


def _week_of(day: date, modifier: str) -> Period:
    if modifier in _WEEKENDS:
        return around(day + timedelta(_WEEKENDS[modifier]), "weekend")
    if modifier in _CALENDAR_WEEKS:
        return around(shifted(day, "week", _CALENDAR_WEEKS[modifier]), "week")
    return week_from(day if modifier in _WEEKS_FROM else day - timedelta(6))


def _viewpoint(meanings: list[str], today: date, named: Named) -> Viewpoint:
    looks_back = "did" in meanings
    if not looks_back and ("will" in meanings or "due" in meanings):
        return Viewpoint(today, today, ahead=True)
    names_a_day_and_month = {"day", "month"} <= named.found.groupdict().keys()
    return Viewpoint(today, today + _SOON if names_a_day_and_month and not looks_back else today)


def _near(near: Period, placed: _Placed, today: date) -> Period | None:
    """Resolves a weekday in the week of `near`, a day in its month or a month in its year, unless that is to come."""
    parts = placed.named.found.groupdict()
    unit = next((unit for part, unit in _LOOKED_FOR_WITHIN.items() if parts.get(part)), None)
    if unit is None or near.first == date.min:
        return None
    period = placed.period(Viewpoint(today, around(near.first, unit).first, ahead=True))
    return period if period.first <= max(today, near.last) else None


def _ranges(dates: list[_Placed], words: list[Word], translation: Translation) -> list[list[_Placed]]:
    """Groups the dates: the two ends of a range go together, and any other date stands alone."""
    meanings = [word.meaning for word in words]
    ranges = [[dates[0]]]
    for one, other in pairwise(dates):
        joining = meanings[one.end : other.start]
        if joining == ["to"] and "compare" in meanings[: one.start] and len(dates) == 2:
            is_a_dash = not translation.written(words[one.end]).isalpha()
            is_range = is_a_dash or _meaning_at(meanings, one.start - 1) in ("from", "of")
        else:
            is_range = not _RANGE_WORDS.isdisjoint(joining) or _stands_between(meanings, one.start, other.end)
        if is_range and len(ranges[-1]) == 1:
            ranges[-1].append(other)
        else:
            ranges.append([other])
    return ranges


def _stands_between(meanings: list[str], start: int, end: int) -> bool:
    """Japanese and Chinese put "between" after the dates."""
    return "between" in (_meaning_at(meanings, start - 1), _meaning_at(meanings, end))


def _together(ranges: list[list[_Placed]], meanings: list[str], viewpoint: Viewpoint) -> Period:
    dates = [each for ends in ranges for each in ends]
    periods = [_covering(ends[0], ends[-1], _shared_viewpoint(ends[0], dates, viewpoint)) for ends in ranges]
    # "March and March last year" are of two years after all.
    if len(ranges) == 1 or len(set(periods)) < len(periods):
        periods = [_covering(ends[0], ends[-1], viewpoint) for ends in ranges]
    # In "last week and the previous week" the second counts from the first, since it would otherwise repeat it.
    if periods[1:] == periods[:1] and (previous := _PREVIOUS.fullmatch(dates[-1].named.found[0])):
        periods[1] = around(shifted(periods[0].first, previous["unit"], -1), previous["unit"])
    parts: list[Period] = []
    for (first, *_), period in zip(ranges, periods, strict=True):
        is_unbroken = not period.parts or _stands_between(meanings, first.start, first.end)
        parts += [Period(period.first, period.last)] if is_unbroken else period.parts
    return Period.union(parts)


def _shared_viewpoint(placed: _Placed, dates: list[_Placed], viewpoint: Viewpoint) -> Viewpoint:
    """In "March and May 2025" both are of one year, and in "Monday and Friday last week" of one week.

    A list that steps back by more than six months has crossed New Year, as in "December and January 2026".
    """
    at = dates.index(placed)
    for other in dates[at:] + dates[:at][::-1]:
        parts = other.named.found.groupdict()
        if other.named.states_year or (parts.get("weekday") and parts.get("steps")):
            day = other.named.period(viewpoint).first
            shared = around(day, "year" if other.named.states_year else "week")
            if other.start < placed.start:
                return Viewpoint(viewpoint.today, max(shared.first, shifted(day, "month", -6)), ahead=True)
            return Viewpoint(viewpoint.today, min(shared.last, shifted(day, "month", 6)))
    return viewpoint


def _covering(first: _Placed, last: _Placed, viewpoint: Viewpoint) -> Period:
    """In "from March to May" both are of one year, which either of them may state."""
    if first is last:
        return first.period(viewpoint)
    today = viewpoint.today
    if last.named.states_year:
        viewpoint = Viewpoint(today, last.period(viewpoint).last)
    opening = first.period(viewpoint)
    closing = last.period(Viewpoint(today, opening.first, ahead=True))
    return Period(min(opening.first, closing.first), max(opening.last, closing.last))


def _opened(period: Period, before: str, after: str, today: date) -> Period:
    """Makes the period open-ended if a word such as "since" or "until" stands before or after it."""
    if before == "since" or after == "onward":
        return Period(period.first, max(today, period.last))
    if before == "after" or after == "later":
        return Period(period.last + timedelta(1), date.max)
    if before in ("before", "ago") or after == "ago":
        return Period(date.min, period.first - timedelta(1))
    if before == "until" or after == "up-to-then":
        return Period(date.min, period.last)
    return period
