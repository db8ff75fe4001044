"""What stays of things that were forgotten or deleted, so that they do not come back."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from notes_app.memory.memory import fingerprint
from notes_app.storage.database import IN_LIST, Database, as_list


@dataclass(frozen=True)
class Tombstone:
    """All that stays of a memory, here and on other machines."""

    time: float
    # Fingerprints of the wordings that extraction may not bring back, the last wording first.
    words: list[str] = field(default_factory=list)
    # Set if nothing was forgotten, and the memory was only a second copy of the memory with this id.
    merged_into: str | None = None


def import_key(origin: str, source_id: str, text: str) -> str:
    """Stands for one deleted message, so that another chat under the same name is not kept out with it."""
    return fingerprint(f"{origin}\0{source_id}\0{text}")


class Tombstones:
    """One profile's tombstones, of three kinds: of a memory, of a wording, and of an imported message."""

    def __init__(self, database: Database, profile: str) -> None:
        self._database = database
        self._profile = profile

    def of_memories(self) -> dict[str, Tombstone]:
        sql = "SELECT key, detail FROM tombstones WHERE profile = ? AND kind = 'memory'"
        return {id_: Tombstone(**json.loads(detail)) for id_, detail in self._database.rows(sql, self._profile)}

    def add_memory(self, id_: str, stone: Tombstone) -> None:
        self._add("memory", id_, json.dumps(asdict(stone)))

    def copies_merged_into(self, id_: str) -> list[str]:
        sql = """SELECT key FROM tombstones WHERE profile = ? AND kind = 'memory'
            AND json_extract(detail, '$.merged_into') = ?"""
        return self._database.column(sql, self._profile, id_)

    def add_wording(self, fingerprinted: str) -> None:
        self._add("words", fingerprinted)

    def has_wording(self, fingerprinted: str) -> bool:
        sql = "SELECT 1 FROM tombstones WHERE profile = ? AND kind = 'words' AND key = ?"
        return bool(self._database.value(sql, self._profile, fingerprinted))

    def add_import(self, key: str) -> None:
        self._add("import", key)

    def imports_among(self, keys: Iterable[str]) -> set[str]:
        sql = f"SELECT key FROM tombstones WHERE profile = ? AND kind = 'import' AND key {IN_LIST}"
        return set(self._database.column(sql, self._profile, as_list(keys)))

    def _add(self, kind: str, key: str, detail: str = "") -> None:
        self._database.insert("tombstones", "REPLACE", profile=self._profile, kind=kind, key=key, detail=detail)


def forgotten_memories(database: Database) -> list[str]:
    """The ids of forgotten memories in all profiles. A copy that was only merged away is not among them."""
    return database.column(
        "SELECT key FROM tombstones WHERE kind = 'memory' AND json_extract(detail, '$.merged_into') IS NULL"
    )
