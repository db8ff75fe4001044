"""Adds a row to a CSV file or to a table with bars, in the style of the rows that are there, and reads it back."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from statistics import mode
from typing import Any, NamedTuple

from notes_app.core.errors import NotesError
from notes_app.core.text import fold
from notes_app.formats.cells import Value, cell_text, kind_of, spelling_of
from notes_app.formats.data_tables import add_tables
from notes_app.formats.grids import BAR, Grid, Row, csv_grid, grids_in, is_csv
from notes_app.formats.note import Column, Table
from notes_app.formats.total_rows import suspected_totals
from notes_app.notes.writing.cell_spelling import Speller
from notes_app.notes.writing.edits import as_note, spliced
from notes_app.notes.writing.merge import differences, line_differences
from notes_app.notes.writing.places import format_name

# The style is learned from the last rows, and from about this many others.
_SAMPLED_ROWS = 150
_LAST_ROWS = 20
# Two dates in falling order may be chance.
_DATES_THAT_SHOW_AN_ORDER = 3
# A spreadsheet would run a cell that starts so. A plain negative number and a dash are harmless.
_FORMULA = re.compile(r"(?!-+$|-\d+(?:[.,]\d+)?$)[-+=@＝＋－＠]")


class Added(NamedTuple):
    text: str
    # Sentences that show the row, and say what the user should hear of.
    remark: str


class _Parsed(NamedTuple):
    table: Table
    grid: Grid
    # The rows of data, and the values of each column that the file itself has.
    rows: list[Row]
    columns: dict[int, tuple[Column, list[Any]]]


def with_row(path: str, text: str, values: Mapping[str, str | float | None], which: str = "") -> Added:
    """`which` is a table's heading, or its number from 1."""
    tables = _tables(path, text)
    chosen = _chosen(tables, list(values), which)
    table, grid, rows, columns = tables[chosen]
    samples = [*rows[: -_LAST_ROWS - 1 : -1], *rows[: -_LAST_ROWS : len(rows) // _SAMPLED_ROWS + 1]]
    cells, wanted = _cells(path, tables[chosen], samples, values)

    lines = text.split("\n")
    samples = samples or [row for row in grid.rows if row.line == table.header_line]
    place = _place(tables[chosen], wanted)
    if place < len(rows):
        line = rows[place].line
    elif grid.delimiter:
        line = next((row.line for row in grid.rows if row.line > samples[0].line), len(lines) + 1)
    else:
        # A table with no rows has a rule under its header.
        line = samples[0].line + (1 if rows else 2)
    if grid.delimiter:
        written = _csv_row(cells, lines, samples, grid.delimiter)
    else:
        written = _barred_row(cells, lines[samples[0].line - 1], lines[table.first_line - 1 : table.first_line + 1])
    head = "\n".join(lines[: line - 1])
    new_text = spliced(path, head, "", f"\n{written}", text[len(head) :]) if head else f"{written}\n{text}"
    _require_read_back(tables, _tables(path, new_text), chosen, place, cells, wanted)

    remarks = [f"Line {line} would read:\n{written}"]
    of_data = {table.header_line, *(row.line for row in rows)}
    others = (row for row in grid.rows if table.first_line <= row.line <= table.last_line and row.line not in of_data)
    if any(suspected_totals([Row(row.line, list(map(cell_text, row.cells)))]) for row in others):
        remarks.append("The table's total row is not updated. Tell the user so.")
    for column in (columns[at][0] for at in cells if columns[at][0].type == "number"):
        remarks += [f"In “{column.name}”, {warning}." for warning in column.warnings]
    return Added(new_text, "\n".join(remarks))


def require_only_new_rows_edited(on_disk: str, before: str, after: str) -> None:
    """A proposed row of a CSV file may be corrected as text, but the file's own rows stay as they are."""
    grids = [csv_grid(text) for text in (on_disk, before, after)]
    kept, known, edited = (["\0".join(row.cells) for row in grid.rows] for grid in grids)
    changes = [*line_differences(on_disk, after), *differences(kept, edited)]
    if any(each.start < each.end for each in changes) or grids[2].warnings != grids[1].warnings:
        raise NotesError("In a CSV file, only the rows that you proposed can be edited, and their quotes must close")
    if max(row.count("\0") for row in edited) > max(row.count("\0") for row in known):
        raise NotesError("The row would have too many cells. Quote a cell that holds the separator")
    old, new = ({cell.strip() for row in grid.rows for cell in row.cells} for grid in grids[1:])
    if any(_FORMULA.match(cell) and (cell[0] == "=" or kind_of(cell) != "number") for cell in new - old):
        raise NotesError("A spreadsheet would run that text as a formula. Put ' before it")


def _tables(path: str, text: str) -> list[_Parsed]:
    note = as_note(path, text)
    add_tables(note, path)
    by_line = {row.line: (grid, row) for grid in grids_in(note, path) for row in grid.rows}
    tables = []
    for table in note.tables:
        lines, *values = json.loads(table.data)
        pairs = zip(table.columns, values, strict=True)
        columns = {column.position: (column, each) for column, each in pairs if column.position is not None}
        tables.append(_Parsed(table, by_line[table.first_line][0], [by_line[line][1] for line in lines], columns))
    return tables


def _chosen(tables: list[_Parsed], names: list[str], which: str) -> int:
    if not tables:
        raise NotesError("It has no table. One in a note can be started with append_to_note")
    have = [[column.name for column, _ in each.columns.values()] for each in tables]
    titles = [each.table.title for each in tables]
    meant = [at for at, title in enumerate(titles) if fold(which) in ("", str(at + 1), fold(title))]
    fitting = [at for at in meant if set(map(_key, names)) <= set(map(_key, have[at]))]
    if len(meant) == 1 and not fitting:
        unknown = next(name for name in names if _key(name) not in map(_key, have[meant[0]]))
        raise NotesError(f"It has no column “{unknown}” that can be filled. Its columns: {', '.join(have[meant[0]])}")
    if len(fitting) != 1:
        listed = "; ".join(f"{at + 1} {title} ({', '.join(have[at])})" for at, title in enumerate(titles))
        raise NotesError(f"Give the columns of one table, and its number as `table`. Its tables: {listed}")
    own = tables[fitting[0]].table
    if sum(each.table.first_line <= own.last_line and own.first_line <= each.table.last_line for each in tables) > 1:
        raise NotesError(
            "Its tables stand side by side, so a new line would cut through the other. The user must add it"
        )
    return fitting[0]


def _key(name: str) -> str:
    return fold(" ".join(name.split()))


def _cells(
    path: str, parsed: _Parsed, samples: list[Row], values: Mapping[str, str | float | None]
) -> tuple[dict[int, str], dict[int, Value]]:
    """Returns the new cells by position, and the values that those with a number or a date must read back as."""
    given = {_key(name): value for name, value in values.items() if value is not None and str(value).strip()}
    if not given or len(set(map(_key, values))) < len(values):
        raise NotesError("Give a value for at least one column, and name each column once")
    index = {row.line: at for at, row in enumerate(parsed.rows)}
    shown = {
        at: {text: each[index[row.line]] for row in samples if (text := row.cell(at).strip())}
        for at, (_, each) in parsed.columns.items()
    }
    texts = (cell_text(text) for each in shown.values() for text in each)
    spelling = spelling_of(texts, parsed.grid.usual_decimal_mark)
    numbers = [text for at, (column, _) in parsed.columns.items() if column.type == "number" for text in shown[at]]
    spellers = {at: Speller(column, shown[at], spelling, numbers) for at, (column, _) in parsed.columns.items()}
    cells = {}
    wanted: dict[int, Value] = {}
    for at, (column, _) in parsed.columns.items():
        if (value := given.get(_key(column.name))) is None:
            continue
        if not column.distinct and (
            other := next((each for each in spellers.values() if each.takes_as_date(value)), None)
        ):
            # A column's first date is spelt like those of another column.
            cells[at], wanted[at] = other.spelt(value)[0], None
        else:
            cells[at], wanted[at] = spellers[at].spelt(value)
        if is_csv(path):
            cells[at] = "'" * bool(wanted[at] is None and _FORMULA.match(cells[at])) + cells[at]
        elif format_name(path) == "Org":
            cells[at] = cells[at].replace("|", r"\vert{}").replace("\n", " ")
        else:
            cells[at] = cells[at].replace("\\|", "|").replace("\n", "<br>")
    return cells, {at: value for at, value in wanted.items() if value is not None}


def _place(parsed: _Parsed, wanted: dict[int, Value]) -> int:
    """Returns how many rows stand above the new one: all, unless the table is sorted newest first."""
    at, days = next(((at, each) for at, (column, each) in parsed.columns.items() if column.type == "date"), (-1, []))
    known = list(filter(None, days))
    if at in wanted and len(set(known)) >= _DATES_THAT_SHOW_AN_ORDER and known == sorted(known, reverse=True):
        return next((place for place, day in enumerate(days) if day and day <= wanted[at]), len(days))
    return len(parsed.rows)


def _csv_row(cells: dict[int, str], lines: list[str], samples: list[Row], delimiter: str) -> str:
    field = re.compile(rf'{re.escape(delimiter)}( *)("(?:[^"]|"")*"|[^{re.escape(delimiter)}]*)')
    needs_quotes = re.compile(rf'["\n{re.escape(delimiter)}]')
    # Whether cells are quoted without need, from the most telling likeness to the least.
    quoted: dict[object, list[bool]] = defaultdict(list)
    spaces: dict[int, list[str]] = defaultdict(list)
    for row in samples:
        record = "\n".join(lines[row.line - 1 : row.line + "".join(row.cells).count("\n")])
        for at, (cell, (space, written)) in enumerate(zip(row.cells, field.findall(delimiter + record), strict=False)):
            spaces[at].append("" if delimiter == "\t" else space)
            for likeness in () if needs_quotes.search(cell) else ((at, not cell), kind_of(cell)):
                quoted[likeness].append(written.startswith('"'))
    quotes_all = bool(quoted) and all(all(each) for likeness, each in quoted.items() if isinstance(likeness, str))
    fields = []
    for at in range(max(mode(len(row.cells) for row in samples), max(cells) + 1)):
        cell = cells.get(at, "")
        if needs_quotes.search(cell) or mode(quoted[at, not cell] or quoted[kind_of(cell)] or [quotes_all]):
            cell = '"' + cell.replace('"', '""') + '"'
        fields.append(mode(spaces[at] or spaces[at - 1] or [""]) + cell)
    return delimiter.join(fields)


def _barred_row(cells: dict[int, str], like: str, opening: list[str]) -> str:
    """`like` is another row, and `opening` the table's first two lines, of which the second is usually a rule."""
    indent = like[: len(like) - len(like.lstrip(" \t>"))]
    (others, header, rule) = (
        BAR.split(re.sub(r"^[ \t>]*\|?|(?<!\\)\|\s*$", "", line)) for line in (like, *opening, "")[:3]
    )
    is_aligned = list(map(len, others))[:-1] == list(map(len, header))[:-1] and "  " in "|".join(others + header)
    space = " " if re.search(r"\| | \|", like.strip()) else ""
    fields = []
    for at in range(max(len(header), max(cells) + 1)):
        cell = cells.get(at, "").replace("|", "\\|")
        other, dashes = ("".join(each[at : at + 1]) for each in (others, rule))
        is_right = re.fullmatch(r" *-+: *", dashes) or re.fullmatch(r"  +\S.*(?<! ) ?", other)
        field = f"{space}{cell}{space}" if at or like[len(indent)] == "|" else f"{cell}{space}"
        fields.append((field.rjust if is_right else field.ljust)(len(other) * is_aligned))
    # Without a bar at that edge, an empty cell would not count.
    start = "|" * (like[len(indent)] == "|" or 0 not in cells)
    end = "|" * (like.rstrip().endswith("|") or len(fields) - 1 not in cells)
    return f"{indent}{start}{'|'.join(fields)}{end}".rstrip()


def _require_read_back(
    before: list[_Parsed],
    after: list[_Parsed],
    chosen: int,
    place: int,
    cells: dict[int, str],
    wanted: dict[int, Value],
) -> None:
    old, new = ([[row.cells for row in each.rows] for each in tables] for tables in (before, after))
    added = new[chosen].pop(place) if len(old) == len(new) and place < len(new[chosen]) else []
    if old != new or {at: cell.strip() for at, cell in enumerate(added) if cell.strip()} != cells:
        raise NotesError(
            "The table would not read back with just this one row more. The row may look like a header or a total, "
            "or a total without a label may no longer be known as one. Fill more columns, or let the user add it"
        )
    for at, (column, values) in before[chosen].columns.items():
        now = after[chosen].columns[at][1] if at in after[chosen].columns else None
        value = now.pop(place) if now else None
        is_close = (
            isinstance(value, float) and at in wanted and math.isclose(value, float(wanted[at] or 0), rel_tol=1e-14)
        )
        if now is None or (column.type != "text" and now != values) or not (is_close or wanted.get(at, value) == value):
            raise NotesError(f"With that value, the column “{column.name}” would not read back as meant. Leave it out")
