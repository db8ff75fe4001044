"""Answers nearest-neighbour questions from whichever store is ready, and keeps the stores up to date."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from notes_app.core.errors import NotesError, Notify
from notes_app.search.index.database import Space
from notes_app.search.vectors.address import Address
from notes_app.search.vectors.chroma_guard import ChromaGuard
from notes_app.search.vectors.follower import Follower
from notes_app.search.vectors.remote import Remote
from notes_app.storage.database import IN_LIST, as_list
from notes_app.storage.settings import SettingsFile

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Vectors

# Up to here, loading and scanning the vectors is quicker than starting Chroma for a single command.
OPEN_CHROMA_ABOVE = 30_000
# A search waits for a store to apply this many changes, and otherwise scans.
CHANGES_WORTH_WAITING_FOR = 200
# A filter that leaves fewer passages than this is scanned straight from SQLite.
SMALL_SELECTION = 3000
_STORED = f"FROM vector_log l JOIN vectors v ON v.digest = l.digest AND model = ? WHERE passage {IN_LIST}"
T = TypeVar("T")


class VectorRouter:
    def __init__(self, folder: Path, settings: SettingsFile, notify: Notify, *, may_own_chroma: bool) -> None:
        self._folder, self._settings, self._notify = folder, settings, notify
        self._may_own_chroma = may_own_chroma
        self._embedded: ChromaGuard | None = None
        self._chroma_lock = threading.RLock()
        self._remote: Remote | None = None
        self._remote_lock = threading.Lock()
        self._scans: dict[str, Follower] = {}
        self._scan_lock = threading.Lock()

    @property
    def remote(self) -> Remote | None:
        settings = self._settings.current
        url = settings.active_store.strip()
        with self._remote_lock:
            if url != (self._remote.address.url if self._remote else ""):
                if self._remote:
                    self._remote.close()
                self._remote = Remote(Address.parse(url), self._folder.parent, self._notify) if url else None
                if self._remote and (label := self._remote.address.label) not in settings.known_servers:
                    self._notify(f"Vectors and the text of memories now go to the server {label}.")
                    self._settings.update(known_servers=[*settings.known_servers, label])
            return self._remote

    def _with_chroma(self, work: Callable[[ChromaGuard], T]) -> T | None:
        """None if another process owns Chroma, or it failed."""
        if not self._may_own_chroma:
            return None
        with self._chroma_lock:
            stores = self._embedded = self._embedded or ChromaGuard(self._folder / "chroma", self._notify)
            if not stores.acquire():
                return None
            try:
                return work(stores)
            except (KeyboardInterrupt, SystemExit, NotesError):
                raise
            except BaseException as error:
                # A Rust panic is no Exception.
                stores.give_up(error)
                return None

    def sync(self, space: Space, *, keep_open: bool = False, proceed: Callable[[], bool] = lambda: True) -> None:
        if remote := self.remote:
            remote.attempt(lambda server: remote.catch_up(server, space))
            return

        def step(stores: ChromaGuard) -> bool:
            if not (keep_open and space.head) and stores.is_current_on_disk(space):
                return False
            with stores.inside():
                return stores.follower(space).step(space)

        # The lock is let go between batches, so that a search never waits for a rebuild.
        while proceed() and self._with_chroma(step):
            pass

    def search(self, space: Space, vector: "Vectors", limit: int, among: Sequence[int] | None) -> list[int]:
        if among is not None and len(among) <= SMALL_SELECTION:
            return _best_of(space, vector, limit, among)
        remote = self.remote
        found = self._ask_server(remote, space, vector, limit, among) if remote else None
        if not remote and among is None:
            found = self._ask_chroma(space, vector, limit)
        with self._scan_lock:
            if found is not None:
                self._scans.pop(space.slug, None)
                return found
            from notes_app.search.vectors.exact import ExactStore

            scan = self._scans.get(space.slug)
            if scan is None or scan.epoch != space.epoch:
                scan = self._scans[space.slug] = Follower(ExactStore(space.count()), space.epoch)
            scan.catch_up(space)
            return scan.store.search(vector, limit, among)

    def _ask_server(
        self, remote: Remote, space: Space, vector: "Vectors", limit: int, among: Sequence[int] | None
    ) -> list[int] | None:
        if not remote.lock.acquire(timeout=0.05):
            return None
        try:
            return remote.attempt(lambda server: remote.catch_up(server, space).store.search(vector, limit, among))
        finally:
            remote.lock.release()

    def _ask_chroma(self, space: Space, vector: "Vectors", limit: int) -> list[int] | None:
        def ask(stores: ChromaGuard) -> list[int] | None:
            if not stores.opened(space) and not stores.is_current_on_disk(space):
                return None
            with stores.inside():
                follower = stores.opened(space) or stores.follower(space)
                if not follower.is_near(space, CHANGES_WORTH_WAITING_FOR):
                    return None
                follower.catch_up(space)
                return follower.store.search(vector, limit)

        is_open = self._embedded and self._embedded.opened(space)
        if not is_open and (space.slug in self._scans or space.count() <= OPEN_CHROMA_ABOVE):
            return None
        if not self._chroma_lock.acquire(timeout=0.05):
            return None
        try:
            return self._with_chroma(ask)
        finally:
            self._chroma_lock.release()

    def describe(self, spaces: Sequence[Space]) -> tuple[str, int]:
        """The store in use, and how many vectors it holds by its own count."""

        def count_in_chroma(stores: ChromaGuard) -> int:
            with stores.inside():
                return sum(stores.follower(space).store.count() for space in spaces if space.head)

        for space in spaces:
            self.sync(space)
        if remote := self.remote:
            name = {"chroma": "chroma-server"}.get(remote.address.product, remote.address.product)
            held = remote.attempt(lambda server: sum(remote.catch_up(server, space).store.count() for space in spaces))
        else:
            name, held = "chroma", self._with_chroma(count_in_chroma)
        return (name, held) if held is not None else ("exact", sum(space.vector_count() for space in spaces))

    def forgive_chroma(self) -> None:
        with self._chroma_lock:
            if self._may_own_chroma:
                self._embedded = self._embedded or ChromaGuard(self._folder / "chroma", self._notify)
                self._embedded.forgive()

    def close(self) -> None:
        if self._remote:
            self._remote.close()
        with self._chroma_lock:
            if self._embedded:
                self._embedded.close()
            self._may_own_chroma = False


def cosines(space: Space, vectors: Sequence["Vectors"], passages: Sequence[int]) -> dict[int, list[float]]:
    """Exact, from SQLite, so that scores never depend on which store found a passage."""
    import numpy as np

    from notes_app.search.embedding.encoder import from_blobs

    rows = space.index.rows(f"SELECT passage, vector {_STORED}", space.index.model, as_list(passages))
    if not rows or len(rows[0][1]) != 2 * len(vectors[0]):
        return {}
    return dict(
        zip(
            (row[0] for row in rows), (from_blobs([row[1] for row in rows]) @ np.stack(vectors).T).tolist(), strict=True
        )
    )


def stored_tokens(space: Space, passages: Sequence[int]) -> dict[int, bytes]:
    rows = space.index.rows(f"SELECT passage, tokens {_STORED}", space.index.model, as_list(passages))
    return {row[0]: row[1] for row in rows}


def _best_of(space: Space, vector: "Vectors", limit: int, among: Sequence[int]) -> list[int]:
    scores = cosines(space, [vector], among)
    return sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
