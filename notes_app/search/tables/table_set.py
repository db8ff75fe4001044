"""The tables that a query may name: those in the files and the attachments, and the five about the notes."""

import json
import posixpath
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial

from notes_app.core.errors import NotesError
from notes_app.core.file_names import path_as_named
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.sources import Source
from notes_app.core.text import counted, fold
from notes_app.formats.note import CURRENCIES, Column, Table, table_from_json
from notes_app.indexing.space import Space
from notes_app.notes.folder import FolderSet
from notes_app.search.filter_sql import conditions
from notes_app.search.tables.about_notes import ABOUT_NOTES, NotesAsTables
from notes_app.search.tables.sql import quoted
from notes_app.storage.database import IN_LIST, as_list

_LONGEST_NAME = 40
_MOST_COLUMNS_DESCRIBED = 60
_MOST_COLUMNS_IN_BRIEF = 12
# A smaller table of words alone is read more easily than queried.
_FEWEST_ROWS_OF_WORDS = 20


@dataclass(frozen=True)
class NamedTable:
    name: str
    table: Table
    # One file, or for a table about the notes, each that it has a row from.
    sources: tuple[Source, ...]
    # Tells its data from any other.
    digest: str
    # Gives `Table.data`, which is read only for a query.
    load: Callable[[], str]

    @property
    def is_of_a_file(self) -> bool:
        return self.name not in ABOUT_NOTES

    @property
    def place(self) -> str:
        """Where it stands, as in "Budget.xlsx › 2026"."""
        return " › ".join(filter(None, (self.sources[0].shown, self.table.title))) if self.is_of_a_file else self.name

    @property
    def is_worth_a_query(self) -> bool:
        has_figures = any(column.type != "text" for column in self.table.columns)
        return self.table.rows >= (2 if has_figures else _FEWEST_ROWS_OF_WORDS)

    def warnings(self, used: Iterable[str] | None = None) -> list[str]:
        """Those that concern the columns which a query has used, or else all."""
        names = None if used is None else set(used)
        columns = [column for column in self.table.columns if names is None or column.name in names]
        said = [f"In {self.place}, {warning}." for warning in self.table.warnings]
        said += [f"In “{each.name}” of {self.place}, {warning}." for each in columns for warning in each.warnings]
        if names is not None and any(column.type == "number" for column in columns):
            for other in self.table.columns:
                if other.unit == CURRENCIES and other.name not in names:
                    mixed = f"{other.distinct} currencies are mixed ({', '.join(map(str, other.examples))})"
                    said.append(f"In “{other.name}” of {self.place}, {mixed}, and none is converted.")
        return said

    def described(self, *, in_brief: bool = False) -> str:
        """One line with its columns. In brief it gives away no value but the range of its dates."""
        shown = self.table.columns[: _MOST_COLUMNS_IN_BRIEF if in_brief else _MOST_COLUMNS_DESCRIBED]
        columns = [_described(column, in_brief) for column in shown]
        if more := len(self.table.columns) - len(shown):
            columns.append(f"and {more} more")
        line = f"{self.name} ({counted(self.table.rows, 'row')}, in {self.place}): {'; '.join(columns)}."
        return " ".join([line, *([] if in_brief else self.warnings())])


def _described(column: Column, in_brief: bool) -> str:
    unit = f" in {column.unit}" if column.number_unit else ""
    said = f"{quoted(column.name)} {column.type}{unit}"
    if not column.examples or (in_brief and column.type != "date"):
        return said
    if column.type != "text":
        return f"{said}, {' to '.join(each if isinstance(each, str) else f'{each:.12g}' for each in column.examples)}"
    examples = ", ".join(f"'{example}'" for example in column.examples)
    return (
        f"{said}, {examples}"
        if column.distinct == len(column.examples)
        else f"{said}, {column.distinct:,} values such as {examples}"
    )


