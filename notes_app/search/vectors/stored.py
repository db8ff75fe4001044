"""Reads passages' vectors and tokens straight from SQLite."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from notes_app.search.index.space import Space
from notes_app.storage.database import IN_LIST, as_list

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Vectors

_OF_PASSAGES = f"FROM vector_log l JOIN vectors v ON v.digest = l.digest AND model = ? WHERE passage {IN_LIST}"


def cosines(space: Space, vectors: Sequence["Vectors"], passages: Sequence[int]) -> dict[int, list[float]]:
    """Each passage's cosine with each of the vectors. Exact, so scores never depend on which store found it."""
    import numpy as np

    from notes_app.search.embedding.encoder import from_blobs

    rows = space.index.rows(f"SELECT passage, vector {_OF_PASSAGES}", space.index.model, as_list(passages))
    if not rows:
        return {}
    stored = from_blobs([row["vector"] for row in rows])
    # The model may have changed since the query was encoded.
    if stored.shape[1] != len(vectors[0]):
        return {}
    table = (stored @ np.stack(vectors).T).tolist()
    return {row["passage"]: values for row, values in zip(rows, table, strict=True)}


def stored_tokens(space: Space, passages: Sequence[int]) -> dict[int, bytes]:
    rows = space.index.rows(f"SELECT passage, tokens {_OF_PASSAGES}", space.index.model, as_list(passages))
    return {row["passage"]: row["tokens"] for row in rows}


def nearest_among(space: Space, vector: "Vectors", limit: int, among: Sequence[int]) -> list[int]:
    found = cosines(space, [vector], among)
    return sorted(found, key=lambda passage: found[passage], reverse=True)[:limit]
