"""The app's own plain format: JSON Lines with a conversation, a role and a text on each line."""

import hashlib
from collections import Counter
from typing import Any

from notes_app.core.errors import NotesError
from notes_app.importers.chats import ROLES, Chat, Said
from notes_app.importers.times import moment


def read_plain_entry(entry: dict[str, Any], messages_so_far: Counter[str]) -> Chat | None:
    """A chat of one message, or None if its text is empty. It is counted in `messages_so_far`, by conversation."""
    conversation = str(entry["conversation"])
    role = entry["role"].lower()
    text = entry["text"].strip()
    if role not in ROLES:
        raise NotesError(f"its role is “{role}”, not user or assistant")
    time = moment(entry.get("time"))
    if entry.get("time") and time is None:
        raise NotesError(f"its time “{entry['time']}” is unclear; write it like 2026-05-08T13:56:00")
    if not text:
        return None
    messages_so_far[conversation] += 1
    source_id = entry.get("id")
    if source_id is None:
        source_id = _made_up_id(messages_so_far[conversation], text)
    said = Said(str(source_id), role, text, time, name=str(entry.get("name") or ""))
    return Chat(f"plain:{conversation}", title=conversation, created=time, messages=[said])


def _made_up_id(position: int, text: str) -> str:
    """Without an id, a message is known by its place and its words."""
    digest = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
    return f"{position}-{digest[:8]}"
