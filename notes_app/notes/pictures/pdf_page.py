"""Draws one page of a PDF."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import pypdfium2
from PIL import Image

from notes_app.core.text import counted
from notes_app.notes.note import Unreadable
from notes_app.notes.pictures.pdf_marks import with_quote_marked


class Drawn(NamedTuple):
    pixels: Image.Image
    # How many the file has.
    pages: int


def drawn_page(file: BinaryIO, number: int, scale_for: Callable[[float, float], float], quote: str = "") -> Drawn:
    """`scale_for` is given the page's width and height."""
    try:
        with pypdfium2.PdfDocument(file) as document:
            document.init_forms()
            pages = len(document)
            if number > pages:
                raise Unreadable(f"it has {counted(pages, 'page')}")
            page = document[number - 1]
            pixels = page.render(scale=scale_for(*page.get_size())).to_pil().convert("RGB")
            return Drawn(with_quote_marked(pixels, page, quote) if quote else pixels, pages)
    except pypdfium2.PdfiumError as error:
        raise Unreadable("an encrypted PDF" if "password" in str(error).lower() else "a damaged PDF") from None
