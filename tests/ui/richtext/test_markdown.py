import pytest

from notes_app.ui.richtext.lines import BOX_COLOURS, OpenUrl, Room
from notes_app.ui.richtext.markdown import render

ROOM = Room(width=40, text_size=11, measure=len)


def texts(markdown, **options):
    return ["".join(run.text for run in line.runs) for line in render(markdown, ROOM, **options)]


def rows(table):
    return list(filter(None, texts(table)))


def test_only_links_to_the_web_or_to_notes_can_be_followed():
    lines = render("[safe](https://example.org) [unsafe](file:///etc/passwd) ![x](https://example.org/x.png)", ROOM)
    assert [run.action for run in lines[0].runs if run.action] == [OpenUrl("https://example.org")]


def test_html_stays_text():
    assert texts("<b>bold</b>") == ["<b>bold</b>"]


def test_emphasis_that_is_still_streaming_shows_no_asterisks():
    assert texts("It is **oa") == ["It is **oa"]
    assert texts("It is **oa", unfinished=True) == ["It is oa"]


def test_a_table_that_fits_has_columns():
    assert rows("| a | b |\n|---|---|\n| 1 | 2 |") == ["a\tb", "1\t2"]


def test_cells_wrap_within_their_column():
    table = "| a | b |\n|---|---|\n| 1 | one two three four five six seven eight nine |"
    assert rows(table)[1:] == ["1\tone two three four five six", "\tseven eight nine"]


def test_code_in_a_list_keeps_its_own_indent_and_the_lists():
    lines = render("- item\n\n  ```\n  if x:\n      y\n  ```", ROOM)
    assert [(line.runs[0].text, "inset1" in line.tags) for line in lines if "code" in line.tags] == [
        ("if x:", True),
        ("    y", True),
    ]


def test_a_table_that_is_too_wide_becomes_cards():
    cell = "x" * 20
    assert f"d  {cell}" in texts(f"|a|b|c|d|\n|-|-|-|-|\n|{cell}|{cell}|{cell}|{cell}|")


@pytest.mark.parametrize(
    "reply",
    ["*" * 3000 + "x" + "*" * 3000, "_a " * 1500 + "x" + " a_" * 1500, "> " * 500 + "x", "- " * 500 + "x"],
    ids=["stars", "underscores", "quotations", "lists"],
)
def test_what_is_nested_too_deeply_is_shown_as_written(reply):
    assert "".join(texts(reply)) == reply


def test_a_deep_outline_keeps_its_last_item():
    outline = "\n".join(f"{'  ' * depth}- item {depth}" for depth in range(15))
    assert texts(outline)[-1] == "•\titem 14"


def test_a_block_that_cannot_be_styled_costs_only_its_own_style():
    def fail(_text):
        raise ValueError

    lines = render("**Bold**\n\n| a |\n|---|", Room(width=40, text_size=11, measure=fail))
    assert ["".join(run.text for run in line.runs) for line in lines] == ["Bold", "", "| a |", "|---|"]


def test_a_table_of_too_many_cells_is_shown_as_written():
    table = "|a" * 100 + "\n" + "|-" * 100 + "\n|" * 100
    assert texts(table) == table.split("\n")


def test_obsidians_highlights_comments_and_block_names():
    assert texts("A ==bright== one %%aside%% ^a1b2") == ["A bright one aside "]
    assert texts("if a == b == c, then x ^ 2") == ["if a == b == c, then x ^ 2"]


def test_maths_keeps_a_matrix_as_written_and_takes_accents():
    matrix = r"\begin{bmatrix} 1 \\ 2 \end{bmatrix}"
    assert texts(f"$${matrix}$$ and $\\hat{{y}}$") == [f"{matrix} and y\u0302"]


def test_a_footnote_of_one_word_is_not_taken_for_a_links_definition():
    assert texts("So it is[^1]: really.\n\n[^1]: Ibid.") == ["So it is[1]: really.", "", "[1] Ibid."]


def test_a_links_definition_stays_in_view_and_can_be_followed():
    (definition,) = render("[shop]: https://example.org/shop", ROOM)
    assert [run.action for run in definition.runs if run.action] == [OpenUrl("https://example.org/shop")]


def test_br_breaks_the_line_except_in_code():
    assert texts("one<br>two<BR />\nthree `<br>`") == ["one", "two", "three <br>"]


def test_br_in_a_cell_stays_within_its_column():
    assert rows("| a | b |\n|---|---|\n| 1 | one<br>two |")[1:] == ["1\tone", "\ttwo"]


def test_a_callout_is_one_box_whatever_it_holds():
    _top, *inside, _bottom = render("> [!tip]\n> ```\n> ls\n> ```\n> > said\n>\n> | a |\n> |---|", ROOM)
    assert {"Tip", "ls", "said", "a"} <= {"".join(run.text for run in line.runs) for line in inside}
    assert {tuple(tag for tag in line.tags if tag in BOX_COLOURS) for line in inside} == {("chosen",)}


def test_a_quotation_inside_another_is_indented():
    lines = render("> outer\n> > inner", ROOM)
    assert [(run.text, "indent1_in_box" in line.tags) for line in lines for run in line.runs if run.text] == [
        ("outer", False),
        ("inner", True),
    ]
