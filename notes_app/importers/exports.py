"""Finds the conversations in an export, whatever its format, and streams them."""

import codecs
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from notes_app.core.errors import NotesError
from notes_app.importers.chatgpt import read_chatgpt
from notes_app.importers.chats import Chat, Left
from notes_app.importers.claude_ai import read_claude_ai
from notes_app.importers.json_lines import read_lines

_EXPORT_FILE = re.compile(r"(?:^|/)(?!\._)(?:conversations(?:-\d+)?\.json|[^/]+\.jsonl)$", re.IGNORECASE)
_PEEK_BYTES = 65_536


def read_export(path: Path) -> Iterator[Chat | Left]:
    """Takes the zip as downloaded, the unpacked folder, or one file."""
    if not path.exists():
        raise NotesError(f"There is nothing at {path}.")
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if _EXPORT_FILE.search(file.as_posix()) and file.is_file():
                with file.open("rb") as stream:
                    yield from _read_file(file.name, stream)
    elif zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                for name in sorted(filter(_EXPORT_FILE.search, archive.namelist())):
                    with archive.open(name) as member:
                        yield from _read_file(name, member)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            yield Left(path.name, "the archive is damaged or encrypted from here on")
    elif path.suffix.lower() == ".zip":
        raise NotesError(f"{path.name} is not a whole zip file. Download it again.")
    else:
        with path.open("rb") as stream:
            yield from _read_file(path.name, stream)


def _read_file(name: str, stream: IO[bytes]) -> Iterator[Chat | Left]:
    start = stream.read(_PEEK_BYTES)
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if wide else "utf-8-sig"
    opening = start.decode(encoding, "replace").lstrip()
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, errors="replace" if wide else "surrogateescape")
    if name.lower().endswith((".jsonl", ".ndjson")) or _starts_with_message(opening):
        yield from read_lines(name, text)
    elif opening.startswith(("[", "{")):
        yield from _read_array(name, text, "item" if opening[0] == "[" else "conversations.item")


def _starts_with_message(opening: str) -> bool:
    try:
        first = json.loads(opening.partition("\n")[0])
    except (ValueError, RecursionError):
        return False
    return isinstance(first, dict) and ("role" in first or "type" in first)


class _Mended:
    """The stream as UTF-8, with escapes of half a surrogate pair replaced: one would stop the parser."""

    _ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)

    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size)
        # Reading on to a plain stretch keeps an escape from being split between chunks.
        while "\\" in chunk[-12:] and (more := self._text.read(64)):
            chunk += more
        if "\\ud" in chunk or "\\uD" in chunk:
            chunk = self._ESCAPE.sub(lambda found: "\\ufffd" if found[1] else found[0], chunk)
        return chunk.encode(errors="replace")


def _read_array(name: str, text: IO[str], prefix: str) -> Iterator[Chat | Left]:
    import ijson

    number = 0
    try:
        for number, item in enumerate(ijson.items(_Mended(text), prefix), 1):
            yield _read_conversation(item, number)
    except ijson.JSONError:
        yield Left(name, f"the file is cut short or damaged after conversation {number}")


def _read_conversation(item: Any, number: int) -> Chat | Left:
    name = f"conversation {number}"
    try:
        name = str(item.get("title") or item.get("name") or item.get("id") or item.get("uuid") or name)
        chat = read_claude_ai(item) if "uuid" in item and "mapping" not in item else read_chatgpt(item)
    except (KeyError, TypeError, AttributeError, ValueError):
        return Left(name, "damaged, or not a conversation")
    return Left(name, "it holds no messages") if isinstance(chat, Chat) and not chat.messages else chat
