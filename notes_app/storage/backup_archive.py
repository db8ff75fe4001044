"""The backup archive: a zip of the user database, the settings and optionally the vectors."""

import json
import sqlite3
import time
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.installation import VERSION
from notes_app.storage.database import Database
from notes_app.storage.files import put_in_place, touch_private
from notes_app.storage.integrity import file_is_whole
from notes_app.storage.migrations.all import MIGRATIONS
from notes_app.storage.scratch import unfinished_file_beside

FORMAT = 1
MANIFEST = "manifest.json"
USER = "user.db"
SETTINGS = "settings.json"
VECTORS = "vectors.db"


def write_archive(target: Path, scratch: Path, database: Database, settings: str, index: Database | None) -> None:
    """An older archive at `target` is replaced only by one that has been read back."""
    if target.is_dir() or not target.absolute().parent.is_dir():
        raise NotesError(f"A backup cannot be written to {target}: give a file name in a folder that exists.")
    if target.exists() and target.stat().st_size and not _is_backup(target):
        raise NotesError(f"{target} exists and is not a backup, so it was not overwritten.")
    members = [scratch / USER]
    database.copy_to(scratch / USER)
    if index:
        members.append(scratch / VECTORS)
        _copy_vectors(index, scratch / VECTORS)

    unfinished = unfinished_file_beside(target, scratch)
    touch_private(unfinished)
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, json.dumps({"notes-app backup": FORMAT, "version": VERSION, "time": time.time()}))
        archive.writestr(SETTINGS, settings)
        for member in members:
            archive.write(member, member.name)
    if not _reads_back(unfinished):
        raise NotesError(f"The backup could not be read back, so {target} was left as it was. Try another drive.")
    put_in_place(unfinished, target)


def _copy_vectors(index: Database, file: Path) -> None:
    with index.connection() as connection, closing(sqlite3.connect(file)) as copy, copy:
        copy.execute("CREATE TABLE vectors (digest, model, vector, tokens)")
        copy.executemany("INSERT INTO vectors VALUES (?, ?, ?, ?)", connection.execute("SELECT * FROM vectors"))


def _reads_back(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        return False


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return {MANIFEST, USER} <= set(archive.namelist())
    except zipfile.BadZipFile:
        return False


def unpack(source: Path, folder: Path) -> None:
    """Puts the archive's files into a scratch folder, checked and brought up to the current schema."""
    if not source.is_file():
        raise NotesError(f"There is no file at {source}.")
    newer = NotesError(f"{source.name} was made by a newer Notes Assistant. Update the app; nothing was changed.")
    try:
        with zipfile.ZipFile(source) as archive:
            if json.loads(archive.read(MANIFEST))["notes-app backup"] > FORMAT:
                raise newer
            # Only known names are unpacked, and reading each to its end checks its CRC.
            for name in (USER, SETTINGS, *{VECTORS} & set(archive.namelist())):
                archive.extract(name, folder)
        if not file_is_whole(folder / USER):
            raise ValueError
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError):
        raise NotesError(f"{source.name} is damaged or is not a Notes Assistant backup. Nothing was changed.") from None
    with closing(Database(folder / USER, MIGRATIONS)) as database:
        if database.value("PRAGMA user_version") > len(MIGRATIONS):
            raise newer
        database.migrate()


def load_vectors(folder: Path, index: Database) -> None:
    if (folder / VECTORS).exists():
        with closing(sqlite3.connect(folder / VECTORS)) as stored, index.write() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?)", stored.execute("SELECT * FROM vectors")
            )
