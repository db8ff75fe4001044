"""The text of one page, as the real models give it in their child."""

from dataclasses import replace

import pytest
from PIL import Image, ImageOps

from notes_app.formats.child import ChildStopped, PageRequest, Supervisor
from notes_app.formats.note import Unreadable
from notes_app.formats.ocr.detection import LineBox
from notes_app.formats.ocr.layout import in_reading_order
from notes_app.formats.ocr.recognition import TextLine
from notes_app.formats.table import OCR
from tests.support.attachments import ORIENTATION, TURNED_CLOCKWISE, saved
from tests.support.documents import SAMPLES
from tests.support.pictures import photo, printed, scanned_pdf, screenshot, write

LINES = ("The boiler was serviced in March", "Invoice 40417, paid in cash")
TEXT = "\n".join(LINES)


@pytest.fixture(scope="module")
def read():
    with Supervisor(OCR.work) as child:
        yield lambda data, name="a.png", page=1: child.read(PageRequest.of(name, data, page))["text"]


@pytest.mark.parametrize("format_", ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF"])
def test_each_format_is_read_whatever_its_ending(read, format_):
    assert read(saved(printed(*LINES), format_)) == TEXT


@pytest.mark.parametrize("degrees", [4, 90, 180, 270])
def test_a_page_is_read_whichever_way_it_lies(read, degrees):
    turned = printed(*LINES).rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert read(saved(turned)) == TEXT


def test_a_phone_photo_is_turned_upright(read):
    exif = Image.Exif()
    exif[ORIENTATION] = TURNED_CLOCKWISE
    assert read(saved(printed(*LINES).rotate(90, expand=True), "JPEG", exif=exif)) == TEXT


def test_light_text_on_a_dark_screen_is_read(read):
    assert read(saved(ImageOps.invert(printed(*LINES)))) == TEXT


@pytest.mark.parametrize("ink", ["black", "white"])
def test_text_on_a_clear_ground_is_read(read, ink):
    drawing = Image.new("RGBA", (640, 100))
    write(drawing, (20, 30), LINES[0], ink=ink)
    assert read(saved(drawing)) == LINES[0]


def test_large_print_and_small_are_both_read(read):
    sign = Image.new("RGB", (1600, 1200), "white")
    write(sign, (40, 100), "No parking", size=280)
    write(sign, (60, 700), LINES[1])
    assert read(saved(sign)) == f"No parking\n{LINES[1]}"


def test_the_strokes_of_huge_letters_are_not_taken_for_small_print(read):
    assert read(scanned_pdf([printed("The deposit")]), "a.pdf") == "The deposit"


def test_a_headline_does_not_swallow_the_small_print_of_a_sideways_page(read):
    text = read((SAMPLES / "sideways.png").read_bytes())
    assert "Lease" in text and "held by the harbour trust" in text and len(text.split()) > 940


@pytest.mark.parametrize("degrees", [0, 180])
def test_giant_letters_do_not_decide_which_way_is_up(read, degrees):
    poster = Image.new("RGB", (1600, 1200), "white")
    write(poster, (60, 40), "Hi", size=500)
    write(poster, (60, 800), LINES[0])
    assert read(saved(poster.rotate(degrees))).endswith(LINES[0])


def test_a_tiff_that_states_its_resolution_is_read(read):
    assert read(saved(printed(*LINES).convert("1"), "TIFF", dpi=(300, 300), compression="group4")) == TEXT


def test_a_pages_own_text_is_not_recognised_again(read):
    assert read((SAMPLES / "picture-beside-russian.pdf").read_bytes(), "a.pdf") == "Compressor 249 euros"


def test_a_page_of_a_pdf_is_read(read):
    assert read(scanned_pdf([printed("The cover"), printed(*LINES)]), "a.pdf", 2) == TEXT


def test_a_photo_without_text_gives_none(read):
    assert read(saved(photo((1600, 1200)), "JPEG")) == ""


def test_a_damaged_picture_costs_only_itself(read):
    with pytest.raises(Unreadable, match="a damaged picture"):
        read(screenshot(*LINES)[:400])
    assert read(screenshot(*LINES)) == TEXT


def test_a_page_that_takes_too_long_is_given_up():
    with Supervisor(replace(OCR.work, seconds=0)) as child, pytest.raises(ChildStopped, match="limit of 0 seconds"):
        child.read(PageRequest.of("a.png", screenshot(*LINES), 1))


def rows_of_two(length):
    places = [(f"{side} {row}", x, 30 * row) for row in (1, 2, 3) for side, x in (("left", 200), ("right", 600))]
    return [TextLine(LineBox(x, y, length, 20, 0), text, 1) for text, x, y in places]


def test_prose_is_read_column_by_column():
    assert in_reading_order(rows_of_two(350)) == "left 1\nleft 2\nleft 3\n\nright 1\nright 2\nright 3"


def test_a_receipt_is_read_row_by_row():
    rows = in_reading_order(rows_of_two(80)).split("\n")
    assert [" ".join(row.split()) for row in rows] == ["left 1 right 1", "left 2 right 2", "left 3 right 3"]


def test_an_empty_cell_does_not_shift_the_rest():
    cells = [("Name", 50, 0), ("Rent", 250, 0), ("Fees", 450, 0), ("Anna", 50, 30), ("3000", 450, 30)]
    heading, row = in_reading_order([TextLine(LineBox(x, y, 60, 20, 0), text, 1) for text, x, y in cells]).split("\n")
    assert row.index("3000") == heading.index("Fees")
