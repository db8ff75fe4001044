"""Makes data of a note's grids: finds each table and its header, leaves out total rows, and types the columns."""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from itertools import accumulate, compress, count, groupby, pairwise, zip_longest
from typing import Any

from notes_app.core.credentials import distinctive_credentials, heads_credentials, without_credentials
from notes_app.core.text import counted, fold, well_formed
from notes_app.formats.cells import CURRENCY, Spelling, Typed, Value, cell_text, kind_of, spelling_of, typed_column
from notes_app.formats.dates import month_named
from notes_app.formats.grids import Grid, Row, grids_in
from notes_app.formats.note import CURRENCIES, LINE_COLUMN, MERGED, Column, Entry, Note, Table
from notes_app.formats.passages import day_at
from notes_app.formats.total_rows import Totals, group_heads, judge_totals, suspected_totals

# The header is looked for among so many rows, and the spelling of numbers and dates in so many.
_OPENING_ROWS = 40
_SAMPLED_ROWS = 300
# SQLite takes 2,000, and each column may get one beside it.
MAX_COLUMNS = 900
_SPARE_CELLS = 1_000_000
_LONGEST_NAME = 80
_COMMON_VALUES = 8
_LONGEST_COMMON_VALUE = 40
# Each entry is at least one passage to embed, so a table with more changes of date than this goes by months.
_MOST_ENTRIES = 20_000
_GOES_ON = "a later table has like columns, and its rows are not among these"

_YEAR = re.compile(r"(?:19|20)\d\d")
_WITH_A_UNIT = re.compile(r"\d+[^\W\d]+")
# Such a date says when something is to happen, or who someone is, and not when the row was true.
_NOT_THE_ROWS_DATE = re.compile(r"\b(?:due|deadline|until|born|dob|f[äa]llig|frist)|expir|birth|geburt", re.IGNORECASE)


def add_tables(note: Note, path: str) -> None:
    """Gives the note its tables, and makes a dated entry of each row that has a date."""
    days: dict[int, str] = {}
    for table, dated in _tables_with_days(note, path):
        note.tables.append(table)
        if dated:
            # What follows the table has the date that it would have had without it.
            days |= dated | {table.last_line + 1: day_at(note.entries, table.last_line + 1)}
    note.tables.sort(key=lambda table: table.first_line)
    if not days:
        return
    line_count = note.text.count("\n") + 1
    starts = sorted((line, day) for line, day in (dict(note.entries) | days).items() if line <= line_count)
    for length in (len("YYYY-MM-DD"), len("YYYY-MM")):
        cut = [Entry(line, day[:length]) for line, day in starts]
        runs = [next(run) for _, run in groupby(cut, lambda entry: entry.day)]
        if len(runs) <= _MOST_ENTRIES:
            note.entries = runs
            return


def _tables_with_days(note: Note, path: str) -> Iterator[tuple[Table, dict[int, str]]]:
    grids = grids_in(note, path)
    labelled = distinctive_credentials(note.text) if grids else set()
    for grid in grids:
        width = _most_columns(grid)
        if any(any(row.cells[width:]) for row in grid.rows):
            grid.warnings.append(f"only its first {width} columns are data")
        rows = [Row(row.line, list(map(cell_text, row.cells[:width])), row.numbers[:width]) for row in grid.rows]
        parts = [part for side in _side_by_side(rows) for part in _stacked(side)] if grid.is_whole else [rows]
        largest = max(parts, key=lambda part: sum(row.filled for row in part), default=None)
        alike: dict[tuple[str, ...], Table] = {}
        for part in parts:
            made = _table(grid, [row for row in part if any(row.cells)], _title(note, grid, part), labelled)
            if made is None:
                continue
            table = made[0]
            has_figures = any(column.type != "text" and not column.warnings for column in table.columns)
            is_a_list = table.rows > 2 and (len(table.columns) > 2 or not grid.is_whole)
            # The lines above a bank's export, or those of a signature in a mail, also come apart into cells.
            if grid.header_line or (grid.is_whole and part is largest) or has_figures or is_a_list:
                first = alike.setdefault(tuple(column.name for column in table.columns[1:4]), table)
                if first is not table and table.header_line:
                    table.warnings.append(f"an earlier table has like columns; this one starts at “{part[0].shown}”")
                    first.warnings.extend({_GOES_ON} - {*first.warnings})
                yield made


