"""Streams the conversations in one JSON or JSON Lines file, which may run to gigabytes.

ChatGPT and Claude.ai export a list of conversations. Claude Code and the app's own plain format have a message a line.
"""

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
from notes_app.importers.chatgpt import parse_chatgpt
from notes_app.importers.chats import ROLES, Chat, Message, NotImported, moment, paragraphs
from notes_app.importers.claude_ai import MANIFEST_KEY, ExportManifest, parse_claude_ai, parse_manifest
from notes_app.importers.claude_code import is_claude_code_entry, parse_claude_code_entry, stated_title

_SAMPLE_BYTES = 8192
# The first of these encodings is taken if none fits.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Only the plain format has this key.
_PLAIN_FORMAT_KEY = b'"conversation"'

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
MESSAGES_PER_PART = 500


def open_as_text(stream: IO[bytes]) -> IO[str]:
    """Tells the encoding from a sample, since the file may be huge."""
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
    """Samples the lines that are not ASCII, since ASCII is the same in UTF-8 and in the legacy encodings."""
    # Latin-1 gives each byte back as it was, and the wrapper knows every line end.
    lines = io.TextIOWrapper(stream, "latin-1")
    sample = ""
    for line in lines:
        if not line.isascii():
            sample += line
        if len(sample) >= _SAMPLE_BYTES:
            break
    # Unless it is detached, the wrapper closes the stream.
    lines.detach()
    return sample.encode("latin-1")


def read_array(name: str, text: IO[str]) -> Iterator[Chat | NotImported]:
    return _read_conversations(name, text, _BARE_LIST)


def read_object(name: str, text: IO[str]) -> Iterator[Chat | NotImported | ExportManifest]:
    """Reads a JSON object: one around the list of conversations, a single conversation, or a manifest."""
    import ijson

    try:
        key = _telling_key(text)
        text.seek(0)
        if key == MANIFEST_KEY:
            yield parse_manifest(ijson.items(_WellFormedStream(text), f"{MANIFEST_KEY}.item"))
        elif key == "conversations":
            yield from _read_conversations(name, text, _WRAPPED_LIST)
        elif key:
            yield from _read_conversations(name, text, _WHOLE_FILE)
    except ijson.JSONError:
        yield NotImported(name, "the file is cut short or damaged")


def _telling_key(text: IO[str]) -> str | None:
    """The first key that says what the object is. It is found without holding the object, which may be huge."""
    import ijson

    has_messages = False
    for prefix, event, key in ijson.parse(_WellFormedStream(text)):
        if prefix or event != "map_key":
            continue
        if key in ("conversations", MANIFEST_KEY, *CONVERSATION_KEYS):
            return str(key)
        # "messages" is too common a key to settle the matter while another may follow.
        has_messages = has_messages or key == "messages"
    return "messages" if has_messages else None


def _read_conversations(name: str, text: IO[str], where: str) -> Iterator[Chat | NotImported]:
    import ijson

    number = 0
    try:
        for number, item in enumerate(ijson.items(_WellFormedStream(text), where), 1):
            yield _parse_conversation(item, number)
    except ijson.JSONError:
        yield NotImported(name, f"the file is cut short or damaged after conversation {number}")


def _parse_conversation(item: Any, number: int) -> Chat | NotImported:
    name = f"conversation {number}"
    try:
        name = str(item.get("title") or item.get("name") or item.get("id") or item.get("uuid") or name)
        is_from_claude_ai = "uuid" in item and "mapping" not in item
        chat = parse_claude_ai(item) if is_from_claude_ai else parse_chatgpt(item)
    except (KeyError, TypeError, AttributeError, ValueError):
        return NotImported(name, "damaged, or not a conversation")
    if isinstance(chat, Chat) and not chat.messages:
        return NotImported(name, "it holds no messages")
    return chat


class _WellFormedStream:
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
            chunk = _ESCAPE.sub(_replace_lone_half, chunk)
        return chunk.encode(errors="replace")


def _replace_lone_half(escape: re.Match[str]) -> str:
    return "\\ufffd" if escape["half_a_pair"] else escape[0]


def read_lines(name: str, lines: Iterable[str]) -> Iterator[Chat | NotImported]:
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
                found = parse_claude_code_entry(entry, name, number)
            else:
                found = _parse_plain_entry(entry, messages_so_far)
        except (NotesError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            yield NotImported(f"{name}, line {number}", _reason(error))
            continue
        if found is None:
            continue
        if part and _join(part, found, may_be_a_block="type" in entry):
            continue
        if part:
            yield replace(part, title=part.title or session_title)
        part = found
    if part:
        yield replace(part, title=part.title or session_title)


def _parse_plain_entry(entry: dict[str, Any], messages_so_far: Counter[str]) -> Chat | None:
    """Returns a chat of one message, which it counts in `messages_so_far`, or None if the text is empty."""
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
    said = Message(str(source_id), role, text, time, name=str(entry.get("name") or ""))
    return Chat(f"plain:{conversation}", title=conversation, created=time, messages=[said])


def _made_up_id(position: int, text: str) -> str:
    """Without an id, a message is known by its place and its words."""
    digest = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
    return f"{position}-{digest[:8]}"


def _join(part: Chat, found: Chat, *, may_be_a_block: bool) -> bool:
    """Adds the one message of `found` to the part. False if it has to start a new part."""
    if part.origin != found.origin:
        return False
    said = found.messages[0]
    # A queued prompt may stand between two blocks of a reply, and must not part them.
    if said.was_skipped_by_legacy:
        part.messages.append(said)
        return True
    place = len(part.messages) - 1
    while place > 0 and part.messages[place].was_skipped_by_legacy:
        place -= 1
    last = part.messages[place]
    # Claude Code writes each block of a reply on a line of its own, under the same id.
    if may_be_a_block and said.source_id == last.source_id and not last.was_skipped_by_legacy:
        part.messages[place] = replace(
            last,
            text=paragraphs([last.text, said.text]),
            legacy_text=paragraphs([last.legacy_text, said.legacy_text]),
        )
        return True
    if len(part.messages) >= MESSAGES_PER_PART:
        return False
    part.messages.append(said)
    return True


def _reason(error: Exception) -> str:
    if isinstance(error, NotesError):
        return str(error)
    if isinstance(error, KeyError):
        return f"it has no {error}"
    return "it is cut short or not a message"
