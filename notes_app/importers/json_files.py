"""Streams a file that is one list of conversations, as ChatGPT and Claude.ai export them."""

import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any

from notes_app.core.errors import NotesError
from notes_app.formats.decoding import encoding_of
from notes_app.importers.chatgpt import read_chatgpt
from notes_app.importers.chats import ROLES, Chat, Left, Said, moment, paragraphs
from notes_app.importers.claude_ai import MANIFEST_KEY, ExportManifest, read_claude_ai, read_manifest
from notes_app.importers.claude_code import is_claude_code_entry, read_claude_code_entry, stated_title

# MERGED decoding: Opens an export as text. It may run to gigabytes, so its encoding is told from a sample.

_SAMPLE_BYTES = 8192
# The first is taken if none fits.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Only the plain format has this key.
_PLAIN_FORMAT_KEY = b'"conversation"'


def open_as_text(stream: IO[bytes]) -> IO[str]:
    start = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    if _PLAIN_FORMAT_KEY in start:
        # People make these files themselves, and save them in any encoding.
        encoding = encoding_of(_lines_beyond_ascii(stream))
        stream.seek(0)
    else:
        # Vendors write Unicode, so one damaged byte must not have the rest read as something else.
        encoding = encoding_of(start, among=_UNICODE)
    return io.TextIOWrapper(stream, encoding or "utf-8", errors="replace")


def _lines_beyond_ascii(stream: IO[bytes]) -> bytes:
    """The first few. ASCII is the same in UTF-8 and in the legacy encodings, so other lines say nothing."""
    # Latin-1 gives each byte back as it was, and the wrapper knows every line end.
    lines = io.TextIOWrapper(stream, "latin-1")
    sample = ""
    for line in lines:
        if not line.isascii():
            sample += line
        if len(sample) >= _SAMPLE_BYTES:
            break
    # Or the wrapper would close the stream.
    lines.detach()
    return sample.encode("latin-1")


# MERGED plain_chat: The app's own plain format: JSON Lines with a conversation, a role and a text on each line.


def read_plain_entry(entry: dict[str, Any], messages_so_far: Counter[str]) -> Chat | None:
    """A chat of one message, or None if its text is empty. It is counted in `messages_so_far`, by conversation."""
    conversation = str(entry["conversation"])
    role = entry["role"].lower()
    text = entry["text"].strip()
    if role not in ROLES:
        raise NotesError(f"its role is “{role}”, not user or assistant")
    time = moment(entry.get("time"))
    if entry.get("time") and time is None:
        raise NotesError(f"its time “{entry['time']}” is unclear; write it like 2026-05-08T13:56:00")
    if not text:
        return None
    messages_so_far[conversation] += 1
    source_id = entry.get("id")
    if source_id is None:
        source_id = _made_up_id(messages_so_far[conversation], text)
    said = Said(str(source_id), role, text, time, name=str(entry.get("name") or ""))
    return Chat(f"plain:{conversation}", title=conversation, created=time, messages=[said])


def _made_up_id(position: int, text: str) -> str:
    """Without an id, a message is known by its place and its words."""
    digest = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
    return f"{position}-{digest[:8]}"


# MERGED json_array: Streams a file that is one list of conversations, as ChatGPT and Claude.ai export them.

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


def read_object(name: str, text: IO[str]) -> Iterator[Chat | Left | ExportManifest]:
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


# MERGED json_lines: Streams a file with a message on each line: a Claude Code transcript, or the plain format.

MESSAGES_PER_PART = 500


def read_lines(name: str, lines: Iterable[str]) -> Iterator[Chat | Left]:
    """Consecutive messages of one conversation come as one part."""
    part: Chat | None = None
    messages_so_far: Counter[str] = Counter()
    session_title = ""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            if is_claude_code_entry(entry):
                session_title = stated_title(entry) or session_title
                found = read_claude_code_entry(entry, name, number)
            else:
                found = read_plain_entry(entry, messages_so_far)
        except (NotesError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            yield Left(f"{name}, line {number}", _reason(error))
            continue
        if found is None:
            continue
        if part and _join(part, found, may_be_a_block="type" in entry):
            continue
        if part:
            yield _titled(part, session_title)
        part = found
    if part:
        yield _titled(part, session_title)


def _join(part: Chat, found: Chat, *, may_be_a_block: bool) -> bool:
    """Adds the one message of `found` to the part. False if it has to start a new part."""
    if part.origin != found.origin:
        return False
    said = found.messages[0]
    # A queued prompt may stand between two blocks of a reply, and must not part them.
    if said.is_newly_read:
        part.messages.append(said)
        return True
    place = len(part.messages) - 1
    while place > 0 and part.messages[place].is_newly_read:
        place -= 1
    last = part.messages[place]
    # Claude Code writes each block of a reply on a line of its own, under the same id.
    if may_be_a_block and said.source_id == last.source_id and not last.is_newly_read:
        part.messages[place] = replace(
            last,
            text=paragraphs([last.text, said.text]),
            first_reading=paragraphs([last.first_reading, said.first_reading]),
        )
        return True
    if len(part.messages) >= MESSAGES_PER_PART:
        return False
    part.messages.append(said)
    return True


def _titled(part: Chat, session_title: str) -> Chat:
    return replace(part, title=part.title or session_title)


def _reason(error: Exception) -> str:
    if isinstance(error, NotesError):
        return str(error)
    if isinstance(error, KeyError):
        return f"it has no {error}"
    return "it is cut short or not a message"
