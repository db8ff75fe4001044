"""Counts how many numeric columns of other people's tables sum exactly, and whether each miss has a warning.

    python -m tests.benchmarks.tables FOLDER [--half 1]

FOLDER holds files/ and labels.jsonl. A label gives a column's `file`, its `sheet` or else the `line` of one of its
rows, its `position` from 0, its true `sum`, whether it is `clean` (numbers only), and the `half` that its file is in.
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
def tables_in(path):
    return read_unguarded(str(path)).tables


def sum_and_warnings(folder, label):
    """The sum is None if the column was not found, or not as numbers."""
    tables = [
        table
        for table in tables_in(folder / "files" / label["file"])
        if (table.title == label["sheet"] if label["sheet"] else table.first_line <= label["line"] <= table.last_line)
    ]
    if not tables:
        return None, []
    table = max(tables, key=lambda each: each.rows)
    for column, values in zip(table.columns, json.loads(table.data)[1:], strict=True):
        if column.position == label["position"]:
            total = math.fsum(filter(None, values)) if column.type == "number" else None
            return total, table.warnings + column.warnings
    return None, table.warnings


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
            print(f"{label['file']} column {label['position']}: {outcome}: {total} for {label['sum']} {warnings}")
    print(f"\n{len(labels)} columns in {len({label['file'] for label in labels})} files")
    for outcome in OUTCOMES:
        print(f"{counts[outcome]:5} {outcome}")


if __name__ == "__main__":
    main()
