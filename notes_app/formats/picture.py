"""Pictures for a model or the screen. A child draws them, with pixels.py."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path

from notes_app.formats.child import PageRequest, Supervisor, Work
from notes_app.formats.note import Unreadable

# The API takes no more once a request holds over 20 images, and an image that was sent is never scaled again.
MAX_SIDE_PIXELS = 2000
# Twenty pictures of this size still fit into one request.
MAX_SENT_BYTES = 1_000_000
NO_PICTURE = "a damaged picture, or not a picture at all"
_HEADER = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|RIFF....WEBP|GIF8|BM|II[*+]\0|MM\0[*+]|....ftyp", re.DOTALL)
_HEIC_HEADER = re.compile(rb"....ftyp(?:he[iv]|mif1|msf1)", re.DOTALL)
_DRAW = Work("pixels:draw", seconds=30)


@dataclass(frozen=True)
class Picture:
    """A picture as a model is given it: upright, within the limits, and with nothing but its pixels."""

    data: bytes
    media_type: str
    width: int
    height: int
    # How many pages the file has that it came from.
    pages: int
    # A small PNG, in base64.
    thumbnail: str
    # Whether those pages are the slices of one long picture.
    is_slice: bool = False


@dataclass(frozen=True)
class OnScreen:
    # A PNG, in base64.
    png: str
    # How many pages the file has.
    pages: int


def picture_of(name: str, content: Path | bytes, page: int = 1, quote: str = "") -> Picture:
    """Draws a picture, or a page if the name is that of a PDF. Raises Unreadable."""
    try:
        with Supervisor(_DRAW) as child:
            drawn = child.read(PageRequest.of(name, content, page)._replace(quote=quote))
    except OSError as error:
        raise Unreadable(error.strerror) from None
    return Picture(**drawn | {"data": base64.b64decode(drawn["data"])})


def check_header(start: bytes) -> None:
    """Tells a picture by its first bytes, since phones and browsers give pictures the wrong ending."""
    if _HEIC_HEADER.match(start):
        raise Unreadable("a HEIC picture, which has to be saved as JPEG or PNG first")
    if not _HEADER.match(start):
        raise Unreadable(NO_PICTURE)
