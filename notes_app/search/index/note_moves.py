"""Follows notes that were renamed or moved, because old replies name a note by the path that it had then."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from notes_app.core.sources import Source
from notes_app.notes.folder import Folder
from notes_app.notes.note import Unreadable
from notes_app.notes.readers.reading import load
from notes_app.notes.walk import Entry, size_and_mtime
from notes_app.search.index.note_files import KnownFile, versioned_hash
from notes_app.storage.database import Database


class Arrivals:
    """The files that are new to the index. Excluded folders are listed for it, but nothing in them is read."""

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


def record_replacements(index: Database, changed: Sequence[KnownFile], others: Iterable[Entry]) -> None:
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
