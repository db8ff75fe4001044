"""The table of the formats that the app reads. A format is one row, and no other code knows an ending."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from notes_app.notes.note import Note
from notes_app.notes.readers.csv_table import read_csv
from notes_app.notes.readers.markdown import read_markdown
from notes_app.notes.readers.org import read_org
from notes_app.notes.readers.pdf import read_pdf
from notes_app.notes.readers.plain_text import read_plain
from notes_app.notes.readers.restructured_text import read_rst
from notes_app.notes.readers.web_page import read_html
from notes_app.notes.readers.word import read_docx

MAX_TEXT_FILE_BYTES = 64_000_000
MAX_DOCUMENT_BYTES = 300_000_000


@dataclass(frozen=True)
class FromText:
    """A reader that is given the file's decoded text."""

    read: Callable[[str], Note]
    # If so, only the text that is left counts towards the limit on text.
    strips_markup: bool = False


@dataclass(frozen=True)
class FromFile:
    """A reader that is given the file's location, and opens it itself."""

    read: Callable[[str], Note]


@dataclass(frozen=True)
class Format:
    name: str
    # In lower case, each with its dot.
    endings: tuple[str, ...]
    reader: FromText | FromFile
    # Documents are slow to read, so they are read after the others.
    is_document: bool
    max_bytes: int
    # Raise it when the reader makes something else of the same bytes. The next scan reads the format's files again.
    version: int
    # Whether a date at the start of a line or in a heading opens an entry, as in a diary.
    has_entries: bool = True


FORMATS = (
    Format(
        name="Markdown",
        endings=(".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"),
        reader=FromText(read_markdown),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=2,
    ),
    Format(
        name="Plain text",
        endings=(".txt", ".text"),
        reader=FromText(read_plain),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=2,
    ),
    Format(
        name="Org",
        endings=(".org",),
        reader=FromText(read_org),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=3,
    ),
    Format(
        name="reStructuredText",
        endings=(".rst",),
        reader=FromText(read_rst),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=2,
    ),
    Format(
        name="HTML",
        endings=(".html", ".htm", ".xhtml"),
        reader=FromText(read_html, strips_markup=True),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=3,
    ),
    Format(
        name="CSV",
        endings=(".csv", ".tsv"),
        reader=FromText(read_csv),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=1,
        has_entries=False,
    ),
    Format(
        name="PDF",
        endings=(".pdf",),
        reader=FromFile(read_pdf),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=2,
        has_entries=False,
    ),
    Format(
        name="Word",
        endings=(".docx", ".docm", ".dotx"),
        reader=FromFile(read_docx),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=3,
    ),
)


def format_of(path: str) -> Format | None:
    ending = os.path.splitext(path)[1].lower()
    for format_ in FORMATS:
        if ending in format_.endings:
            return format_
    return None


def is_document(path: str) -> bool:
    """Whether a file's format is slow to read."""
    format_ = format_of(path)
    return format_ is not None and format_.is_document
