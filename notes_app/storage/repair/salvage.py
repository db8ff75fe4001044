"""Copies rows into a new database: all that a damaged one still gives, then a snapshot's for the gaps.

Only gaps are filled, so a row that was deleted from a readable page stays deleted. It goes by the schema alone.
"""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass

from notes_app.storage.pages import Pages
from notes_app.storage.repair.trees import Gap, Row, Trees
from notes_app.storage.sequences import SEQUENCES, reserve_ids

_SCHEMA_ROOT = 1
_SCHEMA_COLUMNS = 5


@dataclass(frozen=True)
class _Table:
    name: str
    # In the order in which a row stores them.
    columns: tuple[str, ...]
    has_rowids: bool
    # An INTEGER PRIMARY KEY is the rowid under another name, and is stored as NULL.
    rowid_alias: str | None


def root_pages(connection: sqlite3.Connection) -> dict[str, int]:
    return dict(connection.execute("SELECT name, rootpage FROM sqlite_master WHERE type = 'table'").fetchall())


class Salvage:
    """`target` has the damaged database's schema, with no rows, and with no trigger or foreign key in force."""

    def __init__(self, target: sqlite3.Connection) -> None:
        self._target = target
        self._tables = [_describe(target, name) for name in root_pages(target)]
        # By table. One that was read whole is not here.
        self.gaps: dict[str, list[Gap]] = defaultdict(list)
        self.rows_read = 0
        self._highest_ids: dict[str, int] = defaultdict(int)

    def read_damaged(self, pages: Pages, likely_roots: dict[str, int]) -> None:
        """`likely_roots` says where tables start, in case the damage is in the schema."""
        trees = Trees(pages)
        roots = likely_roots | _stated_roots(trees)
        for table in self._tables:
            for found in trees.rows(roots.get(table.name, 0), has_rowids=table.has_rowids):
                if isinstance(found, Gap):
                    self.gaps[table.name].append(found)
                elif self._insert(table, found):
                    self.rows_read += 1
                else:
                    self.gaps[table.name].append(Gap.of_row(found.rowid))
        if self.gaps:
            for rows in trees.stray_leaves():
                self._adopt(rows)

    def _adopt(self, rows: list[Row]) -> None:
        """A page does not say whose it is, so it is taken only if just one table is missing such rows."""
        owners = [table for table in self._tables if all(self._could_be_missing(table, row) for row in rows)]
        if len(owners) > 1:
            owners = [table for table in owners if all(len(row.values) == len(table.columns) for row in rows)]
        if len(owners) == 1:
            for row in rows:
                if self._insert(owners[0], row):
                    self.rows_read += 1

    def _could_be_missing(self, table: _Table, row: Row) -> bool:
        is_in_a_gap = any(gap.holds(row.rowid) for gap in self.gaps.get(table.name, ()))
        return is_in_a_gap and table.has_rowids and len(row.values) <= len(table.columns)

    def fill_gaps(self, snapshot: sqlite3.Connection) -> None:
        """Where a key is in both, the damaged database's row is the newer, and stays."""
        for table in self._tables:
            columns = ", ".join(map(_quoted, table.columns))
            for gap in set(self.gaps.get(table.name, ())):
                if table.has_rowids:
                    sql = f"SELECT rowid, {columns} FROM {_quoted(table.name)} WHERE rowid > ? AND rowid <= ?"
                    found = snapshot.execute(sql, gap)
                else:
                    found = snapshot.execute(f"SELECT 0, {columns} FROM {_quoted(table.name)}")
                for rowid, *values in found:
                    self._insert(table, Row(rowid, values))

    def _insert(self, table: _Table, row: Row) -> bool:
        if not row.values or len(row.values) > len(table.columns):
            return False
        # A row that is older than a column is shorter, and gets the column's default.
        values = dict(zip(table.columns, row.values, strict=False))
        if table.name == SEQUENCES:
            return self._note_highest_id(row)
        if table.has_rowids:
            values[table.rowid_alias or "rowid"] = row.rowid
        columns = ", ".join(map(_quoted, values))
        marks = ", ".join("?" for _ in values)
        sql = f"INSERT OR IGNORE INTO {_quoted(table.name)} ({columns}) VALUES ({marks})"
        return self._target.execute(sql, list(values.values())).rowcount == 1

    def _note_highest_id(self, row: Row) -> bool:
        match row.values:
            case [str(name), int(highest)]:
                self._highest_ids[name] = max(self._highest_ids[name], highest)
                return True
        return False

    def keep_ids_used(self) -> None:
        """Other rows and running processes may still name a lost row, so its id is never given out again."""
        for name, highest in self._highest_ids.items():
            reserve_ids(self._target, name, highest)

    def drop_orphans(self) -> None:
        """Rows whose parent was deleted or lost, then their children, and so on."""
        while self._drop_rows_without_parent():
            pass

    def _drop_rows_without_parent(self) -> int:
        dropped = 0
        broken = {(name, key) for name, _, _, key in self._target.execute("PRAGMA foreign_key_check")}
        for name, key in broken:
            sql = 'SELECT "table", "from", "to" FROM pragma_foreign_key_list(?) WHERE id = ? ORDER BY seq'
            links = self._target.execute(sql, (name, key)).fetchall()
            parent = links[0][0]
            own = [_quoted(link[1]) for link in links]
            theirs = [link[2] for link in links] if links[0][2] else _primary_key(self._target, parent)
            is_set = " AND ".join(f"{column} IS NOT NULL" for column in own)
            parents = f"SELECT {', '.join(map(_quoted, theirs))} FROM {_quoted(parent)}"
            sql = f"DELETE FROM {_quoted(name)} WHERE {is_set} AND ({', '.join(own)}) NOT IN ({parents})"
            dropped += self._target.execute(sql).rowcount
        return dropped


def _stated_roots(trees: Trees) -> dict[str, int]:
    roots = {}
    for found in trees.rows(_SCHEMA_ROOT):
        if isinstance(found, Row) and len(found.values) == _SCHEMA_COLUMNS:
            kind, name, _table, root, _sql = found.values
            if kind == "table" and isinstance(name, str) and isinstance(root, int):
                roots[name] = root
    return roots


def _primary_key(connection: sqlite3.Connection, table: str) -> list[str]:
    sql = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    return [name for (name,) in connection.execute(sql, (table,))]


def _describe(connection: sqlite3.Connection, name: str) -> _Table:
    columns = [column for (column,) in connection.execute("SELECT name FROM pragma_table_info(?)", (name,))]
    key = _primary_key(connection, name)
    # Only a table without rowids is also an index under its own name.
    if connection.execute("SELECT 1 FROM pragma_index_info(?)", (name,)).fetchall():
        others = [column for column in columns if column not in key]
        return _Table(name, (*key, *others), has_rowids=False, rowid_alias=None)
    key_has_an_index = connection.execute("SELECT 1 FROM pragma_index_list(?) WHERE origin = 'pk'", (name,)).fetchall()
    alias = key[0] if key and not key_has_an_index else None
    return _Table(name, tuple(columns), has_rowids=True, rowid_alias=alias)


def _quoted(name: str) -> str:
    return f'"{name}"'
