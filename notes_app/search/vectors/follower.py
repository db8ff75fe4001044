"""Applies SQLite's change sequence to a store."""

import sqlite3
from dataclasses import dataclass

from notes_app.search.index.space import Space
from notes_app.search.vectors.store import VectorStore

# A store is busy for the length of one batch, so this is also how long it can keep others waiting.
BATCH = 1000


@dataclass
class Follower:
    """Not thread-safe: it is guarded by the lock of whoever owns its store."""

    store: VectorStore
    epoch: str
    # The last change that the store has.
    seq: int = 0

    def step(self, space: Space) -> bool:
        """Applies one batch, and says whether there was one. Applying a batch twice does no harm."""
        changes = self._next_changes(space)
        if not changes:
            return False
        from notes_app.search.embedding.encoder import from_blobs

        added = [change for change in changes if change["vector"]]
        if added:
            vectors = from_blobs([change["vector"] for change in added])
            self.store.upsert([change["passage"] for change in added], vectors)
        # The log records a deletion as the passage's id negated.
        removed = [-change["passage"] for change in changes if change["passage"] < 0]
        if removed:
            self.store.delete(removed)
        self.seq = changes[-1]["seq"]
        return True

    def _next_changes(self, space: Space) -> list[sqlite3.Row]:
        with space.index.consistent():
            # After a change of model the log describes other vectors, and this store must not take them.
            if space.epoch != self.epoch:
                return []
            return space.index.rows(
                """SELECT seq, passage, vector
                FROM vector_log l LEFT JOIN vectors v ON v.digest = l.digest AND model = ?
                WHERE space = ? AND seq > ? ORDER BY seq LIMIT ?""",
                space.index.model,
                space.name,
                self.seq,
                BATCH,
            )

    def catch_up(self, space: Space) -> None:
        while self.step(space):
            pass

    def is_near(self, space: Space, changes: int) -> bool:
        """Whether it lags by no more than so many changes."""
        if self.epoch != space.epoch:
            return False
        one_more = "SELECT 1 FROM vector_log WHERE space = ? AND seq > ? LIMIT 1 OFFSET ?"
        return not space.index.value(one_more, space.name, self.seq, changes)
