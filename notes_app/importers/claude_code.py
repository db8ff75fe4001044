"""Claude Code's transcripts: JSON Lines in which each entry has a type."""

from pathlib import PurePosixPath
from typing import Any

from notes_app.importers.chats import ROLES, Chat, Said, block_texts
from notes_app.importers.claude_code_prompts import typed_words, without_reminders
from notes_app.importers.times import moment

_SPEAKER = "Claude Code"
# An entry with any of these set is not part of the conversation.
_ASIDE_FLAGS = ("isMeta", "isSidechain", "isApiErrorMessage")
# A prompt with any of these set, or from any of these senders, was not typed by the user.
_UNTYPED_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_OTHER_SENDERS = ("task-notification", "coordinator", "peer", "auto-continuation")
# The model named in a reply that the program made up, such as "No response requested."
_NO_MODEL = "<synthetic>"


def is_claude_code_entry(entry: Any) -> bool:
    return "type" in entry and "conversation" not in entry


def stated_title(entry: dict[str, Any]) -> str:
    """The title that this entry gives to its session, if any."""
    title = entry.get("customTitle") or entry.get("aiTitle")
    if not title and entry["type"] == "summary":
        title = entry.get("summary")
    return typed_words([str(title or "")])


def read_claude_code_entry(entry: dict[str, Any], file_name: str, line_number: int) -> Chat | None:
    """A chat of one message, or None if there is no message in this entry."""
    if any(entry.get(flag) for flag in _ASIDE_FLAGS):
        return None
    said = _message(entry, line_number) if entry["type"] in ROLES else _queued_prompt(entry, line_number)
    if said is None:
        return None
    session = entry.get("sessionId") or PurePosixPath(file_name).stem
    return Chat(f"claude-code:{session}", title="", created=said.time, messages=[said], project=_project(entry))


def _message(entry: dict[str, Any], line_number: int) -> Said | None:
    message = entry["message"]
    blocks = block_texts(message.get("content"))
    whole = without_reminders("\n\n".join(blocks)).strip()
    if not whole:
        return None
    source_id = str(message.get("id") or entry.get("uuid") or line_number)
    time = moment(entry.get("timestamp"))
    if entry["type"] == "assistant" and message.get("model") != _NO_MODEL:
        return Said(source_id, "assistant", whole, time, _SPEAKER, first_reading=whole)
    if entry["type"] == "user" and _is_from_the_user(entry) and (typed := typed_words(blocks)):
        return Said(source_id, "user", typed, time, first_reading=whole)
    return Said(source_id, "assistant", "", time, _SPEAKER, first_reading=whole)


def _queued_prompt(entry: dict[str, Any], line_number: int) -> Said | None:
    """What the user typed while Claude was working. Notices and shell commands wait in the same queue."""
    queued = entry.get("attachment")
    if not isinstance(queued, dict) or queued.get("type") != "queued_command":
        return None
    if queued.get("commandMode") not in (None, "prompt") or not _is_from_the_user(queued):
        return None
    typed = typed_words(block_texts(queued.get("prompt")))
    if not typed:
        return None
    # The prompt's own id comes first, so that it is stored once if it is also written as a message.
    source_id = str(queued.get("source_uuid") or entry.get("uuid") or line_number)
    return Said(source_id, "user", typed, moment(entry.get("timestamp")), first_reading="")


def _is_from_the_user(prompt: dict[str, Any]) -> bool:
    origin = prompt.get("origin")
    sender = origin.get("kind") if isinstance(origin, dict) else origin
    return sender not in _OTHER_SENDERS and not any(prompt.get(flag) for flag in _UNTYPED_FLAGS)


def _project(entry: dict[str, Any]) -> str:
    """The name of the working folder, whichever system wrote its path."""
    folder = str(entry.get("cwd") or "").replace("\\", "/")
    return PurePosixPath(folder).name
