"""Brings the keyword index in line with the notes folder."""

import hashlib
import posixpath
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from notes_app.core.errors import NotesError
from notes_app.core.log import report
from notes_app.core.progress import Progress, Skipped
from notes_app.core.text import fold, well_formed
from notes_app.notes import readers
from notes_app.notes.dates import find_day, note_day
from notes_app.notes.folder import Entry, Folder, printable_name
from notes_app.notes.note import Note, Unreadable
from notes_app.notes.passages import Passage, split_note
from notes_app.notes.readers.isolated import IsolatedReader, ReaderStopped
from notes_app.search.index.database import Indexable, Space
from notes_app.search.index.links import link_names, names_of
from notes_app.search.keywords.spelling import learn_words
from notes_app.storage.database import IN_LIST, as_list

# Files are written in batches of about this much reading time: short locks, and little to redo after a kill.
BATCH_SECONDS = 0.15
Part = Literal["all", "text", "documents"]


@dataclass(frozen=True)
class _Reading:
    entry: Entry
    hash: bytes | None = None
    note: Note | None = None
    passages: tuple[Passage, ...] = ()
    unchanged: bool = False


class NoteIndexer:
    def __init__(self, space: Space) -> None:
        self._space, self._index = space, space.index
        # Whether the last scan of the text files left PDF or Word files to be read.
        self.documents_due = False

    def holds(self, folder: Folder) -> bool:
        return bool(self._index.meta("folder") == printable_name(str(folder.root)))

    def count(self) -> int:
        return int(self._index.value("SELECT count(*) FROM documents WHERE space = ?", self._space.name))

    def skipped(self, folder: Folder) -> tuple[Skipped, ...]:
        rows = self._index.rows("SELECT path, problem FROM files WHERE problem != '' ORDER BY path")
        return tuple(Skipped(*row) for row in rows if folder.allows(row[0].rstrip("/")))

    def unread(self, folder: Folder) -> list[str]:
        known = set(self._index.column("SELECT path FROM files") if self.holds(folder) else ())
        return sorted(entry.path for entry in folder.walk() if entry.path not in known) if folder.root.is_dir() else []

    def scan(self, folder: Folder, *, verify: bool = False, part: Part = "all") -> Iterator[Progress]:
        """With `verify`, every file is read, so that an edit which kept size and times is found too."""
        self.drop_excluded(folder)
        entries = list(folder.walk())
        self._adopt(folder)
        known = {row["path"]: row for row in self._index.rows("SELECT * FROM files")}
        if not entries and known and _is_bare_mount_point(folder, self._index.meta("device")):
            raise NotesError(f"The notes folder {folder.root} is empty. Is its drive connected? The index is kept.")
        if self._index.meta("device") != (device := str(folder.root.stat().st_dev)):
            self._index.set_meta("device", device)
        closed = tuple(entry.path for entry in entries if entry.path.endswith("/"))
        present = {entry.path for entry in entries}
        gone = [path for path in known if path not in present and not path.startswith(closed)]
        if gone:
            self._note_moves(folder, {path: known[path]["signature"] for path in gone}, known.keys())
        self._remove(gone)

        def is_due(entry: Entry) -> bool:
            row = known.get(entry.path)
            if row is None or entry.problem:
                return row is None or row["problem"] != entry.problem
            return verify or row["signature"] != entry.signature

        due = sorted(filter(is_due, entries), key=_quick_and_recent_first)
        if part == "text":
            self.documents_due = any(map(_is_document, due))
        due = [entry for entry in due if part in ("all", "documents" if _is_document(entry) else "text")]
        batch: list[_Reading] = []
        with IsolatedReader() as isolated:
            deadline = time.monotonic() + BATCH_SECONDS
            for done, entry in enumerate(due, 1):
                row = known.get(entry.path)
                reading = _read(entry, row["hash"] if row else None, isolated)
                if not (row and reading.unchanged and row["signature"] == entry.signature):
                    batch.append(reading)
                slow_next = done < len(due) and _is_document(due[done])
                if done == len(due) or time.monotonic() > deadline or (batch and slow_next and not reading.unchanged):
                    if not self._store(folder, batch):
                        return
                    batch = []
                    yield Progress("reading", done, len(due))
                    deadline = time.monotonic() + BATCH_SECONDS
        if due or gone:
            self._space.tidy()

    def drop_excluded(self, folder: Folder) -> None:
        """Needs no access to the folder, so it works while the drive is unplugged."""
        patterns = as_list(folder.exclusions.patterns)
        if (self._index.meta("exclusions") or "[]") == patterns or not self.holds(folder):
            return
        with self._index.write():
            self._remove(
                [path for path in self._index.column("SELECT path FROM files") if folder.exclusions.covers(path)]
            )
            self._index.run("DELETE FROM words")
            with self._index.connection() as connection:
                texts = connection.execute("SELECT label || text FROM passages WHERE space = ?", (self._space.name,))
                learn_words(self._index, (row[0] for row in texts))
            self._index.set_meta("exclusions", patterns)
        self._space.erase_removed()

    def _adopt(self, folder: Folder) -> None:
        if not self.holds(folder):
            with self._index.write():
                if not self.holds(folder):
                    self._space.clear()
                    self._index.run("DELETE FROM files")
                    self._index.run("DELETE FROM words")
                    self._index.set_meta("folder", printable_name(str(folder.root)))
                    self._index.set_meta("exclusions", as_list(folder.exclusions.patterns))

    def _note_moves(self, folder: Folder, gone: dict[str, str], known: Collection[str]) -> None:
        """A move keeps size and mtime. Excluded folders are listed for it, but nothing in them is read."""
        arrivals: dict[str, list[str]] = {}
        for entry in folder.without_exclusions().walk():
            if entry.signature and entry.path not in known:
                arrivals.setdefault(entry.signature.rpartition(":")[0], []).append(entry.path)
        with self._index.write():
            for old, signature in gone.items():
                candidates = arrivals.get(signature.rpartition(":")[0], [])
                if new := max(candidates, key=partial(_same_name, old), default=""):
                    self._index.run("UPDATE moves SET new = ? WHERE new = ?", new, old)
                    self._index.insert("moves", "REPLACE", old=old, new=new)

    def moved_to(self, path: str) -> str | None:
        sql = "SELECT new FROM moves WHERE old = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE path = ?1)"
        return next(iter(self._index.column(sql, path)), None)

    def _remove(self, paths: list[str]) -> None:
        if paths:
            with self._index.write():
                self._space.remove(paths)
                self._index.run(f"DELETE FROM files WHERE path {IN_LIST}", as_list(paths))

    def _store(self, folder: Folder, batch: list[_Reading]) -> bool:
        """False if another thread or process has since chosen another folder or other exclusions."""
        if not batch:
            return True
        index = self._index
        with index.write():
            if not self.holds(folder) or index.meta("exclusions") != as_list(folder.exclusions.patterns):
                return False
            for reading in batch:
                entry = reading.entry
                stored = index.row("SELECT * FROM files WHERE path = ?", entry.path)
                problem, digest = entry.problem, reading.hash
                if reading.unchanged:
                    if stored is None or stored["hash"] != digest:
                        continue
                    problem = stored["problem"] if stored["signature"] else ""
                    self._redate(entry)
                elif entry.passing:
                    # The old passages stay, and the empty signature has the next scan try again.
                    digest = stored["hash"] if stored and not (stored["signature"] and stored["problem"]) else None
                elif reading.note is None:
                    self._space.remove([entry.path])
                elif stored is None or stored["hash"] != digest or stored["problem"]:
                    self._put(entry, reading.note, reading.passages)
                signature = "" if entry.passing else entry.signature
                index.insert("files", "REPLACE", path=entry.path, signature=signature, hash=digest, problem=problem)
            texts = (text for r in batch if r.note for text in (r.entry.path, *(part.text for part in r.passages)))
            learn_words(index, texts)
        return True

    def _redate(self, entry: Entry) -> None:
        self._index.run(
            "UPDATE documents SET time = ?, day = iif(day_stated, day, ?) WHERE space = ? AND key = ?",
            entry.modified,
            note_day("", entry.path, entry.modified),
            self._space.name,
            entry.path,
        )

    def _put(self, entry: Entry, note: Note, passages: tuple[Passage, ...]) -> None:
        folders, name = posixpath.split(posixpath.splitext(entry.path)[0])
        # YAML escapes can spell what no file could hold.
        stated, aliases = well_formed(note.title), [well_formed(alias) for alias in note.aliases]
        title = stated or name
        tags = {fold(well_formed(tag)).strip("/") for tag in note.tags}
        same_name = fold(name).replace("-", " ") == fold(title).replace("-", " ")
        names = " ".join((title, "" if same_name else name, *aliases))
        where = " ".join((folders, *sorted(tags)[:20]))
        topic = f"{posixpath.basename(folders)}: " if folders else ""
        parts = (
            Indexable(
                passage,
                label=f"{topic}{title}. {passage.heading}\n",
                names=names,
                context=f"{passage.heading} {where}",
                # Without the path, so that renaming or moving a note embeds nothing.
                identity=f"{stated}\0{passage.heading}",
            )
            for passage in passages
        )
        document = self._space.put(
            entry.path,
            parts,
            time=entry.modified,
            title=title,
            day=note_day(note.day, entry.path, entry.modified),
            day_stated=bool(note.day or find_day(entry.path)),
        )
        links = link_names(entry.path, map(well_formed, note.links))
        for table, values in (("tags", tags), ("names", names_of(entry.path, [stated, *aliases])), ("links", links)):
            if values:
                self._index.run(
                    f"INSERT OR IGNORE INTO {table} SELECT ?, value FROM json_each(?)", document, as_list(values)
                )


