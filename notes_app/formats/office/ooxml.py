"""Extracts text from Office Open XML: paragraphs, tables, charts and equations.

Word and PowerPoint give paragraphs, runs and tables the same names.
"""

import re
from collections.abc import Iterable, Iterator

from notes_app.formats.builder import (
    WINGDINGS,
    checkbox,
    merged_copy,
    one_line,
    render_markers,
    row_line,
    span_count,
    with_markers,
)
from notes_app.formats.office.archives import Archive, Element, Relationship, attribute, name_of
from notes_app.formats.office.number_formats import shown_number

_SINGLE_TERM = re.compile(r"\d+(?:\.\d+)?|\w|\([^()]*\)")
# What stands in an equation between the parts of a matrix, of one of its rows, of a stack of equations, and of "sin x".
_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; ", "func": " "}
_SCRIPT_MARKS = {"sub": "_", "sup": "^"}

# Stands for a break that separates words, but adds no line at either end of a paragraph. XML cannot hold a form feed.
_GAP = "\f"
_GAP_BETWEEN_WORDS = re.compile(r"(?<=[^\n\f])\f+(?=[^\n\f])")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, the old place of moved text, the reading aid over a Japanese word, and formatting.
_NOT_SHOWN = frozenset({"del", "moveFrom", "rt", "rPh", "pPr", "rPr", "sdtPr"})
_SWITCHED_OFF = ("0", "false", "off")
_WINGDINGS_BY_HEX = {f"{code:X}": box for code, box in WINGDINGS.items()}
_WIDEST_TABLE = 63
# A run that is raised by two points or more is a superscript. Word counts in half-points. Less only aligns text.
_RAISED_POSITION = re.compile(r"[4-9]|[1-9]\d+|(?:[2-9]|[1-9]\d+)(?:\.\d+)?pt")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")


def text_in(container: Element) -> str:
    """Returns a line for each paragraph and each table row."""
    blocks = outermost(container, ("p", "tbl"))
    texts = (table_text(block) if name_of(block) == "tbl" else paragraph_text(block) for block in blocks)
    return "\n".join(text for text in texts if text.strip())


def paragraph_text(paragraph: Element) -> str:
    """Text boxes follow the paragraph on lines of their own, since a box may be anchored in the middle of a word."""
    boxes: list[str] = []
    text = render_markers("".join(_pieces(paragraph, boxes)))
    if _GAP in text:
        text = _GAP_BETWEEN_WORDS.sub("\n", text).replace(_GAP, "")
    return "\n".join(filter(None, (text, *boxes)))


def table_text(table: Element) -> str:
    lines = []
    # The text of the latest cell in each column, which a vertical merge repeats in later rows.
    above: dict[int, str] = {}
    for row in outermost(table, ("tr",)):
        if row.find("{*}trPr/{*}del") is not None:
            continue
        texts = [""] * _column_count(row.find("{*}trPr/{*}gridBefore"), 0)
        for cell in outermost(row, ("tc",)):
            if _continues_from_above(cell):
                texts.append(merged_copy(above.get(len(texts), "")))
            else:
                above[len(texts)] = one_line(" ".join(map(paragraph_text, outermost(cell, ("p",)))))
                texts.append(above[len(texts)])
            # PowerPoint has a cell in each column, also under one that is merged across it. Word has not.
            texts += [""] * (_column_count(cell.find("{*}tcPr/{*}gridSpan"), 1) - 1)
        lines.append(row_line(texts))
    return "\n".join(lines)


def _continues_from_above(cell: Element) -> bool:
    merge = cell.find("{*}tcPr/{*}vMerge")
    return cell.get("vMerge") in ("1", "true") if merge is None else attribute(merge, "val") != "restart"


def _column_count(setting: Element | None, default: int) -> int:
    value = attribute(setting, "val")
    return default if value in ("", "0") else min(span_count(value), _WIDEST_TABLE)


