"""The stores side by side on generated vectors: load, search, filtered search, and recall against the exact scan."""

import argparse
import json
import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from notes_app.indexing.embedding.encoder import unit
from notes_app.indexing.vectors.address import Address
from notes_app.indexing.vectors.chroma import EmbeddedChroma
from notes_app.indexing.vectors.exact import ExactStore
from notes_app.indexing.vectors.remote import connect
from notes_app.indexing.vectors.store import BATCH
from tests.support.vector_servers import chroma_server, postgres_server

DIMENSIONS, LATENT, QUERIES = 384, 32, 30
STORES = ["exact", "chroma", "chroma-server", "postgresql", "qdrant-local"]


def generated(count):
    """Topics in a low-dimensional space plus noise, as sentence vectors roughly are."""
    random = np.random.default_rng(1)
    topics = random.normal(size=(500, LATENT))[random.integers(500, size=count)]
    spread = (topics + 0.7 * random.normal(size=(count, LATENT))).astype(np.float32)
    vectors = unit(spread @ random.normal(size=(LATENT, DIMENSIONS)).astype(np.float32))
    return unit(vectors + 0.02 * random.standard_normal(vectors.shape, np.float32))


def open_store(name, scratch, stack):
    if name == "exact":
        return ExactStore()
    if name == "chroma":
        return stack.enter_context(closing(EmbeddedChroma(scratch)))
    servers = {"chroma-server": lambda: chroma_server(scratch), "postgresql": postgres_server}
    url = stack.enter_context(servers[name]()) if name in servers else f"qdrant://{scratch}"
    return stack.enter_context(closing(connect(Address.parse(url)))).store("benchmark")


def measure(store, vectors, queries):
    start = time.perf_counter()
    for at in range(0, len(vectors), BATCH):
        store.upsert(list(range(at, min(at + BATCH, len(vectors)))), vectors[at : at + BATCH])
    # PostgreSQL builds its index at the first search.
    store.search(queries[0], 10)
    figures = {"load_s": round(time.perf_counter() - start, 1)}
    for label, among in (("", None), ("filtered_", list(range(0, len(vectors), 20)))):
        seconds, recalls, ids = [], [], np.array(among or range(len(vectors)))
        for query in queries:
            start = time.perf_counter()
            found = store.search(query, 10, among)
            seconds.append(time.perf_counter() - start)
            recalls.append(len(set(found) & set(ids[np.argsort(-(vectors @ query)[ids])[:10]].tolist())) / 10)
        figures |= {
            f"{label}search_ms": round(statistics.median(seconds) * 1000, 1),
            f"{label}recall": round(statistics.mean(recalls), 3),
        }
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=int, default=100_000)
    parser.add_argument("--stores", nargs="+", default=STORES, choices=STORES)
    arguments = parser.parse_args()
    data = generated(arguments.vectors + QUERIES)
    for store_name in arguments.stores:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as resources:
            result = measure(open_store(store_name, Path(folder), resources), data[QUERIES:], data[:QUERIES])
            print(json.dumps({"store": store_name, **result}), flush=True)
