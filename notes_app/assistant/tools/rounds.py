"""Runs the calls of one round so that all their results fit into the next request."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from notes_app.assistant.request.budget import tokens_in
from notes_app.assistant.tools.tool import Effect, Tool, ToolContext, ToolResult, failed, run_tool
from notes_app.conversations.blocks import Block

# Less than this would hold no passage, so some calls get a useful result and the rest none.
LEAST_SHARE_TOKENS = 400
NO_ROOM_LEFT = "This round's results fill the room. Call it again in the next round."


class Round:
    """Each call gets an even share of the room that those before it have left. One thread uses it at a time."""

    def __init__(self, tools: Sequence[Tool[Any]], context: ToolContext, *, calls: int, tokens: int) -> None:
        self._tools = tools
        self._context = context
        self._calls_left = calls
        self._tokens_left = tokens

    def run(self, call: Block) -> ToolResult:
        share = max(self._tokens_left // self._calls_left, LEAST_SHARE_TOKENS)
        self._calls_left -= 1
        if not self._only_reads(call):
            # Its effect must happen once, and its result is short.
            result = self._run(call, self._context.tokens)
        elif self._tokens_left > 0:
            result = self._read_within(call, share)
        else:
            result = failed(call["name"], NO_ROOM_LEFT)
        self._tokens_left -= _size(result, call) + tokens_in(result.picture_blocks(call["id"]))
        return result

    def _only_reads(self, call: Block) -> bool:
        return any(tool.name == call["name"] and tool.effect is Effect.READS for tool in self._tools)

    def _read_within(self, call: Block, share: int) -> ToolResult:
        tokens = min(share, self._context.tokens)
        result = self._run(call, tokens)
        size = _size(result, call)
        if size <= share:
            return result
        # A tool counts its text alone. The blocks around many short paragraphs take several times as much.
        return self._run(call, max(tokens * share // size, 1))

    def _run(self, call: Block, tokens: int) -> ToolResult:
        return run_tool(self._tools, replace(self._context, tokens=tokens), call["name"], call["input"])


def _size(result: ToolResult, call: Block) -> int:
    return tokens_in(result.as_block(call["id"]))
