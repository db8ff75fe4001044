"""The reader's grids: a CSV file, the sheets of a workbook, or the rows behind a figure."""

import tkinter as tk
from bisect import bisect_right
from dataclasses import replace
from pathlib import PurePosixPath
from tkinter import ttk

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.query_result import QueryResult
from notes_app.core.sources import MAIN_FOLDER, Source
from notes_app.core.text import counted
from notes_app.formats.grids import is_csv
from notes_app.notes.cited_passage import POINTED_AT, Located, Sheet
from notes_app.search.tables.query import RowsOfTable
from notes_app.ui.context import Context
from notes_app.ui.labels import icon_of, trail_to
from notes_app.ui.messages import OpenSource, ShowRows
from notes_app.ui.results.figures import row_name, writer_of
from notes_app.ui.results.grid import GridView, sheet_of
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit.menus import give_shortcuts

NOT_EXACT = "The app cannot tell which rows went into this figure. These are all the rows that its query could see."
ROWS_ABOVE = 3


def rows_located(app: NotesApp, wanted: ShowRows) -> Located:
    """The rows behind a figure as a note of their own, which can be searched and read like any other. It is slow."""
    try:
        # A reply may cite a result of an earlier one.
        turns = [wanted.turn, *app.conversations.turns(wanted.turn.conversation)]
        results = ((turn, use.result) for turn in turns for use in turn.tool_uses if use.result)
        turn, result = next((each for each in results if each[1].id == wanted.result_id), (wanted.turn, None))
        if result is None:
            raise NotesError("This result is no longer kept.")
        if not result.tables:
            return Located(("This was worked out from the figures in its query, and from no table:", "", result.sql))
        behind = app.tables.rows_behind(turn, result, wanted.row, wanted.column)
    except NotesError as error:
        return Located(problem=str(error))
    is_named = wanted.row is not None and len(result.rows) > 1 and len(result.columns) > 1
    name = clipped(row_name(result, wanted.row or 0) if is_named else result.title, 40)
    footer = _figure(result, wanted) if behind.is_exact and len(behind.tables) == 1 else ()
    lines: list[str] = []
    sheets = []
    for table in behind.tables:
        rows = counted(len(table.rows), "row")
        sheet = sheet_of(table.columns, table.units, table.rows, name=table.place, footer=footer)._replace(
            lines=range(len(lines) + 1, len(lines) + len(table.rows) + 2),
            numbers=(0, *_row_numbers(app, table)) if table.source else (),
            places=tuple(_places(app, table)),
            caption=f"The {rows.removeprefix('1 ')} behind {name}" if behind.is_exact else f"All {rows}",
            rows_in_all=table.rows_in_all,
        )
        lines += [" | ".join(" ".join(cell.split()) for cell in row) for row in sheet.rows]
        sheets.append(sheet)
    problem = "" if behind.is_exact else NOT_EXACT
    return Located(tuple(lines) or ("No rows went into this figure.",), problem=problem, sheets=tuple(sheets))


def _figure(result: QueryResult, wanted: ShowRows) -> tuple[str, ...]:
    """The name and value of the figure, if just one is meant."""
    numeric = [column for column in range(len(result.columns)) if result.is_numeric(column)]
    numeric = [wanted.column] if wanted.column in numeric else numeric
    if len(numeric) != 1 or (wanted.row is None and len(result.rows) != 1):
        return ()
    column = numeric[0]
    return clipped(result.columns[column], 30), writer_of(result, column)(result.rows[wanted.row or 0][column])


def _row_numbers(app: NotesApp, table: RowsOfTable) -> tuple[int, ...]:
    """A workbook counts its rows anew in each sheet."""
    assert table.source
    top = Hit.top_of(table.source)
    if is_csv(top.path) or icon_of(top) != "file-spreadsheet":
        return table.lines
    note = app.conversations.locate_in_attachment(top) if table.source.is_attachment else app.notes.locate(top)
    numbers = {line: number for sheet in note.sheets for line, number in zip(sheet.lines, sheet.numbers, strict=True)}
    return tuple(numbers.get(line, line) for line in table.lines)


def _places(app: NotesApp, table: RowsOfTable) -> list[tuple[Source, int]]:
    if table.source:
        return [(table.source, line) for line in table.lines]
    keys = {folder.name: MAIN_FOLDER if folder.main else folder.name for folder in app.folders.listed()}
    rows = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    return [(Source.note(keys[str(row["folder"])], str(row["path"])), int(row.get("line") or 0)) for row in rows]


