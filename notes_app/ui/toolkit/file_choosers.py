"""The system's file choosers."""

import re
import tkinter as tk
from collections.abc import Callable
from pathlib import Path
from tkinter import filedialog

from notes_app.ui.toolkit import desktop_chooser, platform

_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*]')


def _prepare(parent: tk.Misc) -> None:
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


def choose_folder(parent: tk.Misc, title: str, then: Callable[[str], object]) -> None:
    if desktop_chooser.PROGRAM:
        desktop_chooser.choose(parent, title, "folder", lambda chosen: then(chosen[0]))
        return
    _prepare(parent)
    if chosen := filedialog.askdirectory(parent=parent, title=title, mustexist=True, initialdir=Path.home()):
        then(chosen)


def choose_file(parent: tk.Misc, title: str, patterns: str, then: Callable[[Path], object]) -> None:
    if desktop_chooser.PROGRAM:
        desktop_chooser.choose(parent, title, "file", lambda chosen: then(Path(chosen[0])))
        return
    _prepare(parent)
    kinds = [(title, patterns), ("All files", "*")]
    if chosen := filedialog.askopenfilename(parent=parent, title=title, filetypes=kinds, initialdir=Path.home()):
        then(Path(chosen))


def choose_files(parent: tk.Misc, title: str, then: Callable[[list[Path]], object]) -> None:
    if desktop_chooser.PROGRAM:
        desktop_chooser.choose(parent, title, "files", lambda chosen: then(list(map(Path, chosen))))
        return
    _prepare(parent)
    if chosen := filedialog.askopenfilenames(parent=parent, title=title, initialdir=Path.home()):
        then([Path(name) for name in chosen])


def choose_new_file(parent: tk.Misc, title: str, name: str, then: Callable[[Path], object]) -> None:
    name = _NOT_IN_FILE_NAMES.sub(" ", name).strip(". ")
    if desktop_chooser.PROGRAM:
        desktop_chooser.choose(parent, title, "new file", lambda chosen: then(Path(chosen[0])), name)
        return
    _prepare(parent)
    suffix = Path(name).suffix
    if chosen := filedialog.asksaveasfilename(
        parent=parent, title=title, initialfile=name, defaultextension=suffix, initialdir=Path.home()
    ):
        then(Path(chosen))
