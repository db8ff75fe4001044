"""The supervisor of the child processes that parse files, run models and draw pictures.

A few kilobytes can keep a parser busy for minutes, and only a process can be stopped. So a hang, a crash or a flood of
memory costs one request. The parent writes a list of requests as a line of JSON, and the child answers each with a line
that holds a `result`, a `problem` or an `os_error`.
"""

import atexit
import base64
import gc
import io
import json
import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

from notes_app.core.child_processes import lines_from, lower_own_priority, start_child, stop_child
from notes_app.core.errors import NotesError
from notes_app.formats.note import Unreadable

# What a pipe holds on Windows, less a line end.
_PIPE_BYTES = 4094
_SETUP_SECONDS = 120
_STOP_CHECK_SECONDS = 0.05
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


@dataclass(frozen=True)
class Work:
    """A kind of work for a child: a function of this package, as "module:function", and its limits.

    The function is given a request, and returns a dataclass or what JSON can hold. It raises Unreadable for a bad file.
    """

    function: str
    # The limit for one request.
    seconds: float
    # The limit is on address space, of which a model's threads reserve much that they never use.
    memory_bytes: int = 2_000_000_000
    # Such a child may import numpy, and runs at a low priority.
    runs_a_model: bool = False
    # A function that a new child calls first, to load a model. Its failure is not blamed on any file.
    setup: str = ""
    # Starting a child takes far longer than parsing a note, so an idle one may be kept for the next supervisor.
    keeps_a_spare: bool = False


class PageRequest(NamedTuple):
    """A request for one page of a file."""

    # Its ending gives the file's format.
    name: str
    # Counted from 1.
    page: int
    location: str = ""
    # The bytes in base64, in place of a location, so that a private conversation's files never reach the disk.
    data: str = ""
    # Text to mark on a page of a PDF.
    quote: str = ""
    # What an earlier version of a slow reader made of the page. The new version may let it stand.
    earlier_text: str = ""

    @classmethod
    def of(cls, name: str, content: Path | bytes, page: int) -> "PageRequest":
        if isinstance(content, Path):
            return cls(name, page, location=str(content))
        return cls(name, page, data=base64.b64encode(content).decode())

    def open(self) -> BinaryIO:
        return open(self.location, "rb") if self.location else io.BytesIO(base64.b64decode(self.data))


# A string is the location of a whole file.
Request = str | PageRequest


class ChildStopped(Unreadable):
    """The child was too slow, or died."""


