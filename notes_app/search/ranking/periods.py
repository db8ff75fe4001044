"""The stretch of time that a question names, if it names one."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

from notes_app.notes.dates import MONTHS, find_day, month_number

_YEAR = r"(?P<year>(?:19|20)\d\d)"
# "March", "March 2024", "March, 2024" or "March of 2024".
_MONTH = re.compile(rf"\b(?P<month>{'|'.join(MONTHS)})\b(?:,? (?:of )?{_YEAR})?", re.IGNORECASE)
# "may" and "march" are verbs too, so a month without a year counts only after one of these words.
_ENDS_IN_WORD_OF_TIME = re.compile(r"\b(in|of|during|early|late|last|mid)[ -]$", re.IGNORECASE)
# A number alone may be anything, so a year too needs a word in front.
_WHOLE_YEAR = re.compile(rf"\b(?:in|of|during|since) {_YEAR}\b")


@dataclass(frozen=True)
class Period:
    """Both days belong to it."""

    first: date
    last: date


@dataclass(frozen=True)
class _DaysAgo:
    first: int
    last: int


# Wide enough to hold the week or the month on whichever day the question is asked.
_RELATIVE = {
    "today": _DaysAgo(first=0, last=0),
    "yesterday": _DaysAgo(first=1, last=1),
    "this week": _DaysAgo(first=7, last=0),
    "last week": _DaysAgo(first=14, last=1),
    "this month": _DaysAgo(first=31, last=0),
    "last month": _DaysAgo(first=62, last=1),
}


def named_period(text: str, today: date) -> Period | None:
    return _named_day(text) or _named_month(text, today) or _named_year(text) or _relative_period(text, today)


def _named_day(text: str) -> Period | None:
    found = find_day(text)
    if not found:
        return None
    day = date.fromisoformat(found)
    return Period(day, day)


def _named_month(text: str, today: date) -> Period | None:
    """A month without a year is its latest one up to `today`."""
    for found in _MONTH.finditer(text):
        if not found["year"] and not _ENDS_IN_WORD_OF_TIME.search(text[: found.start()]):
            continue
        month = month_number(found["month"])
        if found["year"]:
            year = int(found["year"])
        elif month > today.month:
            year = today.year - 1
        else:
            year = today.year
        _, days_in_month = calendar.monthrange(year, month)
        return Period(date(year, month, 1), date(year, month, days_in_month))
    return None


def _named_year(text: str) -> Period | None:
    found = _WHOLE_YEAR.search(text)
    if not found:
        return None
    year = int(found["year"])
    return Period(date(year, 1, 1), date(year, 12, 31))


def _relative_period(text: str, today: date) -> Period | None:
    for phrase, days_ago in _RELATIVE.items():
        if phrase in text.lower():
            return Period(today - timedelta(days_ago.first), today - timedelta(days_ago.last))
    return None
