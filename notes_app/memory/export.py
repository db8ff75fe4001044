"""Memories as Markdown and as JSON."""

import re
from collections.abc import Sequence
from typing import Any, get_args

from notes_app.core.times import iso
from notes_app.memory.memory import Memory, MemoryStatus

# At the start of an item, these would make it a heading, a quotation, a list or code.
_BLOCK_MARK = re.compile(r"^(?:\#+\s|>|[-+*]\s|```|~~~)")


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