class Supervisor:
    """Serves one thread. Its child starts with the first request, serves many, and is replaced when it dies."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._child: _Child | None = None
        self._child_has_grown = False
        # The requests whose replies have not been taken yet, in the order in which those will come.
        self._pending: deque[Request] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        may_be_kept = self._work.keeps_a_spare and not self._child_has_grown and not self._pending
        if may_be_kept and self._child and _spares.setdefault(self._work, self._child) is self._child:
            self._child = None
        self._stop_child()

    def read(self, request: Request, *, is_heavy: bool = False, stopped: threading.Event | None = None) -> Any:
        """Returns the work's result. Unreadable and OSError are the file's fault, and any other NotesError is not.

        A heavy request leaves the child holding much memory, so that it is not kept as a spare.
        Setting `stopped` ends the child.
        """
        self._child_has_grown |= is_heavy
        try:
            child = self._child
            if child is None or not self._pending or self._pending[0] != request:
                child = self._send([request])
            reply = child.next_reply(self._work.seconds, stopped)
        except BaseException:
            # Even after Ctrl+C, since the child may be busy for long.
            self._stop_child()
            raise
        self._pending.popleft()
        if "os_error" in reply:
            raise OSError(*reply["os_error"])
        if "problem" in reply:
            raise Unreadable(reply["problem"])
        return reply["result"]

    def read_ahead(self, requests: Sequence[Request]) -> None:
        """Has the child start on these requests, so that `read` waits less if it is called for them in this order."""
        ends = accumulate(len(json.dumps(request) + ", ") for request in requests)
        if fitting := [request for request, end in zip(requests, ends, strict=True) if end < _PIPE_BYTES]:
            self._send(fitting)

    def _send(self, requests: Sequence[Request]) -> "_Child":
        # The replies that the child still owes would be taken for the new ones.
        if self._pending:
            self._stop_child()
        if self._child is None:
            self._child = _take_spare(self._work)
        if self._child is None:
            self._child = _Child(self._work)
            if self._work.setup:
                self._child.wait_for_setup()
        self._pending.extend(requests)
        self._child.send(requests)
        return self._child

    def _stop_child(self) -> None:
        self._pending.clear()
        if self._child is not None:
            self._child.stop()
            self._child = None


class _Child:
    def __init__(self, work: Work) -> None:
        self.process = start_child("work", json.dumps(astuple(work)))
        # An empty line says that the child has ended.
        self._replies: queue.SimpleQueue[str] = queue.SimpleQueue()
        # Windows cannot wait on a pipe with a time limit, so a thread waits on it.
        threading.Thread(target=self._collect_replies, name="child's replies", daemon=True).start()

    def wait_for_setup(self) -> None:
        try:
            problem = self.next_reply(_SETUP_SECONDS).get("problem")
        except ChildStopped:
            problem = "Some files cannot be read, since the models for them did not load. Install the app again."
        if problem:
            raise NotesError(problem)

    def send(self, requests: Sequence[Request]) -> None:
        """Writing has no time limit, so the child must owe no reply."""
        # If the child has ended, the next reply says so.
        with suppress(OSError, ValueError):
            print(json.dumps(requests), file=self.process.stdin, flush=True)

    def next_reply(self, seconds: float, stopped: threading.Event | None = None) -> Any:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if stopped and stopped.is_set():
                raise NotesError("The user stopped it.")
            try:
                return json.loads(self._replies.get(timeout=min(left, _STOP_CHECK_SECONDS) if stopped else left))
            except queue.Empty:
                continue
            except ValueError:
                raise ChildStopped("damaged: it crashed the reader") from None
        raise ChildStopped(f"took longer to read than the limit of {seconds:g} seconds")

    def stop(self) -> None:
        stop_child(self.process)

    def _collect_replies(self) -> None:
        with suppress(OSError):
            for line in lines_from(self.process):
                self._replies.put(line)
        self._replies.put("")


# Threads share this without a lock, since `pop` and `setdefault` each change it in one step.
_spares: dict[Work, _Child] = {}


def _take_spare(work: Work) -> _Child | None:
    child = _spares.pop(work, None)
    if child and child.process.poll() is not None:
        child.stop()
        return None
    return child


@atexit.register
def stop_spare_child() -> None:
    for work in list(_spares):
        if child := _spares.pop(work, None):
            child.stop()


def imported(name: str) -> Any:
    """Returns the function that is named as "module:function". The module is in this package, or has its full name."""
    module, _, function = name.partition(":")
    return getattr(import_module(module if module.startswith("notes_app.") else f"{__package__}.{module}"), function)


def serve(work_as_json: str) -> None:
    """The child's side. It ends when the parent closes its input."""
    work = Work(*json.loads(work_as_json))
    # What a library prints must not get among the replies.
    parent, sys.stdout = sys.stdout, sys.stderr
    if work.runs_a_model:
        lower_own_priority()
    else:
        # The threads of numpy would reserve most of the capped address space, and Pillow and the parsers do without.
        sys.modules["numpy"] = None  # type: ignore[assignment]
        # A large table is millions of small objects, and looking for cycles among them took a quarter of the time.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    function = imported(work.function)
    _limit_memory(work.memory_bytes)
    if work.setup:
        print(json.dumps(_set_up(work)), file=parent, flush=True)
    for line in sys.stdin:
        for value in json.loads(line):
            request = value if isinstance(value, str) else PageRequest(*value)
            print(json.dumps(_reply(work, function, request), default=_as_json), file=parent, flush=True)


def _limit_memory(most_bytes: int) -> None:
    with suppress(ValueError, OSError):
        if sys.platform == "win32":
            from notes_app.core import windows

            windows.limit_own_memory(most_bytes)
        else:
            import resource

            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))


def _set_up(work: Work) -> dict[str, Any]:
    try:
        imported(work.setup)()
    except NotesError as error:
        return {"problem": str(error)}
    return {}


def _reply(work: Work, function: Callable[[Request], object], request: Request) -> dict[str, Any]:
    try:
        return {"result": function(request)}
    except Unreadable as error:
        return {"problem": str(error)}
    except MemoryError:
        return {"problem": f"needs more memory than the limit of {work.memory_bytes // 10**9} GB"}
    except Exception as error:
        # Parsers raise OSError for bad content too. Only one that names a file is the system's.
        if isinstance(error, OSError) and error.filename:
            return {"os_error": (error.errno, error.strerror)}
        ending = (request if isinstance(request, str) else request.name).rpartition(".")[2]
        return {"problem": f"a damaged {ending.upper()} file ({type(error).__name__})"}


def _as_json(value: Any) -> object:
    """Bytes go in base64, and a dataclass as its fields. `asdict` would first copy all of a large note."""
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return {field.name: getattr(value, field.name) for field in fields(value)}
