"""Every tool, and who is offered it.

The chat's list stays in this order, and the same in every request: the prompt cache covers it.
"""

from collections.abc import Collection, Iterable
from typing import Any

from notes_app.assistant.tools.memory import LIST_RECENT_MEMORIES, REMEMBER, SEARCH_MEMORY, STORE_MEMORY
from notes_app.assistant.tools.notes import FIND_TEXT, LIST_NOTES, SEARCH_NOTES
from notes_app.assistant.tools.reading import READ_NOTE
from notes_app.assistant.tools.tool import Effect, Tool

# For the chat and for other assistants alike.
NOTE_TOOLS: list[Tool[Any]] = [SEARCH_NOTES, READ_NOTE, LIST_NOTES, FIND_TEXT]
MEMORY_TOOLS: list[Tool[Any]] = [SEARCH_MEMORY]
# `remember` must quote the user's message, which another assistant has no way to show.
CHAT_ONLY: list[Tool[Any]] = [REMEMBER]
MCP_ONLY: list[Tool[Any]] = [LIST_RECENT_MEMORIES, STORE_MEMORY]


def with_effects(tools: Iterable[Tool[Any]], effects: Collection[Effect]) -> list[Tool[Any]]:
    return [tool for tool in tools if tool.effect in effects]


CHAT_TOOLS = with_effects(NOTE_TOOLS + MEMORY_TOOLS + CHAT_ONLY, {Effect.READS, Effect.REMEMBERS})
CHAT_DEFINITIONS = [tool.definition() for tool in CHAT_TOOLS]


def mcp_tools(*, read_only: bool) -> list[Tool[Any]]:
    effects = {Effect.READS} if read_only else {Effect.READS, Effect.REMEMBERS}
    return with_effects(NOTE_TOOLS + MEMORY_TOOLS + MCP_ONLY, effects)
