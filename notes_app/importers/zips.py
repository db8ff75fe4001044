"""Reads an export's zip, and within limits the zips inside it."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from notes_app.importers.chats import Chat, Left
from notes_app.importers.claude_ai_manifest import Manifest
from notes_app.importers.export_files import is_export_file, is_named_zip, read_stream

# The zip that was given is the first level.
MAX_LEVELS = 3
MAX_INNER_ZIPS = 1000
# The inner zips, with what is read from them, may unpack to so many times the size of the zip that was given.
# Chats pack to about a tenth, and a bomb to less than a thousandth. A small zip is allowed the floor.
MAX_GROWTH = 100
UNPACKED_BYTES_FLOOR = 100_000_000

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def read_zip(path: Path) -> Iterator[Chat | Left]:
    with path.open("rb") as stream:
        yield from _ZipReader(path.stat().st_size).read(path.name, stream, level=1)


class _ZipReader:
    """Counts all that is inside one zip against the same limits."""

    def __init__(self, size: int) -> None:
        self._max_bytes = max(size * MAX_GROWTH, UNPACKED_BYTES_FLOOR)
        self._bytes = 0
        self._inner_zips = 0

    def read(self, name: str, stream: IO[bytes], level: int) -> Iterator[Chat | Left]:
        try:
            archive = zipfile.ZipFile(stream)
        except _DAMAGE:
            yield Left(name, "it is not a whole zip file; download it again")
            return
        with archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if is_export_file(member.filename):
                    yield from self._read_member(f"{name}/{member.filename}", archive, member, level)

    def _read_member(
        self, name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, level: int
    ) -> Iterator[Chat | Left]:
        if limit := self._limit_passed_by(member, level):
            yield Left(name, f"{limit}; unpack it yourself and import the folder")
            return
        try:
            with archive.open(member) as stream:
                if is_named_zip(member.filename):
                    yield from self._read_inner_zip(name, stream, member.file_size, level + 1)
                else:
                    yield from _read_chats(member.filename, stream, archive)
        except _DAMAGE:
            yield Left(name, "the archive is damaged or encrypted from here on")
        except OSError as error:
            yield Left(name, f"it cannot be unpacked ({error.strerror or error})")

    def _limit_passed_by(self, member: zipfile.ZipInfo, level: int) -> str | None:
        """A member that passes none is counted. Its stated size can be trusted, since zipfile reads no further."""
        if is_named_zip(member.filename):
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

    def _read_inner_zip(self, name: str, stream: IO[bytes], size: int, level: int) -> Iterator[Chat | Left]:
        """From a copy: a zip is read out of order, and each step back in a packed stream unpacks it all again."""
        folder = tempfile.gettempdir()
        if size > shutil.disk_usage(folder).free:
            yield Left(name, f"unpacking it needs {size // 1_000_000:,} MB free in {folder}")
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield from self.read(name, copy, level)


def _read_chats(name: str, stream: IO[bytes], archive: zipfile.ZipFile) -> Iterator[Chat | Left]:
    for item in read_stream(name, stream):
        if isinstance(item, Manifest):
            yield from item.missing_from(part for path in archive.namelist() for part in path.split("/"))
        else:
            yield item
