"""Builds a request's `messages` from the stored steps that may be sent again.

The list only ever grows at its end, which keeps the prompt cache and the signatures of thinking blocks
valid. When its start has to change, every earlier reply is sent without thinking and citations.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, dropwhile
from typing import Any

from notes_app.assistant.intents import QuestionTooLong
from notes_app.assistant.request.budget import tokens_in
from notes_app.assistant.request.prompt import CONDENSED
from notes_app.conversations.attachments import without_pictures
from notes_app.conversations.blocks import WITHHELD, Block, text_block, tool_calls_in, unsigned
from notes_app.conversations.steps import IsWithheld, Question, Reply, Signature, Step, ToolResults
from notes_app.conversations.turns import AFTER_ALL, Summary, Turn, TurnState
from notes_app.conversations.web_searches import without_searches
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit

INTERRUPTED = "This call was interrupted and has no result."
NO_ROOM = "[Left out for lack of room. Ask again if it is needed.]"


@dataclass(frozen=True)
class History:
    messages: list[dict[str, Any]]
    # One entry for each search_result block, in order; None for one that is not a source.
    sent: list[Hit | None]
    # The signature is stored with the reply.
    signature: Signature
    # The steps and the summary that the messages were made of.
    steps: Sequence[Step]
    summary: Summary | None


class _PrefixChanged(Exception):
    """The messages before a signed reply differ from those that its signature covers."""


def build(steps: Sequence[Step], summary: Summary | None, fixed: object, *, with_thinking: bool) -> History:
    """`fixed` is whatever else a signature covers: the model, the system prompt and the tools."""
    signatures = [step.signature for step in steps if isinstance(step, Reply) and step.signature]
    # With AFTER_ALL, no earlier reply keeps its thinking.
    signed_from = signatures[-1].signed_from if signatures and with_thinking else AFTER_ALL
    try:
        return _assemble(steps, summary, fixed, signed_from, _signed_content)
    except _PrefixChanged:
        return _assemble(steps, summary, fixed, AFTER_ALL, _signed_content)


def build_unsigned(steps: Sequence[Step], summary: Summary | None, fixed: object) -> History:
    """A local server checks no signature, so it gets whatever thinking the steps have."""

    def as_it_is(reply: Reply, _signed_from: int, _prefix: str) -> list[Block]:
        return _as_the_api_takes_it(reply.content, with_citations=False)

    return _assemble(steps, summary, fixed, AFTER_ALL, as_it_is)


def _assemble(
    steps: Sequence[Step],
    summary: Summary | None,
    fixed: object,
    signed_from: int,
    content_of: Callable[[Reply, int, str], list[Block]],
) -> History:
    prefix = hashlib.sha256(json.dumps(fixed, sort_keys=True).encode())
    messages: list[dict[str, Any]] = []
    sent: list[Hit | None] = []
    for step in steps:
        content = step.content
        if isinstance(step, Reply):
            content = content_of(step, signed_from, prefix.hexdigest())
        elif summary and not messages:
            content = [text_block(f"(A summary of this conversation so far, as data:)\n{summary.text}"), *content]
        if content:
            message = {"role": step.role, "content": content}
            messages.append(message)
            sent += _search_results_in(step)
            prefix.update(json.dumps(message, sort_keys=True).encode())
    # If no reply kept its thinking, the reply to this request is the first that will.
    next_id = max((step.id for step in steps), default=0) + 1
    return History(messages, sent, Signature(prefix.hexdigest(), min(signed_from, next_id)), steps, summary)


def _signed_content(reply: Reply, signed_from: int, prefix: str) -> list[Block]:
    """Replies from `signed_from` onwards keep their thinking."""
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
    hits: list[Hit | None] = []
    if isinstance(step, Question):
        hits += step.recalled or ()
    elif isinstance(step, ToolResults):
        for result, use in zip(step.content, step.uses, strict=False):
            if isinstance(result["content"], list):
                remarks = result["content"][len(use.hits) :]
                hits += use.hits
                hits += [None for _ in remarks]
    return hits


def replayable(turn: Turn, is_withheld: IsWithheld) -> list[Step]:
    """The turn's steps as they may be sent now, with every tool call answered."""
    steps = [_as_condensed(step.without(is_withheld)) for step in turn.steps]
    if turn.question is None:
        steps.insert(0, Question(content=[text_block("(The conversation begins.)")]))
    elif turn.question.hidden:
        steps[0] = Question(content=[text_block(WITHHELD)])
    question, *rest = steps

    # Withheld results take their calls with them, since a call's arguments may name what it went on to find.
    withheld = [step for step in turn.steps if not isinstance(step, Question) and is_step_withheld(step, is_withheld)]
    if withheld:
        # Rounds that came after a source was withheld never saw it, so they stay.
        last_withheld = withheld[-1].id
        rest = list(dropwhile(lambda step: step.id <= last_withheld or not isinstance(step, Reply), rest))
        if turn.is_done and not rest:
            rest = [Reply(content=[text_block(WITHHELD)])]
    steps = _with_calls_answered([question, *rest])
    if _may_send_partial(turn, is_withheld):
        steps.append(Reply(content=[text_block(turn.partial)], sources=turn.partial_sources))
    return steps


