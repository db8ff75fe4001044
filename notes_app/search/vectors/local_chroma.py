"""The in-process Chroma, as the threads of this process share it."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from notes_app.core.errors import NotesError, Notify
from notes_app.search.index.space import Space
from notes_app.search.vectors.chroma_guard import ChromaGuard
from notes_app.search.vectors.store import BUSY_WAIT_SECONDS

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Vectors

# A search waits for Chroma to apply this many changes, and otherwise scans.
CHANGES_WORTH_WAITING_FOR = 200
T = TypeVar("T")


class LocalChroma:
    """Owns the `ChromaGuard`, and with it every open store. Any thread may call it, and `_lock` guards them."""

    def __init__(self, root: Path, notify: Notify, *, may_own: bool) -> None:
        self._root = root
        self._notify = notify
        self._lock = threading.RLock()
        self._may_own = may_own
        self._guard: ChromaGuard | None = None

    def is_open(self, space: Space) -> bool:
        """Only a hint, so it does not wait for the lock."""
        return self._guard is not None and self._guard.opened(space) is not None

    def sync_batch(self, space: Space, *, keep_open: bool) -> bool:
        """Applies one batch of changes, and says whether there was one."""

        def step(guard: ChromaGuard) -> bool:
            wanted_open = keep_open and space.head > 0
            if not wanted_open and guard.is_current_on_disk(space):
                return False
            with guard.inside():
                return guard.follower(space).step(space)

        return bool(self._attempt(step))

    def search(self, space: Space, vector: "Vectors", limit: int) -> list[int] | None:
        """None if Chroma is busy, far behind or not to be had."""

        def ask(guard: ChromaGuard) -> list[int] | None:
            follower = guard.opened(space)
            if follower is None and not guard.is_current_on_disk(space):
                return None
            with guard.inside():
                if follower is None:
                    follower = guard.follower(space)
                if not follower.is_near(space, CHANGES_WORTH_WAITING_FOR):
                    return None
                follower.catch_up(space)
                return follower.store.search(vector, limit)

        if not self._lock.acquire(timeout=BUSY_WAIT_SECONDS):
            return None
        try:
            return self._attempt(ask)
        finally:
            self._lock.release()

    def count(self, spaces: Sequence[Space]) -> int | None:
        def count_vectors(guard: ChromaGuard) -> int:
            with guard.inside():
                return sum(guard.follower(space).store.count() for space in spaces if space.head)

        return self._attempt(count_vectors)

    def forgive(self) -> None:
        with self._lock:
            if self._may_own:
                self._made_guard().forgive()

    def close(self) -> None:
        with self._lock:
            if self._guard:
                self._guard.close()
            # A thread that is still at work must not open it again.
            self._may_own = False

    def _made_guard(self) -> ChromaGuard:
        """Made on first use, since most commands can do without importing its file lock."""
        if self._guard is None:
            self._guard = ChromaGuard(self._root, self._notify)
        return self._guard

    def _attempt(self, work: Callable[[ChromaGuard], T]) -> T | None:
        """None if another process owns Chroma, or it failed."""
        with self._lock:
            if not self._may_own:
                return None
            guard = self._made_guard()
            if not guard.acquire():
                return None
            try:
                return work(guard)
            except (KeyboardInterrupt, SystemExit, NotesError):
                raise
            except BaseException as error:
                # A Rust panic is no Exception.
                guard.give_up(error)
                return None
