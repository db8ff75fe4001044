"""What the index records of each file, by which a scan tells what has changed, has moved or cannot be read."""

import hashlib
import json
import posixpath
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from notes_app.core.sources import IN_FOLDER, Source
from notes_app.formats.dates import day_in_path
from notes_app.formats.note import Unreadable
from notes_app.formats.parser import load
from notes_app.formats.slow_text import TextCache
from notes_app.formats.table import format_of
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.links import names_of
from notes_app.notes.folder import Folder
from notes_app.notes.walk import WalkedFile, size_and_mtime
from notes_app.storage.database import Database, as_list

# A file that cannot be read is a document with no passages, so that names, links and dates reach it. It has this in
# place of a space's name, so that no count, list or search of the notes meets it.
CLOSED = "closed"
# Unused slow text stays so long, since its file may be on its way to another folder, or come back from the bin.
_KEPT_FOR_SECONDS = 7 * 24 * 3600
_UNUSED_SINCE = "recognised text unused since"
# The column `path` holds labels.
_SELECT = "SELECT path, signature, hash, problem, content, waiting FROM files"


@dataclass(frozen=True, slots=True)
class KnownFile:
    label: str
    # Empty if the file could not be read for now, so that the next scan tries again.
    signature: str
    # None if no reader has given its verdict on the bytes.
    hash: bytes | None
    # Why the file was skipped.
    problem: str
    # The file's key in the text cache, if it has slow text.
    content: str = ""
    # Whether the file waits for a slow stage.
    waiting: bool = False

    @property
    def lasting_problem(self) -> str:
        """The problem, unless it is one that may pass."""
        return self.problem if self.signature else ""


def in_folder(label: str) -> str:
    """Returns SQL that tests a column of labels against one value, a folder's prefix."""
    return f"substr({label}, 1, {length_of_prefix(label)}) = ?"


def length_of_prefix(label: str) -> str:
    place = f"instr({label}, '{IN_FOLDER}')"
    return f"iif({place}, {place} + {len(IN_FOLDER) - 1}, 0)"


def known_files(index: Database, prefix: str) -> dict[str, KnownFile]:
    """Returns the files of one folder, by label."""
    return {row["path"]: KnownFile(*row) for row in index.rows(f"{_SELECT} WHERE {in_folder('path')}", prefix)}


def known_file(index: Database, label: str) -> KnownFile | None:
    row = index.row(f"{_SELECT} WHERE path = ?", label)
    return None if row is None else KnownFile(*row)


def record_file(index: Database, file: KnownFile) -> None:
    index.run(
        "REPLACE INTO files (path, signature, hash, problem, content, waiting) VALUES (?, ?, ?, ?, ?, ?)",
        *(file.label, file.signature, file.hash, file.problem, file.content, file.waiting),
    )


def versioned_signature(entry: WalkedFile) -> str:
    if not entry.signature:
        return ""
    return entry.signature + _version_mark(entry)


def versioned_hash(entry: WalkedFile, data: bytes) -> bytes:
    digest = hashlib.blake2b(_version_mark(entry).encode(), digest_size=16)
    digest.update(data)
    return digest.digest()


def _version_mark(entry: WalkedFile) -> str:
    """Signatures and hashes both include the format's version and the vault's settings.

    So after a change to either, a file looks changed until that very file has been parsed again, whichever process
    does that and wherever a scan is killed. Version 1 has no mark, since the first release stored none.
    """
    format_ = format_of(entry.path)
    if format_ is None:
        return ""
    # No colon: `size_and_mtime` cuts a signature at its last one.
    version = "" if format_.version == 1 else f" v{format_.version}"
    settings = "" if format_.is_document else entry.vault.fingerprint
    return f"{version} {settings}" if settings else version


class Arrivals:
    """The files that are new to the index, among which a moved note is sought: old replies name it by its old path.

    Excluded folders are listed too, but nothing in them is read.
    """

    def __init__(self, folder: Folder, known_labels: Collection[str]) -> None:
        # By size and mtime, and by each tail of the path. Files that were unpacked together may share the first.
        self._paths: dict[tuple[str, str], str] = {}
        for entry in folder.without_exclusions().walk():
            if entry.signature and entry.label not in known_labels:
                for tail in _tails(entry.label):
                    self._paths.setdefault((size_and_mtime(entry.signature), tail), entry.label)

    def new_path_of(self, gone: KnownFile) -> str | None:
        """Of the files with its size and modification time, the one whose path ends most like its own."""
        for tail in _tails(gone.label):
            if path := self._paths.get((size_and_mtime(gone.signature), tail)):
                return path
        return None


def record_moves(index: Database, gone: Sequence[KnownFile], arrivals: Arrivals) -> None:
    with index.write():
        for file in gone:
            if new_path := arrivals.new_path_of(file):
                record_move(index, file.label, new_path)


def record_replacements(index: Database, changed: Sequence[KnownFile], others: Iterable[WalkedFile]) -> None:
    """A file that looks edited may have moved to one of the `others`, and have left its path to a new one."""
    by_stamp = {size_and_mtime(file.signature): file for file in changed if file.signature}
    for entry in others if by_stamp else ():
        if file := by_stamp.get(size_and_mtime(entry.signature)):
            with suppress(OSError, Unreadable):
                if versioned_hash(entry, load(entry.location)) == file.hash:
                    record_move(index, file.label, entry.label)


def record_move(index: Database, old_label: str, new_label: str) -> None:
    with index.write():
        index.run("UPDATE moves SET new = ? WHERE new = ?", new_label, old_label)
        index.insert("moves", "REPLACE", old=old_label, new=new_label)


def moved_to(index: Database, note: Source) -> Source | None:
    """Where in its folder the note went, unless its path has a file again."""
    sql = "SELECT new FROM moves WHERE old = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE path = ?1)"
    label = index.value(sql, note.label)
    return Source.labelled(label) if label else None


def _tails(path: str) -> list[str]:
    """For "a/b.md" these are "a/b.md", "b.md" and ""."""
    names = path.split("/")
    return ["/".join(names[start:]) for start in range(len(names) + 1)]


def put_closed(index: IndexDatabase, entry: WalkedFile) -> None:
    """A trigger removes the document with its row of `files`."""
    remove_closed(index, entry.label)
    title = posixpath.basename(entry.path)
    day = day_in_path(entry.path)
    document = index.insert("documents", space=CLOSED, key=entry.label, title=title, day=day, time=entry.modified)
    names = as_list(names_of(entry.label, []))
    index.run("INSERT OR IGNORE INTO names SELECT ?, value FROM json_each(?)", document, names)


def remove_closed(index: IndexDatabase, label: str) -> None:
    index.run("DELETE FROM documents WHERE space = ? AND key = ?", CLOSED, label)


def erase_unused_text(index: IndexDatabase, cache: TextCache) -> None:
    """Erases at once the slow text that belongs to no file in the index, for an exclusion or a rebuild."""
    with index.write():
        cache.erase(_unused(index, cache))


def erase_long_unused_text(index: IndexDatabase, cache: TextCache) -> None:
    before = json.loads(index.meta(_UNUSED_SINCE) or "{}")
    now = time.time()
    since = {key: before.get(key, now) for key in _unused(index, cache)}
    cache.erase(key for key, start in since.items() if now - start > _KEPT_FOR_SECONDS)
    if since != before:
        index.set_meta(_UNUSED_SINCE, json.dumps(since))


def _unused(index: IndexDatabase, cache: TextCache) -> set[str]:
    keys = cache.keys()
    return keys - set(index.column("SELECT content FROM files WHERE content != ''")) if keys else keys
