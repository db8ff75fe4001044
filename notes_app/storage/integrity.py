"""Tells a whole SQLite database from a damaged one, by SQLite's own check and by looking at its pages."""

import io
import json
import sqlite3
import struct
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from notes_app.storage.files import sqlite_uri

MAGIC = b"SQLite format 3\0"
DEFAULT_PAGE_SIZE = 4096
_PAGE_SIZES = [2**power for power in range(9, 17)]
# SQLite keeps its locks at this offset, and stores nothing on the page that holds it.
_LOCK_OFFSET = 2**30
_LOG_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24
_BYTE_ORDER_BY_LOG_MAGIC = {0x377F0682: "<", 0x377F0683: ">"}


def is_damage(error: sqlite3.DatabaseError) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    # For text that is garbage, Python raises an error of its own, which has no code.
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith("Could not decode to UTF-8")


def is_about_json(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) or str(error) == "malformed JSON"


def damage_error() -> sqlite3.DatabaseError:
    """Makes an error for damage that a check found, so that it is handled like damage that SQLite ran into."""
    error = sqlite3.DatabaseError("the check failed")
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    return error


def is_whole(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")


def is_whole_and_has_no_blank_page(connection: sqlite3.Connection) -> bool:
    """Checks a database that is in use. SQLite reads it into memory, since opening the file would drop locks."""
    return is_whole(connection) and not Pages(io.BytesIO(connection.serialize())).has_blank_page()


def open_unchanging(path: Path) -> sqlite3.Connection:
    """Opens a file that nothing writes to, and makes no journal or lock beside it."""
    return sqlite3.connect(sqlite_uri(path, "mode=ro&immutable=1"), uri=True)


def file_is_whole(path: Path) -> bool:
    """Checks a copy of the user database that is not in use."""
    try:
        with closing(open_unchanging(path)) as connection:
            if not is_whole(connection) or connection.execute("PRAGMA user_version").fetchone()[0] == 0:
                return False
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return False
    with path.open("rb") as file:
        return not Pages(file).has_blank_page()


def number_at(data: bytes, offset: int, size: int = 4) -> int:
    return int.from_bytes(data[offset : offset + size], "big")


class Pages:
    """An SQLite file as numbered pages, after https://www.sqlite.org/fileformat.html.

    `log` is the content of the write-ahead log, whose committed pages stand in for the file's.
    """

    def __init__(self, file: BinaryIO, log: bytes = b"") -> None:
        self._file = file
        file.seek(0)
        self.size = _page_size(file.read(100))
        self.count = file.seek(0, io.SEEK_END) // self.size
        self._logged: dict[int, bytes] = {}
        self._read_log(log)

    def _read_log(self, log: bytes) -> None:
        order = _BYTE_ORDER_BY_LOG_MAGIC.get(number_at(log, 0))
        if order is None or number_at(log, 8) != self.size:
            return
        salt = log[16:24]
        checksum = _checksum(log[:24], (0, 0), order)
        uncommitted = {}
        frame_size = _FRAME_HEADER_BYTES + self.size
        for start in range(_LOG_HEADER_BYTES, len(log) - frame_size + 1, frame_size):
            header = log[start : start + _FRAME_HEADER_BYTES]
            page = log[start + _FRAME_HEADER_BYTES : start + frame_size]
            checksum = _checksum(header[:8] + page, checksum, order)
            if header[8:16] != salt or checksum != (number_at(header, 16), number_at(header, 20)):
                return
            uncommitted[number_at(header, 0)] = page
            if count_after_commit := number_at(header, 4):
                self.count = count_after_commit
                self._logged.update(uncommitted)
                uncommitted.clear()

    def read(self, number: int) -> bytes:
        """A page that is not there reads as a blank one."""
        if not 1 <= number <= self.count:
            return bytes(self.size)
        if number in self._logged:
            return self._logged[number]
        self._file.seek((number - 1) * self.size)
        return self._file.read(self.size).ljust(self.size, b"\0")

    def user_version(self) -> int:
        """Returns 0 if the header cannot be read."""
        header = self.read(1)
        return number_at(header, 60) if header.startswith(MAGIC) else 0

    def unused(self) -> set[int]:
        unused = {_LOCK_OFFSET // self.size + 1}
        header = self.read(1)
        trunk = number_at(header, 32) if header.startswith(MAGIC) else 0
        while trunk and trunk not in unused:
            unused.add(trunk)
            page = self.read(trunk)
            listed = number_at(page, 4)
            if 8 + 4 * listed > self.size:
                break
            unused.update(number_at(page, 8 + 4 * place) for place in range(listed))
            trunk = number_at(page, 0)
        return unused

    def has_blank_page(self) -> bool:
        """SQLite's own check passes a long value whose last page has been overwritten with zeros."""
        blank = bytes(self.size)
        unused = self.unused()
        return any(self.read(number) == blank for number in range(1, self.count + 1) if number not in unused)


def _page_size(header: bytes) -> int:
    stated = number_at(header, 16, 2)
    size = 65536 if stated == 1 else stated
    return size if header.startswith(MAGIC) and size in _PAGE_SIZES else DEFAULT_PAGE_SIZE


def _checksum(data: bytes, so_far: tuple[int, int], order: str) -> tuple[int, int]:
    first, second = so_far
    for even, odd in struct.iter_unpack(f"{order}II", data):
        first = (first + even + second) & 0xFFFFFFFF
        second = (second + odd + first) & 0xFFFFFFFF
    return first, second
