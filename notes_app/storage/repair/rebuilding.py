"""Builds the replacement for a damaged user database. It changes neither that file nor any snapshot."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from notes_app.storage import meta
from notes_app.storage.database import Database, Migrations, written_by_newer
from notes_app.storage.erasures import Erasure, ForgetAgain, record_erasure, unfinished_erasures
from notes_app.storage.pages import Pages
from notes_app.storage.repair import fallback, mending
from notes_app.storage.repair.fallback import Fallback
from notes_app.storage.repair.salvage import Salvage, root_pages
from notes_app.storage.snapshots import Snapshots


@dataclass(frozen=True)
class Rebuilding:
    damaged: Path
    snapshots: Snapshots
    migrations: Migrations
    # It gets the conversations whose own row is lost.
    profile: str
    forget_again: ForgetAgain

    def build(self, file: Path) -> str:
        """Makes `file`, in the damaged database's format version. Returns what the user is to be told of losses."""
        with _pages_of(self.damaged) as pages:
            if pages.user_version() > len(self.migrations):
                raise written_by_newer(self.damaged)
            spare = fallback.newest_whole(self.snapshots, pages.user_version() or len(self.migrations))
            version = pages.user_version() or (spare.version if spare else len(self.migrations))
            with closing(Database(file, self.migrations[:version], precious=False)) as target:
                target.migrate()
                with target.connection() as connection:
                    # A file that is thrown away if anything fails needs no log, which would double the room taken.
                    connection.executescript("PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = OFF")
                    with target.write():
                        return self._fill(target, connection, pages, spare)

    def _fill(self, target: Database, connection: sqlite3.Connection, pages: Pages, spare: Fallback | None) -> str:
        triggers = _empty(connection)
        salvage = Salvage(connection)
        # With no snapshot to ask, the tables most likely start where they do in any new database.
        salvage.read_damaged(pages, spare.roots if spare else root_pages(connection))
        if spare and "meta" not in salvage.gaps and spare.last_restore != target.meta(meta.LAST_RESTORE):
            spare = None

        # Listed before the snapshot adds its messages, which may be of conversations that were deleted since.
        in_use = mending.conversations_with_messages(connection)
        if salvage.gaps and spare:
            self._fill_gaps(target, salvage, spare)
        mending.stand_in_for_lost_conversations(connection, in_use, self.profile)
        mending.drop_results_of_lost_calls(connection)
        mending.drop_incomplete_requests(connection)
        salvage.drop_orphans()
        salvage.keep_ids_used()
        for trigger in triggers:
            connection.execute(trigger)
        if salvage.gaps:
            mending.fill_derived_tables(connection)
            mending.withhold_what_drew_on_lost_messages(connection)
        return _losses(salvage, spare)

    def _fill_gaps(self, target: Database, salvage: Salvage, spare: Fallback) -> None:
        assert target.path
        migrations = self.migrations[: target.version()]
        with closing(fallback.working_copy(spare.snapshot, target.path.with_name("snapshot.db"), migrations)) as copy:
            # A snapshot is older than a forget only while that one's erasure is unfinished.
            erasures = unfinished_erasures(target)
            if erasures and len(migrations) == len(self.migrations):
                self.forget_again(copy, erasures)
            with copy.connection() as connection:
                salvage.fill_gaps(connection)
            if "meta" in salvage.gaps:
                _record_erasures_anew(target, copy)


def _record_erasures_anew(target: Database, snapshot: Database) -> None:
    """The list of unfinished erasures may have been lost, but the snapshot shows what has gone since."""
    for profile, id_ in fallback.missing_from(target, snapshot, "memories"):
        record_erasure(target, Erasure("memory", profile, id_))
    for profile, id_ in fallback.missing_from(target, snapshot, "conversations"):
        record_erasure(target, Erasure("conversation", profile, id_))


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


def _losses(salvage: Salvage, spare: Fallback | None) -> str:
    if not salvage.gaps:
        return "Nothing was lost."
    if spare is None and salvage.rows_read:
        return "There was no snapshot, so the part that could not be read is lost. The rest was kept."
    if spare is None:
        return "Nothing could be read and there was no snapshot, so history starts empty."
    taken = time.strftime("%d %b %Y %H:%M", time.localtime(spare.snapshot.taken))
    if salvage.rows_read:
        return (
            f"The part that could not be read was taken from the snapshot of {taken}, "
            "so later changes to that part may be lost. The rest was kept."
        )
    return f"Nothing could be read, so the snapshot of {taken} was restored. Later changes are lost."
