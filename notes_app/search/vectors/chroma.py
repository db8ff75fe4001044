"""Chroma, in this process or as a server."""

import logging
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from notes_app.search.vectors.address import Address

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Vectors

BATCH = 2000
_INDEX = {"hnsw": {"space": "ip", "ef_construction": 100, "ef_search": 150}}


def _settings() -> Any:
    import chromadb

    logging.getLogger("chromadb").setLevel(logging.CRITICAL)
    # Chroma would read a .env from the working directory, and CHROMA_* meant for other tools.
    defaults = {
        name: spec.default for name, spec in chromadb.Settings.model_fields.items() if name.startswith("chroma_")
    }
    return chromadb.Settings(**{**defaults, "_env_file": None, "anonymized_telemetry": False})


class ChromaStore:
    def __init__(self, client: Any, name: str) -> None:
        self._collection = client.get_or_create_collection(name, configuration=_INDEX, embedding_function=None)

    def upsert(self, ids: Sequence[int], vectors: "Vectors") -> None:
        for start in range(0, len(ids), BATCH):
            self._collection.upsert([str(id_) for id_ in ids[start : start + BATCH]], vectors[start : start + BATCH])

    def delete(self, ids: Sequence[int]) -> None:
        for start in range(0, len(ids), BATCH):
            self._collection.delete([str(id_) for id_ in ids[start : start + BATCH]])

    def search(self, vector: "Vectors", limit: int, among: Sequence[int] | None = None) -> list[int]:
        if among is None:
            return [int(id_) for id_ in self._collection.query([vector], n_results=limit, include=[])["ids"][0]]
        ranked: list[tuple[float, str]] = []
        for start in range(0, len(among), BATCH * 5):
            # A query fails on an id that the collection lacks.
            held = self._collection.get([str(id_) for id_ in among[start : start + BATCH * 5]], include=[])["ids"]
            if held:
                found = self._collection.query([vector], ids=held, n_results=limit, include=["distances"])
                ranked += zip(found["distances"][0], found["ids"][0], strict=True)
        return [int(id_) for _, id_ in sorted(ranked)[:limit]]

    def count(self) -> int:
        return int(self._collection.count())


class EmbeddedChroma(ChromaStore):
    """Only the holder of the lock may open one: see chroma_guard.py."""

    def __init__(self, folder: Path) -> None:
        import chromadb

        self._client = chromadb.PersistentClient(str(folder), _settings())
        super().__init__(self._client, "vectors")

    def close(self) -> None:
        self._client.close()


class ChromaServer:
    def __init__(self, address: Address) -> None:
        import chromadb

        headers = {"Authorization": address.authorization} if address.authorization else None
        settings = _settings()
        settings.chroma_server_ssl_verify = address.certificate or True
        self._client = chromadb.HttpClient(address.host, address.port or 8000, address.secure, headers, settings)
        # Chroma's client has no timeout setting, and would wait for ever on a server that stalls.
        self._client._server._session.timeout = address.TIMEOUT_SECONDS

    def store(self, name: str) -> ChromaStore:
        return ChromaStore(self._client, name)

    def store_names(self) -> list[str]:
        return [collection.name for collection in self._client.list_collections()]

    def drop(self, name: str) -> None:
        self._client.delete_collection(name)

    def records(self, group: str) -> dict[str, str]:
        collection = self._client.get_or_create_collection(group, embedding_function=None)
        records: dict[str, str] = {}
        for offset in count(0, BATCH):
            page = collection.get(include=["metadatas"], limit=BATCH, offset=offset)
            records.update(zip(page["ids"], (values["record"] for values in page["metadatas"]), strict=True))
            if len(page["ids"]) < BATCH:
                break
        return records

    def put_records(self, group: str, records: dict[str, str]) -> None:
        collection = self._client.get_or_create_collection(group, embedding_function=None)
        for start in range(0, len(records), BATCH):
            ids = list(records)[start : start + BATCH]
            collection.upsert(ids, [[1.0]] * len(ids), [{"record": records[id_]} for id_ in ids])

    def close(self) -> None:
        self._client.close()
