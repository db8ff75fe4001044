"""Parses Claude.ai's export: conversations with their artifacts and attachments, and the manifest of its zips."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any

from notes_app.conversations.blocks import ATTACHMENT
from notes_app.importers.chats import Chat, Message, NotDownloaded, block_texts, moment, paragraphs

MANIFEST_KEY = "data_files"
# A zip's name as it was downloaded, downloaded a second time, or unpacked.
_DOWNLOADED_NAME = re.compile(r"(?P<stem>.*?)(?: ?\(\d+\))?(?:\.zip)?", re.IGNORECASE | re.DOTALL)
_ROLE_OF_SENDER = {"human": "user", "assistant": "assistant"}
_PARENT = "parent_message_uuid"
# What the export writes where a tool was used, mostly as a block of code.
_PLACEHOLDER_SENTENCE = (
    r"(?:This block is not supported on your current device yet"
    r"|Viewing artifacts created via the Analysis Tool web feature preview isn.t yet supported on mobile)\.?"
)
_PLACEHOLDER = re.compile(rf"```\s*{_PLACEHOLDER_SENTENCE}\s*```|^{_PLACEHOLDER_SENTENCE}$", re.MULTILINE)
# An artifact or a file is the call of a tool in newer chats, and a tag within the text in older ones.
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


@dataclass(frozen=True)
class ExportManifest:
    """Lists the zips that make up an export. Only the user's browser can fetch them."""

    # Zips that hold only projects, memories or the account's details are left out.
    zips: tuple[str, ...]

    def listed_among(self, names: Iterable[str]) -> list[str]:
        listed = set(map(_stem, self.zips))
        return [name for name in names if _stem(name) in listed]

    def missing_from(self, names: Iterable[str]) -> list[NotDownloaded]:
        present = set(map(_stem, names))
        reason = "the manifest lists it; download it by its link there, into the same folder, and import again"
        return [NotDownloaded(name, reason) for name in self.zips if _stem(name) not in present]


def parse_manifest(files: Iterable[Any]) -> ExportManifest:
    zips: list[str] = []
    for file in files:
        if not isinstance(file, dict):
            continue
        name = _base_name(str(file.get("filename") or ""))
        if file.get("category") in (None, "conversations") or name.startswith("conversations"):
            zips.append(name or f"part {len(zips) + 1} of the conversations")
    return ExportManifest(tuple(zips))


def parse_claude_ai(item: dict[str, Any]) -> Chat:
    exported = item.get("chat_messages") or item.get("messages") or []
    messages = []
    for number, message in enumerate(_current_branch(exported)):
        messages += _with_attachments(message, number)
    return Chat(f"claude:{item['uuid']}", str(item.get("name") or ""), moment(item.get("created_at")), messages)


def _with_attachments(message: dict[str, Any], number: int) -> list[Message]:
    """The message, and then each attachment as a message that is not the user's: anyone may have written it."""
    role = _ROLE_OF_SENDER.get(message.get("sender", ""))
    if role is None:
        return []
    source_id = str(message.get("uuid") or number)
    time = moment(message.get("created_at"))
    written = paragraphs(block_texts(message.get("content"))) or paragraphs([message.get("text")])
    attachments = [each for each in message.get("attachments") or () if paragraphs([each.get("extracted_content")])]
    legacy_text = paragraphs([written, *(each["extracted_content"] for each in attachments)])
    attached = [
        Message(
            f"{source_id}/attachment-{place}", "assistant", _attachment_text(each), time, ATTACHMENT, legacy_text=""
        )
        for place, each in enumerate(attachments, 1)
    ]
    if role == "user":
        said = Message(source_id, role, written, time, legacy_text=legacy_text)
    else:
        said = Message(source_id, role, _reply_text(message), time, "Claude", legacy_text)
    if attached and not said.text:
        paste = replace(attached[0], source_id=source_id, legacy_text=legacy_text, replaces_question=role == "user")
        return [paste, *attached[1:]]
    if not said.text and not legacy_text:
        return []
    return [said, *attached]


def _attachment_text(attachment: dict[str, Any]) -> str:
    name = attachment.get("file_name")
    heading = f"Attached file: {name}" if name else ""
    return paragraphs([heading, attachment["extracted_content"]])


def _reply_text(message: dict[str, Any]) -> str:
    """Joins a reply's text blocks and artifacts in order. Without a text block, its `text` field is used."""
    content = message.get("content")
    blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
    texts = []
    if not paragraphs(block_texts(blocks)):
        flat = paragraphs(block_texts(content)) or paragraphs([message.get("text")])
        texts.append(_as_shown(_without_thinking(flat, blocks)))
    for block in blocks:
        texts += map(_as_shown, block_texts([block]))
        texts.append(_artifact_text(block))
    return paragraphs(texts)


def _without_thinking(flat: str, blocks: list[dict[str, Any]]) -> str:
    """The `text` field runs all blocks together, thinking among them."""
    kept = []
    position = 0
    for block in blocks:
        thinking = paragraphs([block.get("thinking")])
        start = flat.find(thinking, position)
        if start < 0:
            break
        kept.append(flat[position:start])
        position = start + len(thinking)
    return "".join(kept) + flat[position:]


def _as_shown(text: str) -> str:
    return _TAG.sub(_heading_for, paragraphs(_PLACEHOLDER.split(text)))


def _current_branch(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Follows the parents of the last message. If some message names no parent, all are kept in order."""
    if not messages or not all(message.get(_PARENT) for message in messages[1:]):
        return messages
    by_id = {message.get("uuid"): message for message in messages}
    upwards = [messages[-1]]
    # The walk is bounded, because a damaged export may hold a loop.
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


def _base_name(path: str) -> str:
    # PureWindowsPath knows both kinds of slash.
    return PureWindowsPath(path).name


def _stem(path: str) -> str:
    found = _DOWNLOADED_NAME.fullmatch(_base_name(path))
    assert found
    return found["stem"].casefold()


def _artifact_text(block: dict[str, Any]) -> str:
    """A new or rewritten artifact is kept whole, and of a change its new words. Other blocks give no text."""
    given = block.get("input")
    if block.get("type") != "tool_use" or block.get("name") not in _WRITING_TOOLS or not isinstance(given, dict):
        return ""
    name = given.get("title") or given.get("path") or given.get("id") or "untitled"
    if content := paragraphs([given.get("content"), given.get("file_text")]):
        return paragraphs([f"Artifact: {name}", content])
    if new_words := paragraphs([given.get("new_str")]):
        return paragraphs([f"Changed in the artifact {name}:", new_words])
    return ""


def _heading_for(tag: re.Match[str]) -> str:
    if tag["attributes"] is None:
        return ""
    titled = _TITLE.search(tag["attributes"])
    return f"Artifact: {titled['title'] if titled else 'untitled'}\n"
