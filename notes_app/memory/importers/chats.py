"""What every importer makes of an export."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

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
    """Seconds, milliseconds or ISO 8601. Without a zone it is local time."""
    try:
        seconds = datetime.fromisoformat(value).timestamp() if isinstance(value, str) else float(value)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    seconds = seconds / 1000 if seconds > LATEST_TIME * 10 else seconds
    return seconds if 0 < seconds < LATEST_TIME else None


def block_texts(content: Any) -> list[str]:
    """The text of a string or of a list of API blocks."""
    if isinstance(content, str):
        return [content]
    blocks = content if isinstance(content, list) else []
    return [
        b["text"] for b in blocks if isinstance(b, dict) and b.get("type") == "text" and isinstance(b.get("text"), str)
    ]
