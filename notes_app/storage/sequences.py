"""Keeps a database that takes another's place from giving out that one's ids again."""

import sqlite3

# SQLite's record of the highest id that each table has ever given out.
SEQUENCES = "sqlite_sequence"


def reserve_ids(connection: sqlite3.Connection, table: str, highest: int) -> None:
    """The table's next id will be above `highest`."""
    sql = f"UPDATE {SEQUENCES} SET seq = max(seq, ?) WHERE name = ?"
    if not connection.execute(sql, (highest, table)).rowcount:
        connection.execute(f"INSERT INTO {SEQUENCES} VALUES (?, ?)", (table, highest))
