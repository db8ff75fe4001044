"""Claude.ai's export."""

from typing import Any

from notes_app.importers.chats import Chat, Said, block_texts
from notes_app.importers.times import moment

_ROLE_OF_SENDER = {"human": "user", "assistant": "assistant"}
_PARENT = "parent_message_uuid"


def read_claude_ai(item: dict[str, Any]) -> Chat:
    exported = item.get("chat_messages") or item.get("messages") or []
    messages = []
    for number, message in enumerate(_current_branch(exported)):
        if said := _said(message, number):
            messages.append(said)
    return Chat(f"claude:{item['uuid']}", str(item.get("name") or ""), moment(item.get("created_at")), messages)


def _said(message: dict[str, Any], number: int) -> Said | None:
    text = _text_of(message)
    if not text:
        return None
    role = _ROLE_OF_SENDER.get(message.get("sender", ""))
    if role is None:
        return None
    name = "Claude" if role == "assistant" else ""
    return Said(str(message.get("uuid") or number), role, text, moment(message.get("created_at")), name)


def _text_of(message: dict[str, Any]) -> str:
    """The text blocks, or the `text` field where there are none, and then what was pasted or attached."""
    texts: list[Any] = [text for text in block_texts(message.get("content")) if text.strip()]
    if not texts:
        texts.append(message.get("text"))
    for attachment in message.get("attachments") or ():
        texts.append(attachment.get("extracted_content"))
    stripped = [text.strip() for text in texts if isinstance(text, str)]
    return "\n\n".join(text for text in stripped if text)


def _current_branch(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The line of parents of the last message, where every message names its parent; else all, in order."""
    if not messages or not all(message.get(_PARENT) for message in messages[1:]):
        return messages
    by_id = {message.get("uuid"): message for message in messages}
    upwards = [messages[-1]]
    # Bounded, because a damaged export may hold a loop.
    while len(upwards) < len(messages):
        parent = by_id.get(upwards[-1].get(_PARENT) or "")
        if not parent:
            break
        upwards.append(parent)
    reaches_the_start = upwards[-1].get(_PARENT) == messages[0].get(_PARENT)
    if not reaches_the_start:
        # A chain that breaks off must not cost the messages before the break.
        return messages
    return list(reversed(upwards))
