"""A page of a picture file or a PDF, as the models want it: upright by its EXIF, opaque, in 8 bits, and not huge."""

import math

import numpy as np
from PIL import Image, ImageOps, ImageStat

from notes_app.notes.note import Unreadable
from notes_app.notes.readers.picture import check_pixels, opened_picture

# A shorter side of this many pixels is A4 at 240 dpi. More makes no line clearer.
_ENOUGH_PIXELS_ACROSS = 2000
_MOST_PIXELS_OF_A_PDF_PAGE = 40_000_000


def picture_page(location: str, page: int) -> Image.Image:
    with opened_picture(location, _ENOUGH_PIXELS_ACROSS) as file:
        file.seek(page - 1)
        check_pixels(file.size)
        try:
            file.load()
        except (OSError, SyntaxError):
            raise Unreadable("a damaged picture") from None
        picture = _opaque(_in_eight_bits(_upright(file)))
    across, down = file.info.get("dpi") or (0, 0)
    # A fax has half as many rows to the inch as columns.
    if file.format == "TIFF" and down and 1.5 < across / down < 2.5:
        picture = picture.resize((picture.width, round(picture.height * across / down)))
    return picture.reduce(max(min(picture.size) // _ENOUGH_PIXELS_ACROSS, 1))


def pdf_page(location: str, page: int) -> Image.Image:
    import pypdfium2

    with open(location, "rb") as file, pypdfium2.PdfDocument(file) as document:
        drawn = document[page - 1]
        width, height = drawn.get_size()
        scale = min(_ENOUGH_PIXELS_ACROSS / min(width, height), math.sqrt(_MOST_PIXELS_OF_A_PDF_PAGE / width / height))
        picture: Image.Image = drawn.render(scale=scale).to_pil().convert("RGB")
        return picture


def _upright(picture: Image.Image) -> Image.Image:
    try:
        return ImageOps.exif_transpose(picture)
    except Exception:
        # Cameras write all kinds of broken EXIF. The lines themselves also show which way is up.
        return picture


def _in_eight_bits(picture: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deeper greys to white. Scanners seldom use their whole range."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    values = np.nan_to_num(np.array(picture, np.float32), copy=False)
    values -= values.min()
    values *= 255 / (values.max() or 1)
    return Image.fromarray(values.astype(np.uint8))


def _opaque(picture: Image.Image) -> Image.Image:
    if not picture.has_transparency_data:
        return picture.convert("L" if picture.mode in ("1", "L") else "RGB")
    picture = picture.convert("RGBA")
    opacity = picture.getchannel("A")
    # Light ink is meant for a dark page.
    is_light = opacity.getbbox() and ImageStat.Stat(picture.convert("L"), opacity).mean[0] > 200
    is_mostly_clear = ImageStat.Stat(opacity).mean[0] < 64
    page = Image.new("RGB", picture.size, "black" if is_light and is_mostly_clear else "white")
    page.paste(picture, mask=opacity)
    return page
