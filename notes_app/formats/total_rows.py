"""Tells a table's total rows from its data, by their words and by whether they are the sum of other rows."""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

from notes_app.core.text import counted
from notes_app.formats.cells import Spelling, Typed, kind_of, typed_column
from notes_app.formats.dates import find_day
from notes_app.formats.grids import Row

_SUM_WORDS = (
    r"(?:grand |sub[- ]?|sous-)?tota(?:ls?|les?|ux|al|lt)|sum|summ[ae]|suma|somme|(?:zwischen|gesamt|end)summe|gesamt"
    r"|insgesamt|razem|итого|всего|[合小総总]计|[合小総總]計"
)
_OTHER_SUMMARIES = r"average|avg|mean|median|durchschnitt|moyenne|promedio|среднее|平均"
_SUM_LABEL = re.compile(rf"\W*(?:{_SUM_WORDS})\W*", re.IGNORECASE)
_SUMMARY_LABEL = re.compile(rf"\W*(?:{_SUM_WORDS}|{_OTHER_SUMMARIES})\W*(?:\(.*\))?", re.IGNORECASE)
_BALANCE = re.compile(
    r"^(?:opening |closing |ending |starting |beginning )?balance\b|^net\b|saldo\b"
    r"|^(?:remaining|left ?over|difference|surplus)\W*$",
    re.IGNORECASE,
)
# Chinese and Japanese put no space before the word.
_SUMMARY_WORD = re.compile(rf"\b(?:{_SUM_WORDS}|{_OTHER_SUMMARIES})\b|[合小総总][计計]\b|{_BALANCE.pattern}", re.I)
_LONGEST_LABEL = 60
# A column that is filled in this share of the rows is expected in every row of data.
_USUALLY_FILLED = 0.9
# A workbook may add up rounded figures, or round the sum.
_TOLERANCE = 0.00501
# Statistics round each row by itself.
_ROUNDING = 0.0005
# Numbers up to this one often add up by chance.
_SMALL_COUNT = 10
_LEFT_OUT = "left out as a total, though not the sum of other rows"
_COUNTED = "counted, but may be a total"
_UNDER = "counted, though under the total"
_SHARED = "left out as a total, but may also hold a row of a table beside it"


@dataclass
class Totals:
    lines: set[int] = field(default_factory=set)
    # The lines of suspected rows that are data beyond doubt.
    cleared: set[int] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    # By column, a warning that the file's own total is not the sum of the rows.
    mismatches: dict[int, str] = field(default_factory=dict)


def suspected_totals(rows: list[Row]) -> dict[int, str]:
    """Maps the line of each row that may be a total to its label, which is "" for a row of bare numbers."""
    texts = {cell for row in rows for cell in row.cells if not cell[-1:].isdigit() or cell[0].isalpha()}
    labels = {text for text in texts if len(text) <= _LONGEST_LABEL and _SUMMARY_WORD.search(text)}
    suspects = {
        row.line: next(filter(labels.__contains__, row.cells)) for row in rows if not labels.isdisjoint(row.cells)
    }
    for first, second, row in zip(rows, rows[1:], rows[2:], strict=False):
        # Rows that leave out a repeated label are bare too, but they come in runs.
        ends_a_section = not row.cells[0] and row.filled < min(first.filled, second.filled)
        if (ends_a_section or row is rows[-1]) and _is_bare(row):
            suspects.setdefault(row.line, "")
    if len(rows) - 1 in _named_in_words(rows) and _is_bare(Row(0, rows[-1].cells[1:])):
        suspects.setdefault(rows[-1].line, "")
    return suspects


