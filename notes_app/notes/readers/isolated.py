"""Parses PDF, DOCX and large files in a child, where a hang, a crash or a flood of memory costs one file."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from notes_app.core.child_processes import start_child, stop_child
from notes_app.core.text import well_formed
from notes_app.notes.note import Note, Unreadable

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
        if self._child:
            stop_child(self._child)
            self._child = None

    def read(self, location: str) -> Note:
        child = self._child = self._child or start_child("read")
        assert child.stdin and child.stdout
        late = threading.Event()

        def give_up() -> None:
            late.set()
            child.kill()

        deadline = threading.Timer(self._seconds, give_up)
        deadline.daemon = True
        deadline.start()
        try:
            print(json.dumps(location), file=child.stdin, flush=True)
            reply = json.loads(child.stdout.readline())
        except (OSError, ValueError):
            self.__exit__()
            too_slow = f"took longer to read than the limit of {self._seconds:g} seconds"
            raise ReaderStopped(too_slow if late.is_set() else "damaged: it crashed the reader") from None
        finally:
            deadline.cancel()
        if "os_error" in reply:
            raise OSError(*reply["os_error"])
        if "problem" in reply:
            raise Unreadable(reply["problem"])
        return Note(**reply)


def serve(read: Callable[[str], Note]) -> None:
    # python-docx and PDFium need no numpy, whose threads would reserve most of the capped address space.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    for line in sys.stdin:
        location = json.loads(line)
        try:
            note = read(location)
            note.text = well_formed(note.text)
            reply = asdict(note)
        except Unreadable as error:
            reply = {"problem": str(error)}
        except MemoryError:
            reply = {"problem": f"needs more memory than the limit of {MAX_MEMORY_BYTES // 10**9} GB"}
        except Exception as error:
            reply = {"problem": f"a damaged {location.rpartition('.')[2].upper()} file ({type(error).__name__})"}
            if isinstance(error, OSError) and error.filename:
                reply = {"os_error": (error.errno, error.strerror)}
        print(json.dumps(reply), flush=True)
