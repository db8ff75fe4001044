"""The index database. Everything in it can be rebuilt from the notes and the user database."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from notes_app.core.errors import DamagedDatabase, NotesError, Notify
from notes_app.core.words import plain_prose
from notes_app.notes.passages import Passage
from notes_app.search.keywords.terms import indexable
from notes_app.storage.database import IN_LIST, Database, as_list
from notes_app.storage.files import file_lock

NOTES = "notes"
# Vectors of deleted passages are kept for a while, for an undo or a file that comes back.
SPARE_VECTORS = 5000
# A store is rebuilt once it has seen this many deletions and as many as it has vectors.
DELETIONS_BEFORE_REBUILD = 2000

_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value);
CREATE TABLE spaces (name TEXT PRIMARY KEY, epoch TEXT NOT NULL);
CREATE TABLE files (path TEXT PRIMARY KEY, signature TEXT NOT NULL, hash BLOB, problem TEXT NOT NULL);
-- Old replies name a note by the path that it had then.
CREATE TABLE moves (old TEXT PRIMARY KEY, new TEXT NOT NULL);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, space TEXT NOT NULL, key TEXT NOT NULL, title TEXT, day TEXT,
    day_stated INTEGER, time REAL, thread TEXT, position INTEGER, author TEXT, project TEXT, kind TEXT,
    UNIQUE (space, key)
);
CREATE INDEX documents_in_thread ON documents (thread, position) WHERE thread IS NOT NULL;
CREATE INDEX documents_by_author ON documents (space, author) WHERE author != '';
CREATE TABLE tags (document INTEGER REFERENCES documents ON DELETE CASCADE, tag TEXT,
    PRIMARY KEY (document, tag)) WITHOUT ROWID;
CREATE TABLE names (document INTEGER REFERENCES documents ON DELETE CASCADE, name TEXT,
    PRIMARY KEY (document, name)) WITHOUT ROWID;
CREATE TABLE links (document INTEGER REFERENCES documents ON DELETE CASCADE, name TEXT,
    PRIMARY KEY (document, name)) WITHOUT ROWID;
CREATE INDEX names_by_name ON names (name);
CREATE INDEX links_by_name ON links (name);
CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    space TEXT NOT NULL, digest BLOB NOT NULL, first_line INTEGER, last_line INTEGER, page INTEGER,
    preamble INTEGER, heading TEXT, label TEXT, text TEXT
);
CREATE INDEX passages_by_document ON passages (document);
CREATE INDEX passages_by_digest ON passages (digest);
CREATE TABLE waiting (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, urgency REAL);
CREATE INDEX waiting_in_order ON waiting (urgency DESC, passage);

CREATE TABLE vectors (digest BLOB NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL, tokens BLOB NOT NULL,
    UNIQUE (digest, model));
CREATE TABLE orphans (seq INTEGER PRIMARY KEY, digest BLOB UNIQUE);
-- The change sequence that every vector store follows. No digest means that the passage is gone.
CREATE TABLE vector_log (seq INTEGER PRIMARY KEY AUTOINCREMENT, space TEXT NOT NULL,
    passage INTEGER UNIQUE, digest BLOB);
CREATE INDEX vector_log_by_space ON vector_log (space, seq);
CREATE TRIGGER passage_gone AFTER DELETE ON passages BEGIN
    INSERT INTO vector_log (space, passage) SELECT space, -passage FROM vector_log WHERE passage = old.id;
    DELETE FROM vector_log WHERE passage = old.id;
    DELETE FROM orphans WHERE digest = old.digest;
    INSERT INTO orphans (digest) VALUES (old.digest);
END
"""
MIGRATIONS = [("passages, words and vectors", _SCHEMA)]


