"""The index database, and the functions by which its SQL reads dates in the values of properties.

Everything in it can be rebuilt from the notes and the user database.
"""

import os
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType

from notes_app.core.errors import DamagedDatabase, NotesError, Notify
from notes_app.formats.dates import locate_day, weekday_named, whole_day, whole_month
from notes_app.indexing.schema import MIGRATIONS, keyword_table, keyword_table_sql
from notes_app.storage.database import IN_LIST, Database, as_list
from notes_app.storage.files import touch_private
from notes_app.storage.replaceable import ReplaceableDatabase

# Vectors of deleted passages are kept for a while, for an undo or a file that comes back.
SPARE_VECTORS = 5000

# An ISO date may have a time after it, or be only a month.
_ISO = re.compile(r"\d{4}-\d\d(?:-\d\d(?!\d)|$)")
_MONTH_THEN_YEAR = re.compile(r"(?P<month>0[1-9]|1[0-2]|[1-9](?=/))[-/.](?P<year>(?:19|20)\d\d)")
_MEANT_AS_A_DATE = re.compile(r"\d\d?([-/.])\d\d?\1(?:19|20)\d\d(?!\d)|\d\d?/\d\d?/\d\d(?!\d)")
# A price such as 2000.10, an id such as 20250304, or a year.
_MAY_BE_A_NUMBER = re.compile(r"\d+\.\d+(?![.\d])|\d{8}|\d{4}$")
_YEAR = re.compile(r"(?:19|20)\d\d")
# What may stand around a date, as in Org's <2026-03-04 Wed> or Notion's @March 4, 2026.
_AROUND = " ,.<[(@"
_ENOUGH_CHARS = 80


@lru_cache(maxsize=4096)
def iso_date(value: str) -> str:
    """The day or the month that a value starts with, in ISO's form, or nothing. A weekday may stand before it."""
    value = value[:_ENOUGH_CHARS].lstrip(_AROUND)
    if _ISO.match(value):
        return value
    if found := _MONTH_THEN_YEAR.fullmatch(value):
        return f"{found['year']}-{int(found['month']):02}"
    day, start = locate_day(value) or (whole_month(value), 0)
    before = value[:start].rstrip(_AROUND)
    return day if not before or weekday_named(before) is not None else ""


def is_clear_date(value: str) -> bool:
    """A value that may be a number is a date only beside one that is not."""
    return not _MAY_BE_A_NUMBER.match(value) and bool(iso_date(value))


def date_compared_with(value: str, operator: str) -> str:
    """The date in a condition's value, or nothing if it is to be compared as a number or as text."""
    if _YEAR.fullmatch(value):
        return value
    date = iso_date(value)
    if not date and _MEANT_AS_A_DATE.match(value):
        raise NotesError(f"“{value}” is not a clear date, so nothing can be compared with it. Write it as YYYY-MM-DD.")
    # "title=2026-03-04 standup" asks for that text.
    says_no_more = value == date[: len("2026-03-04")] or whole_day(value) or len(date) == len("2026-03")
    return date if says_no_more or operator not in ("=", "!=") else ""


def new_epoch() -> str:
    return os.urandom(6).hex()


def _create_space(database: Database, space: str) -> None:
    if database.value("SELECT 1 FROM spaces WHERE name = ?", space):
        return
    with database.write():
        database.run(keyword_table_sql(keyword_table(space)))
        database.insert("spaces", "IGNORE", name=space, epoch=new_epoch())


