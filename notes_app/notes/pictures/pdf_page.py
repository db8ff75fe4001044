"""Draws one page of a PDF."""

from typing import BinaryIO

import pypdfium2

from notes_app.core.text import counted
from notes_app.notes.note import Unreadable
from notes_app.notes.pictures.picture import Picture
from notes_app.notes.pictures.scaling import encoded

# About 140 dots an inch for A4, at which small print can be read.
LONG_SIDE_PIXELS = 1650


def drawn_page(file: BinaryIO, number: int) -> Picture:
    try:
        with pypdfium2.PdfDocument(file) as document:
            document.init_forms()
            pages = len(document)
            if number > pages:
                raise Unreadable(f"it has {counted(pages, 'page')}")
            page = document[number - 1]
            image = page.render(scale=LONG_SIDE_PIXELS / max(page.get_size())).to_pil().convert("RGB")
    except pypdfium2.PdfiumError as error:
        raise Unreadable("an encrypted PDF" if "password" in str(error).lower() else "a damaged PDF") from None
    return encoded(image, pages, is_photo=False)
