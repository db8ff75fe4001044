"""Parses what calamine leaves out of a workbook: number formats, text effects, errors, comments and merges."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from html import unescape
from itertools import pairwise, product

from lxml import etree

from notes_app.formats.builder import comment_text, one_line, render_markers, span_count, with_markers
from notes_app.formats.note import Unreadable
from notes_app.formats.office.archives import Archive, Element, attribute, open_archive, relationship_id
from notes_app.formats.office.number_formats import (
    BUILT_IN_CODES,
    CALAMINE_DATE,
    kind_of_format,
    shown_number,
    with_value,
)
from notes_app.formats.office.ooxml import effects_of, paragraph_text
from notes_app.formats.office.opendocument import TABLE, annotation_text, lines_in, mark_runs, style_effects

_LAST_ROW = 1_048_576
_ADDRESS = re.compile(r"(?P<column>[A-Z]{1,3})(?P<row>[1-9]\d{0,6})")
# A regular expression finds the tags of rows and cells several times faster than an XML parser does.
_ROW_OR_CELL = re.compile(
    r"""<(?:\w+:)?(?:(row)|c)(?=[\s/>])
    (?: \s+ (?: r=["']([A-Z]{0,3})(\d{1,7})["'] | s=["'](\d+)["'] | t=["'](\w+)["'] | [^\s<>]+ ) )*+
    (?: >(\s*<(?:\w+:)?f\b[^<]*(?:</(?:\w+:)?f>)?)? (?:\s*<(?:\w+:)?v>([^<]*))? )?""",
    re.VERBOSE,
)
# The error values, by their codes in .xls and .xlsb files.
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
# A script may write a formula without working it out. As an empty cell, it would go missing from a sum unseen.
_NO_RESULT = "(formula with no saved result)"
_RESULT_OTHER_THAN_ZERO = re.compile(r"f>\s*<(?:\w+:)?v>(?!0?<)")
# The records of an .xlsb file, as [MS-XLSB] numbers them.
_ROW, _FORMAT, _STYLE, _WORKBOOK_SETTINGS, _SHEET, _MERGE, _CELL_STYLES = 0, 44, 47, 153, 156, 176, 617
_SHORT_NUMBER_CELL = 2
_NUMBER_CELLS = (_SHORT_NUMBER_CELL, 5, 9)
_ERROR_CELLS = (3, 11)
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_REPEATS, _HEIGHT = f"{TABLE}number-columns-repeated", f"{TABLE}number-rows-spanned"
_FORMULA, _VALUE, _TIME = f"{TABLE}formula", f"{_OFFICE}value", f"{_OFFICE}time-value"
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M(\d+(?:\.\d+)?)S")


@dataclass
class SheetDetails:
    """Rows and columns are counted from 0."""

    # Cells with an error, effects or a number format: the row, the column, the shown text, and the value unless a date.
    texts: list[tuple[int, int, str, float | None]] = field(default_factory=list)
    # The first row, the column and the last row of each merged range.
    merges: list[tuple[int, int, int]] = field(default_factory=list)
    comments: list[tuple[int, str]] = field(default_factory=list)
    # The row and column of each cell whose font is struck.
    struck: list[tuple[int, int]] = field(default_factory=list)
    is_1904: bool = False

    def add_text(self, row: int, column: int, text: str) -> None:
        self.texts.append((row, column, text, None))

    def add_number(self, row: int, column: int, value: float, code: str) -> None:
        # calamine converts a date far faster, but takes a date before the workbook's first day for a time.
        if code == CALAMINE_DATE and value >= 1:
            return
        shown = shown_number(value, code, self.is_1904)
        self.texts.append((row, column, shown, None if kind_of_format(code) == "date" else value))


def workbook_details(location: str) -> dict[str, SheetDetails]:
    """Returns each sheet's details, by its name."""
    with open(location, "rb") as file:
        # An .xls file may end in a zip file, which holds its theme.
        if file.read(2) != b"PK" or not zipfile.is_zipfile(file):
            return dict(_in_xls(location))
    with open_archive(location, "spreadsheet") as archive:
        if archive.has("content.xml"):
            return dict(_in_ods(archive))
        main_part = archive.main_part()
        return dict(_in_xlsb(archive, main_part) if main_part.endswith(".bin") else _in_xlsx(archive, main_part))


def _codes_by_style(format_ids: list[int], own_codes: dict[int, str]) -> dict[int, str]:
    """Returns the format code of each cell style, except for styles that show a number unformatted."""
    own = {id_: CALAMINE_DATE if kind_of_format(code) == "date" else code for id_, code in own_codes.items()}
    known = BUILT_IN_CODES | own
    codes = (known.get(format_id, "") for format_id in format_ids)
    return {style: code for style, code in enumerate(codes) if kind_of_format(code) != "general"}


