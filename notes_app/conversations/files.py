"""The bytes that belong to one conversation: its attachments, and the pictures that were sent.

They are in the database, so backups, snapshots, repair and deletion need to know nothing of them. Steps name them by
digest, which keeps a turn quick to load.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from notes_app.storage.database import Database


def digest_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Files:
    database: Database
    conversation: str

    def add(self, contents: Iterable[bytes]) -> None:
        """Adding what is there already mends it, if it was damaged."""
        for data in contents:
            digest = digest_of_bytes(data)
            if self.get(digest) is None:
                self.database.insert("files", "REPLACE", conversation=self.conversation, digest=digest, data=data)

    def get(self, digest: str) -> bytes | None:
        """None if damage to the database has cost it."""
        sql = "SELECT data FROM files WHERE conversation = ? AND digest = ?"
        data = self.database.value(sql, self.conversation, digest)
        return data if isinstance(data, bytes) and digest_of_bytes(data) == digest else None
