"""Stored times, which are seconds since 1970, as people and programs read them."""

import sys
from datetime import date, datetime

if sys.platform == "win32":
    from notes_app.core.windows import tzset
else:
    from time import tzset

# Windows cannot convert a time in the first hours of 1970, or after the year 3000.
_EARLIEST = 86_400
_LATEST = 32_500_000_000


def follow_time_zone() -> None:
    """The C library reads the system's time zone once, so a process that stays open has to make it look again."""
    tzset()


def iso(time: float) -> str:
    return datetime.fromtimestamp(max(time, _EARLIEST)).astimezone().isoformat(timespec="seconds")


def day_of(time: float) -> str:
    """Returns YYYY-MM-DD. The time is clamped, since a file system may hold any time at all."""
    return date.fromtimestamp(min(max(time, _EARLIEST), _LATEST)).isoformat()


def start_of(day: date) -> float:
    """Midnight, by the local clock."""
    day = min(max(day, date(1970, 1, 3)), date(3000, 1, 1))
    return datetime(day.year, day.month, day.day).timestamp()
