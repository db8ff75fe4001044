"""ChatGPT's canvas documents, which an export holds only as the calls that wrote and changed them."""

import json
from typing import Any

from notes_app.importers.chats import paragraphs

_CANVAS_TOOL = "canmore"


def is_canvas(recipient: Any) -> bool:
    return str(recipient).partition(".")[0] == _CANVAS_TOOL


def canvas_text(call: str) -> str:
    """A new document whole, and of a change its new words. An export's patterns are never run: one may not end."""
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
