"""What every importer makes of an export."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from notes_app.notes.dates import find_day

LATEST_TIME = 4e9


@dataclass(frozen=True)
class Said:
    source_id: str
    role: str
    text: str
    time: float | None
    name: str = ""


@dataclass(frozen=True)
class Chat:
    """A conversation, or the next part of one with the same origin."""

    origin: str
    title: str
    created: float | None
    messages: list[Said]
    project: str = ""


@dataclass(frozen=True)
class Left:
    """Something that was not imported, and why."""

    name: str
    reason: str


def moment(value: Any) -> float | None:
    """Seconds, milliseconds or an unambiguous date. Without a zone it is local time."""
    try:
        seconds = (
            float(value)
            if not isinstance(value, str) or re.fullmatch(r"[\d.]{9,}", value) and value.count(".") < 2
            else _written(value)
        )
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    seconds = seconds / 1000 if seconds > LATEST_TIME * 10 else seconds
    return seconds if 0 < seconds < LATEST_TIME else None


def _written(value: str) -> float:
    try:
        return datetime.fromisoformat(value.strip()).timestamp()
    except ValueError:
        clock = re.search(r"(\d\d?):(\d\d)(?::\d\d)? ?([ap]m)?", value.lower())
        day = datetime.fromisoformat(find_day(value))
    if clock:
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
        day = day.replace(hour=hour, minute=int(clock[2]))
    return day.timestamp()


def block_texts(content: Any) -> list[str]:
    """The text of a string or of a list of API blocks."""
    if isinstance(content, str):
        return [content]
    blocks = content if isinstance(content, list) else []
    return [
        b["text"] for b in blocks if isinstance(b, dict) and b.get("type") == "text" and isinstance(b.get("text"), str)
    ]
