"""SQLite for many threads and processes: WAL, short write transactions, ordered migrations."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from notes_app.core.errors import DamagedDatabase, NotesError
from notes_app.core.text import fold
from notes_app.storage.files import file_lock, touch_private

LOCK_WAIT_SECONDS = 120
# Binds a whole list as one parameter, past SQLite's limit on variables.
IN_LIST = "IN (SELECT value FROM json_each(?))"
NO_LIMIT = -1


class Migration(NamedTuple):
    name: str
    # An SQL script, or a function that is given the connection. Either runs in one transaction.
    change: str | Callable[[sqlite3.Connection], None]


Migrations = Sequence[tuple[str, str | Callable[[sqlite3.Connection], None]]]


def as_list(values: Iterable[Any]) -> str:
    return json.dumps(list(values))


def is_whole(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")


class Database:
    """A pool of connections to one file, or with no path one connection to memory."""

    def __init__(self, path: Path | None, migrations: Migrations, *, precious: bool = True) -> None:
        self.path = path
        self.on_damage: Callable[[], None] = lambda: None
        self._migrations = migrations
        self._precious = precious
        self._idle: list[sqlite3.Connection] = []
        self._writing = threading.RLock()
        self._current = threading.local()

    def migrate(self, before: Callable[[int], None] = lambda version: None) -> None:
        latest = len(self._migrations)
        if self._version() == latest:
            return
        if self.path is None:
            self._upgrade(before)
            return
        with file_lock(self.path):
            self._upgrade(before)

    def _version(self) -> int:
        version = int(self.value("PRAGMA user_version"))
        if version > len(self._migrations):
            raise NotesError(
                f"{self.path} was written by a newer Notes Assistant and was left untouched. Update the app."
            )
        return version

    def _upgrade(self, before: Callable[[int], None]) -> None:
        version = self._version()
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
        if self.path:
            touch_private(self.path)
        connection = sqlite3.connect(
            self.path or ":memory:", timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            connection.create_function("folded", 1, fold, deterministic=True)
            connection.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                f"PRAGMA synchronous = {'FULL' if self._precious else 'NORMAL'}; PRAGMA cache_size = -8000"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """This thread's open transaction if it has one, else a connection from the pool."""
        if current := getattr(self._current, "connection", None):
            yield current
            return
        try:
            with self._writing if self.path is None else nullcontext():
                try:
                    connection = self._idle.pop()
                except IndexError:
                    connection = self._connect()
                self._current.connection = connection
                try:
                    yield connection
                finally:
                    self._current.connection = None
                    self._idle.append(connection)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def _explained(self, error: sqlite3.DatabaseError) -> Exception:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            self.on_damage()
            return DamagedDatabase(f"{self.path} is damaged. Start the app again to repair it.")
        cause = {
            sqlite3.SQLITE_FULL: "the disk is full",
            sqlite3.SQLITE_IOERR: "the disk is full or failing",
            sqlite3.SQLITE_READONLY: "the data folder is read-only",
            sqlite3.SQLITE_CANTOPEN: "the data folder is read-only or missing",
            sqlite3.SQLITE_BUSY: "another program is holding it",
        }.get(code, str(error))
        return NotesError(f"Could not use {self.path}: {cause}. What was stored before is whole.")

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction. Nested calls join the outer one."""
        with self._writing, self.connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.commit()
            finally:
                connection.rollback()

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
            whole = is_whole(connection)
        if not whole:
            self.on_damage()
            raise DamagedDatabase(f"{self.path} is damaged. Start the app again to repair it.")

    def copy_to(self, target: Path) -> None:
        """A consistent copy in a single file, also while others write."""
        with self.connection() as connection, closing(sqlite3.connect(target)) as copy:
            connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")

    def replace_with(self, source: Path) -> None:
        """Takes over another file's content in one transaction, which running processes survive."""
        with self._writing, self.connection() as connection, closing(sqlite3.connect(source)) as original:
            original.backup(connection)

    def erase_traces(self) -> None:
        """Empties the write-ahead log, where deleted text would otherwise linger."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
