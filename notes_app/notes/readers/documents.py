"""PDF and DOCX. These run in a child process only: see isolated.py."""

import zipfile

from notes_app.notes.decoding import tidy
from notes_app.notes.note import Note, Unreadable

MAX_UNPACKED_BYTES = 500_000_000
MAX_XML_BYTES = 100_000_000


def read_pdf(location: str) -> Note:
    import pypdfium2

    note, pages, line = Note(""), [], 1
    try:
        with open(location, "rb") as file, pypdfium2.PdfDocument(file) as document:
            for page in document:
                # PDFium marks a hyphen at a line break with U+0002 or U+FFFE.
                text = tidy(page.get_textpage().get_text_bounded()).replace("\x02", "").replace("\ufffe", "").strip()
                page.close()
                note.page_starts.append(line)
                pages.append(text)
                line += text.count("\n") + 2
    except pypdfium2.PdfiumError as error:
        raise Unreadable("an encrypted PDF" if "password" in str(error).lower() else "a damaged PDF") from None
    note.text = "\n\n".join(pages)
    if not note.text.strip():
        raise Unreadable("a PDF with no text in it, such as a scan")
    return note


def read_docx(location: str) -> Note:
    import docx
    from docx.oxml.ns import qn

    _check_archive(location)
    document = docx.Document(location)
    styles = {style.style_id: style.name or "" for style in document.styles}
    note = Note("")
    lines: list[str] = []
    # Walking the XML also reaches text in content controls and tracked insertions.
    blocks = list(document.element.body)[::-1]
    while blocks:
        block = blocks.pop()
        if block.tag == qn("w:p"):
            text = tidy("".join(run.text for run in block.xpath(".//w:r[not(ancestor::*[local-name()='Fallback'])]")))
            style = styles.get(block.style, "")
            if text.strip() and (style == "Title" or style.removeprefix("Heading ").isdigit()):
                note.headings.append((len(lines) + 1, 0 if style == "Title" else int(style.split()[1]), text.strip()))
                note.title = note.title or (text.strip() if style == "Title" else "")
            lines += [*text.split("\n"), ""] if text.strip() else []
        elif block.tag == qn("w:tbl"):
            for row in block.iterchildren(qn("w:tr")):
                cells = (" ".join(part.text for part in cell.iter(qn("w:p"))) for cell in row.iterchildren(qn("w:tc")))
                lines.append(" | ".join(" ".join(tidy(cell).split()) for cell in cells))
            lines.append("")
        else:
            blocks += list(block)[::-1]
    note.text = "\n".join(lines)
    return note


def _check_archive(location: str) -> None:
    try:
        with zipfile.ZipFile(location) as archive:
            members = archive.infolist()
    except zipfile.BadZipFile:
        raise Unreadable("a damaged or encrypted Word file") from None
    # zipfile never reads past a member's stated size, so these sums are true bounds.
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB")
    if sum(member.file_size for member in members if member.filename.endswith(".xml")) > MAX_XML_BYTES:
        raise Unreadable(f"its text unpacks to more than the limit of {MAX_XML_BYTES // 1_000_000} MB")
