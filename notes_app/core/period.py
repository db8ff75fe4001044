"""Periods of days, the arithmetic of calendars, and the user's first weekday and hemisphere.

Those two come from the settings, or else from the system. Like the time zone, they hold for the whole process.
"""

import calendar
import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from notes_app.core.hits import Filters

WeekStart = Literal["system", "monday", "sunday", "saturday"]
Hemisphere = Literal["system", "northern", "southern"]

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_WEEKDAYS = {"monday": calendar.MONDAY, "sunday": calendar.SUNDAY, "saturday": calendar.SATURDAY}
# The regions whose week does not start on Monday, as the Unicode CLDR 48 has them.
_REGIONS_STARTING_ON = {
    calendar.FRIDAY: "MV",
    calendar.SATURDAY: "AF BH DJ DZ EG IQ IR JO KW LY OM QA SD SY",
    calendar.SUNDAY: "AG AS BD BR BS BT BW BZ CA CO DM DO ET GT GU HK HN ID IL IN IS JM JP KE KH KR LA MH MM MO MT MX "
    "MZ NI NP PA PE PH PK PR PT PY SA SG SV TH TT TW UM US VE VI WS YE ZA ZW",
}
# The regions where people mean December to February by "summer". Those on the equator have no such season.
_SOUTHERN_REGIONS = (
    "AO AQ AR AS AU BO BR BW CK CL FJ FK LS MG MU MW MZ NA NC NF NU NZ PE PF PY RE SH SZ TO UY VU WF WS ZA ZM ZW"
)
# en_AU.UTF-8, zh-Hant-TW, or macOS's en_US@rg=auzzzz for American English in Australia
_REGION = re.compile(r".*@.*rg=(?P<chosen>[a-zA-Z]{2})|[a-z]{2,3}(?:[_-][A-Z][a-z]{3})?[_-](?P<own>[A-Z]{2})")
_MACOS_PREFERENCES = "Library/Preferences/.GlobalPreferences.plist"

_chosen: tuple[WeekStart, Hemisphere] = ("system", "system")


@dataclass(frozen=True)
class Period:
    """The first and the last day both belong to the period. An open end is `date.min` or `date.max`."""

    first: date
    last: date
    # The parts of "March and May" are the two months, without April. A period with no gap has no parts.
    parts: tuple["Period", ...] = ()

    @classmethod
    def union(cls, periods: Iterable["Period"]) -> "Period":
        parts: list[Period] = []
        for period in sorted(periods, key=lambda period: period.first):
            if parts and (period.first - parts[-1].last).days <= 1:
                parts[-1] = cls(parts[-1].first, max(parts[-1].last, period.last))
            else:
                parts.append(period)
        return parts[0] if len(parts) == 1 else cls(parts[0].first, parts[-1].last, tuple(parts))

    @property
    def days(self) -> int:
        """The count from the first day to the last, gaps included."""
        return (self.last - self.first).days + 1

    def __str__(self) -> str:
        if self.parts:
            return " and ".join(map(str, self.parts))
        if self.first == date.min:
            return f"up to {self.last}"
        if self.last == date.max:
            return f"from {self.first} on"
        if self.first == self.last:
            return f"{calendar.day_name[self.first.weekday()]} {self.first}"
        return f"{self.first} to {self.last}"

    def holds(self, day: str) -> bool:
        """`day` is YYYY-MM-DD, or YYYY-MM for any day of a month."""
        if self.parts:
            return any(part.holds(day) for part in self.parts)
        return bool(day) and self.first.isoformat()[: len(day)] <= day <= self.last.isoformat()


def shifted(day: date, unit: str, steps: int) -> date:
    """So many days, weeks, months, quarters or years later."""
    if unit not in _MONTHS_IN:
        return day + timedelta(steps if unit == "day" else 7 * steps)
    year, month = divmod(day.year * 12 + day.month - 1 + steps * _MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def around(day: date, unit: str) -> Period:
    """The day, week, month, quarter or year that holds the day, or the weekend that ends its ISO week."""
    if unit == "day":
        return Period(day, day)
    if unit in _MONTHS_IN:
        first = date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
        return Period(first, shifted(first, unit, 1) - timedelta(1))
    if unit == "weekend":
        saturday = day + timedelta(calendar.SATURDAY - day.weekday())
        return Period(saturday, saturday + timedelta(1))
    return week_from(day - timedelta((day.weekday() - first_weekday()) % 7))


def week_from(day: date) -> Period:
    return Period(day, day + timedelta(6))


def within(period: Period, filters: Filters, *, by_modification: bool = False) -> Filters:
    """The filters, narrowed to the period."""
    first = None if period.first == date.min else period.first.isoformat()
    last = None if period.last == date.max else period.last.isoformat()
    spans = tuple((part.first.isoformat(), part.last.isoformat()) for part in period.parts)
    if by_modification:
        return replace(filters, modified_after=first, modified_before=last, modified_spans=spans)
    return replace(filters, after=first, before=last, spans=spans)


class SystemLocale(NamedTuple):
    name: str
    # Monday is 0. It is None unless the system has a setting of its own for the first weekday.
    first_weekday: int | None = None

    @property
    def region(self) -> str:
        found = _REGION.match(self.name)
        return (found["chosen"] or found["own"]).upper() if found else ""


def choose_calendar(week_start: WeekStart, hemisphere: Hemisphere) -> None:
    global _chosen
    _chosen = (week_start, hemisphere)


def first_weekday() -> int:
    """Monday is 0."""
    week_start, _ = _chosen
    if week_start != "system":
        return _WEEKDAYS[week_start]
    system = _system_locale()
    if system.first_weekday is not None:
        return system.first_weekday
    days = (day for day, regions in _REGIONS_STARTING_ON.items() if system.region in regions.split())
    return next(days, calendar.MONDAY)


def is_southern() -> bool:
    _, hemisphere = _chosen
    if hemisphere != "system":
        return hemisphere == "southern"
    return _system_locale().region in _SOUTHERN_REGIONS.split()


def _system_locale() -> SystemLocale:
    """A terminal on macOS or Windows may set LANG by itself, so there only the two stronger variables count."""
    if name := os.environ.get("LC_ALL") or os.environ.get("LC_TIME"):
        return SystemLocale(name)
    if sys.platform == "win32":
        from notes_app.core.windows import locale_and_first_weekday

        return SystemLocale(*locale_and_first_weekday())
    if sys.platform == "darwin":
        return macos_locale(Path.home() / _MACOS_PREFERENCES)
    return SystemLocale(os.environ.get("LANG", ""))


@cache
def macos_locale(preferences: Path) -> SystemLocale:
    import plistlib
    from xml.parsers.expat import ExpatError

    try:
        values = plistlib.loads(preferences.read_bytes())
        # macOS counts from 1 for Sunday, and stores the day only if it is not the region's.
        day = values.get("AppleFirstWeekday", {}).get("gregorian")
        return SystemLocale(str(values.get("AppleLocale", "")), None if day is None else (int(day) - 2) % 7)
    except (OSError, ValueError, TypeError, AttributeError, ExpatError):
        return SystemLocale("")
