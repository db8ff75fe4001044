"""Chooses the snapshot that fills the gaps in a damaged database, and brings a copy of it up to date."""

import shutil
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from notes_app.storage import meta
from notes_app.storage.checking import file_is_whole, open_unchanging
from notes_app.storage.database import Database, Migrations
from notes_app.storage.files import touch_private
from notes_app.storage.repair.salvage import root_pages
from notes_app.storage.snapshots import Snapshot, Snapshots


class Fallback(NamedTuple):
    snapshot: Snapshot
    version: int
    last_restore: str | None
    # A snapshot is a copy page for page, so its tables start where the original's did.
    roots: dict[str, int]


def newest_whole(snapshots: Snapshots, highest_version: int) -> Fallback | None:
    for snapshot in snapshots.newest_first():
        if not file_is_whole(snapshot.path):
            continue
        with closing(open_unchanging(snapshot.path)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            sql = "SELECT max(value) FROM meta WHERE key = ?"
            (last_restore,) = connection.execute(sql, (meta.LAST_RESTORE,)).fetchone()
            if version <= highest_version:
                return Fallback(snapshot, version, last_restore, root_pages(connection))
    return None


def working_copy(snapshot: Snapshot, file: Path, migrations: Migrations) -> Database:
    touch_private(file)
    shutil.copyfile(snapshot.path, file)
    copy = Database(file, migrations, precious=False)
    try:
        copy.migrate()
        # The user has been told of those long since.
        meta.drop_notices(copy)
    except BaseException:
        copy.close()
        raise
    return copy


def missing_from(database: Database, copy: Database, table: str) -> Sequence[tuple[str, str]]:
    """The profile and id of each row that only the snapshot's copy has."""
    sql = f"SELECT profile, id FROM {table}"
    return sorted(set(map(tuple, copy.rows(sql))) - set(map(tuple, database.rows(sql))))
