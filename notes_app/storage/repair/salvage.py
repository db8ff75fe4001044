"""Copies rows into a new database: all that a damaged one still gives, then a snapshot's for the gaps.

Only gaps are filled, so a row that was deleted from a readable page stays deleted. Tables are known from the schema.
"""

import sqlite3
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from notes_app.storage.database import SEQUENCES, reserve_ids
from notes_app.storage.integrity import Pages, number_at

Value = int | float | str | bytes | None

# The first byte of a page. A table without rowids is stored as an index is.
_INDEX_INTERIOR = 2
_TABLE_INTERIOR = 5
_INDEX_LEAF = 10
_TABLE_LEAF = 13
_FILE_HEADER_BYTES = 100
_SCHEMA_ROOT = 1
_SCHEMA_COLUMNS = 5
_INTEGER_BYTES_BY_TYPE = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANT_BY_TYPE = {0: None, 8: 0, 9: 1}
_FLOAT_TYPE = 7
_FIRST_STRING_TYPE = 12
_MALFORMED = (ValueError, IndexError, struct.error)


class TableRow(NamedTuple):
    # The rowid is 0 in a table that has none.
    rowid: int
    values: list[Value]


class Gap(NamedTuple):
    """The rowids that could not be read: those above `after`, up to and including `through`."""

    after: int
    through: int

    @classmethod
    def of_row(cls, rowid: int) -> "Gap":
        return cls(rowid - 1, rowid)

    def holds(self, rowid: int) -> bool:
        return self.after < rowid <= self.through


EVERYTHING = Gap(-(2**63), 2**63 - 1)


class _Cell(NamedTuple):
    child: int
    rowid: int
    # The part of the row that is on this page, the row's whole size, and the page on which it goes on.
    start: bytes = b""
    size: int = 0
    overflow: int = 0


class Trees:
    """Reads a table's rows from the pages of its B-tree, and says where some are missing.

    SQLite itself stops at the first bad page, cannot reach the good ones below it, and does not say which rows it held.
    Its recovery extension is not part of Python's module.
    """

    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._visited: set[int] = set()

    def rows(self, root: int, *, has_rowids: bool = True) -> Iterator[TableRow | Gap]:
        return self._walk(root, EVERYTHING, has_rowids)

    def stray_leaves(self) -> Iterator[list[TableRow]]:
        """The rows of each page that no table led to, since the page above it is bad. Ask after reading all tables."""
        unused = self._pages.unused()
        for number in range(2, self._pages.count + 1):
            if number not in self._visited and number not in unused and self._pages.read(number)[0] == _TABLE_LEAF:
                yield [found for found in self.rows(number) if isinstance(found, TableRow)]

    def _walk(self, number: int, span: Gap, has_rowids: bool) -> Iterator[TableRow | Gap]:
        try:
            cells, last_child = self._read_page(number, span, has_rowids)
        except _MALFORMED:
            yield span
            return
        after = span.after
        for cell in cells:
            if last_child:
                yield from self._walk(cell.child, Gap(after, cell.rowid) if has_rowids else span, has_rowids)
                after = cell.rowid
            if cell.size:
                try:
                    yield TableRow(cell.rowid, _decode(self._whole_record(cell)))
                except _MALFORMED:
                    yield Gap.of_row(cell.rowid) if has_rowids else span
        if last_child:
            yield from self._walk(last_child, Gap(after, span.through) if has_rowids else span, has_rowids)

    def _read_page(self, number: int, span: Gap, has_rowids: bool) -> tuple[list[_Cell], int]:
        """Returns the page's cells, and its last child or 0. If any of the page makes no sense, none is trusted."""
        if number in self._visited:
            raise ValueError("the page is in two places")
        self._visited.add(number)
        page = self._pages.read(number)
        header = _FILE_HEADER_BYTES if number == 1 else 0
        kind = page[header]
        interior, leaf = (_TABLE_INTERIOR, _TABLE_LEAF) if has_rowids else (_INDEX_INTERIOR, _INDEX_LEAF)
        last_child = number_at(page, header + 8) if kind == interior else 0
        if kind != leaf and not last_child:
            raise ValueError("not a page of this table")

        first_pointer = header + (12 if last_child else 8)
        end_of_pointers = first_pointer + 2 * number_at(page, header + 3, 2)
        offsets = [number_at(page, pointer, 2) for pointer in range(first_pointer, end_of_pointers, 2)]
        if any(offset < end_of_pointers for offset in offsets):
            raise ValueError("a cell lies in the header")
        cells = [_cell_at(page, offset, kind) for offset in offsets]
        rowids = [cell.rowid for cell in cells]
        if has_rowids and (rowids != sorted(set(rowids)) or not all(map(span.holds, rowids))):
            raise ValueError("rowids are out of order")
        return cells, last_child

    def _whole_record(self, cell: _Cell) -> bytes:
        if cell.size > self._pages.count * self._pages.size:
            raise ValueError("the row is larger than the file")
        record = bytearray(cell.start)
        number = cell.overflow
        while len(record) < cell.size:
            page = self._pages.read(number)
            if page == bytes(len(page)):
                raise ValueError("a page of the row is blank")
            record += page[4:]
            number = number_at(page, 0)
        if number:
            raise ValueError("the row goes on past its end")
        return bytes(record[: cell.size])


