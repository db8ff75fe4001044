"""Qdrant: a server, or with a path and no host its client's local mode."""

import ssl
import uuid
from collections.abc import Sequence

from qdrant_client import QdrantClient, models

from notes_app.indexing.embedding.encoder import Vectors
from notes_app.indexing.vectors.address import Address
from notes_app.indexing.vectors.store import RECORD_VECTOR, batches

# This many vectors, as JSON, stay well within Qdrant's limit on the size of a request.
BATCH = 1000


def _create(client: QdrantClient, name: str, size: int) -> None:
    if not client.collection_exists(name):
        client.create_collection(name, models.VectorParams(size=size, distance=models.Distance.DOT))


class QdrantStore:
    def __init__(self, client: QdrantClient, name: str) -> None:
        self._client = client
        self._name = name

    def upsert(self, ids: Sequence[int], vectors: Vectors) -> None:
        for batch in batches(len(ids), BATCH):
            _create(self._client, self._name, vectors.shape[1])
            self._client.upsert(self._name, models.Batch(ids=list(ids[batch]), vectors=vectors[batch].tolist()))

    def delete(self, ids: Sequence[int]) -> None:
        if ids and self._client.collection_exists(self._name):
            self._client.delete(self._name, _only(ids))

    def search(self, vector: Vectors, limit: int, among: Sequence[int] | None = None) -> list[int]:
        if among is not None and len(among) == 0:
            return []
        if not self._client.collection_exists(self._name):
            return []
        only = None if among is None else _only(among)
        found = self._client.query_points(
            self._name, vector.tolist(), query_filter=only, limit=limit, with_payload=False
        )
        return [int(point.id) for point in found.points]

    def count(self) -> int:
        if not self._client.collection_exists(self._name):
            return 0
        return int(self._client.count(self._name).count)


def _only(ids: Sequence[int]) -> models.Filter:
    return models.Filter(must=[models.HasIdCondition(has_id=list(ids))])


def _record_point(id_: str, record: str) -> models.PointStruct:
    # Qdrant takes only numbers and UUIDs as ids, so the record's own id goes into the payload.
    point_id = str(uuid.uuid5(uuid.NAMESPACE_OID, id_))
    return models.PointStruct(id=point_id, vector=RECORD_VECTOR, payload={"id": id_, "record": record})


class QdrantServer:
    def __init__(self, address: Address) -> None:
        if not address.host:
            self._client = QdrantClient(path=address.folder, force_disable_check_same_thread=True)
            return
        trust = {"verify": ssl.create_default_context(cafile=address.certificate)} if address.certificate else {}
        self._client = QdrantClient(
            url=address.http_url,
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
        _create(self._client, group, len(RECORD_VECTOR))
        records: dict[str, str] = {}
        offset = None
        while True:
            points, offset = self._client.scroll(group, limit=BATCH, offset=offset)
            records.update((point.payload["id"], point.payload["record"]) for point in points)
            if offset is None:
                return records

    def put_records(self, group: str, records: dict[str, str]) -> None:
        _create(self._client, group, len(RECORD_VECTOR))
        points = [_record_point(id_, record) for id_, record in records.items()]
        for batch in batches(len(points), BATCH):
            self._client.upsert(group, points[batch])

    def close(self) -> None:
        self._client.close()