class SheetPane(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, hit: Hit, note: Located, at_line: int) -> None:
        px = context.theme.px
        super().__init__(parent, padding=(px(18), px(10), px(10), px(4)))
        self._context = context
        self._hit = hit
        self._note = note
        self._cited = range(note.marked[0], note.marked[1] + 1) if note.marked else range(0)
        self._trail = ttk.Label(self, style="Muted.TLabel")
        self._title = ttk.Label(self, style="Title.TLabel")
        self.problem = ttk.Label(self, text=note.problem, style="Banner.TLabel", padding=px(8))
        bar = ttk.Frame(self)
        self.count = ttk.Label(bar, style="Muted.TLabel")
        self.caption = ttk.Button(bar, style="Quiet.TButton", command=lambda: self._open_place(0))
        self.choice = ttk.Combobox(self, state="readonly", values=[sheet.name for sheet in note.sheets])
        self.choice.bind("<<ComboboxSelected>>", lambda _: self._choose(self.choice.current()))
        chooses = len(note.sheets) > 1
        for part in (self._trail, self._title, *[self.problem] * bool(note.problem), *[self.choice] * chooses, bar):
            part.pack(fill="x", pady=(0, px(6)), padx=(0, px(8)))
        self.count.pack(side="right" if note.sheets[0].caption else "left")
        if note.sheets[0].caption:
            self.caption.pack(side="left")
        self.bind("<Configure>", lambda event: self._wrap(event.width - px(56)))
        line = at_line or self._cited.start or hit.lines[0]
        self.rows = self._grid_of(self._position_of(line))
        self._go_to(line, self._cited, above=0 if at_line else ROWS_ABOVE)

    def line_at_top(self) -> int:
        return self.rows.sheet.lines[max(self.rows.top, 0)]

    def show_found(self, wanted: str, line: int) -> None:
        """With no line, the view stays where it is."""
        if line:
            self._choose(self._position_of(line))
        self.rows.found = wanted.lower()
        if line:
            self._go_to(line, range(line, line + 1), above=ROWS_ABOVE)
        else:
            self.rows.marked = self._rows_at(self.rows.sheet, self._cited)
            self.rows.draw()

    def _wrap(self, width: int) -> None:
        for label in (self._trail, self._title, self.problem):
            label.configure(wraplength=max(width, 1))

    def _position_of(self, line: int) -> int:
        return max(bisect_right(self._note.sheets, line, key=lambda sheet: sheet.lines[0]) - 1, 0)

    def _go_to(self, line: int, marked: range, *, above: int) -> None:
        sheet = self.rows.sheet
        self.rows.marked = self._rows_at(sheet, marked)
        self.rows.go_to(max(bisect_right(sheet.lines, line) - 1, 0), above=above)

    def _rows_at(self, sheet: Sheet, lines: range) -> range:
        """A row of a CSV file may take several lines."""
        if not lines or (len(self._note.sheets) > 1 and lines.start > sheet.lines[-1]):
            return range(0)
        return range(bisect_right(sheet.lines, lines.start) - 1, bisect_right(sheet.lines, lines[-1]))

    def _choose(self, position: int) -> None:
        if self._note.sheets[position] is not self.rows.sheet:
            self.rows.destroy()
            self.rows = self._grid_of(position)

    def _grid_of(self, position: int) -> GridView:
        sheet, hit = self._note.sheets[position], self._hit
        self.choice.current(position)
        if sheet.places:
            hit = Hit.top_of(sheet.places[0][0]) if sheet.numbers else replace(hit, title=sheet.name.capitalize())
        self._trail.configure(text=trail_to(hit) or "All notes")
        self._title.configure(text=PurePosixPath(hit.path).stem or hit.title)
        self.caption.configure(text=f"{sheet.caption}  ×" if sheet.numbers else sheet.caption)
        self.caption.state(["!disabled" if sheet.numbers else "disabled"])
        rows = len(sheet.rows) - len(sheet.headers)
        self.count.configure(text=f"of {sheet.rows_in_all:,}" if sheet.caption else counted(rows, "row"))
        grid = GridView(
            self, self._context.theme, sheet, (lambda row, _: self._open_place(row)) if sheet.places else None
        )
        grid.marked = self._rows_at(sheet, self._cited)
        grid.pack(fill="both", expand=True)
        give_shortcuts(self)
        return grid

    def _open_place(self, row: int) -> None:
        """The header stands for the whole file."""
        source, line = self.rows.sheet.places[max(row - 1, 0)]
        hit = replace(Hit.top_of(source), lines=(line or 1, line or 1), why=(POINTED_AT,) if row and line else ())
        self._context.pump.post(OpenSource(hit, takes_focus=self.rows.has_focus))
