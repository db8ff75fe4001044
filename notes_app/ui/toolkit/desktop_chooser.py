"""On Linux, the desktop's own file chooser, by way of zenity or kdialog. Tk's would look and work like no other."""

import os
import queue
import shutil
import subprocess
import threading
import tkinter as tk
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from notes_app.core.child_processes import outside_environment
from notes_app.ui.toolkit import platform

Kind = Literal["folder", "file", "files", "new file"]
CHECK_MS = 80
_OPTIONS: dict[str, dict[Kind, list[str]]] = {
    "zenity": {
        "folder": ["--directory"],
        "file": [],
        "files": ["--multiple", "--separator=\n"],
        "new file": ["--save", "--confirm-overwrite"],
    },
    "kdialog": {
        "folder": ["--getexistingdirectory"],
        "file": ["--getopenfilename"],
        "files": ["--multiple", "--separate-output", "--getopenfilename"],
        "new file": ["--getsavefilename"],
    },
}


def _installed() -> str:
    if platform.MAC or platform.WINDOWS:
        return ""
    is_kde = "KDE" in os.environ.get("XDG_CURRENT_DESKTOP", "")
    return next(filter(shutil.which, ("kdialog", "zenity") if is_kde else ("zenity", "kdialog")), "")


# Empty if there is none. It is looked for as the app loads, which is not on the Tk thread.
PROGRAM = _installed()


def choose(parent: tk.Misc, title: str, kind: Kind, then: Callable[[list[str]], object], name: str = "") -> None:
    """The window goes on running meanwhile. `then` is not called if the user cancels."""
    start = os.path.join(Path.home(), name)
    options = _OPTIONS[PROGRAM][kind]
    if PROGRAM == "zenity":
        command = [PROGRAM, "--file-selection", f"--title={title}", f"--filename={start}", *options]
    else:
        command = [PROGRAM, "--title", title, *options, start]
    answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_run, args=(command, answers), daemon=True).start()
    root = parent.nametowidget(".")

    def check() -> None:
        if answers.empty():
            root.after(CHECK_MS, check)
        elif (chosen := os.fsdecode(answers.get()).splitlines()) and parent.winfo_exists():
            then(chosen)

    check()


def _run(command: list[str], answers: "queue.SimpleQueue[bytes]") -> None:
    chosen = b""
    try:
        chosen = subprocess.run(command, capture_output=True, env=outside_environment(), check=False).stdout
    finally:
        answers.put(chosen)
