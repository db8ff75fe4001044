"""The tools for tables: list_tables, and query_tables, which works out every figure."""

import os
from collections.abc import Iterable
from dataclasses import replace

from pydantic import Field

from notes_app.assistant.context import TurnContext
from notes_app.assistant.tables import tables_for
from notes_app.assistant.tools.filters import Filtered, not_indexed, paging
from notes_app.assistant.tools.tool import Arguments, Effect, NamingError, Tool, ToolOutput
from notes_app.core.hits import Hit
from notes_app.core.query_result import Chart, QueryResult
from notes_app.core.text import counted, estimate_tokens, well_formed
from notes_app.search.tables.query import Answer, QueryRefused, run_query

MAX_TITLE_CHARS = 80
MAX_SERIES = 6
MAX_FILES_NAMED = 5
# The model gets no more rows than this. The user's card has them all.
MAX_ROWS_SENT = 200
_SHARE_FOR_ROWS = 0.7
_SHARE_FOR_VALUES = 0.1


class ListTables(Filtered):
    """List the files' tables, largest first, with columns, types and ranges."""

    offset: int = Field(0, ge=0)


def list_tables(context: TurnContext, given: ListTables) -> ToolOutput:
    tables = tables_for(context).listed(given.filters())
    rest = tables[given.offset :]
    lines = _lines_that_fit((table.described() for table in rest), context.tokens)
    shown = (source for table in rest[: len(lines)] for source in table.sources)
    head = f"{counted(len(tables), 'table')} in all.{paging(given.offset, len(lines), len(tables))}"
    head = (head if tables else given.with_reason(head, context)) + not_indexed(context)
    summary = f"Listed {counted(len(tables), 'table')}{given.filters().described()}"
    return ToolOutput(summary, remark="\n".join([head, *lines]), named=tuple(dict.fromkeys(shown)))


LIST_TABLES = Tool("list_tables", ListTables, Effect.READS, list_tables, "Listing tables")


class QueryTables(Arguments):
    """Run one SQLite SELECT over the files' tables, or for plain arithmetic. Numbers are parsed, dates are YYYY-MM-DD, total rows are left out, and / never rounds. There are also notes(title, date, modified), properties(date, key, value, number, unit), tags(tag) of whole notes, tasks(line, text with its #tags, status, due) and links(line, text, target), each with path and folder."""  # noqa: E501

    sql: str = Field(min_length=1)
    title: str = Field("", description="a few words for the result's card")
    chart: Chart = Field("", description="the first column labels the points, and each numeric one is a series")


def query_tables(context: TurnContext, given: QueryTables) -> ToolOutput:
    try:
        answer = run_query(tables_for(context), given.sql, explain=context.turn is not None, stopped=context.stopped)
    except QueryRefused as refusal:
        raise NamingError(str(refusal), refusal.named) from None
    result = answer.result
    title = " ".join(well_formed(given.title).split())[:MAX_TITLE_CHARS] or ", ".join(result.columns)[:MAX_TITLE_CHARS]
    result = replace(result, id=os.urandom(3).hex(), title=title, chart=given.chart)
    _require_chartable(answer, result)
    lines = _lines_that_fit(result.lines(MAX_ROWS_SENT), context.tokens * _SHARE_FOR_ROWS)
    remarks = [_basis_of(result)]
    if left_out := len(result.rows) + 1 - len(lines):
        remarks.append(
            f"Left out here: the last {counted(left_out, 'row')} of {len(result.rows):,}. Group them to see all."
        )
    if values := _lines_that_fit(answer.values, context.tokens * _SHARE_FOR_VALUES):
        remarks += ["Query again if a value is wrongly in or out, or one name has several spellings:", *values]
    if result.warnings:
        remarks += ["Warnings. Tell the user any that bears on your answer:", *result.warnings]
    if result.tables:
        remarks.append(not_indexed(context).strip())
    hit = Hit("result", "\n".join(lines), why=("worked out",), relevance=1, title=title, id=result.id)
    return ToolOutput(f"Worked out “{title}”", (hit,), "\n".join(filter(None, remarks)), answer.named, result=result)


def _require_chartable(answer: Answer, result: QueryResult) -> None:
    series = sum(map(result.is_numeric, range(1, len(result.columns))))
    if result.chart and result.rows and not 0 < series <= MAX_SERIES:
        raise NamingError(
            f"A chart needs a first column of labels, and then 1 to {MAX_SERIES} columns of numbers.", answer.named
        )


def _lines_that_fit(given: Iterable[str], tokens: float) -> list[str]:
    lines: list[str] = []
    for line in given:
        tokens -= estimate_tokens(line)
        if tokens < 0 and lines:
            break
        lines.append(line)
    return lines


def _basis_of(result: QueryResult) -> str:
    said = f"{counted(len(result.rows), 'row')}."
    if result.sources:
        many = len(result.sources) > MAX_FILES_NAMED
        files = ", ".join(result.tables if many else (each.label for each in result.sources))
        used = "" if result.rows_used is None else f"{counted(result.rows_used, 'row')} of "
        said += f" Worked out from {used}{files}."
    if result.tables and (not result.rows or result.rows_used == 0):
        said += " Nothing matched: look at the column's values before you say that there is none."
    return said


QUERY_TABLES = Tool("query_tables", QueryTables, Effect.READS, query_tables, "Working out the figures")
