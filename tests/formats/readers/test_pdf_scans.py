"""Which pages of a PDF are left to OCR, and which of their own text is kept. samples/README.md names each writer."""

import io
import re

import pytest
from pypdfium2 import PdfBitmap, PdfDocument, PdfImage, PdfMatrix, raw

from tests.support.documents import read, sample
from tests.support.files import drawn_pdf

SENTENCE = "The tenant keeps the allotment tidy, and the landlord mends the gutters."
LETTER = b"BT /F1 10 Tf 80 700 Td %s ET " % (b"(%s) Tj 0 -14 Td " % SENTENCE.encode() * 8)
SHORT_LAYER = b"BT 3 Tr /F1 10 Tf 200 400 Td (Compressor 249 euros) Tj ET "
LONG_STAMP = b"BT /F1 4 Tf 10 10 Td %s ET " % (b"(%s) Tj 0 5 Td " % SENTENCE.encode() * 5)
# Its codes are two bytes each, and it does not say which letters they are.
UNMAPPED_FONT = b"""/Subtype /Type0 /BaseFont /Odd /Encoding /Identity-H
    /DescendantFonts [<< /Subtype /CIDFontType2 /BaseFont /Odd /DW 600 >>]"""


def picture(width, height, x=0, y=0, pixel=b"a"):
    return b"q %d 0 0 %d %d %d cm BI /W 1 /H 1 /BPC 8 /CS /G ID %s EI Q " % (width, height, x, y, pixel)


def in_unmapped_font(tmp_path, codes):
    commands = b"BT /F1 8 Tf 20 700 Td <%s> Tj ET" % codes.encode("utf-16-be").hex().encode()
    return read(tmp_path, "a.pdf", drawn_pdf(commands, font=UNMAPPED_FONT))


def shifted(text, by):
    return "".join(chr(ord(letter) + by) for letter in text)


@pytest.mark.parametrize("name", ["unmapped.pdf", "shifted-letters.pdf", "many-glyphs-unmapped.pdf"])
def test_gibberish_is_left_to_ocr(name):
    note = sample(name)
    assert (note.text, note.scanned_pages) == ("", [1])


@pytest.mark.parametrize(
    "codes",
    [
        shifted(SENTENCE, -29),
        shifted(SENTENCE, -31),
        shifted(SENTENCE, 0xF000),
        "".join(chr(33 + list(dict.fromkeys(SENTENCE)).index(letter)) for letter in SENTENCE),
        "".join(map(chr, range(2400, 9000, 211))),
        "\ufffd" * 40,
    ],
    ids=["TrueType's order", "CFF's order", "private use", "order of first use", "Chinese glyphs", "replaced"],
)
def test_each_kind_of_gibberish_is_told(tmp_path, codes):
    note = in_unmapped_font(tmp_path, codes)
    assert (note.text, note.scanned_pages) == ("", [1])


@pytest.mark.parametrize(
    "text",
    [
        SENTENCE,
        "The \x0crst o\x0ber of the landlord",
        "12.50 13,000 4.75% (3) 2026-03-04",
        "NOTICE TO ALL TENANTS",
        "Арендатор содержит участок",
        "明日は会議でコストを話します",
    ],
)
def test_codes_that_happen_to_be_right_are_kept(tmp_path, text):
    note = in_unmapped_font(tmp_path, text)
    assert (note.text, note.scanned_pages) == (text, [])


def test_good_text_beside_gibberish_is_kept():
    note = sample("one-font-unmapped.pdf")
    assert note.text.startswith("The joiner") and note.text.endswith("in writing.") and note.scanned_pages == [1]


def test_other_scripts_formulas_and_bullets_are_no_gibberish():
    note = sample("scripts-and-bullets.pdf")
    assert "Ελληνικά" in note.text and "≤ ∫ f(x) dx" in note.text and not note.scanned_pages


@pytest.mark.parametrize(
    ("pages", "scanned"),
    [
        pytest.param([LETTER + picture(300, 100, 80, 300)], [1], id="a picture beside text"),
        pytest.param([LETTER + b"".join(picture(300, 2, 80, y) for y in range(300, 400, 2))], [1], id="in strips"),
        pytest.param([LETTER * 70], [], id="text in many objects"),
        pytest.param([picture(612, 792) + LONG_STAMP], [1], id="a scan with a long stamp"),
        pytest.param([LETTER + picture(140, 60, 400, 720)], [], id="a logo"),
        pytest.param([picture(612, 792) + LETTER], [], id="a background"),
        pytest.param([picture(612, 792) + b"3 Tr " + LETTER], [], id="a scan with a text layer"),
        pytest.param([picture(612, 792) + SHORT_LAYER], [], id="a scan with a short text layer"),
        pytest.param([LETTER + picture(612, 70, pixel=pixel) for pixel in (b"a", b"a", b"b")], [1, 3], id="a banner"),
    ],
)
def test_a_picture_is_recognised_if_it_may_show_more_text(tmp_path, pages, scanned):
    assert read(tmp_path, "a.pdf", drawn_pdf(*pages)).scanned_pages == scanned


def test_a_picture_within_the_commands_of_a_page_of_many_objects_is_found(tmp_path):
    assert read(tmp_path, "a.pdf", drawn_pdf(LETTER * 70 + picture(300, 100, 80, 300))).scanned_pages == [1]


@pytest.mark.parametrize("info", [b"", b"<< /Producer (Skia/PDF m140) >>"])
def test_a_page_of_many_objects_is_searched_for_pictures_if_it_has_any(tmp_path, info):
    document = PdfDocument(drawn_pdf(*[LETTER * 70] * 3))
    page = document[1]
    image = PdfImage.new(document)
    image.set_bitmap(PdfBitmap.new_native(8, 8, raw.FPDFBitmap_Gray))
    image.set_matrix(PdfMatrix(300, 0, 0, 100, 80, 300))
    page.insert_obj(image)
    page.gen_content()
    saved = io.BytesIO()
    document.save(saved)
    data = saved.getvalue()
    if info:
        # An update at the end, which names the producer as a browser does.
        root = re.search(rb"/Root \d+ 0 R", data)[0]
        previous = data.rsplit(b"startxref", 1)[1].split()[0]
        entry = b"900 0 obj %s endobj\n" % info
        table = b"xref\n900 1\n%010d 00000 n \n" % len(data)
        trailer = b"trailer << /Size 901 %s /Info 900 0 R /Prev %s >>\n" % (root, previous)
        data += entry + table + trailer + b"startxref\n%d\n%%%%EOF" % (len(data) + len(entry))
        assert PdfDocument(data).get_metadata_value("Producer").startswith("Skia/")
    assert read(tmp_path, "a.pdf", data).scanned_pages == [2]