class IndexDatabase(Database):
    def __init__(self, file: Path, notify: Notify) -> None:
        super().__init__(file, MIGRATIONS, precious=False)
        self._file, self._notify = file, notify
        self._damage_mark = file.with_suffix(".damaged")
        self.on_damage = self._damage_mark.touch
        with suppress(DamagedDatabase):
            self.migrate()
        self.repair()

    def repair(self) -> bool:
        """Starts afresh if any read found damage."""
        if not self._damage_mark.exists():
            return False
        with self._writing, file_lock(self._damage_mark):
            self.close()
            if self._damage_mark.exists():
                try:
                    for suffix in ("", "-wal", "-shm"):
                        Path(f"{self._file}{suffix}").unlink(missing_ok=True)
                except PermissionError:
                    # Windows cannot delete a file that is open.
                    raise NotesError(
                        f"The search index {self._file} is damaged and cannot be replaced while it is in use or "
                        "read-only. Close other assistants that use this app, and try again."
                    ) from None
                self._damage_mark.unlink()
            self.migrate()
        self._notify("The search index was damaged and is being rebuilt. No note or conversation is affected.")
        return True

    @property
    def model(self) -> str:
        """The fingerprint of the one model whose vectors are in use."""
        return str(self.meta("model") or "")

    def use_model(self, name: str, fingerprint: str) -> None:
        if self.model == fingerprint:
            return
        with self.write():
            self.set_meta("model", fingerprint)
            self.set_meta("model name", name)
            self.run("DELETE FROM vector_log")
            self.run("UPDATE spaces SET epoch = lower(hex(randomblob(6)))")
            self.run(
                "INSERT OR IGNORE INTO waiting SELECT p.id, d.time FROM passages p JOIN documents d ON d.id = document"
            )
            self.attach_vectors(self.column("SELECT passage FROM waiting"))

    def attach_vectors(self, passages: Sequence[int]) -> None:
        """Takes the passages whose text has a stored vector off the waiting list."""
        ids = as_list(passages)
        self.run(
            f"""INSERT OR IGNORE INTO vector_log (space, passage, digest) SELECT space, id, digest FROM passages p
            WHERE id {IN_LIST} AND EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND model = ?)""",
            ids,
            self.model,
        )
        self.run(f"DELETE FROM waiting WHERE passage IN (SELECT passage FROM vector_log WHERE passage {IN_LIST})", ids)

    def drop_spare_vectors(self, keep: int = SPARE_VECTORS) -> None:
        last = self.value("SELECT seq FROM orphans ORDER BY seq DESC LIMIT 1 OFFSET ?", keep)
        if last is not None:
            with self.write():
                self.run(
                    """DELETE FROM vectors WHERE digest IN (SELECT digest FROM orphans WHERE seq <= ?)
                    AND NOT EXISTS (SELECT 1 FROM passages p WHERE p.digest = vectors.digest)""",
                    last,
                )
                self.run("DELETE FROM orphans WHERE seq <= ?", last)

    def clear(self) -> None:
        """Everything goes, vectors included, except which model each folder was given."""
        with self.write():
            for name in self.column("SELECT name FROM spaces"):
                Space(self, name).clear()
            for table in ("files", "words", "vectors", "orphans"):
                self.run(f"DELETE FROM {table}")
            self.run("DELETE FROM meta WHERE key LIKE 'followed %'")


@dataclass(frozen=True, slots=True)
class Indexable:
    """A passage with what stands in front of it for the encoder, and the words that name its document."""

    passage: Passage
    label: str
    names: str
    context: str = ""
    # What identifies the label, where that is less than all of it.
    identity: str | None = None


def embedded_text(label: str, text: str, preamble: int) -> str:
    return label + plain_prose(text[preamble:] or text)


