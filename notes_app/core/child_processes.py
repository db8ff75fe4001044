"""Starts and stops other processes: copies of this program, and other people's programs."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress

from notes_app.core.installation import FROZEN, PACKAGE, console_command

CHILD_FLAG = "--child"
_NICENESS = 10


def start_child(job: str, *arguments: str) -> "subprocess.Popen[str]":
    """Starts a copy of this program that does one killable job and speaks JSON lines. It opens no store."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ANTHROPIC_")}
    if not FROZEN and PACKAGE.parent.name not in ("site-packages", "dist-packages"):
        roots = [str(PACKAGE.parent), environment.get("PYTHONPATH", "")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, roots))
    return subprocess.Popen(
        [*console_command(), CHILD_FLAG, job, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        errors="replace",
        env=environment,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def stop_child(child: "subprocess.Popen[str]") -> None:
    """Leaves the output to be closed by the thread that reads it. Any other would wait for that read, maybe for ever.

    On Windows a venv's python.exe starts the real one, and if it is killed just then, that one keeps the pipe.
    """
    child.kill()
    child.wait()
    if child.stdin:
        with suppress(OSError):
            child.stdin.close()


def lines_from(child: "subprocess.Popen[str]") -> Iterator[str]:
    """Closes the child's output afterwards."""
    if child.stdout:
        with child.stdout:
            yield from child.stdout


def lower_own_priority() -> None:
    """A child calls this before it starts any thread, since on Linux each thread has a priority of its own."""
    if sys.platform == "win32":
        from notes_app.core import windows

        windows.lower_own_priority()
    else:
        with suppress(OSError):
            os.nice(_NICENESS)


def outside_environment() -> dict[str, str]:
    """The environment for other people's programs: without the key or the bundle's libraries."""
    environment = dict(os.environ)
    environment.pop("ANTHROPIC_API_KEY", None)
    if FROZEN:
        environment.pop("LD_LIBRARY_PATH", None)
        if original := environment.pop("LD_LIBRARY_PATH_ORIG", None):
            environment["LD_LIBRARY_PATH"] = original
    return environment
