"""Spreadsheets, slides, books, and the texts of word processors other than DOCX."""

import pytest

from notes_app.formats.note import Unreadable
from notes_app.formats.passages import split_note
from tests.support.documents import SAMPLES, epub, pptx, read, sample, xlsx, zipped

WORKBOOKS = ["book.xlsx", "book.xls", "book.ods"]
DECKS = ["deck.pptx", "deck.odp"]
TEXTS = ["report.doc", "report.rtf", "report.odt", "report.epub"]
ENDINGS = [".docx", ".doc", ".rtf", ".odt", ".xlsx", ".xls", ".ods", ".pptx", ".odp", ".epub"]


def passage_with(note, word):
    return next(passage for passage in split_note(note) if word in passage.text)


def page_with(note, word):
    return note.page_names[passage_with(note, word).page - 1].name


@pytest.mark.parametrize("name", WORKBOOKS)
def test_a_row_is_one_line_at_its_own_number(name):
    assert sample(name).text.split("\n")[3].startswith("Oak plank | 1275 | 2026-03-04")


@pytest.mark.parametrize("name", WORKBOOKS)
def test_a_sheet_after_an_empty_one_has_its_name(name):
    assert page_with(sample(name), "Okonkwo") == "sheet Guests"


@pytest.mark.parametrize("name", WORKBOOKS)
def test_rows_stand_under_their_column_names(name):
    assert passage_with(sample(name), "VAT").heading == "Budget: Item, Price, Day"


@pytest.mark.parametrize("name", WORKBOOKS)
def test_a_comment_is_in_the_row_of_its_cell(name):
    assert sample(name).text.split("\n")[3].endswith("Comment: ask Jo")


def test_a_sheet_that_spans_too_many_cells_names_the_limit(tmp_path):
    with pytest.raises(Unreadable, match="limit of 100 million cells"):
        read(tmp_path, "a.xlsx", xlsx({"A1": "oak", "XFD1048576": "ash"}))


@pytest.mark.parametrize("name", DECKS)
def test_speaker_notes_are_on_their_slide_and_empty_slides_count(name):
    assert page_with(sample(name), "Speaker notes: Mention the heron") == "slide 3"


@pytest.mark.parametrize("name", DECKS)
def test_a_slide_without_a_title_does_not_take_the_one_before(name):
    assert passage_with(sample(name), "c | d").heading == "Untitled slide"


def test_a_charts_figures_are_read():
    assert "Sales: East 1, West 2" in sample("deck.pptx").text


def test_slides_without_text_are_refused(tmp_path):
    with pytest.raises(Unreadable, match="no text"):
        read(tmp_path, "a.pptx", pptx("", ""))


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("text", ["Müller’s price_list 5*3", "Привет мир. 明天讨论", "Slate | 1275", "Norfolk reed"])
def test_text_tables_and_footnotes_come_out_as_written(name, text):
    assert text in sample(name).text


@pytest.mark.parametrize("name", ["report.doc", "report.odt", "report.epub"])
def test_headings_are_found(name):
    assert passage_with(sample(name), "rhubarb").heading == "Garden › Beds"


@pytest.mark.parametrize("line", ["Comment by Jo: Ask about the marquee", "Our reference: QX-40912"])
def test_open_documents_comments_and_headers_are_read(line):
    assert line in sample("report.odt").text.split("\n")


def test_rtf_under_words_ending_is_read(tmp_path):
    assert "rhubarb" in read(tmp_path, "a.doc", (SAMPLES / "report.rtf").read_bytes()).text


def test_a_chapter_has_the_name_that_the_contents_give_it():
    assert page_with(sample("report.epub"), "Slate") == "chapter “Roof”"


@pytest.mark.parametrize(
    ("word", "page"), [("cover", "front matter"), ("oak", "Chapter 1"), ("ash", "Chapter 2"), ("elm", "Chapter 2")]
)
def test_chapters_need_not_be_files(tmp_path, word, page):
    bodies = ["<p>cover</p>", '<p>oak</p><h2 id="two">II</h2><p>ash</p>', "<p>elm</p>"]
    book = epub(bodies, {"1.xhtml": "Chapter 1", "1.xhtml#two": "Chapter 2"})
    assert page_with(read(tmp_path, "a.epub", book), word) == page


def test_without_contents_a_chapter_goes_by_its_heading(tmp_path):
    book = epub(["<p>oak</p>", "<h1>Winter</h1><p>ash</p>"])
    assert page_with(read(tmp_path, "a.epub", book), "ash") == "chapter “Winter”"


def test_a_protected_book_is_refused(tmp_path):
    protection = {"META-INF/encryption.xml": '<encryption><CipherReference URI="0.xhtml"/></encryption>'}
    with pytest.raises(Unreadable, match="DRM"):
        read(tmp_path, "a.epub", epub(["<p>oak</p>"], other_parts=protection))


def test_an_encrypted_open_document_is_refused(tmp_path):
    manifest = "<manifest><file-entry><encryption-data/></file-entry></manifest>"
    with pytest.raises(Unreadable, match="^an encrypted"):
        read(tmp_path, "a.odp", zipped({"META-INF/manifest.xml": manifest, "content.xml": "x"}))


@pytest.fixture(scope="module")
def bomb():
    return zipped({"content.xml": b" " * 101_000_000})


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_archive_bomb_is_refused_under_any_ending(tmp_path, bomb, ending):
    with pytest.raises(Unreadable, match="limit of 100 MB"):
        read(tmp_path, f"a{ending}", bomb)


@pytest.mark.parametrize("ending", [*ENDINGS, ".enex", ".ipynb", ".canvas"])
def test_a_file_of_nonsense_is_called_damaged(tmp_path, ending):
    with pytest.raises(Unreadable, match="damaged"):
        read(tmp_path, f"a{ending}", "no")
