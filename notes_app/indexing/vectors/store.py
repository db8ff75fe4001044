"""The interfaces of vector stores and servers, how a store follows SQLite's log, and exact cosines from SQLite."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from notes_app.indexing.space import Space
from notes_app.storage.database import IN_LIST, as_list

if TYPE_CHECKING:
    from notes_app.indexing.embedding.encoder import Vectors

# A search waits this long for a store that another thread is using, and then scans.
BUSY_WAIT_SECONDS = 0.05
# Chroma and Qdrant keep nothing without a vector, so each record is given this one.
RECORD_VECTOR = [1.0]

# A follower applies this many changes at a time. Its store is busy meanwhile, so the size bounds how long others wait.
BATCH = 1000


class VectorStore(Protocol):
    """Unit vectors by passage id, for one space and one model."""

    def upsert(self, ids: Sequence[int], vectors: "Vectors") -> None: ...

    def delete(self, ids: Sequence[int]) -> None: ...

    def search(self, vector: "Vectors", limit: int, among: Sequence[int] | None = None) -> list[int]:
        """The nearest ids, best first. `among` applies before the limit does."""

    def count(self) -> int: ...


class Server(Protocol):
    """A vector server: named stores, and the records through which machines share memories."""

    def store(self, name: str) -> VectorStore: ...

    def store_names(self) -> list[str]: ...

    def drop(self, name: str) -> None: ...

    def records(self, group: str) -> dict[str, str]: ...

    def put_records(self, group: str, records: dict[str, str]) -> None: ...

    def close(self) -> None: ...


@dataclass
class Follower:
    """Applies SQLite's log of vector changes to a store. It is not thread-safe: the store's owner holds a lock."""

    store: VectorStore
    epoch: str
    # The last change that the store has.
    seq: int = 0

    def step(self, space: Space) -> bool:
        """Applies one batch, and says whether there was one. Applying a batch twice does no harm."""
        changes = self._next_changes(space)
        if not changes:
            return False
        from notes_app.indexing.embedding.encoder import from_blobs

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
        """Whether the store lags behind the log by no more than `changes`."""
        if self.epoch != space.epoch:
            return False
        one_more = "SELECT 1 FROM vector_log WHERE space = ? AND seq > ? LIMIT 1 OFFSET ?"
        return not space.index.value(one_more, space.name, self.seq, changes)


class Compared(NamedTuple):
    passage: int
    # The exact cosine with each of the query's vectors, so that scores never depend on which store found the passage.
    cosines: list[float]
    tokens: bytes


def compare(space: Space, model: str, vectors: Sequence["Vectors"], passages: Sequence[int]) -> list[Compared]:
    """Compares the query with the vectors in SQLite. Passages with no vector of the fingerprint `model` are omitted."""
    import numpy as np

    from notes_app.indexing.embedding.encoder import from_blobs

    rows = space.index.rows(
        f"""SELECT passage, vector, tokens FROM vector_log l JOIN vectors v ON v.digest = l.digest AND model = ?
        WHERE passage {IN_LIST}""",
        model,
        as_list(passages),
    )
    if not rows:
        return []
    ids, blobs, tokens = zip(*rows, strict=True)
    stored = from_blobs(blobs)
    # The model may have changed since the query was encoded.
    if stored.shape[1] != len(vectors[0]):
        return []
    cosines = (stored @ np.stack(vectors).T).tolist()
    return list(map(Compared, ids, cosines, tokens))


def nearest_among(space: Space, vector: "Vectors", limit: int, among: Sequence[int]) -> list[int]:
    compared = compare(space, space.index.model, [vector], among)
    nearest_first = sorted(compared, key=lambda each: each.cosines, reverse=True)
    return [each.passage for each in nearest_first[:limit]]


def batches(count: int, size: int) -> Iterator[slice]:
    """Yields slices that cut `count` items into requests of a size that a store accepts."""
    for start in range(0, count, size):
        yield slice(start, start + size)
