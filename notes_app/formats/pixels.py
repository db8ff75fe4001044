"""Decodes pictures, and scales and encodes them for a model or the screen. Only a child may decode a user's file."""

import base64
import io
from dataclasses import replace
from typing import Any, BinaryIO

from PIL import Image, ImageOps, ImageSequence
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import TiffImageFile

from notes_app.core.text import counted
from notes_app.formats.child import PageRequest
from notes_app.formats.note import HEADER_BYTES, Note, Unreadable, note_of_pages
from notes_app.formats.picture import MAX_SENT_BYTES, MAX_SIDE_PIXELS, NO_PICTURE, Picture, check_header
from notes_app.formats.table import is_pdf

MAX_PIXELS = 100_000_000
# A JPEG is shrunk while it is decoded, in a fraction of the time, to no fewer pixels than this across.
ENOUGH_PIXELS_ACROSS = 2000
# Pillow opens many more, one of them by running Ghostscript.
_DECODERS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
# Ink that is brighter than this, out of 255, was meant for a dark page.
_BRIGHT = 200
_SHARE_OF_BRIGHT_INK = 0.9
_DARK_PAGE = "#303030"
_TIFF_STARTS = (b"II", b"MM")
# The values of a TIFF's tags.
_IS_A_PREVIEW = 1
_WHITE_IS_ZERO = 0
_ORIENTATIONS_ON_A_SIDE = (5, 6, 7, 8)
# No fax or scanner makes pixels that are more oblong, so such a resolution is a mistake.
_MOST_OBLONG_PIXEL = 4.5

THUMBNAIL_PIXELS = (240, 140)
# About 140 dots an inch for A4, at which small print can be read.
_LONG_SIDE_OF_A_PAGE = 1650
_PHOTO_FORMATS = ("JPEG", "MPO", "AVIF")
_JPEG_QUALITIES = (88, 75, 60)
_SHRINK = 0.8
# A picture that is more times as high as it is wide is cut into slices. No phone's screen is as long.
_LONG = 3


def read_picture(location: str) -> Note:
    """A picture has no text until OCR gives it some, so this only counts its pages."""
    with open(location, "rb") as file:
        pages = len(_frames_of_pages(opened(file)))
    note = note_of_pages([""] * pages) if pages > 1 else Note("")
    note.scanned_pages = list(range(1, pages + 1))
    return note


def draw(request: PageRequest) -> Picture:
    """The child's side of `picture_of`."""
    with request.open() as file:
        if not is_pdf(request.name):
            return scaled(file, request.page)
        from notes_app.formats.pdf_page import drawn_page

        pixels, pages = drawn_page(file, request.page, lambda *size: _LONG_SIDE_OF_A_PAGE / max(size), request.quote)
        return encoded(pixels, pages, is_photo=False)


def opened(file: BinaryIO) -> ImageFile:
    """Opens a picture, and reads only its header."""
    start = file.read(HEADER_BYTES)
    check_header(start)
    # The app's limit takes the place of Pillow's, once it is known at what size the picture will be decoded.
    Image.MAX_IMAGE_PIXELS = None
    try:
        picture = Image.open(file, formats=_DECODERS)
    except OSError:
        if start.startswith(_TIFF_STARTS):
            raise Unreadable("a damaged TIFF, or a rare kind that has to be saved as PNG first") from None
        raise Unreadable(NO_PICTURE) from None
    picture.draft(None, (ENOUGH_PIXELS_ACROSS, ENOUGH_PIXELS_ACROSS))
    _check_pixels(picture)
    return picture


