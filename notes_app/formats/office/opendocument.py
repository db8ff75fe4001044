"""Extracts text from OpenDocument's XML, for documents, slides and sheets."""

import re
from collections.abc import Iterator

from notes_app.formats.builder import (
    Cell,
    comment_text,
    one_line,
    render_markers,
    span_count,
    table_lines,
    with_markers,
)
from notes_app.formats.office.archives import Element, attribute, name_of

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
# Comments and speaker notes are extracted separately. A page number is stored as a stand-in, such as "<number>".
_SET_APART = frozenset({"annotation", "notes", "page-number", "page-count", "binary-data"})
_WHITE_SPACE = re.compile(r"[ \t\n]+")
# A position is "super", "sub", or a percentage that is negative for a subscript.
_RAISED = re.compile(r"super|[1-9]")


def lines_in(container: Element) -> Iterator[str]:
    """Yields a line for each paragraph and each table row."""
    for child in container:
        name = name_of(child)
        if name in ("p", "h"):
            if line := render_markers("".join(_pieces(child))).strip():
                yield line
        elif name == "table":
            yield from filter(None, table_lines(map(_cells, child.iter("{*}table-row"))))
        elif name not in _SET_APART:
            yield from lines_in(child)


def annotation_text(annotation: Element) -> str:
    return comment_text("\n".join(lines_in(annotation)), annotation.findtext("{*}creator", ""))


def style_effects(content: Element, *, with_struck: bool = True) -> dict[str, dict[str, bool]]:
    """Returns the effects of each style that strikes, raises or hides its text, by the style's name."""
    by_style = {}
    for settings in content.iterfind("{*}automatic-styles/{*}style/{*}text-properties"):
        # Within a cell, LibreOffice may give only the line's type.
        line = attribute(settings, "text-line-through-style") or attribute(settings, "text-line-through-type")
        effects = {
            "is_struck": with_struck and line not in ("", "none"),
            "is_raised": bool(_RAISED.match(attribute(settings, "text-position"))),
            "is_hidden": attribute(settings, "display") == "none",
        }
        if any(effects.values()):
            by_style[attribute(settings.getparent(), "name")] = effects
    return by_style


def mark_runs(container: Element, by_style: dict[str, dict[str, bool]]) -> bool:
    """Puts markers around the runs in these styles, in place, and returns whether there were any."""
    is_marked = False
    for run in container.iter("{*}span") if by_style else ():
        if effects := by_style.get(attribute(run, "style-name")):
            is_marked = True
            run.text = run.text and with_markers(run.text, **effects)
            for child in run:
                child.tail = child.tail and with_markers(child.tail, **effects)
    return is_marked


def _cells(row: Element) -> Iterator[Cell]:
    for cell in row.iterfind("{*}table-cell"):
        columns, rows = (span_count(cell.get(f"{TABLE}number-{axis}-spanned")) for axis in ("columns", "rows"))
        yield one_line(" ".join(lines_in(cell))), columns, rows


def _pieces(element: Element) -> Iterator[str]:
    yield _WHITE_SPACE.sub(" ", element.text or "")
    for child in element:
        name = name_of(child)
        if name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name in ("p", "h"):
            yield f"\n{''.join(_pieces(child))}\n"
        elif name not in _SET_APART:
            yield from _pieces(child)
        yield _WHITE_SPACE.sub(" ", child.tail or "")