def outermost(container: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """Yields the outermost elements with these names, which content controls and tracked insertions may wrap."""
    for child in _shown_children(container):
        if name_of(child) in names:
            yield child
        else:
            yield from outermost(child, names)


def _shown_children(element: Element) -> Iterator[Element]:
    for child in element:
        name = name_of(child)
        if name == "AlternateContent":
            # AlternateContent holds the same thing twice: once for new programs and once for old ones.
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
        # A run's settings are its first child, which is far quicker to take than to search for.
        elif name == "r" and len(child) > 1 and (effects := effects_of(child[0])):
            yield with_markers("".join(_pieces(child, boxes)), **effects)
        elif name == "sym" and attribute(child, "font") == "Wingdings":
            yield _WINGDINGS_BY_HEX.get(attribute(child, "char")[-2:].upper(), "")
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name == "br":
            yield _GAP if attribute(child, "type") in ("page", "column") else "\n"
        elif name in ("txbxContent", "txBody"):
            boxes.append(text_in(child))
        elif name == "textpath":
            boxes.append(attribute(child, "string"))
        elif name == "oMathPara":
            yield from (f"{_GAP}{_equation_text(line)}{_GAP}" for line in child.iterfind("{*}oMath"))
        elif name == "oMath":
            yield _equation_text(child)
        elif name == "ffData":
            yield _form_choice(child)
        else:
            yield from _pieces(child, boxes)


def effects_of(settings: Element | None) -> dict[str, bool]:
    """Returns whether a run or a style is struck, raised or hidden. PowerPoint says so in attributes."""
    effects: dict[str, bool] = {}
    if settings is not None:
        for setting in settings.iterchildren("{*}strike", "{*}dstrike", "{*}vanish", "{*}position", "{*}vertAlign"):
            name, value = name_of(setting), attribute(setting, "val")
            if name in ("position", "vertAlign"):
                key, is_on = "is_raised", value == "superscript" or bool(_RAISED_POSITION.fullmatch(value))
            else:
                key, is_on = "is_hidden" if name == "vanish" else "is_struck", value not in _SWITCHED_OFF
            effects[key] = is_on or effects.get(key, False)
        if settings.get("strike") in ("sngStrike", "dblStrike"):
            effects["is_struck"] = True
        if settings.get("baseline", "0")[:1] not in "-0":
            effects["is_raised"] = True
    return effects


def _form_choice(field: Element) -> str:
    """The older kind of form field keeps a tick or a choice in its settings, and not as text."""
    box = field.find("{*}checkBox")
    if box is not None:
        ticked = box.find("{*}checked")
        if ticked is None:
            ticked = box.find("{*}default")
        return checkbox(ticked is not None and attribute(ticked, "val") not in _SWITCHED_OFF)
    entries = field.iterfind("{*}ddList/{*}listEntry")
    choices = {str(index): attribute(entry, "val") for index, entry in enumerate(entries)}
    return choices.get(attribute(field.find("{*}ddList/{*}result"), "val") or "0", "")


def charts_and_diagrams(archive: Archive, related: Iterable[Relationship]) -> Iterator[str]:
    """Yields the text of each chart and SmartArt diagram, which Office keeps in parts of their own."""
    for kind, part in related:
        if kind == "diagramData":
            yield text_in(archive.xml(part))
        elif kind == "chart":
            chart = archive.xml(part)
            series = (_series_text(chart, each) for each in chart.iter("{*}ser"))
            yield "\n".join(filter(None, [text_in(chart), *series]))


def _series_text(chart: Element, series: Element) -> str:
    """Writes a series as in "Sales: East 1, West 2"."""
    name = series.findtext("{*}tx//{*}v", "")
    labels = _points(chart, series, "cat") or _points(chart, series, "xVal")
    values = _points(chart, series, "val") or _points(chart, series, "yVal")
    # A comma may also group the digits of a number.
    separator = "; " if any("," in value for value in values.values()) else ", "
    points = separator.join(f"{labels.get(index, '')} {value}".strip() for index, value in values.items())
    return ": ".join(filter(None, (name, points)))


def _points(chart: Element, series: Element, axis: str) -> dict[str, str]:
    """Returns the points by index. A number has its cell's format, or the chart's if the cell's is General."""
    setting = chart.find("{*}date1904")
    is_1904 = setting is not None and attribute(setting, "val") not in _SWITCHED_OFF
    code = series.findtext(f"{{*}}{axis}//{{*}}formatCode", "General")
    if code == "General":
        code = _charts_own_format(series, axis)
    points: dict[str, str] = {}
    levels = series.findall(f"{{*}}{axis}//{{*}}lvl")
    for point in levels[0].iterfind("{*}pt") if levels else series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        text = point.findtext("{*}v", "")
        if name_of(point.getparent()) in ("numCache", "numLit") and _NUMBER.fullmatch(text):
            text = shown_number(float(text), point.get("formatCode", code), is_1904)
        points[point.get("idx")] = text
    # Categories may have levels, the innermost first. An outer one is only named at the first point of its group.
    for level in levels[1:]:
        starts = {point.get("idx"): point.findtext("{*}v", "") for point in level.iterfind("{*}pt")}
        group = ""
        for index in sorted(points.keys() | starts.keys(), key=int):
            group = starts.get(index, group)
            points[index] = f"{group} {points.get(index, '')}".strip()
    return points


def _charts_own_format(series: Element, axis: str) -> str:
    """Returns the format code of the data labels, or else of the axis. A plot names its horizontal axis first."""
    is_vertical = axis in ("val", "yVal")
    plot = series.getparent()
    ids = [attribute(each, "val") for each in plot.iterfind("{*}axId")][is_vertical : is_vertical + 1]
    holders = [*series.iterfind("{*}dLbls"), *plot.iterfind("{*}dLbls")] if is_vertical else []
    # The axis of a chart that stacks to 100% shows shares, and not the values.
    if not (is_vertical and attribute(plot.find("{*}grouping"), "val") == "percentStacked"):
        axes = plot.itersiblings("{*}catAx", "{*}dateAx", "{*}valAx")
        holders += [each for each in axes if attribute(each.find("{*}axId"), "val") in ids]
    # The labels of a pie chart may show shares too.
    holders = [each for each in holders if attribute(each.find("{*}showPercent"), "val") not in ("1", "true")]
    return next(filter(None, (attribute(each.find("{*}numFmt"), "formatCode") for each in holders)), "")


def _equation_text(element: Element) -> str:
    """Writes an equation on one line, as people type it: (a+b)/2, x^2, √(y)."""
    name = name_of(element)
    match name:
        case "t":
            return element.text or ""
        case "del" | "moveFrom":
            return ""
        case "f":
            fraction = f"{_term(_math_part(element, 'num'))}/{_term(_math_part(element, 'den'))}"
            return f"({fraction})" if _is_before_a_factor(element) else fraction
        case "sub" | "sup":
            script = _math_children(element)
            return _SCRIPT_MARKS[name] + _term(script) if script else ""
        case "limLow":
            return f"{_math_part(element, 'e')}_{_term(_math_part(element, 'lim'))} "
        case "limUpp":
            return f"{_math_part(element, 'e')}^{_term(_math_part(element, 'lim'))} "
        case "rad":
            degree = _math_part(element, "deg")
            return f"root({degree}, {_math_part(element, 'e')})" if degree else f"√({_math_part(element, 'e')})"
        case "nary":
            sign = _math_setting(element, "chr", "∫")
            return f"{sign}{_math_part(element, 'sub')}{_math_part(element, 'sup')} {_math_part(element, 'e')}"
        case "d":
            inside = _math_children(element, _math_setting(element, "sepChr", "|"))
            return _math_setting(element, "begChr", "(") + inside + _math_setting(element, "endChr", ")")
        case _:
            return _math_children(element, _SEPARATORS.get(name, ""))


def _math_children(element: Element, separator: str = "") -> str:
    return separator.join(filter(None, map(_equation_text, element)))


def _math_part(element: Element, name: str) -> str:
    part = element.find(f"{{*}}{name}")
    return "" if part is None else _equation_text(part)


def _is_before_a_factor(fraction: Element) -> bool:
    """Half of x must not read as 1/2x."""
    following = fraction.getnext()
    return following is not None and following.findtext(".//{*}t", "")[:1].isalnum()


def _term(text: str) -> str:
    return text if _SINGLE_TERM.fullmatch(text) else f"({text})"


def _math_setting(element: Element, name: str, default: str) -> str:
    setting = element.find(f"{{*}}{name_of(element)}Pr/{{*}}{name}")
    return default if setting is None else attribute(setting, "val")
