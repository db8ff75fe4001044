"""Tells a whole SQLite database from a damaged one."""

import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from notes_app.storage.files import sqlite_uri
from notes_app.storage.pages import Pages


def is_damage(error: sqlite3.DatabaseError) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    # Python raises the last of these itself, with no code, for text that is garbage.
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith("Could not decode to UTF-8")


def is_about_json(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) or str(error) == "malformed JSON"


def damage_error() -> sqlite3.DatabaseError:
    """For damage that a check found, so that it is handled like damage that SQLite ran into."""
    error = sqlite3.DatabaseError("the check failed")
    error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
    return error


def is_whole(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")


def is_whole_and_has_no_blank_page(connection: sqlite3.Connection) -> bool:
    """For a database that is in use. It is read into memory through SQLite, since opening it would drop locks."""
    return is_whole(connection) and not Pages(io.BytesIO(connection.serialize())).has_blank_page()


def open_unchanging(path: Path) -> sqlite3.Connection:
    """For a file that nothing writes to. No journal or lock is made beside it."""
    return sqlite3.connect(sqlite_uri(path, "mode=ro&immutable=1"), uri=True)


def file_is_whole(path: Path) -> bool:
    """For a copy of the user database that is not in use."""
    try:
        with closing(open_unchanging(path)) as connection:
            if not is_whole(connection) or connection.execute("PRAGMA user_version").fetchone()[0] == 0:
                return False
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return False
    with path.open("rb") as file:
        return not Pages(file).has_blank_page()
