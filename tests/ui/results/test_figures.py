import csv
import io

import pytest

from notes_app.core.query_result import QueryResult
from notes_app.ui.results.figures import as_delimited, row_name, writer_for


@pytest.mark.parametrize(
    ("name", "unit", "cells", "written"),
    [
        ("spent", "€", [1200.5, -3, None], ["€1,200.50", "-€3.00", ""]),
        ("weight", "kg", [71, 70.25], ["71.00 kg", "70.25 kg"]),
        ("share", "%", [100 / 3], ["33.33%"]),
        ("year", "", [2025], ["2025"]),
        ("count", "", [2025, "many"], ["2,025", "many"]),
        ("rate", "", [0.0000123456], ["0.000012"]),
    ],
)
def test_a_column_is_written_one_way(name, unit, cells, written):
    assert list(map(writer_for(name, unit, cells), cells)) == written


@pytest.mark.parametrize("delimiter", [",", "\t"])
@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t1", "\r1", "  =1", "\xa0=1", '"=1"', "\n=1"])
def test_no_text_can_become_a_formula(text, delimiter):
    written = as_delimited(QueryResult("", (text, "n"), ((text, -4.5),)), delimiter)
    header, row = csv.reader(io.StringIO(written, newline=""), delimiter=delimiter)
    assert header[0][0] == row[0][0] == "'" and row[1] == "-4.5"


def test_nor_can_it_where_excel_parts_cells_at_semicolons():
    assert as_delimited(QueryResult("", ("a",), (("x;=1",), ("a - b",))), ",") == "a\r\nx;'=1\r\na - b\r\n"


def test_a_week_is_not_called_a_month():
    assert row_name(QueryResult("strftime('%Y-%m')", ("a",), (("2025-03",),)), 0) == "March 2025"
    assert row_name(QueryResult("strftime('%Y-%W')", ("a",), (("2025-03",),)), 0) == "2025-03"
