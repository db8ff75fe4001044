"""One contract for every store, against exact arithmetic."""

import os
from contextlib import closing

import numpy as np
import pytest

from notes_app.indexing.embedding.encoder import unit
from notes_app.indexing.vectors import remote
from notes_app.indexing.vectors.address import Address
from notes_app.indexing.vectors.chroma import EmbeddedChroma
from notes_app.indexing.vectors.exact import ExactStore
from tests.support.machines import SERVERS


@pytest.fixture(params=["exact", "embedded", *SERVERS])
def store(request, tmp_path):
    if request.param == "exact":
        yield ExactStore()
    elif request.param == "embedded":
        with closing(EmbeddedChroma(tmp_path)) as embedded:
            yield embedded
    else:
        with closing(remote.connect(Address.parse(request.getfixturevalue(request.param)))) as server:
            yield server.store(f"test_{os.urandom(4).hex()}")


def test_the_store_contract(store):
    random, held = np.random.default_rng(1), {}
    queries = unit(random.normal(size=(5, 16)))

    def upsert(ids):
        vectors = unit(random.normal(size=(len(ids), 16)))
        store.upsert(ids, vectors)
        held.update(zip(ids, vectors, strict=True))

    def delete(ids):
        store.delete(ids)
        for id_ in ids:
            held.pop(id_, None)

    def check():
        assert store.count() == len(held)
        for query in queries:
            for among in (None, [], [3, 4, 150, 9999], list(range(0, 300, 7))):
                allowed = [id_ for id_ in held if among is None or id_ in among]
                assert store.search(query, 5, among) == sorted(allowed, key=lambda id_: -held[id_] @ query)[:5]

    steps = [
        (delete, [1]),
        (upsert, []),
        (upsert, range(1, 120)),
        (upsert, range(100, 160)),
        (delete, range(3, 200, 2)),
    ]
    for change, ids in [*steps, (delete, []), (upsert, [3]), (delete, range(2, 200))]:
        change(list(ids))
        check()


def test_postgresql_builds_its_index_without_shared_memory(postgresql):
    with closing(remote.connect(Address.parse(postgresql))) as server:
        assert server._connection.execute("SHOW max_parallel_maintenance_workers").fetchone() == ("0",)
