"""The values that every export is parsed into, and what the parsers share for text and times."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from notes_app.formats.dates import find_day

# Messages in any other role, such as a system's or a tool's, are not imported.
ROLES = ("user", "assistant")
# A time after this one, in the year 2096, is taken for a mistake.
LATEST_TIME = 4e9
# A number above this can only be milliseconds.
_MILLISECONDS_ABOVE = LATEST_TIME * 10
# Seconds or milliseconds as text: longer than the date 20260508, and with fewer dots than 08.05.2026.
_NUMBER = re.compile(r"(?=.{9})\d*\.?\d*")
# 13:56, 13:56:07 or 1:56 pm. The seconds are passed over.
_CLOCK = re.compile(r"(?P<hours_and_minutes>\d\d?:\d\d)(?::\d\d)? ?(?P<half_of_day>[ap]m)?", re.IGNORECASE)


@dataclass(frozen=True)
class Message:
    """Only the role "user" makes a message the user's own words, from which memories may be taken."""

    source_id: str
    role: str
    # The text is empty if nothing is worth keeping. Such a message only serves to find what version 0.1 stored.
    text: str
    time: float | None
    name: str = ""
    # The text that version 0.1 made of the message, by which its stored rows and their tombstones are known.
    # It is empty if that version skipped the message, and None if that version stored `text`.
    legacy_text: str | None = None
    # True for an attachment that the user sent without a word of their own. It stands where a question would.
    replaces_question: bool = False

    @property
    def was_skipped_by_legacy(self) -> bool:
        """Such a message may be missing from a conversation that was imported whole."""
        return self.legacy_text == ""

    @property
    def known_texts(self) -> list[str]:
        """The texts under which the message may be stored, or have a tombstone."""
        return [text for text in dict.fromkeys((self.text, self.legacy_text)) if text]

    @property
    def opens_turn(self) -> bool:
        return self.role == "user" or self.replaces_question


@dataclass(frozen=True)
class Chat:
    """A conversation, or the next part of one with the same origin."""

    origin: str
    title: str
    created: float | None
    messages: list[Message]
    project: str = ""


@dataclass(frozen=True)
class NotImported:
    """Something that was not imported, and why."""

    name: str
    reason: str


@dataclass(frozen=True)
class SkippedOnPurpose(NotImported):
    """A sound conversation that the export itself says not to keep."""


@dataclass(frozen=True)
class NotDownloaded(NotImported):
    """A zip that the export's manifest lists, and that is not there."""


@dataclass(frozen=True)
class Imported:
    # Only new conversations and new messages are counted.
    conversations: int
    messages: int
    skipped: tuple[NotImported, ...]
    # How many stored messages were corrected or completed.
    mended: int = 0


def paragraphs(texts: Iterable[Any]) -> str:
    """Joins the values that are text and not blank."""
    stripped = [text.strip() for text in texts if isinstance(text, str)]
    return "\n\n".join(text for text in stripped if text)


def block_texts(content: Any) -> list[str]:
    """The text of a string or of a list of API blocks."""
    if isinstance(content, str):
        return [content]
    if not isinstance(content, list):
        return []
    blocks = [block for block in content if isinstance(block, dict) and block.get("type") == "text"]
    return [block["text"] for block in blocks if isinstance(block.get("text"), str)]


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
        # For an ambiguous date `find_day` finds nothing, which raises ValueError here.
        day = datetime.fromisoformat(find_day(text))
    return datetime.combine(day, _time_of_day(text))


def _time_of_day(text: str) -> time:
    clock = _CLOCK.search(text)
    if clock is None:
        return time.min
    if clock["half_of_day"]:
        return datetime.strptime(clock["hours_and_minutes"] + clock["half_of_day"], "%I:%M%p").time()
    return datetime.strptime(clock["hours_and_minutes"], "%H:%M").time()
