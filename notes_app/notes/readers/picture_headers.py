"""Tells a picture by its first bytes, since phones and browsers give pictures the wrong ending."""

import re

from notes_app.notes.note import Unreadable

HEADER_BYTES = 12
NO_PICTURE = "a damaged picture, or not a picture at all"
_HEADER = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|RIFF....WEBP|GIF8|BM|II[*+]\0|MM\0[*+]|....ftyp", re.DOTALL)
_HEIC_HEADER = re.compile(rb"....ftyp(?:he[iv]|mif1|msf1)", re.DOTALL)


def check_header(start: bytes) -> None:
    if _HEIC_HEADER.match(start):
        raise Unreadable("a HEIC picture, which has to be saved as JPEG or PNG first")
    if not _HEADER.match(start):
        raise Unreadable(NO_PICTURE)
