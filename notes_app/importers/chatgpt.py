"""Parses ChatGPT's export: a tree of edits and regenerations, of which the current branch is kept."""

import json
import re
from typing import Any

from notes_app.importers.chats import ROLES, Chat, Message, NotImported, SkippedOnPurpose, moment, paragraphs

_CANVAS_TOOL = "canmore"
_FIELD_SEPARATOR = "\ue202"
# Most markers in a reply are citations, but some stand for a name in the sentence.
_MARKER = re.compile(
    r"""
      【[^】]{0,200}†[^】]{0,200}】          # 【3†source】
    | \ue200(?P<fields>[^\ue200\ue201]*)\ue201  # a kind and its fields, between two private characters
    | [\ue200-\ue206]                       # one of those characters alone
    """,
    re.VERBOSE,
)
# What version 0.1 took out. Its messages and tombstones are known by what is left, so this must never change.
_LEGACY_MARKER = re.compile("【[^】]{0,200}†[^】]{0,200}】|\ue200[^\ue201]{0,2000}\ue201|[\ue200-\ue206]")
# The second string of a JSON list, even if the rest of the list is damaged.
_SECOND_STRING = re.compile(r'\s*\[\s*"[^"]*"\s*,\s*"(?P<name>(?:[^"\\]|\\.)*)"')


def parse_chatgpt(item: dict[str, Any]) -> Chat | NotImported:
    title = str(item.get("title") or "")
    id_ = item.get("id") or item.get("conversation_id") or f"{title} {item['create_time']}"
    if item.get("is_do_not_remember"):
        return SkippedOnPurpose(title or str(id_), "marked “do not remember”")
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
    # The nodes are taken backwards, so that of leaves with the same time the last one wins.
    leaves = [node_id for node_id in reversed(nodes) if node_id not in parents]
    return max(leaves, key=created, default=None)


def _message_of(node: dict[str, Any]) -> dict[str, Any]:
    return node.get("message") or {}


def _said(node_id: str, message: dict[str, Any]) -> Message | None:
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
        legacy_text = _LEGACY_MARKER.sub("", written).strip()
    elif role == "assistant" and str(recipient).partition(".")[0] == _CANVAS_TOOL:
        written = _canvas_text(written)
        legacy_text = ""
    else:
        return None
    text = _MARKER.sub(_shown_for, written).strip()
    if not text and not legacy_text:
        return None
    name = "ChatGPT" if role == "assistant" else ""
    return Message(str(message.get("id") or node_id), role, text, moment(message.get("create_time")), name, legacy_text)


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


def _shown_for(marker: re.Match[str]) -> str:
    kind, _, fields = (marker["fields"] or "").partition(_FIELD_SEPARATOR)
    if kind in ("entity", "product", "product_entity"):
        return _name_in(fields)
    if kind in ("url", "video"):
        return _link(fields)
    return ""


def _name_in(listed: str) -> str:
    found = _SECOND_STRING.match(listed)
    if found is None:
        return ""
    try:
        return str(json.loads(f'"{found["name"]}"', strict=False))
    except ValueError:
        return found["name"]


def _link(fields: str) -> str:
    """The target is an address, or the id of a search result that the export does not hold."""
    label, _, rest = fields.partition(_FIELD_SEPARATOR)
    target = rest.partition(_FIELD_SEPARATOR)[0]
    if not target.startswith(("http://", "https://")):
        return label
    return f"[{label}]({target})" if label else target


def _canvas_text(call: str) -> str:
    """An export holds a canvas document only as the calls that wrote and changed it.

    A new document is kept whole, and of a change its new words. A change's pattern is never run, since it may not end.
    """
    try:
        arguments = json.loads(call, strict=False)
    except (ValueError, RecursionError):
        # A call that was cut short still holds the document's words.
        return call.replace("\\n", "\n")
    if not isinstance(arguments, dict):
        return call
    if content := paragraphs([arguments.get("content")]):
        return paragraphs([f"Canvas: {arguments.get('name') or 'untitled'}", content])
    if replacements := _each(arguments.get("updates"), "replacement"):
        return paragraphs(["Changed in the canvas:", replacements])
    if comments := _each(arguments.get("comments"), "comment"):
        return paragraphs(["Comments on the canvas:", comments])
    return ""


def _each(items: Any, key: str) -> str:
    if not isinstance(items, list):
        return ""
    return paragraphs(item.get(key) for item in items if isinstance(item, dict))
