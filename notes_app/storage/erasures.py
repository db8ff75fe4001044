"""What has been forgotten or deleted in the user database, but may still stand in the index or a snapshot.

Each is recorded in the commit that forgets it, and struck off when no copy is left. So any run can finish it.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from typing import Literal

from notes_app.storage.database import Database

_PREFIX = "to erase "


@dataclass(frozen=True)
class Erasure:
    kind: Literal["memory", "conversation", "change"]
    profile: str
    id: str

    @property
    def meta_key(self) -> str:
        return _PREFIX + json.dumps(astuple(self))


# Forgets these things in a copy of the user database that was made before they were forgotten.
ForgetAgain = Callable[[Database, Sequence[Erasure]], None]


def record_erasure(database: Database, erasure: Erasure) -> None:
    database.set_meta(erasure.meta_key, 1)


def unfinished_erasures(database: Database) -> list[Erasure]:
    keys = database.column("SELECT key FROM meta WHERE key GLOB ?", f"{_PREFIX}*")
    return [Erasure(*json.loads(key.removeprefix(_PREFIX))) for key in keys]


def strike_off(database: Database, erasures: Iterable[Erasure]) -> None:
    with database.write():
        for erasure in erasures:
            database.run("DELETE FROM meta WHERE key = ?", erasure.meta_key)
