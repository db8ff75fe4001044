"""Runs one read-only query over tables in a child, and finds the rows behind its figures."""

import json
import re
import threading
from dataclasses import dataclass
from typing import Any

from notes_app.core.errors import NotesError
from notes_app.core.query_result import Cell, QueryResult
from notes_app.core.sources import Source
from notes_app.core.text import counted, well_formed
from notes_app.formats.child import ChildStopped, Supervisor, Work
from notes_app.formats.note import Unreadable
from notes_app.search.tables.sql import (
    MAX_SQL_CHARS,
    adds_to_another,
    does_arithmetic_on,
    misspelt_date,
    names_in,
    quoted,
    ranks_by,
    texts_in,
)
from notes_app.search.tables.table_set import NamedTable, TableSet

# The child ends a slow query itself. This limit is for loading the tables too.
_QUERY = Work("notes_app.search.tables.worker:serve", seconds=60, keeps_a_spare=True)
_MOST_WARNINGS = 12


class QueryRefused(NotesError):
    def __init__(self, problem: str, named: tuple[Source, ...] = ()) -> None:
        super().__init__(problem)
        # The files whose tables or columns the problem names.
        self.named = named


@dataclass(frozen=True)
class RowsOfTable:
    """Some rows of one table, with the values that a query sees."""

    # Where the table stands, in words.
    place: str
    # None for a table about the notes, whose rows name their own files.
    source: Source | None
    columns: tuple[str, ...]
    units: tuple[str, ...]
    # For each row, its line in the file.
    lines: tuple[int, ...]
    rows: tuple[tuple[Cell, ...], ...]
    rows_in_all: int


@dataclass(frozen=True)
class RowsBehind:
    tables: tuple[RowsOfTable, ...]
    # False if the query is of a kind whose rows cannot be told apart. All rows that it could see are then given.
    is_exact: bool


@dataclass(frozen=True)
class Answer:
    result: QueryResult
    # For each column of text by which rows were chosen, a sentence on its values in those rows and in the others.
    values: tuple[str, ...]
    # Every file that the query draws on or merely names.
    named: tuple[Source, ...]


def run_query(tables: TableSet, sql: str, *, explain: bool = False, stopped: threading.Event | None = None) -> Answer:
    """With `explain`, it also works out the units of the result, and which rows went into it."""
    sql = well_formed(sql).strip()
    named, reply = _ask(tables, sql, stopped, explain=explain)
    used = [each for each in named if each.name in reply["read"]]
    warnings = [warning for each in used for warning in _warnings(each, reply["read"][each.name], sql)]
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"There are {len(warnings) - _MOST_WARNINGS:,} more such warnings."]
    result = QueryResult(
        sql,
        tuple(reply["columns"]),
        tuple(map(tuple, reply["rows"])),
        tuple(warnings),
        tables=tuple(each.name for each in used),
        sources=tuple(dict.fromkeys(source for each in used for source in each.sources)),
        units=tuple(reply.get("units", ())),
        rows_used=reply.get("rows_used"),
    )
    return Answer(result, tuple(reply.get("values", ())), tuple(dict.fromkeys((*result.sources, *_files_of(named)))))


def _files_of(named: list[NamedTable]) -> tuple[Source, ...]:
    return tuple(each.sources[0] for each in named if each.is_of_a_file)


def rows_behind(tables: TableSet, result: QueryResult, row: int | None, column: int | None) -> RowsBehind:
    """The rows behind one cell of a result, one of its rows, or all of it, in the files as they are now."""
    try:
        named, reply = _ask(tables, result.sql, None, figure=(row, column))
    except QueryRefused:
        raise NotesError("A table behind this result has changed, gone or been excluded since. Ask again.") from None
    now = tuple(map(tuple, reply["rows"]))
    wanted = slice(None) if row is None else slice(row, row + 1)
    if now[wanted] != result.rows[wanted]:
        raise NotesError("Your files no longer give this figure, since they have changed. Ask again for the new one.")
    lines = reply.get("lines")
    used = [each for each in named if each.name in reply["read"]]
    parts = [
        _rows_of(each, None if lines is None else set(lines[each.name]), reply["read"][each.name]) for each in used
    ]
    return RowsBehind(tuple(part for part in parts if part.rows), is_exact=lines is not None)