class TableSet:
    """It keeps what it has looked up, so it serves one query or one recall."""

    def __init__(
        self,
        space: Space,
        folders: FolderSet,
        *,
        attached: Sequence[tuple[Source, Table]] = (),
        wants: Callable[[Source], bool] = lambda _: True,
    ) -> None:
        self._space = space
        self._index = space.index
        self._folders = folders
        self._attached = attached
        self._wants = wants

    def listed(self, filters: Filters = NO_FILTERS) -> list[NamedTable]:
        """The files' tables, the largest first. With dates, a table passes if its file or one of its rows does."""
        if filters == NO_FILTERS:
            tables = self._tables(self._places)
        else:
            passing = self._files_passing(filters.without_dates())
            tables = self._tables(name for name, place in self._places.items() if place.source.label in passing)
            if filters.has_dates:
                dated = self._files_passing(filters)
                tables = [each for each in tables if _is_in_period(each, filters, each.sources[0].label in dated)]
        return sorted(tables, key=lambda each: -each.table.rows)

    def _files_passing(self, filters: Filters) -> set[str]:
        where = conditions(self._folders.as_indexed(filters))
        return set(self._index.column(f"SELECT key FROM documents d WHERE 1 {where.sql}", *where.values))

    def largest(self, most: int) -> tuple[list[NamedTable], int]:
        """Also returns how many tables there are in all."""
        names = sorted(self._places, key=lambda name: -self._places[name].rows)
        return self._tables(names[:most]), len(names)

    def met_by(self, hits: Iterable[Hit]) -> list[NamedTable]:
        """The tables in which any of the hits stands, in the order of the hits."""
        hits = [hit for hit in hits if hit.source.is_file and hit.lines]
        sql = f"SELECT 1 FROM tables JOIN documents d ON d.id = document WHERE key {IN_LIST}"
        if not self._attached and not self._index.value(sql, as_list({hit.label for hit in hits})):
            return []
        in_file = defaultdict(list)
        for name, place in self._places.items():
            in_file[place.source].append((name, place))
        met = (
            name
            for hit in hits
            for name, place in in_file[hit.source]
            if place.first_line <= hit.lines[1] and hit.lines[0] <= place.last_line
        )
        return self._tables(dict.fromkeys(met))

    def named(self, names: Iterable[str], texts: Collection[str] = ()) -> list[NamedTable]:
        """Those of the names that are tables. `texts` are those of the query, which may name properties."""
        names = sorted(names)
        tables = self._tables(name for name in names if name in self._places)
        for name in filter(ABOUT_NOTES.__contains__, names):
            table, sources = NotesAsTables(self._space, self._folders, self._wants).table(name, texts)
            tables.append(NamedTable(name, table, sources, table.digest, partial(str, table.data)))
        return tables

    def names_like(self, name: str) -> list[str]:
        from rapidfuzz import process

        return [near for near, *_ in process.extract(name.lower(), [*self._places, *ABOUT_NOTES], score_cutoff=70)]

    def _tables(self, names: Iterable[str]) -> list[NamedTable]:
        tables = []
        for name in names:
            place = self._places[name]
            if place.source.is_attachment:
                table = self._attached[place.id][1]
                tables.append(NamedTable(name, table, (place.source,), table.digest, partial(str, table.data)))
            elif row := self._index.row("SELECT digest, description FROM tables WHERE id = ?", place.id):
                table = table_from_json(json.loads(row["description"]))
                tables.append(NamedTable(name, table, (place.source,), row["digest"], partial(self._data, place.id)))
        return tables

    def _data(self, id_: int) -> str:
        data: str | None = self._index.value("SELECT data FROM table_data WHERE id = ?", id_)
        if data is None:
            raise NotesError("A table has just changed. Try the query again.")
        return data

    @cached_property
    def _places(self) -> "dict[str, _Place]":
        """By name. A name does not depend on what one question wants, so that it means the same to the next."""
        rows = self._index.rows(
            """SELECT key, t.id, t.title, row_count, first_line, last_line FROM tables t
            JOIN documents d ON d.id = document WHERE coalesce(author, '') = '' ORDER BY key, row_count DESC, t.id"""
        )
        places = [_Place(Source.labelled(key), *rest) for key, *rest in rows if self._folders.allows(key)]
        places += [
            _Place(source, at, table.title, table.rows, table.first_line, table.last_line)
            for at, (source, table) in enumerate(self._attached)
        ]
        return {name: place for name, place in _with_names(places) if self._wants(place.source)}


@dataclass(frozen=True)
class _Place:
    source: Source
    # Its id in the index, or its position among the attached ones.
    id: int
    title: str
    rows: int
    first_line: int
    last_line: int


def _with_names(places: list[_Place]) -> Iterator[tuple[str, _Place]]:
    """A table is named after its file, and only where that is not enough, after its sheet, heading or folder too."""
    in_file = Counter(place.source for place in places)
    stems = {source: _slug(posixpath.splitext(posixpath.basename(path_as_named(source.key)))[0]) for source in in_file}
    files_named = Counter(stem for source, stem in stems.items() if source.is_note)
    taken: Counter[str] = Counter(ABOUT_NOTES.keys())
    with closing(sqlite3.connect(":memory:")) as judge:
        for place in places:
            source = place.source
            above = ""
            if files_named[stems[source]] > source.is_note:
                parent = posixpath.basename(posixpath.dirname(source.key)) or source.folder
                above = "attached" if source.is_attachment else _slug(parent)
            name = "_".join(filter(None, (above, stems[source], _slug(place.title) * (in_file[source] > 1))))
            if not _is_a_name(judge, name) or name in ABOUT_NOTES:
                name = f"table_{name}".rstrip("_")
            free = name
            while free in taken:
                taken[name] += 1
                free = f"{name}_{taken[name]}"
            taken[free] = 1
            yield free, place


def _slug(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", fold(text)))[:_LONGEST_NAME].strip("_")


def _is_a_name(judge: sqlite3.Connection, name: str) -> bool:
    """SQLite itself knows best which words are its own, and that no name starts with a digit."""
    try:
        judge.execute(f"EXPLAIN CREATE TABLE {name} (a)")
    except sqlite3.Error:
        return False
    return True


def _is_in_period(named: NamedTable, filters: Filters, file_passes: bool) -> bool:
    ranges = [column.examples for column in named.table.columns if column.type == "date"]
    return file_passes or any(
        str(last) >= (filters.after or "") and str(first) <= (filters.before or "9") for first, last in ranges
    )
