"""What every importer makes of an export."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from notes_app.formats.dates import find_day

# MERGED chats: What every importer makes of an export.

# Messages in any other role, such as a system's or a tool's, are not imported.
ROLES = ("user", "assistant")


@dataclass(frozen=True)
class Said:
    """A message. Only the role "user" makes it the user's own words, from which memories may be taken."""

    source_id: str
    role: str
    # Empty if the message is not one to keep. It is then passed on only because of its `first_reading`.
    text: str
    time: float | None
    name: str = ""
    # The text that the first release stored, by which its rows and their tombstones are known.
    # Empty if that release passed the message over, and None if it stored `text`.
    first_reading: str | None = None
    # The user sent it without a word of their own, so it stands where a question would.
    replaces_question: bool = False

    @property
    def is_newly_read(self) -> bool:
        """It may be missing from a conversation that was imported whole."""
        return self.first_reading == ""

    @property
    def opens_turn(self) -> bool:
        return self.role == "user" or self.replaces_question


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


@dataclass(frozen=True)
class LeftOnPurpose(Left):
    """A sound conversation that the export itself says not to keep."""


@dataclass(frozen=True)
class NotDownloaded(Left):
    """A zip that the export's manifest lists, and that is not there."""


def paragraphs(texts: Iterable[Any]) -> str:
    """Those that are text and not blank, joined."""
    stripped = [text.strip() for text in texts if isinstance(text, str)]
    return "\n\n".join(text for text in stripped if text)


def block_texts(content: Any) -> list[str]:
    """The text of a string or of a list of API blocks."""
    if isinstance(content, str):
        return [content]
    if not isinstance(content, list):
        return []
    return [block["text"] for block in content if _is_text_block(block)]


def _is_text_block(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)


# MERGED times: The time of a message, in whichever form an export gives it.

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


# MERGED outcome: What an import has done.


@dataclass(frozen=True)
class Imported:
    # Both count only what is new.
    conversations: int
    messages: int
    skipped: tuple[Left, ...]
    # Messages that were stored already, and have been corrected, completed or taken out.
    mended: int = 0