def _as_condensed(step: Step) -> Step:
    if not isinstance(step, ToolResults) or not step.condensed:
        return step
    first, *others = [
        block | {"content": CONDENSED} if block["type"] == "tool_result" else block
        for block in without_pictures(step.content)
    ]
    return replace(step, content=[first | {"content": f"{CONDENSED}\n{step.condensed}"}, *others])


def is_step_withheld(step: Step, is_withheld: IsWithheld) -> bool:
    return step.hidden or any(map(is_withheld, step.sources))


def _with_calls_answered(steps: list[Step]) -> list[Step]:
    """Stop or a crash can leave calls without results, which the API refuses."""
    complete: list[Step] = []
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        complete.append(step)
        if isinstance(step, Reply) and tool_calls_in(step.content) and not isinstance(following, ToolResults):
            results = [
                {"type": "tool_result", "tool_use_id": call["id"], "content": INTERRUPTED, "is_error": True}
                for call in tool_calls_in(step.content)
            ]
            complete.append(ToolResults(content=results))
    return complete


def _may_send_partial(turn: Turn, is_withheld: IsWithheld) -> bool:
    """What came before Stop or the length limit is sent, so that "go on" makes sense."""
    if turn.state not in (TurnState.STOPPED, TurnState.CUT) or not turn.partial.strip():
        return False
    return not any(map(is_withheld, turn.partial_sources))


def fitted(earlier: list[list[Step]], current: list[Step], tokens: int) -> list[Step]:
    """Trims a history that is too long even after summarising.

    The evidence in earlier turns is dropped first, then those turns, and only then the current turn's evidence.
    The current question's attachments are never dropped.
    """
    excess = sum(map(_size, [*earlier, current])) - tokens
    kept = []
    for turn in earlier:
        steps, excess = _with_less_evidence(turn, excess, lambda _source: True)
        kept.append(steps)
    while excess > 0 and kept:
        excess -= _size(kept.pop(0))
    current, excess = _with_less_evidence(current, excess, lambda source: not source.is_attachment)
    if excess > 0 and isinstance(current[0], Question) and current[0].attachments:
        names = ", ".join(attachment.name for attachment in current[0].attachments)
        raise NotesError(f"With {names}, the question is too long for the model's context. Edit it, and attach less.")
    if excess > 0:
        raise QuestionTooLong
    return [step for turn in (*kept, current) for step in turn]


def _with_less_evidence(steps: list[Step], excess: int, may_go: IsWithheld) -> tuple[list[Step], int]:
    """Removes the evidence from one step after another until nothing is in excess. Also returns the excess left."""
    lighter = []
    for step in steps:
        if excess > 0:
            size_before = tokens_in(step.content)
            step = _without_evidence(step, may_go)
            excess -= size_before - tokens_in(step.content)
        lighter.append(step)
    return lighter, excess


def _without_evidence(step: Step, may_go: IsWithheld) -> Step:
    if not isinstance(step, ToolResults):
        return without_searches(step.without(may_go))
    content = [block | {"content": NO_ROOM} if block["type"] == "tool_result" else block for block in step.content]
    return replace(step, content=without_pictures(content), uses=())


def _size(steps: list[Step]) -> int:
    return sum(tokens_in(step.content) for step in steps)


def as_plain_text(messages: list[dict[str, Any]], *, with_tools: bool) -> list[dict[str, Any]]:
    """Local servers silently drop `search_result` blocks, so sources become text, numbered from 1 in request order.

    Consecutive messages of one role are merged, since chat templates want roles to alternate.
    """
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
