"""The child that runs queries, in a database in its own memory that holds only the tables which a query names.

SQLite's limit on memory holds for a whole process, and so cannot be set in the app's own.
"""

import json
import os
import re
import sqlite3
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from notes_app.core.file_names import composed
from notes_app.core.text import fold
from notes_app.formats.note import LINE_COLUMN, Unreadable
from notes_app.search.tables.sql import MAX_CHARS, MAX_MEMORY_BYTES, MAX_ROWS, MAX_SECONDS, as_run, names_in, quoted

_IDLE_SECONDS = 300
_STEPS_BETWEEN_CHECKS = 50_000
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
# Counting the rows behind a result runs the query a second time, which is not worth it for large tables.
_MOST_ROWS_COUNTED = 50_000
_MOST_VALUES_TOLD = 25
_LONGEST_VALUE_TOLD = 80
_TYPES = {"number": "NUMERIC", "date": "TEXT", "text": "TEXT COLLATE NOCASE"}
_TOO_MUCH_MEMORY = f"The query needs more memory than the limit of {MAX_MEMORY_BYTES // 10**6} MB."
_ONLY_READS = "Only one SELECT is allowed. Nothing can be written or changed."


class Workspace:
    def __init__(self) -> None:
        # The authorizer is asked only while a statement is prepared, so none may come from a cache.
        self.connection = sqlite3.connect(":memory:", cached_statements=0, isolation_level=None)
        # A sort is written to a file only once it outgrows this, and the limit on memory ends it before that.
        self.connection.execute(f"PRAGMA cache_size = -{2 * MAX_MEMORY_BYTES // 1024}")
        self.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 50 * MAX_CHARS)
        # SQLite's own take É and é for different letters.
        self.connection.create_function("like", 2, _like, deterministic=True)
        self.connection.create_function("lower", 1, _of_text(str.lower), deterministic=True)
        self.connection.create_function("upper", 1, _of_text(str.upper), deterministic=True)
        self.connection.create_collation("ANYCASE", _compare_in_any_case)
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
        types = _declared_types([type_ for _, type_ in table["columns"]], values, table["meets_other_text"])
        declared = map(" ".join, zip(columns, types, strict=True))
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
        self.connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
        cursor = self.connection.cursor()
        try:
            self.connection.set_authorizer(authorize)
            steps = cursor.execute(f"EXPLAIN {sql}").fetchall()
            self.connection.set_authorizer(None)
            # Temporary tables would spill to the disk, so they are kept in memory. That setting halves a sort's speed.
            has_temporary_tables = any(step[1] in ("OpenEphemeral", "OpenAutoindex") for step in steps)
            cursor.execute(f"PRAGMA temp_store = {'MEMORY' if has_temporary_tables else 'FILE'}")
            self.connection.set_authorizer(authorize)
            rows = cursor.execute(sql).fetchmany(MAX_ROWS + 1)
            if cursor.description is None:
                raise Unreadable(_ONLY_READS)
            columns = [column[0] for column in cursor.description]
            if names_in(sql) & {"using", "natural"}:
                # The authorizer hears nothing of a table whose only columns in use are those of such a join.
                opened = {step[3] for step in steps if step[1] == "OpenRead"}
                for name, page in cursor.execute("SELECT name, rootpage FROM sqlite_master"):
                    if page in opened:
                        read.setdefault(name, [])
            return columns, rows, read
        except MemoryError:
            raise Unreadable(_TOO_MUCH_MEMORY) from None
        except (sqlite3.Error, ValueError) as error:
            raise Unreadable(_explained(str(error))) from None
        finally:
            cursor.close()
            self.connection.set_authorizer(None)
            self.connection.set_progress_handler(None, 0)

    def values_of(self, table: str, column: str, lines: set[int]) -> tuple[list[str], list[str]]:
        """The values of a column in those lines, the commonest first, and those that only its other lines have."""
        inside: Counter[str] = Counter()
        outside: Counter[str] = Counter()
        for line, value in self.connection.execute(f"SELECT {LINE_COLUMN}, {quoted(column)} FROM {quoted(table)}"):
            if value:
                (inside if line in lines else outside)[value] += 1
        taken = [value for value, _ in inside.most_common()]
        # Another spelling of a name mostly shares a word with it.
        words = {word for value in taken for word in re.findall(r"[^\W\d]{3,}", fold(value))}
        others = [value for value, _ in outside.most_common() if value not in inside]
        return taken, sorted(others, key=lambda value: words.isdisjoint(re.findall(r"[^\W\d]+", fold(value))))


def _declared_types(types: list[str], values: list[list[Any]], meets_other_text: bool) -> list[str]:
    """NOCASE sorts much faster, but knows only A to Z. So a column gets ANYCASE only if the results could differ."""
    beyond_ascii = [
        {cell for cell in set(cells) if cell and not cell.isascii()} if type_ == "text" else set()
        for type_, cells in zip(types, values, strict=True)
    ]
    spellings = defaultdict(set)
    for text in set().union(*beyond_ascii):
        spellings[_in_any_case(text)].add(text.encode(errors="replace").lower())
    return [
        "TEXT COLLATE ANYCASE"
        if any(meets_other_text or len(spellings[_in_any_case(text)]) > 1 for text in texts)
        else _TYPES[type_]
        for type_, texts in zip(types, beyond_ascii, strict=True)
    ]


@lru_cache(maxsize=4096)
def _in_any_case(text: str) -> str:
    return composed(text).lower()


def _compare_in_any_case(left: str, right: str) -> int:
    left, right = _in_any_case(left), _in_any_case(right)
    return (left > right) - (left < right)


def _of_text(change: Callable[[str], str]) -> Callable[[object], str | None]:
    return lambda value: None if value is None else change(str(value))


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


@lru_cache(maxsize=4096, typed=True)
def _like(pattern: object, text: object) -> bool | None:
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
    if not names_in(sql):
        raise Unreadable(_ONLY_READS)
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
            if lines and (reply["rows_used"] > len(rows) or not reply["rows_used"]):
                reply["values"] = list(_values_chosen(workspace, request, read, lines))
    return reply


def _values_chosen(
    workspace: Workspace, request: dict[str, Any], read: dict[str, list[str]], lines: dict[str, list[int]]
) -> Iterator[str]:
    """A sum does not show that '%rewe%' took in a brewery, or that a payee has a second spelling. These lines do."""
    named = names_in(request["sql"])
    for table in request["tables"]:
        for column, type_ in table["columns"]:
            if type_ == "text" and column.lower() in named - {"path"} and column in read.get(table["name"], ()):
                taken, others = workspace.values_of(table["name"], column, set(lines[table["name"]]))
                if others or "like" in named:
                    yield f"{quoted(column)} in the rows used: {_some(taken)}. In other rows: {_some(others)}."


def _some(values: list[str]) -> str:
    told = [f"'{value}'" for value in values if len(value) <= _LONGEST_VALUE_TOLD][:_MOST_VALUES_TOLD]
    more = len(values) - len(told)
    return ", ".join([*told, f"{more:,} not shown"] if more else told) or "none"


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
