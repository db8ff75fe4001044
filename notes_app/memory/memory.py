"""A long-term memory, which is one self-contained statement about the user, and its export as Markdown and JSON."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, get_args

from notes_app.core.errors import NotesError
from notes_app.core.text import well_formed
from notes_app.core.times import iso

MemoryKind = Literal["fact", "preference", "decision", "pattern", "fix", "to-do"]
KINDS: tuple[str, ...] = get_args(MemoryKind)
# A waiting memory is one that a model suggested. It is neither recalled nor shared until the user accepts it.
MemoryStatus = Literal["active", "waiting", "superseded", "archived"]
# The app's own authors of memories. Another assistant goes by the name that it gives.
USER = "user"
EXTRACTION = "extraction"
MAX_CHARS = 4000
IMPORTANCES = range(1, 6)
# At the start of a list item, these marks would make it a heading, a quotation, a list or code.
_BLOCK_MARK = re.compile(r"^(?:\#+\s|>|[-+*]\s|```|~~~)")


@dataclass(frozen=True)
class Memory:
    id: str
    profile: str
    text: str
    author: str
    created: float
    updated: float
    kind: str = "fact"
    tags: tuple[str, ...] = ()
    project: str = ""
    importance: int = 3
    status: MemoryStatus = "active"
    pinned: bool = False
    superseded_by: str | None = None
    # The conversation and the message in which the user said it.
    conversation: str | None = None
    message: int | None = None
    # The revision counts the memory's changes, which settles a conflict between machines.
    revision: int = 1

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "tags": list(self.tags), "created": iso(self.created), "updated": iso(self.updated)}


def fingerprint(text: str) -> str:
    """Two texts have the same fingerprint if they differ only in case, spacing or a final stop."""
    words = " ".join(unicodedata.normalize("NFC", text).casefold().split()).rstrip(".!。 ")
    return hashlib.sha256(words.encode()).hexdigest()[:32]


def checked(memory: Memory) -> Memory:
    """Returns the memory tidied for storing, or raises NotesError with the reason that it cannot be stored."""
    text = well_formed(memory.text).strip()
    if not text:
        raise NotesError("A memory needs some text.")
    if len(text) > MAX_CHARS:
        raise NotesError(
            f"A memory is one statement of at most {MAX_CHARS:,} characters. Longer text belongs in a note."
        )
    if memory.kind not in KINDS:
        raise NotesError(f"“{memory.kind}” is not a kind of memory. Use one of: {', '.join(KINDS)}.")
    if memory.importance not in IMPORTANCES:
        raise NotesError("Importance is a whole number from 1 to 5.")
    tags = [well_formed(tag).strip("# ") for tag in memory.tags]
    return replace(
        memory,
        text=text,
        tags=tuple(dict.fromkeys(tag for tag in tags if tag)),
        project=well_formed(memory.project).strip(),
        author=well_formed(memory.author),
    )


def memories_markdown(memories: Sequence[Memory]) -> str:
    lines = ["# Memories"]
    for status in get_args(MemoryStatus):
        if group := [memory for memory in memories if memory.status == status]:
            lines += ["", f"## {status.title()}", "", *map(_item, group)]
    return "\n".join(lines) + "\n"


def memories_json(memories: Sequence[Memory]) -> dict[str, Any]:
    return {"memories": [memory.to_json() for memory in memories]}


def _item(memory: Memory) -> str:
    tags = [f"#{tag}" for tag in memory.tags]
    details = [memory.kind, memory.project, *tags, memory.author, iso(memory.created)[:10]]
    text = _BLOCK_MARK.sub(r"\\\g<0>", memory.text.strip())
    item = f"- {text} ({', '.join(filter(None, details))})"
    # Any part may hold a line break, after which it could start a heading or an item of its own.
    return " ".join(item.split())
