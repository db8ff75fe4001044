"""What the index remembers of each file: the `files` table, by which a scan tells what has changed.

A file's signature and hash both include the version of the format that read it. So a raised version
makes each of the format's files look changed until that very file has been read again, whichever
thread or process reads it and wherever a scan is killed.
"""

import hashlib
from dataclasses import dataclass

from notes_app.notes.readers.formats import format_of
from notes_app.notes.walk import Entry
from notes_app.search.index.filtering import in_folder
from notes_app.storage.database import Database

# The column `path` holds labels.
_SELECT = "SELECT path, signature, hash, problem FROM files"


@dataclass(frozen=True, slots=True)
class KnownFile:
    label: str
    # Empty if the file could not be read for now, so that the next scan tries again.
    signature: str
    # None if no reader has given its verdict on the bytes.
    hash: bytes | None
    # Why the file was skipped.
    problem: str

    @property
    def lasting_problem(self) -> str:
        """The problem, unless it is one that may pass."""
        return self.problem if self.signature else ""


def known_files(index: Database, prefix: str) -> dict[str, KnownFile]:
    """Those of one folder, by label."""
    return {row["path"]: KnownFile(*row) for row in index.rows(f"{_SELECT} WHERE {in_folder('path')}", prefix)}


def known_file(index: Database, label: str) -> KnownFile | None:
    row = index.row(f"{_SELECT} WHERE path = ?", label)
    return None if row is None else KnownFile(*row)


def record_file(index: Database, file: KnownFile) -> None:
    index.insert("files", "REPLACE", path=file.label, signature=file.signature, hash=file.hash, problem=file.problem)


def versioned_signature(entry: Entry) -> str:
    if not entry.signature:
        return ""
    return entry.signature + _version_mark(entry.path)


def versioned_hash(entry: Entry, data: bytes) -> bytes:
    digest = hashlib.blake2b(_version_mark(entry.path).encode(), digest_size=16)
    digest.update(data)
    return digest.digest()


def _version_mark(path: str) -> str:
    """Version 1 has no mark, so a signature or hash that was stored without one counts as version 1."""
    format_ = format_of(path)
    if format_ is None or format_.version == 1:
        return ""
    # No colon: `size_and_mtime` cuts a signature at its last one.
    return f" v{format_.version}"
