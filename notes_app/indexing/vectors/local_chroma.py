"""The in-process Chroma, and the guard that keeps it from losing vectors or crashing the app.

Two processes in one Chroma folder lose data, and a damaged folder can crash whoever opens it. So one process owns the
folders, and opens one only if its files are exactly as they were at a clean close.
"""

import json
import os
import shutil
import struct
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from notes_app.core.errors import NotesError, Notify
from notes_app.core.log import report
from notes_app.indexing.space import Space
from notes_app.indexing.vectors.chroma import EmbeddedChroma
from notes_app.indexing.vectors.store import BUSY_WAIT_SECONDS, Follower
from notes_app.storage.files import file_lock, touch_private, write_private

if TYPE_CHECKING:
    from notes_app.indexing.embedding.encoder import Vectors

# header.bin opens with a version, an offset and the capacity; then the number of vectors, and the bytes for each.
_COUNT_AND_SIZE = struct.Struct("<20xQQ")
_BYTES_PER_LENGTH = 4

STATE_FILE = "state.json"
_BLOCK_BYTES = 1 << 20

# After crashes in a row, Chroma is left alone for 1, 4, 16 and then 64 starts of the app.
REST_GROWTH = 4
LONGEST_REST_STARTS = 64

# A search waits for Chroma to apply this many changes, and otherwise scans.
CHANGES_WORTH_WAITING_FOR = 200
T = TypeVar("T")


@dataclass
class StoreRecord:
    epoch: str
    # The last change of the index that the store has applied.
    seq: int
    folder: str
    # The checksum of each file at a clean close. None while the store is open, and so after a crash.
    files: dict[str, int] | None = None


@dataclass
class ChromaState:
    """The content of state.json: what each store held at its last clean close, and Chroma's recent crashes."""

    # The key is the slug of the store's space.
    stores: dict[str, StoreRecord] = field(default_factory=dict)
    # Crashes inside Chroma since it was last closed cleanly.
    crashes: int = 0
    # How many more starts of the app will not use Chroma.
    rest: int = 0

    @classmethod
    def read(cls, root: Path) -> "ChromaState":
        """A missing or damaged file vouches for no store, so all are rebuilt."""
        try:
            stored = json.loads((root / STATE_FILE).read_bytes())
            stores = {slug: StoreRecord(**record) for slug, record in stored["stores"].items()}
            return cls(stores, crashes=stored["crashes"], rest=stored["rest"])
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return cls()

    def write(self, root: Path) -> None:
        write_private(root / STATE_FILE, json.dumps(asdict(self)))


@dataclass(frozen=True)
class _OpenStore:
    store: EmbeddedChroma
    follower: Follower
    folder: Path


class ChromaGuard:
    """Opens, checks and closes the stores. It is not thread-safe: `LocalChroma` calls it under its lock.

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
            self._rest(
                "The app stopped in the middle of a search task, so for now search may be slower. Nothing is lost."
            )

    def _rest(self, notice: str) -> None:
        self._resting = True
        self._ownership.release()
        self._notify(notice)

    def forgive(self) -> None:
        """Clears the record of crashes, so that a rebuild uses Chroma again at once."""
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
        """Whether the store is closed, intact and up to date. Knowing that saves importing Chroma."""
        if space.slug in self._open:
            return False
        record = self._state.stores.get(space.slug)
        if record is None:
            return not space.head
        is_in_step = record.epoch == space.epoch and record.seq >= space.head
        return is_in_step and self._is_intact(record)

    def _is_intact(self, record: StoreRecord) -> bool:
        return record.files == _checksums(self._root / record.folder)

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
            self._notify(f"Some search data {cause} and is being rebuilt. Nothing is lost.")
            return None
        return record

    def _start_afresh(self, slug: str, epoch: str) -> StoreRecord:
        for outdated in self._root.glob(f"{slug}-*"):
            shutil.rmtree(outdated, ignore_errors=True)
        # The folder gets a new name, since an old folder may not have let itself be deleted.
        return StoreRecord(epoch, seq=0, folder=f"{slug}-{os.urandom(4).hex()}")

    def give_up(self, error: BaseException) -> None:
        report(error)
        for open_store in self._open.values():
            with suppress(BaseException):
                open_store.store.close()
        self._open.clear()
        self._rest("A part of the search failed, so it may be slower until the next start. Nothing is lost.")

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
        record.files = _checksums(open_store.folder)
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


class LocalChroma:
    """Owns the `ChromaGuard`, and with it every open store. Any thread may call it, and `_lock` guards them."""

    def __init__(self, root: Path, notify: Notify, *, may_own: bool) -> None:
        self._root = root
        self._notify = notify
        self._lock = threading.RLock()
        self._may_own = may_own
        self._guard: ChromaGuard | None = None

    def is_open(self, space: Space) -> bool:
        """The answer is only a hint, so the call does not wait for the lock."""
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
        """Returns None if Chroma is busy, far behind or unavailable."""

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
            # A thread that is still at work must not open Chroma again.
            self._may_own = False

    def _made_guard(self) -> ChromaGuard:
        """The guard is made on first use, since most commands can do without importing its file lock."""
        if self._guard is None:
            self._guard = ChromaGuard(self._root, self._notify)
        return self._guard

    def _attempt(self, work: Callable[[ChromaGuard], T]) -> T | None:
        """Returns None if another process owns Chroma, or Chroma failed."""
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


def blank_spare_room(folder: Path) -> None:
    """Zeroes the unused room in Chroma's files. Call it only while Chroma is not at work in the folder.

    Chroma writes a new index's room for vectors to disk without clearing it first. So the file gets whatever lay in
    that part of this process's memory, which can be a note, a forgotten memory or the API key.
    """
    for header in folder.glob("*/header.bin"):
        count, bytes_per_vector = _COUNT_AND_SIZE.unpack_from(header.read_bytes())
        _blank_from(header.with_name("data_level0.bin"), count * bytes_per_vector)
        _blank_from(header.with_name("length.bin"), count * _BYTES_PER_LENGTH)


def _blank_from(path: Path, start: int) -> None:
    with path.open("r+b") as file:
        file.seek(start)
        spare = file.read()
        blank = bytes(len(spare))
        if spare != blank:
            file.seek(start)
            file.write(blank)


def _checksums(folder: Path) -> dict[str, int]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): _checksum(file) for file in files}


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum
