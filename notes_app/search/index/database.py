"""The index database. Everything in it can be rebuilt from the notes and the user database."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from notes_app.core.errors import DamagedDatabase, NotesError, Notify
from notes_app.search.index.schema import MIGRATIONS, keyword_table
from notes_app.storage.database import IN_LIST, Database, as_list
from notes_app.storage.files import file_lock

# Vectors of deleted passages are kept for a while, for an undo or a file that comes back.
SPARE_VECTORS = 5000


def new_epoch() -> str:
    return os.urandom(6).hex()


class IndexDatabase(Database):
    def __init__(self, file: Path, notify: Notify) -> None:
        super().__init__(file, MIGRATIONS, precious=False)
        self._file = file
        self._notify = notify
        # A file, so that damage which one process finds is repaired by whichever comes next.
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
            # Another process may have repaired it while this one waited for the lock.
            if self._damage_mark.exists():
                self._delete_files()
                self._damage_mark.unlink()
            self.migrate()
        self._notify("The search index was damaged and is being rebuilt. No note or conversation is affected.")
        return True

    def _delete_files(self) -> None:
        try:
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._file}{suffix}").unlink(missing_ok=True)
        except PermissionError:
            # Windows cannot delete a file that is open.
            raise NotesError(
                f"The search index {self._file} is damaged and cannot be replaced while it is in use or "
                "read-only. Close other assistants that use this app, and try again."
            ) from None

    @property
    def model(self) -> str:
        """The fingerprint of the one model whose vectors are in use."""
        return str(self.meta("model") or "")

    def use_model(self, name: str, fingerprint: str) -> None:
        """Every store starts again, and every passage waits unless this model has embedded it before."""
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
        newest_to_drop = self.value("SELECT seq FROM orphans ORDER BY seq DESC LIMIT 1 OFFSET ?", keep)
        if newest_to_drop is None:
            return
        with self.write():
            self.run(
                """DELETE FROM vectors WHERE digest IN (SELECT digest FROM orphans WHERE seq <= ?)
                AND NOT EXISTS (SELECT 1 FROM passages p WHERE p.digest = vectors.digest)""",
                newest_to_drop,
            )
            self.run("DELETE FROM orphans WHERE seq <= ?", newest_to_drop)

    def restart_stores(self, space: str) -> None:
        """A new epoch has the space's stores start from nothing, so they need not hear of past deletions."""
        with self.write():
            self.run("DELETE FROM vector_log WHERE space = ? AND passage < 0", space)
            self.run("UPDATE spaces SET epoch = ? WHERE name = ?", new_epoch(), space)

    def clear_space(self, space: str) -> None:
        """Drops the documents and keeps their vectors, so that coming back embeds nothing."""
        with self.write():
            newest_orphan = self.value("SELECT coalesce(max(seq), 0) FROM orphans")
            self.run(f"DELETE FROM {keyword_table(space)}")
            self.run("DELETE FROM documents WHERE space = ?", space)
            # The deletion has listed their vectors as spare, and those would soon be dropped.
            self.run("DELETE FROM orphans WHERE seq > ?", newest_orphan)
            self.restart_stores(space)

    def clear(self) -> None:
        """Everything goes, vectors included, except which model each folder was given."""
        with self.write():
            for space in self.column("SELECT name FROM spaces"):
                self.clear_space(space)
            for table in ("files", "words", "vectors", "orphans"):
                self.run(f"DELETE FROM {table}")
            self.run("DELETE FROM meta WHERE key LIKE 'followed %'")
