"""The table of the formats that the app reads. A format is one row, and no other code knows an ending."""

import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from notes_app.formats.child import Work, imported
from notes_app.formats.note import Note
from notes_app.formats.picture import check_header

MAX_TEXT_FILE_BYTES = 64_000_000
MAX_DOCUMENT_BYTES = 300_000_000


@dataclass(frozen=True)
class FromText:
    """A reader that is given the file's decoded text."""

    read: Callable[[str], Note]
    # If it strips markup, only the text that is left counts towards the limit on text.
    strips_markup: bool = False


@dataclass(frozen=True)
class FromFile:
    """A reader that is given the file's location, and opens it itself."""

    read: Callable[[str], Note]


@dataclass(frozen=True)
class Textless:
    """The reader of a format whose text all comes from its slow reader. By default a file is one page."""

    read: Callable[[str], Note] = lambda _location: Note("", scanned_pages=[1])
    # A scan looks only at a new file's first bytes. This raises Unreadable if they are wrong.
    check_header: Callable[[bytes], None] = lambda _start: None


@dataclass(frozen=True)
class SlowReader:
    """Makes the text of the pages that a format's reader lists in `Note.scanned_pages`.

    Each gets a stage of indexing, after all the others, and its text is cached: see slow_text.py.
    """

    # Its function is given a PageRequest, and returns a PageText.
    work: Work
    # What the user is told that its files are. `one` follows "a". Indexes hold these words, so they must not change.
    one: str
    many: str
    # Raise it when the reader has become better, along with its formats' versions. Cached pages are then made again.
    version: int = 1
    # The name of the setting that switches it on, if there is one.
    setting: str = ""

    @property
    def not_read_yet(self) -> str:
        return f"a {self.one} whose text has not been recognised"

    @property
    def no_text(self) -> str:
        return f"a {self.one} with no text in it"


@dataclass(frozen=True)
class Format:
    name: str
    # In lower case, each with its dot.
    endings: tuple[str, ...]
    reader: FromText | FromFile | Textless
    _: KW_ONLY
    # Raise it when the reader makes something else of the same bytes. The next scan parses the format's files again.
    version: int = 1
    # Documents take long to parse, so they come after the other files. They may also be larger.
    is_document: bool = False
    # Whether a date at the start of a line or in a heading opens an entry, as in a diary.
    has_entries: bool = False
    slow_reader: SlowReader | None = None

    @property
    def max_bytes(self) -> int:
        return MAX_DOCUMENT_BYTES if self.is_document else MAX_TEXT_FILE_BYTES


def _later(name: str) -> Callable[[str], Note]:
    """Imports a reader of this package when it is first used, so that a search waits for none of them."""
    return lambda given: imported(name)(given)


def _text(name: str, endings: str, reader: str, *, version: int = 1, has_entries: bool = False) -> Format:
    """Makes the usual row for a text format. Spaces part the endings, and the reader is "module:function"."""
    return Format(name, tuple(endings.split()), FromText(_later(reader)), version=version, has_entries=has_entries)


def _document(name: str, endings: str, reader: str, *, version: int = 1, has_entries: bool = False) -> Format:
    read = FromFile(_later(reader))
    return Format(name, tuple(endings.split()), read, version=version, is_document=True, has_entries=has_entries)


OCR = SlowReader(
    Work("ocr.engine:ocr_page", 180, memory_bytes=4_000_000_000, runs_a_model=True, setup="ocr.engine:load_models"),
    one="picture or scan",
    many="pictures and scans",
    # Version 1 lost small print on pages that also had large print, and failed on most TIFFs.
    version=2,
    setting="read_pictures",
)
# A photo has this problem, which is no failure.
NO_TEXT = OCR.no_text

PICTURE = Format(
    "Picture",
    # HEIC is here for the sake of a clear reason. Its decoders are under the LGPL.
    (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif"),
    Textless(_later("pixels:read_picture"), check_header),
    version=2,
    is_document=True,
    slow_reader=OCR,
)

FORMATS = (
    _text(
        "Markdown", ".md .markdown .mdown .mkd .mdx .qmd .rmd", "markdown:read_markdown", version=4, has_entries=True
    ),
    _text("Plain text", ".txt .text", "plain_text:read_plain", version=3, has_entries=True),
    _text("Org", ".org", "org:read_org", version=4, has_entries=True),
    _text("reStructuredText", ".rst", "plain_text:read_rst", version=2, has_entries=True),
    Format("CSV", (".csv", ".tsv"), FromText(Note)),
    Format(
        "HTML",
        (".html", ".htm", ".xhtml"),
        FromText(_later("html:read_html"), strips_markup=True),
        version=5,
        has_entries=True,
    ),
    Format("JSON export", (".json",), FromFile(_later("json_exports:read_json_export")), version=2),
    Format("Jupyter", (".ipynb",), FromFile(_later("notebook:read_notebook")), version=2),
    Format("Obsidian canvas", (".canvas",), FromFile(_later("canvas:read_canvas")), version=2),
    # A base is a query, so the tags and dates in it are not its own.
    Format("Obsidian base", (".base",), FromText(Note)),
    _document("Word", ".docx .docm .dotx", "office.word:read_docx", version=4, has_entries=True),
    _document("Word 97", ".doc", "office.converted:read_doc", version=2, has_entries=True),
    _document("RTF", ".rtf", "office.converted:read_rtf", version=2, has_entries=True),
    _document("OpenDocument text", ".odt", "office.converted:read_odt", version=2, has_entries=True),
    _document("Spreadsheet", ".xlsx .xlsm .xlsb .xls .ods", "office.spreadsheets:read_spreadsheet", version=2),
    _document("PowerPoint", ".pptx .pptm .ppsx", "office.slides:read_pptx", version=2),
    _document("OpenDocument slides", ".odp", "office.slides:read_odp", version=2),
    _document("EPUB", ".epub", "epub:read_epub", version=2),
    _document("Mail", ".eml", "mail:read_mail", version=2),
    _document("Evernote", ".enex", "evernote:read_enex", version=3),
    Format("PDF", (".pdf",), FromFile(_later("pdf:read_pdf")), version=4, is_document=True, slow_reader=OCR),
    PICTURE,
)
SLOW_READERS = tuple(dict.fromkeys(format_.slow_reader for format_ in FORMATS if format_.slow_reader))
_LINKED_WITH_ENDING = (".base", *(end for each in FORMATS if isinstance(each.reader, Textless) for end in each.endings))


def format_of(path: str) -> Format | None:
    ending = os.path.splitext(path)[1].lower()
    for format_ in FORMATS:
        if ending in format_.endings:
            return format_
    return None


def slow_reader_of(path: str) -> SlowReader | None:
    format_ = format_of(path)
    return format_.slow_reader if format_ else None


def is_document(path: str) -> bool:
    format_ = format_of(path)
    return format_ is not None and format_.is_document


def is_textless(path: str) -> bool:
    format_ = format_of(path)
    return format_ is not None and isinstance(format_.reader, Textless)


def is_picture(path: str) -> bool:
    return path.lower().endswith(PICTURE.endings)


def is_pdf(path: str) -> bool:
    return path.lower().endswith(".pdf")


def is_linked_with_ending(path: str) -> bool:
    return path.lower().endswith(_LINKED_WITH_ENDING)


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def can_be_looked_at(path: str) -> bool:
    return is_picture(path) or is_pdf(path)


def why_closed(problem: str) -> str:
    """Returns the remark that follows the name of a file of which the index has no text."""
    return f"{problem}; it can be looked at" if problem.startswith(f"a {OCR.one} ") else f"cannot be read: {problem}"
