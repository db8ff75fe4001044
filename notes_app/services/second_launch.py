"""Only one window may be open on a data folder. A second launch leaves a file that asks it to come forward."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from notes_app.core.errors import NotesError

if TYPE_CHECKING:
    from filelock import BaseFileLock

LOCK_ATTEMPTS = 300
LOCK_ATTEMPT_SECONDS = 0.1
REQUEST_CHECK_SECONDS = 0.15


class AlreadyOpen(Exception):
    """Another window has the data folder, and has come forward."""


class Request(NamedTuple):
    """Where the window is to come forward. With neither a note nor a question, it stays where it is."""

    # A label.
    note: str = ""
    line: int = 1
    # What to put into the box of a new conversation.
    question: str | None = None


class WindowLock:
    def __init__(self, data_folder: Path) -> None:
        self._data_folder = data_folder
        self._request_file = data_folder / "window.raise"
        self._details_file = data_folder / "window.open"
        self._lock: BaseFileLock | None = None

    def take(self) -> None:
        """Its holder either comes forward, which raises `AlreadyOpen`, or is closing and will let go."""
        from notes_app.storage.files import file_lock

        self._lock = file_lock(self._data_folder / "window")
        if _acquired(self._lock):
            return
        self._request_file.touch(0o600)
        for _ in range(LOCK_ATTEMPTS):
            if _acquired(self._lock):
                return
            if not self._request_file.exists():
                raise AlreadyOpen
        raise NotesError("Notes Assistant is open already, but does not answer. End it, and start it again.")

    def leave(self, request: Request) -> None:
        """For the window that is open, or else the next."""
        from notes_app.storage.files import write_private

        write_private(self._details_file, json.dumps(request))

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    def answer_second_launches(self, come_forward: Callable[[Request], object], stop: threading.Event) -> None:
        """Blocks until `stop` is set."""
        # A request that is there already is this launch's own, from waiting for a window that was closing.
        self._request_file.unlink(missing_ok=True)
        if self._details_file.exists():
            come_forward(self._take_request())
        while not stop.wait(REQUEST_CHECK_SECONDS):
            if self._request_file.exists():
                self._request_file.unlink(missing_ok=True)
                come_forward(self._take_request())

    def _take_request(self) -> Request:
        request = Request()
        with suppress(OSError, ValueError, TypeError):
            request = Request(*json.loads(self._details_file.read_bytes()))
        self._details_file.unlink(missing_ok=True)
        return request


def _acquired(lock: "BaseFileLock") -> bool:
    try:
        lock.acquire(timeout=LOCK_ATTEMPT_SECONDS)
    except TimeoutError:
        return False
    return True
