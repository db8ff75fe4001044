"""The main window's size and place on the screen."""

import tkinter as tk
from contextlib import suppress

from notes_app.services.startup import Frame, WindowState
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import Debounce, refocus

DEFAULT_WIDTH = 1200
DEFAULT_HEIGHT = 760
MINIMUM_WIDTH = 520
MINIMUM_HEIGHT = 420
# This much of the window's width and height must be on the screen for its old place to be used.
_VISIBLE_PIXELS = 100
# On Windows, a window at the screen's edge has a border beyond it.
_UNSEEN_BORDER = 20
# A window may have its new size a moment before it is known to be maximised.
_SETTLE_MS = 250


class Placement:
    """Follows the window, since Tk cannot tell the normal size and place of one that is maximised or minimised."""

    def __init__(self, root: tk.Tk, state: WindowState) -> None:
        self._root = root
        self.frame = state.frame
        self.maximised = state.maximised
        look_later = Debounce(root, _SETTLE_MS, self.look)
        # A binding on the window itself would also get the events of every widget in it.
        root.bindtags(("Placement", *root.bindtags()))
        root.bind_class("Placement", "<Configure>", lambda _: look_later())
        self.look()

    def look(self) -> None:
        if self._root.state() in ("iconic", "withdrawn"):
            return
        self.maximised = platform.is_maximised(self._root)
        if not self.maximised:
            self.frame = Frame.parse(self._root.geometry())


def restore_frame(root: tk.Tk, scale: float, state: WindowState) -> None:
    root.minsize(round(MINIMUM_WIDTH * scale), round(MINIMUM_HEIGHT * scale))
    root.configure(background="#ffffff")
    if state.background:
        with suppress(tk.TclError):
            root.configure(background=state.background)
    root.geometry(_default_geometry(root, scale))
    if state.frame:
        with suppress(tk.TclError):
            root.geometry(_remembered_geometry(root, state.frame))
    if state.maximised:
        platform.maximise(root)


def come_forward(root: tk.Tk) -> None:
    root.deiconify()
    # Most window managers ignore `lift` alone from a program that does not have the focus.
    root.attributes("-topmost", True)
    root.lift()
    root.attributes("-topmost", False)
    refocus(root)


def _default_geometry(root: tk.Tk, scale: float) -> str:
    width = min(round(DEFAULT_WIDTH * scale), root.winfo_screenwidth())
    height = min(round(DEFAULT_HEIGHT * scale), root.winfo_screenheight() * 9 // 10)
    return f"{width}x{height}"


def _remembered_geometry(root: tk.Tk, frame: Frame) -> str:
    width = min(frame.width, root.winfo_vrootwidth())
    height = min(frame.height, root.winfo_vrootheight())
    if _has_usable_place(root, frame):
        return f"{width}x{height}+{frame.x}+{frame.y}"
    return f"{width}x{height}"


def _has_usable_place(root: tk.Tk, frame: Frame) -> bool:
    # Tk reports 0, 0 for a window that the window manager placed.
    if frame.x == 0 and frame.y == 0:
        return False
    # The window's screen may be gone. A screen left of the main one, or above it, has negative coordinates.
    left = root.winfo_vrootx()
    top = root.winfo_vrooty()
    fits_across = left - _UNSEEN_BORDER <= frame.x < left + root.winfo_vrootwidth() - _VISIBLE_PIXELS
    fits_down = top - _UNSEEN_BORDER <= frame.y < top + root.winfo_vrootheight() - _VISIBLE_PIXELS
    return fits_across and fits_down
