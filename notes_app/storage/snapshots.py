"""The checked copies of the user database that a repair falls back on."""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.storage.database import Database
from notes_app.storage.files import replacing

KEEP_NEWEST = 3
KEEP_DAYS = 5
BEFORE_MIGRATION = "before-migration"
_NAME = re.compile(r"(?P<serial>\d+)-at-(?P<seconds>\d+)-(?P<label>.+)\.db")
_FIRST_RELEASE_NAME = re.compile(r"(?P<microseconds>\d+)-(?P<label>.+-(?P<change>\d+))\.db")


@dataclass(frozen=True, order=True)
class Snapshot:
    """A later snapshot compares as greater. The clock has no say in that, since it may have been wrong."""

    serial: int
    # The first release gave no serials, so its snapshots go by the last change that they hold.
    change: int
    taken: float
    label: str
    path: Path

    @classmethod
    def at(cls, path: Path) -> "Snapshot | None":
        if name := _NAME.fullmatch(path.name):
            return cls(int(name["serial"]), 0, int(name["seconds"]), name["label"], path)
        if name := _FIRST_RELEASE_NAME.fullmatch(path.name):
            return cls(0, int(name["change"]), int(name["microseconds"]) / 1e6, name["label"], path)
        return None


class Snapshots:
    """Whoever takes or deletes one holds the user database's lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def newest_first(self) -> list[Snapshot]:
        return sorted(filter(None, map(Snapshot.at, self._folder.glob("*.db"))), reverse=True)

    def newest(self) -> Snapshot | None:
        return next(iter(self.newest_first()), None)

    def take(self, database: Database, label: str) -> None:
        """A snapshot gets its name only once it has been checked. A damaged database raises DamagedDatabase."""
        newest = self.newest()
        serial = newest.serial + 1 if newest else 1
        with replacing(self._folder / f"{serial:06}-at-{int(time.time())}-{label}.db") as scratch:
            database.copy_to(scratch)

    def thin_out(self) -> None:
        routine = [snapshot for snapshot in self.newest_first() if not snapshot.label.startswith(BEFORE_MIGRATION)]
        last_of_day: dict[tuple[int, ...], Snapshot] = {}
        for snapshot in routine:
            last_of_day.setdefault(time.localtime(snapshot.taken)[:3], snapshot)
        kept = routine[:KEEP_NEWEST] + list(last_of_day.values())[:KEEP_DAYS]
        for snapshot in routine:
            if snapshot not in kept:
                # A snapshot that another program has open is deleted at a later time.
                with suppress(PermissionError):
                    snapshot.path.unlink(missing_ok=True)

    def replace_all(self, database: Database, label: str) -> None:
        outdated = self.newest_first()
        self.take(database, label)
        held = [snapshot.path for snapshot in outdated if not _erased(snapshot.path)]
        if held:
            raise NotesError(f"{held[0]} is read-only, or another program has it open.")


def _erased(file: Path) -> bool:
    try:
        file.unlink(missing_ok=True)
    except PermissionError:
        # Windows deletes no file that is open elsewhere, but most programs let it be emptied.
        try:
            os.truncate(file, 0)
        except OSError:
            return False
    return True
