"""A result's chart as plain shapes and texts, from which both the window and a saved picture are drawn."""

import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from notes_app.core.query_result import Cell, QueryResult
from notes_app.core.text import counted
from notes_app.ui.results.figures import heading_of, month_in, row_name, unit_of, with_unit
from notes_app.ui.richtext.lines import clipped, dotted
from notes_app.ui.toolkit.palette import LIGHT, Palette

if TYPE_CHECKING:
    from PIL.Image import Image

_LIGHT_SERIES = ("#2457c5", "#dd7a00", "#0f9683", "#c2378f", "#43464d", "#93a000")
_DARK_SERIES = ("#8fb2ff", "#f0a040", "#3fcfae", "#f27bbd", "#e7e9ed", "#b9cf3a")
_Y_STEPS = 5
_MOST_DOTS = 60
_LABEL_CHARS = 24
_OVERSAMPLING = 3
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?")
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
# A saved picture has this size and this height of text, in pixels.
_SAVED_SIZE = (1600, 800)
_SAVED_TEXT = 24


class Shape(NamedTuple):
    kind: Literal["box", "line"]
    xy: Sequence[float]
    colour: str
    # The radius of a box's corners, or the width of a line.
    size: float


class Label(NamedTuple):
    x: float
    y: float
    text: str
    # The share of the text that lies left of x.
    left: float = 0


class Point(NamedTuple):
    x: float
    y: float
    row: int
    column: int
    # The bar or dot that marks the point while it is chosen.
    mark: Shape


@dataclass
class Plot:
    size: tuple[int, int]
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    # The points are in order from left to right.
    points: list[Point] = field(default_factory=list)


def series_of(result: QueryResult) -> list[int]:
    return [column for column in range(1, len(result.columns)) if result.is_numeric(column)]


def y_ticks(values: Sequence[float], *, from_zero: bool) -> list[float]:
    """Round numbers that span the values. A line starts at zero too, unless that would flatten it."""
    low, high = min(values, default=0), max(values, default=0)
    if from_zero or high - low <= abs(high) * 1e-9 or 0 < low < high / 2 or low / 2 < high < 0:
        low, high = min(low, 0), max(high, 0)
    least = (high / _Y_STEPS - low / _Y_STEPS) or 1
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [step * count for count in range(first, max(last, first + 1) + 1)]


def _on_a_scale(result: QueryResult, label: Cell) -> float | None:
    if not isinstance(label, str):
        return label if label is not None and math.isfinite(label) else None
    if month := month_in(result, label):
        return month.toordinal()
    try:
        if _DAY.fullmatch(label):
            return (datetime.fromisoformat(label) - datetime.min).total_seconds() / 86400 + 1
    except ValueError:
        return None
    return float(label) if _NUMBER.fullmatch(label) else None


def _places(result: QueryResult) -> dict[int, float]:
    """Where each row stands between left and right, from 0 to 1. A scale has no place for a row without a label."""
    scaled = {at: _on_a_scale(result, row[0]) for at, row in enumerate(result.rows) if row[0] is not None}
    known = {at: value for at, value in scaled.items() if value is not None}
    if result.chart == "bar" or not known or len(known) < len(scaled):
        return {at: (at + 0.5) / len(result.rows) for at in range(len(result.rows))}
    low, high = min(known.values()), max(known.values())
    return {at: (known[at] - low) / (high - low) if high > low else 0.5 for at in sorted(known, key=known.__getitem__)}


def _axis_name(result: QueryResult, row: int, *, with_year: bool) -> str:
    label = result.rows[row][0]
    if month := month_in(result, label):
        return f"{month:%b %Y}" if with_year else f"{month:%b}"
    if isinstance(label, str) and len(label) == len("YYYY-MM-DD") and _DAY.match(label) and _on_a_scale(result, label):
        day = date.fromisoformat(label)
        return f"{day.day} {day:%b %Y}" if with_year else f"{day.day} {day:%b}"
    return clipped(row_name(result, row), _LABEL_CHARS)


def _mixed(colour: str, ground: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(ground[1:]), strict=True)
    return "#" + bytes(round(over * share + under * (1 - share)) for over, under in pairs).hex()


