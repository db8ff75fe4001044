"""Pictures of text, and PDFs that are made of them."""

import io
import random
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from tests.support.attachments import saved


def printed(*lines: str, width: int = 640, size: int = 28) -> Image.Image:
    """Black on white, in the font that comes with Pillow."""
    picture = Image.new("RGB", (width, size * (2 * len(lines) + 2)), "white")
    for number, line in enumerate(lines):
        write(picture, (size, size * (2 * number + 1)), line, size)
    return picture


def write(picture: Image.Image, place: tuple[int, int], text: str, size: int = 28, ink: object = "black") -> None:
    ImageDraw.Draw(picture).text(place, text, fill=ink, font=ImageFont.load_default(size))


def photo(size: tuple[int, int] = (320, 240), seed: int = 0) -> Image.Image:
    """Coloured shapes, and no text."""
    chance = random.Random(seed)
    picture = Image.new("RGB", size, "skyblue")
    for _ in range(60):
        x, y, radius = (chance.randrange(limit) for limit in (*size, size[0] // 6))
        ImageDraw.Draw(picture).circle((x, y), radius, fill=tuple(chance.randbytes(3)))
    return picture.filter(ImageFilter.GaussianBlur(2))


def scanned_pdf(pages: Sequence[Image.Image]) -> bytes:
    return saved(pages[0], "PDF", save_all=True, append_images=pages[1:], resolution=100, quality=90)


def screenshot(*lines: str) -> bytes:
    return saved(printed(*lines))


def joined_pdf(*pdfs: bytes) -> bytes:
    import pypdfium2

    joined = pypdfium2.PdfDocument.new()
    for pdf in pdfs:
        joined.import_pages(pypdfium2.PdfDocument(pdf))
    data = io.BytesIO()
    joined.save(data)
    return data.getvalue()


def in_an_unknown_script(*legible: str) -> Image.Image:
    """Mirror writing stands in for one, since the font has only Latin letters. It is unknown either way up."""
    lines = (
        "Every quarter the landlord sends a bill",
        "Keep the ferry tickets for the refund",
        "Ask Greg about the key",
    )
    picture = ImageOps.mirror(printed(*lines, *[""] * len(legible)))
    for number, line in enumerate(legible, len(lines)):
        write(picture, (28, 28 * (2 * number + 1)), line)
    return picture
