import pytest

from notes_app.core.credentials import distinctive_credentials
from notes_app.formats.html import html_lines, read_html
from notes_app.formats.note import Heading

PAGE = "<title>T</title><script>var hidden\n</script>\n<h1>Top</h1>\n<p>a <b>bo</b>ld&#10;&amp; true</p>"


def test_visible_text_stays_on_its_own_line():
    assert read_html(PAGE).text.split("\n") == ["", "", "Top", "a bold & true"]


def test_the_title_is_the_title_element():
    assert read_html(PAGE).title == "T"


def test_a_heading_has_its_line_in_the_file():
    assert read_html(PAGE).headings == [Heading(line=3, level=1, text="Top")]


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ("<tr><td><p>a</p><p>b</p></td><td>&nbsp;</td><td><div>c<br>d</div></td></tr>", ["a b |  | c d"]),
        ("<tr><th>a<th>b<tr><td><td><p>c<tr><td><td>", ["a | b", " | c"]),
        (
            "<tr><td rowspan=2>a<td>b<td rowspan=2>£5<tr><td>c<tr><td>d<td>e",
            ["a | b | £5", "a | c | £5 (merged)", "d | e"],
        ),
        ("<tr><td colspan=2 rowspan=0>a<td>b<tr><td>c<tbody><tr><td>d<td>e", ["a |  | b", "a |  | c", "d | e"]),
        ("<caption>Dues</caption><td>a|b</div><td rowspan=x>c", ["Dues", "a\\|b | c"]),
        ("<tr><th>a<th>b<tr><td>c<td><table><tr><td>1<td>2<tr><td>3<td>4</table>", ["a | b", "c | 1 \\| 2; 3 \\| 4"]),
        ("<tr><td>a<td><table><tr><td>b</table>", ["a | b"]),
        ("<tr><td>Milk<td><input type=checkbox checked><td><input type=checkbox>", ["Milk | [x] | [ ]"]),
        ("<tr><td><s>a<td>b", ["~~a~~ | b"]),
        ('<th>Tags<td><span class="selected-value x">a</span><span class="selected-value">b</span>', ["Tags | a, b"]),
        ("<tr><th>a<th>b<tr><td>c<td><h2>d</h2><p>e<h2>f</h2><p>g", ["a | b", "c", "d", "e", "f", "g"]),
        ("<tr><th>a<th>b<tr><td><h3>c</h3><p>d<td>9", ["a | b", "c d | 9"]),
        ("<tr><td><pre>1\n2</pre><td><pre># a\nb</pre>", ["1", "2", "# a", "b"]),
        ("<tr><td><p>1<p>2<p>3<td><p>a<p>b<p>c", ["1", "2", "3", "a", "b", "c"]),
        ("<tr><td>a<td><pre>b\n</pre>", ["a | b"]),
    ],
)
def test_a_row_is_one_line(rows, lines):
    assert html_lines(f"<table>{rows}</table>") == lines


def test_a_newsletter_is_read_as_paragraphs_around_its_real_table():
    receipt = "<table><tr><td>Oak</td><td>12</td></tr></table>"
    story = f"<table><tr><td><h2>News</h2><p>We moved.</p>{receipt}</td><td><p>Menu</p></td></tr></table>"
    page = f"<table><tr><td>&nbsp;</td><td>{story}</td><td></td></tr><tr><td></td><td>Bye</td></tr></table>"
    assert html_lines(page) == ["News", "We moved.", "Oak | 12", "Menu", "Bye"]


def test_tables_nested_without_end_keep_their_text():
    assert " ".join(html_lines("<table><tr><td>oak" * 2000)).count("oak") == 2000


def test_a_row_stands_where_its_text_starts_and_later_lines_stay_the_files_own():
    page = "<table><tr>\n<td>\na</td>\n<td>b</td>\n</tr></table>\n<p\nclass=x>c <b\n>d</b></p>"
    assert read_html(page).text.split("\n") == ["", "", "a | b", "", "", "", "c", "d"]


