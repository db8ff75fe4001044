"""What a workbook's cells show. The README among the samples says which program wrote each."""

import struct

import pytest

from notes_app.formats.office.number_formats import shown_number, with_value
from notes_app.formats.parser import read_note
from tests.support.documents import SAMPLES, read, sample, wide, xlsb, xlsx, xlsx_of

ENDINGS = ["xlsx", "xls", "ods"]
FORMATS = """\
Rate | 4.75%
Zip | 02139
Hours | 37:30
Pounds | £1,200.00
Yen | ¥1,200
Owed | $(1,234.50)
Nil | $-
Thousands | 1,234,567
Scientific | 1.23E+04 (=12300)
Fraction | 1 1/2 (=1.5)
Rounded | 3 (=2.675)
Millions | 1.2M (=1234567)
Hidden | (=42)
Red | 5 (=-5)
Day | 2025-03-04
Built in day | 2025-03-04
Month | 2025-03-04
Moment | 2025-03-04 14:30:00
Clock | 2:30 PM
Weight | 72.5 kg
Phone | (617) 555-1234
Plain | 0.333333333333333
Account | 123456789012
Error | #DIV/0!
Missing | #N/A
Sum | 2,400.00
Paid | TRUE
"""
BINARY_WORKBOOK = xlsb(
    [
        [(6, 0, wide("Scullery")), (5, 1, struct.pack("<d", 0.0475)), (3, 0, b"\x07")],
        # The short numbers 2139, -12.5 in hundredths, and 1.5625 as the top of a double.
        [
            (1, 0, b""),
            (2, 2, struct.pack("<i", 2139 << 2 | 2)),
            (2, 3, struct.pack("<i", -1250 << 2 | 3)),
            (2, 4, struct.pack("<d", 1.5625)[4:]),
        ],
    ],
    codes=["0.00%", "00000", '"£"0.00', "[h]:mm"],
    merge=(0, 1, 0, 0),
)


@pytest.mark.parametrize("ending", ENDINGS)
def test_cells_read_as_their_formats_show_them(ending):
    # In its own format, LibreOffice saves a hidden number as the cell's text.
    expected = FORMATS.replace("(=42)", "42") if ending == "ods" else FORMATS
    assert sample(f"shown.{ending}").text.startswith(expected)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_merged_cell_is_in_each_of_its_rows_and_a_sheet_of_errors_has_them(ending):
    assert sample(f"shown.{ending}").text.split("\n")[-5:] == [
        "Scullery | Tiles | £300",
        "Scullery | Dimmer | £300 (merged)",
        "Scullery | Hidden tap | 20",
        "Whole house |  | 7",
        "#DIV/0!",
    ]


@pytest.mark.parametrize("ending", ENDINGS)
def test_values_come_back_from_the_child_beside_their_text(ending):
    note = read_note(str(SAMPLES / f"shown.{ending}"))
    lines = note.text.split("\n")
    values = {lines[row.line - 1]: row.values for row in note.row_numbers}
    assert values["Rate | 4.75%"] == [None, 0.0475]
    assert values["Hours | 37:30"] == [None, 1.5625]
    assert values["Scullery | Tiles | £300"] == [None, None, 300]
    assert not values.keys() & {"Scullery | Dimmer | £300 (merged)", "Day | 2025-03-04", "Error | #DIV/0!"}


@pytest.mark.parametrize(("ending", "flexitime"), [("xlsx", "-1:30"), ("xls", "-1:30"), ("ods", "22:30 (=-01:30:00)")])
def test_days_from_1904_negative_times_and_built_in_formats(ending, flexitime):
    shown = [line.split(" | ")[1] for line in sample(f"mac.{ending}").text.split("\n")]
    assert shown == ["2025-03-04", flexitime, "13:30 (=37:30:00)", "37:30", "2025-03-04", "(1,234.50)"]


def test_a_binary_workbook_has_formats_errors_and_merges(tmp_path):
    text = read(tmp_path, "a.xlsb", BINARY_WORKBOOK).text
    assert text == "Scullery | 4.75% | #DIV/0!\nScullery | 02139 | -£12.50 | 37:30"


def test_cells_need_no_addresses_and_text_takes_no_number_format(tmp_path):
    cells = """<c/><c s='1'><f>1/4</f><v>0.25</v></c><c t="str" s="1"><v>7</v></c><c t="e"><v>#REF!</v></c>"""
    sheet = f"<sheetData><row><c><v>1</v></c></row><row>{cells}</row></sheetData>"
    assert read(tmp_path, "a.xlsm", xlsx_of(sheet, [9])).text == "1\n | 25% | 7 | #REF!"


