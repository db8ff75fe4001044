"""Struck text, superscripts, checkboxes, merged cells and charts in documents and slides.

The README among the samples says which program wrote each.
"""

import pytest

from tests.support.documents import docx, epub, read, sample

TEXTS = ["marks.docx", "marks.doc", "marks.rtf", "marks.odt"]
DECKS = ["marks.pptx", "marks.odp"]
HIDDEN_RUN = "<w:rPr><w:vanish/></w:rPr><w:t>9</w:t>"


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    "line",
    ["Garage: ~~900~~ 950 a year", "Meet on ~~Monday~~ Friday", "Less CO2", "[x] Book the sweep", "[ ] Lag the pipes"],
)
def test_struck_text_subscripts_and_boxes(name, line):
    assert line in sample(name).text.split("\n")


@pytest.mark.parametrize("name", TEXTS)
def test_superscripts(name):
    assert "3 x 10^6 cells on 4 m² by the 1st of May, at 10^-3 bar" in sample(name).text


@pytest.mark.parametrize("name", DECKS)
def test_a_slides_marks(name):
    assert "Garage: ~~900~~ 950 for 3 x 10^6 of CO2" in sample(name).text


@pytest.mark.parametrize("name", TEXTS + DECKS)
def test_merged_cells(name):
    assert "Scullery | Tiles | 300\nScullery | Dimmer | 300 (merged)\nWhole house |  | 7" in sample(name).text


@pytest.mark.parametrize("line", ["Takings: 2025-05-01 £1,200; 2025-06-01 £3,400", "Rate: East 4.75%, West 5.00%"])
def test_a_chart_has_the_formats_of_its_cells_or_its_axis(line):
    assert line in sample("marks.pptx").text.split("\n")


def test_a_books_marks(tmp_path):
    book = epub(['<p><del>900</del>950 for 10<sup class="x">6</sup></p>'])
    assert read(tmp_path, "a.epub", book).text == "~~900~~ 950 for 10^6\n"
    styles = {"a.css": "span.up { vertical-align: super }"}
    book = epub(['<p>10<span class="x up">6</span> <span class="x">7</span></p>'], other_parts=styles)
    assert read(tmp_path, "b.epub", book).text == "10^6 7\n"
    assert read(tmp_path, "c.epub", epub(['<p>a <span hidden="">900</span>950</p>'])).text == "a 900 950\n"


def test_real_italics_in_an_old_word_file_are_no_superscripts():
    assert sample("italics.doc").text.split("\n")[::2] == ["An italic word, 10^6 and 2^n", "All in italics by style"]


@pytest.mark.parametrize(
    ("run", "shown"),
    [
        ("<w:rPr><w:dstrike/></w:rPr><w:t>oak</w:t>", "~~oak~~"),
        ('<w:rPr><w:strike w:val="0"/></w:rPr><w:t>oak</w:t>', "oak"),
        ('<w:rPr><w:rStyle w:val="Old"/><w:strike w:val="0"/></w:rPr><w:t>oak</w:t>', "oak"),
        ('<w:rPr><w:rStyle w:val="Older"/></w:rPr><w:t>900</w:t></w:r><w:r><w:t>950</w:t>', "~~900~~ 950"),
        ('<w:rPr><w:rStyle w:val="Renewed"/></w:rPr><w:t>oak</w:t>', "oak"),
        ('<w:t>10</w:t></w:r><w:r><w:rPr><w:position w:val="6"/></w:rPr><w:t>6</w:t>', "10^6"),
        ('<w:t>10</w:t></w:r><w:r><w:rPr><w:position w:val="1"/></w:rPr><w:t>6</w:t>', "106"),
        (f"<w:t>1</w:t></w:r><w:r>{HIDDEN_RUN}</w:r><w:r>{HIDDEN_RUN}</w:r><w:r><w:t>2</w:t>", "1 99 2"),
        ('<w:sym w:font="Wingdings" w:char="F0FE"/><w:t> oak</w:t>', "[x] oak"),
    ],
)
def test_a_run_in_word(tmp_path, run, shown):
    # The first two are based on each other, as in a damaged file.
    styles = (
        '<w:style w:styleId="Old"><w:basedOn w:val="Older"/><w:rPr><w:strike/></w:rPr></w:style>'
        '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
        '<w:style w:styleId="Renewed"><w:basedOn w:val="Old"/><w:rPr><w:strike w:val="0"/></w:rPr></w:style>'
    )
    assert read(tmp_path, "a.docx", docx(f"<w:p><w:r>{run}</w:r></w:p>", styles=styles)).text.strip() == shown


def test_hidden_and_raised_text_in_rtf(tmp_path):
    assert read(tmp_path, "a.rtf", r"{\rtf1 {\v 900}950 {\v0 1}0{\up8 6}\par}").text.strip() == "900 950 10^6"


def test_a_charts_categories_have_all_their_levels():
    assert "Sales: 2024 Q1 1, 2024 Q2 2, 2025 Q1 3, 2025 Q2 4" in sample("levels.pptx").text


def test_hidden_text_in_an_old_word_file_joins_no_number_and_bold_parts_no_word():
    assert sample("hidden.doc").text.strip() == "Price 900 950 a year, unbroken"


def test_boxes_in_wingdings(tmp_path):
    sign = '<span style="font-family:Wingdings">{}</span>'.format
    page = f"<p>{sign('þ')} Sweep</p>\n<p>{sign('¨')} Lag</p>\n<p>{sign('<font face=Arial>box</font>')}</p>"
    assert read(tmp_path, "a.html", page.encode()).text == "[x] Sweep\n[ ] Lag\nbox"
