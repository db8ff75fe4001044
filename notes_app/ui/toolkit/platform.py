"""Everything that differs between Linux, Windows and macOS."""

import os
import subprocess
import sys
import tkinter as tk
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tkinter import font
from urllib.parse import quote, urlsplit

from notes_app.core.child_processes import outside_environment
from notes_app.core.errors import NotesError
from notes_app.core.installation import FROZEN
from notes_app.core.locations import plain_form

MAC = sys.platform == "darwin"
WINDOWS = sys.platform == "win32"

# The key of most shortcuts, as Tk names it and as people do.
MODIFIER = "Command" if MAC else "Control"
MODIFIER_NAME = "Cmd" if MAC else "Ctrl"
# What is held with Backspace to delete a word, and with Up or Down to move between replies.
WORD_MODIFIER = "Option" if MAC else "Control"
REPLY_MODIFIER = "Mod-Option" if MAC else "Alt"
# These bits of a key event's state say which modifiers are held.
_CONTROL_BIT = 0x4
_ALT_OR_COMMAND_BIT = 0x20000 if WINDOWS else 0x8
# Before Tk 8.7, macOS numbers the right button 2.
_RIGHT_CLICK = "<Button-2>" if MAC and tk.TkVersion < 8.7 else "<Button-3>"
CONTEXT_CLICKS = (_RIGHT_CLICK, "<Control-Button-1>" if MAC else "<Shift-F10>")
# A menu on macOS takes the key from its name, and knows only these.
PAGE_KEY_NAMES = {"Prior": "PageUp", "Next": "PageDown"} if MAC else {"Prior": "PgUp", "Next": "PgDn"}

# Point sizes look smaller on macOS, which counts 72 of them to the inch on any screen.
EXTRA_POINTS = 3 if MAC else 0
# The fonts of Tk's own that follow the text size. macOS draws its menus itself.
STANDARD_FONTS = ("TkDefaultFont", "TkTextFont") if MAC else ("TkDefaultFont", "TkTextFont", "TkMenuFont")
# With no family named here, or none of them installed, Tk's default is used.
MONOSPACE_FAMILIES = ["Consolas"] if WINDOWS else []
if WINDOWS:
    TEXT_FAMILIES = ["Segoe UI"]
elif MAC:
    TEXT_FAMILIES = []
else:
    TEXT_FAMILIES = ["Inter", "Noto Sans", "Cantarell", "Ubuntu"]
# The width of a monospace character, as a share of the font's size.
_MONOSPACE_ADVANCE = 0.6
# The clipboard format in which Windows offers a list of files.
_CF_HDROP = 15


def before_root() -> None:
    if sys.platform == "win32":
        import ctypes

        with suppress(AttributeError, OSError):
            ctypes.windll.shcore.SetProcessDpiAwareness(1)
            # Gives the task bar this icon rather than Python's. The bundle has its own, as its shortcuts do.
            if not FROZEN:
                ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("notes-app")


def after_root(root: tk.Tk) -> None:
    # With no locale set, Python takes file names as UTF-8 and Tcl as Latin-1.
    if not MAC and not WINDOWS and sys.getfilesystemencoding() == "utf-8":
        root.tk.call("encoding", "system", "utf-8")


def serve_screen_readers(root: tk.Tk, names: dict[tk.Misc, str]) -> None:
    """`names` is for the controls that have no text of their own to be named by."""
    if sys.platform == "win32":
        import tk_uia

        # tk_uia hooks into every widget's messages, which nobody else should pay for.
        if tk_uia.check_screenreader():
            tk_uia.enable(root)
            for widget, name in names.items():
                tk_uia.set_acc_name(widget, name)


def screen_scale(root: tk.Tk) -> float:
    """Pixels for each pixel of a 96 dpi screen."""
    if MAC:
        return 1
    if WINDOWS:
        return root.winfo_fpixels("1i") / 96
    # Xft.dpi enlarges fonts without telling Tk, so the scale is read off a font.
    inch_high = font.Font(root, family="monospace", size=72)
    dpi = inch_high.measure("0") / _MONOSPACE_ADVANCE
    quarters = round(dpi / 96 * 4)
    scale = max(quarters / 4, 1)
    root.tk.call("tk", "scaling", scale * 96 / 72)
    return scale


def set_icons(root: tk.Tk, icons: Sequence[tk.PhotoImage]) -> None:
    # On macOS these icons would take the place of the bundle's own, sharper icon in the Dock.
    if MAC and FROZEN:
        return
    root.iconphoto(True, *icons)
    if WINDOWS:
        # The default is only for windows that are yet to open.
        root.iconphoto(False, *icons)


def is_shortcut(key_state: int) -> bool:
    """Whether the keys that are held make a command of a key, which would otherwise be text."""
    both = _CONTROL_BIT | _ALT_OR_COMMAND_BIT
    held = key_state & both
    # Windows reports AltGr, which many keyboards need for @, as Ctrl with Alt.
    is_alt_gr = WINDOWS and held == both
    return bool(held) and not is_alt_gr


def is_maximised(root: tk.Tk) -> bool:
    if root.attributes("-fullscreen"):
        return True
    return root.state() == "zoomed" if MAC or WINDOWS else bool(root.attributes("-zoomed"))


def maximise(root: tk.Tk) -> None:
    if MAC or WINDOWS:
        # Without this, the window would have no size to go back to.
        root.update_idletasks()
        root.state("zoomed")
    else:
        root.attributes("-zoomed", True)


def when_asked_to_quit(root: tk.Tk, quit_: Callable[[], None]) -> None:
    """Calls `quit_` for the close button, and when the user logs off. Linux sends a signal for that instead."""
    root.protocol("WM_DELETE_WINDOW", quit_)
    if WINDOWS:
        # Tk's name for WM_QUERYENDSESSION.
        root.protocol("WM_SAVE_YOURSELF", quit_)
    if MAC:
        root.createcommand("::tk::mac::Quit", quit_)


def explorer_has_copied_files() -> bool:
    if sys.platform == "win32":
        import ctypes

        return bool(ctypes.windll.user32.IsClipboardFormatAvailable(_CF_HDROP))
    return False


def system_is_dark() -> bool:
    import darkdetect

    try:
        return bool(darkdetect.isDark())
    except (OSError, ValueError, subprocess.SubprocessError):
        return False


def is_web_link(url: str) -> bool:
    try:
        return urlsplit(url).scheme.lower() in ("http", "https", "mailto")
    except ValueError:
        return False


def _open(target: str) -> None:
    if sys.platform == "win32":
        os.startfile(target)
        return
    try:
        quiet = subprocess.DEVNULL
        command = ["open" if MAC else "xdg-open", target]
        subprocess.Popen(
            command, env=outside_environment(), stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
    except FileNotFoundError:
        import webbrowser

        if is_web_link(target) and webbrowser.open(target):
            return
        raise NotesError("Nothing here can open that. Install xdg-utils.") from None


def open_link(url: str) -> None:
    if is_web_link(url):
        _open(url)


def open_file(path: Path) -> None:
    _open(plain_form(str(path.absolute())))


def open_in_obsidian(path: Path) -> None:
    _open("obsidian://open?path=" + quote(os.fsencode(plain_form(str(path))), safe=""))
