"""Credentials go to a model only as placeholders, and the real values are put back into what it writes.

A value always has the same placeholder, so the prompt cache and the signatures of thinking blocks hold.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from notes_app.conversations.blocks import SEARCH, SEARCH_RESULTS, WEB_CITATION
from notes_app.core.credentials import PLACEHOLDER, PLACEHOLDER_START, Credential, credentials_in
from notes_app.indexing.database import IndexDatabase
from notes_app.storage.database import Database
from notes_app.storage.settings_file import SettingsFile

T = TypeVar("T")

_IS_PRIVATE = ContextVar("is private", default=False)
_SALT = "credentials salt"
# The fields of a request or reply that hold text. Thinking is left alone: it is signed, and saw only placeholders.
_WORDED_FIELDS = {"system", "messages", "content", "text", "title", "source", "citations", "cited_text", "input"}
# Default passwords are no secret, and hiding these words everywhere would spoil ordinary notes.
_DEFAULT_PASSWORDS = {"admin", "root", "password", "postgres", "guest", "test", "default", "user"}
LONG_VALUE_CHARS = 12
MAX_TEXTS_REMEMBERED = 20_000
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z0-9])(?=[A-Za-z0-9])")
_STARTS = "|".join(PLACEHOLDER_START[:length] for length in range(1, len(PLACEHOLDER_START)))
_UNFINISHED = re.compile(rf"(?:{_STARTS}|{PLACEHOLDER_START}[0-9a-f]{{0,7}})\Z")


@contextmanager
def in_conversation(*, is_private: bool) -> Iterator[None]:
    """The setting reaches tasks and threads started inside the block. A private conversation stores no fingerprint."""
    token = _IS_PRIVATE.set(is_private)
    try:
        yield
    finally:
        _IS_PRIVATE.reset(token)


class Placeholders:
    """Swaps credentials for placeholders and back. Any thread may use it.

    A reply can repeat a password without its label. So the user database keeps a fingerprint of each value that may be
    stored that way, by which it is hidden wherever it turns up later. The values themselves are only kept in memory.
    """

    def __init__(self, settings: SettingsFile, database: Database, index: IndexDatabase) -> None:
        self._settings = settings
        self._database = database
        self._index = index
        self._values: dict[str, str] = {}
        self._said_in_private: set[str] = set()
        # The credentials of the texts that were searched lately, by each text's digest.
        self._detected: dict[str, set[Credential]] = {}

    def hidden(self, sent: T) -> T:
        """`sent` is a request, a list of its blocks, or a text."""
        if not self._settings.current.hide_credentials:
            return sent
        detected: dict[str, set[Credential]] = {}

        def look(text: str, context: str) -> str:
            for each in (text, context):
                if each not in detected:
                    detected[each] = self._credentials_in(each)
            return text

        _with_texts(sent, look)
        everything = "\n".join(each for text in detected for each in _texts_in(text))
        known = {each.value for credentials in detected.values() for each in credentials if each.is_distinctive}
        listed = self._index.column("SELECT value FROM credentials")
        if _IS_PRIVATE.get():
            listed += self._said_in_private
        known.update(value for value in listed if value in everything)
        self._take_fingerprints(known)
        known.update(self._with_a_fingerprint_in(everything))

        def hide(text: str, context: str) -> str:
            values = known.union(each.value for each in detected[text] | detected[context])
            is_json = bool(values) and _as_json(text) is not None
            for value in sorted(values, key=lambda value: (-len(value), value)):
                for spelling in {value, _escaped(value)} if is_json else {value}:
                    if spelling in text:
                        text = _standing_alone(spelling).sub(self._placeholder_for(value), text)
            return text

        return cast(T, _with_texts(sent, hide)) if known or any(detected.values()) else sent

    def _credentials_in(self, text: str) -> set[Credential]:
        """Each request repeats the whole conversation, and searching all of it again would hold the question up."""
        if len(self._detected) > MAX_TEXTS_REMEMBERED:
            self._detected = {}
        digest = _digest(text, "")
        found = self._detected.get(digest)
        if found is None:
            found = self._detected[digest] = set().union(*map(credentials_in, _texts_in(text)))
        return found

    def restored(self, written: T) -> T:
        """`written` is the blocks of a reply, or a text. A placeholder that was never sent stays as it is."""

        def restore(text: str, _context: str) -> str:
            values = {each: self._values[each] for each in PLACEHOLDER.findall(text) if each in self._values}
            if not values:
                return text
            self._take_fingerprints(values.values())
            if _as_json(text) is not None:
                values = {placeholder: _escaped(value) for placeholder, value in values.items()}
            return PLACEHOLDER.sub(lambda match: values.get(match[0], match[0]), text)

        return cast(T, _with_texts(written, restore))

    def _placeholder_for(self, value: str) -> str:
        placeholder = PLACEHOLDER_START + _digest(value, self._salt())[:8]
        self._values[placeholder] = value
        return placeholder

    def _salt(self) -> str:
        """Without a salt, whoever saw a placeholder could try passwords against it."""
        if self._database.meta(_SALT) is None:
            self._database.run("INSERT OR IGNORE INTO meta VALUES (?, ?)", _SALT, os.urandom(16).hex())
        return str(self._database.meta(_SALT))

    def _take_fingerprints(self, values: Collection[str]) -> None:
        values = [value for value in values if value.lower() not in _DEFAULT_PASSWORDS]
        if _IS_PRIVATE.get():
            self._said_in_private = self._said_in_private.union(values)
            return
        for value in values:
            digest = _digest(value, self._salt())
            if not self._database.value("SELECT 1 FROM credentials WHERE digest = ?", digest):
                self._database.run("INSERT OR IGNORE INTO credentials VALUES (?, ?, ?)", digest, value[0], len(value))

    def _with_a_fingerprint_in(self, text: str) -> Iterator[str]:
        digests = set(self._database.column("SELECT digest FROM credentials"))
        salt = self._salt() if digests else ""
        for initial, length in self._database.rows("SELECT DISTINCT initial, length FROM credentials"):
            starts = re.finditer(rf"{re.escape(initial)}(?<![A-Za-z0-9]{{2}})", text)
            ends = ((match.start(), match.start() + length) for match in starts)
            candidates = {text[start:end] for start, end in ends if not _INSIDE_A_WORD.match(text, end)}
            yield from (each for each in candidates if _digest(each, salt) in digests)


class StreamRestorer:
    """Restores credentials in streamed text, whose pieces may split a placeholder."""

    def __init__(self, placeholders: Placeholders, on_text: Callable[[str], None]) -> None:
        self._placeholders = placeholders
        self._on_text = on_text
        self._held_back = ""

    def next_piece(self, piece: str) -> None:
        text = self._held_back + piece
        unfinished = _UNFINISHED.search(text)
        self._held_back = unfinished[0] if unfinished else ""
        if whole := text.removesuffix(self._held_back):
            self._on_text(self._placeholders.restored(whole))

    def finish(self) -> None:
        if self._held_back:
            self._on_text(self._held_back)
        self._held_back = ""


def _with_texts(value: Any, change: Callable[[str, str], str], context: str = "", *, is_input: bool = False) -> Any:
    """`change` is given each text, and the whole passage if the text is a paragraph of one."""
    if isinstance(value, str):
        return change(value, context)
    if isinstance(value, list):
        return [_with_texts(item, change, context, is_input=is_input) for item in value]
    # A web search ran with the placeholder, and must be shown so. What it found has to go back unchanged.
    if not isinstance(value, dict) or (not is_input and value.get("type") in (SEARCH, SEARCH_RESULTS, WEB_CITATION)):
        return value
    if value.get("type") == "search_result" and not is_input:
        context = "\n\n".join(block["text"] for block in value["content"])
    return {
        name: _with_texts(item, change, context, is_input=is_input or name == "input")
        if is_input or name in _WORDED_FIELDS
        else item
        for name, item in value.items()
    }


def _as_json(text: str) -> Any:
    """The background model is given its material as a JSON object, and answers with one."""
    if text.startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def _texts_in(text: str) -> list[str]:
    """Returns the texts to search for credentials. JSON gives each of its values, unescaped and with its name."""
    parsed = _as_json(text)
    if parsed is None:
        return [text]
    texts = []
    pending = [("", parsed)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += ((name, item) for item in value)
        else:
            texts.append(f"{name}: {value}")
    return texts


def _escaped(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)[1:-1]


def _standing_alone(value: str) -> re.Pattern[str]:
    """A short value is not hidden inside a longer word. After JSON's \\n it is not inside one."""
    if len(value) >= LONG_VALUE_CHARS:
        return re.compile(re.escape(value))
    return re.compile(rf"(?:(?<=\\[nt])|(?!{_INSIDE_A_WORD.pattern})){re.escape(value)}(?!{_INSIDE_A_WORD.pattern})")


def _digest(value: str, salt: str) -> str:
    return hashlib.blake2b(value.encode(errors="replace"), key=salt.encode(), digest_size=12).hexdigest()
