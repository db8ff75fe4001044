"""ChatGPT's export: a tree of edits and regenerations, of which the current branch is kept."""

from typing import Any

from notes_app.importers.chatgpt_canvas import canvas_text, is_canvas
from notes_app.importers.chatgpt_markers import with_names_for_markers, without_markers
from notes_app.importers.chats import ROLES, Chat, Left, LeftOnPurpose, Said
from notes_app.importers.times import moment


def read_chatgpt(item: dict[str, Any]) -> Chat | Left:
    title = str(item.get("title") or "")
    id_ = item.get("id") or item.get("conversation_id") or f"{title} {item['create_time']}"
    if item.get("is_do_not_remember"):
        return LeftOnPurpose(title or str(id_), "marked “do not remember”")
    nodes = item.get("mapping") or {}
    messages = []
    for node_id in _current_branch(nodes, item.get("current_node")):
        if said := _said(node_id, _message_of(nodes[node_id])):
            messages.append(said)
    return Chat(f"chatgpt:{id_}", title, moment(item.get("create_time")), messages)


def _current_branch(nodes: dict[str, Any], current: Any) -> list[str]:
    """The ids from the root down to the current node."""
    node_id: Any = current if current in nodes else _newest_leaf(nodes)
    upwards = []
    # A damaged tree may hold a loop.
    seen = set()
    while node_id in nodes and node_id not in seen:
        upwards.append(node_id)
        seen.add(node_id)
        node_id = nodes[node_id].get("parent")
    return list(reversed(upwards))


def _newest_leaf(nodes: dict[str, Any]) -> str | None:
    def created(node_id: str) -> float:
        return moment(_message_of(nodes[node_id]).get("create_time")) or 0

    parents = {node.get("parent") for node in nodes.values()}
    # Backwards, so that of leaves with the same time the last one wins.
    leaves = [node_id for node_id in reversed(nodes) if node_id not in parents]
    return max(leaves, key=created, default=None)


def _message_of(node: dict[str, Any]) -> dict[str, Any]:
    return node.get("message") or {}


def _said(node_id: str, message: dict[str, Any]) -> Said | None:
    author = message.get("author") or {}
    role: Any = author.get("role")
    metadata = message.get("metadata") or {}
    if role not in ROLES or metadata.get("is_visually_hidden_from_conversation"):
        return None
    parts = _parts(message.get("content") or {})
    written = "\n".join(part for part in parts if isinstance(part, str))
    # Any other recipient is a tool.
    recipient = message.get("recipient") or "all"
    if recipient == "all":
        first_reading = without_markers(written).strip()
    elif role == "assistant" and is_canvas(recipient):
        written = canvas_text(written)
        first_reading = ""
    else:
        return None
    text = with_names_for_markers(written).strip()
    if not text and not first_reading:
        return None
    name = "ChatGPT" if role == "assistant" else ""
    return Said(str(message.get("id") or node_id), role, text, moment(message.get("create_time")), name, first_reading)


def _parts(content: dict[str, Any]) -> list[Any]:
    """What was written or spoken, without pictures, thoughts and tools' output."""
    kind = content.get("content_type")
    if kind == "code":
        return [content.get("text")]
    if kind not in ("text", "multimodal_text"):
        return []
    parts = []
    for part in content.get("parts") or ():
        if not isinstance(part, dict):
            parts.append(part)
        elif part.get("content_type") == "audio_transcription":
            parts.append(part.get("text"))
    return parts
