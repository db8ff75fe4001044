"""The card of a result under a reply, and what its buttons do."""

import tkinter as tk
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path, PurePosixPath

from notes_app.core.errors import NotesError
from notes_app.core.query_result import QueryResult
from notes_app.core.text import counted, well_formed
from notes_app.ui.actions import ExportResult, OpenRows, ResultPart, ToggleFold
from notes_app.ui.context import Context
from notes_app.ui.results import plot
from notes_app.ui.results.chart import Chart
from notes_app.ui.results.figures import as_delimited, writer_of
from notes_app.ui.results.grid import GridView, sheet_of
from notes_app.ui.richtext.lines import (
    GAP,
    EmbeddedCanvas,
    Line,
    Room,
    Run,
    boxed,
    clipped,
    icon,
    line,
    link,
    pill,
    plain,
    shortened,
    spaced,
    styled,
)
from notes_app.ui.toolkit.file_choosers import choose_new_file
from notes_app.ui.toolkit.theme import Theme

FOLDED_ROWS = 6
# A result that has more rows than this scrolls inside its card.
UNFOLDED_ROWS = 16
FILES_NAMED = 3
ROWS_TIP = "Show the rows behind this"
NEEDS_SVG = "This chart has letters that the app cannot draw into a PNG file. Give it a name that ends in .svg."
_SPACE = line(tags="card gap")


def result_card(turn_id: int, result: QueryResult, number: int, room: Room, unfolded: frozenset[object]) -> list[Line]:
    """`number` is that of the result's citation, or 0."""
    table, rows, how = (ToggleFold(turn_id, ResultPart(result.id, name)) for name in ("table", "rows", "how"))
    has_chart = bool(result.chart and plot.series_of(result))
    opens = OpenRows(turn_id, result.id) if result.tables else None
    if not result.rows:
        body = [line("No rows", tags="card ui muted padded")]
    elif len(result.rows) == len(result.columns) == 1:
        figure = clipped(writer_of(result, 0)(result.rows[0][0]), 1000) or "No value"
        action = OpenRows(turn_id, result.id, 0, 0) if opens else None
        body = [line(Run(figure, ("h1",), action, tip=ROWS_TIP), tags="card padded")]
    elif has_chart and table.part not in unfolded:
        body = [_figures(turn_id, result, 0)]
    else:
        folds = len(result.rows) > FOLDED_ROWS + 2
        is_folded = folds and rows.part not in unfolded
        body = [_figures(turn_id, result, FOLDED_ROWS if is_folded else len(result.rows))]
        if folds:
            label = f"Show all {len(result.rows):,} rows" if is_folded else "Show fewer"
            body.append(line(link(label, rows), tags="card small padded"))
    switch: list[Run] = []
    for name, is_on in (("Chart", table.part not in unfolded), ("Table", table.part in unfolded)) if has_chart else ():
        chosen = pill(name, "border", height=24) if is_on else [link(f"  {name}  ", table, "muted")]
        switch += [*chosen, Run(" ")]
    lines = [*_head(turn_id, result, number, room, switch), _SPACE, *body, _SPACE]
    foot = [*_basis(result, opens), styled("  ·  ", "muted"), link("How", how)]
    lines.append(line(*foot, tags="card small padded"))
    lines += [line(warning, tags="card small amber") for warning in result.warnings]
    if how.part in unfolded:
        lines += [_SPACE, *plain(result.sql, "card code")]
    return [*boxed("card", lines), GAP]


def _head(turn_id: int, result: QueryResult, number: int, room: Room, switch: list[Run]) -> list[Line]:
    """In a narrow window the buttons get a line of their own."""
    icons = [
        icon("copy", ExportResult(turn_id, result.id, "copy"), "Copy as a table"),
        icon("file-spreadsheet", ExportResult(turn_id, result.id, "csv"), "Save as a CSV file"),
        *([icon("image", ExportResult(turn_id, result.id, "picture"), "Save as a picture")] if switch else []),
    ]
    buttons = [*switch, Run("  "), *spaced(icons)]
    chip = [*pill(str(number), "tint", radius=9, height=20), Run("  ")] if number else []
    whole = room.width - room.measure("MMMMM" if number else "MM")
    beside = whole - room.measure("M" * (16 if switch else 5))
    is_narrow = beside < min(room.measure(result.title), room.measure("M" * 14))
    title = [*chip, styled(shortened(result.title, room, whole if is_narrow else beside), "ui_bold")]
    tags = "card ends small_bold tight"
    if is_narrow:
        return [line(*title, tags=tags), _SPACE, line(*buttons, tags=tags)]
    return [line(*title, "\t", *buttons, tags=tags)]


def _figures(turn_id: int, result: QueryResult, rows: int) -> Line:
    """A grid of so many rows, or with 0 the chart."""

    def make(parent: tk.Misc, theme: Theme, act: Callable[[Hashable], object]) -> tk.Canvas:
        def open_(row: int, column: int) -> None:
            if result.tables:
                act(OpenRows(turn_id, result.id, row, column))

        if not rows:
            return Chart(parent, theme, result, open_)
        sheet = sheet_of(result.columns, result.units, result.rows)
        shown = sheet._replace(rows=sheet.rows[: rows + 1])
        return GridView(parent, theme, shown, lambda row, column: open_(row - 1, column), min(rows, UNFOLDED_ROWS) + 1)

    widget = EmbeddedCanvas((turn_id, result.id, rows), make)
    tip = "Press Enter to go through the figures, and Esc to come back"
    return line(Run("", action=widget, picture=widget, tip=tip), tags="card tight edge")


def _basis(result: QueryResult, opens: OpenRows | None) -> list[Run]:
    if not opens:
        return [styled("Worked out from the figures in the query", "muted")]
    names = [clipped(PurePosixPath(source.key).stem, 40) for source in result.sources[: FILES_NAMED + 1]]
    files = ", ".join(names) if 0 < len(names) <= FILES_NAMED else counted(len(result.sources), "file")
    if len(result.sources) > max(result.rows_used or 0, FILES_NAMED):
        # The query looked through more files than its rows can have come from.
        files = "your files"
    rows = "the rows" if result.rows_used is None else counted(result.rows_used, "row")
    return [
        styled("Worked out from ", "muted"),
        Run(rows, ("link",), opens, tip=ROWS_TIP),
        styled(f" of {files}", "muted"),
    ]


def export(context: Context, result: QueryResult, form: str) -> None:
    if form == "copy":
        context.copy(as_delimited(result, "\t").replace("\r\n", "\n"))
        return

    def write(file: Path) -> None:
        if form == "csv":
            # Excel takes a file for UTF-8 only if it starts with the byte order mark.
            data = well_formed(as_delimited(result, ",")).encode("utf-8-sig")
        elif file.suffix.lower() == ".svg":
            data = plot.as_svg(result)
        elif plot.can_be_png(result):
            data = plot.as_png(result)
        else:
            raise NotesError(NEEDS_SVG)
        file.write_bytes(data)

    def save(file: Path) -> None:
        # Calls that are not slow run one at a time, as PDFium needs.
        context.perform(partial(write, file), f"Saved {file.name}", slow=False)

    suffix = "csv" if form == "csv" else "png" if plot.can_be_png(result) else "svg"
    choose_new_file(context.root, "Save the result", f"{result.title}.{suffix}", save)
