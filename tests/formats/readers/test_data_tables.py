import random

import pytest

from notes_app.formats.parser import read_unguarded
from notes_app.formats.passages import split_note
from tests.support.documents import xlsx_of
from tests.support.files import write
from tests.support.tables import SPENDING, columns_of, only_table, warnings_of, with_tables

PLAIN = "Item,Cost\nRent,900\nFood,310.5\nBus,40\n"
COSTS = {"Item": ["Rent", "Food", "Bus"], "Cost": [900, 310.5, 40]}


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "Budget 2026\nExported today\n\n" + PLAIN,
        "Budget 2026,\n,\n" + PLAIN + ",\nPrinted by the bank,\n",
        "sep=;\nItem;Cost\nRent;900\nFood;310,5\nBus;40\n",
        f"```csv\n{PLAIN}```\n",
        f"Here is your budget:\n\n```\n{PLAIN}Total,1250.5\n```\n\nAnything else?\n",
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", ", "),
        "Item,Cost\nRent\t,900\nFood\t,310.5\nBus\t,40\n",
        PLAIN.replace("Bus", ",1210.5\nBus"),
        PLAIN + "Total expenses,350.5\n",
        PLAIN + "Total,1250.5\nRemaining,749.5\n",
        PLAIN.replace("\n", "\n\n"),
        PLAIN.replace("Bus", "Item,Cost\nBus"),
        PLAIN + "本月支出合计,1250.5\n",
        PLAIN + "Total,1250.5\n",
        PLAIN + ",1250.5\n",
        PLAIN + "\nTOTAL:,1250.5\nAverage,416.83\n",
        "Item,Cost\nRent,900\nFood,310.5\nSubtotal home,1210.5\nBus,40\nTravel total,40\nGrand total,1250.5\n",
        "Item,Cost\nTotal,1250.5\nRent,900\nFood,310.5\nBus,40\n",
        "".join(f",{line},\n" for line in PLAIN.splitlines()),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_table(text):
    table = only_table(text)
    assert (columns_of(table), warnings_of(table)) == (COSTS, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.md",
            "# Costs\n\n| Item | Cost |\n|---|--:|\n| [[Rent]] | 900 |\n| Food | 310.5 |\n"
            "| Bus | 40 |\n| **Sum** | **1250.5** |\n",
        ),
        ("a.md", "Item | Cost\n---|---\nRent | 900\nFood | 310.5\nBus | 40\n\n```\n| a | 1 |\n|-|-|\n| b | 2 |\n```\n"),
        (
            "a.org",
            "* Costs\n|---+---|\n| Item | Cost |\n|---+---|\n| Rent | 900 |\n| Food | 310.5 |\n"
            "| Bus | 40 |\n|---+---|\n",
        ),
        (
            "a.html",
            "<table>"
            + "".join(f"<tr><td>{row.replace(',', '</td><td>')}</td></tr>" for row in PLAIN.split())
            + "</table>",
        ),
        (
            "a.html",
            "<table>\n"
            + "".join(
                f"<tr>\n<td>{row.replace(',', '</td>' + chr(10) + '<td>')}</td>\n</tr>\n" for row in PLAIN.split()
            )
            + "</table>",
        ),
    ],
)
def test_tables_in_notes_and_documents_are_data_too(tmp_path, name, text):
    (table,) = read_unguarded(str(write(tmp_path, {name: text}) / name)).tables
    assert (columns_of(table), warnings_of(table)) == (COSTS, [])


def test_the_lines_above_a_banks_export_are_no_part_of_it():
    above = "Konto;DE02 1203 0000\nZeitraum;Dezember\nKontostand;1.234,56\n\n"
    table = only_table(above + "Tag;Text;Betrag\n01.12.2025;TOTAL;-60,00\n02.12.2025;Miete;-1.200\n")
    assert columns_of(table) == {
        "Tag": ["2025-12-01", "2025-12-02"],
        "Text": ["TOTAL", "Miete"],
        "Betrag": [-60, -1200],
    }
    assert warnings_of(table) == []


