import pytest

from tests.support.documents import read, sample
from tests.support.files import drawn_pdf, pdf

NEXT_LINE = ") Tj 0 -14 Td ("
# Cosine and sine of each quarter turn.
TURNS = [(1, 0), (0, 1), (-1, 0), (0, -1)]


@pytest.mark.parametrize(
    "line",
    [
        "First name: Zoë",
        "Last name: Okonkwo",
        "☒ shed: Yes",
        "☒ size: full",
        "town: Trondheim",
        "Comment on “First name:”: check this",
        "Comment: typed on",
    ],
)
def test_what_was_filled_in_or_noted_is_read(line):
    assert line in sample("form.pdf").text.split("\n")


@pytest.mark.parametrize("word", ["pond", "half", "secret"])
def test_an_unticked_box_and_a_password_are_not_read(word):
    assert word not in sample("form.pdf").text


def test_a_field_is_read_though_the_pdf_lists_no_form(tmp_path):
    field = b"/Annots [<< /Subtype /Widget /FT /Tx /Rect [0 0 9 9] /T (plot) /V (Riverside) >>]"
    assert read(tmp_path, "a.pdf", drawn_pdf(b"", page_entries=field)).text == "plot: Riverside"


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("the wall is load-|bearing", "load-bearing"),
        ("it has a built-|in oven", "built-in"),
        ("we had COVID-|19 then", "COVID-19"),
        ("nach Baden-|Baden", "Baden-Baden"),
        ("c'est peut-|etre vrai, ou peut-etre pas", "est peut-etre"),
        ("we under-|stand the bear-|ing", "understand the bearing"),
        ("cette par-|tie du jardin est belle aujourd'hui", "partie"),
    ],
)
def test_only_a_true_hyphen_stays_at_a_lines_end(tmp_path, broken, whole):
    assert whole in read(tmp_path, "a.pdf", pdf(broken.replace("|", NEXT_LINE))).text


def test_arabic_ligatures_keep_their_letters_in_order():
    assert "نحتاج ثلاجة جديدة للمطبخ الله لا السلام في الأول" in sample("report.pdf").text


@pytest.mark.parametrize("page_rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(("cosine", "sine"), TURNS)
def test_turned_text_is_read_in_order(tmp_path, cosine, sine, page_rotation):
    commands = b"%d %d %d %d 306 396 cm " % (cosine, sine, -sine, cosine)
    for word, x, y in [(b"one", -290, 280), (b"two", -140, 280), (b"three", -290, 30), (b"four", -140, 30)]:
        commands += b"BT /F1 12 Tf %d %d Td (%s) Tj ET " % (x, y, word)
    turned = drawn_pdf(commands, page_entries=b"/Rotate %d" % page_rotation)
    assert read(tmp_path, "a.pdf", turned).text == "one two\nthree four"
