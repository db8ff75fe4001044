"""Pictures in a request: which are sent, where they stand, and their bytes.

A request names its pictures by digest until it is sent, and is measured, hashed and stored in that form.
"""

import base64
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from notes_app.conversations.attachments import Files, StoredPicture, is_picture_block
from notes_app.conversations.blocks import Block, Request, text_block
from notes_app.conversations.steps import Step
from notes_app.core.errors import NotesError

MAX_PICTURES = 100
# This limit counts base64. A request may have 32 MB, and its text never needs the remaining 4.
MAX_PICTURE_BYTES = 28_000_000
NO_ROOM = "left out for lack of room. To see it again, use read_note"
LOST = "lost from the app's storage. Tell the user if it matters"
UNSEEN = "not sent, since you cannot be shown pictures. Tell the user if it matters"


def with_stand_ins(steps: Sequence[Step], why: str) -> list[Step]:
    """Replaces each picture by a line that says why it is missing."""
    return [
        replace(step, content=[_stand_in(block, why) if is_picture_block(block) else block for block in step.content])
        for step in steps
    ]


def within_limits(steps: Sequence[Step], files: Files) -> list[Step]:
    """Keeps as many of the newest pictures as a request may hold. The model is told about the others."""
    count = 0
    size = 0
    kept = []
    for step in reversed(steps):
        content = list(step.content)
        for at, block in reversed(list(enumerate(content))):
            if not is_picture_block(block):
                continue
            picture = StoredPicture.in_block(block)
            count += 1
            size += picture.base64_size
            if count > MAX_PICTURES or size > MAX_PICTURE_BYTES:
                content[at] = _stand_in(block, NO_ROOM)
            elif files.get(picture.digest) is None:
                content[at] = _stand_in(block, LOST)
        kept.append(replace(step, content=content))
    return kept[::-1]


def _stand_in(block: Block, why: str) -> Block:
    return text_block(f"[The picture of {block['label']} is {why}.]")


def laid_out(messages: list[dict[str, Any]], *, within_results: bool) -> list[dict[str, Any]]:
    """Each picture gets a line that names it, or with `within_results` joins the result that it belongs to.

    The API refuses an image among search results, so there it follows the results, as it does for a local server.
    """
    return [
        message | {"content": laid_out_blocks(message["content"], within_results=within_results)}
        for message in messages
    ]


def laid_out_blocks(stored: list[Block], *, within_results: bool) -> list[Block]:
    content: list[Block] = []
    plain_results = {}
    for block in stored:
        if not is_picture_block(block):
            if within_results and block["type"] == "tool_result" and isinstance(block["content"], str):
                plain_results[block["tool_use_id"]] = len(content)
            content.append(block)
            continue
        image = {"type": "image", "source": block["source"]}
        at = plain_results.pop(block["call"], None)
        if at is None:
            content += [text_block(f"(The picture of {block['label']}, as data:)"), image]
        else:
            content[at] = content[at] | {"content": [text_block(content[at]["content"]), image]}
    return content


def filled_in(request: Request, files: Files) -> Request:
    """Puts the pictures' bytes in place of their digests."""
    messages = [message | {"content": _with_bytes(message["content"], files)} for message in request["messages"]]
    return request | {"messages": messages}


def _with_bytes(content: list[Block], files: Files) -> list[Block]:
    filled = []
    for block in content:
        if is_picture_block(block):
            block = block | {"source": _as_base64(StoredPicture.in_block(block), files)}
        elif block["type"] == "tool_result" and isinstance(block["content"], list):
            block = block | {"content": _with_bytes(block["content"], files)}
        filled.append(block)
    return filled


def _as_base64(picture: StoredPicture, files: Files) -> Block:
    data = files.get(picture.digest)
    if data is None:
        raise NotesError("A picture of this conversation is no longer stored.")
    return {"type": "base64", "media_type": picture.media_type, "data": base64.b64encode(data).decode()}
