"""The `tables` and `query` commands."""

from typing import Annotated, Any

import typer

from notes_app.cli.filters import Day, InFolder, PeriodInWords, Under, Where, filters_from
from notes_app.cli.output import Json, open_app, result, warn
from notes_app.core.hits import NO_FILTERS
from notes_app.core.query_result import QueryResult


def tables(
    folder: InFolder = None,
    tag: str | None = None,
    under: Under = None,
    after: Day = None,
    before: Day = None,
    period: PeriodInWords = None,
    where: Where = None,
    modified_after: Day = None,
    as_json: Json = False,
) -> None:
    """List the tables in your files, with the names by which a query knows them."""
    dates = {"after": after, "before": before, "modified_after": modified_after}
    with open_app() as app:
        filters = filters_from(period, where, folder=folder, tag=tag, under=under, **dates)
        listed = app.tables.listed(filters)
        main_name = app.settings.read().main_name
    values = [
        {
            "name": each.name,
            "path": each.sources[0].key,
            "folder": each.sources[0].folder or main_name,
            "title": each.table.title,
            "rows": each.table.rows,
            "columns": [
                {"name": column.name, "type": column.type, "unit": column.number_unit} for column in each.table.columns
            ],
            "warnings": each.warnings(),
        }
        for each in listed
    ]
    none = "There are no tables." if filters == NO_FILTERS else "No table passes the filters."
    result(as_json, {"tables": values}, [each.described() for each in listed] or [none])


def query(sql: Annotated[str, typer.Argument(metavar="SQL")], as_json: Json = False) -> None:
    """Run one read-only SQLite query over the tables in your files. It needs no key.

    Put it in quotes. Dates are YYYY-MM-DD. Besides what `tables` lists, there are notes, properties, tags, tasks
    and links.
    """
    with open_app() as app:
        found = app.tables.query(sql)
        result(as_json, result_json(found, app.settings.read().main_name), found.lines())
    for warning in () if as_json else found.warnings:
        warn(warning)


def result_json(found: QueryResult, main_name: str) -> dict[str, Any]:
    sources = [
        {"path": source.key, "folder": source.folder or main_name if source.is_note else None}
        for source in found.sources
    ]
    return {"columns": found.columns, "rows": found.rows, "warnings": found.warnings, "sources": sources}
