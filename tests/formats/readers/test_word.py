import pytest

from notes_app.formats.note import Unreadable
from notes_app.formats.passages import split_note
from tests.support.documents import STRICT, docx, read, sample, zipped


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs):
    return f"<w:p>{''.join(runs)}</w:p>"


def row(*cells):
    return f"<w:tr>{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr>"


def control(content):
    return f"<w:sdt><w:sdtPr/><w:sdtContent>{content}</w:sdtContent></w:sdt>"


@pytest.fixture
def text_of(tmp_path):
    return lambda body, **parts: read(tmp_path, "a.docx", docx(body, **parts)).text.strip()


@pytest.mark.parametrize(
    "line",
    [
        "On “The roof was renewed in 1998.”: The thatcher used Norfolk reed.",
        "Comment by Jo on “The roof was renewed in 1998.”: Ask about the marquee",
        "Our reference: QX-40912",
    ],
)
def test_what_stands_outside_the_body_is_read(line):
    assert line in sample("report.docx").text.split("\n")


def test_an_endnote_is_read(text_of):
    body = paragraph(run("Oak."), '<w:r><w:endnoteReference w:id="2"/></w:r>')
    endnotes = f'<w:endnote w:id="2">{paragraph(run("From Kent."))}</w:endnote>'
    assert text_of(body, endnotes=endnotes) == "Oak.\n\nEndnotes\n\nOn “Oak.”: From Kent."


def test_a_footer_leaves_the_passages_of_the_body_as_they_were(tmp_path):
    body = paragraph(run("The notice period is three months, counted from the first of a month."))
    plain = split_note(read(tmp_path, "a.docx", docx(body)))
    with_footer = split_note(read(tmp_path, "b.docx", docx(body, footer=paragraph(run("Draft 7")))))
    assert with_footer[:-1] == plain


@pytest.mark.parametrize("number", ["3", "Page 3 of 12", "- 3 -"])
def test_a_page_number_alone_adds_nothing(text_of, number):
    assert text_of(paragraph(run("Oak")), footer=paragraph(run(number))) == "Oak"


def test_a_text_box_is_read_once_and_apart_from_its_paragraph(text_of):
    box = f"<w:txbxContent>{paragraph(run('tarpaulin'))}{paragraph(run('lantern'))}</w:txbxContent>"
    both = f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = paragraph(run("Pack"), both, "</mc:AlternateContent></w:r>", run("ing"))
    assert text_of(body) == "Packing\ntarpaulin\nlantern"


@pytest.mark.parametrize("equation", ["d=((a+b)/2)x^2", "∑_(i=1)^n √(y_i)+sin(x)"])
def test_an_equation_keeps_its_structure(equation):
    assert equation in sample("equations.docx").text


def test_content_controls_may_wrap_a_row_or_a_cells_text(text_of):
    table = control(row(paragraph(run("Town")), paragraph(control(run("Trondheim")))))
    assert text_of(f"<w:tbl>{table}</w:tbl>") == "Town | Trondheim"


def test_tracked_changes_in_a_cell_read_as_accepted(text_of):
    changed = paragraph(f"<w:moveFrom>{run('900')}</w:moveFrom><w:ins>{run('1275')}</w:ins>")
    assert text_of(f"<w:tbl>{row(changed)}</w:tbl>") == "1275"


def test_a_page_break_parts_words(text_of):
    assert text_of(paragraph(run("one"), '<w:r><w:br w:type="page"/></w:r>', run("two"))) == "one\ntwo"


@pytest.mark.parametrize(
    ("field", "shown"),
    [
        ('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>', "[x]"),
        ('<w:checkBox><w:default w:val="0"/></w:checkBox>', "[ ]"),
        ('<w:ddList><w:result w:val="1"/><w:listEntry w:val="Oak"/><w:listEntry w:val="Ash"/></w:ddList>', "Ash"),
    ],
)
def test_an_old_form_field_shows_its_choice(text_of, field, shown):
    assert text_of(paragraph(f"<w:r><w:fldChar><w:ffData>{field}</w:ffData></w:fldChar></w:r>")) == shown


def test_a_strict_file_has_its_headings(tmp_path):
    styles = '<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>'
    body = paragraph('<w:pPr><w:pStyle w:val="berschrift2"/></w:pPr>', run("Ferry"))
    assert read(tmp_path, "a.docx", docx(body, STRICT, styles=styles)).headings == [(1, 2, "Ferry")]


def test_a_damaged_part_is_named(text_of):
    with pytest.raises(Unreadable, match="word/comments.xml is not well-formed"):
        text_of(paragraph(run("Oak")), comments="<w:comment>")


def test_another_zip_file_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="no Office document"):
        read(tmp_path, "a.docx", zipped({"a.txt": "oak"}))