def _in_xlsx(archive: Archive, main_part: str) -> Iterator[tuple[str, SheetDetails]]:
    related = archive.relationships(main_part)
    parts = dict(related.values())
    codes: dict[str, str] = {}
    struck: set[str] = set()
    if styles_part := parts.get("styles"):
        styles = archive.xml(styles_part)
        own = {int(each.get("numFmtId")): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
        cell_styles = styles.findall("{*}cellXfs/{*}xf")
        ids = [int(style.get("numFmtId", 0)) for style in cell_styles]
        codes = {str(style): code for style, code in _codes_by_style(ids, own).items()}
        fonts = {str(at) for at, font in enumerate(styles.iterfind("{*}fonts/*")) if effects_of(font).get("is_struck")}
        struck = {str(at) for at, style in enumerate(cell_styles) if style.get("fontId") in fonts}
    shared = enumerate(_rich_strings(archive, parts["sharedStrings"], "si") if "sharedStrings" in parts else ())
    marked = {str(at): text for at, string in shared if (text := _marked_text(string))}
    workbook = archive.xml(main_part)
    is_1904 = attribute(workbook.find("{*}workbookPr"), "date1904") in ("1", "true")
    asks_to_calculate = attribute(workbook.find("{*}calcPr"), "fullCalcOnLoad") in ("1", "true")
    for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
        if found := related.get(relationship_id(sheet)):
            details = SheetDetails(comments=list(_xlsx_comments(archive, found.part)), is_1904=is_1904)
            xml = archive.read(found.part).decode("utf-8", "replace")
            # XlsxWriter saves 0 for every formula, and leaves the calculation to the program that opens the file.
            trusts_zero = not asks_to_calculate or bool(_RESULT_OTHER_THAN_ZERO.search(xml))
            _add_xlsx_cells(details, xml, codes, struck, marked, trusts_zero=trusts_zero)
            for string in _rich_strings(archive, found.part, "is") if "rPr>" in xml else ():
                if (text := _marked_text(string)) and (cell := _ADDRESS.fullmatch(string.getparent().get("r", ""))):
                    details.add_text(int(cell["row"]) - 1, _column(cell["column"]), text)
            yield sheet.get("name"), details


def _rich_strings(archive: Archive, part: str, tag: str) -> Iterator[Element]:
    """Yields a part's strings, or none if no run is struck or raised, which spares most workbooks the XML parser."""
    xml = archive.read(part) if archive.has(part) else b""
    if b"superscript" in xml or b"<strike" in xml or b":strike" in xml:
        yield from archive.xml(part).iter(f"{{*}}{tag}")


def _marked_text(string: Element) -> str:
    """Returns "" for a string without effects, since calamine's text is right for it."""
    is_marked = any(any(effects_of(settings).values()) for settings in string.iter("{*}rPr"))
    return one_line(paragraph_text(string).replace("_x000D_", " ")) if is_marked else ""


def _add_xlsx_cells(
    details: SheetDetails,
    xml: str,
    codes: dict[str, str],
    struck: set[str],
    marked: dict[str, str],
    *,
    trusts_zero: bool,
) -> None:
    """`codes` and `struck` are keyed by a cell's style, and `marked` by the index of its shared string."""
    if not (codes or struck or marked or '"e"' in xml or "'e'" in xml or "f>" in xml):
        return
    row = column = -1
    for found in _ROW_OR_CELL.finditer(xml):
        is_row, letters, digits, style, kind, formula, value = found.groups()
        # A row or a cell without an address follows the one before it.
        if is_row:
            row, column = int(digits) - 1 if digits else row + 1, -1
            continue
        row, column = (int(digits) - 1, _column(letters)) if letters else (row, column + 1)
        if style in struck:
            details.struck.append((row, column))
        if kind == "s" and value in marked:
            details.add_text(row, column, marked[value])
        elif kind == "e" and value:
            details.add_text(row, column, unescape(value))
        elif kind in (None, "n") and formula and (not value or (value == "0" and not trusts_zero)):
            details.add_text(row, column, _NO_RESULT)
        elif kind in (None, "n") and value and (code := codes.get(style or "0")):
            try:
                details.add_number(row, column, float(value), code)
            except ValueError:
                continue


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _xlsx_comments(archive: Archive, sheet_part: str) -> Iterator[tuple[int, str]]:
    parts = dict(archive.relationships(sheet_part).values())
    # For old programs, Excel repeats each thread as a plain comment behind a long notice.
    comments = _by_cell(archive, parts.get("comments")) | _by_cell(archive, parts.get("threadedComment"))
    for cell, texts in comments.items():
        found = _ADDRESS.fullmatch(cell)
        if found and int(found["row"]) <= _LAST_ROW:
            yield from ((int(found["row"]) - 1, comment_text(text)) for text in texts)


def _by_cell(archive: Archive, part: str | None) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    if part:
        for comment in archive.xml(part).iter("{*}comment", "{*}threadedComment"):
            pieces = (piece.text or "" for piece in comment.iter("{*}text", "{*}t"))
            texts.setdefault(comment.get("ref", ""), []).append("".join(pieces))
    return texts


def _in_xls(location: str) -> Iterator[tuple[str, SheetDetails]]:
    import xlrd

    # xlrd's warnings would go to the standard output, which carries the child process's replies.
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True, "logfile": io.StringIO()}
    with xlrd.open_workbook(location, use_mmap=False, ignore_workbook_corruption=True, **options) as book:
        own = {each.format_key: each.format_str for each in book.format_list}
        codes = _codes_by_style([style.format_key for style in book.xf_list], own)
        fonts = enumerate(book.font_list)
        by_font = {at: {"is_struck": bool(font.struck_out), "is_raised": font.escapement == 1} for at, font in fonts}
        struck = {at for at, style in enumerate(book.xf_list) if by_font.get(style.font_index, {}).get("is_struck")}
        for sheet in book:
            details = SheetDetails(is_1904=bool(book.datemode))
            for row in range(sheet.nrows):
                for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
                    if struck and sheet.cell_xf_index(row, column) in struck:
                        details.struck.append((row, column))
                    if kind == xlrd.XL_CELL_ERROR:
                        details.add_text(row, column, _ERRORS.get(value, "#N/A"))
                    elif type(value) is float and (code := codes.get(sheet.cell_xf_index(row, column))):
                        details.add_number(row, column, value, code)
            for (row, column), runs in sheet.rich_text_runlist_map.items():
                # Each run is its offset and its font. What stands before the first has the cell's font.
                text = sheet.cell_value(row, column)
                spans = pairwise([*runs, (None, 0)])
                pieces = (with_markers(text[at:end], **by_font.get(font, {})) for (at, font), (end, _) in spans)
                details.add_text(row, column, one_line(render_markers(text[: runs[0][0]] + "".join(pieces))))
            details.comments = [(row, comment_text(note.text)) for (row, _), note in sheet.cell_note_map.items()]
            yield sheet.name, details


