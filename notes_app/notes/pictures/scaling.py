"""Scales and encodes a picture or a PDF's page, for a model or for the screen."""

import base64
import io
from dataclasses import replace
from typing import BinaryIO

from PIL import Image

from notes_app.core.text import counted
from notes_app.notes.note import Unreadable
from notes_app.notes.pictures.picture import MAX_SENT_BYTES, MAX_SIDE_PIXELS, Picture
from notes_app.notes.readers.picture_pixels import count_pages, decoded, opened

THUMBNAIL_PIXELS = (240, 140)
# About 140 dots an inch for A4, at which small print can be read.
_LONG_SIDE_OF_A_PAGE = 1650
_PHOTO_FORMATS = ("JPEG", "MPO", "AVIF")
_JPEG_QUALITIES = (88, 75, 60)
_SHRINK = 0.8
# In widths. A phone's screen is not as long.
_LONG = 3


def scaled(file: BinaryIO, page: int) -> Picture:
    picture = opened(file)
    pages = count_pages(picture)
    is_photo = picture.format in _PHOTO_FORMATS
    if pages > 1:
        return encoded(decoded(picture, page), pages, is_photo=is_photo)
    whole = decoded(picture, 1)
    slices = _slices_of(whole)
    if page > len(slices):
        raise Unreadable(f"it has {counted(len(slices), 'page')}")
    return replace(encoded(whole.crop(slices[page - 1]), len(slices), is_photo=is_photo), is_slice=len(slices) > 1)


def _slices_of(picture: Image.Image) -> list[tuple[int, int, int, int]]:
    """A long screenshot would be a strip that nobody can read. Slices overlap, so that each line is whole in one."""
    width, height = picture.size
    tallest = max(MAX_SIDE_PIXELS, round(1.5 * width))
    if height <= max(MAX_SIDE_PIXELS, _LONG * width):
        return [(0, 0, width, height)]
    overlap = tallest // 25
    return [(0, top, width, min(top + tallest, height)) for top in range(0, height - overlap, tallest - overlap)]


def scaled_pdf_page(file: BinaryIO, page: int, quote: str = "") -> Picture:
    from notes_app.notes.pictures.pdf_page import drawn_page

    pixels, pages = drawn_page(file, page, lambda *size: _LONG_SIDE_OF_A_PAGE / max(size), quote)
    return encoded(pixels, pages, is_photo=False)


def encoded(image: Image.Image, pages: int, *, is_photo: bool) -> Picture:
    """Only the pixels are kept, so that where and when a photo was taken is not sent."""
    image.info = {}
    image.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS), Image.Resampling.LANCZOS)
    while (fitting := _within_the_limit(image, is_photo)) is None:
        image.thumbnail((image.width * _SHRINK + 1, image.height * _SHRINK + 1), Image.Resampling.LANCZOS)
    data, media_type = fitting
    return Picture(data, media_type, image.width, image.height, pages, _thumbnail(image))


def _within_the_limit(image: Image.Image, is_photo: bool) -> tuple[bytes, str] | None:
    """PNG keeps small print sharp, so it is tried first for all but photos."""
    if not is_photo and len(data := _saved(image, "PNG")) <= MAX_SENT_BYTES:
        return data, "image/png"
    for quality in _JPEG_QUALITIES:
        if len(data := _saved(image, "JPEG", quality=quality)) <= MAX_SENT_BYTES:
            return data, "image/jpeg"
    return None


def _thumbnail(image: Image.Image) -> str:
    small = image.copy()
    small.thumbnail(THUMBNAIL_PIXELS)
    # With a palette it is a third of the size, and it is loaded with every turn.
    return base64.b64encode(_saved(small.quantize(), "PNG")).decode()


def for_the_screen(data: bytes, room: tuple[int, int]) -> str:
    """A picture that was encoded above, as a PNG in base64 that fits the room. Tk reads no JPEG and cannot scale."""
    image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
    image.thumbnail(room, Image.Resampling.LANCZOS)
    return base64.b64encode(_saved(image, "PNG", compress_level=1)).decode()


def _saved(image: Image.Image, format_: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format_, **options)
    return buffer.getvalue()
