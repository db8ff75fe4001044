"""Owner-only files that are replaced whole or not at all, and locks on files."""

import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock


def touch_private(path: Path) -> None:
    # An existing file is never opened: closing any descriptor would drop this process's SQLite locks on it.
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch file that takes the place of `path` if the block succeeds."""
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    touch_private(scratch)
    try:
        yield scratch
        put_in_place(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def put_in_place(source: Path, target: Path) -> None:
    """Once this returns, not even a power cut undoes it, so what the file replaces may be deleted."""
    with source.open("rb+") as file:
        flush(file.fileno())
    move(source, target)
    flush_folder(target.parent)


def flush(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # On macOS, fsync leaves the data in the drive's own cache. Network drives refuse F_FULLFSYNC.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_folder(location: Path) -> None:
    # Windows cannot open a folder, and some network drives cannot flush one.
    with suppress(OSError):
        folder = os.open(location, os.O_RDONLY)
        try:
            flush(folder)
        finally:
            os.close(folder)


def move(source: Path, target: Path, pauses: Sequence[float] = (0.02, 0.1, 0.5)) -> None:
    # Windows refuses while a reader or a virus scanner has either file open.
    for pause in pauses:
        try:
            os.replace(source, target)
            return
        except PermissionError:
            time.sleep(pause)
    os.replace(source, target)


def write_private(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8")


def stamp() -> str:
    return time.strftime("%Y%m%d-%H%M%S-") + os.urandom(2).hex()


def sqlite_uri(path: Path, options: str) -> str:
    uri = path.absolute().as_uri()
    if not uri.startswith("file:///"):
        # SQLite refuses a host in a URI, and takes a Windows share as a path that starts with two slashes.
        uri = "file:////" + uri.removeprefix("file://")
    return f"{uri}?{options}"


def file_lock(path: Path) -> "BaseFileLock":
    """An OS lock, which a killed process cannot leave behind."""
    from filelock import FileLock

    return FileLock(path.with_name(path.name + ".lock"), mode=0o600, thread_local=False)


class ReentrantLock:
    """Keeps out other threads and other processes. The thread that holds it may take it again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.among_threads = threading.RLock()
        # The file lock is made on first use, since most commands never need it and filelock is slow to import.
        self._among_processes: BaseFileLock | None = None

    @contextmanager
    def held(self, *, wait: bool = True) -> Iterator[None]:
        """Without `wait`, it raises TimeoutError if another process holds it."""
        with self.among_threads:
            if self._among_processes is None:
                self._among_processes = file_lock(self._path)
            with self._among_processes.acquire(blocking=wait):
                yield
