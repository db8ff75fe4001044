"""The table of the formats that the app reads. A format is one row, and no other code knows an ending."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from notes_app.formats.note import Note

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


def _later(module: str, function: str) -> Callable[[str], Note]:
    """A reader in this package, imported when it is first used, so that a search waits for none of them."""

    def read(given: str) -> Note:
        reader: Callable[[str], Note] = getattr(import_module(f"{__package__}.{module}"), function)
        return reader(given)

    return read


PICTURE = Format(
    name="Picture",
    # HEIC is here for the sake of a clear reason. Its decoders are under the LGPL.
    endings=(".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif"),
    reader=FromFile(_later("pixels", "read_picture")),
    is_document=True,
    max_bytes=MAX_DOCUMENT_BYTES,
    version=2,
    has_entries=False,
)

FORMATS = (
    Format(
        name="Markdown",
        endings=(".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"),
        reader=FromText(_later("markdown", "read_markdown")),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=4,
    ),
    Format(
        name="Plain text",
        endings=(".txt", ".text"),
        reader=FromText(_later("plain_text", "read_plain")),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=3,
    ),
    Format(
        name="Org",
        endings=(".org",),
        reader=FromText(_later("org", "read_org")),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=4,
    ),
    Format(
        name="reStructuredText",
        endings=(".rst",),
        reader=FromText(_later("plain_text", "read_rst")),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=2,
    ),
    Format(
        name="HTML",
        endings=(".html", ".htm", ".xhtml"),
        reader=FromText(_later("html", "read_html"), strips_markup=True),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=5,
    ),
    Format(
        name="CSV",
        endings=(".csv", ".tsv"),
        reader=FromText(_later("csv_table", "read_csv")),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=1,
        has_entries=False,
    ),
    Format(
        name="PDF",
        endings=(".pdf",),
        reader=FromFile(_later("pdf", "read_pdf")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=4,
        has_entries=False,
    ),
    Format(
        name="Word",
        endings=(".docx", ".docm", ".dotx"),
        reader=FromFile(_later("office.word", "read_docx")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=4,
    ),
    Format(
        name="Word 97",
        endings=(".doc",),
        reader=FromFile(_later("office.converted", "read_doc")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=2,
    ),
    Format(
        name="RTF",
        endings=(".rtf",),
        reader=FromFile(_later("office.converted", "read_rtf")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=2,
    ),
    Format(
        name="OpenDocument text",
        endings=(".odt",),
        reader=FromFile(_later("office.converted", "read_odt")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=2,
    ),
    Format(
        name="Spreadsheet",
        endings=(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        reader=FromFile(_later("office.spreadsheets", "read_spreadsheet")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=2,
        has_entries=False,
    ),
    Format(
        name="PowerPoint",
        endings=(".pptx", ".pptm", ".ppsx"),
        reader=FromFile(_later("office.slides", "read_pptx")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=2,
        has_entries=False,
    ),
    Format(
        name="OpenDocument slides",
        endings=(".odp",),
        reader=FromFile(_later("office.slides", "read_odp")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=2,
        has_entries=False,
    ),
    Format(
        name="EPUB",
        endings=(".epub",),
        reader=FromFile(_later("epub", "read_epub")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=2,
        has_entries=False,
    ),
    Format(
        name="Mail",
        endings=(".eml",),
        reader=FromFile(_later("mail", "read_mail")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=2,
        has_entries=False,
    ),
    Format(
        name="Evernote",
        endings=(".enex",),
        reader=FromFile(_later("evernote", "read_enex")),
        is_document=True,
        max_bytes=MAX_DOCUMENT_BYTES,
        version=3,
        has_entries=False,
    ),
    Format(
        name="JSON export",
        endings=(".json",),
        reader=FromFile(_later("json_exports", "read_json_export")),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=2,
        has_entries=False,
    ),
    Format(
        name="Jupyter",
        endings=(".ipynb",),
        reader=FromFile(_later("notebook", "read_notebook")),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=2,
        has_entries=False,
    ),
    Format(
        name="Obsidian canvas",
        endings=(".canvas",),
        reader=FromFile(_later("canvas", "read_canvas")),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=2,
        has_entries=False,
    ),
    Format(
        name="Obsidian base",
        endings=(".base",),
        # It is a query, so the tags and dates in it are not its own.
        reader=FromText(Note),
        is_document=False,
        max_bytes=MAX_TEXT_FILE_BYTES,
        version=1,
        has_entries=False,
    ),
    PICTURE,
)


def format_of(path: str) -> Format | None:
    ending = os.path.splitext(path)[1].lower()
    for format_ in FORMATS:
        if ending in format_.endings:
            return format_
    return None


def is_picture(path: str) -> bool:
    return path.lower().endswith(PICTURE.endings)


def is_pdf(path: str) -> bool:
    return path.lower().endswith(".pdf")


def is_linked_with_ending(path: str) -> bool:
    return path.lower().endswith((*PICTURE.endings, ".base"))


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def can_be_looked_at(path: str) -> bool:
    return is_picture(path) or is_pdf(path)


def is_document(path: str) -> bool:
    """Whether a file's format is slow to read."""
    format_ = format_of(path)
    return format_ is not None and format_.is_document
