"""From a picture file to the pixels of one page: upright, opaque and in eight bits. Only a child may decode."""

from typing import BinaryIO

from PIL import Image, ImageOps
from PIL.ImageFile import ImageFile

from notes_app.core.text import counted
from notes_app.notes.note import Unreadable
from notes_app.notes.readers.picture_headers import HEADER_BYTES, NO_PICTURE, check_header

MAX_PIXELS = 100_000_000
# A JPEG is shrunk while it is decoded, in a fraction of the time, to no fewer pixels than this across.
ENOUGH_PIXELS_ACROSS = 2000
# Pillow opens many more, one of them by running Ghostscript.
_DECODERS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
# Out of 255. Ink that is brighter was meant for a dark page.
_BRIGHT = 200
_SHARE_OF_BRIGHT_INK = 0.9
_DARK_PAGE = "#303030"


def opened(file: BinaryIO) -> ImageFile:
    """Only its header is read."""
    check_header(file.read(HEADER_BYTES))
    # The app's limit takes the place of Pillow's, once it is known at what size the picture will be decoded.
    Image.MAX_IMAGE_PIXELS = None
    try:
        picture = Image.open(file, formats=_DECODERS)
    except OSError:
        raise Unreadable(NO_PICTURE) from None
    picture.draft(None, (ENOUGH_PIXELS_ACROSS, ENOUGH_PIXELS_ACROSS))
    _check_pixels(picture)
    return picture


def count_pages(picture: ImageFile) -> int:
    """The further frames of other formats are an animation, or a camera's previews."""
    return getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1


def decoded(picture: ImageFile, page: int) -> Image.Image:
    if page > (pages := count_pages(picture)):
        raise Unreadable(f"it has {counted(pages, 'page')}")
    picture.seek(page - 1)
    _check_pixels(picture)
    try:
        picture.load()
    except (OSError, SyntaxError):
        raise Unreadable("a damaged picture") from None
    pixels = _opaque(_in_eight_bits(_upright(picture)))
    across, down = picture.info.get("dpi") or (0, 0)
    # A fax has half as many rows to the inch as columns.
    if picture.format == "TIFF" and down and 1.5 < across / down < 2.5:
        return pixels.resize((pixels.width, round(pixels.height * across / down)))
    return pixels


def _check_pixels(picture: Image.Image) -> None:
    if picture.width * picture.height > MAX_PIXELS:
        raise Unreadable(f"a picture of more than the limit of {MAX_PIXELS // 1_000_000} million pixels")


def _upright(picture: Image.Image) -> Image.Image:
    try:
        return ImageOps.exif_transpose(picture)
    except Exception:
        # Cameras write all kinds of broken EXIF, and the pixels are still good.
        return picture


def _in_eight_bits(picture: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deeper greys to white."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    white = 1 if picture.mode == "F" else 65_535
    return picture.convert("F").point(lambda value: value * (255 / white)).convert("L")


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