def _named_in_words(rows: list[Row]) -> list[int]:
    """A total may be in any language. It still has words where the other rows start with a date or a number."""
    starts = [row.cell(0)[:1] for row in rows]
    in_words = [at for at, start in enumerate(starts) if start and not start.isdigit()]
    if len(in_words) > min(2, sum(map(str.isdigit, starts)) // 2):
        return []
    return [at for at in in_words if not 1 < at < len(rows) - 2]


def _is_bare(row: Row) -> bool:
    return all(kind_of(cell) in (None, "number") for cell in row.cells)


def judge_totals(rows: list[Row], suspects: dict[int, str], typed: list[Typed], spelling: Spelling) -> Totals:
    """`typed` are the columns of the rows that are not suspected."""
    totals = Totals()
    sums = {
        at: [0.0, *accumulate(value if isinstance(value, float | int) else 0 for value in column.values)]
        for at, column in enumerate(typed)
        if column.type == "number"
    }
    if not sums:
        return totals
    data = [row for row in rows if row.line not in suspects]
    lines = [row.line for row in data]
    expected = [
        at
        for at, column in enumerate(typed)
        if column.type != "number" and column.values.count(None) <= len(lines) * (1 - _USUALLY_FILLED)
    ]
    dated = [at for at, column in enumerate(typed) if column.type == "date"]
    suspected = [row for row in rows if row.line in suspects]
    places = [0, *(bisect_left(lines, row.line) for row in suspected), len(lines)]
    doubts: dict[str, list[str]] = {_LEFT_OUT: [], _COUNTED: [], _UNDER: [], _SHARED: []}
    follows_a_total = False
    for row, before, place, after in zip(suspected, places, places[1:], places[2:], strict=False):
        label = suspects[row.line]
        is_last = place == len(lines)
        figures = {at: value for at in sums if (value := _figure(row, at, spelling))}
        # A total stands under or over its section, or under or over the whole table.
        spans = (
            [(before, place), (place, after), (0, place), (0, len(lines))] if label or is_last else [(before, place)]
        )
        if is_last and _SUM_LABEL.match(label):
            # "Total expenses" may cover only the last rows, under the income.
            tails = ((start, place) for start in range(before + 1, place - 1))
            spans += [span for span in tails if all(_is_sum(figures[at], sums[at], span) for at in figures)][:1]
        adds_up = [any(_is_sum(value, sums[at], span) for span in spans) for at, value in figures.items()]
        cells = [*row.cells, *[""] * len(typed)]
        is_dated = any(kind_of(cells[at]) == "date" or find_day(cells[at]) for at in dated)
        lacks_details = any(not cells[at] or (at in dated and not is_dated) for at in expected)
        # A label in a first column of numbers stands where the row's own number would.
        lacks_details |= bool(label) and 0 in sums and cells[0] == label
        if not label:
            is_total = lacks_details and any(adds_up)
            is_likely = lacks_details or (set(adds_up) == {True} and len(lines) > 2)
            is_doubtful = bool(figures) and not is_total and is_last and is_likely
        else:
            is_plain = bool(_SUMMARY_LABEL.fullmatch(label)) and (lacks_details or len(expected) < 2)
            is_what_remains = follows_a_total and before == place and not is_dated and bool(_BALANCE.search(label))
            is_certain = is_plain or is_what_remains or (any(adds_up) and (lacks_details or not is_dated or is_last))
            is_total = is_certain or (lacks_details and not is_dated)
            # A payment to a firm named Total is data, and needs no warning. Nor does "Coal (world average)".
            is_named = len(expected) > 2 and not (lacks_details or is_last or _SUMMARY_LABEL.fullmatch(label))
            is_a_payment = (is_dated or is_named) and not any(adds_up) and not _BALANCE.search(label)
            is_a_remark = not is_total and not _SUMMARY_WORD.search(label.partition("(")[0])
            is_doubtful = bool(figures) and not (is_certain or is_a_payment or is_a_remark)
        if is_doubtful:
            doubts[_LEFT_OUT if is_total else _COUNTED].append(label or row.shown)
        elif not is_total:
            totals.cleared.add(row.line)
        follows_a_total = is_total
        if not is_total:
            continue
        totals.lines.add(row.line)
        if label and row is suspected[-1] and place and not dated and "sub" not in label.lower():
            under = (at for at in range(place, len(data)) if any(typed[column].values[at] for column in sums))
            doubts[_UNDER] = [data[at].shown for at in under]
        # A balance sheet has a second label and its figures in the same row.
        words = [at for at in range(max(sums)) if cells[at][:1].isalpha() and cells[at] not in typed[at].values]
        is_shared = words and words[0] < min(sums) < words[-1] and cells[words[-1]] != cells[words[0]]
        if is_shared and not all(adds_up) and words[-1] not in sums:
            doubts[_SHARED].append(label)
        if len(suspected) == 1 and _SUM_LABEL.fullmatch(label):
            for (at, value), is_right in zip(figures.items(), adds_up, strict=True):
                if not is_right:
                    totals.mismatches[at] = (
                        f"the file's own total is {value:.12g}, but its rows come to {sums[at][-1]:.12g}"
                    )
    unnamed = set(_unnamed_totals(list(sums.values()), len(data)))
    unnamed |= {at for at in _named_in_words(data) for column in sums if _is_largest(typed[column].values, at)}
    doubts[_COUNTED] += [data[at].shown for at in sorted(unnamed)]
    for outcome, labels in doubts.items():
        if labels:
            totals.warnings.append(f"{counted(len(labels), 'row')} (“{labels[0]}”) {outcome}")
    return totals


def group_heads(typed: list[Typed]) -> list[int]:
    """Finds the rows that are each the sum of those under it, as in a pivot table, if such groups fill the table."""
    # Rows that each have a date are payments, even if one pays for the next few.
    is_dated = any(column.type == "date" and None not in column.values for column in typed)
    for column in (column for column in typed if column.type == "number" and not is_dated):
        heads: list[int] = []
        rest = 0.0
        for at, value in enumerate(column.values):
            if value and isinstance(value, float | int):
                is_head = abs(rest) <= _TOLERANCE
                heads += [at] * is_head
                rest = value if is_head else rest - value
                if is_head and abs(value) <= _SMALL_COUNT:
                    break
        else:
            # Pairs alone would be payments that repeat.
            if abs(rest) <= _TOLERANCE and 1 < len(heads) <= sum(map(bool, column.values)) / 3:
                return heads
    return []


def _is_sum(value: float, sums: list[float], span: tuple[int, int]) -> bool:
    start, end = span
    return end > start and math.isclose(sums[end] - sums[start], value, abs_tol=_TOLERANCE)


def _unnamed_totals(columns: list[list[float]], count: int) -> list[int]:
    """Finds a first, second or last row that is the sum of the rest under any name, as a country is of its regions."""
    spans = {0: (1, count), 1: (2, count), count - 1: (0, count - 1)}
    return [
        at
        for at, (start, end) in spans.items()
        if end - start > 2
        and any(
            abs(value := sums[at + 1] - sums[at]) > _SMALL_COUNT
            and math.isclose(sums[end] - sums[start], value, rel_tol=_ROUNDING)
            # One other row of that size is a repeat, such as a deposit among empty cells.
            and not any(math.isclose(to - from_, value, rel_tol=0.01) for from_, to in pairwise(sums[start : end + 1]))
            for sums in columns
        )
    ]


def _is_largest(values: list[Any], at: int) -> bool:
    return abs(values[at] or 0) == max(abs(value or 0) for value in values) > 0


def _figure(row: Row, at: int, spelling: Spelling) -> float | None:
    (value,) = typed_column("", [row.cell(at)], spelling, row.numbers[at : at + 1]).values
    return value if isinstance(value, float | int) else None
