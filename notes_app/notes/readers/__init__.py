"""One small reader for each format, and the limits that all of them share."""

import os
import stat

from notes_app.notes.decoding import decode
from notes_app.notes.note import Note, Unreadable
from notes_app.notes.passages import BLOB
from notes_app.notes.readers.isolated import IsolatedReader
from notes_app.notes.readers.markdown import read_markdown
from notes_app.notes.readers.org import read_org
from notes_app.notes.readers.plain import read_csv, read_plain, read_rst
from notes_app.notes.readers.web_page import read_html

MAX_TEXT_FILE_BYTES = 64_000_000
MAX_DOCUMENT_BYTES = 300_000_000
MAX_TEXT_CHARS = 10_000_000
ISOLATED_ABOVE_BYTES = 500_000

_TEXT_READERS = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd"), read_markdown),
    **dict.fromkeys((".txt", ".text"), read_plain),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    **dict.fromkeys((".csv", ".tsv"), read_csv),
    ".org": read_org,
    ".rst": read_rst,
}
DOCUMENT_SUFFIXES = (".pdf", ".docx")
SUFFIXES = frozenset((*_TEXT_READERS, *DOCUMENT_SUFFIXES))


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def load(location: str) -> bytes:
    """A note's bytes. OSError means that it may be readable later."""
    suffix = suffix_of(location)
    if suffix not in SUFFIXES:
        raise Unreadable("not a format that the app reads")
    limit = MAX_DOCUMENT_BYTES if suffix in DOCUMENT_SUFFIXES else MAX_TEXT_FILE_BYTES
    # Without O_NONBLOCK, a file swapped for a named pipe would block for ever.
    with open(location, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as file:
        info = os.fstat(file.fileno())
        if not stat.S_ISREG(info.st_mode):
            raise Unreadable("not a regular file")
        if info.st_size > limit:
            raise Unreadable(f"larger than the limit of {limit // 1_000_000} MB")
        return file.read()


def parse(location: str, data: bytes, isolated: IsolatedReader) -> Note:
    if needs_isolation(location, len(data)):
        return isolated.read(location)
    return _parse_text(location, data)


def needs_isolation(location: str, size: int) -> bool:
    return suffix_of(location) in DOCUMENT_SUFFIXES or size > ISOLATED_ABOVE_BYTES


def read_note(location: str) -> Note:
    with IsolatedReader() as isolated:
        return parse(location, load(location), isolated)


def read_unguarded(location: str) -> Note:
    """Any format, with no limit on time or memory: what the child process runs."""
    from notes_app.notes.readers.documents import read_docx, read_pdf

    if suffix_of(location) not in DOCUMENT_SUFFIXES:
        return _parse_text(location, load(location))
    note = (read_pdf if suffix_of(location) == ".pdf" else read_docx)(location)
    _check_length(note.text)
    return note


def _parse_text(location: str, data: bytes) -> Note:
    text, reader = decode(data), _TEXT_READERS[suffix_of(location)]
    if reader is not read_html:
        _check_length(text)
    note = reader(text)
    _check_length(note.text)
    return note


def _check_length(text: str) -> None:
    if len(text) > MAX_TEXT_CHARS and (len(BLOB.sub("", text)) > MAX_TEXT_CHARS or ";base64," not in text):
        raise Unreadable(f"more text than the limit of {MAX_TEXT_CHARS // 1_000_000} million characters")
