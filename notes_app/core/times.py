"""Stored times, which are seconds since 1970, as people and programs read them."""

from datetime import datetime

# Windows cannot convert a time in the first hours of 1970.
_EARLIEST = 86_400


def iso(time: float) -> str:
    return datetime.fromtimestamp(max(time, _EARLIEST)).astimezone().isoformat(timespec="seconds")
