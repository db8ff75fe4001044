"""What every importer makes of an export."""

from dataclasses import dataclass
from typing import Any

# Messages in any other role, such as a system's or a tool's, are not imported.
ROLES = ("user", "assistant")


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


@dataclass(frozen=True)
class LeftOnPurpose(Left):
    """A sound conversation that the export itself says not to keep."""


def block_texts(content: Any) -> list[str]:
    """The text of a string or of a list of API blocks."""
    if isinstance(content, str):
        return [content]
    if not isinstance(content, list):
        return []
    return [block["text"] for block in content if _is_text_block(block)]


def _is_text_block(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)
