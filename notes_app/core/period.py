"""A stretch of days, and the arithmetic of calendars. Weeks start on Monday."""

import calendar
from dataclasses import dataclass, replace
from datetime import date, timedelta

from notes_app.core.hits import Filters

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_SATURDAY = 5


@dataclass(frozen=True)
class Period:
    """Both days belong to it. An open end is `date.min` or `date.max`."""

    first: date
    last: date

    def __str__(self) -> str:
        if self.first == date.min:
            return f"up to {self.last}"
        if self.last == date.max:
            return f"from {self.first} on"
        if self.first == self.last:
            return f"{calendar.day_name[self.first.weekday()]} {self.first}"
        return f"{self.first} to {self.last}"

    def holds(self, day: str) -> bool:
        """`day` is YYYY-MM-DD, or YYYY-MM for any day of a month."""
        return bool(day) and self.first.isoformat()[: len(day)] <= day <= self.last.isoformat()


def shifted(day: date, unit: str, steps: int) -> date:
    """So many days, weeks, months, quarters or years later."""
    if unit not in _MONTHS_IN:
        return day + timedelta(steps if unit == "day" else 7 * steps)
    year, month = divmod(day.year * 12 + day.month - 1 + steps * _MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def around(day: date, unit: str) -> Period:
    """The day, week, month, quarter or year that holds the day, or the weekend of its week."""
    if unit == "day":
        return Period(day, day)
    if unit in _MONTHS_IN:
        first = date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
        return Period(first, shifted(first, unit, 1) - timedelta(1))
    monday = day - timedelta(day.weekday())
    return Period(monday + timedelta(_SATURDAY if unit == "weekend" else 0), monday + timedelta(6))


def within(period: Period, filters: Filters, *, by_modification: bool = False) -> Filters:
    """The filters, narrowed to the period."""
    first = None if period.first == date.min else period.first.isoformat()
    last = None if period.last == date.max else period.last.isoformat()
    if by_modification:
        return replace(filters, modified_after=first, modified_before=last)
    return replace(filters, after=first, before=last)