class IndexDatabase(ReplaceableDatabase):
    sql_functions = MappingProxyType({**Database.sql_functions, "iso_date": iso_date, "is_clear_date": is_clear_date})

    def __init__(self, file: Path, notify: Notify) -> None:
        super().__init__(file, MIGRATIONS, file.with_suffix(".damaged"), precious=False)
        self._notify = notify
        # The spaces that this process uses. Another process that starts the index afresh knows only its own.
        self._spaces: frozenset[str] = frozenset()
        self.repair()
        self._make_ready()

    def _prepare(self) -> None:
        try:
            self._set_up()
        except DamagedDatabase:
            with self.lock.held():
                # Another process may have repaired it while this one waited.
                with suppress(DamagedDatabase):
                    self._set_up()
                    return
                self._start_afresh()

    def _set_up(self) -> None:
        if not self.file.exists():
            # Another process may be between deleting it and deleting its log.
            with self.lock.held():
                touch_private(self.file)
        with closing(self._unguarded()) as database:
            database.migrate()
            for space in self._spaces:
                _create_space(database, space)

    def add_space(self, space: str) -> None:
        if space in self._spaces:
            return
        self._spaces = self._spaces | {space}
        try:
            _create_space(self, space)
        except DamagedDatabase:
            if not self.repair():
                raise

    def repair(self) -> bool:
        """Starts afresh if any read, in any process, found damage."""
        if not self._damage_mark.exists():
            return False
        self.close()
        with self.lock.held():
            # Another process may have repaired it while this one waited.
            if self._damage_mark.exists():
                self._start_afresh()
        return True

    def _start_afresh(self) -> None:
        touch_private(self._damage_mark)
        self._delete_files()
        self._damage_mark.unlink()
        self._set_up()
        self._notify("The search index was damaged and is being rebuilt. No note or conversation is affected.")

    def _delete_files(self) -> None:
        try:
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self.file}{suffix}").unlink(missing_ok=True)
        except PermissionError:
            # Windows cannot delete a file that is open.
            raise NotesError(
                f"The search index {self.file} is damaged and cannot be replaced while it is in use or "
                "read-only. Close other assistants that use this app, and try again."
            ) from None

    @property
    def model(self) -> str:
        """The fingerprint of the one model whose vectors are in use."""
        return str(self.meta("model") or "")

    def use_model(self, name: str, fingerprint: str) -> None:
        """Every store starts again, and every passage waits unless this model has embedded it before."""
        if self.model == fingerprint:
            return
        with self.write():
            self.set_meta("model", fingerprint)
            self.set_meta("model name", name)
            self.run("DELETE FROM vector_log")
            self.run("UPDATE spaces SET epoch = lower(hex(randomblob(6)))")
            self.run(
                "INSERT OR IGNORE INTO waiting SELECT p.id, d.time FROM passages p JOIN documents d ON d.id = document"
            )
            self.attach_vectors(self.column("SELECT passage FROM waiting"))

    def attach_vectors(self, passages: Sequence[int]) -> None:
        """Takes the passages whose text has a stored vector off the waiting list."""
        ids = as_list(passages)
        self.run(
            f"""INSERT OR IGNORE INTO vector_log (space, passage, digest) SELECT space, id, digest FROM passages p
            WHERE id {IN_LIST} AND EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND model = ?)""",
            ids,
            self.model,
        )
        self.run(f"DELETE FROM waiting WHERE passage IN (SELECT passage FROM vector_log WHERE passage {IN_LIST})", ids)

    def drop_spare_vectors(self, keep: int = SPARE_VECTORS) -> None:
        newest_to_drop = self.value("SELECT seq FROM orphans ORDER BY seq DESC LIMIT 1 OFFSET ?", keep)
        if newest_to_drop is None:
            return
        with self.write():
            self.run(
                """DELETE FROM vectors WHERE digest IN (SELECT digest FROM orphans WHERE seq <= ?)
                AND NOT EXISTS (SELECT 1 FROM passages p WHERE p.digest = vectors.digest)""",
                newest_to_drop,
            )
            self.run("DELETE FROM orphans WHERE seq <= ?", newest_to_drop)

    def restart_stores(self, space: str) -> None:
        """A new epoch has the space's stores start from nothing, so they need not hear of past deletions."""
        with self.write():
            self.run("DELETE FROM vector_log WHERE space = ? AND passage < 0", space)
            self.run("UPDATE spaces SET epoch = ? WHERE name = ?", new_epoch(), space)

    def clear_space(self, space: str) -> None:
        """Drops the documents and keeps their vectors, so that coming back embeds nothing."""
        with self.write():
            newest_orphan = self.value("SELECT coalesce(max(seq), 0) FROM orphans")
            self.run(f"DELETE FROM {keyword_table(space)}")
            self.run("DELETE FROM documents WHERE space = ?", space)
            # The deletion has listed their vectors as spare, and those would soon be dropped.
            self.run("DELETE FROM orphans WHERE seq > ?", newest_orphan)
            self.restart_stores(space)

    def clear(self) -> None:
        """Everything goes, vectors included, except which model each folder was given."""
        with self.write():
            for space in self.column("SELECT name FROM spaces"):
                self.clear_space(space)
            for table in ("files", "words", "stems", "vectors", "orphans"):
                self.run(f"DELETE FROM {table}")
            self.run("DELETE FROM meta WHERE key LIKE 'followed %'")
