"""Files, pictures and formatted text on the clipboard. Tk itself knows only plain text."""

import io
import json
import os
import subprocess
import sys
import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from notes_app.core.child_processes import outside_environment
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.pump import Pump

_TEXT_TYPES = {"UTF8_STRING", "STRING", "text/plain", "text/plain;charset=utf-8"}
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/bmp")
_FINDER_SECONDS = 5
_FILES_FROM_FINDER = """
ObjC.import("AppKit");
const listed = $.NSPasteboard.generalPasteboard.propertyListForType("NSFilenamesPboardType");
JSON.stringify(ObjC.deepUnwrap(listed) || [])"""
_HTML_TO_THE_PASTEBOARD = """
ObjC.import("AppKit");
const given = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
const forms = JSON.parse($.NSString.alloc.initWithDataEncoding(given, $.NSUTF8StringEncoding).js);
$.NSPasteboard.generalPasteboard.clearContents;
for (const type in forms) $.NSPasteboard.generalPasteboard.setStringForType(forms[type], type);"""

# Copied files, or the bytes of a picture. An empty list if it held neither.
Copied = list[Path] | bytes


@dataclass(frozen=True)
class Offer:
    # Fetches the content. It may be slow, so it must run on a worker thread.
    fetch: Callable[[], Copied]
    # Text that is pasted meanwhile, and is to be taken back if there turn out to be files.
    text: str = ""


def add_html(pump: Pump, root: tk.Tk, text: str, html: str) -> None:
    """Offers ASCII HTML beside the text that has just been copied. A mail program takes it, and an editor the text."""
    if sys.platform == "win32":
        from notes_app.core.windows import add_html_to_clipboard

        add_html_to_clipboard(root.winfo_id(), html)
    elif platform.MAC:
        forms = json.dumps({"public.utf8-plain-text": text, "public.html": html}).encode()
        command = ["osascript", "-l", "JavaScript", "-e", _HTML_TO_THE_PASTEBOARD]
        run = partial(subprocess.run, command, input=forms, timeout=_FINDER_SECONDS, env=outside_environment())
        pump.call(root, run, slow=True)
    else:
        root.clipboard_append(html, type="text/html")


def offer_in(widget: tk.Misc) -> Offer | None:
    """None if there is just text to paste. A spreadsheet offers its cells as a picture too, so text goes first."""
    if not platform.MAC and not platform.WINDOWS:
        return _offer_on_x11(widget)
    # Tk would paste their paths as text.
    if platform.explorer_has_copied_files():
        return Offer(_grabbed)
    try:
        text = widget.clipboard_get()
    except tk.TclError:
        text = ""
    if platform.MAC:
        # Finder offers the names of copied files as text.
        return Offer(lambda: _files_from_finder() or ([] if text else _grabbed()), text)
    return None if text else Offer(_grabbed)


def _offer_on_x11(widget: tk.Misc) -> Offer | None:
    def content(type_: str) -> str:
        try:
            # Not through `selection_get`, which may hand over a Tcl list in place of the text.
            return str(widget.tk.eval(f"selection get -selection CLIPBOARD -type {type_}"))
        except tk.TclError:
            return ""

    types = set(content("TARGETS").split())
    if "text/uri-list" in types and (files := _files_in(_as_bytes(content("text/uri-list")))):
        return Offer(lambda: files)
    picture_type = next((type_ for type_ in _PICTURE_TYPES if type_ in types), None)
    if picture_type is None or types & _TEXT_TYPES:
        return None
    return Offer(partial(_picture_on_x11, widget.winfo_screen(), picture_type))


def _picture_on_x11(display: str, type_: str) -> bytes:
    from notes_app.ui.toolkit.x11_clipboard import read_clipboard

    return read_clipboard(display, type_)


def _as_bytes(content: str) -> bytes:
    """What is not of a type that Tk knows for text comes as a number for each byte."""
    if not content.startswith("0x"):
        return content.encode(errors="replace")
    return bytes(int(number, 16) & 0xFF for number in content.split())


def _files_in(uri_list: bytes) -> list[Path]:
    uris = [urlsplit(os.fsdecode(line)) for line in uri_list.rstrip(b"\0").splitlines() if line.startswith(b"file:")]
    return [Path(os.fsdecode(unquote_to_bytes(os.fsencode(uri.path)))) for uri in uris]


def _files_from_finder() -> list[Path]:
    command = ["osascript", "-l", "JavaScript", "-e", _FILES_FROM_FINDER]
    try:
        listed = subprocess.run(command, capture_output=True, timeout=_FINDER_SECONDS, env=outside_environment())
        return [Path(name) for name in json.loads(listed.stdout)]
    except (OSError, ValueError, subprocess.SubprocessError):
        return []


def _grabbed() -> Copied:
    from PIL import ImageGrab

    grabbed = ImageGrab.grabclipboard()
    if grabbed is None or isinstance(grabbed, list):
        return [Path(name) for name in grabbed or ()]
    picture = io.BytesIO()
    grabbed.save(picture, "PNG", compress_level=1)
    return picture.getvalue()