def test_a_file_without_a_header_loses_no_row():
    assert columns_of(only_table("2025-01-01,,5\n2025-01-02,Tea,7\n"))["column_3"] == [5, 7]


@pytest.mark.parametrize("names", ["2024,2025", "Jan 2025,Feb 2025"])
def test_years_and_months_may_name_columns(names):
    table = only_table(f",{names}\nRent,900,950\nFood,300,310\n")
    assert [column.name for column in table.columns] == ["column_1", *names.split(",")] and table.rows == 2


def test_a_sheet_may_hold_tables_under_and_beside_each_other():
    text = "Income,Amount,,Loan,Owed\nPay,3000,,Car,900\nRent,400,,Sofa,100\n,,,,\n"
    text += "Spending,Planned,,,\nFood,300,,,\nBus,40,,,\n"
    assert sorted(list(columns_of(table).values())[1] for table in with_tables(text).tables) == [
        [300, 40],
        [900, 100],
        [3000, 400],
    ]


@pytest.mark.parametrize(
    ("text", "rows", "warning"),
    [
        (PLAIN + "Total,1300\n", 3, "own total is 1300, but its rows come to 1250.5"),
        (PLAIN + "Total fat,12\n", 4, "1 row (“Total fat”) counted, but may be a total"),
        (PLAIN + "Yhteensä,1250.5\n", 4, "1 row (“Yhteensä 1250.5”) counted, but may be a total"),
        (PLAIN.replace("Rent", "Home,1250.5\nRent"), 4, "1 row (“Home 1250.5”) counted, but may be a total"),
        ("Item,Cost\nRent,-900\nPay,700\nBus,-40\nYhteensä,-240\n", 4, "(“Yhteensä -240”) counted, but may be"),
        ("Day,Hours\n2026-05-09,6\n2026-05-10,4\n2026-05-11,9\nyht,20\n", 4, "(“yht 20”) counted, but may be"),
        ("Day,Hours\n9.5.,6\n10.5.,4\n11.5.,9\nyht,20\n", 4, "(“yht 20”) counted, but may be"),
        ("Week,Hours\n1,6\n2,4\n3,9\nSum in days,2.4\n", 3, "(“Sum in days”) left out as a total, though not"),
        ("Item,Cost\nRent,900\nCoat,131.77(refund 89.84)\nBus,4\n", 3, "only the number before the brackets"),
        (PLAIN + "Total,1250.5\nTo spare,50\n", 4, "1 row (“To spare 50”) counted, though under the total"),
        (PLAIN + "\nIncome,\nPay,3000\n", 5, "the rows under “Income” may be a table of their own"),
        ("Own,€,Owe,€\nCash,5,Loan,9\nCar,7,Tax,1\nTotal,12,Card,2\n", 2, "may also hold a row of a table beside it"),
        pytest.param("a," * 950 + "\n" + "1," * 950, 1, "only its first 900 columns", id="wide"),
        (PLAIN + "Car,1,200\n", 4, "1 row with more cells than the header"),
        ('Item,Cost\n"Rent,900\nFood,310.5\nBus,40\n', 3, "quotation mark is never closed in 1"),
    ],
)
def test_a_doubtful_row_gets_a_warning(text, rows, warning):
    table = only_table(text)
    assert table.rows == rows and any(warning in each for each in warnings_of(table))


def test_a_rule_under_figures_loses_no_row_in_silence():
    org = only_table("| Rent | 900 |\n| Food | 310 |\n| Bus | 40 |\n|---+---|\n| Total | 1250 |\n", "a.org")
    assert (columns_of(org)["column_2"], warnings_of(org)) == ([900, 310, 40], [])
    markdown = only_table("| Rent | 900 |\n|-|-|\n| Food | 310 |\n| Bus | 40 |\n", "a.md")
    assert warnings_of(markdown) == ["the header (“Rent 900”) looks like a row, and is not counted"]
    assert warnings_of(only_table("| Item | 2026 |\n|-|-|\n| Food | 310 |\n| Bus | 40 |\n", "a.md")) == []


