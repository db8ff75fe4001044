import codecs
import csv
import io
import random
from datetime import date, timedelta

import pytest

from notes_app.core.errors import NotesError
from notes_app.notes.writing.rows import with_row
from notes_app.notes.writing.text_file import TextFile
from tests.mcp.test_server import with_mcp

SPENT = "Date,Shop,Amount\n2024-03-01,Baker,3.50\n2024-03-02,Grocer,12.00\n"
ROW = {"date": "2024-03-05", "SHOP": "Café", "Amount": 4}
TWO_TABLES = (
    "# Log\n\n## Ann\n\n| Day | km |\n|---|---|\n| Mon | 5 |\n\n## Bo\n\n| Day | km |\n|---|---|\n| Tue | 7 |\n"
)


def cell_after(cells, value, name="Value"):
    text = f"Item\t{name}\n" + "".join(f"item {'abcdef'[at]}\t{cell}\n" for at, cell in enumerate(cells))
    lines = with_row("a.tsv", text, {"Item": "new", name: value}).text.split("\n")
    return next(line for line in lines if line.startswith("new\t")).removeprefix("new\t")


@pytest.mark.parametrize(
    ("cells", "value", "expected"),
    [
        (["1.234,50 €", "7,00 €"], 1234567.5, "1.234.567,50 €"),
        (["$1,200.00", "($35.10)"], -4000, "($4,000.00)"),
        (["$3.00", "$4.10"], "-2", "-$2.00"),
        (["-3.00", "-4.10"], 2, "2.00"),
        (["3,00-", "4,10"], -2, "2,00-"),
        (["+3.00", "−4.10"], 2, "+2.00"),
        (["3.00 DR", "4.10 CR"], -2, "2.00 DR"),
        (["CHF 1'200.50"], 9000, "CHF 9'000.00"),
        (["1\u202f200,5"], 19000, "19\u202f000,0"),
        (["₹1,20,000.00"], 12345678, "₹1,23,45,678.00"),
        (["1200.50", "3.00"], 9000.1257, "9000.1257"),
        (["12", "12.50", "7"], 3.5, "3.50"),
        (["12", "12.50", "7"], 3, "3"),
        (["1,5", "2,5"], 1.234, "1,234"),
        (["1.5"], 1e-7, "0.0000001"),
        (["1.5"], 0, "0.0"),
        ([".25", ".50"], 3.5, "3.50"),
        (["12,-", "1,50", "5,-"], 3.25, "3,25"),
        (["$5k"], 5500, "$5500"),
        (["71.2 kg"], "70 kg", "70.0 kg"),
        (["12%", "7%"], 15, "15%"),
        (["$5.00", "6.00 €"], "€7", "7.00 €"),
        (["1:30", "0:45"], 2.25, "2:15"),
        (["01:30:00"], "45 min", "00:45:00"),
        (["58:12", "1:02:03"], 61.5, "1:01:30"),
        (["1h 30m", "45m"], 2.25, "2h 15m"),
        (["00123", "00124"], "00125", "00125"),
        (["25.03.2024", "01.04.2024"], "2024-05-06", "06.05.2024"),
        (["1.1.2024"], "2024-05-06", "6.5.2024"),
        (["3/25/24"], "2024-05-06", "5/6/24"),
        (["25/03/2024", "01/04/2024"], "2024-05-06", "06/05/2024"),
        (["2024/11/11"], "2024-05-06", "2024/05/06"),
        (["March 25, 2024"], "2024-06-06", "June 6, 2024"),
        (["Mar 3rd, 2024"], "2024-06-01", "Jun 1st, 2024"),
        (["25-MAR-24", "02-MAY-24"], "2024-06-06", "06-JUN-24"),
        (["3. März 2024", "4. April 2024"], "2024-10-06", "6. Oktober 2024"),
        (["3 марта 2024"], "2024-10-06", "6 октября 2024"),
        (["25. Okt. 2024"], "2024-05-02", "2. Mai 2024"),
        (["Mon, 4 Mar 2024"], "2024-10-06", "Sun, 6 Oct 2024"),
        (["[[2024-03-04]]"], "2024-10-06", "[[2024-10-06]]"),
        (["20240301", "20240302", "20240303", "20240304"], "2024-10-06", "20241006"),
        (["Jan 2024", "Feb 2024"], "2024-03", "Mar 2024"),
        (["3/25/2024 9:05 AM"], "2024-05-06T15:30", "5/6/2024 3:30 PM"),
        (["2024-03-25T09:05:00Z"], "2024-05-06 07:30", "2024-05-06T07:30:00Z"),
        (["2024-03-25 09:05"], "2024-05-06", "2024-05-06"),
        (["2024-03-25"], "2024-05-06T07:30", "2024-05-06 07:30"),
        (["01/02/2024", "03/02/2024"], "25/02/2024", "25/02/2024"),
        (["tea"], "=1+1", "'=1+1"),
        (["tea"], " @home", "'@home"),
        (["tea"], "-2+3", "'-2+3"),
        ([""], -2, "-2"),
    ],
)
def test_a_cell_is_spelt_like_those_above_it(cells, value, expected):
    assert cell_after(cells, value) == expected


