"""What the user database's `meta` table says about the file's own past."""

import os

from notes_app.storage.database import Database

# A new identity tells the search index that it followed some other database.
IDENTITY = "identity"
# Each restore renews this value, which tells a repair that earlier snapshots are of another history.
LAST_RESTORE = "last restore"
# A repaired database holds the name under which the damaged file is to be kept.
SET_ASIDE_AS = "set aside as"
_NOTICE_PREFIX = "notice "


def renew(database: Database, key: str) -> None:
    database.set_meta(key, os.urandom(8).hex())


def add_notice(database: Database, text: str) -> None:
    """A notice waits in the database, so that neither a kill nor an unattended run keeps it from the user."""
    database.set_meta(_NOTICE_PREFIX + os.urandom(4).hex(), text)


def notices(database: Database) -> list[str]:
    return database.column("SELECT value FROM meta WHERE key GLOB ? ORDER BY rowid", f"{_NOTICE_PREFIX}*")


def drop_notices(database: Database) -> None:
    for text in notices(database):
        database.run("DELETE FROM meta WHERE key GLOB ? AND value = ?", f"{_NOTICE_PREFIX}*", text)
