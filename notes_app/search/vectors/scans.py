"""Keeps a space's vectors in memory for the exact scan, for as long as no other store answers."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from notes_app.search.index.space import Space
from notes_app.search.vectors.follower import Follower

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Vectors


class Scans:
    """Owns an exact store for each space that has needed one. Any thread may call it, and `_lock` guards them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._followers: dict[str, Follower] = {}

    def is_loaded(self, space: Space) -> bool:
        """Only a hint, so it does not wait for the lock."""
        return space.slug in self._followers

    def search(self, space: Space, vector: "Vectors", limit: int, among: Sequence[int] | None) -> list[int]:
        from notes_app.search.vectors.exact import ExactStore

        with self._lock:
            follower = self._followers.get(space.slug)
            if follower is None or follower.epoch != space.epoch:
                follower = Follower(ExactStore(space.count()), space.epoch)
                self._followers[space.slug] = follower
            follower.catch_up(space)
            return follower.store.search(vector, limit, among)

    def unload(self, space: Space) -> None:
        with self._lock:
            self._followers.pop(space.slug, None)
