"""Reads the clipboard of X11 through libxcb, which is there wherever Tk is.

Tk refuses whatever comes in pieces of more than 400 kB, as many screenshots do, and would hold up the window
meanwhile. This has a connection of its own, so any thread may use it.
"""

import ctypes
import select
import struct
from collections.abc import Iterator
from ctypes import POINTER, c_int, c_uint, c_uint32, c_void_p
from typing import Any

from notes_app.core.errors import NotesError

# How long to wait for each piece. The program that holds a screenshot may encode it only when it is asked.
WAIT_SECONDS = 10
MAX_BYTES = 100_000_000
# Numbers from the X protocol.
_INPUT_ONLY = 2
_HAS_EVENT_MASK = 1 << 11
_PROPERTY_CHANGES = 1 << 22
_PROPERTY_NOTIFY = 28
_SELECTION_NOTIFY = 31
_NEW_VALUE = 0
_EVENT_BYTES = 32


class _Screens(ctypes.Structure):
    # A screen starts with its root window.
    _fields_ = (("screen", POINTER(c_uint32)), ("remaining", c_int), ("index", c_int))


def read_clipboard(display: str, type_: str) -> bytes:
    try:
        client = _Client(display)
    except OSError:
        raise NotesError("The clipboard cannot be read. Save the picture, and attach its file.") from None
    try:
        return client.read(type_)
    finally:
        client.close()


class _Client:
    def __init__(self, display: str) -> None:
        self._xcb = ctypes.CDLL("libxcb.so.1")
        self._free = ctypes.CDLL(None).free
        self._xcb.xcb_connect.restype = c_void_p
        self._connection = c_void_p(self._xcb.xcb_connect(display.encode(), None))
        if self._call("connection_has_error"):
            self.close()
            raise OSError
        self._xcb.xcb_setup_roots_iterator.restype = _Screens
        root = self._xcb.xcb_setup_roots_iterator(self._pointer("get_setup")).screen[0]
        # This window is never shown. The content is handed over in one of its properties.
        self._window = c_uint32(self._call("generate_id"))
        mask = ctypes.byref(c_uint32(_PROPERTY_CHANGES))
        self._call("create_window", 0, self._window, root, 0, 0, 1, 1, 0, _INPUT_ONLY, 0, _HAS_EVENT_MASK, mask)
        self._property = self._atom("NOTES_APP_PASTE")

    def close(self) -> None:
        self._call("disconnect")

    def read(self, type_: str) -> bytes:
        self._call("convert_selection", self._window, self._atom("CLIPBOARD"), self._atom(type_), self._property, 0)
        next(event for event in self._events() if event[0] & 0x7F == _SELECTION_NOTIFY)
        kind, content = self._take_property()
        if kind != self._atom("INCR"):
            return content
        # Taking a piece asks for the next, and an empty one is the end.
        pieces = bytearray()
        for event in self._events():
            if event[0] & 0x7F == _PROPERTY_NOTIFY and event[16] == _NEW_VALUE:
                _, piece = self._take_property()
                pieces += piece
                if not piece or len(pieces) > MAX_BYTES:
                    break
        return bytes(pieces)

    def _take_property(self) -> tuple[int, bytes]:
        cookie = self._call("get_property", 1, self._window, self._property, 0, 0, MAX_BYTES // 4)
        reply = self._reply("get_property_reply", cookie)
        bits, kind, count = struct.unpack_from("=xB6xI4xI", ctypes.string_at(reply, _EVENT_BYTES))
        return kind, self._taken(reply, _EVENT_BYTES + count * bits // 8)[_EVENT_BYTES:]

    def _atom(self, name: str) -> int:
        reply = self._reply("intern_atom_reply", self._call("intern_atom", 0, len(name), name.encode()))
        return int(struct.unpack_from("=8xI", self._taken(reply, 12))[0])

    def _events(self) -> Iterator[bytes]:
        self._call("flush")
        while not self._call("connection_has_error"):
            if event := self._pointer("poll_for_event"):
                yield self._taken(event, _EVENT_BYTES)
            elif not select.select([self._call("get_file_descriptor")], [], [], WAIT_SECONDS)[0]:
                break
        raise _no_answer()

    def _reply(self, function: str, cookie: int) -> c_void_p:
        if reply := self._pointer(function, c_uint(cookie), None):
            return reply
        raise _no_answer()

    def _taken(self, pointer: c_void_p, size: int) -> bytes:
        """What libxcb hands out is the caller's to free."""
        data = ctypes.string_at(pointer, size)
        self._free(pointer)
        return data

    def _call(self, function: str, *arguments: Any) -> int:
        return int(getattr(self._xcb, f"xcb_{function}")(self._connection, *arguments))

    def _pointer(self, function: str, *arguments: Any) -> c_void_p:
        called = getattr(self._xcb, f"xcb_{function}")
        called.restype = c_void_p
        return c_void_p(called(self._connection, *arguments))


def _no_answer() -> NotesError:
    return NotesError("The program that the picture was copied from did not hand it over. Copy it again.")
