"""Pictures, which have no text until it is recognised."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from notes_app.notes.note import Note, Unreadable
from notes_app.notes.readers.pdf import note_of_pages

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

MAX_PIXELS = 100_000_000
HEADER_BYTES = 12
_HEIC = "a HEIC picture, which the app cannot open; save it as JPEG"
_NO_PICTURE = "a damaged picture, or not a picture at all"
# Whatever a file's ending says, no other decoder is tried.
_DECODERS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_HEADER = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|RIFF....WEBP|GIF8|BM|II[*+]\0|MM\0[*+]|....ftyp", re.DOTALL)
_HEIC_HEADER = re.compile(rb"....ftyp(?:he[iv]|mif1|msf1)", re.DOTALL)
# A JPEG is shrunk while it is decoded, to no less than this.
_SIDE_FOR_COUNTING = 2000


def read_picture(location: str) -> Note:
    with opened_picture(location, _SIDE_FOR_COUNTING) as picture:
        # The further frames of other formats are animation, or a camera's previews.
        pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    note = note_of_pages([""] * pages) if pages > 1 else Note("")
    note.scanned_pages = list(range(1, pages + 1))
    return note


@contextmanager
def opened_picture(location: str, enough_across: int) -> Iterator["ImageFile"]:
    """Only its header has been read. For a child process, since it changes Pillow's own limit."""
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None
    with open(location, "rb") as file:
        check_header(file.read(HEADER_BYTES))
        try:
            picture = Image.open(file, formats=_DECODERS)
        except (UnidentifiedImageError, OSError):
            raise Unreadable(_NO_PICTURE) from None
        picture.draft(None, (enough_across, enough_across))
        check_pixels(picture.size)
        yield picture


def check_header(start: bytes) -> None:
    """By the first bytes, since phones and browsers give pictures the wrong ending."""
    if _HEIC_HEADER.match(start):
        raise Unreadable(_HEIC)
    if not _HEADER.match(start):
        raise Unreadable(_NO_PICTURE)


def check_pixels(size: tuple[int, int]) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise Unreadable(f"a picture with more pixels than the limit of {MAX_PIXELS // 1_000_000} million")
