"""Rewrites a request for local servers, which silently drop `search_result` blocks."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

from notes_app.conversations.blocks import Block, text_block


def as_plain_text(messages: list[dict[str, Any]], *, with_tools: bool) -> list[dict[str, Any]]:
    """Sources are numbered from 1 in the order of the request. Chat templates want roles to alternate."""
    numbers = count(1)
    merged: list[dict[str, Any]] = []
    for message in messages:
        if not merged or merged[-1]["role"] != message["role"]:
            merged.append({"role": message["role"], "content": []})
        content = merged[-1]["content"]
        for block in message["content"]:
            plain = _plain(block, numbers, with_tools)
            if content and content[-1]["type"] == plain["type"] == "text":
                content[-1] = text_block(f"{content[-1]['text']}\n\n{plain['text']}")
            else:
                content.append(plain)
    return merged


def _plain(block: Block, numbers: Iterator[int], with_tools: bool) -> Block:
    if block["type"] == "search_result":
        lines = [f"[{next(numbers)}] {block['title']}", *(part["text"] for part in block["content"])]
        return text_block("\n".join(lines))
    if block["type"] == "tool_result":
        text = block["content"]
        if not isinstance(text, str):
            text = "\n\n".join(_plain(part, numbers, with_tools)["text"] for part in block["content"])
        return block | {"content": text} if with_tools else text_block(text)
    if block["type"] == "tool_use" and not with_tools:
        return text_block(f"(Used {block['name']} with {json.dumps(block['input'], ensure_ascii=False)}.)")
    return block
