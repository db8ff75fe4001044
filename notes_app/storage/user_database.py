"""The one store that cannot be rebuilt: when it is checked, repaired, migrated and copied."""

import shutil
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from notes_app.core.errors import DamagedDatabase, NotesError, Notify
from notes_app.storage import meta
from notes_app.storage.database import SEQUENCES, Database, Migrations, reserve_ids
from notes_app.storage.erasures import ForgetAgain
from notes_app.storage.files import touch_private
from notes_app.storage.integrity import damage_error, is_whole_and_has_no_blank_page
from notes_app.storage.migrations.all import MIGRATIONS
from notes_app.storage.paths import Paths
from notes_app.storage.replaceable import ReplaceableDatabase
from notes_app.storage.scratch import delete_leftovers, leftovers
from notes_app.storage.snapshots import BEFORE_MIGRATION, Snapshot, Snapshots

# Below this size a check at every start and a snapshot at every close cost milliseconds.
SMALL_BYTES = 16_000_000
LARGE_SNAPSHOT_SECONDS = 6 * 3600
T = TypeVar("T")


class UserDatabase(ReplaceableDatabase):
    """Once damage has been found, its next use in any process repairs it first."""

    def __init__(
        self,
        paths: Paths,
        notify: Notify,
        profile: str,
        forget_again: ForgetAgain,
        *,
        is_watched: bool = True,
        migrations: Migrations = MIGRATIONS,
    ) -> None:
        """`is_watched` says whether the user sees what `notify` is given. If not, notices wait for a run that is."""
        super().__init__(paths.user_database, migrations, paths.repair_mark, precious=True)
        self.snapshots = Snapshots(paths.snapshots)
        self._paths = paths
        self._notify = notify
        self._profile = profile
        self._forget_again = forget_again
        self._is_watched = is_watched
        self._told: set[str] = set()
        self._take_over_first_release_mark()
        # Leftovers go first, since a repair may need the room.
        self._delete_leftovers()
        self._make_ready()

    def _is_ready(self) -> bool:
        return super()._is_ready() and not self._damage_mark.exists()

    def _prepare(self) -> None:
        with suppress(DamagedDatabase), closing(self._unguarded()) as database:
            if self._looks_whole(database) and database.version() == len(self._migrations):
                self._tell_of_repairs(database)
                return
        with self.lock.held():
            # Another process may have done it all while this one waited.
            if not self._creates_or_migrates():
                self._repair()

    def _looks_whole(self, database: Database) -> bool:
        """A large file takes too long to check at every start. Its next snapshot checks it, if no read does."""
        size = self._size()
        if size == 0 or self._damage_mark.exists():
            return False
        if size >= SMALL_BYTES:
            return True
        with database.connection() as connection:
            is_whole = is_whole_and_has_no_blank_page(connection)
        # A database with no tables is either being created, or stands where the real one was.
        return is_whole and (database.version() > 0 or not self.snapshots.newest())

    def _take_over_first_release_mark(self) -> None:
        old_mark = self.file.with_suffix(".needs-check")
        if old_mark.exists():
            touch_private(self._damage_mark)
            old_mark.unlink(missing_ok=True)

    def _size(self) -> int:
        try:
            return self.file.stat().st_size
        except FileNotFoundError:
            return 0

    def _creates_or_migrates(self) -> bool:
        """Returns False if the database needs a repair first."""
        is_first_run = self._size() == 0 and not self._damage_mark.exists() and not self.snapshots.newest()
        with suppress(DamagedDatabase), closing(self._unguarded()) as database:
            if is_first_run or self._looks_whole(database):
                database.migrate(before=lambda version: self.snapshots.take(database, f"{BEFORE_MIGRATION}-{version}"))
                self._tell_of_repairs(database)
                return True
        return False

    def _repair(self) -> None:
        # The repair is imported late, since hardly any run needs it.
        from notes_app.storage.repair.rebuild import Rebuilding
        from notes_app.storage.repair.steps import repair

        repair(self._paths, Rebuilding(self.file, self.snapshots, self._migrations, self._profile, self._forget_again))

    def _tell_of_repairs(self, database: Database) -> None:
        for notice in meta.notices(database):
            if notice not in self._told:
                self._told.add(notice)
                self._notify(notice)
        if self._is_watched:
            # On a full disk the user is told once more.
            with suppress(NotesError):
                meta.drop_notices(database)

    def with_repair(self, work: Callable[[], T]) -> T:
        """Does the work again if it ran into damage, which is repaired first."""
        try:
            return work()
        except DamagedDatabase:
            return work()

    def check(self) -> None:
        """Checks the whole file, and repairs any damage that it finds."""
        self.with_repair(self._check)

    def _check(self) -> None:
        with self.connection() as connection:
            if not is_whole_and_has_no_blank_page(connection):
                raise damage_error()

    def _delete_leftovers(self) -> None:
        """Clears up after killed runs. If the lock is taken or a file is in use, a later start or a forget does it."""
        if leftovers(self._paths):
            with suppress(OSError), self.lock.held(wait=False):
                delete_leftovers(self._paths)

    def restore_from(self, backup: Path) -> None:
        """`backup` is a checked copy in the present format, which may be changed."""
        # The marks are renewed in the copy, so that they arrive in the same commit as the content.
        with closing(Database(backup, self._migrations)) as copy:
            meta.renew(copy, meta.IDENTITY)
            meta.renew(copy, meta.LAST_RESTORE)
            meta.drop_notices(copy)
            self._pass_on_last_message_id(copy)
            self._pass_on_spending(copy)
        with self.lock.held():
            self.replace_with(backup)

    def _pass_on_last_message_id(self, successor: Database) -> None:
        """No id may be used twice, since private conversations outlast a restore and know what they recalled by id."""
        last_id = self.value(f"SELECT coalesce(max(seq), 0) FROM {SEQUENCES} WHERE name = 'messages'")
        with successor.write() as connection:
            reserve_ids(connection, "messages", last_id)

    def _pass_on_spending(self, successor: Database) -> None:
        """Spending since the backup still counts. Its calls are copied without their turns, which the backup lacks."""
        columns = "profile, time, model, input, output, cache_read, cache_write, cost"
        here, there = (Counter(map(tuple, each.rows(f"SELECT {columns} FROM usage"))) for each in (self, successor))
        with successor.write() as connection:
            sql = f"INSERT INTO usage ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            connection.executemany(sql, (here - there).elements())

    def last_change(self) -> int:
        return int(self.value("SELECT coalesce(max(seq), 0) FROM changes"))

    def _series(self) -> str:
        """A series of snapshots ends with each repair, restore and migration."""
        return f"{self.meta(meta.IDENTITY)}-v{self.version()}"

    def _label(self) -> str:
        return f"{self._series()}-change-{self.last_change()}"

    def snapshot_if_due(self) -> None:
        self.with_repair(self._snapshot_if_due)

    def _snapshot_if_due(self) -> None:
        if self._is_due(self.snapshots.newest()):
            with self.lock.held():
                self.snapshots.take(self, self._label())
                self.snapshots.thin_out()

    def _is_due(self, newest: Snapshot | None) -> bool:
        if newest is None:
            return self.last_change() > 0
        if newest.label == self._label():
            return False
        if self._size() < SMALL_BYTES or not newest.label.startswith(self._series()):
            return True
        # A snapshot from the future was taken by a wrong clock, and must not hold up the next.
        return not 0 <= time.time() - newest.taken < LARGE_SNAPSHOT_SECONDS

    def purge_history(self) -> None:
        """Replaces all snapshots and empties the log, so that none of them holds what was forgotten."""
        self.with_repair(self._purge_history)

    def _purge_history(self) -> None:
        with self.lock.held():
            self.erase_traces()
            delete_leftovers(self._paths)
            if shutil.disk_usage(self._paths.snapshots).free < self._size():
                raise NotesError("The disk is too full for a new snapshot. Free some space.")
            self.snapshots.replace_all(self, self._label())

    def copies_set_aside(self) -> list[Path]:
        """Lists the files that repairs and restores replaced. Only the user deletes these."""
        damaged = self.file.parent.glob(f"{self.file.name}.damaged-*")
        replaced = self.file.parent.glob("replaced-*.zip")
        return sorted(path for path in (*damaged, *replaced) if not path.name.endswith("-shm"))