@pytest.mark.parametrize(("one", "two", "is_mixed"), [("hour", "hours", False), ("m", "ms", True)])
def test_a_unit_and_its_plural_are_one(one, two, is_mixed):
    assert bool(warnings_of(only_table(f"Task,Took\nRead,1 {one}\nWrite,2.5 {two}\n"))) == is_mixed


@pytest.mark.parametrize(
    ("text", "name", "values", "filled"),
    [
        ("Flat,Cost\nUpper,10\n,20\nLower,5\n", "Flat", ["Upper", None, "Lower"], ["Upper", "Upper", "Lower"]),
        ("Day,What,Cost\n2026-03-01,Tea,3\n,Bun,2\n", "Day", ["2026-03-01", None], ["2026-03-01"] * 2),
        ("Year,What,Cost\n2026,Tea,3\n,Bun,2\n", "Year", [2026, None], [2026, 2026]),
        ("What,Post,Cost\nTea,4,3\nBun,4 (merged),2\n", "Post", [4, None], [4, 4]),
        ("Year,What,Cost\n2026,Tea,3\n2026 (merged),Bun,2\n", "Year", [2026, 2026], None),
        ("Flat,Cost\n1A,3\n1A (merged),2\n2,9\n", "Flat", ["1A", "1A", "2"], None),
        ("Budget,What,Cost\n300,Tea,3\n300 (merged),Bun,2\n", "Budget", [300, None], [300, 300]),
        ("Kind,What,Cost\nFood,Tea,3\nFood,Bun,2\n,Pen,9\n", "Kind", ["Food", "Food", None], None),
        ("What,Out,In\nTea,3,\nPay,,20\n", "Out", [3, None], None),
    ],
)
def test_a_cell_that_may_mean_the_one_above_has_both_readings_and_a_warning(text, name, values, filled):
    table = only_table(text)
    assert (columns_of(table)[name], columns_of(table).get(f"{name}_filled")) == (values, filled)
    assert any("_filled" in each for each in warnings_of(table)) == bool(filled)


def test_a_total_in_any_language_is_left_out_under_dates_if_it_is_their_sum():
    table = only_table("Day,Hours,Work\n27.3.,1,Plan\n1.4.,2,Code\n2.4.,4,Test\nyht,7,\n")
    assert (columns_of(table)["Hours"], warnings_of(table)) == ([1, 2, 4], [])


def test_the_same_header_with_a_new_name_in_its_corner_is_another_table():
    block = "{},Unit,2024,2025,2026\nNorth,t,1,2,3\nSouth,t,4,5,6\n"
    assert [table.rows for table in with_tables("\n".join(map(block.format, ("Wheat", "Barley")))).tables] == [2, 2]


def test_numbers_with_a_word_may_name_columns_of_bare_numbers():
    table = only_table("Who,5k,10k\nAnn,25,52\nBen,27,58\n")
    assert columns_of(table) == {"Who": ["Ann", "Ben"], "5k": [25, 27], "10k": [52, 58]}
    assert only_table("2026-01-01,80kg\n2026-01-02,79\n2026-01-03,78\n").rows == 3


def test_namesakes_are_told_apart_by_the_row_above():
    table = only_table("Team,Home,,Away,\nTeam,W,L,W,L\nOtters,7,2,5,4\nPike,2,7,3,6\n")
    assert list(columns_of(table)) == ["Team", "Home W", "Home L", "Away W", "Away L"]


def test_a_formula_with_no_saved_result_gets_a_warning(tmp_path):
    cells = ["<c><v>4</v></c>"] * 2 + ["<c><f>A2*2</f><v/></c>", "<c><f>A3</f></c>", '<c t="str"><f>""</f><v></v></c>']
    sheet = "".join(f"<row><c><v>{at}</v></c>{cell}</row>" for at, cell in enumerate(cells))
    folder = write(tmp_path, {"a.xlsx": xlsx_of(f"<sheetData>{sheet}</sheetData>")})
    (warning,) = warnings_of(read_unguarded(str(folder / "a.xlsx")).tables[0])
    assert warning.startswith("2 cells (such as “(formula with no saved result)”)")


