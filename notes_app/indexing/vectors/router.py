"""Answers nearest-neighbour questions from whichever store is ready, and keeps the stores up to date."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from notes_app.core.errors import Notify
from notes_app.indexing.space import Space
from notes_app.indexing.vectors.address import Address
from notes_app.indexing.vectors.local_chroma import LocalChroma
from notes_app.indexing.vectors.remote import Remote
from notes_app.indexing.vectors.store import Follower, nearest_among
from notes_app.storage.settings_file import SettingsFile

if TYPE_CHECKING:
    from notes_app.indexing.embedding.encoder import Vectors

# Up to this many passages, loading and scanning the vectors is quicker than starting Chroma for a search.
OPEN_CHROMA_ABOVE = 30_000
# A filter that leaves no more passages than this is scanned straight from SQLite.
SMALL_SELECTION = 3000


class StoreInUse(NamedTuple):
    name: str
    # The number of vectors that the store itself reports.
    vectors: int


class VectorRouter:
    """Any thread may call the router. It owns the choice of server, which `_remote_lock` guards.

    The three kinds of store (`Remote`, `LocalChroma` and `Scans`) each guard their own state.
    """

    def __init__(self, folder: Path, settings: SettingsFile, notify: Notify, *, may_own_chroma: bool) -> None:
        self._data_folder = folder.parent
        self._settings = settings
        self._notify = notify
        self._chroma = LocalChroma(folder / "chroma", notify, may_own=may_own_chroma)
        self._scans = Scans()
        self._remote_lock = threading.Lock()
        self._remote: Remote | None = None

    @property
    def remote(self) -> Remote | None:
        """The server that the settings name at this moment."""
        url = self._settings.current.active_store.strip()
        with self._remote_lock:
            url_in_use = self._remote.address.url if self._remote else ""
            if url != url_in_use:
                self._change_server(url)
            return self._remote

    def _change_server(self, url: str) -> None:
        if self._remote:
            self._remote.close()
        if not url:
            self._remote = None
            return
        address = Address.parse(url)
        self._remote = Remote(address, self._data_folder, self._notify)
        known = self._settings.current.known_servers
        if address.label not in known:
            self._notify(f"Vectors and the text of memories now go to the server {address.label}.")
            self._settings.update_unless_damaged(known_servers=[*known, address.label])

    def sync(self, space: Space, *, keep_open: bool = False, proceed: Callable[[], bool] = lambda: True) -> None:
        """Brings the store up to date. `keep_open` opens a large space's Chroma even if it is up to date."""
        if remote := self.remote:
            remote.sync(space)
            return
        keep_open = keep_open and space.count() > OPEN_CHROMA_ABOVE
        # Chroma is updated batch by batch, so that a search never waits for a rebuild.
        while proceed() and self._chroma.sync_batch(space, keep_open=keep_open):
            pass

    def search(self, space: Space, vector: "Vectors", limit: int, among: Sequence[int] | None) -> list[int]:
        if among is not None and len(among) <= SMALL_SELECTION:
            return nearest_among(space, vector, limit, among)
        found = self._ask_store(space, vector, limit, among)
        if found is None:
            return self._scans.search(space, vector, limit, among)
        self._scans.unload(space)
        return found

    def _ask_store(self, space: Space, vector: "Vectors", limit: int, among: Sequence[int] | None) -> list[int] | None:
        """Returns None if the store is busy, behind or down, or if the scan would be quicker."""
        if remote := self.remote:
            return remote.search(space, vector, limit, among)
        # Chroma filters more slowly than the scan.
        if among is None and self._is_chroma_worth_asking(space):
            return self._chroma.search(space, vector, limit)
        return None

    def _is_chroma_worth_asking(self, space: Space) -> bool:
        if self._chroma.is_open(space):
            return True
        return not self._scans.is_loaded(space) and space.count() > OPEN_CHROMA_ABOVE

    def describe(self, spaces: Sequence[Space]) -> StoreInUse:
        for space in spaces:
            self.sync(space)
        if remote := self.remote:
            product = remote.address.product
            name = "chroma-server" if product == "chroma" else product
            held = remote.count(spaces)
        else:
            name = "chroma"
            held = self._chroma.count(spaces)
        if held is None:
            return StoreInUse("exact", sum(space.vector_count() for space in spaces))
        return StoreInUse(name, held)

    def forgive_chroma(self) -> None:
        self._chroma.forgive()

    def close(self) -> None:
        with self._remote_lock:
            if self._remote:
                self._remote.close()
        self._chroma.close()


class Scans:
    """Keeps a space's vectors in memory for the exact scan while no other store answers. `_lock` guards them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._followers: dict[str, Follower] = {}

    def is_loaded(self, space: Space) -> bool:
        """The answer is only a hint, so the call does not wait for the lock."""
        return space.slug in self._followers

    def search(self, space: Space, vector: "Vectors", limit: int, among: Sequence[int] | None) -> list[int]:
        from notes_app.indexing.vectors.exact import ExactStore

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
