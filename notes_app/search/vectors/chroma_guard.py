"""Keeps the in-process Chroma from losing vectors or taking the app down.

Two processes in one Chroma folder lose data, and a damaged folder can crash whoever opens it. So one
process owns it, and it is opened only if its files are exactly as they were at a clean close.
"""

import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from notes_app.core.errors import Notify
from notes_app.core.log import report
from notes_app.search.index.database import Space
from notes_app.search.vectors.chroma import EmbeddedChroma
from notes_app.search.vectors.follower import Follower
from notes_app.storage.files import file_lock, touch_private, write_private

LONGEST_REST_STARTS = 64


class ChromaGuard:
    """Not thread-safe: the caller holds a lock."""

    def __init__(self, root: Path, notify: Notify) -> None:
        self._root, self._notify = root, notify
        self._lock = file_lock(root)
        self._inside_mark = root / "inside"
        self._open: dict[str, tuple[Follower, EmbeddedChroma, Path]] = {}
        self._state: dict[str, Any] = {}
        self._resting = False

    def acquire(self) -> bool:
        if not self._lock.is_locked and not self._resting:
            try:
                self._lock.acquire(blocking=False)
            except TimeoutError:
                return False
            self._root.mkdir(mode=0o700, exist_ok=True)
            self._review_last_run()
        return not self._resting

    def _review_last_run(self) -> None:
        self._state = {"stores": {}, "crashes": 0, "rest": 0}
        with suppress(OSError, ValueError, TypeError):
            self._state.update(json.loads((self._root / "state.json").read_bytes()))
        if self._inside_mark.exists():
            # A repeated crash earns a longer rest each time.
            self._state["rest"] = min(4 ** self._state["crashes"], LONGEST_REST_STARTS)
            self._state["crashes"] += 1
        if self._state["rest"]:
            self._state["rest"] -= 1
            self._save()
            self._inside_mark.unlink(missing_ok=True)
            self._rest("The app stopped inside Chroma, so for now search uses the exact scan. Nothing is lost.")

    def _rest(self, notice: str) -> None:
        self._resting = True
        self._lock.release()
        self._notify(notice)

    def forgive(self) -> None:
        """A rebuild gives Chroma another chance at once."""
        self._resting = False
        if not self.acquire() and self._resting:
            self._resting = False
            self._lock.acquire()
        if self._lock.is_locked:
            self._state.update(crashes=0, rest=0)
            self._save()

    def _save(self) -> None:
        write_private(self._root / "state.json", json.dumps(self._state))

    @contextmanager
    def inside(self) -> Iterator[None]:
        """Marks the time spent in Chroma, so that the next start can tell that it crashed there."""
        touch_private(self._inside_mark)
        try:
            yield
        finally:
            self._inside_mark.unlink(missing_ok=True)

    def opened(self, space: Space) -> Follower | None:
        return self._open[space.slug][0] if space.slug in self._open else None

    def is_current_on_disk(self, space: Space) -> bool:
        """True if there is nothing to do, which saves importing Chroma."""
        record = self._state["stores"].get(space.slug)
        if space.slug in self._open:
            return False
        if record is None:
            return not space.head
        in_step = record["epoch"] == space.epoch and record["seq"] >= space.head
        return bool(in_step and record["files"] == _checksums(self._root / record["folder"]))

    def follower(self, space: Space) -> Follower:
        epoch = space.epoch
        if (current := self.opened(space)) and current.epoch == epoch:
            return current
        self._close_one(space.slug)
        record = self._state["stores"].get(space.slug)
        if record and record["epoch"] != epoch:
            record = None
        elif record and record["files"] != _checksums(self._root / record["folder"]):
            cause = "was damaged" if record["files"] else "was not closed cleanly"
            self._notify(f"Chroma's index {cause} and is being rebuilt from the stored vectors.")
            record = None
        if record is None:
            for outdated in self._root.glob(f"{space.slug}-*"):
                shutil.rmtree(outdated, ignore_errors=True)
            record = {"epoch": epoch, "seq": 0, "folder": f"{space.slug}-{os.urandom(4).hex()}"}
        # Until a clean close lists its files again, the folder is not to be trusted.
        self._state["stores"][space.slug] = {**record, "files": None}
        self._save()
        folder = self._root / record["folder"]
        folder.mkdir(mode=0o700, exist_ok=True)
        store = EmbeddedChroma(folder)
        self._open[space.slug] = (Follower(store, epoch, record["seq"]), store, folder)
        return self._open[space.slug][0]

    def give_up(self, error: BaseException) -> None:
        report(error)
        for _, store, _ in self._open.values():
            with suppress(BaseException):
                store.close()
        self._open.clear()
        self._rest("Chroma failed, so search uses the exact scan until the next start. Nothing is lost.")

    def _close_one(self, slug: str) -> None:
        if slug in self._open:
            follower, store, folder = self._open.pop(slug)
            store.close()
            for file in folder.rglob("*"):
                file.chmod(0o700 if file.is_dir() else 0o600)
            self._state["stores"][slug].update(seq=follower.seq, files=_checksums(folder))
            self._state["crashes"] = 0
            self._save()

    def close(self) -> None:
        try:
            if self._open:
                with self.inside():
                    for slug in list(self._open):
                        self._close_one(slug)
        finally:
            self._lock.release()


def _checksums(folder: Path) -> dict[str, int]:
    sums = {}
    for file in filter(Path.is_file, folder.rglob("*")):
        checksum = 0
        with file.open("rb") as stream:
            while block := stream.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
        sums[file.relative_to(folder).as_posix()] = checksum
    return sums