def test_a_header_may_take_several_rows():
    table = only_table("Who,Gross,Net\n,pay,pay\n,€,€\nAnn,30,20\nBen,50,35\n")
    assert columns_of(table) == {"Who": ["Ann", "Ben"], "Gross pay €": [30, 50], "Net pay €": [20, 35]}
    assert columns_of(only_table("Who,Pay\n,€\nAnn,30\nBen,50\n")) == {"Who": ["Ann", "Ben"], "Pay €": [30, 50]}
    assert only_table("Who,Gross,Net\nCy,n/a,n/a\nAnn,30,20\nBen,50,35\n").rows == 3


def test_digits_in_a_workbooks_header_are_not_added(tmp_path):
    rows = [["Year", "All", "Chapter"], ["ended", "cases", "7"], [2004, 30, 20], [2005, 50, 35]]
    cell = {str: '<c t="inlineStr"><is><t>{}</t></is></c>', int: "<c><v>{}</v></c>"}
    sheet = "".join(f"<row>{''.join(cell[type(each)].format(each) for each in row)}</row>" for row in rows)
    (table,) = read_unguarded(
        str(write(tmp_path, {"a.xlsx": xlsx_of(f"<sheetData>{sheet}</sheetData>")}) / "a.xlsx")
    ).tables
    assert columns_of(table)["Chapter 7"] == [20, 35]


def test_a_header_that_comes_again_cut_short_is_no_row():
    table = only_table("Who,2023,2024,2025,2026\nAnn,1,2,3,4\nWho,2023,2024,2025\nBen,5,6,7,8\n")
    assert columns_of(table)["2024"] == [2, 6]


def test_the_same_header_under_a_new_title_is_a_table_that_says_so():
    page = "{}\nItem,Cost\nOne,{}\nTwo,7\n\n"
    first, second = with_tables(page.format("Income", 90) + page.format("Spending", 30)).tables
    assert (columns_of(first)["Cost"], columns_of(second)["Cost"]) == ([90, 7], [30, 7])
    assert "a later table" in first.warnings[0] and "“Spending”" in second.warnings[0]
    for titles in (("Report", "Report"), ("Costs", "Page 2 of 2"), ("Costs in March", "Costs in April")):
        costs = columns_of(only_table(page.format(titles[0], 90) + page.format(titles[1], 30)))["Cost"]
        assert list(filter(None, costs)) == [90, 7, 30, 7]


def test_a_summary_beside_a_table_does_not_take_over_its_header():
    text = ",Budget\n,Item,Cost\n,Rent,900\n,Food,310.5\n,,,,In,Out,Left\n,Bus,40,,3000,1250.5,1749.5\n,Tea,2\n"
    assert columns_of(with_tables(text).tables[0])["Cost"] == [900, 310.5, 40, 2]


def test_the_heads_of_a_pivot_tables_groups_are_left_out():
    table = only_table("Kind,Cost\nFood,70\nTea,30\nRice,40\nHome,950\nRent,900\nGas,50\nGrand Total,1020\n")
    assert columns_of(table)["Cost"] == [30, 40, 900, 50]
    assert warnings_of(table) == ["2 rows (“Food 70”) left out as sums of those below"]
    assert only_table("Kind,Cost\nGas,50\nGas,50\nRent,900\nRent,900\n").rows == 4
    assert only_table("Day,Cost\n" + "2025-01-02,70\n2025-01-03,30\n2025-01-04,40\n" * 2).rows == 6


@pytest.mark.parametrize(
    "text",
    [
        PLAIN + "Total,1250.5\nPrinted on 4 of 12 pages,\n",
        "Share,Code,Place,Held\nBayer,BAY,Bonn,5\nTotal SA,TTE,Paris,8\nShell,SHL,Hague,9\n",
    ],
)
def test_a_row_that_is_plainly_no_total_gets_no_warning(text):
    assert warnings_of(only_table(text)) == []


def test_a_last_row_with_no_label_and_no_amount_is_only_a_blank_label():
    assert warnings_of(only_table(PLAIN + ",0\n")) == [
        "1 cell left blank will count as empty; the column ending in _filled has the value above there"
    ]