class Space:
    """Documents that are searched together: the notes, or one profile's turns or memories."""

    def __init__(self, index: IndexDatabase, name: str) -> None:
        self.index, self.name = index, name
        self.slug = name.partition(":")[0] + "_" + hashlib.sha256(name.encode()).hexdigest()[:10]
        self.table = f"text_{self.slug}"
        self.create()

    def create(self) -> None:
        if self.epoch:
            return
        with self.index.write():
            self.index.run(
                f"""CREATE VIRTUAL TABLE IF NOT EXISTS {self.table}
                USING fts5(names, context, body, tokenize = 'porter unicode61 remove_diacritics 2')"""
            )
            self.index.insert("spaces", "IGNORE", name=self.name, epoch=os.urandom(6).hex())

    @property
    def epoch(self) -> str:
        """Changes whenever the stores must start again from nothing."""
        return str(self.index.value("SELECT epoch FROM spaces WHERE name = ?", self.name) or "")

    @property
    def head(self) -> int:
        return int(self.index.value("SELECT max(seq) FROM vector_log WHERE space = ?", self.name) or 0)

    @property
    def newest_document(self) -> int:
        return int(self.index.value("SELECT max(id) FROM documents WHERE space = ?", self.name) or 0)

    def count(self) -> int:
        return int(self.index.value(f"SELECT count(*) FROM {self.table}_docsize"))

    def vector_count(self) -> int:
        return int(self.index.value("SELECT count(digest) FROM vector_log WHERE space = ?", self.name))

    def put(self, key: str, parts: Iterable[Indexable], *, time: float, urgency: float = 0, **columns: Any) -> int:
        with self.index.write() as connection:
            self.remove([key])
            document = self.index.insert("documents", space=self.name, key=key, time=time, **columns)
            ids = [self._add(connection, document, part) for part in parts]
            connection.executemany("INSERT INTO waiting VALUES (?, ?)", ((id_, time + urgency) for id_ in ids))
            self.index.attach_vectors(ids)
        return document

    def _add(self, connection: sqlite3.Connection, document: int, part: Indexable) -> int:
        passage = part.passage
        label = part.label if part.identity is None else part.identity
        identity = f"{label}\0{passage.text[passage.preamble :] or passage.text}"
        digest = hashlib.blake2b(identity.encode(), digest_size=16).digest()
        place = (passage.first_line, passage.last_line, passage.page, passage.preamble, passage.heading)
        id_ = connection.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (document, self.name, digest, *place, part.label, passage.text),
        ).lastrowid
        connection.execute(
            f"INSERT INTO {self.table} (rowid, names, context, body) VALUES (?, ?, ?, ?)",
            (id_, indexable(part.names), indexable(part.context), indexable(passage.text)),
        )
        return id_ or 0

    def remove(self, keys: Iterable[str]) -> None:
        found = self.index.column(
            f"SELECT id FROM documents WHERE space = ? AND key {IN_LIST}", self.name, as_list(keys)
        )
        if found:
            with self.index.write():
                ids = as_list(found)
                self.index.run(
                    f"DELETE FROM {self.table} WHERE rowid IN (SELECT id FROM passages WHERE document {IN_LIST})", ids
                )
                self.index.run(f"DELETE FROM documents WHERE id {IN_LIST}", ids)

    def clear(self) -> None:
        """Drops the documents and keeps their vectors, so that coming back embeds nothing."""
        with self.index.write():
            newest_orphan = self.index.value("SELECT coalesce(max(seq), 0) FROM orphans")
            self.index.run(f"DELETE FROM {self.table}")
            self.index.run("DELETE FROM documents WHERE space = ?", self.name)
            self.index.run("DELETE FROM orphans WHERE seq > ?", newest_orphan)
            self.restart_stores()

    def restart_stores(self) -> None:
        with self.index.write():
            self.index.run("DELETE FROM vector_log WHERE space = ? AND passage < 0", self.name)
            self.index.run("UPDATE spaces SET epoch = ? WHERE name = ?", os.urandom(6).hex(), self.name)

    def tidy(self) -> None:
        """Chroma never reuses the room of a deleted vector, so after many edits it starts again."""
        deleted = self.index.value("SELECT count(*) FROM vector_log WHERE passage < 0 AND +space = ?", self.name)
        if deleted > DELETIONS_BEFORE_REBUILD and deleted > self.vector_count():
            self.restart_stores()
        self.index.drop_spare_vectors()

    def erase_removed(self) -> None:
        """Leaves no word or vector of removed documents in any index file."""
        with self.index.write():
            self.index.run(f"INSERT INTO {self.table} ({self.table}) VALUES ('optimize')")
            self.index.drop_spare_vectors(keep=0)
            self.restart_stores()
        self.index.erase_traces()
