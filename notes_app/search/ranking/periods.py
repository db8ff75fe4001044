"""The stretch of time that a question names, if it names one."""

import calendar
import re
from datetime import date, timedelta

from notes_app.notes.dates import MONTHS, find_day, month_number

_MONTH = re.compile(rf"\b({'|'.join(MONTHS)})\b(?:,? (?:of )?((?:19|20)\d\d))?", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:in|of|during|since) ((?:19|20)\d\d)\b")
_RELATIVE = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "this week": (7, 0),
    "last week": (14, 1),
    "this month": (31, 0),
    "last month": (62, 1),
}


def named_period(text: str, today: date) -> tuple[date, date] | None:
    """First and last day. A month without a year is its latest one up to `today`."""
    if day := find_day(text):
        return date.fromisoformat(day), date.fromisoformat(day)
    for found in _MONTH.finditer(text):
        # "may" and "march" are verbs too.
        if found[2] or re.search(r"\b(in|of|during|early|late|last|mid)[ -]$", text[: found.start()], re.IGNORECASE):
            month = month_number(found[1])
            year = int(found[2] or today.year - (month > today.month))
            return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
    if year_only := _YEAR.search(text):
        return date(int(year_only[1]), 1, 1), date(int(year_only[1]), 12, 31)
    for phrase, (first, last) in _RELATIVE.items():
        if phrase in text.lower():
            return today - timedelta(first), today - timedelta(last)
    return None
