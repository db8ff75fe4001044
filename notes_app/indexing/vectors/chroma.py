"""Chroma, in this process or as a server."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from notes_app.indexing.vectors.address import Address
from notes_app.indexing.vectors.store import RECORD_VECTOR, batches

if TYPE_CHECKING:
    from notes_app.indexing.embedding.encoder import Vectors

# Chroma refuses a request with many more vectors than this, or a filter with many more ids.
BATCH = 2000
FILTER_BATCH = 10_000
# For unit vectors the inner product is the cosine. The `ef_` settings are how many candidates Chroma weighs.
_INDEX = {"hnsw": {"space": "ip", "ef_construction": 100, "ef_search": 150}}


def _settings() -> Any:
    import chromadb

    logging.getLogger("chromadb").setLevel(logging.CRITICAL)
    # Chroma would read a .env from the working directory, and CHROMA_* meant for other tools.
    defaults = {
        name: spec.default for name, spec in chromadb.Settings.model_fields.items() if name.startswith("chroma_")
    }
    return chromadb.Settings(**{**defaults, "_env_file": None, "anonymized_telemetry": False})


def _as_text(ids: Sequence[int]) -> list[str]:
    return [str(id_) for id_ in ids]


class ChromaStore:
    def __init__(self, client: Any, name: str) -> None:
        self._collection = client.get_or_create_collection(name, configuration=_INDEX, embedding_function=None)

    def upsert(self, ids: Sequence[int], vectors: "Vectors") -> None:
        for batch in batches(len(ids), BATCH):
            self._collection.upsert(_as_text(ids[batch]), vectors[batch])

    def delete(self, ids: Sequence[int]) -> None:
        for batch in batches(len(ids), BATCH):
            self._collection.delete(_as_text(ids[batch]))

    def search(self, vector: "Vectors", limit: int, among: Sequence[int] | None = None) -> list[int]:
        if among is None:
            found = self._collection.query([vector], n_results=limit, include=[])
            return [int(id_) for id_ in found["ids"][0]]
        distances: dict[str, float] = {}
        for batch in batches(len(among), FILTER_BATCH):
            distances |= self._nearest_among(vector, limit, among[batch])
        nearest_first = sorted(distances, key=lambda id_: (distances[id_], id_))
        return [int(id_) for id_ in nearest_first[:limit]]

    def _nearest_among(self, vector: "Vectors", limit: int, among: Sequence[int]) -> dict[str, float]:
        # A query fails on an id that the collection lacks.
        held = self._collection.get(_as_text(among), include=[])["ids"]
        if not held:
            return {}
        found = self._collection.query([vector], ids=held, n_results=limit, include=["distances"])
        return dict(zip(found["ids"][0], found["distances"][0], strict=True))

    def count(self) -> int:
        return int(self._collection.count())


class EmbeddedChroma(ChromaStore):
    """Only the process that holds the file lock may open a folder: see `ChromaGuard` in local_chroma.py."""

    def __init__(self, folder: Path) -> None:
        import chromadb

        if sys.platform == "win32":
            from notes_app.core import windows

            # Without this, Chroma silently writes no index under a folder such as C:\Users\Jürgen.
            windows.take_narrow_paths_as_utf8()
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
        self._client = chromadb.HttpClient(address.http_url, address.http_port, address.secure, headers, settings)
        # Chroma's client has no timeout setting, and would wait for ever on a server that stalls.
        self._client._server._session.timeout = address.TIMEOUT_SECONDS  # noqa: SLF001

    def store(self, name: str) -> ChromaStore:
        return ChromaStore(self._client, name)

    def store_names(self) -> list[str]:
        return [collection.name for collection in self._client.list_collections()]

    def drop(self, name: str) -> None:
        self._client.delete_collection(name)

    def records(self, group: str) -> dict[str, str]:
        collection = self._client.get_or_create_collection(group, embedding_function=None)
        records: dict[str, str] = {}
        offset = 0
        while True:
            page = collection.get(include=["metadatas"], limit=BATCH, offset=offset)
            for id_, metadata in zip(page["ids"], page["metadatas"], strict=True):
                records[id_] = metadata["record"]
            if len(page["ids"]) < BATCH:
                return records
            offset += BATCH

    def put_records(self, group: str, records: dict[str, str]) -> None:
        collection = self._client.get_or_create_collection(group, embedding_function=None)
        ids = list(records)
        vectors = [RECORD_VECTOR for _ in ids]
        metadatas = [{"record": records[id_]} for id_ in ids]
        for batch in batches(len(ids), BATCH):
            collection.upsert(ids[batch], vectors[batch], metadatas[batch])

    def close(self) -> None:
        self._client.close()