@pytest.mark.parametrize("day", ["2024年3月4日", "2024年03月04日(月)", "2024年3月4日 星期一", "2024年3月4日 10:30"])
def test_dates_in_chinese_and_japanese_are_dates(day):
    assert columns_of(only_table(f"日付,円\n{day},500\n"))["日付"] == ["2024-03-04"]


def test_rows_that_leave_out_a_repeated_label_are_no_totals():
    assert columns_of(only_table("Kind,Cost\nFood,5\n,5\n,10\nBus,3\n"))["Cost"] == [5, 5, 10, 3]


def test_a_total_is_checked_against_rows_that_only_looked_like_totals():
    table = only_table("Day,Fund,Cost\n2025-01-02,Total Bond,5\n2025-01-03,Gold,7\n2025-01-04,Oil,1\nFunds total,,13\n")
    assert (columns_of(table)["Cost"], warnings_of(table)) == ([5, 7, 1], [])


def test_spaces_part_cells_only_between_numbers_of_their_own():
    assert columns_of(only_table("x y\n1.5 20\n2.5 30\n")) == {"x": [1.5, 2.5], "y": [20, 30]}
    assert columns_of(only_table("Net pay\n1 200\n3 400\n")) == {"Net pay": [1200, 3400]}


def test_a_sound_cell_of_several_lines_survives_a_stray_quote_above_it():
    table = only_table('Note,Cost\nfirst,1\n"stray,2\nplain,3\n"two\nlines",4\n')
    assert columns_of(table)["Note"][-2:] == ["plain", "two\nlines"]


def test_a_cell_of_several_lines_keeps_the_rows_on_their_lines():
    assert only_table('Note,Cost\n"two\nlines",1\nthree,2\n').data.startswith("[[2,4]")


def test_each_dated_row_is_an_entry_and_goes_with_its_column_names():
    rows = [each for each in split_note(with_tables(SPENDING)) if "Bistro" in each.text]
    assert [each.day for each in rows] == ["2025-11-28", "2025-12-03", "2025-12-12", "2025-12-31"]
    assert {each.heading for each in rows} == {"Date, Payee, Category, Amount"}


def test_a_due_date_does_not_date_its_row_and_text_after_a_table_keeps_its_own():
    table = "| What | {} |\n|-|-|\n| Call | 2026-01-05 |\n| Pay | 2026-01-09 |\n\nAfterwards.\n"
    assert with_tables(table.format("Due"), "a.md").entries == []
    assert with_tables(table.format("On"), "a.md").entries == [(3, "2026-01-05"), (4, "2026-01-09"), (5, "")]


def test_a_column_of_passwords_is_no_part_of_the_data():
    note = with_tables("Site,Password,Changed\nshop,hunter22,2025-01-01\nbank,Tr0ub4dor,2025-02-01\n")
    assert list(columns_of(note.tables[0])) == ["Site", "Changed"] and note.entries == []


def test_rules_alone_are_no_table():
    assert with_tables("|---|\n| - |\n", "a.md").tables == []


@pytest.mark.parametrize("seed", range(4))
def test_any_jumble_of_cells_gives_columns_of_one_length(seed):
    chance = random.Random(seed)
    cells = [
        "",
        "",
        "Total",
        "yht",
        "1",
        "2",
        "3",
        "10k",
        "1A",
        "2026-01-02",
        "3 Nov",
        "25:30",
        "00:10:00",
        "€5",
        "4 (merged)",
        "a",
        "-7",
        "```",
        "1(2)",
        "9.5.",
        "²",
        "-",
    ]
    for _ in range(100):
        rows = [
            chance.choices(cells, k=chance.choice([3, 3, chance.randrange(6)])) for _ in range(chance.randint(1, 8))
        ]
        barred = [f"| {' | '.join(row)} |" for row in rows]
        barred.insert(chance.randint(0, len(rows)), "|---|")
        for name, lines in (("a.csv", map(",".join, rows)), ("a.org", barred)):
            for table in with_tables("\n".join(lines), name).tables:
                assert set(map(len, columns_of(table).values())) == {table.rows}
