"""Which files of an export are worth reading, and which reader each one needs."""

import json
import re
from collections.abc import Iterator
from typing import IO

from notes_app.importers.chats import Chat, Left
from notes_app.importers.claude_ai_manifest import MANIFEST_KEY, Manifest
from notes_app.importers.decoding import open_as_text
from notes_app.importers.json_array import CONVERSATION_KEYS, read_array, read_object
from notes_app.importers.json_lines import read_lines

_EXPORT_FILE = re.compile(
    r"""
    (?:^|/) (?!\._)                         # a whole name, but not the shadow file that macOS adds to a zip
    (?: conversations?(?:[-_]\d+)?\.json    # ChatGPT and Claude.ai
      | manifest[^/]*\.json                 # Claude.ai's list of its zips
      | [^/]+\.jsonl                        # Claude Code and the plain format
      | [^/]+\.zip )
    $
    """,
    re.IGNORECASE | re.VERBOSE,
)
_JSON_LINES_ENDINGS = (".jsonl", ".ndjson")
_OPENING_CHARS = 65_536


def is_export_file(path: str) -> bool:
    return bool(_EXPORT_FILE.search(path))


def is_named_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def read_stream(name: str, stream: IO[bytes]) -> Iterator[Chat | Left | Manifest]:
    text = open_as_text(stream)
    opening = text.read(_OPENING_CHARS).lstrip()
    text.seek(0)
    if name.lower().endswith(_JSON_LINES_ENDINGS) or _starts_with_message(opening):
        yield from read_lines(name, text)
    elif opening.startswith("["):
        yield from read_array(name, text)
    elif opening.startswith("{"):
        yield from read_object(name, text)


def _starts_with_message(opening: str) -> bool:
    first_line = opening.partition("\n")[0]
    try:
        first = json.loads(first_line)
    except (ValueError, RecursionError):
        return False
    if not isinstance(first, dict) or any(key in first for key in (*CONVERSATION_KEYS, MANIFEST_KEY)):
        return False
    return "role" in first or "type" in first
