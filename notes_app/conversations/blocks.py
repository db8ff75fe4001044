"""Content blocks of the Messages API. They are stored and sent again exactly as they are."""

from collections.abc import Iterator
from typing import Any

Block = dict[str, Any]
# The body of a request to the Messages API.
Request = dict[str, Any]
WITHHELD = "[Withheld: the user has since excluded or deleted this.]"
# Replaces the text of an imported message that should not have been stored, but that something else refers to.
STAND_IN = "(A command or a tool ran here.)"
# The speaker of what was pasted into an imported chat, or attached to it.
ATTACHMENT = "Attachment"
# The types of the blocks in which the API reports a web search of its own.
SEARCH = "server_tool_use"
SEARCH_RESULTS = "web_search_tool_result"
WEB_CITATION = "web_search_result_location"
_THINKING = ("thinking", "redacted_thinking")


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def text_of(content: list[Block]) -> str:
    return "".join(text for _, text in texts_in(content))


def texts_in(content: list[Block]) -> Iterator[tuple[int, str]]:
    """Yields the position and the text of each block of text. What follows a web search starts a new paragraph."""
    has_spoken = False
    gap = ""
    for at, block in enumerate(content):
        if block["type"] == "text":
            yield at, gap + block["text"]
            has_spoken, gap = True, ""
        elif block["type"] == SEARCH and has_spoken:
            gap = "\n\n"


def tool_calls_in(content: list[Block]) -> list[Block]:
    return [block for block in content if block["type"] == "tool_use"]


def is_thinking(block: Block) -> bool:
    return block["type"] in _THINKING


def unsigned(content: list[Block]) -> list[Block]:
    """A reply's blocks without what ties them to the request before: thinking, and citations."""
    kept = [block for block in content if not is_thinking(block)]
    return [{name: value for name, value in block.items() if name != "citations"} for block in kept]
