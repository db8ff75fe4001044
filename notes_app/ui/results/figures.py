"""A result's cells as text: for the eye, and for a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from datetime import date
from unicodedata import category

from notes_app.core.query_result import Cell, QueryResult

_MOST_EXACT_DECIMALS = 4
_MOST_DECIMALS = 12
_NAMES_NO_AMOUNT = re.compile(r"(?:.*[ _])?(?:year|jahr|id|line|zip|code)", re.IGNORECASE)
_MONTH = re.compile(r"[12]\d{3}-(?:0[1-9]|1[0-2])")
_BY_WEEK = re.compile(r"%[WUV]")
# Where Excel parts cells at semicolons, it also starts one after a semicolon or a line break inside a text.
_FORMULA_START = re.compile(
    r'^(?=\s*[\t\r]|\s*[-=+@])|(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|["\ufeff\u200b])*[-=+@＝＋－＠])'
)


def with_unit(number: str, unit: str) -> str:
    if unit and category(unit[-1]) == "Sc":
        return f"-{unit}{number[1:]}" if number.startswith("-") else unit + number
    return number + unit if unit in ("", "%") else f"{number} {unit}"


def writer_for(name: str, unit: str, cells: Sequence[Cell]) -> Callable[[Cell], str]:
    """Gives all numbers of a column the same decimals. A year or an id gets no thousands separator."""
    numbers = {abs(cell) for cell in cells if isinstance(cell, int | float) and cell and math.isfinite(cell)}
    exact = (
        places
        for places in range(_MOST_EXACT_DECIMALS + 1)
        if all(math.isclose(round(number, places), number, rel_tol=1e-13) for number in numbers)
    )
    decimals = next(exact, None)
    if decimals is None:
        # The smallest number keeps two digits, so that it does not pass for zero.
        decimals = min(max(2, 1 - math.floor(math.log10(min(numbers)))), _MOST_DECIMALS)
    elif decimals == 1 and unit and category(unit[-1]) == "Sc":
        decimals = 2
    separator = "" if not unit and _NAMES_NO_AMOUNT.fullmatch(name) else ","

    def write(cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        return with_unit(f"{cell:z{separator}.{decimals}f}", unit)

    return write


def unit_of(result: QueryResult, column: int) -> str:
    return result.units[column] if column < len(result.units) else ""


def writer_of(result: QueryResult, column: int) -> Callable[[Cell], str]:
    return writer_for(result.columns[column], unit_of(result, column), [row[column] for row in result.rows])


def heading_of(result: QueryResult, column: int) -> str:
    name, unit = result.columns[column], unit_of(result, column)
    return name if unit in name else f"{name} ({unit})"


def month_in(result: QueryResult, label: Cell) -> date | None:
    """The third week of a year is written like its third month, so the query has to tell them apart."""
    is_month = isinstance(label, str) and _MONTH.fullmatch(label) and not _BY_WEEK.search(result.sql)
    return date.fromisoformat(f"{label}-01") if is_month else None


def row_name(result: QueryResult, row: int) -> str:
    """What the first column calls the row, as in "December 2025"."""
    label = result.rows[row][0]
    if month := month_in(result, label):
        return f"{month:%B %Y}"
    return "(empty)" if label in (None, "") else str(label).removesuffix("" if isinstance(label, str) else ".0")


def as_delimited(result: QueryResult, delimiter: str) -> str:
    """An apostrophe goes before any text that a spreadsheet would take for a formula. Numbers stay numbers."""

    def defused(cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        return _FORMULA_START.sub("'", cell.replace("\0", ""))

    text = io.StringIO()
    header = [heading_of(result, column) for column in range(len(result.columns))]
    csv.writer(text, delimiter=delimiter).writerows(map(defused, row) for row in (header, *result.rows))
    return text.getvalue()