def decoded(picture: ImageFile, page: int) -> Image.Image:
    """Returns the pixels of one page: upright, opaque and in eight bits."""
    frames = _frames_of_pages(picture)
    if page > len(frames):
        raise Unreadable(f"it has {counted(len(frames), 'page')}")
    picture.seek(frames[page - 1])
    _check_pixels(picture)
    # Loading takes the orientation out of the tags. Pillow's own `info` keeps the resolution of an earlier page.
    tags = dict(picture.tag_v2) if isinstance(picture, TiffImageFile) else {}
    try:
        picture.load()
    except (OSError, SyntaxError):
        raise Unreadable("a damaged picture") from None
    return _with_square_pixels(_opaque(_in_eight_bits(_upright(picture), tags)), tags)


def _frames_of_pages(picture: ImageFile) -> list[int]:
    """The further frames of other formats are an animation, or a camera's previews."""
    if not isinstance(picture, TiffImageFile):
        return [0]
    kinds = [picture.tag_v2.get(Tag.NewSubfileType, 0) for _ in ImageSequence.Iterator(picture)]
    return [frame for frame, kind in enumerate(kinds) if not kind & _IS_A_PREVIEW] or [0]


def _check_pixels(picture: Image.Image) -> None:
    if picture.width * picture.height > MAX_PIXELS:
        raise Unreadable(f"a picture of more than the limit of {MAX_PIXELS // 1_000_000} million pixels")


def _upright(picture: Image.Image) -> Image.Image:
    try:
        return ImageOps.exif_transpose(picture)
    except Exception:
        # Cameras write all kinds of broken EXIF, and the pixels are still good.
        return picture


def _in_eight_bits(picture: Image.Image, tags: dict[int, Any]) -> Image.Image:
    """Pillow's own conversion clips deeper greys to white."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    bits = tags.get(Tag.BitsPerSample, [16])[0]
    if picture.mode != "F" and bits > 16:
        raise Unreadable(f"a TIFF with {bits} bits of grey, which has to be saved as PNG first")
    white = 1 if picture.mode == "F" else 2**bits - 1
    grey = picture.convert("F").point(lambda value: value * (255 / white)).convert("L")
    return ImageOps.invert(grey) if tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO else grey


def _with_square_pixels(picture: Image.Image, tags: dict[int, Any]) -> Image.Image:
    """A fax has half as many rows to the inch as columns, or twice as many."""
    across, down = (float(tags.get(tag, 0)) for tag in (Tag.XResolution, Tag.YResolution))
    if tags.get(Tag.Orientation) in _ORIENTATIONS_ON_A_SIDE:
        across, down = down, across
    finer = max(across, down)
    if not (finer < _MOST_OBLONG_PIXEL * across and finer < _MOST_OBLONG_PIXEL * down):
        return picture
    return picture.resize((round(picture.width * finer / across), round(picture.height * finer / down)))


def _opaque(picture: Image.Image) -> Image.Image:
    if not picture.has_transparency_data:
        return picture.convert("L" if picture.mode in ("1", "L") else "RGB")
    drawn = picture.convert("RGBA")
    counts = drawn.convert("L").histogram(drawn.getchannel("A"))
    is_bright = sum(counts[_BRIGHT:]) > _SHARE_OF_BRIGHT_INK * sum(counts)
    is_mostly_clear = 2 * sum(counts) < drawn.width * drawn.height
    page = Image.new("RGB", drawn.size, _DARK_PAGE if is_bright and is_mostly_clear else "white")
    page.paste(drawn, mask=drawn)
    return page


def scaled(file: BinaryIO, page: int) -> Picture:
    picture = opened(file)
    pages = len(_frames_of_pages(picture))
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
    # The thumbnail is loaded with every turn, and a palette cuts its size to a third.
    return base64.b64encode(_saved(small.quantize(), "PNG")).decode()


def for_the_screen(data: bytes, room: tuple[int, int]) -> str:
    """Turns an encoded Picture into a PNG in base64 that fits the room. Tk reads no JPEG and cannot scale."""
    image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
    image.thumbnail(room, Image.Resampling.LANCZOS)
    return base64.b64encode(_saved(image, "PNG", compress_level=1)).decode()


def _saved(image: Image.Image, format_: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format_, **options)
    return buffer.getvalue()
