"""Documents of each format, with the content that a test gives them, and the samples that real programs wrote."""

import io
import json
import struct
import zipfile
from pathlib import Path

from notes_app.formats.parser import read_unguarded
from tests.support.files import write

SAMPLES = Path(__file__).parents[1] / "formats" / "readers" / "samples"
TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_OPEN_DOCUMENT = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in (("office", "office"), ("text", "text"), ("draw", "drawing"))
)


def sample(name):
    return read_unguarded(str(SAMPLES / name))


def read(folder, name, content):
    return read_unguarded(str(write(folder, {name: content}) / name))


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def _relationships(*kinds_and_targets):
    listed = "".join(
        f'<Relationship Id="r{number}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(kinds_and_targets)
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{listed}</Relationships>'


def docx(body, namespace=TRANSITIONAL, **parts):
    """Each of `parts` is named by its kind, such as `footnotes`."""
    namespaces = f'xmlns:w="{namespace}" xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    files = {f"word/{kind}.xml": f"<w:{kind} {namespaces}>{xml}</w:{kind}>" for kind, xml in parts.items()}
    files["word/document.xml"] = f"<w:document {namespaces}><w:body>{body}</w:body></w:document>"
    files["word/_rels/document.xml.rels"] = _relationships(*((kind, f"{kind}.xml") for kind in parts))
    return zipped(files | {"_rels/.rels": _relationships(("officeDocument", "word/document.xml"))})


def xlsx(cells):
    """One sheet, Budget. `cells` has at most one text for each row, by an address such as "B4", in order."""
    rows = "".join(f'<row><c r="{at}" t="inlineStr"><is><t>{text}</t></is></c></row>' for at, text in cells.items())
    return xlsx_of(f"<sheetData>{rows}</sheetData>")


def xlsx_of(sheet, format_ids=(), settings=""):
    """From the XML within the sheet Budget, and the built-in format of each style after the first."""
    namespaces = f'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="{_RELATIONSHIPS}"'
    sheets = '<sheets><sheet name="Budget" sheetId="1" r:id="r0"/></sheets>'
    styles = "".join(f'<xf numFmtId="{id_}"/>' for id_ in (0, *format_ids))
    related = _relationships(("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml"))
    return zipped(
        {
            "_rels/.rels": _relationships(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f"<workbook {namespaces}>{sheets}{settings}</workbook>",
            "xl/_rels/workbook.xml.rels": related,
            "xl/styles.xml": f"<styleSheet {namespaces}><cellXfs>{styles}</cellXfs></styleSheet>",
            "xl/worksheets/sheet1.xml": f"<worksheet {namespaces}>{sheet}</worksheet>",
        }
    )


def xlsb(rows, codes, merge):
    """No free program writes this format, so its records are put together here, as [MS-XLSB] gives them.

    A cell is the kind of its record, its style and its value's bytes. Style 1 has the first of `codes`.
    `merge` is the first and last row, and the first and last column.
    """

    def record(kind, body=b""):
        head = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
        return head + bytes([len(body)]) + body

    def counted(start, kind, bodies):
        inner = b"".join(record(kind, body) for body in bodies)
        return record(start, struct.pack("<I", len(bodies))) + inner + record(start + 1)

    ids = range(164, 164 + len(codes))
    styles = counted(615, 44, [struct.pack("<H", id_) + wide(code) for id_, code in zip(ids, codes, strict=True)])
    styles += counted(626, 47, [struct.pack("<HH12x", 0xFFFF, 0)])
    styles += counted(617, 47, [struct.pack("<HH10xH", 0, id_, 1) for id_ in (0, *ids)])
    sheet = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, max(map(len, rows)) - 1)) + record(145)
    for number, cells in enumerate(rows):
        sheet += record(0, struct.pack("<IIH7x", number, 0, 300))
        sheet += b"".join(record(kind, struct.pack("<II", at, s) + value) for at, (kind, s, value) in enumerate(cells))
    sheet += record(146) + counted(177, 176, [struct.pack("<4I", *merge)])
    book = record(153, bytes(12)) + record(143) + record(156, struct.pack("<II", 0, 1) + wide("r0") + wide("Budget"))
    types = '<Default Extension="bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/>'
    namespace = "http://schemas.openxmlformats.org/package/2006/content-types"
    related = _relationships(("worksheet", "worksheets/sheet1.bin"), ("styles", "styles.bin"))
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{namespace}">{types}</Types>',
            "_rels/.rels": _relationships(("officeDocument", "xl/workbook.bin")),
            "xl/workbook.bin": record(131) + book + record(144) + record(157, bytes(26)) + record(132),
            "xl/_rels/workbook.bin.rels": related,
            "xl/styles.bin": record(278) + styles + record(279),
            "xl/worksheets/sheet1.bin": record(129) + sheet + record(130),
        }
    )


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def pptx(*texts):
    namespaces = f'xmlns="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:r="{_RELATIONSHIPS}"'
    slides = {
        f"{number}.xml": f"<sld {namespaces}><sp><txBody><p><r><t>{text}</t></r></p></txBody></sp></sld>"
        for number, text in enumerate(texts)
    }
    ids = "".join(f'<sldId id="{256 + number}" r:id="r{number}"/>' for number in range(len(texts)))
    listing = {
        "_rels/.rels": _relationships(("officeDocument", "deck.xml")),
        "deck.xml": f"<presentation {namespaces}><sldIdLst>{ids}</sldIdLst></presentation>",
        "_rels/deck.xml.rels": _relationships(*(("slide", name) for name in slides)),
    }
    return zipped(listing | slides)


