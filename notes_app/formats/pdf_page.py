"""Draws one page of a PDF, and marks a quote on it."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import pypdfium2
from PIL import Image, ImageChops, ImageDraw

from notes_app.core.text import counted, fold, letters
from notes_app.formats.note import Unreadable
from notes_app.formats.pdf_text import has_gibberish

MARK_COLOUR = (255, 232, 130)
# A shorter line of the quote could stand anywhere.
_LEAST_LETTERS = 8


class Drawn(NamedTuple):
    pixels: Image.Image
    # How many pages the file has.
    pages: int


def drawn_page(
    file: BinaryIO,
    number: int,
    scale_for: Callable[[float, float], float],
    quote: str = "",
    *,
    without_own_text: bool = False,
) -> Drawn:
    """`scale_for` is given the page's width and height."""
    try:
        with pypdfium2.PdfDocument(file) as document:
            document.init_forms()
            pages = len(document)
            if number > pages:
                raise Unreadable(f"it has {counted(pages, 'page')}")
            page = document[number - 1]
            if without_own_text:
                _hide_own_text(page)
            pixels = page.render(scale=scale_for(*page.get_size())).to_pil().convert("RGB")
            return Drawn(_with_quote_marked(pixels, page, quote) if quote else pixels, pages)
    except pypdfium2.PdfiumError as error:
        raise Unreadable("an encrypted PDF" if "password" in str(error).lower() else "a damaged PDF") from None


def _with_quote_marked(pixels: Image.Image, page: pypdfium2.PdfPage, quote: str) -> Image.Image:
    """A scan has no letters to find, and stays as it is."""
    text_page = page.get_textpage()
    text = text_page.get_text_range()
    # The app's text has hyphens and spaces mended, so only letters and digits are compared.
    signs = [(sign, at) for at, written in enumerate(text) for sign in fold(written) if sign.isalnum()]
    page_letters = "".join(sign for sign, _ in signs)
    whole = letters(quote)
    lines = [line for line in map(letters, quote.split("\n")) if len(line) >= _LEAST_LETTERS]
    # The converter follows a page that is turned or cropped.
    to_pixels = pypdfium2.PdfPosConv(page, (0, 0, *pixels.size, 0)).to_bitmap
    marks = Image.new("RGB", pixels.size, "white")
    for wanted in [whole] if whole in page_letters else lines:
        if wanted and (start := page_letters.find(wanted)) >= 0:
            first = signs[start][1]
            for number in range(text_page.count_rects(first, signs[start + len(wanted) - 1][1] - first + 1)):
                left, bottom, right, top = text_page.get_rect(number)
                xs, ys = zip(to_pixels(left - 1, bottom - 2), to_pixels(right + 1, top + 2), strict=True)
                ImageDraw.Draw(marks).rectangle((min(xs), min(ys), max(xs), max(ys)), MARK_COLOUR)
    return ImageChops.multiply(pixels, marks)


def _hide_own_text(page: pypdfium2.PdfPage) -> None:
    """OCR would only repeat that text, slowly, or stumble over its script. Garbled text stays, for OCR to read."""
    text_page = page.get_textpage()
    if not has_gibberish(text_page, text_page.get_text_bounded()):
        for drawn in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT]):
            pypdfium2.raw.FPDFTextObj_SetTextRenderMode(drawn, pypdfium2.raw.FPDF_TEXTRENDERMODE_INVISIBLE)
