"""Overwrites pages of a database, and says which rows were on them. It asks SQLite, and not the app's own reader."""

import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from typing import NamedTuple

import pytest

from notes_app.storage.user_database import SMALL_BYTES

PAGE_SIZE = 4096


def _has_dbstat():
    with closing(sqlite3.connect(":memory:")) as connection:
        return ("ENABLE_DBSTAT_VTAB",) in connection.execute("PRAGMA compile_options").fetchall()


needs_dbstat = pytest.mark.skipif(not _has_dbstat(), reason="needs an SQLite that lists its pages")


class Page(NamedTuple):
    number: int
    # The table or index.
    owner: str
    # "leaf", "internal" or "overflow".
    kind: str
    # The rows that are wholly or partly on it, by their places in the order of rowids.
    rows: range


def pages_of(connection):
    pages = []
    rows_before = {}
    first_row_of_leaf = {}
    sql = "SELECT pageno, name, pagetype, path, ncell FROM dbstat ORDER BY name, path"
    for number, owner, kind, path, cells in connection.execute(sql).fetchall():
        rows = range(0)
        if kind == "leaf":
            first = first_row_of_leaf[owner, path] = rows_before.get(owner, 0)
            rows = range(first, first + cells)
            rows_before[owner] = rows.stop
        elif kind == "overflow":
            leaf, _, cell = path.partition("+")[0].rpartition("/")
            row = first_row_of_leaf.get((owner, leaf + "/"), 0) + int(cell, 16)
            rows = range(row, row + 1)
        pages.append(Page(number, owner, kind, rows))
    return pages


def ids_on(connection, page):
    """Of the messages or memories on it."""
    if page.owner not in ("messages", "memories"):
        return []
    sql = f"SELECT id FROM {page.owner} ORDER BY rowid LIMIT ? OFFSET ?"
    return [id_ for (id_,) in connection.execute(sql, (len(page.rows), page.rows.start))]


def overwrite_page(file, number, content):
    # By another process: closing a database file here would drop this one's SQLite locks on it.
    script = "import sys; f = open(sys.argv[1], 'rb+'); f.seek(int(sys.argv[2])); f.write(sys.stdin.buffer.read())"
    offset = str((number - 1) * PAGE_SIZE)
    subprocess.run([sys.executable, "-S", "-c", script + "; f.close()", file, offset], input=content, check=True)


def spoil(file, owner, kind="leaf", place=0.5, content=None):
    """Overwrites the page at that place among the table's or index's. Returns the ids that were on it."""
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        pages = [page for page in pages_of(connection) if (page.owner, page.kind) == (owner, kind)]
        page = pages[round(place * (len(pages) - 1))]
        ids = ids_on(connection, page)
    overwrite_page(file, page.number, content or random.Random(page.number).randbytes(PAGE_SIZE))
    return ids


def make_large(database):
    """Too large to be checked at the start. The bulk is another profile's, so that nothing has to index it."""
    with database.write():
        database.insert("conversations", id="bulk", profile="bulk", title="Bulk", created=1, updated=1)
        for _ in range(SMALL_BYTES // 100_000 + 5):
            database.insert(
                "messages",
                conversation="bulk",
                turn=0,
                role="user",
                kind="question",
                content="[]",
                text="bulk " * 20_000,
                record="{}",
                sources="[]",
                time=1,
            )
    database.erase_traces()