def lay_out(
    result: QueryResult,
    size: tuple[int, int],
    colours: Palette,
    em: float,
    measure: Callable[[str], float],
    margin: float = 0,
) -> Plot:
    """`em` is the height of the text, which all other sizes follow. A picture with a margin gets the title too."""
    plot = Plot(size, labels=[Label(margin, margin, result.title)] if margin else [])
    inks = dict(zip(series_of(result), _LIGHT_SERIES if colours == LIGHT else _DARK_SERIES, strict=False))
    places = _places(result)
    values = {
        (row, column): cell
        for row in places
        for column in inks
        if isinstance(cell := result.rows[row][column], int | float) and math.isfinite(cell)
    }
    ticks = y_ticks(list(values.values()), from_zero=result.chart == "bar")
    units = {unit_of(result, column) for column in inks}
    decimals = max(0, -math.floor(math.log10(ticks[1] - ticks[0]) + 1e-6))
    names = [with_unit(f"{tick:z,.{decimals}f}", min(units) if len(units) == 1 else "") for tick in ticks]
    remark = dotted(
        "" if ticks[0] <= 0 <= ticks[-1] else "The axis does not start at zero",
        f"Not drawn: {counted(lost, 'row')} with no label" if (lost := len(result.rows) - len(places)) else "",
    )
    keys = [(clipped(heading_of(result, column), _LABEL_CHARS), ink) for column, ink in inks.items() if len(inks) > 1]
    top = _add_legend(plot, [*keys, (remark, "")] if remark else keys, em, measure, margin)
    left, right, bottom = margin + max(map(measure, names)) + em * 0.7, size[0] - margin, size[1] - margin - em * 1.9
    inset = em * 0.6 if result.chart == "line" else 0
    xs = {row: left + inset + place * (right - left - 2 * inset) for row, place in places.items()}

    def y_of(value: float) -> float:
        return bottom - (value - ticks[0]) / (ticks[-1] - ticks[0]) * (bottom - top)

    for tick, name in zip(ticks, names, strict=True):
        y, ink = round(y_of(tick), 0), colours.border if tick else _mixed(colours.muted, colours.panel, 0.55)
        plot.shapes.append(Shape("box", (left, y, right, y + max(round(em / 14), 1)), ink, 0))
        plot.labels.append(Label(left - em * 0.6, y, name, 1))
    _add_x_labels(plot, result, xs, bottom + em * 1.1, em, measure)
    bar_width = min((right - left) / len(xs) * 0.7 / len(inks), em * 4)
    for order, (column, ink) in enumerate(inks.items()):
        pale = _mixed(ink, colours.panel, 0.62 if len(inks) == 1 else 0.85)
        for has_values, rows in groupby(xs, lambda row: (row, column) in values):  # noqa: B023
            run = [(xs[row], y_of(values[row, column]), row) for row in rows] if has_values else []
            if result.chart == "line" and len(run) > 1:
                plot.shapes.append(Shape("line", [part for x, y, _ in run for part in (x, y)], ink, em / 6.5))
            for x, y, row in run:
                if result.chart == "bar":
                    middle, half = x + (order - (len(inks) - 1) / 2) * bar_width, max(bar_width * 0.47, 0.4)
                    box = (middle - half, min(y, y_of(0)), middle + half, max(y, y_of(0)))
                    radius = min(em / 4, half / 2, (box[3] - box[1]) / 2)
                    plot.shapes.append(Shape("box", box, pale, radius))
                    plot.points.append(Point(middle, y, row, column, Shape("box", box, ink, radius)))
                else:
                    plot.shapes += [_dot(x, y, em / 4.5, ink)] if len(xs) <= _MOST_DOTS or len(run) == 1 else []
                    plot.points.append(Point(x, y, row, column, _dot(x, y, em / 2.6, ink)))
    plot.points.sort(key=lambda point: point.x)
    return plot


def _dot(x: float, y: float, radius: float, colour: str) -> Shape:
    return Shape("box", (x - radius, y - radius, x + radius, y + radius), colour, radius)


def _add_legend(
    plot: Plot, keys: list[tuple[str, str]], em: float, measure: Callable[[str], float], margin: float
) -> float:
    """Returns the height at which the chart itself can start."""
    x, y = margin, margin + em * (2 if margin else 0.8)
    for name, ink in keys:
        if x > margin and x + em + measure(name) > plot.size[0] - margin:
            x, y = margin, y + em * 1.4
        if ink:
            plot.shapes.append(_dot(x + em * 0.4, y, em * 0.36, ink))
            x += em * 1.1
        plot.labels.append(Label(x, y, name))
        x += measure(name) + em * 1.2
    return y + em * 1.7 if keys else y


