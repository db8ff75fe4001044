"""Counts how many numeric columns of other people's tables sum exactly, and whether each miss has a warning.

    python -m tests.benchmarks.tables FOLDER [--half 1]

FOLDER holds files/ and labels.jsonl. A label gives a column's `file`, its `sheet` if it has one, the `line` of one
of its rows (in a sheet, the row's number, or 0 for the largest table), its `position` from 0 at the first column in
use, its true `sum`, whether it is `clean` (numbers only), and the `half` that its file is in.
"""

import argparse
import json
import math
from collections import Counter
from functools import cache
from pathlib import Path

from notes_app.formats.parser import read_unguarded

OUTCOMES = ("exact", "exact, with a needless warning", "missed, with a warning", "missed in silence")


@cache
def note_at(path):
    return read_unguarded(str(path))


def sum_and_warnings(folder, label):
    """The sum is None if the column was not found, or not as numbers."""
    try:
        note = note_at(folder / "files" / label["file"])
    except Exception as error:
        # The app names a file that it could not read.
        return None, [repr(error)]
    line = label["line"]
    tables = note.tables
    if label["sheet"]:
        tables = [table for table in tables if table.title == label["sheet"]]
        page = next(page for page in note.page_names if page.name == f"sheet {label['sheet']}")
        line = line and line + page.first_row_line - 1
    tables = [table for table in tables if not line or table.first_line <= line <= table.last_line]
    for table in sorted(tables, key=lambda each: -each.rows):
        for column, values in zip(table.columns, json.loads(table.data)[1:], strict=True):
            if column.position == label["position"]:
                total = math.fsum(filter(None, values)) if column.type == "number" else None
                return total, table.warnings + column.warnings
    return None, [warning for table in tables for warning in table.warnings]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", type=int, choices=(1, 2))
    options = parser.parse_args()
    labels = map(json.loads, (options.folder / "labels.jsonl").read_text(encoding="utf-8").splitlines())
    labels = [label for label in labels if options.half in (None, label["half"])]
    counts = Counter()
    for label in labels:
        total, warnings = sum_and_warnings(options.folder, label)
        if total is not None and math.isclose(total, label["sum"], rel_tol=1e-12, abs_tol=1e-9):
            outcome = OUTCOMES[1] if warnings and label["clean"] else OUTCOMES[0]
        else:
            outcome = OUTCOMES[2] if warnings else OUTCOMES[3]
        counts[outcome] += 1
        if outcome != OUTCOMES[0]:
            place = f"{label['file']}:{label['line']} column {label['position']}"
            print(f"{place}: {outcome}: {total} for {label['sum']} {warnings}")
    print(f"\n{len(labels)} columns in {len({label['file'] for label in labels})} files")
    for outcome in OUTCOMES:
        print(f"{counts[outcome]:5} {outcome}")


if __name__ == "__main__":
    main()
