"""Builds the replacement for a damaged user database. It changes neither that file nor any snapshot."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from notes_app.storage import meta
from notes_app.storage.database import Database, Migrations, written_by_newer
from notes_app.storage.erasures import Erasure, ForgetAgain, record_erasure, unfinished_erasures
from notes_app.storage.files import touch_private
from notes_app.storage.integrity import Pages, file_is_whole, open_unchanging
from notes_app.storage.repair.salvage import Salvage, root_pages
from notes_app.storage.snapshots import Snapshot, Snapshots

STAND_IN_TITLE = "Recovered conversation"


class _Fallback(NamedTuple):
    """The snapshot that fills the gaps in a damaged database."""

    snapshot: Snapshot
    version: int
    last_restore: str | None
    # A snapshot is a copy page for page, so its tables start where the original's did.
    roots: dict[str, int]


@dataclass(frozen=True)
class Rebuilding:
    damaged: Path
    snapshots: Snapshots
    migrations: Migrations
    # This profile gets the conversations whose own row is lost.
    profile: str
    forget_again: ForgetAgain

    def build(self, file: Path) -> str:
        """Makes `file`, in the damaged database's format version. Returns what the user is to be told of losses."""
        with _pages_of(self.damaged) as pages:
            if pages.user_version() > len(self.migrations):
                raise written_by_newer(self.damaged)
            fallback = _newest_whole(self.snapshots, pages.user_version() or len(self.migrations))
            version = pages.user_version() or (fallback.version if fallback else len(self.migrations))
            with closing(Database(file, self.migrations[:version], precious=False)) as target:
                target.migrate()
                with target.connection() as connection:
                    # A file that is thrown away if anything fails needs no log, which would double the room taken.
                    connection.executescript("PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = OFF")
                    with target.write():
                        return self._fill(target, connection, pages, fallback)

    def _fill(self, target: Database, connection: sqlite3.Connection, pages: Pages, fallback: _Fallback | None) -> str:
        triggers = _empty(connection)
        salvage = Salvage(connection)
        # With no snapshot to ask, the tables most likely start where they do in any new database.
        salvage.read_damaged(pages, fallback.roots if fallback else root_pages(connection))
        if fallback and "meta" not in salvage.gaps and fallback.last_restore != target.meta(meta.LAST_RESTORE):
            fallback = None

        # These are listed before the snapshot adds its messages, whose conversations may have been deleted since.
        in_use = [id_ for (id_,) in connection.execute("SELECT DISTINCT conversation FROM messages")]
        if salvage.gaps and fallback:
            self._fill_gaps(target, salvage, fallback)
        _stand_in_for_lost_conversations(connection, in_use, self.profile)
        _drop_results_of_lost_calls(connection)
        _drop_incomplete_requests(connection)
        salvage.drop_orphans()
        salvage.keep_ids_used()
        for trigger in triggers:
            connection.execute(trigger)
        if salvage.gaps:
            _fill_derived_tables(connection)
            _withhold_what_drew_on_lost_messages(connection)
        return _losses(salvage, fallback)

    def _fill_gaps(self, target: Database, salvage: Salvage, fallback: _Fallback) -> None:
        assert target.path
        # A snapshot is older than a forget only while that one's erasure is unfinished.
        erasures = unfinished_erasures(target)
        # Forgetting knows only the present format.
        migrations = self.migrations if erasures else self.migrations[: target.version()]
        with closing(_working_copy(fallback.snapshot, target.path.with_name("snapshot.db"), migrations)) as copy:
            self.forget_again(copy, erasures)
            with copy.connection() as connection:
                salvage.fill_gaps(connection)
            if "meta" in salvage.gaps:
                _record_erasures_anew(target, copy)


