"""A picture as a model is given it."""

import base64
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from notes_app.formats.note import Unreadable

# MERGED picture: A picture as a model is given it.

# The API takes no more once a request holds over 20 images, and an image that was sent is never scaled again.
MAX_SIDE_PIXELS = 2000
# So that twenty of the largest still fit into one request.
MAX_SENT_BYTES = 1_000_000


@dataclass(frozen=True)
class Picture:
    """Upright, within the limits, and with nothing but its pixels."""

    data: bytes
    media_type: str
    width: int
    height: int
    # How many the file has that it came from.
    pages: int
    # A small PNG, in base64.
    thumbnail: str
    # Whether those pages are the slices of one long picture.
    is_slice: bool = False


@dataclass(frozen=True)
class OnScreen:
    # In base64.
    png: str
    # How many the file has.
    pages: int


# MERGED picture_headers: Tells a picture by its first bytes, since phones and browsers give pictures the wrong ending.

HEADER_BYTES = 12
NO_PICTURE = "a damaged picture, or not a picture at all"
_HEADER = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|RIFF....WEBP|GIF8|BM|II[*+]\0|MM\0[*+]|....ftyp", re.DOTALL)
_HEIC_HEADER = re.compile(rb"....ftyp(?:he[iv]|mif1|msf1)", re.DOTALL)


def check_header(start: bytes) -> None:
    if _HEIC_HEADER.match(start):
        raise Unreadable("a HEIC picture, which has to be saved as JPEG or PNG first")
    if not _HEADER.match(start):
        raise Unreadable(NO_PICTURE)


# MERGED page_request: How a child is told which page of which file to work on.


class PageRequest(NamedTuple):
    """As JSON it is a list."""

    # Its ending says whether it is a PDF.
    name: str
    # Counted from 1.
    page: int
    location: str = ""
    # In place of a location, in base64, so that what a private conversation holds never reaches the disk.
    data: str = ""
    # To be marked on a page of a PDF.
    quote: str = ""
    # What an earlier version recognised on the page. It stands, unless the page is of a kind that it misread.
    earlier_text: str = ""

    @classmethod
    def of(cls, name: str, content: Path | bytes, page: int) -> "PageRequest":
        if isinstance(content, Path):
            return cls(name, page, location=str(content))
        return cls(name, page, data=base64.b64encode(content).decode())

    def open(self) -> BinaryIO:
        return open(self.location, "rb") if self.location else io.BytesIO(base64.b64decode(self.data))
