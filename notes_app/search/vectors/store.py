"""Nearest-neighbour stores. Each follows SQLite and never holds the only copy of anything."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Vectors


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
