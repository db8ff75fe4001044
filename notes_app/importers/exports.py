"""Finds the conversations in an export, whatever its format, and streams them."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from notes_app.core.errors import NotesError
from notes_app.importers.chats import Chat, Left
from notes_app.importers.decoding import open_as_text
from notes_app.importers.json_array import BARE_LIST, WRAPPED_LIST, read_array
from notes_app.importers.json_lines import read_lines

_EXPORT_FILE = re.compile(
    r"""
    (?:^|/) (?!\._)                         # a whole name, but not the shadow file that macOS adds to a zip
    (?: conversations(?:-\d+)?\.json        # ChatGPT and Claude.ai
      | [^/]+\.jsonl )                      # Claude Code and the plain format
    $
    """,
    re.IGNORECASE | re.VERBOSE,
)
_JSON_LINES_ENDINGS = (".jsonl", ".ndjson")
_OPENING_CHARS = 65_536


def read_export(path: Path) -> Iterator[Chat | Left]:
    """Takes the zip as downloaded, the unpacked folder, or one file."""
    if not path.exists():
        raise NotesError(f"There is nothing at {path}.")
    if path.is_dir():
        yield from _read_folder(path)
    elif zipfile.is_zipfile(path):
        yield from _read_zip(path)
    elif path.suffix.lower() == ".zip":
        raise NotesError(f"{path.name} is not a whole zip file. Download it again.")
    else:
        yield from _read_file(path)


def _read_folder(folder: Path) -> Iterator[Chat | Left]:
    for path in sorted(folder.rglob("*")):
        if _EXPORT_FILE.search(path.as_posix()) and path.is_file():
            yield from _read_file(path)


def _read_zip(path: Path) -> Iterator[Chat | Left]:
    try:
        with zipfile.ZipFile(path) as archive:
            for name in sorted(filter(_EXPORT_FILE.search, archive.namelist())):
                with archive.open(name) as member:
                    yield from _read_stream(name, member)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        yield Left(path.name, "the archive is damaged or encrypted from here on")


def _read_file(path: Path) -> Iterator[Chat | Left]:
    with path.open("rb") as stream:
        yield from _read_stream(path.name, stream)


def _read_stream(name: str, stream: IO[bytes]) -> Iterator[Chat | Left]:
    text = open_as_text(stream)
    opening = text.read(_OPENING_CHARS).lstrip()
    text.seek(0)
    if name.lower().endswith(_JSON_LINES_ENDINGS) or _starts_with_message(opening):
        yield from read_lines(name, text)
    elif opening.startswith("["):
        yield from read_array(name, text, BARE_LIST)
    elif opening.startswith("{"):
        yield from read_array(name, text, WRAPPED_LIST)


def _starts_with_message(opening: str) -> bool:
    first_line = opening.partition("\n")[0]
    try:
        first = json.loads(first_line)
    except (ValueError, RecursionError):
        return False
    return isinstance(first, dict) and ("role" in first or "type" in first)
