"""Claude Code's transcripts: JSON Lines in which each entry has a type."""

import re
from pathlib import PurePosixPath
from typing import Any

from notes_app.importers.chats import ROLES, Chat, Said, block_texts
from notes_app.importers.times import moment

# Text that the program adds to a message, and that the user never typed.
_REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.DOTALL)
# An entry with any of these set is not part of the conversation.
_ASIDE_FLAGS = ("isMeta", "isSidechain", "isApiErrorMessage")


def is_claude_code_entry(entry: Any) -> bool:
    return "type" in entry and "conversation" not in entry


def stated_title(entry: dict[str, Any]) -> str:
    """The title that this entry gives to its session, if any."""
    return str(entry.get("customTitle") or entry.get("aiTitle") or entry.get("summary") or "")


def read_claude_code_entry(entry: dict[str, Any], file_name: str, line_number: int) -> Chat | None:
    """A chat of one message, or None if nothing is said in this entry."""
    role = entry["type"]
    if role not in ROLES or any(entry.get(flag) for flag in _ASIDE_FLAGS):
        return None
    message = entry["message"]
    text = "\n\n".join(block_texts(message.get("content")))
    text = _REMINDER.sub("", text).strip()
    if not text:
        return None
    source_id = str(message.get("id") or entry.get("uuid") or line_number)
    name = "Claude Code" if role == "assistant" else ""
    said = Said(source_id, role, text, moment(entry.get("timestamp")), name)
    session = entry.get("sessionId") or PurePosixPath(file_name).stem
    return Chat(f"claude-code:{session}", title="", created=said.time, messages=[said], project=_project(entry))


def _project(entry: dict[str, Any]) -> str:
    """The name of the working folder, whichever system wrote its path."""
    folder = str(entry.get("cwd") or "").replace("\\", "/")
    return PurePosixPath(folder).name