def open_document(kind, body):
    """`kind` is "text" or "presentation"."""
    body = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    content = f"<office:document-content {_OPEN_DOCUMENT}>{body}</office:document-content>"
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def epub(bodies, contents=None, other_parts=None):
    """The bodies go into 0.xhtml, 1.xhtml and so on. `contents` has the names of chapters by their addresses."""
    pages = {
        f"{number}.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>'
        for number, body in enumerate(bodies)
    }
    items = "".join(f'<item id="{name}" href="{name}" media-type="application/xhtml+xml"/>' for name in pages)
    items += '<item id="toc" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    spine = "".join(f'<itemref idref="{name}"/>' for name in pages)
    points = "".join(
        f'<navPoint><navLabel><text>{name}</text></navLabel><content src="{address}"/></navPoint>'
        for address, name in (contents or {}).items()
    )
    listing = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        "toc.ncx": f"<ncx><navMap>{points}</navMap></ncx>",
    }
    return zipped(listing | pages | (other_parts or {}))


def evernote_note(title, content, created="20260304T120000Z", more=""):
    opening = '<?xml version="1.0"?><!DOCTYPE en-note SYSTEM "http://xml.evernote.com/pub/enml2.dtd">'
    content = f"<content>\n<![CDATA[{opening}<en-note>{content}</en-note>]]>\n</content>"
    return f"<note><title>{title}</title><created>{created}</created>{content}{more}</note>"


def enex(*notes):
    doctype = '<!DOCTYPE en-export SYSTEM "http://xml.evernote.com/pub/evernote-export4.dtd">'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}\n<en-export>{"".join(notes)}</en-export>'


def keep(**fields):
    """Created at noon on 4 March 2026, and edited a month later."""
    times = {"createdTimestampUsec": 1_772_625_600_000_000, "userEditedTimestampUsec": 1_775_304_000_000_000}
    return json.dumps({"color": "DEFAULT", "isTrashed": False, "title": "", **times, **fields})


def day_one(*entries):
    usual = {"uuid": "A1" * 16, "creationDate": "2025-03-04T12:15:00Z", "timeZone": "Europe/London"}
    return json.dumps({"metadata": {"version": "1.0"}, "entries": [usual | entry for entry in entries]})


def roam(*blocks, title="Garden", others=()):
    """The page was created at noon on 4 March 2026, and edited a month later."""
    page = {"title": title, "create-time": 1_772_625_600_000, "edit-time": 1_775_304_000_000, "children": blocks}
    return json.dumps([page, *others])


def mail(body, content_type="text/plain; charset=utf-8", subject="Quote"):
    headers = f"From: Jo <jo@example.org>\nDate: Wed, 4 Mar 2026 23:30:00 -0800\nSubject: {subject}"
    return f"{headers}\nContent-Type: {content_type}\n\n{body}"


def notebook(*cells):
    return json.dumps({"nbformat": 4, "cells": cells})


def canvas(*cards, edges=()):
    return json.dumps({"nodes": cards, "edges": edges})


def one_of_each_format():
    """By file name, for the formats that no other helper writes."""
    names = ("book.xlsx", "book.xls", "book.ods", "deck.pptx", "deck.odp", "report.doc", "report.rtf", "report.odt")
    return {name: (SAMPLES / name).read_bytes() for name in (*names, "report.epub")} | {
        "quote.eml": mail("The gutters cost 300."),
        "export.enex": enex(evernote_note("Trip", "<div>Pack the kayak</div>")),
        "list.json": keep(listContent=[{"text": "Buy saffron", "isChecked": False}]),
        "study.ipynb": notebook({"cell_type": "markdown", "source": ["The outliers stay."]}),
        "board.canvas": canvas({"type": "text", "text": "Paint the pergola"}),
    }
