from notes_app.ui.richtext.markdown import render
from notes_app.ui.richtext.markdown_inline import OpenUrl
from notes_app.ui.richtext.markdown_tables import Room

ROOM = Room(width=40, text_size=11, measure=len)


def texts(markdown, **options):
    return ["".join(run.text for run in line.runs) for line in render(markdown, ROOM, **options)]


def test_only_links_to_the_web_can_be_followed():
    lines = render("[safe](https://example.org) [unsafe](file:///etc/passwd) ![x](https://example.org/x.png)", ROOM)
    assert [run.action for run in lines[0].runs if run.action] == [OpenUrl("https://example.org")]


def test_html_stays_text():
    assert texts("<b>bold</b>") == ["<b>bold</b>"]


def test_emphasis_that_is_still_streaming_shows_no_asterisks():
    assert texts("It is **oa") == ["It is **oa"]
    assert texts("It is **oa", unfinished=True) == ["It is oa"]


def test_a_table_that_fits_has_columns():
    assert texts("| a | b |\n|---|---|\n| 1 | 2 |") == ["a\tb", "1\t2"]


def test_a_table_that_is_too_wide_becomes_cards():
    long_cell = "x" * 50
    assert f"b  {long_cell}" in texts(f"| a | b |\n|---|---|\n| 1 | {long_cell} |")