def _in_xlsb(archive: Archive, main_part: str) -> Iterator[tuple[str, SheetDetails]]:
    related = archive.relationships(main_part)
    styles_part = dict(related.values()).get("styles")
    codes = _xlsb_codes(archive.read(styles_part)) if styles_part else {}
    is_1904 = False
    for kind, record in _records(archive.read(main_part)):
        if kind == _WORKBOOK_SETTINGS:
            is_1904 = bool(record[0] & 1)
        elif kind == _SHEET:
            id_, end = _wide_string(record, 8)
            if id_ in related:
                details = SheetDetails(is_1904=is_1904)
                _add_xlsb_cells(details, archive.read(related[id_].part), codes)
                yield _wide_string(record, end)[0], details


def _xlsb_codes(styles: bytes) -> dict[int, str]:
    own = {}
    ids: list[int] = []
    for kind, record in _records(styles):
        if kind == _FORMAT:
            own[int.from_bytes(record[:2], "little")] = _wide_string(record, 2)[0]
        elif kind == _CELL_STYLES:
            # The named styles come first, in records of the same kind.
            ids.clear()
        elif kind == _STYLE:
            ids.append(int.from_bytes(record[2:4], "little"))
    return _codes_by_style(ids, own)


def _add_xlsb_cells(details: SheetDetails, sheet: bytes, codes: dict[int, str]) -> None:
    row = 0
    for kind, record in _records(sheet):
        # A row's record opens with its number, and a cell's with its column.
        if kind == _ROW:
            row = int.from_bytes(record[:4], "little")
        elif kind in _ERROR_CELLS:
            details.add_text(row, int.from_bytes(record[:2], "little"), _ERRORS.get(record[8], "#N/A"))
        elif kind in _NUMBER_CELLS and (code := codes.get(int.from_bytes(record[4:7], "little"))):
            details.add_number(row, int.from_bytes(record[:2], "little"), _xlsb_number(kind, record), code)
        elif kind == _MERGE:
            first_row, last_row, column = struct.unpack_from("<3I", record)
            details.merges.append((first_row, column, last_row))