def _rows_of(named: NamedTable, wanted: set[int] | None, read: list[str]) -> RowsOfTable:
    """In a narrow pane, only the first columns show. So those that were read, or that tell a row apart, come first."""
    lines, *values = json.loads(named.load())
    places = [at for at, line in enumerate(lines) if wanted is None or line in wanted]
    own = [column for column in named.table.columns if column.position is not None] or named.table.columns
    first_of_type = {column.type: column.name for column in reversed(own)}
    leading = {*read, first_of_type.get("date"), first_of_type.get("text")}
    columns = sorted(zip(named.table.columns, values, strict=True), key=lambda each: each[0].name not in leading)
    return RowsOfTable(
        named.place,
        named.sources[0] if named.is_of_a_file else None,
        tuple(column.name for column, _ in columns),
        tuple(column.number_unit for column, _ in columns),
        tuple(lines[at] for at in places),
        tuple(tuple(cells[at] for _, cells in columns) for at in places),
        len(lines),
    )


def _ask(
    tables: TableSet, sql: str, stopped: threading.Event | None, **options: Any
) -> tuple[list[NamedTable], dict[str, Any]]:
    if not sql or len(sql) > MAX_SQL_CHARS:
        raise QueryRefused(f"Give one SQLite query of at most {MAX_SQL_CHARS:,} characters.")
    names = names_in(sql)
    texts = texts_in(sql)
    named = tables.named(names, texts)
    if names & {"sqlite_master", "sqlite_schema"}:
        # It would show only the tables that this query names, as if there were no others.
        raise QueryRefused("A query cannot list the tables. Ask for the list of tables instead.", _files_of(named))
    wanted: dict[str, dict[str, Any]] = {}
    units: dict[str, str] = {}
    # Another table or a quoted text may spell a name in another case, so the child then needs its slower collation.
    meets_other_text = len(named) > 1 or not "".join(texts).isascii()
    for each in named:
        columns = [(column.name, column.type) for column in each.table.columns]
        shape = {"columns": columns, "meets_other_text": meets_other_text}
        wanted[each.name] = {"name": each.name, "digest": f"{each.digest} {shape}", **shape}
        for column in each.table.columns:
            unit = column.number_unit
            units[column.name.lower()] = unit if units.get(column.name.lower(), unit) == unit else ""
    request = {"sql": sql, "tables": list(wanted.values()), "units": units, **options}
    with Supervisor(_QUERY) as child:
        try:
            # The child may still hold the tables from the query before.
            reply = child.read(json.dumps(request), stopped=stopped)
            if "missing" in reply:
                for each in named:
                    wanted[each.name]["data"] = each.load()
                reply = child.read(json.dumps(request), stopped=stopped)
        except ChildStopped:
            raise QueryRefused("The query went beyond the limits on time or memory.", _files_of(named)) from None
        except Unreadable as refusal:
            raise _with_hint(str(refusal), tables, named) from None
    return named, reply


def _with_hint(problem: str, tables: TableSet, named: list[NamedTable]) -> QueryRefused:
    if unknown := re.search(r"no such table: (.*)\.$", problem):
        similar = tables.named(tables.names_like(unknown[1]))
        problem += f" Similar names: {', '.join(each.name for each in similar)}." if similar else ""
        named = [*named, *similar]
    elif "no such column" in problem:
        for each in named:
            problem += f" {each.name} has {', '.join(quoted(column.name) for column in each.table.columns)}."
        problem += " A text goes in single quotes."
    return QueryRefused(problem, _files_of(named))


def _warnings(named: NamedTable, read: list[str], sql: str) -> list[str]:
    warnings = named.warnings(read)
    if named.name == "properties" and "value" in read and ranks_by(sql, "value"):
        warnings.append("“value” of properties holds text, in which 9 comes after 10. The figures are in “number”.")
    numbers = [column.name for column in named.table.columns if column.type == "number" and column.name in read]
    if added := [name for name in numbers if adds_to_another(sql, name, numbers)]:
        for column, cells in zip(named.table.columns, json.loads(named.load())[1:], strict=True):
            if column.name in added and None in cells:
                empty = f"“{column.name}” of {named.place} is empty in {counted(cells.count(None), 'row')}"
                warnings.append(f"{empty}, where + and - give nothing. Use coalesce(…, 0) to count those as 0.")
    if any(each.type == "date" and each.name in read for each in named.table.columns) and (day := misspelt_date(sql)):
        warnings.append(f"The dates of {named.place} are YYYY-MM-DD in a query, so '{day}' does not compare as a date.")
    for column in named.table.columns:
        if column.type != "number" and column.name in read and does_arithmetic_on(sql, column.name):
            held = "dates" if column.type == "date" else "text"
            warnings.append(f"“{column.name}” of {named.place} holds {held}, so arithmetic on it may be wrong.")
    return warnings
