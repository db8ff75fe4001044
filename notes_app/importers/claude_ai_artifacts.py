"""Claude.ai's artifacts and files: calls of a tool in newer chats, and tags within the text in older ones."""

import re
from typing import Any

from notes_app.importers.chats import paragraphs

_WRITING_TOOLS = ("artifacts", "create_file", "str_replace")
_TAG = re.compile(
    r"""
      <antThinking>[^<]*</antThinking>
    | <antArtifact\b(?P<attributes>[^<>]*)>
    | </antArtifact>
    """,
    re.VERBOSE,
)
_TITLE = re.compile(r'\btitle="(?P<title>[^"]*)"')


def artifact_text(block: dict[str, Any]) -> str:
    """A new or rewritten artifact whole, and of a change its new words. Empty for any other block."""
    given = block.get("input")
    if block.get("type") != "tool_use" or block.get("name") not in _WRITING_TOOLS or not isinstance(given, dict):
        return ""
    name = given.get("title") or given.get("path") or given.get("id") or "untitled"
    if content := paragraphs([given.get("content"), given.get("file_text")]):
        return paragraphs([f"Artifact: {name}", content])
    if new_words := paragraphs([given.get("new_str")]):
        return paragraphs([f"Changed in the artifact {name}:", new_words])
    return ""


def with_artifacts_unwrapped(text: str) -> str:
    return _TAG.sub(_heading_for, text)


def _heading_for(tag: re.Match[str]) -> str:
    if tag["attributes"] is None:
        return ""
    titled = _TITLE.search(tag["attributes"])
    return f"Artifact: {titled['title'] if titled else 'untitled'}\n"
