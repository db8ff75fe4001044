"""SQLite for many threads and processes: WAL, short write transactions, ordered migrations."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from notes_app.core.errors import DamagedDatabase, NotesError
from notes_app.core.text import fold
from notes_app.storage.files import file_lock, sqlite_uri, touch_private
from notes_app.storage.integrity import (
    damage_error,
    file_is_whole,
    is_about_json,
    is_damage,
    is_whole,
    is_whole_and_has_no_blank_page,
)

LOCK_WAIT_SECONDS = 120
CHECKPOINT_PAUSES = (0, 0.05, 0.5, 3)
# Binds a whole list as one parameter, past SQLite's limit on variables.
IN_LIST = "IN (SELECT value FROM json_each(?))"
NO_LIMIT = -1
# SQLite's record of the highest id that each table has ever given out.
SEQUENCES = "sqlite_sequence"


class Migration(NamedTuple):
    name: str
    # An SQL script, or a function that is given the connection. Either runs in one transaction.
    change: str | Callable[[sqlite3.Connection], None]


Migrations = Sequence[tuple[str, str | Callable[[sqlite3.Connection], None]]]


def as_list(values: Iterable[Any]) -> str:
    return json.dumps(list(values))


def explained(error: sqlite3.DatabaseError, path: Path | None) -> NotesError:
    cause = {
        sqlite3.SQLITE_FULL: "the disk is full",
        sqlite3.SQLITE_IOERR: "the disk is full or failing",
        sqlite3.SQLITE_READONLY: "the data folder is read-only",
        sqlite3.SQLITE_CANTOPEN: "the data folder is read-only or missing",
        sqlite3.SQLITE_BUSY: "another program is holding it",
    }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error))
    return NotesError(f"Could not use {path}: {cause}. What was stored before is whole.")


def written_by_newer(path: Path | None) -> NotesError:
    return NotesError(f"{path} was written by a newer Notes Assistant and was left untouched. Update the app.")


class Database:
    """A pool of connections to one file, or with no path one connection to memory."""

    # The functions that this database's SQL may call, each with one argument.
    sql_functions: Mapping[str, Callable[[str], str | bool]] = MappingProxyType({"folded": fold})

    def __init__(self, path: Path | None, migrations: Migrations, *, precious: bool = True) -> None:
        self.path = path
        self._migrations = migrations
        self._precious = precious
        self._pool: list[sqlite3.Connection] = []
        self._writing = threading.RLock()
        self._current = threading.local()

    def migrate(self, before: Callable[[int], None] = lambda version: None) -> None:
        """Creates the file if there is none. Before an existing file is migrated, `before` is given its version."""
        if self.path is None:
            self._upgrade(before)
            return
        touch_private(self.path)
        if self.version() < len(self._migrations):
            with file_lock(self.path):
                self._upgrade(before)

    def version(self) -> int:
        version = int(self.value("PRAGMA user_version"))
        if version > len(self._migrations):
            raise written_by_newer(self.path)
        return version

    def _upgrade(self, before: Callable[[int], None]) -> None:
        version = self.version()
        if 0 < version < len(self._migrations):
            before(version)
        with self.connection() as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            for number, (_name, change) in enumerate(self._migrations[version:], version + 1):
                try:
                    if isinstance(change, str):
                        # A script would commit a transaction that was begun outside it.
                        connection.executescript(f"BEGIN IMMEDIATE; {change}")
                    else:
                        connection.execute("BEGIN IMMEDIATE")
                        change(connection)
                    connection.execute(f"PRAGMA user_version = {number}")
                    connection.commit()
                finally:
                    connection.rollback()

    def _connect(self) -> sqlite3.Connection:
        # Connecting never creates the file: an empty one would pass for a first run.
        address = sqlite_uri(self.path, "mode=rw") if self.path else ":memory:"
        connection = sqlite3.connect(
            address, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            for name, function in self.sql_functions.items():
                connection.create_function(name, 1, function, deterministic=True)
            connection.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                f"PRAGMA synchronous = {'FULL' if self._precious else 'NORMAL'}; PRAGMA cache_size = -8000"
            )
            if self._precious:
                # Only macOS heeds this pragma. Without it, a commit there may not outlast a power cut.
                connection.execute("PRAGMA fullfsync = ON")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _is_ready(self) -> bool:
        """Whether the open connections may be used. replaceable.py says when they may not."""
        return True

    def _make_ready(self) -> None:
        """Runs before each use, while this thread holds no connection."""

    def _note_damage(self) -> None:
        """Runs when a read or a check has found the file damaged."""

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """This thread's open transaction if it has one, else a connection from the pool."""
        if current := getattr(self._current, "connection", None):
            yield current
            return
        self._make_ready()
        pool = self._pool
        try:
            with self._writing if self.path is None else nullcontext():
                try:
                    connection = pool.pop()
                except IndexError:
                    connection = self._connect()
                self._current.connection = connection
                self._current.pool = pool
                try:
                    yield connection
                except (json.JSONDecodeError, sqlite3.OperationalError) as error:
                    # SQLite hands out a long value with a blanked end as it is, so only its JSON gives that away.
                    if is_about_json(error) and not is_whole_and_has_no_blank_page(connection):
                        raise damage_error() from error
                    raise
                finally:
                    self._current.connection = None
                    if pool is self._pool:
                        pool.append(connection)
                    else:
                        connection.close()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise explained(error, self.path) from error
            # A connection from an earlier pool may have read a file that has since been replaced.
            if pool is self._pool:
                self._note_damage()
            raise self.damaged() from error

    def damaged(self) -> DamagedDatabase:
        return DamagedDatabase(f"{self.path} was found damaged, so this did not finish. It repairs itself: try again.")

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction. Nested calls join the outer one."""
        is_inside_a_read = getattr(self._current, "connection", None) is not None
        while True:
            with self.connection() as connection, self._writing:
                if connection.in_transaction:
                    yield connection
                    return
                connection.execute("BEGIN IMMEDIATE")
                try:
                    # A repair waits for the write lock that is held here, so it either sees this write or stops it.
                    if self._current.pool is self._pool and self._is_ready():
                        yield connection
                        connection.commit()
                        return
                finally:
                    connection.rollback()
            if is_inside_a_read:
                raise NotesError(f"{self.path} was repaired meanwhile, so nothing was stored. Try again.")

    @contextmanager
    def consistent(self) -> Iterator[None]:
        """Reads inside see one moment of the database. Nothing may be written inside."""
        with self.connection() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute("BEGIN")
            try:
                yield
            finally:
                connection.rollback()

    def run(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        with self.write() as connection:
            return connection.execute(sql, parameters)

    def insert(self, table: str, conflict: str = "ABORT", /, **values: Any) -> int:
        marks = ", ".join("?" * len(values))
        sql = f"INSERT OR {conflict} INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return self.run(sql, *values.values()).lastrowid or 0

    def rows(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        with self.connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *parameters)), None)

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def set_meta(self, key: str, value: Any) -> None:
        self.insert("meta", "REPLACE", key=key, value=value)

    def check(self) -> None:
        with self.connection() as connection:
            if not is_whole(connection):
                raise damage_error()

    def copy_to(self, target: Path) -> None:
        """Makes a consistent copy in a single file, even while others write. Checking it checks the original too."""
        touch_private(target)
        with self.connection() as connection:
            with closing(sqlite3.connect(target)) as copy:
                connection.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            if not file_is_whole(target):
                raise damage_error()

    def replace_with(self, source: Path) -> None:
        """Takes over another file's content in one transaction, which running processes survive."""
        with self.connection() as connection, self._writing, closing(sqlite3.connect(source)) as original:
            original.backup(connection)

    def erase_traces(self) -> None:
        """Empties the write-ahead log, where deleted text would otherwise linger."""
        # SQLite waits for readers and writers by itself, but not for another checkpoint.
        for pause in CHECKPOINT_PAUSES:
            time.sleep(pause)
            is_busy = self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            if not is_busy:
                return
        raise NotesError(f"Could not empty the log of {self.path}: another program is holding it.")

    def close(self) -> None:
        """A connection that is in use closes when its thread has done with it."""
        pool = self._pool
        self._pool = []
        with suppress(IndexError):
            while True:
                pool.pop().close()


def reserve_ids(connection: sqlite3.Connection, table: str, highest: int) -> None:
    """Makes the table's next id exceed `highest`, so that a database gives out no id of the one that it replaces."""
    sql = f"UPDATE {SEQUENCES} SET seq = max(seq, ?) WHERE name = ?"
    if not connection.execute(sql, (highest, table)).rowcount:
        connection.execute(f"INSERT INTO {SEQUENCES} VALUES (?, ?)", (table, highest))
