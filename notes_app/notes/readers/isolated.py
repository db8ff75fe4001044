"""Parses files in a child, where a hang, a crash or a flood of memory costs one file.

Small files go there too. A few kilobytes can keep a parser busy for minutes, and only a process can be stopped.

The parent writes a location as one line of JSON. The child answers with one line: a note's fields,
a `problem`, or an `os_error`.
"""

import atexit
import json
import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from typing import Any

from notes_app.core.child_processes import start_child, stop_child
from notes_app.core.text import well_formed
from notes_app.notes.note import Entry, Heading, Note, PageName, Property, Task, Unreadable

MAX_SECONDS = 60.0
MAX_MEMORY_BYTES = 2_000_000_000
# JSON makes a plain list of each item in these fields of a note.
_NAMED_TUPLES = {"headings": Heading, "entries": Entry, "tasks": Task, "properties": Property, "page_names": PageName}


class ReaderStopped(Unreadable):
    """The child was too slow, or died."""


class _Child:
    def __init__(self) -> None:
        self._process = start_child("read")
        # An empty line says that the child has ended.
        self._replies: queue.SimpleQueue[str] = queue.SimpleQueue()
        # Windows cannot wait on a pipe with a time limit, so a thread waits on it.
        threading.Thread(target=self._collect_replies, name="reader replies", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, location: str, seconds: float) -> Any:
        try:
            print(json.dumps(location), file=self._process.stdin, flush=True)
            return json.loads(self._replies.get(timeout=seconds))
        except queue.Empty:
            raise ReaderStopped(f"took longer to read than the limit of {seconds:g} seconds") from None
        except (OSError, ValueError):
            raise ReaderStopped("damaged: it crashed the reader") from None

    def stop(self) -> None:
        stop_child(self._process)

    def _collect_replies(self) -> None:
        # Stopping the child closes the pipe under this loop.
        with suppress(OSError, ValueError):
            for line in self._process.stdout or ():
                self._replies.put(line)
        self._replies.put("")


# Starting a child takes far longer than reading a note, so one waits here for the next note that is saved or opened.
_spare: queue.Queue[_Child] = queue.Queue(maxsize=1)


@atexit.register
def stop_spare_child() -> None:
    with suppress(queue.Empty):
        _spare.get_nowait().stop()


def _spare_or_new_child() -> _Child:
    try:
        child = _spare.get_nowait()
    except queue.Empty:
        return _Child()
    if child.is_alive:
        return child
    child.stop()
    return _Child()


class IsolatedReader:
    """For one thread. One child serves many files, and is replaced when it dies."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._seconds = seconds
        self._child: _Child | None = None
        self._child_has_grown = False

    def __enter__(self) -> "IsolatedReader":
        return self

    def __exit__(self, *_: object) -> None:
        if self._child is not None and not self._child_has_grown:
            with suppress(queue.Full):
                _spare.put_nowait(self._child)
                self._child = None
        self._stop_child()

    def read(self, location: str, *, is_heavy: bool = False) -> Note:
        """A heavy file leaves the child holding much memory, so that it is not worth keeping."""
        if is_heavy:
            self._child_has_grown = True
        reply = self._ask_child(location)
        if "os_error" in reply:
            raise OSError(*reply["os_error"])
        if "problem" in reply:
            raise Unreadable(reply["problem"])
        for name, kind in _NAMED_TUPLES.items():
            reply[name] = [kind(*values) for values in reply[name]]
        return Note(**reply)

    def _ask_child(self, location: str) -> Any:
        if self._child is None:
            self._child = _spare_or_new_child()
        try:
            return self._child.ask(location, self._seconds)
        except BaseException:
            # Even after Ctrl+C: the reply that the child still owes would be taken for the next file's.
            self._stop_child()
            raise

    def _stop_child(self) -> None:
        if self._child is not None:
            self._child.stop()
            self._child = None


def serve(read: Callable[[str], Note]) -> None:
    """The child's side. It ends when the parent closes its input."""
    _limit_memory()
    for line in sys.stdin:
        reply = _reply(read, json.loads(line))
        print(json.dumps(reply), flush=True)


def _limit_memory() -> None:
    # No reader needs numpy, whose threads would reserve most of the capped address space.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _reply(read: Callable[[str], Note], location: str) -> dict[str, Any]:
    try:
        note = read(location)
        note.text = well_formed(note.text)
        return {field.name: getattr(note, field.name) for field in fields(note)}
    except Unreadable as error:
        return {"problem": str(error)}
    except MemoryError:
        return {"problem": f"needs more memory than the limit of {MAX_MEMORY_BYTES // 10**9} GB"}
    except Exception as error:
        # Parsers raise OSError for bad content too. Only one that names a file is the system's.
        if isinstance(error, OSError) and error.filename:
            return {"os_error": (error.errno, error.strerror)}
        ending = location.rpartition(".")[2]
        return {"problem": f"a damaged {ending.upper()} file ({type(error).__name__})"}
