"""The child that runs queries, in a database in its own memory that holds only the tables which a query names.

SQLite's limit on memory holds for a whole process, and so cannot be set in the app's own.
"""

import json
import os
import re
import sqlite3
import threading
import time
from collections import defaultdict
from functools import lru_cache
from typing import Any

from notes_app.core.text import fold
from notes_app.formats.note import LINE_COLUMN, Unreadable
from notes_app.search.tables.sql import MAX_CHARS, MAX_MEMORY_BYTES, MAX_ROWS, MAX_SECONDS, as_run, quoted

_IDLE_SECONDS = 300
_STEPS_BETWEEN_CHECKS = 50_000
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
# Counting the rows behind a result runs the query a second time, which is not worth it for large tables.
_MOST_ROWS_COUNTED = 50_000
_TYPES = {"number": "NUMERIC", "date": "TEXT", "text": "TEXT COLLATE NOCASE"}
_TOO_MUCH_MEMORY = f"The query needs more memory than the limit of {MAX_MEMORY_BYTES // 10**6} MB."
_ONLY_READS = "Only one SELECT is allowed. Nothing can be written or changed."


class Workspace:
    def __init__(self) -> None:
        # The authorizer is asked only while a statement is prepared, so none may come from a cache.
        self.connection = sqlite3.connect(":memory:", cached_statements=0, isolation_level=None)
        self.connection.execute("PRAGMA temp_store = MEMORY")
        self.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 50 * MAX_CHARS)
        # By name, the digest of each table that is loaded, and its number of rows.
        self._loaded: dict[str, tuple[str, int]] = {}

    def hold(self, tables: list[dict[str, Any]]) -> list[str]:
        """Holds these tables and no others. Returns the names of those whose data it has yet to be given."""
        wanted = {table["name"]: table["digest"] for table in tables}
        for name, (digest, _) in list(self._loaded.items()):
            if wanted.get(name) != digest:
                self.connection.execute(f"DROP TABLE {quoted(name)}")
                del self._loaded[name]
        for table in tables:
            if table["name"] not in self._loaded and "data" in table:
                self._load(table)
        return [name for name in wanted if name not in self._loaded]

    def _load(self, table: dict[str, Any]) -> None:
        name = quoted(table["name"])
        lines, *values = json.loads(table["data"])
        columns = [quoted(column) for column, _ in table["columns"]]
        declared = [f"{quoted(column)} {_TYPES[type_]}" for column, type_ in table["columns"]]
        with self.connection:
            self.connection.execute("BEGIN")
            self.connection.execute(f"CREATE TABLE {name} ({', '.join(declared)})")
            self.connection.executemany(
                f"INSERT INTO {name} ({LINE_COLUMN}, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})",
                zip(lines, *values, strict=True),
            )
        self._loaded[table["name"]] = table["digest"], len(lines)

    @property
    def rows_held(self) -> int:
        return sum(rows for _, rows in self._loaded.values())

    def run(self, sql: str) -> tuple[list[str], list[tuple[Any, ...]], dict[str, list[str]]]:
        """Returns the names of the result's columns, its rows, and by table the columns that were read."""
        read: dict[str, list[str]] = defaultdict(list)

        def authorize(action: int, table: str | None, column: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ and table and table.lower() in self._loaded:
                read[table.lower()].append(column or "")
            return sqlite3.SQLITE_OK if action in (*_ALLOWED, sqlite3.SQLITE_READ) else sqlite3.SQLITE_DENY

        deadline = time.monotonic() + MAX_SECONDS
        self.connection.set_authorizer(authorize)
        self.connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
        cursor = self.connection.cursor()
        try:
            rows = cursor.execute(sql).fetchmany(MAX_ROWS + 1)
            if cursor.description is None:
                raise Unreadable(_ONLY_READS)
            return [column[0] for column in cursor.description], rows, read
        except MemoryError:
            raise Unreadable(_TOO_MUCH_MEMORY) from None
        except (sqlite3.Error, ValueError) as error:
            raise Unreadable(_explained(str(error))) from None
        finally:
            cursor.close()
            self.connection.set_authorizer(None)
            self.connection.set_progress_handler(None, 0)


def _explained(error: str) -> str:
    if error == "interrupted":
        return f"The query took longer than the limit of {MAX_SECONDS} seconds."
    if "too big" in error:
        return _TOO_MUCH_MEMORY
    if re.search("not authorized|authorization|one statement|may not be modified", error):
        return _ONLY_READS
    return f"SQLite cannot run the query: {error}."


@lru_cache(maxsize=64)
def _like_pattern(pattern: str) -> re.Pattern[str]:
    signs = {"%": ".*", "_": "."}
    return re.compile("".join(signs.get(char) or re.escape(char) for char in re.sub("%+", "%", fold(pattern))), re.S)


def _like(pattern: object, text: object) -> bool | None:
    """SQLite's own takes É and é for different letters."""
    if pattern is None or text is None:
        return None
    return _like_pattern(str(pattern)).fullmatch(fold(str(text))) is not None


def _without_noise(value: object, has_division: bool) -> object:
    """Binary fractions make 0.1 + 0.2 come to 0.30000000000000004, and a long sum strays further."""
    if isinstance(value, bytes):
        return value.hex()
    if not isinstance(value, float):
        return value
    if abs(value) == float("inf"):
        return None
    cents = round(value, 2)
    # A tiny quotient is a true value, but the remainder of amounts that cancel out is not.
    is_noise = abs(value - cents) <= abs(value) * 1e-11 or (not has_division and 1e-18 < abs(value - cents) < 1e-9)
    value = cents if is_noise else float(f"{value:.15g}")
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


def answer(workspace: Workspace, request: dict[str, Any]) -> dict[str, Any]:
    try:
        if missing := workspace.hold(request["tables"]):
            return {"missing": missing}
    except MemoryError:
        raise Unreadable(_TOO_MUCH_MEMORY) from None
    sql = as_run(request["sql"])
    if not sql.isascii():
        workspace.connection.create_function("like", 2, _like, deterministic=True)
    columns, rows, read = workspace.run(sql)
    if len(rows) > MAX_ROWS:
        raise Unreadable(f"The result has more rows than the limit of {MAX_ROWS:,}. Group them, or add a LIMIT.")
    if sum(len(cell) for row in rows for cell in row if isinstance(cell, str | bytes)) > MAX_CHARS:
        raise Unreadable(f"The result has more text than the limit of {MAX_CHARS:,} characters.")
    reply: dict[str, Any] = {
        "columns": [name.replace("*1.0/", "/").replace("`", "") for name in columns],
        "rows": [[_without_noise(cell, "/" in sql) for cell in row] for row in rows],
        "read": read,
    }
    if read and ("figure" in request or request.get("explain")):
        # Imported late, since it takes longer to load than most queries take.
        from notes_app.search.tables import tracing

        reply["units"] = tracing.units_of(sql, request["units"], len(columns))
        if "figure" in request:
            reply["lines"] = tracing.lines_behind(workspace.run, sql, list(read), rows, *request["figure"])
        elif workspace.rows_held <= _MOST_ROWS_COUNTED:
            lines = tracing.lines_behind(workspace.run, sql, list(read), rows, None, None)
            reply["rows_used"] = lines and sum(map(len, lines.values()))
    return reply


_workspace: Workspace | None = None
_idle_timer: threading.Timer | None = None


def serve(request: str) -> dict[str, Any]:
    global _workspace, _idle_timer
    if _idle_timer:
        _idle_timer.cancel()
    if _workspace is None:
        _workspace = Workspace()
        _workspace.connection.execute(f"PRAGMA hard_heap_limit = {MAX_MEMORY_BYTES}")
    try:
        return answer(_workspace, json.loads(request))
    finally:
        # The tables stay loaded for the next query, but not for as long as the window is open.
        _idle_timer = threading.Timer(_IDLE_SECONDS, os._exit, [0])
        _idle_timer.daemon = True
        _idle_timer.start()
