"""The time of a message, in whichever form an export gives it."""

import re
from datetime import datetime, time
from typing import Any

from notes_app.notes.dates import find_day

# In the year 2096.
LATEST_TIME = 4e9
# A number above this can only be milliseconds.
_MILLISECONDS_ABOVE = LATEST_TIME * 10
# Seconds or milliseconds as text. It is longer than 20260508, and has fewer dots than 08.05.2026.
_NUMBER = re.compile(r"(?=.{9})\d*\.?\d*")
# 13:56, 13:56:07 or 1:56 pm. The seconds are passed over.
_CLOCK = re.compile(r"(?P<hours_and_minutes>\d\d?:\d\d)(?::\d\d)? ?(?P<half_of_day>[ap]m)?", re.IGNORECASE)


def moment(value: Any) -> float | None:
    """Seconds since 1970, from seconds, milliseconds or an unambiguous date. Without a zone it is local time."""
    try:
        if isinstance(value, str) and not _NUMBER.fullmatch(value):
            seconds = _written_time(value).timestamp()
        else:
            seconds = float(value)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    if seconds > _MILLISECONDS_ABOVE:
        seconds /= 1000
    return seconds if 0 < seconds < LATEST_TIME else None


def _written_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        # An ambiguous date is not found, and so fails here.
        day = datetime.fromisoformat(find_day(text))
    return datetime.combine(day, _time_of_day(text))


def _time_of_day(text: str) -> time:
    clock = _CLOCK.search(text)
    if clock is None:
        return time.min
    if clock["half_of_day"]:
        return datetime.strptime(clock["hours_and_minutes"] + clock["half_of_day"], "%I:%M%p").time()
    return datetime.strptime(clock["hours_and_minutes"], "%H:%M").time()
