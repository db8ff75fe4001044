"""Content blocks of the Messages API. They are stored and sent again exactly as they are."""

from typing import Any

Block = dict[str, Any]
# The body of a request to the Messages API.
Request = dict[str, Any]
WITHHELD = "[Withheld: the user has since excluded or deleted this.]"
# Replaces the text of an imported message that should not have been stored, but that something else refers to.
STAND_IN = "(A command or a tool ran here.)"
# The speaker of what was pasted into an imported chat, or attached to it.
ATTACHMENT = "Attachment"
_THINKING = ("thinking", "redacted_thinking")


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def text_of(content: list[Block]) -> str:
    return "".join(block["text"] for block in content if block["type"] == "text")


def tool_calls_in(content: list[Block]) -> list[Block]:
    return [block for block in content if block["type"] == "tool_use"]


def is_thinking(block: Block) -> bool:
    return block["type"] in _THINKING


def unsigned(content: list[Block]) -> list[Block]:
    """A reply's blocks without what ties them to the request before: thinking, and citations."""
    kept = [block for block in content if not is_thinking(block)]
    return [{name: value for name, value in block.items() if name != "citations"} for block in kept]
