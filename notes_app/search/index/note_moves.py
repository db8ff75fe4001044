"""Follows notes that were renamed or moved, because old replies name a note by the path that it had then."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Sequence

from notes_app.notes.folder import Folder
from notes_app.notes.walk import size_and_mtime
from notes_app.search.index.note_files import KnownFile
from notes_app.storage.database import Database


def record_moves(index: Database, folder: Folder, gone: Sequence[KnownFile], known_paths: Collection[str]) -> None:
    """A file that is gone has moved to a new one with the same size and modification time."""
    arrivals = _arrivals(folder, known_paths)
    with index.write():
        for file in gone:
            candidates = arrivals.get(size_and_mtime(file.signature))
            if not candidates:
                continue
            new_path = _likeliest(file.path, candidates)
            index.run("UPDATE moves SET new = ? WHERE new = ?", new_path, file.path)
            index.insert("moves", "REPLACE", old=file.path, new=new_path)


def moved_to(index: Database, path: str) -> str | None:
    """Where the note at this path went, unless the path has a file again."""
    sql = "SELECT new FROM moves WHERE old = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE path = ?1)"
    new_path: str | None = index.value(sql, path)
    return new_path


def _arrivals(folder: Folder, known_paths: Collection[str]) -> dict[str, list[str]]:
    """New paths by their size and mtime. Excluded folders are listed for it, but nothing in them is read."""
    arrivals = defaultdict(list)
    for entry in folder.without_exclusions().walk():
        if entry.signature and entry.path not in known_paths:
            arrivals[size_and_mtime(entry.signature)].append(entry.path)
    return arrivals


def _likeliest(old_path: str, candidates: list[str]) -> str:
    for candidate in candidates:
        if posixpath.basename(candidate) == posixpath.basename(old_path):
            return candidate
    return candidates[0]
