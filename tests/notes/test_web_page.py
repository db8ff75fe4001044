from notes_app.notes.note import Heading
from notes_app.notes.readers.web_page import read_html

PAGE = "<title>T</title><script>var hidden\n</script>\n<h1>Top</h1>\n<p>a <b>bo</b>ld&#10;&amp; true</p>"


def test_visible_text_stays_on_its_own_line():
    assert read_html(PAGE).text.split("\n") == ["", "", "Top", "a bold & true"]


def test_the_title_is_the_title_element():
    assert read_html(PAGE).title == "T"


def test_a_heading_has_its_line_in_the_file():
    assert read_html(PAGE).headings == [Heading(line=3, level=1, text="Top")]
