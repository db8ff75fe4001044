"""Owner-only files that are replaced whole or not at all."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock


def touch_private(path: Path) -> None:
    # Never opens an existing file: closing any descriptor would drop this process's SQLite locks on it.
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        return


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch file that takes the place of `path` if the block succeeds."""
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    touch_private(scratch)
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        _replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def _replace(source: Path, target: Path) -> None:
    # Windows refuses while a reader or a virus scanner has the target open.
    for pause in (0.02, 0.1, 0.5):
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


def set_aside(path: Path) -> Path:
    """Moves a damaged file, and SQLite's companions of it, out of the way. Nothing is deleted."""
    target = path.with_name(f"{path.name}.damaged-{stamp()}")
    for suffix in ("", "-wal", "-shm"):
        companion = path.with_name(path.name + suffix)
        if companion.exists():
            companion.rename(target.with_name(target.name + suffix))
    return target


def file_lock(path: Path) -> "BaseFileLock":
    """An OS lock, which a killed process cannot leave behind."""
    from filelock import FileLock

    return FileLock(path.with_name(path.name + ".lock"), mode=0o600, thread_local=False)
