"""The one store that cannot be rebuilt: opening it, its snapshots, and recovery from them."""

import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from notes_app.core.errors import DamagedDatabase, NotesError, Notify
from notes_app.storage.database import Database, Migrations, is_whole
from notes_app.storage.files import file_lock, replacing, set_aside, touch_private
from notes_app.storage.migrations.all import MIGRATIONS
from notes_app.storage.paths import Paths

# Below this size a check at every start and a snapshot at every close cost milliseconds.
SMALL_BYTES = 16_000_000
LARGE_SNAPSHOT_SECONDS = 6 * 3600
KEEP_NEWEST = 3
KEEP_DAYS = 5


def file_is_whole(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
            return is_whole(connection) and connection.execute("PRAGMA user_version").fetchone()[0] > 0
    except sqlite3.DatabaseError:
        return False


class UserDatabase(Database):
    def __init__(self, paths: Paths, notify: Notify, migrations: Migrations = MIGRATIONS) -> None:
        super().__init__(paths.user_database, migrations)
        self._file = paths.user_database
        self._folder = paths.snapshots
        self._damage_mark = self._file.with_suffix(".needs-check")
        self.on_damage = lambda: touch_private(self._damage_mark)
        if not self._opens():
            with file_lock(self._folder):
                # Another process may have repaired it while this one waited.
                if not self._opens():
                    notify(self._recover())
        self._damage_mark.unlink(missing_ok=True)

    def _opens(self) -> bool:
        size = self._file.stat().st_size if self._file.exists() else None
        if size == 0 and self.snapshots():
            return False
        try:
            if size and (size < SMALL_BYTES or self._damage_mark.exists()):
                self.check()
            self.migrate(before=lambda version: self.snapshot(f"before-migration-{version}"))
        except DamagedDatabase:
            self.close()
            return False
        except NotesError:
            self.close()
            raise
        return True

    def _recover(self) -> str:
        notice = f"The conversation database was damaged and has been set aside as {set_aside(self._file)}."
        newest = next(filter(file_is_whole, self.snapshots()), None)
        if newest:
            with replacing(self._file) as scratch:
                shutil.copyfile(newest, scratch)
        self.migrate()
        self.renew_identity()
        if not newest:
            return f"{notice} There was no snapshot, so history starts empty."
        return f"{notice} The snapshot of {time.strftime('%d %b %Y %H:%M', _taken(newest))} was restored."

    def restore_from(self, backup: Path) -> None:
        self.replace_with(backup)
        self.renew_identity()
        self.snapshot(f"change-{self.last_change()}")

    def renew_identity(self) -> None:
        self.rows("PRAGMA journal_mode = WAL")
        self.set_meta("identity", os.urandom(8).hex())

    def last_change(self) -> int:
        return int(self.value("SELECT coalesce(max(seq), 0) FROM changes"))

    def snapshots(self) -> list[Path]:
        """Newest first."""
        return sorted(self._folder.glob("[0-9]*.db"), reverse=True)

    def snapshot(self, label: str) -> None:
        with replacing(self._folder / f"{time.time_ns() // 1000}-{label}.db") as scratch:
            self.copy_to(scratch)
            if not file_is_whole(scratch):
                self.on_damage()
                raise DamagedDatabase(f"{self._file} is damaged. Start the app again to repair it.")

    def snapshot_if_due(self) -> None:
        change = self.last_change()
        newest = next(iter(self.snapshots()), None)
        if not change or (newest and newest.stem.endswith(f"-change-{change}")):
            return
        recent = newest and time.time() - time.mktime(_taken(newest)) < LARGE_SNAPSHOT_SECONDS
        if recent and self._file.stat().st_size > SMALL_BYTES:
            return
        with file_lock(self._folder):
            self.snapshot(f"change-{change}")
            self._rotate()

    def _rotate(self) -> None:
        routine = [path for path in self.snapshots() if "-change-" in path.name]
        by_day: dict[tuple[int, ...], Path] = {}
        for path in routine:
            by_day.setdefault(_taken(path)[:3], path)
        for path in set(routine) - {*routine[:KEEP_NEWEST], *list(by_day.values())[:KEEP_DAYS]}:
            path.unlink(missing_ok=True)
        for leftover in self._folder.glob(".*.part*"):
            with suppress(OSError):
                leftover.unlink()

    def purge_history(self) -> None:
        """After something was forgotten: no snapshot or log may still hold it."""
        self.erase_traces()
        with file_lock(self._folder):
            outdated = self.snapshots()
            try:
                self.snapshot(f"change-{self.last_change()}")
            finally:
                for path in outdated:
                    path.unlink(missing_ok=True)
                self._rotate()


def _taken(snapshot: Path) -> time.struct_time:
    return time.localtime(int(snapshot.name.split("-")[0]) / 1e6)
