"""The main window's size and place on the screen."""

import tkinter as tk
from contextlib import suppress

from notes_app.services.window import Frame, WindowState
from notes_app.ui.toolkit.keys import refocus

DEFAULT_WIDTH = 1200
DEFAULT_HEIGHT = 760
MINIMUM_WIDTH = 520
MINIMUM_HEIGHT = 420
# So much of the window, each way, must be on the screen for its old place to be used.
_VISIBLE_PIXELS = 100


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
    # The screen that it was on may be gone.
    fits_across = 0 <= frame.x < root.winfo_vrootwidth() - _VISIBLE_PIXELS
    fits_down = 0 <= frame.y < root.winfo_vrootheight() - _VISIBLE_PIXELS
    return fits_across and fits_down
