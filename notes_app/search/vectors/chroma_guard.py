"""Keeps the in-process Chroma from losing vectors or taking the app down.

Two processes in one Chroma folder lose data, and a damaged folder can crash whoever opens it. So one
process owns it, and it is opened only if its files are exactly as they were at a clean close.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from notes_app.core.errors import Notify
from notes_app.core.log import report
from notes_app.search.index.space import Space
from notes_app.search.vectors.chroma import EmbeddedChroma
from notes_app.search.vectors.chroma_spare_room import blank_spare_room
from notes_app.search.vectors.chroma_state import ChromaState, StoreRecord, checksums
from notes_app.search.vectors.follower import Follower
from notes_app.storage.files import file_lock, touch_private

# After crashes in a row, Chroma is left alone for 1, 4, 16 and then 64 starts of the app.
REST_GROWTH = 4
LONGEST_REST_STARTS = 64


@dataclass(frozen=True)
class _OpenStore:
    store: EmbeddedChroma
    follower: Follower
    folder: Path


class ChromaGuard:
    """Not thread-safe: `LocalChroma` owns it, and calls it under its lock.

    Between processes, Chroma's folders and state.json belong to whoever holds `_ownership`, a file lock.
    """

    def __init__(self, root: Path, notify: Notify) -> None:
        self._root = root
        self._notify = notify
        self._ownership = file_lock(root)
        self._inside_mark = root / "inside"
        self._open: dict[str, _OpenStore] = {}
        self._state = ChromaState()
        self._resting = False

    def acquire(self) -> bool:
        """Whether this process may use Chroma now."""
        if self._resting:
            return False
        if self._ownership.is_locked:
            return True
        try:
            self._ownership.acquire(blocking=False)
        except TimeoutError:
            return False
        self._root.mkdir(mode=0o700, exist_ok=True)
        self._review_last_run()
        return not self._resting

    def _review_last_run(self) -> None:
        self._state = ChromaState.read(self._root)
        if self._inside_mark.exists():
            self._state.rest = min(REST_GROWTH**self._state.crashes, LONGEST_REST_STARTS)
            self._state.crashes += 1
        if self._state.rest:
            self._state.rest -= 1
            self._state.write(self._root)
            self._inside_mark.unlink(missing_ok=True)
            self._rest("The app stopped inside Chroma, so for now search uses the exact scan. Nothing is lost.")

    def _rest(self, notice: str) -> None:
        self._resting = True
        self._ownership.release()
        self._notify(notice)

    def forgive(self) -> None:
        """A rebuild gives Chroma another chance at once."""
        self._resting = False
        self.acquire()
        if self._resting:
            # The review of the last run has just begun a rest, and let go of the lock.
            self._resting = False
            self._ownership.acquire()
        if self._ownership.is_locked:
            self._state.crashes = 0
            self._state.rest = 0
            self._state.write(self._root)

    @contextmanager
    def inside(self) -> Iterator[None]:
        """Marks the time spent in Chroma, so that the next start can tell that it crashed there."""
        touch_private(self._inside_mark)
        try:
            yield
            for open_store in self._open.values():
                blank_spare_room(open_store.folder)
        finally:
            self._inside_mark.unlink(missing_ok=True)

    def opened(self, space: Space) -> Follower | None:
        open_store = self._open.get(space.slug)
        return open_store.follower if open_store else None

    def is_current_on_disk(self, space: Space) -> bool:
        """True if the store is closed and there is nothing to do, which saves importing Chroma."""
        if space.slug in self._open:
            return False
        record = self._state.stores.get(space.slug)
        if record is None:
            return not space.head
        is_in_step = record.epoch == space.epoch and record.seq >= space.head
        return is_in_step and self._is_intact(record)

    def _is_intact(self, record: StoreRecord) -> bool:
        return record.files == checksums(self._root / record.folder)

    def follower(self, space: Space) -> Follower:
        """Opens the space's store, or an empty one if that cannot be trusted."""
        epoch = space.epoch
        current = self.opened(space)
        if current and current.epoch == epoch:
            return current
        self._close_one(space.slug)
        record = self._trusted_record(space.slug, epoch) or self._start_afresh(space.slug, epoch)
        # Until a clean close lists its files again, the folder is not to be trusted.
        record.files = None
        self._state.stores[space.slug] = record
        self._state.write(self._root)
        folder = self._root / record.folder
        folder.mkdir(mode=0o700, exist_ok=True)
        store = EmbeddedChroma(folder)
        follower = Follower(store, epoch, record.seq)
        self._open[space.slug] = _OpenStore(store, follower, folder)
        return follower

    def _trusted_record(self, slug: str, epoch: str) -> StoreRecord | None:
        record = self._state.stores.get(slug)
        if record is None or record.epoch != epoch:
            return None
        if not self._is_intact(record):
            cause = "was damaged" if record.files else "was not closed cleanly"
            self._notify(f"Chroma's index {cause} and is being rebuilt from the stored vectors.")
            return None
        return record

    def _start_afresh(self, slug: str, epoch: str) -> StoreRecord:
        for outdated in self._root.glob(f"{slug}-*"):
            shutil.rmtree(outdated, ignore_errors=True)
        # A new name, since an old folder may not have let itself be deleted.
        return StoreRecord(epoch, seq=0, folder=f"{slug}-{os.urandom(4).hex()}")

    def give_up(self, error: BaseException) -> None:
        report(error)
        for open_store in self._open.values():
            with suppress(BaseException):
                open_store.store.close()
        self._open.clear()
        self._rest("Chroma failed, so search uses the exact scan until the next start. Nothing is lost.")

    def _close_one(self, slug: str) -> None:
        open_store = self._open.pop(slug, None)
        if open_store is None:
            return
        open_store.store.close()
        blank_spare_room(open_store.folder)
        # Chroma makes its files readable by everyone.
        for file in open_store.folder.rglob("*"):
            file.chmod(0o700 if file.is_dir() else 0o600)
        record = self._state.stores[slug]
        record.seq = open_store.follower.seq
        record.files = checksums(open_store.folder)
        self._state.crashes = 0
        self._state.write(self._root)

    def close(self) -> None:
        try:
            if self._open:
                with self.inside():
                    for slug in list(self._open):
                        self._close_one(slug)
        finally:
            self._ownership.release()
