"""The exact scan: the fallback for every other store, and the oracle in their tests."""

from collections.abc import Sequence

import numpy as np

from notes_app.search.embedding.encoder import Vectors


class ExactStore:
    def __init__(self, expected: int = 0) -> None:
        self._expected = expected
        self._matrix: Vectors = np.empty((0, 0), np.float32)
        self._ids: list[int] = []
        self._rows: dict[int, int] = {}

    def upsert(self, ids: Sequence[int], vectors: Vectors) -> None:
        if not len(ids):
            return
        used = len(self._ids)
        if used + len(ids) > len(self._matrix):
            # Rows that are never written take no memory.
            grown = np.empty((max(used + len(ids), self._expected) * 3 // 2, vectors.shape[1]), np.float32)
            if used:
                grown[:used] = self._matrix[:used]
            self._matrix = grown
        for id_ in ids:
            if id_ not in self._rows:
                self._rows[id_] = len(self._ids)
                self._ids.append(id_)
        self._matrix[[self._rows[id_] for id_ in ids]] = vectors

    def delete(self, ids: Sequence[int]) -> None:
        for id_ in ids:
            if (row := self._rows.pop(id_, None)) is not None:
                last = self._ids.pop()
                if last != id_:
                    self._ids[row], self._rows[last] = last, row
                    self._matrix[row] = self._matrix[len(self._ids)]

    def search(self, vector: Vectors, limit: int, among: Sequence[int] | None = None) -> list[int]:
        ids = self._ids if among is None else [id_ for id_ in among if id_ in self._rows]
        if not ids:
            return []
        cosines = self._matrix[: len(self._ids)] @ vector
        if among is not None:
            cosines = cosines[[self._rows[id_] for id_ in ids]]
        best = np.argpartition(-cosines, limit)[:limit] if limit < len(ids) else np.arange(len(ids))
        return [ids[row] for row in best[np.argsort(-cosines[best])].tolist()]

    def count(self) -> int:
        return len(self._ids)
