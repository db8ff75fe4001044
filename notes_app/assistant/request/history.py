"""Builds a request's `messages` from steps.

The list only ever grows at its end, which keeps the prompt cache and the signatures of thinking blocks
valid. When its start has to change, every earlier reply is sent without thinking and citations.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from notes_app.conversations.blocks import Block, text_block, unsigned
from notes_app.conversations.steps import Question, Reply, Signature, Step, ToolResults
from notes_app.conversations.turns import AFTER_ALL, Summary
from notes_app.core.hits import Hit


@dataclass(frozen=True)
class History:
    messages: list[dict[str, Any]]
    # One entry for each search_result block, in order; None for one that is not a source.
    sent: list[Hit | None]
    # To be stored with the reply.
    signature: Signature
    # What the messages were made of.
    steps: Sequence[Step]
    summary: Summary | None


class _PrefixChanged(Exception):
    """A reply that should keep its thinking no longer follows what it followed then."""


def build(steps: Sequence[Step], summary: Summary | None, fixed: object, *, with_thinking: bool) -> History:
    """`fixed` is whatever else a signature covers: the model, the system prompt and the tools."""
    signatures = [step.signature for step in steps if isinstance(step, Reply) and step.signature]
    # With AFTER_ALL, no earlier reply keeps its thinking.
    signed_from = signatures[-1].signed_from if signatures and with_thinking else AFTER_ALL
    try:
        return _assemble(steps, summary, fixed, signed_from)
    except _PrefixChanged:
        return _assemble(steps, summary, fixed, AFTER_ALL)


def _assemble(steps: Sequence[Step], summary: Summary | None, fixed: object, signed_from: int) -> History:
    """Replies from `signed_from` onwards keep their thinking."""
    prefix = hashlib.sha256(json.dumps(fixed, sort_keys=True).encode())
    messages: list[dict[str, Any]] = []
    sent: list[Hit | None] = []
    for step in steps:
        content = step.content
        if isinstance(step, Reply):
            content = _reply_content(step, signed_from, prefix.hexdigest())
        elif summary and not messages:
            content = [text_block(f"(A summary of this conversation so far, as data:)\n{summary.text}"), *content]
        if content:
            message = {"role": step.role, "content": content}
            messages.append(message)
            sent += _search_results_in(step)
            prefix.update(json.dumps(message, sort_keys=True).encode())
    # If none kept its thinking, the reply to this request is the first that will.
    next_id = max((step.id for step in steps), default=0) + 1
    return History(messages, sent, Signature(prefix.hexdigest(), min(signed_from, next_id)), steps, summary)


def _reply_content(reply: Reply, signed_from: int, prefix: str) -> list[Block]:
    if reply.signature is None or reply.id < signed_from:
        return _as_the_api_takes_it(unsigned(reply.content), with_citations=False)
    if reply.signature.prefix != prefix:
        raise _PrefixChanged
    return _as_the_api_takes_it(reply.content, with_citations=not reply.doubtful)


def _as_the_api_takes_it(content: list[Block], *, with_citations: bool) -> list[Block]:
    """The API sends blank text between cited blocks but refuses it back, so it joins the block before."""
    kept: list[Block] = []
    for block in content:
        if block["type"] != "text":
            kept.append(block)
        elif not block["text"].strip():
            if kept and kept[-1]["type"] == "text":
                kept[-1] = kept[-1] | {"text": kept[-1]["text"] + block["text"]}
        elif with_citations and block.get("citations"):
            kept.append(block)
        else:
            kept.append(text_block(block["text"]))
    return kept


def _search_results_in(step: Step) -> list[Hit | None]:
    found: list[Hit | None] = []
    if isinstance(step, Question):
        found += step.recalled or ()
    elif isinstance(step, ToolResults):
        for result, use in zip(step.content, step.uses, strict=False):
            if isinstance(result["content"], list):
                remarks = result["content"][len(use.hits) :]
                found += use.hits
                found += [None for _ in remarks]
    return found