def test_rows_that_share_a_line_move_down_until_there_is_room():
    note = read_html("<table><tr><td>a<td>b<tr><td>c<td>d</table><h2>End</h2>\n\n\n\n<p>e</p><p>f</p>")
    assert note.text.split("\n") == ["a | b", "c | d", "End", "", "e f"]
    assert note.headings == [Heading(3, 2, "End")]


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        ("<s>900</s>950, <del>a <b>b</b></del><ins>c</ins> <strike>d</strike>.", ["~~900~~ 950, ~~a b~~ c ~~d~~."]),
        ('<span style="TEXT-DECORATION: underline line-through"><span>a</span>b</span>c', ["~~ab~~ c"]),
        ('<ul><li style="text-decoration:line-through">a<li>b</ul>', ["~~a~~", "b"]),
        ("<del><p>a</p><p>b</p></del><s> </s>", ["~~a~~", "~~b~~"]),
        ("<style><!-- i.a, .b{text-decoration:line-through} --></style><i class='z a'>a</i> <b class=a>b", ["~~a~~ b"]),
        ("<style>.done .a{text-decoration:line-through}</style><i class=a>a</i>", ["a"]),
        ("10<sup>6</sup> 2<sup>n+1</sup> 1<sup>st</sup> 4m<sup>2</sup> CO<sub>2</sub>", ["10^6 2^(n+1) 1st 4m² CO2"]),
        ("Rome<sup>2</sup> Oslo<sup><a>[3]</a></sup> Oak<sup>®</sup> <sup>1</sup>See", ["Rome^2 Oslo[3] Oak® ^1 See"]),
        ('10<span style="vertical-align:super">-3</span>', ["10^-3"]),
        ('<p data-tag="important, to-do:completed">a</p><p data-tag="to-do">b</p>', ["- [x] a", "- [ ] b"]),
        ("<li><label><input type=checkbox checked></label><div><p>a</p></div></li>", ["- [x] a"]),
        ("<p>a <input type=checkbox> b <input type=text></p>", ["a [ ] b"]),
        ("<div><en-todo/><br/></div><div>a</div>", ["- [ ]", "a"]),
        ("<pre><input type=checkbox>a\nb</pre>", ["[ ] a", "b"]),
        ("<p><![if\n!supportLists]><span>1.&nbsp;</span><![endif]>a<!--[if mso]>b<![endif]--><p>c", ["1. a", "c"]),
        ('1<span style="display: none">2<b>3</b>4</span>5<b hidden>6</b><div hidden>a</div>', ["1 234 5 6", "a"]),
        ("<pre>a\nb</pre><p>c\nd</p>", ["a", "b", "c d"]),
    ],
)
def test_marked_text(html, lines):
    assert html_lines(html) == lines


def test_notions_tasks_have_a_line_each_and_a_done_one_is_not_also_struck():
    style = "<style>.to-do-children-checked { text-decoration: line-through; }</style>"
    item = '<ul><li><div class="checkbox checkbox-{}"></div> <span class="to-do-children-{}">{}</span></li></ul>'
    page = style + item.format("on", "checked", "Sweep") + item.format("off", "unchecked", "Lag")
    assert read_html(page).text == "- [x] Sweep\n- [ ] Lag"


@pytest.mark.parametrize("query", ["CO2", "m2", "Rome"])
def test_words_with_a_subscript_or_a_superscript_are_found(bare_app, index_of, query):
    index_of({"a.html": "<p>CO<sub>2</sub> per m<sup>2</sup> in Rome<sup>1</sup></p>"}, keywords_only=True)
    assert [hit.path for hit in bare_app.search(query)] == ["a.html"]


@pytest.mark.parametrize("line_end", ["", "\n"])
def test_a_column_of_passwords_is_found(line_end):
    rows = [("Site", "User", "Password"), ("Bank", "jo", "tr0ub4dor"), ("Shop", "", "plumtree")]
    tags = [tag for row in rows for tag in ("<tr>", *(f"<td><p>{cell}</p></td>" for cell in row), "</tr>")]
    text = read_html(line_end.join(["<table>", *tags, "</table>"])).text
    assert distinctive_credentials(text) == {"tr0ub4dor", "plumtree"}


def test_the_next_table_has_its_own_column_of_passwords():
    table = "<table>\n<tr>\n<th>{}<th>{}<th>{}\n<tr>\n<td>{}<td>{}<td>{}\n</table>\n"
    page = table.format("Site", "User", "Password", "Bank", "jo", "tr0ub4dor")
    page += table.format("Site", "Password", "Colour", "Shop", "plumtree", "yellow")
    assert distinctive_credentials(read_html(page).text) == {"tr0ub4dor", "plumtree"}


@pytest.mark.parametrize("amount", ["EUR 300", "R$ 300", "300.00 kr", "-CHF 1'200.50", "12 hours", "kr. 5", "4 m²"])
def test_a_merged_amount_may_have_a_currency_or_a_unit(amount):
    lines = html_lines(f"<table><tr><td rowspan=2>Room 12<td rowspan=2>{amount}<td>a<tr><td>b</table>")
    assert lines[1] == f"Room 12 | {amount} (merged) | b"


def test_a_long_cell_stays_in_its_row_of_data_but_not_beside_a_menu():
    long = "oak" * 100
    data = f"<table><tr><td>Item<td>Notes<td>Cost<tr><td>Roof<td><p>{long}<p>{long}<td>900</table>"
    assert html_lines(data) == ["Item | Notes | Cost", f"Roof | {long} {long} | 900"]
    page = f"<table><tr><td>Logo<td>Title<tr><td>Menu<td><p>{long}<p>{long}</table>"
    assert html_lines(page) == ["Logo | Title", "Menu", long, long]
