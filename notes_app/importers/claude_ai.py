"""Claude.ai's export."""

from typing import Any

from notes_app.importers.chats import Chat, Said, block_texts, moment

_ROLES = {"human": "user", "assistant": "assistant"}


def read_claude_ai(item: dict[str, Any]) -> Chat:
    messages = []
    for number, message in enumerate(_current_branch(item.get("chat_messages") or item.get("messages") or [])):
        texts: list[Any] = [text for text in block_texts(message.get("content")) if text.strip()] or [
            message.get("text")
        ]
        texts += [attachment.get("extracted_content") for attachment in message.get("attachments") or ()]
        text = "\n\n".join(text.strip() for text in texts if isinstance(text, str) and text.strip())
        if text and (role := _ROLES.get(message.get("sender", ""))):
            name = "Claude" if role == "assistant" else ""
            messages.append(
                Said(str(message.get("uuid") or number), role, text, moment(message.get("created_at")), name)
            )
    return Chat(f"claude:{item['uuid']}", str(item.get("name") or ""), moment(item.get("created_at")), messages)


def _current_branch(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The line of parents of the last message, where every message names its parent; else all, in order."""
    if not messages or not all(message.get("parent_message_uuid") for message in messages[1:]):
        return messages
    by_id = {message.get("uuid"): message for message in messages}
    branch = [messages[-1]]
    while (parent := by_id.get(branch[-1].get("parent_message_uuid") or "")) and len(branch) < len(messages):
        branch.append(parent)
    # A chain that breaks off must not cost the messages before the break.
    whole = branch[-1].get("parent_message_uuid") == messages[0].get("parent_message_uuid")
    return branch[::-1] if whole else messages