@pytest.mark.parametrize(
    ("cells", "value", "advice"),
    [
        (["1.50"], "lots", "a plain number"),
        (["1.50"], float("inf"), "a plain number"),
        (["1.50"], True, "a plain number"),
        (["1"], 12345678901234567, "15 digits"),
        (["1,50"], "1.200", "a plain number"),
        (["1.50 €"], "$3", "€"),
        (["$5.00", "6.00 €"], 7, "with its unit"),
        (["1:30"], 1.01, "whole minutes"),
        (["1:30"], "1:02:03", "whole minutes"),
        (["2024-03-01"], "2024-02-30", "YYYY-MM-DD"),
        (["2024-03-01"], "soon", "YYYY-MM-DD"),
        (["Jan 2024"], "2024-03-05", "YYYY-MM"),
        (["01/02/2024", "03/02/2024"], "2024-02-05", "day or the month first"),
        (["01/01/2024"], "2024-02-25", "day or the month first"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_with_advice(cells, value, advice):
    with pytest.raises(NotesError, match=advice):
        cell_after(cells, value)


@pytest.mark.parametrize(
    ("path", "above", "row", "below"),
    [
        ("a.csv", '"Name","N","More"\n"a","1","x"\n', '"b","2.5",""\n', ""),
        ("a.csv", '"Name","N","More"\n"a",1,\n', '"b",2.5,\n', ""),
        ("a.csv", 'Name,N\n"a, z",1\n', "b,2.5\n", ""),
        ("a.csv", 'Name,N\n"a\nz",1\n', "b,2.5\n", "\n\n"),
        ("a.csv", "Name, N\na, 1\n", "b, 2.5\n", ""),
        ("a.csv", "sep=;\nName;N;\na;1;\n", "b;2,5;\n", ""),
        ("a.csv", "Name,N\na,1", "\nb,2.5", ""),
        ("a.csv", "Name;N\n", "b;2,5\n", ""),
        ("a.csv", "```csv\nName,N\na,1\n", "b,2.5\n", "```\n"),
        ("a.csv", "Name,N", "\nb,2.5", ""),
        ("a.csv", "Report\n\nName,N\na,1\nc,2\n", "b,2.5\n", "\nTotal,3\n\nPrinted today\n"),
        ("a.csv", "Name,Password,N\na,hunter2-Xy9!,1\n", "b,,2.5\n", ""),
        ("a.md", "---\nx: 1\n---\n| Name | N |\n|---|---|\n", "| b | 2.5 |\n", "\nText\n"),
        ("a.md", "| Name |     N |\n| ---- | ----: |\n| a    |     1 |\n", "| b    |   2.5 |\n", "| **Total** | 1 |\n"),
        ("a.md", "|Name|N|\n|-|-|\n|a|1|", "\n|b|2.5|", ""),
        ("a.md", "Name | N\n--- | ---\na | 1\n", "b | 2.5\n", ""),
        ("a.md", "> | Name | N |\n> |---|---|\n> | a | 1 |\n", "> | b | 2.5 |\n", "> |  |  |\n"),
        ("a.org", "| Name |   N |\n|------+-----|\n| a    |   1 |\n", "| b    | 2.5 |\n", "|------+-----|\n"),
    ],
)
def test_the_row_has_the_style_of_the_file_and_follows_its_data(path, above, row, below):
    added = with_row(path, above + below, {"name": "b", "n": 2.5})
    assert added.text == above + row + below
    assert ("total row is not updated" in added.remark) == ("Total" in below)


def test_a_bar_and_a_line_break_are_escaped_and_an_empty_edge_keeps_its_place():
    assert with_row("a.md", "A | B\n-|-\nx | y\n", {"B": "p|q\nr"}).text.endswith("\n| | p\\|q<br>r\n")


def test_a_columns_first_date_is_spelt_like_another_columns():
    assert with_row("a.csv", "Lent;Back\n25.03.2024;\n", {"Back": "2024-04-02"}).text.endswith("\n;02.04.2024\n")


def test_a_row_cannot_open_a_comment_over_the_text_below():
    with pytest.raises(NotesError, match="comment"):
        with_row("a.md", "| A |\n|-|\n| x |\n\nText\n\n%%\nhidden\n%%\n", {"A": "%% y"})


def test_a_table_with_the_newest_first_stays_so():
    text = "Date,N\n2024-03-03,1\n2024-03-02,1\n2024-03-01,1\n"
    for day in ("2024-03-05", "2024-03-04", "2024-02-01"):
        text = with_row("a.csv", text, {"Date": day, "N": 2}).text
    assert [line[5:10] for line in text.split()[1:]] == ["03-05", "03-04", "03-03", "03-02", "03-01", "02-01"]


@pytest.mark.parametrize(
    ("text", "values", "problem"),
    [
        ("", {"a": 1}, "no table"),
        (SPENT, {}, "at least one"),
        (SPENT, {"shop": "a", "Shop": "b"}, "once"),
        (SPENT, {"Price": 1}, "Its columns: Date, Shop, Amount"),
        (SPENT, {"Shop": "Total", "Amount": 15.5}, "would not read back"),
        (SPENT + ",,15.50\n", ROW, "would not read back"),
        ("Name,Password\na,hunter2-Xy9!\n", {"Password": "x"}, "that can be filled"),
        ("A,N,,B,M\nx,1,,y,2\nz,3,,w,4\n", {"B": "v", "M": 1}, "side by side"),
    ],
)
def test_a_row_that_would_spoil_the_table_is_refused(text, values, problem):
    with pytest.raises(NotesError, match=problem):
        with_row("a.csv", text, values)


def test_rows_build_on_each_other_and_can_be_corrected_applied_and_undone(desk):
    original = codecs.BOM_UTF16_LE + SPENT.replace("\n", "\r\n").encode("utf-16-le")
    desk.has({"spent.csv": original})
    desk.propose("append_row", path="spent.csv", values=ROW)
    desk.propose("append_row", path="spent.csv", values=ROW | {"Amount": "5.5"})
    desk.next_turn()
    assert "Café,5.50" in desk.use("read_note", path="spent.csv").remark
    change = desk.propose("edit_note", path="spent.csv", old_text="5.50", new_text="-6.50")
    assert (change.added, change.removed, desk.files()) == (2, 0, {"spent.csv": original})
    desk.app.changes.apply(change.id)
    assert desk.files()["spent.csv"] == original + "2024-03-05,Café,4.00\r\n2024-03-05,Café,-6.50\r\n".encode(
        "utf-16-le"
    )
    desk.app.changes.undo(change.id)
    assert desk.files() == {"spent.csv": original}


def test_a_waiting_row_opens_a_csv_file_to_nothing_else(desk):
    desk.has({"spent.csv": SPENT.replace("Baker", "[[Baker]]"), "Baker.md": "Bread"})
    desk.propose("append_row", path="spent.csv", values=ROW)
    for old, new, problem in [
        ("Grocer", "Other", "only the rows that you proposed"),
        ("Café", '"Café', "quotes must close"),
        ("Café", "Café, Bar", "too many cells"),
        ("Café", "=1+1", "formula"),
    ]:
        assert problem in desk.refusal("edit_note", path="spent.csv", old_text=old, new_text=new)
    assert "only be given rows" in desk.refusal("append_to_note", path="spent.csv", text="=1+1")
    assert "only be given rows" in desk.refusal("move_note", path="spent.csv", new_path="spent.md")
    assert "only be given rows" in desk.refusal("create_note", path="new.csv", text="=1+1")
    assert len(desk.propose("move_note", path="Baker.md", new_path="Bakery.md").diffs) == 1


def test_a_file_that_cannot_be_written_is_refused(desk):
    desk.has({"a.xlsx": b"PK", "a.html": "<table><tr><td>a</td></tr></table>"})
    for path in ("a.xlsx", "a.html"):
        assert "saved as CSV" in desk.refusal("append_row", path=path, values=ROW)


@pytest.mark.parametrize("table", ["bo", 2])
def test_tables_with_the_same_columns_are_told_apart_by_heading_or_number(desk, table):
    desk.has({"log.md": TWO_TABLES})
    assert "1 Ann (Day, km); 2 Bo (Day, km)" in desk.refusal("append_row", path="log", values={"km": 3})
    desk.do("append_row", path="log", values={"day": "Wed", "km": 3}, table=table)
    assert desk.text("log.md") == TWO_TABLES + "| Wed | 3 |\n"


def test_another_assistant_can_propose_a_row(desk):
    desk.has({"spent.csv": SPENT})

    async def work(use, tools):
        values = tools["append_row"].input_schema["properties"]["values"]
        assert values["type"] == "object"
        assert {"type": "number"} in values["additionalProperties"]["anyOf"]
        assert "2024-03-05,Café,4.00" in await use("append_row", path="spent.csv", values=ROW, table=1)

    with_mcp(work, "--propose")
    assert desk.apply_all() == []
    assert desk.text("spent.csv") == SPENT + "2024-03-05,Café,4.00\n"


@pytest.mark.parametrize("seed", range(60))
def test_in_any_dialect_the_file_becomes_what_its_own_writer_would_have_written(seed):
    choose = random.Random(seed).choice
    dialect = {
        "delimiter": choose(",;\t|"),
        "quoting": choose([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
        "lineterminator": choose(["\n", "\r\n", "\r"]),
    }
    encoding = choose(["utf-8", "utf-8-sig", "utf-16"])
    date_format = choose(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%d-%b-%Y"])
    marks = str.maketrans(dict(zip(",.", choose([",.", ".,", " ,", "'.", ("", "."), ("", ",")]), strict=True)))
    money, negative = choose(["{}", "${}", "{} €"]), choose(["-{}", "({})"])
    words = ["tea", "a, b", 'say "hi"', "x; y", "Müller", "two\nlines".replace("\n", dialect["lineterminator"])]
    amounts = [12345.6, -7.25, *(choose(range(-(10**7), 10**7)) / 100 for _ in range(choose(range(1, 6))))]
    rows = [
        (date(2024, 1, 25) + timedelta(9 * at), choose(words) if at else "tea", amount)
        for at, amount in enumerate(amounts)
    ]

    def written(rows):
        file = io.StringIO()
        writer = csv.writer(file, **dialect)
        writer.writerow(["Date", "What", "Amount"])
        for day, what, amount in rows:
            figure = money.format(f"{abs(amount):,.2f}".translate(marks))
            writer.writerow([day.strftime(date_format), what, negative.format(figure) if amount < 0 else figure])
        return file.getvalue().encode(encoding)

    file = TextFile.of(written(rows[:-1]))
    day, what, amount = rows[-1]
    values = {"Date": day.isoformat(), "What": "\n".join(what.splitlines()), "Amount": amount}
    assert file.with_text(with_row("a.csv", file.text, values).text) == written(rows)
