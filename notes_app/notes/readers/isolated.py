"""Parses documents and large files in a child, where a hang, a crash or a flood of memory costs one file.

The parent writes a location as one line of JSON. The child answers with one line: a note's fields,
a `problem`, or an `os_error`.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from notes_app.core.child_processes import start_child, stop_child
from notes_app.core.text import well_formed
from notes_app.notes.note import Heading, Note, Unreadable

MAX_SECONDS = 60.0
MAX_MEMORY_BYTES = 2_000_000_000


class ReaderStopped(Unreadable):
    """The child was too slow, or died."""


class IsolatedReader:
    """One child serves many files, and is replaced when it dies."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._seconds = seconds
        self._child: subprocess.Popen[str] | None = None

    def __enter__(self) -> "IsolatedReader":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_child()

    def read(self, location: str) -> Note:
        reply = self._ask_child(location)
        if "os_error" in reply:
            raise OSError(*reply["os_error"])
        if "problem" in reply:
            raise Unreadable(reply["problem"])
        # JSON has made a plain list of each heading.
        reply["headings"] = [Heading(*fields) for fields in reply["headings"]]
        return Note(**reply)

    def _ask_child(self, location: str) -> Any:
        if self._child is None:
            self._child = start_child("read")
        child = self._child
        assert child.stdin and child.stdout
        timed_out = threading.Event()

        def give_up() -> None:
            timed_out.set()
            child.kill()

        deadline = threading.Timer(self._seconds, give_up)
        deadline.daemon = True
        deadline.start()
        try:
            print(json.dumps(location), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())
        except (OSError, ValueError):
            self._stop_child()
            if timed_out.is_set():
                raise ReaderStopped(f"took longer to read than the limit of {self._seconds:g} seconds") from None
            raise ReaderStopped("damaged: it crashed the reader") from None
        finally:
            deadline.cancel()

    def _stop_child(self) -> None:
        if self._child is not None:
            stop_child(self._child)
            self._child = None


def serve(read: Callable[[str], Note]) -> None:
    """The child's side. It ends when the parent closes its input."""
    _limit_memory()
    for line in sys.stdin:
        reply = _reply(read, json.loads(line))
        print(json.dumps(reply), flush=True)


def _limit_memory() -> None:
    # python-docx and PDFium need no numpy, whose threads would reserve most of the capped address space.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _reply(read: Callable[[str], Note], location: str) -> dict[str, Any]:
    try:
        note = read(location)
        note.text = well_formed(note.text)
        return asdict(note)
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
