"""Qdrant: a server, or with a path and no host its client's local mode."""

import ssl
import uuid
from collections.abc import Sequence

from qdrant_client import QdrantClient, models

from notes_app.search.embedding.encoder import Vectors
from notes_app.search.vectors.address import Address

BATCH = 1000


def _create(client: QdrantClient, name: str, size: int) -> None:
    if not client.collection_exists(name):
        client.create_collection(name, models.VectorParams(size=size, distance=models.Distance.DOT))


class QdrantStore:
    def __init__(self, client: QdrantClient, name: str) -> None:
        self._client, self._name = client, name

    def upsert(self, ids: Sequence[int], vectors: Vectors) -> None:
        for start in range(0, len(ids), BATCH):
            _create(self._client, self._name, vectors.shape[1])
            batch = models.Batch(ids=list(ids[start : start + BATCH]), vectors=vectors[start : start + BATCH].tolist())
            self._client.upsert(self._name, batch)

    def delete(self, ids: Sequence[int]) -> None:
        if ids and self._client.collection_exists(self._name):
            self._client.delete(self._name, _only(ids))

    def search(self, vector: Vectors, limit: int, among: Sequence[int] | None = None) -> list[int]:
        if (among is not None and not among) or not self._client.collection_exists(self._name):
            return []
        only = None if among is None else _only(among)
        found = self._client.query_points(
            self._name, vector.tolist(), query_filter=only, limit=limit, with_payload=False
        )
        return [int(point.id) for point in found.points]

    def count(self) -> int:
        return int(self._client.count(self._name).count) if self._client.collection_exists(self._name) else 0


def _only(ids: Sequence[int]) -> models.Filter:
    return models.Filter(must=[models.HasIdCondition(has_id=list(ids))])


class QdrantServer:
    def __init__(self, address: Address) -> None:
        if not address.host:
            self._client = QdrantClient(path=address.path, force_disable_check_same_thread=True)
            return
        trust = {"verify": ssl.create_default_context(cafile=address.certificate)} if address.certificate else {}
        self._client = QdrantClient(
            host=address.host,
            port=address.port or 6333,
            https=address.secure,
            api_key=address.token or None,
            timeout=address.TIMEOUT_SECONDS,
            check_compatibility=False,
            **trust,
        )

    def store(self, name: str) -> QdrantStore:
        return QdrantStore(self._client, name)

    def store_names(self) -> list[str]:
        return [collection.name for collection in self._client.get_collections().collections]

    def drop(self, name: str) -> None:
        self._client.delete_collection(name)

    def records(self, group: str) -> dict[str, str]:
        _create(self._client, group, 1)
        records: dict[str, str] = {}
        offset = None
        while True:
            points, offset = self._client.scroll(group, limit=BATCH, offset=offset)
            records.update((point.payload["id"], point.payload["record"]) for point in points)
            if offset is None:
                return records

    def put_records(self, group: str, records: dict[str, str]) -> None:
        _create(self._client, group, 1)
        points = [
            models.PointStruct(
                id=str(uuid.uuid5(uuid.NAMESPACE_OID, id_)), vector=[1.0], payload={"id": id_, "record": record}
            )
            for id_, record in records.items()
        ]
        for start in range(0, len(points), BATCH):
            self._client.upsert(group, points[start : start + BATCH])

    def close(self) -> None:
        self._client.close()