def _most_columns(grid: Grid) -> int:
    """Short rows are filled up, so one wide row above many short ones would cost far more than the file's size."""
    cells = sum(len(row.cells) + 1 for row in grid.rows)
    return min(MAX_COLUMNS, (_SPARE_CELLS + 10 * cells) // max(len(grid.rows), 1))


def _title(note: Note, grid: Grid, rows: list[Row]) -> str:
    if grid.is_whole:
        return grid.name
    above = bisect_right(note.headings, rows[0].line, key=lambda heading: heading.line)
    heading = note.headings[above - 1].text if above else ""
    return "" if heading == note.title else heading


def _side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """An empty column parts two tables if the right one has labels, dates or a header of its own."""
    width = max((len(row.cells) for row in rows), default=0)
    used = [any(at < len(row.cells) and row.cells[at] for row in rows) for at in range(width)]
    cuts = [0]
    for at in range(1, width):
        if used[at] and not used[at - 1] and sum(used[cuts[-1] : at]) > 1 and used[at : at + 2] == [True, True]:
            first, second = (_kinds(rows, column) for column in (at, at + 1))
            has_labels = first["number"] * 2 < first.total() and second["text"] * 2 < second.total()
            if has_labels or _has_own_header(rows[:_OPENING_ROWS], at):
                cuts.append(at)
    if len(cuts) == 1:
        yield rows
        return
    for start, end in pairwise([*cuts, width]):
        yield [Row(row.line, row.cells[start:end], row.numbers[start:end]) for row in rows]


def _has_own_header(rows: list[Row], edge: int) -> bool:
    """Whether names stand over figures right of the edge, in a gap between the rows of figures left of it."""
    left = [at for at, row in enumerate(rows) if "number" in map(kind_of, row.cells[:edge])] or [0]
    gaps = ((row, below) for row, below in pairwise(rows[left[0] : left[-1]]) if not any(row.cells[:edge]))
    return any(list(map(kind_of, row.cells)).count("text") > 1 and _has_figures([below], row) for row, below in gaps)


def _kinds(rows: list[Row], column: int) -> Counter[str]:
    return Counter(filter(None, map(kind_of, _cells_at(rows, column))))


def _stacked(rows: list[Row]) -> list[list[Row]]:
    """After an empty row, a new header or the same under a new title starts a table. The rest goes on with the last."""
    parts: list[list[Row]] = []
    # Rows of one cell are the title of what follows them, or else a footnote.
    titles: list[Row] = []
    header: list[str] = []
    for is_filled, group in groupby(rows, lambda row: any(row.cells)):
        block = list(group)
        if not is_filled:
            continue
        if all(row.filled == 1 for row in block):
            titles += block
            continue
        at, has_header = _start_of(block)
        first = block[at]
        has_header = has_header and "number" not in _kinds_in_header(first)
        if has_header and _repeats(first, header):
            # A report repeats its title, with another number or month, on each page. It may stand in the corner.
            titled = [*block[:at], Row(first.line, first.cells[:1])]
            has_header = bool(_title_words(titled) - _title_words(parts[-1][:_OPENING_ROWS]) - {"page"})
        # What stood above may have been only the account's number and the period of a statement.
        is_wider = (
            bool(parts) and len(parts[-1]) < _OPENING_ROWS and first.filled > max(row.filled for row in parts[-1])
        )
        if not parts or (has_header and (is_wider or _has_figures(block[at + 1 : at + 3], first))):
            parts.append([])
            header = first.cells
        parts[-1] += titles + block
        titles = []
    return parts or [titles]


def _title_words(rows: list[Row]) -> set[str]:
    return {word for row in rows for word in re.findall(r"[^\W\d]{3,}", fold(row.shown)) if not month_named(word)}


def _repeats(row: Row, header: list[str]) -> bool:
    """A header that comes again may be cut short, or have another date in its corner."""
    same = (cell == name != "" for cell, name in zip(row.cells, header, strict=False))
    return row.cells[2:4] == header[2:4] and (row.cells == header or sum(same) > max(2, row.filled * 0.75))


def _kinds_in_header(row: Row) -> list[str | None]:
    """A year may well name a column."""
    return ["text" if _YEAR.fullmatch(cell) else kind_of(cell) for cell in row.cells]


def _has_figures(rows: list[Row], header: Row) -> bool:
    """Whether a number or a date stands under one of the header's names."""
    kinds = _kinds_in_header(header)
    return any(
        above and kind_of(cell) not in (None, "text", above)
        for row in rows
        for above, cell in zip(kinds, row.cells, strict=False)
    )


def _start_of(rows: list[Row]) -> tuple[int, bool]:
    """Returns where the table starts under any title rows, and whether that row is a header."""
    opening = rows[:_OPENING_ROWS]
    fullest = max(opening, key=lambda row: row.filled)
    widest, corner = fullest.filled, fullest.first_filled
    # The header may leave its first cell empty, as in a table of months by years.
    sizes = [row.filled + (row.first_filled > corner and row.filled + 1 == widest) for row in opening]
    wide = [at for at, size in enumerate(sizes) if size * 2 > widest]
    names = {at: _kinds_in_header(rows[at]).count("text") + sizes[at] - rows[at].filled for at in wide}
    best = next(at for at in wide if names[at] * 4 > max(names.values()) * 3 or names[at] == max(names.values()))
    if _is_header(rows[best], rows[best + 1 : best + 6] or rows[:best]):
        return best, True
    # Dates or numbers may name the columns too, above rows that have more words than they have.
    return wide[0], wide[0] < best and _is_header(rows[wide[0]], rows[wide[0] + 1 : wide[0] + 6])


def _is_header(row: Row, below: list[Row]) -> bool:
    """A row is data if its numbers and dates stand above more of their kind, and none of its words does."""
    same = differing = 0
    for at, kind in enumerate(_kinds_in_header(row)):
        under = _kinds(below, at)
        if kind and under and under["text"] * 2 <= under.total():
            # Above bare numbers, "10k" may be a name as well as a number with a unit, and so tells nothing.
            has_own_unit = _WITH_A_UNIT.fullmatch(row.cells[at]) and not any(
                cell[-1:].isalpha() for cell in _cells_at(below, at)
            )
            same += kind != "text" and kind in under and not has_own_unit
            differing += kind not in under
    return differing >= same


def _goes_on_with_names(row: Row, below: list[Row]) -> bool:
    """A header's further row has words or units above figures, and no label or figure of its own."""
    # In a workbook, digits that are text above true numbers are a name, as in "Chapter" over "7".
    has_values = not row.numbers and any(each.numbers for each in below)
    kinds = {at: kind for at, cell in enumerate(row.cells) if (kind := kind_of(cell))}
    over_figures = [at for at in kinds if (under := _kinds(below, at))["number"] > under["text"]]
    is_labelled = min(kinds, default=0) not in over_figures
    is_words = all(kind == "text" or (kind == "number" and has_values) for kind in kinds.values())
    words = sum(kinds[at] == "text" for at in over_figures)
    return is_words and not is_labelled and (words > 1 or words == len(kinds) == 1)


def _with_group_names(header: list[str], above: list[str]) -> list[str]:
    """Tells namesakes apart by the cells that span them in the row above, as in "Home W" and "Away W"."""
    groups: Iterator[str] = accumulate([*above, *[""] * len(header)], lambda left, cell: cell or left)
    uses = Counter(filter(None, header))
    return [f"{group} {name}".strip() if uses[name] > 1 else name for group, name in zip(groups, header, strict=False)]


def _table(grid: Grid, rows: list[Row], title: str, credentials: set[str]) -> tuple[Table, dict[int, str]] | None:
    """Returns the table, and the date of each of its rows by line."""
    if not rows:
        return None
    at = next((at for at, row in enumerate(rows) if row.line == grid.header_line), None)
    # In Org, the first rule may also be the one between the rows and their total.
    if at and any("number" in _kinds_in_header(row) for row in rows[: at + 1]):
        at = None
    is_marked = at is not None
    at, has_header = _start_of(rows) if at is None else (at, True)
    names = header = rows[at].cells if has_header else []
    body = [row for row in rows[at + has_header :] if not _repeats(row, header)]
    if at and rows[at - 1].filled > 1:
        header = _with_group_names(header, rows[at - 1].cells)
    while header and not is_marked and body and _goes_on_with_names(body[0], body[1:9]):
        header = [" ".join(parts).strip() for parts in zip_longest(header, body.pop(0).cells, fillvalue="")]
    body = _without_captions(body)
    if not body and not grid.header_line and not grid.delimiter:
        return None
    sample = (cell for row in body[:: len(body) // _SAMPLED_ROWS + 1] for cell in row.cells)
    spelling = spelling_of(sample, grid.usual_decimal_mark)
    data, typed, totals = _without_totals(header, body, spelling)
    warnings = grid.warnings + totals.warnings
    if is_marked and "number" in _kinds_in_header(rows[at]) and not _is_header(rows[at], data[:5]):
        warnings.append(f"the header (“{rows[at].shown}”) looks like a row, and is not counted")
    # Words that come again are the title of each printed page.
    gaps = zip(data, data[1:], data[2:], strict=False) if grid.is_whole and not totals.lines else ()
    captions = [row.shown for up, row, down in gaps if row.line > up.line + 1 and row.filled == 1 < down.filled]
    if captions and captions.count(captions[0]) == 1 and any(column.type == "number" for column in typed):
        warnings.append(f"the rows under “{captions[0]}” may be a table of their own")
    if grid.delimiter and header and (ragged := sum(any(row.cells[len(header) :]) for row in data)):
        warnings.append(f"{counted(ragged, 'row')} with more cells than the header may have them in the wrong columns")
    # A query could spell out a password in pieces, past the placeholders. So such a column is no part of the data.
    secret = {at for at, name in enumerate(names) if heads_credentials(name, _cells_at(data, at))}
    for column in typed:
        if column.type == "text":
            column.values = without_credentials(column.values, credentials)
    last_of_numbers = max((at for at, column in enumerate(typed) if column.type == "number"), default=0)
    for position, column in enumerate(typed):
        _fill_down(column, position, data, has_numbers_after=position < last_of_numbers)
    columns, values = _columns(header, typed, secret)
    lines = [row.line for row in data]
    table = Table(
        title=well_formed(title),
        header_line=rows[at].line if has_header else 0,
        first_line=rows[at].line,
        last_line=rows[-1].line,
        rows=len(lines),
        columns=columns,
        warnings=warnings,
        data=json.dumps([lines, *values], separators=(",", ":")),
    )
    # An entry would part a password from the header by which it is known.
    return (table, {} if secret else _days(columns, values, lines)) if columns else None


def _without_totals(header: list[str], body: list[Row], spelling: Spelling) -> tuple[list[Row], list[Typed], Totals]:
    def without(lines: Container[int]) -> tuple[list[Row], list[Typed]]:
        data = [row for row in body if row.line not in lines]
        return data, _typed(header, data, spelling)

    suspects = suspected_totals(body)
    data, typed = without(suspects)
    totals = judge_totals(body, suspects, typed, spelling)
    if totals.cleared:
        # The sums that the other suspects were held against lacked these rows.
        suspects = {line: label for line, label in suspects.items() if line not in totals.cleared}
        data, typed = without(suspects)
        totals = judge_totals(body, suspects, typed, spelling)
    if len(totals.lines) < len(suspects):
        data, typed = without(totals.lines)
    if heads := {data[at].line: data[at].shown for at in group_heads(typed)}:
        data, typed, totals = _without_totals(header, [row for row in body if row.line not in heads], spelling)
        totals.warnings.append(f"{counted(len(heads), 'row')} (“{heads[min(heads)]}”) left out as sums of those below")
        return data, typed, totals
    for position, warning in totals.mismatches.items():
        typed[position].warnings.append(warning)
    return data, typed, totals


def _fill_down(column: Typed, position: int, rows: list[Row], *, has_numbers_after: bool) -> None:
    """A cell that is merged or left empty may mean the same as the one above. If in doubt, both readings are kept."""
    if None not in column.values or column.values[0] is None:
        return
    texts = [row.cell(position) for row in rows]
    gaps = [text.endswith(MERGED) and value is None for text, value in zip(texts, column.values, strict=True)]
    is_merged = any(gaps)
    if not is_merged:
        if not has_numbers_after or not _may_label_groups(column, position, texts):
            return
        gaps = [not text for text in texts]
    filled = column.values.copy()
    for at in compress(count(), gaps):
        filled[at] = filled[at - 1]
    if is_merged and position == 0 and all(_YEAR.fullmatch(text.removesuffix(MERGED)) for text in filter(None, texts)):
        column.values = filled
    elif any(gaps):
        column.beside["filled"] = Typed(column.type, filled, column.unit)
        cells = f"{counted(sum(gaps), 'cell')} {'merged with the one above' if is_merged else 'left blank'}"
        column.warnings.append(f"{cells} will count as empty; the column ending in _filled has the value above there")


def _may_label_groups(column: Typed, position: int, texts: list[str]) -> bool:
    """Such labels lead their rows. Whoever writes one only once for its group never writes it twice in a row."""
    leads = position == 0 and not column.unit if column.type == "number" else position < 2
    return leads and all(above != text for above, text in pairwise(filter(None, texts)))


def _cells_at(rows: list[Row], column: int) -> Iterator[str]:
    return (row.cells[column] for row in rows[:_SAMPLED_ROWS] if column < len(row.cells))


def _without_captions(rows: list[Row]) -> list[Row]:
    """In a column of dates or numbers, words that stand alone in their row head a section or are a footnote."""
    first = min((row.first_filled for row in rows[:_OPENING_ROWS]), default=0)
    full = [row for row in rows[:_SAMPLED_ROWS] if row.filled > 1]
    kinds = _kinds(full, first)
    if kinds["text"] * 2 >= kinds.total():
        return rows
    return [row for row in rows if row.filled > 1 or kind_of(row.cell(first)) != "text"]


def _typed(header: list[str], rows: list[Row], spelling: Spelling) -> list[Typed]:
    texts = list(zip_longest(*(row.cells for row in rows), fillvalue=""))
    exact = list(zip_longest(*(row.numbers for row in rows)))
    columns = zip_longest(header, texts, exact)
    return [
        typed_column(name or "", cells or [""] * len(rows), spelling, known or ()) for name, cells, known in columns
    ]


def _columns(header: list[str], typed: list[Typed], secret: set[int]) -> tuple[list[Column], list[list[Value]]]:
    columns: list[Column] = []
    values = []
    taken = {LINE_COLUMN}

    def add(name: str, position: int | None, each: Typed) -> None:
        name = " ".join(re.sub(r'["`\0]', "", well_formed(name)).split())[:_LONGEST_NAME]
        name = next(free for copy in count(1) if fold(free := f"{name}_{copy}" if copy > 1 else name) not in taken)
        taken.add(fold(name))
        columns.append(_described(name, position, each))
        values.append(each.values)

    for position, each in enumerate(typed):
        name = "".join(header[position : position + 1])
        if position in secret:
            continue
        if name or any(value is not None for value in each.values):
            add(name or f"column_{position + 1}", position, each)
            own = columns[-1].name
            for ending, other in each.beside.items():
                add(f"{own}_{ending}", None, other)
    return columns, values


def _described(name: str, position: int | None, typed: Typed) -> Column:
    counts: Counter[Any] = Counter(typed.values)
    counts.pop(None, None)
    if typed.type != "text":
        return Column(name, typed.type, position, typed.unit, [min(counts), max(counts)], len(counts), typed.warnings)
    common = [str(value) for value, _ in counts.most_common(_COMMON_VALUES) if len(str(value)) <= _LONGEST_COMMON_VALUE]
    is_currencies = len(counts) > 1 and all(CURRENCY.fullmatch(str(value)) for value in counts)
    return Column(name, "text", position, CURRENCIES if is_currencies else "", [*common], len(counts), typed.warnings)


def _days(columns: list[Column], values: list[list[Value]], lines: list[int]) -> dict[int, str]:
    for column, days in zip(columns, values, strict=True):
        if column.type == "date" and not _NOT_THE_ROWS_DATE.search(column.name):
            length = len("YYYY-MM" if column.unit == "month" else "YYYY-MM-DD")
            return {line: str(day or "")[:length] for line, day in zip(lines, days, strict=True)}
    return {}
