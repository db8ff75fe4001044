"""The text of Office's XML. Word and PowerPoint give paragraphs, runs and tables the same names."""

import re
from collections.abc import Iterable, Iterator

from notes_app.notes.readers.archives import Archive, Element, Relationship, attribute, name_of
from notes_app.notes.readers.builder import one_line
from notes_app.notes.readers.equations import equation_text

# Stands for a break that parts words, but adds no line at either end of a paragraph. XML cannot hold this character.
_GAP = "\f"
_GAP_BETWEEN_WORDS = re.compile(r"(?<=[^\n\f])\f+(?=[^\n\f])")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, the old place of moved text, the reading aid over a Japanese word, and formatting.
_NOT_SHOWN = frozenset({"del", "moveFrom", "rt", "pPr", "rPr", "sdtPr"})
_SWITCHED_OFF = ("0", "false", "off")


def blocks_in(container: Element) -> Iterator[Element]:
    """Paragraphs and tables, in reading order."""
    return outermost(container, ("p", "tbl"))


def text_in(container: Element) -> str:
    """A line for each paragraph and each row."""
    texts = (table_text(block) if name_of(block) == "tbl" else paragraph_text(block) for block in blocks_in(container))
    return "\n".join(text for text in texts if text.strip())


def paragraph_text(paragraph: Element) -> str:
    """Its text boxes follow it, each on lines of its own, since one may be anchored in the middle of a word."""
    boxes: list[str] = []
    text = "".join(_pieces(paragraph, boxes))
    if _GAP in text:
        text = _GAP_BETWEEN_WORDS.sub("\n", text).replace(_GAP, "")
    return "\n".join(filter(None, (text, *boxes)))


def table_text(table: Element) -> str:
    rows = (row for row in outermost(table, ("tr",)) if row.find("{*}trPr/{*}del") is None)
    return "\n".join(" | ".join(_cell_text(cell) for cell in outermost(row, ("tc",))) for row in rows)


def charts_and_diagrams(archive: Archive, related: Iterable[Relationship]) -> Iterator[str]:
    """Each keeps its words in a part of its own."""
    for kind, part in related:
        if kind == "diagramData":
            yield text_in(archive.xml(part))
        elif kind == "chart":
            chart = archive.xml(part)
            yield "\n".join(filter(None, [text_in(chart), *map(_series_text, chart.iter("{*}ser"))]))


def _series_text(series: Element) -> str:
    """As in "Sales: East 1, West 2"."""
    name = series.findtext("{*}tx//{*}v", "")
    labels = _points(series, "cat") or _points(series, "xVal")
    values = _points(series, "val") or _points(series, "yVal")
    points = ", ".join(f"{labels.get(index, '')} {value}".strip() for index, value in values.items())
    return ": ".join(filter(None, (name, points)))


def _points(series: Element, axis: str) -> dict[str, str]:
    return {point.get("idx"): point.findtext("{*}v", "") for point in series.iterfind(f"{{*}}{axis}//{{*}}pt")}


def _cell_text(cell: Element) -> str:
    return one_line(" ".join(paragraph_text(paragraph) for paragraph in outermost(cell, ("p",))))


def outermost(container: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """Content controls and tracked insertions may wrap any of them."""
    for child in _shown_children(container):
        if name_of(child) in names:
            yield child
        else:
            yield from outermost(child, names)


def _shown_children(element: Element) -> Iterator[Element]:
    for child in element:
        name = name_of(child)
        if name == "AlternateContent":
            # It holds the same thing once for new programs and once for old ones.
            for version in child:
                if version.find(".//{*}t") is not None:
                    yield from _shown_children(version)
                    break
        elif name not in _NOT_SHOWN:
            yield child


def _pieces(element: Element, boxes: list[str]) -> Iterator[str]:
    for child in _shown_children(element):
        name = name_of(child)
        if name == "t":
            yield child.text or ""
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name == "br":
            yield _GAP if attribute(child, "type") in ("page", "column") else "\n"
        elif name in ("txbxContent", "txBody"):
            boxes.append(text_in(child))
        elif name == "textpath":
            boxes.append(attribute(child, "string"))
        elif name == "oMathPara":
            yield from (f"{_GAP}{equation_text(line)}{_GAP}" for line in child.iterfind("{*}oMath"))
        elif name == "oMath":
            yield equation_text(child)
        elif name == "ffData":
            yield _form_choice(child)
        else:
            yield from _pieces(child, boxes)


def _form_choice(field: Element) -> str:
    """The older kind of form field keeps a tick or a choice in its settings, and not as text."""
    box = field.find("{*}checkBox")
    if box is not None:
        ticked = box.find("{*}checked")
        if ticked is None:
            ticked = box.find("{*}default")
        return "☐" if ticked is None or attribute(ticked, "val") in _SWITCHED_OFF else "☒"
    entries = field.iterfind("{*}ddList/{*}listEntry")
    choices = {str(index): attribute(entry, "val") for index, entry in enumerate(entries)}
    return choices.get(attribute(field.find("{*}ddList/{*}result"), "val") or "0", "")
