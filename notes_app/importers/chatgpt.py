"""ChatGPT's export: a tree of edits and regenerations, of which the current branch is kept."""

import re
from typing import Any

from notes_app.importers.chats import Chat, Left, Said, moment

_CITATION_MARK = re.compile("【[^】]{0,200}†[^】]{0,200}】|\ue200[^\ue201]{0,2000}\ue201|[\ue200-\ue206]")


def read_chatgpt(item: dict[str, Any]) -> Chat | Left:
    title = str(item.get("title") or "")
    id_ = item.get("id") or item.get("conversation_id") or f"{title} {item['create_time']}"
    if item.get("is_do_not_remember"):
        return Left(title or str(id_), "marked “do not remember”")
    nodes = item.get("mapping") or {}
    branch: dict[str, Any] = {}
    node_id: Any = item.get("current_node") if item.get("current_node") in nodes else _newest_leaf(nodes)
    while node_id in nodes and node_id not in branch:
        branch[node_id] = nodes[node_id].get("message") or {}
        node_id = nodes[node_id].get("parent")
    messages = [said for key in reversed(branch) if (said := _said(key, branch[key]))]
    return Chat(f"chatgpt:{id_}", title, moment(item.get("create_time")), messages)


def _newest_leaf(nodes: dict[str, Any]) -> str | None:
    parents = {node.get("parent") for node in nodes.values()}
    leaves = [key for key in reversed(nodes) if key not in parents]
    return max(leaves, key=lambda key: moment((nodes[key].get("message") or {}).get("create_time")) or 0, default=None)


def _said(node_id: str, message: dict[str, Any]) -> Said | None:
    role, content = (message.get("author") or {}).get("role"), message.get("content") or {}
    hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    if role not in ("user", "assistant") or hidden or (message.get("recipient") or "all") != "all":
        return None
    parts: list[Any] = []
    if content.get("content_type") == "code":
        parts = [content.get("text")]
    elif content.get("content_type") in ("text", "multimodal_text"):
        parts = [_transcript(part) if isinstance(part, dict) else part for part in content.get("parts") or ()]
    text = _CITATION_MARK.sub("", "\n".join(part for part in parts if isinstance(part, str))).strip()
    name = "ChatGPT" if role == "assistant" else ""
    return (
        Said(str(message.get("id") or node_id), role, text, moment(message.get("create_time")), name) if text else None
    )


def _transcript(part: dict[str, Any]) -> Any:
    return part.get("text") if part.get("content_type") == "audio_transcription" else None
