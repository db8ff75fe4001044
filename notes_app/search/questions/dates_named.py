"""Finds each day, week, month or year that a translated question names. periods.py makes one period of them."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from notes_app.core.period import Period, around, is_southern, shifted, week_from
from notes_app.formats.dates import MONTHS, WEEKDAYS


@dataclass(frozen=True)
class Viewpoint:
    """The reference day from which a weekday, or a date without a year, is resolved."""

    today: date
    # The date's latest occurrence up to this day is meant, or with `ahead` its first from this day on.
    start: date
    ahead: bool = False


Parser = Callable[[re.Match[str], Viewpoint], Period]


@dataclass(frozen=True)
class Named:
    """A date in the question: the match of a pattern, and the function that makes a period of it."""

    found: re.Match[str]
    parser: Parser

    @property
    def states_year(self) -> bool:
        return bool(self.found.groupdict().get("year"))

    @property
    def is_range(self) -> bool:
        """Whether several days are named, as in "3 to 9 March" or "3, 5 and 9 March"."""
        return bool(self.found.groupdict().get("more_days"))

    @property
    def is_day(self) -> bool:
        return any(self.found.groupdict().get(part) for part in ("day", "weekday")) or self.found[0].startswith("day")

    @property
    def is_bare(self) -> bool:
        """Whether a month, season, year, ordinal or "week 3" stands alone, and so may be a name or a number."""
        is_unqualified = not self.states_year and not self.found.groupdict().get("which")
        if self.parser in (_month, _season):
            return is_unqualified
        return self.is_year or self.parser is _day_of_the_month or "bare" in self.found.groupdict()

    @property
    def is_year(self) -> bool:
        return self.parser is _whole_year

    @property
    def is_relative(self) -> bool:
        """Whether the date counts from today, as "last week" does, so that no note would hold its words."""
        return self.parser not in (_written_date, _day_and_month, _month, _season, _half_year, _whole_year)

    def period(self, viewpoint: Viewpoint) -> Period:
        """Raises ValueError or OverflowError if there is no such day."""
        period = self.parser(self.found, viewpoint)
        if period.first > period.last:
            raise ValueError("it runs backwards")
        return period


def dates_named(meanings: str) -> list[Named]:
    """Returns the dates in order. `meanings` has a space at each end. Of overlapping patterns, the earlier wins."""
    taken: list[Named] = []
    for pattern, parser in _PATTERNS:
        for found in re.finditer(f"(?<= )(?:{pattern})(?= )", meanings):
            if not any(found.start() < other.found.end() and other.found.start() < found.end() for other in taken):
                taken.append(Named(found, parser))
    return sorted(taken, key=lambda named: named.found.start())


def _written_date(found: re.Match[str], _: Viewpoint) -> Period:
    year = int(found["year"])
    return around(date(year, int(found["month"]), int(found["day"] or 1)), "day" if found["day"] else "month")


def _day_and_month(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    month = MONTHS.index(found["month"]) + 1
    spans = _SPAN_OF_DAYS.findall(found["day"] + found["more_days"])

    def in_year(year: int) -> Period:
        return Period.union(
            Period(date(year, month, int(first)), date(year, month, int(last or first))) for first, last in spans
        )

    return _in_the_year_meant(found, viewpoint, in_year)


def _month(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    month = MONTHS.index(found["month"]) + 1
    return _in_the_year_meant(found, viewpoint, lambda year: around(date(year, month, 1), "month"))


def _in_the_year_meant(found: re.Match[str], viewpoint: Viewpoint, in_year: Callable[[int], Period]) -> Period:
    if year := found.groupdict().get("year"):
        return in_year(viewpoint.today.year + int(year[4:]) if year.startswith("year") else int(year[:4]))
    for period in _in_nearby_years(viewpoint, in_year):
        if period.last >= viewpoint.start if viewpoint.ahead else period.first <= viewpoint.start:
            return period
    raise ValueError("no such day")


def _in_nearby_years(viewpoint: Viewpoint, in_year: Callable[[int], Period]) -> Iterator[Period]:
    # Five years are enough to reach a 29 February.
    for distance in range(5):
        try:
            yield in_year(viewpoint.start.year + (distance if viewpoint.ahead else -distance))
        except ValueError:
            continue


def _last_or_next_month_named(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    today = viewpoint.today
    if found["which"] == "this":
        return around(date(today.year, MONTHS.index(found["month"]) + 1, 1), "month")
    ahead = found["which"] == "next"
    return _month(found, Viewpoint(today, shifted(today, "month", 1 if ahead else -1), ahead))


def _season(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    """Three whole months, in the user's hemisphere. The season that starts in December has that month's year."""
    month = _SEASONS[found["season"]]
    if is_southern():
        month = (month + 6) % 12 or 12

    def in_year(year: int) -> Period:
        first = date(year, month, 1)
        return Period(first, shifted(first, "quarter", 1) - timedelta(1))

    today = viewpoint.today
    if which := found.groupdict().get("which"):
        steps = {"last": -1, "this": 0, "next": 1}[which]
        viewpoint = Viewpoint(today, shifted(today, "quarter", steps), ahead=which == "next")
    return _in_the_year_meant(found, viewpoint, in_year)


def _half_year(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    def in_year(year: int) -> Period:
        if found["half"] == "first":
            return Period(date(year, 1, 1), date(year, 6, 30))
        return Period(date(year, 7, 1), date(year, 12, 31))

    return _in_the_year_meant(found, viewpoint, in_year)


def _numbered_quarter(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    month = 3 * int(found["number"])
    return _in_the_year_meant(found, viewpoint, lambda year: around(date(year, month, 1), "quarter"))


def _numbered_week(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    """An ISO week, which starts on Monday wherever the user is."""
    week = int(found["number"])
    return _in_the_year_meant(found, viewpoint, lambda year: week_from(date.fromisocalendar(year, week, 1)))


def _day_of_a_shifted_month(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    return around(shifted(viewpoint.today, "month", int(found["steps"])).replace(day=int(found["day"])), "day")


def _past_hours(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    return Period(viewpoint.today - timedelta(math.ceil(int(found["count"]) / 24)), viewpoint.today)


def _whole_year(found: re.Match[str], _: Viewpoint) -> Period:
    return around(date(int(found["year"]), 1, 1), "year")


def _day_of_the_month(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    day = int(found["day"])
    start = viewpoint.start
    is_this_month = day >= start.day if viewpoint.ahead else day <= start.day
    month = start if is_this_month else shifted(start, "month", 1 if viewpoint.ahead else -1)
    return around(month.replace(day=day), "day")


def _weekday(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    parts = found.groupdict()
    weekday = WEEKDAYS.index(found["weekday"])
    today = viewpoint.today
    if parts.get("steps") or parts.get("which") == "this":
        week = around(shifted(today, "week", int(parts.get("steps") or 0)), "week")
        viewpoint = Viewpoint(today, week.first, ahead=True)
    elif parts.get("which"):
        ahead = parts["which"] == "next"
        viewpoint = Viewpoint(today, today + timedelta(1 if ahead else -1), ahead)
    start = viewpoint.start
    if viewpoint.ahead:
        return around(start + timedelta((weekday - start.weekday()) % 7), "day")
    return around(start - timedelta((start.weekday() - weekday) % 7), "day")


def _weekend(_: re.Match[str], viewpoint: Viewpoint) -> Period:
    weekend = around(viewpoint.today, "weekend")
    if viewpoint.ahead or weekend.first <= viewpoint.today:
        return weekend
    return around(shifted(viewpoint.today, "week", -1), "weekend")


def _calendar_unit(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    parts = found.groupdict()
    steps = int(parts.get("steps") or {"last": -1, "past": -1, "this": 0, "next": 1}[parts["which"]])
    return around(shifted(viewpoint.today, found["unit"], steps), found["unit"])


def _ago(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    parts = found.groupdict()
    count = int(parts["count"] or 1)
    day = shifted(viewpoint.today, found["unit"], count if parts.get("later") else -count)
    if parts.get("to_the_day"):
        return around(day, "day")
    # "A year ago" is about this time of year, and not the whole of last year.
    if found["unit"] == "year":
        return Period(shifted(day, "month", -1), shifted(day, "month", 1))
    return around(day, found["unit"])


def _up_to_today(found: re.Match[str], viewpoint: Viewpoint) -> Period:
    today = viewpoint.today
    count = int(found["count"] or 1)
    if found["which"] == "next":
        return Period(today, shifted(today, found["unit"], count))
    return Period(shifted(today, found["unit"], -count), today)


_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "winter": 12}
_SEASON = f"(?P<season>{'|'.join(_SEASONS)})"
_UNIT = "(?P<unit>day|week|month|quarter|year)"
_CALENDAR_UNIT = "(?P<unit>weekend|week|month|quarter|year)"
_COUNT = r"(?P<count>\d{1,3})"
_MONTH = f"(?P<month>{'|'.join(MONTHS)})"
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})"
_ANY_WEEKDAY = f"(?:(?:{'|'.join(WEEKDAYS)}) )?"
# 16, 16th, or 16日
_DAY = r"(?P<day>\d\d?)(?: th| day)?"
_ANOTHER_DAY = r" \d\d?(?: th| day)?"
_JOINER = " (?:to|and|until|onward)"
# Commas have no meaning here, so two numbers with no word between them are too few for a list.
_MORE_DAYS = f"(?P<more_days>(?:(?:{_JOINER})?{_ANOTHER_DAY}){{2,30}}|{_JOINER}{_ANOTHER_DAY}|)"
_SPAN_OF_DAYS = re.compile(r"(\d+)(?:\D*(?:to|until|onward) (\d+))?")
_YEAR = r"(?P<year>(?:19|20)\d\d(?: year)?|year[+-]\d)"
_OF_YEAR = f"(?: (?:of |in )?{_YEAR})?"
_HALF = "(?P<half>first|second)-half"
_WHICH = "(?P<which>last|this|next)"
# "The last week of the trip" is not last week.
_NOT_OF = "(?! of [^ ])"
# The 12 of "weeks 10 and 12". A look behind must have a fixed width.
_AFTER_A_WEEK = "|".join(f"(?<=week {number} {joiner} )" for number in (r"\d", r"\d\d") for joiner in ("and", "to"))
_STEPS = r"(?P<steps>[+-]\d)"

_PATTERNS: list[tuple[str, Parser]] = [
    (rf"{_ANY_WEEKDAY}date:(?P<year>\d{{4}})-(?P<month>\d\d)(?:-(?P<day>\d\d))?", _written_date),
    (r"(?P<bare>month):(?P<year>\d{4})-(?P<month>\d\d)(?P<day>)", _written_date),
    (rf"(?:{_COUNT} )?{_UNIT} ago(?P<to_the_day> day\+0)?", _ago),
    (rf"(?P<to_the_day>day\+0 )?ago {_COUNT} {_UNIT}", _ago),
    (f"{_COUNT} {_UNIT} (?P<later>later)", _ago),
    (f"{_YEAR} {_MONTH} {_DAY}{_MORE_DAYS}", _day_and_month),
    (f"{_ANY_WEEKDAY}{_DAY}{_MORE_DAYS} (?:of )?{_MONTH}{_OF_YEAR}(?! [0-9]+ day)", _day_and_month),
    (f"{_ANY_WEEKDAY}{_MONTH} {_DAY}{_MORE_DAYS}{_OF_YEAR}", _day_and_month),
    (rf"month{_STEPS} (?P<day>\d\d?) day", _day_of_a_shifted_month),
    (rf"(?P<day>\d\d?) th of month{_STEPS}", _day_of_a_shifted_month),
    (rf"{_YEAR} numbered-week (?P<number>\d\d?)", _numbered_week),
    (rf"(?:numbered-week|(?<= in )week|(?<=^ )week) (?P<number>\d\d?)(?! of _){_OF_YEAR}", _numbered_week),
    (rf"(?P<bare>week) (?P<number>\d\d?)(?! of _){_OF_YEAR}", _numbered_week),
    (rf"(?:{_AFTER_A_WEEK})(?P<number>\d\d?)(?! _){_OF_YEAR}", _numbered_week),
    (f"{_HALF} (?:of |in |from )?(?:year (?:of )?)?{_YEAR}", _half_year),
    (f"{_YEAR} {_HALF}(?: of year)?", _half_year),
    (f"{_HALF} (?:of )?year", _half_year),
    (f"{_YEAR} numbered-quarter (?P<number>[1-4])", _numbered_quarter),
    (f"numbered-quarter (?P<number>[1-4]){_OF_YEAR}", _numbered_quarter),
    (f"{_WHICH} {_SEASON}", _season),
    (f"{_SEASON} (?P<which>last|next)", _season),
    (f"{_SEASON}{_OF_YEAR}", _season),
    (f"(?:past|last|recently) {_COUNT} hour", _past_hours),
    (f"{_COUNT} last hour", _past_hours),
    (f"{_MONTH} (?:of )?{_YEAR}", _month),
    (f"{_YEAR} {_MONTH}", _month),
    (f"(?P<which>past|last|next|recently) {_COUNT} {_UNIT}{_NOT_OF}", _up_to_today),
    (f"{_COUNT} (?P<which>past|last|next) {_UNIT}", _up_to_today),
    (f"(?P<which>past)(?P<count>) (?P<unit>week|month|year){_NOT_OF}", _up_to_today),
    (f"week{_STEPS} (?:in )?{_WEEKDAY}", _weekday),
    (f"{_WEEKDAY} (?:of |in )?week{_STEPS}", _weekday),
    (f"{_WHICH} {_WEEKDAY}", _weekday),
    (f"{_WEEKDAY} (?P<which>last|next)", _weekday),
    (f"{_WHICH} {_MONTH}", _last_or_next_month_named),
    (f"{_MONTH} (?P<which>last|next)", _last_or_next_month_named),
    (f"{_UNIT}{_STEPS}(?! of (?:_|{'|'.join(MONTHS)}))", _calendar_unit),
    (f"(?P<which>last|past|this|next) {_CALENDAR_UNIT}{_NOT_OF}", _calendar_unit),
    (f"{_CALENDAR_UNIT} (?P<which>last|next)", _calendar_unit),
    (_WEEKDAY, _weekday),
    # In "on the weekend of 6 December" the day says which weekend it is.
    (rf"in weekend(?! (?:of|from|before|after) [^ ]| \d\d? (?:th |of )*{_MONTH}| date:)", _weekend),
    (_MONTH, _month),
    (r"(?P<year>(?:19|20)\d\d)(?: year)?", _whole_year),
    (r"(?P<day>\d\d?) th(?! _| of| day| week| month| year)", _day_of_the_month),
]
