"""The steps of a repair. It may be cut off anywhere, and whoever next uses the database carries it on.

One file, the mark, holds its whole state:

    absent      nothing is to be done
    empty       damage was found; no process writes until the database has been replaced
    not empty   it is the checked replacement, and becomes the database by one rename
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from notes_app.core.errors import DamagedDatabase, NotesError, explain
from notes_app.storage import meta
from notes_app.storage.database import LOCK_WAIT_SECONDS, Database, explained
from notes_app.storage.files import move, put_in_place, sqlite_uri, stamp, touch_private
from notes_app.storage.integrity import file_is_whole, open_unchanging
from notes_app.storage.paths import Paths
from notes_app.storage.repair.rebuild import Rebuilding
from notes_app.storage.scratch import scratch_folder

# An open window sees the mark within a second or so, and then closes the database.
_PAUSES_FOR_OTHERS_TO_LET_GO = (0.02, 0.1, 0.4, 0.5, 1, 1, 2)


def repair(paths: Paths, rebuilding: Rebuilding) -> None:
    """The caller holds the database's lock."""
    try:
        touch_private(paths.repair_mark)
        if paths.repair_mark.stat().st_size == 0:
            _prepare_replacement(paths, rebuilding)
        _swap(paths.user_database, paths.repair_mark)
    except (NotesError, OSError) as error:
        raise NotesError(
            f"The conversation database is damaged, and its repair could not be finished. {explain(error)} "
            "The next start carries on with it."
        ) from error


def _prepare_replacement(paths: Paths, rebuilding: Rebuilding) -> None:
    file = paths.user_database
    aside = file.with_name(f"{file.name}.damaged-{stamp()}")
    with scratch_folder(paths, "repair") as scratch:
        # A window tries again every second, and must not rebuild most of a large database each time.
        if file.exists() and shutil.disk_usage(scratch).free < file.stat().st_size:
            raise NotesError("The disk is full. Free some space; nothing has been changed.")
        _wait_for_the_write_in_hand(file)
        replacement = scratch / file.name
        losses = rebuilding.build(replacement)
        with closing(Database(replacement, ())) as database:
            meta.renew(database, meta.IDENTITY)
            database.set_meta(meta.SET_ASIDE_AS, aside.name)
            if file.exists():
                notice = f"was damaged and has been repaired. {losses} The damaged file is kept as {aside}."
            else:
                notice = f"was missing. {losses}"
            meta.add_notice(database, f"The conversation database {notice}")
            database.rows("PRAGMA journal_mode = WAL")
        if not file_is_whole(replacement):
            raise DamagedDatabase("The repaired copy came out damaged too, so the disk may be failing.")
        put_in_place(replacement, paths.repair_mark)


def _wait_for_the_write_in_hand(file: Path) -> None:
    """Waits for a write that has begun. Any later write sees the mark and does not start."""
    if not file.exists() or file.stat().st_size == 0:
        # SQLite would delete the log of an empty file, and the log may hold the newest rows.
        return
    try:
        with closing(sqlite3.connect(sqlite_uri(file, "mode=rw"), uri=True, timeout=LOCK_WAIT_SECONDS)) as connection:
            connection.execute("BEGIN IMMEDIATE")
    except sqlite3.DatabaseError as error:
        # Whatever else keeps this connection from writing keeps the others from it too.
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise explained(error, file) from error


def _swap(file: Path, replacement: Path) -> None:
    with closing(open_unchanging(replacement)) as connection:
        (aside,) = connection.execute("SELECT value FROM meta WHERE key = ?", (meta.SET_ASIDE_AS,)).fetchone()
    # The database goes first, so that no connection can start a new log for it.
    for ending in ("", "-wal", "-shm"):
        try:
            move(Path(f"{file}{ending}"), file.with_name(aside + ending), _PAUSES_FOR_OTHERS_TO_LET_GO)
        except FileNotFoundError:
            continue
        except PermissionError:
            # Windows cannot rename a file that is open.
            raise NotesError(
                f"{file} is in use or read-only. Close the window and other assistants that use this app."
            ) from None
    put_in_place(replacement, file)
