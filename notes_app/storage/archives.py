"""The backup archive: a zip of the user database, the settings and optionally the vectors."""

import json
import shutil
import sqlite3
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.installation import VERSION
from notes_app.storage.database import Database
from notes_app.storage.files import replacing
from notes_app.storage.migrations.all import MIGRATIONS
from notes_app.storage.user_database import file_is_whole

FORMAT = 1
MANIFEST = "manifest.json"
USER = "user.db"
SETTINGS = "settings.json"
VECTORS = "vectors.db"


def write_archive(target: Path, scratch_root: Path, database: Database, settings: str, index: Database | None) -> None:
    if target.is_dir() or not target.absolute().parent.is_dir():
        raise NotesError(f"A backup cannot be written to {target}: give a file name in a folder that exists.")
    if target.exists() and target.stat().st_size and not _is_backup(target):
        raise NotesError(f"{target} exists and is not a backup, so it was not overwritten.")
    with tempfile.TemporaryDirectory(dir=scratch_root) as scratch, replacing(target) as part:
        database.copy_to(Path(scratch, USER))
        if index:
            with index.connection() as connection, closing(sqlite3.connect(Path(scratch, VECTORS))) as copy, copy:
                copy.execute("CREATE TABLE vectors (digest, model, vector, tokens)")
                copy.executemany("INSERT INTO vectors VALUES (?, ?, ?, ?)", connection.execute("SELECT * FROM vectors"))
        with zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(
                MANIFEST, json.dumps({"notes-app backup": FORMAT, "version": VERSION, "time": time.time()})
            )
            archive.writestr(SETTINGS, settings)
            for file in Path(scratch).iterdir():
                archive.write(file, file.name)


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return {MANIFEST, USER} <= set(archive.namelist())
    except zipfile.BadZipFile:
        return False


@contextmanager
def unpacked(source: Path, scratch_root: Path) -> Iterator[Path]:
    """Yields a folder with the archive's files, checked and brought up to the current schema."""
    if not source.is_file():
        raise NotesError(f"There is no file at {source}.")
    newer = NotesError(f"{source.name} was made by a newer Notes Assistant. Update the app; nothing was changed.")
    with tempfile.TemporaryDirectory(dir=scratch_root) as scratch:
        folder = Path(scratch)
        try:
            with zipfile.ZipFile(source) as archive:
                if json.loads(archive.read(MANIFEST))["notes-app backup"] > FORMAT:
                    raise newer
                # Only known names are unpacked, and reading each to its end checks its CRC.
                for name in (USER, SETTINGS, *{VECTORS} & set(archive.namelist())):
                    with archive.open(name) as member, (folder / name).open("wb") as file:
                        shutil.copyfileobj(member, file)
            if not file_is_whole(folder / USER):
                raise ValueError
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError):
            raise NotesError(
                f"{source.name} is damaged or is not a Notes Assistant backup. Nothing was changed."
            ) from None
        with closing(Database(folder / USER, MIGRATIONS)) as database:
            if database.value("PRAGMA user_version") > len(MIGRATIONS):
                raise newer
            database.migrate()
        yield folder


def load_vectors(folder: Path, index: Database) -> None:
    if (folder / VECTORS).exists():
        with closing(sqlite3.connect(folder / VECTORS)) as stored, index.write() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?)", stored.execute("SELECT * FROM vectors")
            )
