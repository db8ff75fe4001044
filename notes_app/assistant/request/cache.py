"""Marks where the prompt cache is to be written and looked for. A request may have four such marks."""

from typing import Any

from notes_app.assistant.api.client import Request
from notes_app.conversations.blocks import Block

_MARK = {"cache_control": {"type": "ephemeral"}}


def with_cache_marks(request: Request) -> Request:
    """The mark on the request itself writes an entry at its end, but looks back only 20 blocks for an earlier one.

    A cited reply and the next question's passages are more than that. So the places where the requests before
    ended get marks of their own. So do the tools, which are all that a new conversation shares with others.
    """
    messages = list(request["messages"])
    for at in _ends_of_earlier_requests(messages):
        messages[at] = messages[at] | {"content": _last_one_marked(messages[at]["content"])}
    marked = request | _MARK | {"messages": messages}
    if "tools" in request:
        marked["tools"] = _last_one_marked(request["tools"])
    return marked


def _ends_of_earlier_requests(messages: list[dict[str, Any]]) -> set[int]:
    """Of the last one that got a reply, and of a later one that got none, which may have been cached or not."""
    from_the_user = [at for at, message in enumerate(messages[:-1]) if message["role"] == "user"]
    answered = [at for at in from_the_user if messages[at + 1]["role"] == "assistant"]
    return {*answered[-1:], *from_the_user[-1:]}


def _last_one_marked(blocks: list[Block]) -> list[Block]:
    return [*blocks[:-1], blocks[-1] | _MARK]
