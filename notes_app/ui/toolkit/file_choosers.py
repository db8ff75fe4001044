"""The system's file choosers. On Linux, zenity or kdialog shows the desktop's own, since Tk's is like no other."""

import os
import queue
import re
import shutil
import subprocess
import threading
import tkinter as tk
from collections.abc import Callable
from pathlib import Path
from tkinter import filedialog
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

_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*]')


def _installed() -> str:
    if platform.MAC or platform.WINDOWS:
        return ""
    is_kde = "KDE" in os.environ.get("XDG_CURRENT_DESKTOP", "")
    return next(filter(shutil.which, ("kdialog", "zenity") if is_kde else ("zenity", "kdialog")), "")


# The desktop's chooser, or "" if none is installed. The search runs on import, which the loader thread does.
PROGRAM = _installed()


def choose_folder(parent: tk.Misc, title: str, then: Callable[[str], object]) -> None:
    if PROGRAM:
        _ask_desktop(parent, title, "folder", lambda chosen: then(chosen[0]))
        return
    _prepare_tk_chooser(parent)
    if chosen := filedialog.askdirectory(parent=parent, title=title, mustexist=True, initialdir=Path.home()):
        then(chosen)


def choose_file(parent: tk.Misc, title: str, patterns: str, then: Callable[[Path], object]) -> None:
    if PROGRAM:
        _ask_desktop(parent, title, "file", lambda chosen: then(Path(chosen[0])))
        return
    _prepare_tk_chooser(parent)
    kinds = [(title, patterns), ("All files", "*")]
    if chosen := filedialog.askopenfilename(parent=parent, title=title, filetypes=kinds, initialdir=Path.home()):
        then(Path(chosen))


def choose_files(parent: tk.Misc, title: str, then: Callable[[list[Path]], object]) -> None:
    if PROGRAM:
        _ask_desktop(parent, title, "files", lambda chosen: then(list(map(Path, chosen))))
        return
    _prepare_tk_chooser(parent)
    if chosen := filedialog.askopenfilenames(parent=parent, title=title, initialdir=Path.home()):
        then([Path(name) for name in chosen])


def choose_new_file(parent: tk.Misc, title: str, name: str, then: Callable[[Path], object]) -> None:
    name = _NOT_IN_FILE_NAMES.sub(" ", name).strip(". ")
    if PROGRAM:
        _ask_desktop(parent, title, "new file", lambda chosen: then(Path(chosen[0])), name)
        return
    _prepare_tk_chooser(parent)
    suffix = Path(name).suffix
    if chosen := filedialog.asksaveasfilename(
        parent=parent, title=title, initialfile=name, defaultextension=suffix, initialdir=Path.home()
    ):
        then(Path(chosen))


def _ask_desktop(parent: tk.Misc, title: str, kind: Kind, then: Callable[[list[str]], object], name: str = "") -> None:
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


def _prepare_tk_chooser(parent: tk.Misc) -> None:
    """On Linux Tk draws the chooser itself: with hidden files shown, and a list too small for HiDPI."""
    if platform.MAC or platform.WINDOWS:
        return
    parent.tk.eval(
        """catch {tk_getOpenFile -load-only}
        set ::tk::dialog::file::showHiddenBtn 1
        set ::tk::dialog::file::showHiddenVar 0
        bind Canvas <Map> {
            if {[string match *__tk_* %W]} {
                %W configure -width 420p -height 220p
            }
        }"""
    )
