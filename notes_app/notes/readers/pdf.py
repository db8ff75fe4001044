"""PDF, which is cited by its pages."""

from typing import Any

from notes_app.notes.decoding import tidy
from notes_app.notes.note import Note, Unreadable

# How PDFium marks a hyphen at a line break.
_HYPHEN_MARKS = ("\x02", "\ufffe")
_BETWEEN_PAGES = "\n\n"


def read_pdf(location: str) -> Note:
    pages = _page_texts(location)
    text = _BETWEEN_PAGES.join(pages)
    if not text.strip():
        raise Unreadable("a PDF with no text in it, such as a scan")
    return Note(text, page_starts=_first_lines(pages))


def _page_texts(location: str) -> list[str]:
    import pypdfium2

    try:
        with open(location, "rb") as file, pypdfium2.PdfDocument(file) as document:
            return [_take_text(page) for page in document]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise Unreadable("an encrypted PDF") from None
        raise Unreadable("a damaged PDF") from None


def _take_text(page: Any) -> str:
    """Closes the page, so that a long PDF is never in memory all at once."""
    text = tidy(page.get_textpage().get_text_bounded())
    page.close()
    for mark in _HYPHEN_MARKS:
        text = text.replace(mark, "")
    return text.strip()


def _first_lines(pages: list[str]) -> list[int]:
    first_lines = []
    line = 1
    for page in pages:
        first_lines.append(line)
        line += page.count("\n") + _BETWEEN_PAGES.count("\n")
    return first_lines