def _xlsb_number(kind: int, record: bytes) -> float:
    if kind != _SHORT_NUMBER_CELL:
        return float(struct.unpack_from("<d", record, 8)[0])
    # An RkNumber. Its lowest bits say whether it is in hundredths, and whether it is whole or the top of a double.
    bits: int = struct.unpack_from("<i", record, 8)[0]
    number: float = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<ii", 0, bits & ~3))[0]
    return number / (100 if bits & 1 else 1)


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _varint(data, at)
        size, at = _varint(data, at)
        yield kind, data[at : at + size]
        at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Returns the number and its end. Each byte holds seven bits, and its eighth says that another byte follows."""
    number = 0
    for place, byte in enumerate(data[at : at + 4]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, at + place + 1
    raise Unreadable("a damaged spreadsheet: one of its records breaks off")


def _wide_string(record: bytes, at: int) -> tuple[str, int]:
    end = at + 4 + 2 * int.from_bytes(record[at : at + 4], "little")
    return record[at + 4 : end].decode("utf-16-le", "replace"), end


def _in_ods(archive: Archive) -> Iterator[tuple[str, SheetDetails]]:
    details = SheetDetails()
    row = 0
    by_style = None
    # Rows are parsed one at a time, since the tree of a large workbook takes much memory.
    content = io.BytesIO(archive.read("content.xml"))
    for _, element in etree.iterparse(content, tag=(f"{TABLE}table", f"{TABLE}table-row"), resolve_entities=False):
        if by_style is None:
            # The styles come before the first row.
            by_style = style_effects(element.getroottree().getroot())
        if element.tag == f"{TABLE}table":
            yield attribute(element, "name"), details
            details, row = SheetDetails(), 0
        elif row < _LAST_ROW:
            rows = range(row, min(row + span_count(element.get(f"{TABLE}number-rows-repeated")), _LAST_ROW))
            _add_ods_row(details, element, rows, by_style)
            row = rows.stop
        element.clear()


def _add_ods_row(details: SheetDetails, row: Element, rows: range, by_style: dict[str, dict[str, bool]]) -> None:
    details.comments += [(rows.start, annotation_text(each)) for each in row.iter(f"{_OFFICE}annotation")]
    column = 0
    for cell in row:
        settings = dict(cell.items())
        start = column
        column += span_count(settings[_REPEATS]) if _REPEATS in settings else 1
        if _HEIGHT in settings:
            details.merges.append((rows.start, start, rows.start + span_count(settings[_HEIGHT]) - 1))
        is_calculated_or_a_number = _VALUE in settings or _TIME in settings or _FORMULA in settings
        if is_calculated_or_a_number and len(cell) and (shown := _ods_shown(cell, settings)):
            details.texts += [place + shown for place in product(rows, range(start, column))]
        elif by_style and mark_runs(cell, by_style):
            text = one_line(" ".join(lines_in(cell)))
            details.texts += [(*place, text, None) for place in product(rows, range(start, column))]
        if by_style and len(cell) and by_style.get(settings.get(f"{TABLE}style-name", ""), {}).get("is_struck"):
            details.struck += product(rows, range(start, column))


def _ods_shown(cell: Element, settings: dict[str, str]) -> tuple[str, float | None] | None:
    """Returns the text and value of a number, a time or an error. The file holds the text as it was last shown."""
    number, time = settings.get(_VALUE), settings.get(_TIME)
    last = cell[-1]
    text = " ".join((" ".join(lines_in(cell)) if len(last) else last.text or "").split())
    if text in ("", number):
        return None
    if text in ("TRUE", "FALSE") or text.startswith("Err:") or (text.startswith("#") and text[1:2].isalpha()):
        return text, None
    if number is not None:
        return with_value(text, float(number)), float(number)
    if duration := _DURATION.fullmatch(time or ""):
        sign, hours, minutes, seconds = duration.groups()
        days = float(f"{sign}1") * (int(hours) * 3600 + int(minutes) * 60 + float(seconds)) / 86400
        # A time's text may leave out whole days and the sign, and a lone figure leaves out the minutes.
        wraps = (int(hours) >= 24 and str(int(hours)) not in text) or sign not in text
        is_cut = int(minutes) > 0 and len(re.findall(r"\d+", text)) == 1
        return f"{text} (={sign}{hours}:{minutes}:{seconds})" if wraps or is_cut else text, days
    return None
