"""Turns a picture upright and scales it, with Pillow. Other people's files come here only inside a child."""

import base64
import io
from typing import BinaryIO

from PIL import Image, ImageOps, UnidentifiedImageError

from notes_app.core.text import counted
from notes_app.notes.note import Unreadable
from notes_app.notes.pictures.picture import MAX_SENT_BYTES, MAX_SIDE_PIXELS, Picture

MAX_PIXELS = 100_000_000
THUMBNAIL_PIXELS = (240, 140)
# Pillow opens many more, one of them by running Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
# The later frames of the other formats are an animation, or a camera's previews.
_FORMAT_WITH_PAGES = "TIFF"
_PHOTO_FORMATS = ("JPEG", "MPO")
_HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1")
_JPEG_QUALITIES = (88, 75, 60)
_SHRINK = 0.8
# Where what is drawn on a clear ground is brighter than this, it would not show on white.
_BRIGHT = 200


def scaled(file: BinaryIO, page: int) -> Picture:
    image = _open(file)
    pages = getattr(image, "n_frames", 1) if image.format == _FORMAT_WITH_PAGES else 1
    if page > pages:
        raise Unreadable(f"it has {counted(pages, 'page')}")
    if page > 1:
        image.seek(page - 1)
    is_photo = image.format in _PHOTO_FORMATS
    # A JPEG can be decoded at a fraction of its size, in a fraction of the time.
    image.draft("RGB", (MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
    if image.width * image.height > MAX_PIXELS:
        raise Unreadable(f"a picture of more than the limit of {MAX_PIXELS // 1_000_000} million pixels")
    ImageOps.exif_transpose(image, in_place=True)
    return encoded(_opaque(image), pages, is_photo=is_photo)


def _open(file: BinaryIO) -> Image.Image:
    # The limit above takes its place, once it is known at what size the picture will be decoded.
    Image.MAX_IMAGE_PIXELS = None
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        file.seek(0)
        if file.read(12)[4:] in _HEIC_BRANDS:
            raise Unreadable("a HEIC picture, which has to be saved as JPEG or PNG first") from None
        raise Unreadable("a damaged picture, or not a picture at all") from None


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Converting would cut sixteen bits off at 255, and leave a scan white.
        return image.convert("I").point(lambda value: value * (1 / 257)).convert("RGB")
    if not image.has_transparency_data:
        return image.convert("RGB")
    drawn = image.convert("RGBA")
    counts = drawn.convert("L").histogram(drawn.getchannel("A"))
    is_bright = sum(counts[_BRIGHT:]) > 0 and not any(counts[:_BRIGHT])
    ground = Image.new("RGB", drawn.size, "dimgray" if is_bright else "white")
    ground.paste(drawn, mask=drawn)
    return ground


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
