"""Does to files and windows what other programs on Windows do."""

import ctypes
import io
import os
import struct
import threading
from contextlib import contextmanager

SHARE_NOTHING = 0
SHARE_READING = 1
WM_QUERYENDSESSION = 0x11
STANDARD_HANDLES = (-10, -11, -12)


@contextmanager
def held_open(file, sharing):
    """Holds the file open, as an editor, a sync tool or a virus scanner does."""
    import _winapi

    handle = _winapi.CreateFile(str(file), _winapi.GENERIC_READ, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def send_message(root, message):
    """Sends to Tk's frame around the window, from another thread, so that Tk gets the message in its own loop."""
    send = ctypes.WinDLL("user32").SendMessageW
    send.argtypes = [ctypes.c_void_p, ctypes.c_uint, ctypes.c_size_t, ctypes.c_ssize_t]
    threading.Thread(target=send, args=(int(root.frame(), 16), message, 0, 0), daemon=True).start()


def own_icon(root):
    """The handle of the window's own icon, or 0 if the window shows the icon of its class."""
    import win32con
    import win32gui

    return win32gui.SendMessage(int(root.frame(), 16), win32con.WM_GETICON, win32con.ICON_BIG, 0)


def copy_files(*files):
    """Copies files as Explorer does: a DROPFILES header, and then the names."""
    names = "".join(f"{file}\0" for file in files) + "\0"
    _fill_clipboard("CF_HDROP", struct.pack("<5I", 20, 0, 0, 0, True) + names.encode("utf-16-le"))


def copy_picture(image):
    """Copies a picture as a screenshot is copied: a BMP without its file header."""
    bitmap = io.BytesIO()
    image.save(bitmap, "BMP")
    _fill_clipboard("CF_DIB", bitmap.getvalue()[14:])


def _fill_clipboard(kind, content):
    import win32clipboard

    win32clipboard.OpenClipboard()
    win32clipboard.EmptyClipboard()
    win32clipboard.SetClipboardData(getattr(win32clipboard, kind), content)
    win32clipboard.CloseClipboard()


def is_under_wine():
    return os.name == "nt" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def keep_tcl_off_the_standard_streams():
    """Tcl holds on to the handles that it first finds, and pytest closes those between tests.

    Tcl then cannot read a file that gets such a handle's number, and a window fails to open now and then.
    """
    import msvcrt
    import tkinter

    kernel = ctypes.WinDLL("kernel32")
    kernel.GetStdHandle.restype = ctypes.c_void_p
    kernel.SetStdHandle.argtypes = [ctypes.c_int, ctypes.c_void_p]
    originals = {which: kernel.GetStdHandle(which) for which in STANDARD_HANDLES}
    for which in STANDARD_HANDLES:
        kernel.SetStdHandle(which, msvcrt.get_osfhandle(os.open(os.devnull, os.O_RDWR)))
    tkinter.Tcl().eval("chan names; fconfigure stdin; fconfigure stdout; fconfigure stderr")
    for which, handle in originals.items():
        kernel.SetStdHandle(which, handle)
