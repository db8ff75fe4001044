"""Builds a valid `messages` list from stored turns, however each of them ended.

The list only ever grows at its end, which keeps the prompt cache and the signatures of thinking blocks
valid. When its start has to change, every earlier reply is sent without thinking and citations.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Any

from notes_app.conversations.turns import (
    PARTIAL_WITHHELD,
    WITHHELD,
    Block,
    Message,
    Summary,
    Turn,
    text_block,
    unsigned,
)
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.text import estimate_tokens

INTERRUPTED = "This call was interrupted and has no result."
NO_ROOM = "[Left out for lack of room. Ask again if it is needed.]"
EVERYTHING = 2**62


@dataclass(frozen=True)
class History:
    messages: list[dict[str, Any]]
    # One entry for each search_result block, in order; None for one that is not a source.
    sent: list[Hit | None]
    # Stored with the reply: what came before it, and the first message that kept its thinking.
    prefix: str
    signed_from: int


def size(value: object) -> int:
    return estimate_tokens(json.dumps(value, ensure_ascii=False))


def replayable(
    turn: Turn, withheld: Callable[[str], bool], omitted: Callable[[Hit], bool] = lambda _: False
) -> list[Message]:
    """The turn's messages as they may be sent now, with every tool call answered."""

    def unwanted(hit: Hit) -> bool:
        return omitted(hit) or any(map(withheld, hit.paths))

    def made_up(role: str, content: list[Block]) -> Message:
        return Message(0, turn.id, role, "answer" if role == "assistant" else "tool_results", content, "", 0)

    messages = [message.without(unwanted, withheld) for message in turn.messages]
    if not turn.question:
        messages.insert(0, made_up("user", [text_block("(The conversation begins.)")]))
    elif turn.question.hidden:
        messages[0] = made_up("user", [text_block(WITHHELD)])
    tainted = [m.id for m in messages if m.role == "assistant" and (m.hidden or any(map(withheld, m.sources)))]
    if tainted and turn.state == "done":
        return [messages[0], made_up("assistant", [text_block(WITHHELD)])]
    if tainted:
        # An unfinished turn may be retried, so it keeps the rounds that came after.
        messages[1:] = dropwhile(lambda message: message.id <= tainted[-1] or message.role == "user", messages[1:])
    complete = []
    for message, following in zip(messages, [*messages[1:], None], strict=True):
        complete.append(message)
        if message.kind == "tool_calls" and not (following and following.kind == "tool_results"):
            calls = [block["id"] for block in message.content if block["type"] == "tool_use"]
            results = [
                {"type": "tool_result", "tool_use_id": id_, "content": INTERRUPTED, "is_error": True} for id_ in calls
            ]
            complete.append(made_up("user", results))
    opening = turn.messages[0]
    is_clean = not (tainted or opening.hidden or PARTIAL_WITHHELD in opening.record)
    has_partial = turn.partial.strip() and turn.state in ("stopped", "cut")
    if has_partial and is_clean and not any(map(withheld, turn.paths_seen)):
        complete.append(made_up("assistant", [text_block(turn.partial)]))
    return complete


def fitted(turns: list[list[Message]], tokens: int) -> list[Message]:
    """The last resort when even a compacted history is too long: old evidence goes first, then old turns."""
    flat = [message for turn in turns for message in turn]
    sizes = [size(message.content) for message in flat]
    for at, message in enumerate(flat):
        if at == len(flat) - len(turns[-1]):
            # Before touching the turn in hand, whole turns go.
            while sum(sizes) > tokens and (
                oldest := next((m.turn for m, n in zip(flat[:at], sizes, strict=False) if n), None)
            ):
                sizes = [0 if other.turn == oldest else n for other, n in zip(flat, sizes, strict=True)]
        if sum(sizes) <= tokens:
            break
        flat[at] = _without_evidence(message)
        sizes[at] = size(flat[at].content)
    if sum(sizes) > tokens:
        raise NotesError(
            "The question is too long for the model's context. Shorten it, or save it as a note and ask about that."
        )
    return [message for message, kept in zip(flat, sizes, strict=True) if kept]


def _without_evidence(message: Message) -> Message:
    if message.kind != "tool_results":
        return message.without(lambda _: True)
    content = [{**block, "content": NO_ROOM} if block["type"] == "tool_result" else block for block in message.content]
    return replace(message, content=content, record={})


def build(messages: Sequence[Message], summary: Summary | None, fixed: object, *, signed: bool = True) -> History:
    """`fixed` is whatever else a signature covers: the model, the system prompt and the tools."""
    replies = [message for message in messages if "prefix" in message.record]
    signed_from = replies[-1].record["signed_from"] if replies and signed else EVERYTHING
    return (
        _assemble(messages, summary, fixed, signed_from)
        or _assemble(messages, summary, fixed, EVERYTHING)
        or History([], [], "", 0)
    )


def _assemble(messages: Sequence[Message], summary: Summary | None, fixed: object, signed_from: int) -> History | None:
    """None if a reply that should keep its thinking no longer follows what it followed then."""
    digest = hashlib.sha256(json.dumps(fixed, sort_keys=True).encode())
    listed: list[dict[str, Any]] = []
    sent: list[Hit | None] = []
    for message in messages:
        content = message.content
        if message.role == "assistant":
            keeps_signature = message.id >= signed_from and "prefix" in message.record
            if keeps_signature and message.record["prefix"] != digest.hexdigest():
                return None
            content = _without_blank_text(
                content if keeps_signature else unsigned(content), message.record.get("doubtful", False)
            )
        elif summary and not listed:
            content = [text_block(f"(A summary of this conversation so far, as data:)\n{summary.text}"), *content]
        if content:
            sent += _sources(message)
            listed.append({"role": message.role, "content": content})
            digest.update(json.dumps(listed[-1], sort_keys=True).encode())
    next_id = max((message.id for message in messages), default=0) + 1
    return History(listed, sent, digest.hexdigest(), min(signed_from, next_id))


def _without_blank_text(content: list[Block], drop_citations: bool) -> list[Block]:
    """The API sends blank text between cited blocks but refuses it back, so it joins the block before."""
    kept: list[Block] = []
    for block in content:
        if block["type"] != "text":
            kept.append(block)
        elif block["text"].strip():
            kept.append(text_block(block["text"]) if drop_citations or not block.get("citations") else block)
        elif kept and kept[-1]["type"] == "text":
            kept[-1] = {**kept[-1], "text": kept[-1]["text"] + block["text"]}
    return kept


def _sources(message: Message) -> Iterator[Hit | None]:
    yield from message.recalled
    for block, step in zip(message.content, message.steps, strict=False):
        if isinstance(block["content"], list):
            yield from step.hits
            yield from [None] * (len(block["content"]) - len(step.hits))
