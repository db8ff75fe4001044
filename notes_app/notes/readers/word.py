"""Word's DOCX: paragraphs, headings and tables."""

import zipfile
from collections.abc import Iterator
from typing import Any

from notes_app.notes.decoding import tidy
from notes_app.notes.note import Heading, Note, Unreadable

MAX_UNPACKED_BYTES = 500_000_000
MAX_XML_BYTES = 100_000_000

_NAMESPACE = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PARAGRAPH = f"{_NAMESPACE}p"
_TABLE = f"{_NAMESPACE}tbl"
_ROW = f"{_NAMESPACE}tr"
_CELL = f"{_NAMESPACE}tc"
# A paragraph's runs of text, without the second copy of a text box that Word keeps for older programs.
_RUNS = ".//w:r[not(ancestor::*[local-name()='Fallback'])]"
_TITLE_STYLE = "Title"


def read_docx(location: str) -> Note:
    import docx

    _check_archive(location)
    document = docx.Document(location)
    style_names = {style.style_id: style.name or "" for style in document.styles}
    note = Note("")
    lines: list[str] = []
    for block in _paragraphs_and_tables(document.element.body):
        if block.tag == _TABLE:
            lines += [_row_text(row) for row in block.iterchildren(_ROW)]
            lines.append("")
            continue
        text = tidy("".join(run.text for run in block.xpath(_RUNS)))
        if not text.strip():
            continue
        style = style_names.get(block.style, "")
        level = _heading_level(style)
        if level is not None:
            note.headings.append(Heading(len(lines) + 1, level, text.strip()))
        if style == _TITLE_STYLE and not note.title:
            note.title = text.strip()
        lines += text.split("\n")
        lines.append("")
    note.text = "\n".join(lines)
    return note


def _paragraphs_and_tables(body: Any) -> Iterator[Any]:
    """In reading order. Walking the XML also reaches text in content controls and tracked insertions."""
    pending = list(reversed(body))
    while pending:
        element = pending.pop()
        if element.tag in (_PARAGRAPH, _TABLE):
            yield element
        else:
            pending.extend(reversed(element))


def _heading_level(style: str) -> int | None:
    if style == _TITLE_STYLE:
        return 0
    number = style.removeprefix("Heading ")
    return int(number) if number.isdigit() else None


def _row_text(row: Any) -> str:
    cells = []
    for cell in row.iterchildren(_CELL):
        text = tidy(" ".join(paragraph.text for paragraph in cell.iter(_PARAGRAPH)))
        cells.append(" ".join(text.split()))
    return " | ".join(cells)


def _check_archive(location: str) -> None:
    try:
        with zipfile.ZipFile(location) as archive:
            members = archive.infolist()
    except zipfile.BadZipFile:
        raise Unreadable("a damaged or encrypted Word file") from None
    # zipfile never reads past a member's stated size, so these sums are true bounds.
    unpacked_bytes = sum(member.file_size for member in members)
    xml_bytes = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB")
    if xml_bytes > MAX_XML_BYTES:
        raise Unreadable(f"its text unpacks to more than the limit of {MAX_XML_BYTES // 1_000_000} MB")