def _newest_whole(snapshots: Snapshots, highest_version: int) -> _Fallback | None:
    for snapshot in snapshots.newest_first():
        if not file_is_whole(snapshot.path):
            continue
        with closing(open_unchanging(snapshot.path)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            sql = "SELECT max(value) FROM meta WHERE key = ?"
            (last_restore,) = connection.execute(sql, (meta.LAST_RESTORE,)).fetchone()
            if version <= highest_version:
                return _Fallback(snapshot, version, last_restore, root_pages(connection))
    return None


def _working_copy(snapshot: Snapshot, file: Path, migrations: Migrations) -> Database:
    touch_private(file)
    shutil.copyfile(snapshot.path, file)
    copy = Database(file, migrations, precious=False)
    try:
        copy.migrate()
        # The user has long since been shown the notices in a snapshot.
        meta.drop_notices(copy)
    except BaseException:
        copy.close()
        raise
    return copy


def _stand_in_for_lost_conversations(connection: sqlite3.Connection, ids: list[str], profile: str) -> None:
    """Keeps the messages of lost conversations. Nothing else says whose they were, so they join `profile`."""
    connection.executemany(
        """INSERT OR IGNORE INTO conversations (id, profile, title, titled, created, updated)
        SELECT conversation, ?, ?, 1, min(time), max(time) FROM messages WHERE conversation = ?""",
        ((profile, STAND_IN_TITLE, id_) for id_ in ids),
    )


def _drop_results_of_lost_calls(connection: sqlite3.Connection) -> None:
    """The API refuses a tool's result without its call, so the conversation could never go on."""
    connection.execute(
        """DELETE FROM messages AS results WHERE kind = 'tool_results' AND NOT EXISTS (
            SELECT 1 FROM messages calls WHERE calls.conversation = results.conversation AND calls.turn = results.turn
            AND calls.kind = 'tool_calls'
            AND instr(calls.content, json_quote(json_extract(results.content, '$[0].tool_use_id'))))"""
    )


def _drop_incomplete_requests(connection: sqlite3.Connection) -> None:
    connection.execute(
        """DELETE FROM requests WHERE EXISTS (
            SELECT 1 FROM messages, json_each(requests.envelope) wanted WHERE messages.id = requests.turn
            AND NOT EXISTS (SELECT 1 FROM request_parts stored
                WHERE stored.conversation = messages.conversation AND stored.digest = wanted.value))"""
    )


def _fill_derived_tables(connection: sqlite3.Connection) -> None:
    """Some tables are written only by triggers. An update that changes nothing has them write what was lost."""
    watched = connection.execute("SELECT DISTINCT tbl_name FROM sqlite_master WHERE type = 'trigger'").fetchall()
    for (table,) in watched:
        columns = connection.execute("SELECT name FROM pragma_table_info(?) WHERE NOT pk", (table,))
        if assignments := ", ".join(f'"{name}" = "{name}"' for (name,) in columns):
            connection.execute(f'UPDATE "{table}" SET {assignments}')


def _withhold_what_drew_on_lost_messages(connection: sqlite3.Connection) -> None:
    """The sources of such a reply can no longer be traced, so no later exclusion or forget would reach it."""
    # A database in an older format gets its chains of sources only when it is migrated.
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'drawn_on'").fetchone():
        return
    connection.execute(
        """WITH RECURSIVE reached (id) AS (
            SELECT message FROM drawn_on WHERE kind = 'turn' AND CAST(key AS INTEGER) NOT IN (SELECT id FROM messages)
            UNION SELECT message FROM reached
                CROSS JOIN drawn_on ON kind = 'turn' AND folder = '' AND key = CAST(id AS TEXT))
        UPDATE messages SET forgotten = 1, hidden = 1 WHERE id IN reached AND NOT forgotten"""
    )


def _record_erasures_anew(target: Database, snapshot: Database) -> None:
    """The list of unfinished erasures may have been lost, but the snapshot shows what has gone since."""
    sql = "SELECT 'memory', profile, id FROM memories UNION ALL SELECT 'conversation', profile, id FROM conversations"
    for gone in sorted(set(map(tuple, snapshot.rows(sql))) - set(map(tuple, target.rows(sql)))):
        record_erasure(target, Erasure(*gone))


@contextmanager
def _pages_of(file: Path) -> Iterator[Pages]:
    # The log is read first. If another process moves it into the file meanwhile, only those same pages change.
    log = b""
    with suppress(FileNotFoundError):
        log = Path(f"{file}-wal").read_bytes()
    with file.open("rb") if file.exists() else BytesIO() as opened:
        yield Pages(opened, log)


def _empty(connection: sqlite3.Connection) -> list[str]:
    """Removes the triggers, and the rows that migrations made. Returns the statements that make the triggers."""
    triggers = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
    for name, _sql in triggers:
        connection.execute(f'DROP TRIGGER "{name}"')
    for table in root_pages(connection):
        connection.execute(f'DELETE FROM "{table}"')
    return [sql for _name, sql in triggers]


def _losses(salvage: Salvage, fallback: _Fallback | None) -> str:
    if not salvage.gaps:
        return "Nothing was lost."
    if fallback is None and salvage.rows_read:
        return "There was no snapshot, so the part that could not be read is lost. The rest was kept."
    if fallback is None:
        return "Nothing could be read and there was no snapshot, so history starts empty."
    taken = time.strftime("%d %b %Y %H:%M", time.localtime(fallback.snapshot.taken))
    if salvage.rows_read:
        return (
            f"The part that could not be read was taken from the snapshot of {taken}, "
            "so later changes to that part may be lost. The rest was kept."
        )
    return f"Nothing could be read, so the snapshot of {taken} was restored. Later changes are lost."
