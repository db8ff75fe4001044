"""Streams a file that is one list of conversations, as ChatGPT and Claude.ai export them."""

import re
from collections.abc import Iterator
from typing import IO, Any

from notes_app.importers.chatgpt import read_chatgpt
from notes_app.importers.chats import Chat, Left
from notes_app.importers.claude_ai import read_claude_ai
from notes_app.importers.claude_ai_manifest import MANIFEST_KEY, Manifest, read_manifest

# Where the conversations are, in ijson's notation: in [...], in {"conversations": [...]}, or alone.
_BARE_LIST = "item"
_WRAPPED_LIST = "conversations.item"
_WHOLE_FILE = ""
# The keys that hold the messages of one conversation.
CONVERSATION_KEYS = ("mapping", "chat_messages")

_ESCAPE = re.compile(
    r"""
      \\\\                                  # an escaped backslash, which starts no escape
    | \\ud[89ab]\w\w \\ud[c-f]\w\w          # both halves of a surrogate pair
    | (?P<half_a_pair> \\ud[89a-f]\w\w )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_ESCAPE_CHARS = len(r"\ud83c\udf31")
_READ_ON_CHARS = 64


def read_array(name: str, text: IO[str]) -> Iterator[Chat | Left]:
    return _read_conversations(name, text, _BARE_LIST)


def read_object(name: str, text: IO[str]) -> Iterator[Chat | Left | Manifest]:
    """An object around the list, a single conversation, or a manifest."""
    import ijson

    try:
        key = _telling_key(text)
        text.seek(0)
        if key == MANIFEST_KEY:
            yield read_manifest(ijson.items(_Mended(text), f"{MANIFEST_KEY}.item"))
        elif key == "conversations":
            yield from _read_conversations(name, text, _WRAPPED_LIST)
        elif key:
            yield from _read_conversations(name, text, _WHOLE_FILE)
    except ijson.JSONError:
        yield Left(name, "the file is cut short or damaged")


def _telling_key(text: IO[str]) -> str | None:
    """The first key that says what the object is. It is found without holding the object, which may be huge."""
    import ijson

    has_messages = False
    for prefix, event, key in ijson.parse(_Mended(text)):
        if prefix or event != "map_key":
            continue
        if key in ("conversations", MANIFEST_KEY, *CONVERSATION_KEYS):
            return str(key)
        # Too common a word to settle the matter while another key may follow.
        has_messages = has_messages or key == "messages"
    return "messages" if has_messages else None


def _read_conversations(name: str, text: IO[str], where: str) -> Iterator[Chat | Left]:
    import ijson

    number = 0
    try:
        for number, item in enumerate(ijson.items(_Mended(text), where), 1):
            yield _read_conversation(item, number)
    except ijson.JSONError:
        yield Left(name, f"the file is cut short or damaged after conversation {number}")


def _read_conversation(item: Any, number: int) -> Chat | Left:
    name = f"conversation {number}"
    try:
        name = str(item.get("title") or item.get("name") or item.get("id") or item.get("uuid") or name)
        is_from_claude_ai = "uuid" in item and "mapping" not in item
        chat = read_claude_ai(item) if is_from_claude_ai else read_chatgpt(item)
    except (KeyError, TypeError, AttributeError, ValueError):
        return Left(name, "damaged, or not a conversation")
    if isinstance(chat, Chat) and not chat.messages:
        return Left(name, "it holds no messages")
    return chat


class _Mended:
    """The stream as UTF-8, with escapes of half a surrogate pair replaced: one would stop the parser."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size)
        # Reading on to a plain stretch keeps an escape from being split between chunks.
        while "\\" in chunk[-_LONGEST_ESCAPE_CHARS:]:
            more = self._text.read(_READ_ON_CHARS)
            if not more:
                break
            chunk += more
        if "\\ud" in chunk or "\\uD" in chunk:
            chunk = _ESCAPE.sub(_mend, chunk)
        return chunk.encode(errors="replace")


def _mend(escape: re.Match[str]) -> str:
    return "\\ufffd" if escape["half_a_pair"] else escape[0]
