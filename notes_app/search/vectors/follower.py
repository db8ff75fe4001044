"""Applies SQLite's change sequence to a store."""

from dataclasses import dataclass

from notes_app.search.index.database import Space
from notes_app.search.vectors.store import VectorStore

BATCH = 1000


@dataclass
class Follower:
    store: VectorStore
    epoch: str
    seq: int = 0

    def step(self, space: Space) -> bool:
        """Applies one batch, and says whether there was one. Applying a batch twice does no harm."""
        with space.index.consistent():
            # After a change of model the log describes other vectors, and this store must not take them.
            if space.epoch != self.epoch:
                return False
            rows = space.index.rows(
                """SELECT seq, passage, vector FROM vector_log l LEFT JOIN vectors v ON v.digest = l.digest
                AND model = ?
                WHERE space = ? AND seq > ? ORDER BY seq LIMIT ?""",
                space.index.model,
                space.name,
                self.seq,
                BATCH,
            )
        if not rows:
            return False
        from notes_app.search.embedding.encoder import from_blobs

        if added := [row for row in rows if row["vector"]]:
            self.store.upsert([row["passage"] for row in added], from_blobs([row["vector"] for row in added]))
        if removed := [-row["passage"] for row in rows if row["passage"] < 0]:
            self.store.delete(removed)
        self.seq = rows[-1]["seq"]
        return True

    def catch_up(self, space: Space) -> None:
        while self.step(space):
            pass

    def is_near(self, space: Space, changes: int) -> bool:
        """Whether it lags so little that a search may wait for it."""
        sql = "SELECT 1 FROM vector_log WHERE space = ? AND seq > ? LIMIT 1 OFFSET ?"
        return self.epoch == space.epoch and not space.index.value(sql, space.name, self.seq, changes)
