"""Finds the conversations in an export, be it a folder, a file or nested zips, and streams them."""

import json
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from notes_app.core.errors import NotesError
from notes_app.importers.chats import Chat, NotImported
from notes_app.importers.claude_ai import MANIFEST_KEY, ExportManifest
from notes_app.importers.json_files import CONVERSATION_KEYS, open_as_text, read_array, read_lines, read_object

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

# The zip that was given is the first level.
MAX_LEVELS = 3
MAX_INNER_ZIPS = 1000
# The inner zips, with what is read from them, may unpack to so many times the size of the zip that was given.
# Chats pack to about a tenth, and a bomb to less than a thousandth. A small zip is allowed the floor.
MAX_GROWTH = 100
UNPACKED_BYTES_FLOOR = 100_000_000

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def read_export(path: Path) -> Iterator[Chat | NotImported]:
    """Takes the zip as downloaded, a folder of zips, the unpacked folder, a manifest, or one file."""
    if not path.exists():
        raise NotesError(f"There is nothing at {path}.")
    if path.is_dir():
        yield from _read_folder(path)
    elif zipfile.is_zipfile(path):
        yield from _read_zip(path)
    elif _is_named_zip(path.name):
        raise NotesError(f"{path.name} is not a whole zip file. Download it again.")
    else:
        yield from _read_file(path, follow_manifest=True)


def _read_folder(folder: Path) -> Iterator[Chat | NotImported]:
    for path in sorted(folder.rglob("*")):
        if _EXPORT_FILE.search(path.as_posix()) and path.is_file():
            yield from _read_part(path)


def _read_part(path: Path) -> Iterator[Chat | NotImported]:
    """Reads one of an export's several files. A fault in it must not cost the others."""
    try:
        if path.is_dir():
            yield from _read_folder(path)
        elif _is_named_zip(path.name):
            yield from _read_zip(path)
        else:
            yield from _read_file(path, follow_manifest=False)
    except OSError as error:
        yield NotImported(path.name, f"it cannot be read ({error.strerror})")


def _read_file(path: Path, *, follow_manifest: bool) -> Iterator[Chat | NotImported]:
    with path.open("rb") as stream:
        for item in _read_stream(path.name, stream):
            if not isinstance(item, ExportManifest):
                yield item
                continue
            beside = sorted(each.name for each in path.parent.iterdir())
            yield from item.missing_from(beside)
            if follow_manifest:
                for name in item.listed_among(beside):
                    yield from _read_part(path.parent / name)


def _is_named_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def _read_stream(name: str, stream: IO[bytes]) -> Iterator[Chat | NotImported | ExportManifest]:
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


def _read_zip(path: Path) -> Iterator[Chat | NotImported]:
    with path.open("rb") as stream:
        yield from _ZipReader(path.stat().st_size).read(path.name, stream, level=1)


class _ZipReader:
    """Counts all that is inside one zip against the same limits."""

    def __init__(self, size: int) -> None:
        self._max_bytes = max(size * MAX_GROWTH, UNPACKED_BYTES_FLOOR)
        self._bytes = 0
        self._inner_zips = 0

    def read(self, name: str, stream: IO[bytes], level: int) -> Iterator[Chat | NotImported]:
        try:
            archive = zipfile.ZipFile(stream)
        except _DAMAGE:
            yield NotImported(name, "it is not a whole zip file; download it again")
            return
        with archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if _EXPORT_FILE.search(member.filename):
                    yield from self._read_member(f"{name}/{member.filename}", archive, member, level)

    def _read_member(
        self, name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, level: int
    ) -> Iterator[Chat | NotImported]:
        if limit := self._limit_passed_by(member, level):
            yield NotImported(name, f"{limit}; unpack it yourself and import the folder")
            return
        try:
            with archive.open(member) as stream:
                if _is_named_zip(member.filename):
                    yield from self._read_inner_zip(name, stream, member.file_size, level + 1)
                else:
                    yield from _read_chats(member.filename, stream, archive)
        except _DAMAGE:
            yield NotImported(name, "the archive is damaged or encrypted from here on")
        except OSError as error:
            yield NotImported(name, f"it cannot be unpacked ({error.strerror or error})")

    def _limit_passed_by(self, member: zipfile.ZipInfo, level: int) -> str | None:
        """Counts a member that is within the limits. Its stated size is safe to use, as zipfile reads no further."""
        if _is_named_zip(member.filename):
            if level >= MAX_LEVELS:
                return f"zips are read only {MAX_LEVELS} levels deep"
            if self._inner_zips >= MAX_INNER_ZIPS:
                return f"only {MAX_INNER_ZIPS:,} zips are read inside a zip"
            self._inner_zips += 1
        elif level == 1:
            return None
        if self._bytes + member.file_size > self._max_bytes:
            return f"the zips inside this zip may unpack to {self._max_bytes // 1_000_000:,} MB at most"
        self._bytes += member.file_size
        return None

    def _read_inner_zip(self, name: str, stream: IO[bytes], size: int, level: int) -> Iterator[Chat | NotImported]:
        """Reads a copy, since a zip is read out of order and each step back in a packed stream unpacks it again."""
        folder = tempfile.gettempdir()
        if size > shutil.disk_usage(folder).free:
            yield NotImported(name, f"unpacking it needs {size // 1_000_000:,} MB free in {folder}")
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield from self.read(name, copy, level)


def _read_chats(name: str, stream: IO[bytes], archive: zipfile.ZipFile) -> Iterator[Chat | NotImported]:
    for item in _read_stream(name, stream):
        if isinstance(item, ExportManifest):
            yield from item.missing_from(part for path in archive.namelist() for part in path.split("/"))
        else:
            yield item
