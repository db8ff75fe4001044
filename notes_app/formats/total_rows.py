"""Tells a table's total rows from its data, by their words and by whether they are the sum of other rows."""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import accumulate

from notes_app.core.text import counted
from notes_app.formats.cells import Spelling, Typed, kind_of, typed_column
from notes_app.formats.grids import Row

_SUM_WORDS = (
    r"(?:grand |sub[- ]?|sous-)?tota(?:ls?|les?|ux|al|lt)|sum|summ[ae]|suma|somme|(?:zwischen|gesamt|end)summe|gesamt"
    r"|insgesamt|razem|итого|всего|[合小総总]计|[合小総總]計"
)
_OTHER_SUMMARIES = r"average|avg|mean|median|durchschnitt|moyenne|promedio|среднее|平均"
_SUM_LABEL = re.compile(rf"\W*(?:{_SUM_WORDS})\W*", re.IGNORECASE)
_SUMMARY_LABEL = re.compile(rf"\W*(?:{_SUM_WORDS}|{_OTHER_SUMMARIES})\W*(?:\(.*\))?", re.IGNORECASE)
_BALANCE = re.compile(r"^(?:opening |closing |ending |starting |beginning )?balance\b|^net\b|saldo\b", re.IGNORECASE)
_SUMMARY_WORD = re.compile(rf"\b(?:{_SUM_WORDS}|{_OTHER_SUMMARIES})\b|{_BALANCE.pattern}", re.IGNORECASE)
_LONGEST_LABEL = 60
# A column that is filled in this share of the rows is expected in every row of data.
_USUALLY_FILLED = 0.9
# A workbook may add up rounded figures, or round the sum.
_TOLERANCE = 0.00501


@dataclass
class Totals:
    lines: set[int] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    # By column, a warning that the file's own total is not the sum of the rows.
    mismatches: dict[int, str] = field(default_factory=dict)


def suspected_totals(rows: list[Row]) -> dict[int, str]:
    """Maps the line of each row that may be a total to its label. The last row is always suspected."""
    texts = {cell for row in rows for cell in row.cells if not cell[-3:].isdigit() or cell[0].isalpha()}
    labels = {text for text in texts if len(text) <= _LONGEST_LABEL and _SUMMARY_WORD.search(text)}
    suspects = {
        row.line: next(filter(labels.__contains__, row.cells)) for row in rows if not labels.isdisjoint(row.cells)
    }
    if len(rows) > 2 and all(kind_of(cell) in (None, "number") for cell in rows[-1].cells):
        suspects.setdefault(rows[-1].line, "")
    return suspects


def judge_totals(rows: list[Row], suspects: dict[int, str], typed: list[Typed], spelling: Spelling) -> Totals:
    """`typed` are the columns of the rows that are not suspected."""
    totals = Totals()
    sums = {
        at: [0.0, *accumulate(value if isinstance(value, float | int) else 0 for value in column.values)]
        for at, column in enumerate(typed)
        if column.type == "number" and suspects
    }
    if not sums:
        return totals
    lines = [row.line for row in rows if row.line not in suspects]
    expected = [
        at
        for at, column in enumerate(typed)
        if column.type != "number" and column.values.count(None) <= len(lines) * (1 - _USUALLY_FILLED)
    ]
    suspected = [row for row in rows if row.line in suspects]
    places = [0, *(bisect_left(lines, row.line) for row in suspected), len(lines)]
    doubts: dict[bool, list[str]] = {True: [], False: []}
    for row, before, place, after in zip(suspected, places, places[1:], places[2:], strict=False):
        label = suspects[row.line]
        figures = {at: value for at in sums if (value := _figure(row, at, spelling))}
        # A total stands under or over its section, or under or over the whole table.
        spans = [
            (start, end) for start, end in ((before, place), (place, after), (0, place), (0, len(lines))) if end > start
        ]
        adds_up = [
            any(math.isclose(sums[at][end] - sums[at][start], value, abs_tol=_TOLERANCE) for start, end in spans)
            for at, value in figures.items()
        ]
        cells = [*row.cells, *[""] * len(typed)]
        is_dated = any(typed[at].type == "date" and kind_of(cells[at]) == "date" for at in expected)
        lacks_details = any(not cells[at] or (typed[at].type == "date" and not is_dated) for at in expected)
        is_plain = bool(_SUMMARY_LABEL.fullmatch(label)) and (lacks_details or len(expected) < 2)
        if not label:
            is_total = is_certain = lacks_details and any(adds_up)
            if not is_total and (lacks_details or (adds_up and all(adds_up) and len(lines) > 2)):
                doubts[False].append(" ".join(filter(None, row.cells))[:_LONGEST_LABEL])
        else:
            is_certain = is_plain or (any(adds_up) and (lacks_details or not is_dated or place == len(lines)))
            is_total = is_certain or (lacks_details and not is_dated)
            # A payment to a firm named Total is data, and needs no warning.
            is_a_payment = is_dated and not any(adds_up) and not _BALANCE.search(label)
            if figures and not is_certain and not is_a_payment:
                doubts[is_total].append(label)
        if is_total:
            totals.lines.add(row.line)
        if is_total and len(suspected) == 1 and _SUM_LABEL.fullmatch(label):
            for (at, value), is_right in zip(figures.items(), adds_up, strict=True):
                if not is_right:
                    totals.mismatches[at] = (
                        f"the file's own total is {value:.12g}, but its rows come to {sums[at][-1]:.12g}"
                    )
    for is_left_out, labels in doubts.items():
        if labels:
            outcome = (
                "left out as a total, though not the sum of other rows"
                if is_left_out
                else "counted, but may be a total"
            )
            totals.warnings.append(f"{counted(len(labels), 'row')} (“{labels[0]}”) {outcome}")
    return totals


def _figure(row: Row, at: int, spelling: Spelling) -> float | None:
    (value,) = typed_column("", row.cells[at : at + 1] or [""], spelling, row.numbers[at : at + 1]).values
    return value if isinstance(value, float | int) else None
