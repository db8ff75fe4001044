"""The exact scan: the fallback for every other store, and the oracle in their tests."""

from collections.abc import Sequence

import numpy as np

from notes_app.indexing.embedding.encoder import Vectors

# Room to spare makes copying rare, and rows that are never written take no memory.
GROWTH = 1.5


class ExactStore:
    """A matrix whose first rows are the vectors, with no gaps."""

    def __init__(self, expected: int = 0) -> None:
        self._expected = expected
        self._matrix: Vectors = np.empty((0, 0), np.float32)
        self._id_in_row: list[int] = []
        self._row_of_id: dict[int, int] = {}

    def upsert(self, ids: Sequence[int], vectors: Vectors) -> None:
        if len(ids) == 0:
            return
        self._make_room(self.count() + len(ids), dimensions=vectors.shape[1])
        for id_ in ids:
            if id_ not in self._row_of_id:
                self._row_of_id[id_] = len(self._id_in_row)
                self._id_in_row.append(id_)
        self._matrix[self._rows(ids)] = vectors

    def _make_room(self, rows: int, dimensions: int) -> None:
        if rows <= len(self._matrix):
            return
        grown = np.empty((int(max(rows, self._expected) * GROWTH), dimensions), np.float32)
        if used := self.count():
            grown[:used] = self._matrix[:used]
        self._matrix = grown

    def _rows(self, ids: Sequence[int]) -> list[int]:
        return [self._row_of_id[id_] for id_ in ids]

    def delete(self, ids: Sequence[int]) -> None:
        for id_ in ids:
            gap = self._row_of_id.pop(id_, None)
            if gap is None:
                continue
            # The last vector moves into the gap.
            last_id = self._id_in_row.pop()
            if last_id != id_:
                self._matrix[gap] = self._matrix[self._row_of_id[last_id]]
                self._id_in_row[gap] = last_id
                self._row_of_id[last_id] = gap

    def search(self, vector: Vectors, limit: int, among: Sequence[int] | None = None) -> list[int]:
        ids = self._id_in_row if among is None else [id_ for id_ in among if id_ in self._row_of_id]
        if not ids:
            return []
        cosines = self._matrix[: self.count()] @ vector
        if among is not None:
            cosines = cosines[self._rows(ids)]
        return [ids[place] for place in _places_of_highest(cosines, limit)]

    def count(self) -> int:
        return len(self._id_in_row)


def _places_of_highest(values: Vectors, limit: int) -> list[int]:
    """Returns the indexes of the highest values, highest first. Only the values within the limit are sorted."""
    places = np.argpartition(-values, limit)[:limit] if limit < len(values) else np.arange(len(values))
    in_order: list[int] = places[np.argsort(-values[places])].tolist()
    return in_order