def _is_document(entry: Entry) -> bool:
    return readers.suffix_of(entry.path) in readers.DOCUMENT_SUFFIXES


def _quick_and_recent_first(entry: Entry) -> tuple[bool, float, str]:
    return _is_document(entry), -entry.modified, entry.path


def _same_name(path: str, other: str) -> bool:
    return posixpath.basename(path) == posixpath.basename(other)


def _is_bare_mount_point(folder: Folder, device: str | None) -> bool:
    return device is not None and device != str(folder.root.stat().st_dev)


def _read(entry: Entry, known_hash: bytes | None, isolated: IsolatedReader) -> _Reading:
    if entry.problem:
        return _Reading(entry)
    digest = None
    try:
        data = readers.load(entry.location)
        digest = hashlib.blake2b(data, digest_size=16).digest()
        if digest == known_hash:
            return _Reading(entry, digest, unchanged=True)
        note = readers.parse(entry.location, data, isolated)
        return _Reading(entry, digest, note, tuple(split_note(note)))
    except ReaderStopped as error:
        # With no hash stored, Re-index reads it again: the machine may only have been busy.
        return _Reading(replace(entry, problem=str(error)))
    except Unreadable as error:
        return _Reading(replace(entry, problem=str(error)), digest)
    except OSError as error:
        return _Reading(replace(entry, problem=f"cannot be read for now: {error.strerror}", passing=True))
    except Exception as error:
        # A fault in one reader must not stop the rest of the folder.
        report(error)
        return _Reading(replace(entry, problem=f"its reader failed ({type(error).__name__})"))