def _cell_at(page: bytes, offset: int, kind: int) -> _Cell:
    child = 0
    if kind in (_TABLE_INTERIOR, _INDEX_INTERIOR):
        child = number_at(page, offset)
        offset += 4
    if kind == _TABLE_INTERIOR:
        return _Cell(child, _varint(page, offset)[0])
    size, offset = _varint(page, offset)
    rowid = 0
    if kind == _TABLE_LEAF:
        rowid, offset = _varint(page, offset)
    end = offset + _bytes_on_page(size, len(page), kind)
    if size <= 0 or end > len(page):
        raise ValueError("the cell does not fit its page")
    overflow = number_at(page, end) if end - offset < size else 0
    return _Cell(child, rowid, page[offset:end], size, overflow)


def _bytes_on_page(size: int, page_size: int, kind: int) -> int:
    """The file format's own rule for where a long row is cut."""
    most = page_size - 35 if kind == _TABLE_LEAF else (page_size - 12) * 64 // 255 - 23
    if size <= most:
        return size
    least = (page_size - 12) * 32 // 255 - 23
    filling_whole_pages = least + (size - least) % (page_size - 4)
    return filling_whole_pages if filling_whole_pages <= most else least


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    """Returns the number, and the offset after it."""
    number = 0
    for place in range(offset, offset + 8):
        number = number << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return number, place + 1
    number = number << 8 | data[offset + 8]
    return int.from_bytes(number.to_bytes(8, "big"), "big", signed=True), offset + 9


def _decode(record: bytes) -> list[Value]:
    end_of_types, place = _varint(record, 0)
    offset = end_of_types
    values = []
    while place < end_of_types:
        serial_type, place = _varint(record, place)
        value, size = _value_at(record, offset, serial_type)
        values.append(value)
        offset += size
    if offset != len(record):
        raise ValueError("the values do not fill the row")
    return values


def _value_at(record: bytes, offset: int, serial_type: int) -> tuple[Value, int]:
    """Returns the value, and how many bytes it takes."""
    if serial_type in _CONSTANT_BY_TYPE:
        return _CONSTANT_BY_TYPE[serial_type], 0
    if size := _INTEGER_BYTES_BY_TYPE.get(serial_type):
        return int.from_bytes(record[offset : offset + size], "big", signed=True), size
    if serial_type == _FLOAT_TYPE:
        return struct.unpack_from(">d", record, offset)[0], 8
    if serial_type < _FIRST_STRING_TYPE:
        raise ValueError("no value has this type")
    size, is_text = divmod(serial_type - _FIRST_STRING_TYPE, 2)
    data = record[offset : offset + size]
    return data.decode() if is_text else data, size


@dataclass(frozen=True)
class _Table:
    name: str
    # The columns are in the order in which a row stores them.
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
        # The gaps by table. A table that was read whole has no entry.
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

    def _adopt(self, rows: list[TableRow]) -> None:
        """A stray page does not name its table, so its rows are taken only if just one table is missing such rows."""
        owners = [table for table in self._tables if all(self._could_be_missing(table, row) for row in rows)]
        if len(owners) > 1:
            owners = [table for table in owners if all(len(row.values) == len(table.columns) for row in rows)]
        if len(owners) == 1:
            for row in rows:
                if self._insert(owners[0], row):
                    self.rows_read += 1

    def _could_be_missing(self, table: _Table, row: TableRow) -> bool:
        is_in_a_gap = any(gap.holds(row.rowid) for gap in self.gaps.get(table.name, ()))
        return is_in_a_gap and table.has_rowids and len(row.values) <= len(table.columns)

    def fill_gaps(self, snapshot: sqlite3.Connection) -> None:
        """Where a key is in both, the damaged database's row is the newer, and stays."""
        for table in self._tables:
            # The snapshot may be in a later format, whose rows fit only a table that has kept its columns.
            kept = {name for (name,) in snapshot.execute("SELECT name FROM pragma_table_info(?)", (table.name,))}
            if not kept.issuperset(table.columns):
                continue
            columns = ", ".join(map(_quoted, table.columns))
            for gap in set(self.gaps.get(table.name, ())):
                if table.has_rowids:
                    sql = f"SELECT rowid, {columns} FROM {_quoted(table.name)} WHERE rowid > ? AND rowid <= ?"
                    found = snapshot.execute(sql, gap)
                else:
                    found = snapshot.execute(f"SELECT 0, {columns} FROM {_quoted(table.name)}")
                for rowid, *values in found:
                    self._insert(table, TableRow(rowid, values))

    def _insert(self, table: _Table, row: TableRow) -> bool:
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

    def _note_highest_id(self, row: TableRow) -> bool:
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
        """Deletes rows whose parent was deleted or lost, then their children, and so on."""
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
        if isinstance(found, TableRow) and len(found.values) == _SCHEMA_COLUMNS:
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