@pytest.mark.parametrize(
    ("settings", "second", "text"),
    [
        ('<calcPr fullCalcOnLoad="1"/>', 0, "(formula with no saved result) | (formula with no saved result) | 0"),
        ('<calcPr fullCalcOnLoad="1"/>', 0.5, "0 | 0.5 | 0"),
        ('<calcPr calcId="191029"/>', 0, "0 | 0 | 0"),
    ],
)
def test_zeros_that_stand_in_for_every_result_are_marked(tmp_path, settings, second, text):
    cells = f"<c><f>C1</f><v>0</v></c><c><f>C1/2</f><v>{second}</v></c><c><v>0</v></c>"
    workbook = xlsx_of(f"<sheetData><row>{cells}</row></sheetData>", settings=settings)
    assert read(tmp_path, "a.xlsx", workbook).text == text


def test_a_merge_down_the_whole_sheet_fills_only_the_rows_in_use(tmp_path):
    rows = '<row><c r="A1" t="str"><v>Shed</v></c></row><row r="3"><c r="B3"><v>5</v></c></row>'
    sheet = f'<sheetData>{rows}</sheetData><mergeCells><mergeCell ref="A1:A1048576"/></mergeCells>'
    assert read(tmp_path, "a.xlsx", xlsx_of(sheet)).text == "Shed\n\nShed | 5"


def test_a_bar_within_a_cell_does_not_part_it(tmp_path):
    assert read(tmp_path, "a.xlsx", xlsx({"A1": "oak | ash"})).text == "oak \\| ash"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (1234.565, "#,##0.00", "1,234.57"),
        (100 / 3, '"£"0.00', "£33.33"),
        (1.0847, "0.00", "1.08 (=1.0847)"),
        (0.0475, "0%", "5% (=0.0475)"),
        (4.75, "0.00\\%", "4.75%"),
        (-0.001, "0.00", "0.00 (=-0.001)"),
        (12.5, "[$-409]0.00", "12.50"),
        (1200000, '#,##0,"k"', "1,200k (=1200000)"),
        (500, '[>=1000]0.0,"K";0', "500"),
        (3, '0 "days"', "3 days"),
        (45720.75, "h:mm", "18:00 (=2025-03-04 18:00:00)"),
        (-3, "d/m/yy", "1899-12-27"),
        (3, "d/m/yy", "1900-01-03"),
        (1e9, "d/m/yy", "1000000000"),
        (0.75, "hh.mm", "18.00"),
        (0.75, 'h"."mm\\.ss', "18.00.00"),
        (74.25 / 86400, "m.ss.00", "1.14.25"),
        (86399 / 86400, "h:mm", "23:59"),
        (0.354166666, "h:mm", "8:30"),
        (2.5, "[h]", "60"),
        (60.7 / 24, "[h]", "60 (=60:42:00)"),
        (119 / 86400, "[m]", "1"),
        (1e300, "0.00", "1e+300"),
    ],
)
def test_a_format_never_hides_what_matters(value, code, shown):
    assert shown_number(value, code) == shown


@pytest.mark.parametrize("shown", ["1.234,50 €", "1 234,5", "CHF 1'234.50"])
def test_other_decimal_marks_are_not_taken_for_rounding(shown):
    assert with_value(shown, 1234.5) == shown


@pytest.mark.parametrize("query", ["1200", "1,200", "£1,200.00"])
def test_an_amount_is_found_with_or_without_its_separators(bare_app, index_of, query):
    index_of({"a.xlsx": (SAMPLES / "shown.xlsx").read_bytes(), "b.md": "Oak costs 12."}, keywords_only=True)
    assert "£1,200.00" in bare_app.search(query)[0].text


@pytest.mark.parametrize("ending", ENDINGS)
def test_marks_early_dates_times_and_merged_units(ending):
    assert sample(f"marked.{ending}").text.split("\n") == [
        "Cells | 3 x 10^6",
        "Rent | ~~900~~ 950",
        "~~Garage~~ | ~~4.75%~~",
        "Born | 1887-05-04",
        "Start | 18.00",
        "Hours | 60 (=60:42:00)",
        "Oak | No. 008871",
        "Ash | No. 008871 (merged)",
    ]


def test_a_superscript_in_a_cells_own_string(tmp_path):
    runs = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r><rPh><t>ten</t></rPh>'
    sheet = f'<sheetData><row><c r="A1" t="inlineStr"><is>{runs}</is></c></row></sheetData>'
    assert read(tmp_path, "a.xlsx", xlsx_of(sheet)).text == "10^6"


@pytest.mark.parametrize(("query", "shown"), [("6175551234", "(617) 555-1234"), ("2139", "02139"), ("0.0475", "4.75%")])
def test_a_formatted_number_is_found_by_its_value(bare_app, index_of, query, shown):
    index_of({"a.xlsx": (SAMPLES / "shown.xlsx").read_bytes()}, keywords_only=True)
    text = bare_app.search(query)[0].text
    assert shown in text
    assert query not in text.split()


def test_a_charts_amount_is_found_without_its_separators(bare_app, index_of):
    index_of({"a.pptx": (SAMPLES / "marks.pptx").read_bytes()}, keywords_only=True)
    assert "£3,400" in bare_app.search("3400")[0].text
