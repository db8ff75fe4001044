"""Both ends of the talk with a child that reads files.

The parent writes a request as one line of JSON. The child answers with one line for each file in it: its fields, a
`problem`, or an `os_error`.
"""

import atexit
import gc
import json
import queue
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import partial
from itertools import accumulate
from typing import Any

from notes_app.core.child_processes import lines_from, start_child, stop_child
from notes_app.core.text import well_formed
from notes_app.formats.note import Entry, Heading, Note, PageName, Property, RowNumbers, Task, Unreadable

# MERGED child: Both ends of the talk with a child that reads files.
#
# The parent writes a request as one line of JSON. The child answers with one line for each file in it: its fields, a
# `problem`, or an `os_error`.


class ReaderStopped(Unreadable):
    """The child was too slow, or died."""


class Child:
    def __init__(self, job: str) -> None:
        self._process = start_child(job)
        # An empty line says that the child has ended.
        self._replies: queue.SimpleQueue[str] = queue.SimpleQueue()
        # Windows cannot wait on a pipe with a time limit, so a thread waits on it.
        threading.Thread(target=self._collect_replies, name="reader replies", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object, seconds: float) -> Any:
        self.send(request)
        return self.next_reply(seconds)

    def send(self, request: object) -> None:
        """Writing has no time limit, so the child must owe no reply, and the request must fit in a pipe."""
        # If the child has ended, the next reply says so.
        with suppress(OSError, ValueError):
            print(json.dumps(request), file=self._process.stdin, flush=True)

    def next_reply(self, seconds: float) -> Any:
        try:
            return json.loads(self._replies.get(timeout=seconds))
        except queue.Empty:
            raise ReaderStopped(f"took longer to read than the limit of {seconds:g} seconds") from None
        except ValueError:
            raise ReaderStopped("damaged: it crashed the reader") from None

    def stop(self) -> None:
        stop_child(self._process)

    def _collect_replies(self) -> None:
        with suppress(OSError):
            for line in lines_from(self._process):
                self._replies.put(line)
        self._replies.put("")


def raise_any_failure(reply: dict[str, Any]) -> None:
    if "os_error" in reply:
        raise OSError(*reply["os_error"])
    if "problem" in reply:
        raise Unreadable(reply["problem"])


def limit_memory(most_bytes: int) -> None:
    with suppress(ValueError, OSError):
        if sys.platform == "win32":
            from notes_app.core import windows

            windows.limit_own_memory(most_bytes)
        else:
            import resource

            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))


def answer(location: str, work: Callable[[], dict[str, Any]], memory_limit: int) -> None:
    """The child's side: writes what the work on this file gave, or why it failed."""
    print(json.dumps(_reply(location, work, memory_limit)), flush=True)


def _reply(location: str, work: Callable[[], dict[str, Any]], memory_limit: int) -> dict[str, Any]:
    try:
        return work()
    except Unreadable as error:
        return {"problem": str(error)}
    except MemoryError:
        return {"problem": f"needs more memory than the limit of {memory_limit // 10**9} GB"}
    except Exception as error:
        # Parsers raise OSError for bad content too. Only one that names a file is the system's.
        if isinstance(error, OSError) and error.filename:
            return {"os_error": (error.errno, error.strerror)}
        ending = location.rpartition(".")[2]
        return {"problem": f"a damaged {ending.upper()} file ({type(error).__name__})"}


# MERGED isolated: Parses files in a child, where a hang, a crash or a flood of memory costs one file.
#
# Small files go there too. A few kilobytes can keep a parser busy for minutes, and only a process can be stopped.

MAX_SECONDS = 60.0
MAX_MEMORY_BYTES = 2_000_000_000
# What a pipe holds on Windows, less a line end.
PIPE_BYTES = 4094
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
# JSON makes a plain list of each item in these fields of a note.
_NAMED_TUPLES = {
    "headings": Heading,
    "entries": Entry,
    "tasks": Task,
    "properties": Property,
    "page_names": PageName,
    "row_numbers": RowNumbers,
}


# Starting a child takes far longer than reading a note, so one waits here for the next note that is saved or opened.
_spare: queue.Queue[Child] = queue.Queue(maxsize=1)


@atexit.register
def stop_spare_child() -> None:
    with suppress(queue.Empty):
        _spare.get_nowait().stop()


def _spare_or_new_child() -> Child:
    try:
        child = _spare.get_nowait()
    except queue.Empty:
        return Child("read")
    if child.is_alive:
        return child
    child.stop()
    return Child("read")


class IsolatedReader:
    """For one thread. One child serves many files, and is replaced when it dies."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._seconds = seconds
        self._child: Child | None = None
        self._child_has_grown = False
        # The files whose replies have not been taken yet, in the order in which they will come.
        self._asked_for: deque[str] = deque()

    def __enter__(self) -> "IsolatedReader":
        return self

    def __exit__(self, *_: object) -> None:
        if self._child is not None and not self._child_has_grown and not self._asked_for:
            with suppress(queue.Full):
                _spare.put_nowait(self._child)
                self._child = None
        self._stop_child()

    def read_ahead(self, locations: Sequence[str]) -> None:
        """Has the child start on these files, so that `read` waits less if it is called for them in this order."""
        ends = accumulate(len(json.dumps(location) + ", ") for location in locations)
        fitting = [location for location, end in zip(locations, ends, strict=True) if end < PIPE_BYTES]
        if fitting:
            self._ask_for(fitting)

    def read(self, location: str, *, is_heavy: bool = False) -> Note:
        """A heavy file leaves the child holding much memory, so that it is not worth keeping."""
        if is_heavy:
            self._child_has_grown = True
        reply = self._reply_about(location)
        raise_any_failure(reply)
        for name, kind in _NAMED_TUPLES.items():
            reply[name] = [kind(*values) for values in reply[name]]
        return Note(**reply)

    def _ask_for(self, locations: Sequence[str]) -> Child:
        # The replies that it still owes would be taken for these files'.
        if self._asked_for:
            self._stop_child()
        if self._child is None:
            self._child = _spare_or_new_child()
        self._asked_for.extend(locations)
        self._child.send(list(locations))
        return self._child

    def _reply_about(self, location: str) -> Any:
        child = self._child
        if child is None or not self._asked_for or self._asked_for[0] != location:
            child = self._ask_for([location])
        try:
            reply = child.next_reply(self._seconds)
        except BaseException:
            # Even after Ctrl+C, since it may be busy for long.
            self._stop_child()
            raise
        self._asked_for.popleft()
        return reply

    def _stop_child(self) -> None:
        self._asked_for.clear()
        if self._child is not None:
            self._child.stop()
            self._child = None


def serve(read: Callable[[str], Note]) -> None:
    """The child's side. It ends when the parent closes its input."""
    # No reader needs numpy, whose threads would reserve most of the capped address space.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    limit_memory(MAX_MEMORY_BYTES)
    # A large table is millions of small objects, and looking for cycles among them took a quarter of the time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for line in sys.stdin:
        for location in json.loads(line):
            answer(location, partial(_fields_of_note, read, location), MAX_MEMORY_BYTES)


def _fields_of_note(read: Callable[[str], Note], location: str) -> dict[str, Any]:
    note = read(location)
    note.text = well_formed(note.text)
    return {field.name: getattr(note, field.name) for field in fields(note)}
