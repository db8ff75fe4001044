"""Every tool, and who is offered it.

The chat's list stays in this order, and the same in every request: the prompt cache covers it.
"""

from typing import Any

from notes_app.assistant.request.budget import Budget
from notes_app.assistant.tools.append_row import APPEND_ROW
from notes_app.assistant.tools.edit import (
    APPEND_TO_NOTE,
    COMPLETE_TASK,
    CREATE_NOTE,
    EDIT_NOTE,
    MOVE_NOTE,
    WITHDRAW_CHANGE,
)
from notes_app.assistant.tools.lists import DESCRIBE_NOTES, LIST_NOTES, LIST_TASKS
from notes_app.assistant.tools.memory import (
    FORGET_MEMORY,
    LIST_RECENT_MEMORIES,
    READ_CONVERSATION,
    REMEMBER,
    SEARCH_MEMORY,
    STORE_MEMORY,
)
from notes_app.assistant.tools.read import READ_NOTE, READ_NOTES
from notes_app.assistant.tools.read_all import READ_EVERYTHING
from notes_app.assistant.tools.search import FIND_TEXT, SEARCH_NOTES
from notes_app.assistant.tools.tables import LIST_TABLES, QUERY_TABLES
from notes_app.assistant.tools.tool import Effect, Tool
from notes_app.assistant.tools.upkeep import REPLACE_IN_NOTES, TRASH_NOTE
from notes_app.assistant.tools.web import CLIP_PAGE, READ_PAGE
from notes_app.conversations.blocks import Block

# The next three lists are for the chat and for other assistants alike.
NOTE_TOOLS: list[Tool[Any]] = [
    SEARCH_NOTES,
    READ_NOTE,
    READ_NOTES,
    LIST_NOTES,
    LIST_TASKS,
    FIND_TEXT,
    LIST_TABLES,
    QUERY_TABLES,
]
CHANGE_TOOLS: list[Tool[Any]] = [
    EDIT_NOTE,
    APPEND_TO_NOTE,
    APPEND_ROW,
    CREATE_NOTE,
    MOVE_NOTE,
    TRASH_NOTE,
    REPLACE_IN_NOTES,
    COMPLETE_TASK,
    WITHDRAW_CHANGE,
]
MEMORY_TOOLS: list[Tool[Any]] = [SEARCH_MEMORY, READ_CONVERSATION, LIST_RECENT_MEMORIES]
# These need a conversation: the user's message to quote, or a reply to put an offer under.
CHAT_ONLY: list[Tool[Any]] = [READ_EVERYTHING, READ_PAGE, CLIP_PAGE, REMEMBER, FORGET_MEMORY]
# The chat needs neither: it gets the overview with its first question, and has `remember`.
MCP_ONLY: list[Tool[Any]] = [DESCRIBE_NOTES, STORE_MEMORY]
CHAT_TOOLS = NOTE_TOOLS + CHANGE_TOOLS + MEMORY_TOOLS + CHAT_ONLY
# Definitions take room, so a model with a small context is offered fewer arguments and fewer tools.
_LEFT_OUT_WHEN_CRAMPED = {"folder", "also", "period", "where", "modified_after", "start_char", "project"}
_KEPT_WHEN_CRAMPED = (SEARCH_NOTES, READ_NOTE, LIST_NOTES, FIND_TEXT, SEARCH_MEMORY, REMEMBER)


def chat_tools(*, only_reads: bool) -> list[Tool[Any]]:
    return [tool for tool in CHAT_TOOLS if tool.effect is Effect.READS or not only_reads]


def definitions_for(budget: Budget, *, only_reads: bool = False) -> list[Block]:
    tools = chat_tools(only_reads=only_reads)
    if budget.is_roomy:
        return _described_once([tool.definition() for tool in tools])
    return [tool.definition(without=_LEFT_OUT_WHEN_CRAMPED) for tool in _KEPT_WHEN_CRAMPED if tool in tools]


def _described_once(definitions: list[Block]) -> list[Block]:
    """Eight tools share the filters, and every question pays for each repetition of their descriptions."""
    described = set()
    for definition in definitions:
        for name, argument in definition["input_schema"]["properties"].items():
            if (name, argument.get("description")) in described:
                argument.pop("description", None)
            described.add((name, argument.get("description")))
    return definitions


def mcp_tools(*, read_only: bool, propose: bool = False) -> list[Tool[Any]]:
    allowed = Effect.READS if read_only else Effect.READS | Effect.REMEMBERS
    if propose:
        allowed |= Effect.PROPOSES
    return [tool for tool in NOTE_TOOLS + CHANGE_TOOLS + MEMORY_TOOLS + MCP_ONLY if tool.effect in allowed]