def _add_x_labels(
    plot: Plot, result: QueryResult, xs: dict[int, float], y: float, em: float, measure: Callable[[str], float]
) -> None:
    """A few names are cut to fit under their bars. Otherwise a label is left out where it would touch the last."""
    with_year = len({str(result.rows[row][0])[:4] for row in xs}) > 1
    slot = (max(xs.values()) - min(xs.values())) / (len(xs) - 1) if len(xs) > 1 else plot.size[0]
    may_cut = slot > em * 3.5 and all(_on_a_scale(result, result.rows[row][0]) is None for row in xs)
    rows = list(xs)[:: len(xs) // 400 + 1]
    names = [_axis_name(result, row, with_year=with_year) for row in rows]
    for at, name in enumerate(names if may_cut else ()):
        shorter = (clipped(name, chars) for chars in range(len(name), 0, -1))
        names[at] = next((each for each in shorter if measure(each) <= slot - em * 0.6), "…")
    gap = 0 if may_cut else max(map(measure, names)) + em * (0.5 if len(xs) <= _MOST_DOTS else 2)
    last = -math.inf
    for row, name in zip(rows, names, strict=True):
        half = measure(name) / 2
        if xs[row] - last >= gap and (may_cut or len(xs) == 1 or xs[row] + half <= plot.size[0]):
            last = max(xs[row], half)
            plot.labels.append(Label(last, y, name, 0.5))


def shapes_drawn(plot: Plot, ground: str) -> "Image":
    """Neither Tk nor Pillow smooths edges, so the shapes are drawn larger and then reduced."""
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (plot.size[0] * _OVERSAMPLING, plot.size[1] * _OVERSAMPLING), ground)
    pen = ImageDraw.Draw(picture)
    for kind, xy, colour, size in plot.shapes:
        large, thickness = [round(part * _OVERSAMPLING) for part in xy], round(size * _OVERSAMPLING)
        if kind == "line":
            pen.line(large, colour, thickness, "curve" if len(xy) < 20 * _MOST_DOTS else None)
        else:
            left, top, right, bottom = large
            pen.rounded_rectangle((left, top, max(right - 1, left), max(bottom - 1, top)), thickness, colour)
    return picture.reduce(_OVERSAMPLING)


def _to_save(result: QueryResult) -> Plot:
    def measure(text: str) -> float:
        return _SAVED_TEXT * sum(0.58 if letter < "\u2e80" else 1 for letter in text)

    return lay_out(result, _SAVED_SIZE, LIGHT, _SAVED_TEXT, measure, margin=2 * _SAVED_TEXT)


def can_be_png(result: QueryResult) -> bool:
    """The one font that the app brings along is PDFium's, which has the letters of Western Europe alone."""
    text = "".join([result.title, *result.columns, *result.units, *(str(row[0]) for row in result.rows)])
    return text.encode("cp1252", "replace").decode("cp1252") == text


def as_png(result: QueryResult) -> bytes:
    """The bundle's Pillow has no fonts, so PDFium sets the texts. It must not run on two threads at once."""
    import ctypes

    import pypdfium2
    from pypdfium2 import raw

    plot = _to_save(result)
    picture = shapes_drawn(plot, LIGHT.page)
    with pypdfium2.PdfDocument.new() as document:
        page = document.new_page(*plot.size)
        for x, y, text, left in (label for label in plot.labels if label.text):
            piece = raw.FPDFPageObj_NewTextObj(document, b"Helvetica", _SAVED_TEXT)
            wide = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
            raw.FPDFText_SetText(piece, ctypes.cast(wide, raw.FPDF_WIDESTRING))
            bounds = [ctypes.c_float() for _ in range(4)]
            raw.FPDFPageObj_GetBounds(piece, *bounds)
            raw.FPDFPageObj_Transform(piece, 1, 0, 0, 1, x - bounds[2].value * left, plot.size[1] - y - _SAVED_TEXT / 3)
            raw.FPDFPage_InsertObject(page, piece)
        letters = page.render(fill_color=(0, 0, 0, 0)).to_pil()
        picture.paste(LIGHT.text, mask=letters.getchannel("A"))
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def as_svg(result: QueryResult) -> bytes:
    plot = _to_save(result)
    parts = [f'<rect width="100%" height="100%" fill="{LIGHT.page}"/>']
    for kind, xy, colour, size in plot.shapes:
        if kind == "line":
            points = " ".join(f"{part:.1f}" for part in xy)
            parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{size:.1f}"/>')
        else:
            box = f'x="{xy[0]:.1f}" y="{xy[1]:.1f}" width="{xy[2] - xy[0]:.1f}" height="{xy[3] - xy[1]:.1f}"'
            parts.append(f'<rect {box} rx="{size:.1f}" fill="{colour}"/>')
    for x, y, text, left in plot.labels:
        anchor, words = ("start", "middle", "end")[round(left * 2)], escape("".join(filter(str.isprintable, text)))
        parts.append(f'<text x="{x:.1f}" y="{y + _SAVED_TEXT / 3:.1f}" text-anchor="{anchor}">{words}</text>')
    style = f'font-family="sans-serif" font-size="{_SAVED_TEXT}" fill="{LIGHT.text}" stroke-linejoin="round"'
    size_ = f'width="{plot.size[0]}" height="{plot.size[1]}" viewBox="0 0 {plot.size[0]} {plot.size[1]}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size_} {style}>', *parts, "</svg>\n"]).encode()
