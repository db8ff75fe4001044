"""Excel's and OpenDocument's workbooks. Each sheet is a page, with a line for each of its rows."""

from collections import defaultdict
from datetime import datetime, time
from itertools import islice
from typing import TYPE_CHECKING

from notes_app.notes.note import Note, Unreadable
from notes_app.notes.readers.archives import check_if_archive
from notes_app.notes.readers.builder import NoteBuilder, one_line
from notes_app.notes.readers.cell_comments import cell_comments

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# The column names are looked for in so many of the first rows that hold anything.
_OPENING_ROWS = 12
# Excel shows no more, and what lies beyond is the noise of binary fractions.
_SIGNIFICANT_DIGITS = 15


def read_spreadsheet(location: str) -> Note:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

    check_if_archive(location, "spreadsheet")
    builder = NoteBuilder()
    try:
        # Given a file and not a path, it goes by the content and not the ending.
        with open(location, "rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            comments = cell_comments(location)
            for sheet in workbook.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet:
                    rows = _rows(workbook.get_sheet_by_name(sheet.name))
                    _add_sheet(builder, sheet.name, rows, comments.get(sheet.name, []))
    except PasswordError:
        raise Unreadable("an encrypted spreadsheet") from None
    except CalamineError as error:
        # calamine holds every cell between a sheet's corners, filled or not, and has no class for this error.
        if "limit exceeded" in str(error):
            raise Unreadable("a sheet spans more than the limit of 100 million cells") from None
        raise Unreadable("a damaged or encrypted spreadsheet, or another kind of file under that name") from None
    return builder.finish_with_text("a spreadsheet")


def _rows(sheet: "CalamineSheet") -> dict[int, list[str]]:
    """Those that hold anything, by their numbers, without the empty cells at their ends."""
    if sheet.start is None:
        return {}
    rows = {}
    for number, values in enumerate(sheet.to_python(skip_empty_area=True), sheet.start[0] + 1):
        if values.count("") < len(values):
            while values[-1] == "":
                values.pop()
            rows[number] = [_cell_text(value) for value in values]
    return rows


def _cell_text(value: object) -> str:
    match value:
        case bool():
            return "TRUE" if value else "FALSE"
        case float():
            return f"{value:.{_SIGNIFICANT_DIGITS}g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case _:
            return one_line(str(value))


def _add_sheet(builder: NoteBuilder, name: str, rows: dict[int, list[str]], comments: list[tuple[int, str]]) -> None:
    lines = defaultdict(list, {number: list(cells) for number, cells in rows.items()})
    for number, comment in comments:
        lines[number].append(one_line(comment))
    builder.start_page(f"sheet {name}", has_rows=True)
    # The heading goes with every passage, so that a row far down still makes sense.
    builder.mark_heading(1, ": ".join(filter(None, (one_line(name), _column_names(rows)))))
    builder.add_lines(" | ".join(lines.get(number, ())) for number in range(1, max(lines, default=1) + 1))


def _column_names(rows: dict[int, list[str]]) -> str:
    opening = [[cell for cell in cells if cell] for cells in islice(rows.values(), _OPENING_ROWS)]
    widest = max(map(len, opening), default=0)
    # A title may stand above the header.
    return next((", ".join(cells) for cells in opening if len(cells) > max(widest / 2, 1)), "")
