"""What every importer makes of an export."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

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
