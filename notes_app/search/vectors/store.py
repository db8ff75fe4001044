"""What every vector store and every vector server must do."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Vectors

# A search waits this long for a store that another thread is using, and then scans.
BUSY_WAIT_SECONDS = 0.05
# Chroma and Qdrant keep nothing without a vector, so each record is given this one.
RECORD_VECTOR = [1.0]


def batches(count: int, size: int) -> Iterator[slice]:
    """Slices that cut so many items into requests of a size that a store accepts."""
    for start in range(0, count, size):
        yield slice(start, start + size)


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
