"""Excel's and OpenDocument's workbooks. Each sheet is a page, with a line for each of its rows."""

from bisect import bisect_right
from datetime import datetime, time
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from notes_app.formats.builder import NoteBuilder, merged_copy, one_line, row_line
from notes_app.formats.note import Note, RowNumbers, Unreadable
from notes_app.formats.office.archives import check_if_archive
from notes_app.formats.office.number_formats import plain_number
from notes_app.formats.office.workbook_details import SheetDetails, workbook_details


def read_spreadsheet(location: str) -> Note:
    check_if_archive(location, "spreadsheet")
    builder = NoteBuilder()
    try:
        # Given an open file instead of a path, calamine detects the format by content.
        with open(location, "rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            details = workbook_details(location)
            for sheet in workbook.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet:
                    _add_sheet(builder, workbook.get_sheet_by_name(sheet.name), details.get(sheet.name, SheetDetails()))
    except PasswordError:
        raise Unreadable("an encrypted spreadsheet") from None
    except CalamineError as error:
        # calamine holds every cell between a sheet's corners, filled or not, and has no class for this error.
        if "limit exceeded" in str(error):
            raise Unreadable("a sheet spans more than the limit of 100 million cells") from None
        raise Unreadable("a damaged or encrypted spreadsheet, or another kind of file under that name") from None
    return builder.finish_with_text("a spreadsheet")


class _Grid:
    """A sheet's non-empty rows, by their numbers from 0. Each row starts at the first column that the sheet uses."""

    def __init__(self, sheet: CalamineSheet, details: SheetDetails) -> None:
        top, left = sheet.start or (0, 0)
        # calamine takes an error for an empty cell, so an error may lie left of the range that it returns.
        self._left = min((column for _, column, _, _ in details.texts if column < left), default=left)
        margin = [""] * (left - self._left)
        rows = enumerate(sheet.to_python(skip_empty_area=True), top)
        self._values: dict[int, list[Any]] = {at: margin + row for at, row in rows if row.count("") < len(row)}
        self.texts = {at: row.copy() for at, row in self._values.items()}
        for row, column, text, number in details.texts:
            self._put(row, column - self._left, text, number)
        # Cells become text only after the formats are applied, so that no number is converted twice.
        for cells in self.texts.values():
            cells[:] = [" ".join(cell.split()) if type(cell) is str else _cell_text(cell) for cell in cells]
        for row, column in details.struck:
            # If some runs in the cell are struck already, the others have their own font, which is not struck.
            if (text := self._text(row, column - self._left)) and "~~" not in text:
                self.texts[row][column - self._left] = f"~~{text}~~"
        merges = [(first[0], first[1], last[0]) for first, last in sheet.merged_cell_ranges or ()]
        self._repeat_downwards(merges or details.merges)

    def numbers(self, row: int) -> list[float | None]:
        return [value if type(value) in (float, int) else None for value in self._values[row]]

    def _repeat_downwards(self, merges: list[tuple[int, int, int]]) -> None:
        """Fills only non-empty rows, so that a merge down a whole column costs no more than the rows in use."""
        rows = sorted(self.texts)
        for first, sheet_column, last in merges:
            column = sheet_column - self._left
            if text := self._text(first, column):
                copy = merged_copy(text, is_number=self.numbers(first)[column] is not None)
                for row in rows[bisect_right(rows, first) : bisect_right(rows, last)]:
                    if not self._text(row, column):
                        self._put(row, column, copy, None)

    def _text(self, row: int, column: int) -> str:
        texts = self.texts.get(row, [])
        return texts[column] if 0 <= column < len(texts) else ""

    def _put(self, row: int, column: int, text: str, number: float | None) -> None:
        texts, values = self.texts.setdefault(row, []), self._values.setdefault(row, [])
        if column >= len(texts):
            padding = [""] * (column + 1 - len(texts))
            texts += padding
            values += padding
        texts[column], values[column] = text, number


def _cell_text(value: object) -> str:
    match value:
        case float():
            return plain_number(value)
        case bool():
            return "TRUE" if value else "FALSE"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case _:
            return str(value)


def _add_sheet(builder: NoteBuilder, sheet: CalamineSheet, details: SheetDetails) -> None:
    grid = _Grid(sheet, details)
    rows = dict(sorted(grid.texts.items()))
    width = max(map(len, rows.values()), default=0)
    builder.start_page(f"sheet {sheet.name}", has_rows=True)
    builder.mark_heading(1, one_line(sheet.name))
    first_line = builder.next_line
    for row, cells in rows.items():
        while cells and not cells[-1]:
            cells.pop()
        numbers = grid.numbers(row)[: len(cells)]
        if numbers.count(None) < len(numbers):
            builder.note.row_numbers.append(RowNumbers(first_line + row, numbers))
    for row, comment in details.comments:
        cells = rows.setdefault(row, [])
        # A comment goes past the last column, so that it is not taken for the value of an empty cell.
        cells += [*[""] * (width - len(cells)), one_line(comment)]
    builder.add_lines(["\n".join(row_line(rows.get(row, [])) for row in range(max(rows, default=0) + 1))])
