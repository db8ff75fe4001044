"""PDF, which is cited by page: its text, form values and comments, and which of its pages need OCR."""

import ctypes
import io
import math
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pypdfium2 import PdfDocument, PdfiumError, PdfMatrix, PdfObject, raw

from notes_app.formats.builder import comment_text, one_line
from notes_app.formats.decoding import tidy
from notes_app.formats.note import Note, Unreadable, note_of_pages
from notes_app.formats.pdf_text import has_gibberish, with_ligatures_in_order, with_words_rejoined, without_gibberish

# Looking up the printed text at a place goes through the whole page, so each page allows only this many lookups.
_MAX_LOOKUPS = 200
_LONGEST_CONTEXT = 80
# How far from a field its printed label may reach, in points.
_LABEL_WIDTH = 200
# What separates one label from the next on a line: a colon, a rule to write on, or a row of dots.
_END_OF_LABEL = re.compile(r":|_{2,}|\.{3,}")
_TAG = re.compile(r"<[^<>]*>")

# A scan may carry a page number, a stamp or the scanner's name. A page with more letters than this is not one.
_MOST_LETTERS_IN_A_STAMP = 200
# The share of the page that its pictures must cover together. A logo is smaller.
_LEAST_SHARE_OF_PICTURES = 0.025
# The middle share of a picture's width and height. Text further out is a stamp on a scan, however long it is.
_INNER_PART = 0.8
# Looking up the text on a picture goes through the whole page, so only this many pictures of a page are checked.
_MOST_PICTURES = 200
# Some programs print each letter as a shape. Rules and frames are fewer.
_LEAST_SHAPES = 50
_DEEPEST_FORMS = 4
# Browsers make an object of each letter. Going through so many takes half as long as parsing the page.
_MANY_OBJECTS = 500
_BROWSERS_PRODUCER = "Skia/"
# Even in a compressed PDF, "/Image" stands in the clear before each picture, except an inline one.
_PICTURE = re.compile(rb"/Image\b")
# Pages may share fonts and pictures. Copying a page larger than this is slower than going through its objects.
_LARGEST_COPY_BYTES = 1_000_000

# How many of a page's characters are sampled to tell which way its text runs.
_SAMPLED_CHARS = 50


class _Page(NamedTuple):
    text: str
    needs_ocr: bool


def read_pdf(location: str) -> Note:
    pages = _pages(location)
    note = note_of_pages(with_words_rejoined([page.text for page in pages]))
    note.scanned_pages = [number for number, page in enumerate(pages, 1) if page.needs_ocr]
    if not note.text.strip() and not note.scanned_pages:
        raise Unreadable("a PDF with no text in it")
    return note


def _pages(location: str) -> list[_Page]:
    try:
        with open(location, "rb") as file, PdfDocument(file) as document:
            document.init_forms()
            scans = _ScanFinder(location)
            return [_parse_page(page, number, scans) for number, page in enumerate(document, 1)]
    except PdfiumError as error:
        if "password" in str(error).lower():
            raise Unreadable("an encrypted PDF") from None
        raise Unreadable("a damaged PDF") from None


def _parse_page(page: Any, number: int, scans: "_ScanFinder") -> _Page:
    """Closes the page, so that a long PDF is never in memory all at once."""
    text_page = page.get_textpage()
    printed = text_page.get_text_bounded()
    is_garbled = has_gibberish(text_page, printed)
    needs_ocr = is_garbled or scans.may_show_more_text(page, number, text_page, printed)
    added = "\n".join(_annotation_lines(page, None if is_garbled else text_page))
    rotation = _upright_rotation(text_page)
    if rotation or page.get_rotation():
        text_page.close()
        _turn_upright(page, rotation)
        text_page = page.get_textpage()
        printed = text_page.get_text_bounded()
    printed = without_gibberish(text_page) if is_garbled else with_ligatures_in_order(printed, text_page)
    page.close()
    return _Page(f"{tidy(printed).strip()}\n\n{tidy(added)}".strip(), needs_ocr)


def _turn_upright(page: Any, rotation: int) -> None:
    """Rotates the page in memory. PDFium extracts upside-down text backwards, and runs sideways lines together."""
    turn = PdfMatrix().rotate(rotation)
    left, bottom, right, top = turn.on_rect(*page.get_bbox())
    for drawn in page.get_objects(max_depth=1):
        drawn.transform(turn.translate(-left, -bottom))
    page.set_mediabox(0, 0, right - left, top - bottom)
    page.set_cropbox(0, 0, right - left, top - bottom)
    page.set_rotation(0)


def _upright_rotation(text_page: Any) -> int:
    """Returns the clockwise rotation, in degrees, that makes most of the text upright."""
    count = text_page.count_chars()
    quarter_turns: Counter[int] = Counter()
    matrix = raw.FS_MATRIX()
    for index in range(0, count, count // _SAMPLED_CHARS + 1):
        if not raw.FPDFText_IsGenerated(text_page, index) and raw.FPDFText_GetMatrix(text_page, index, matrix):
            quarter_turns[round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4] += 1
    return 90 * max(quarter_turns, key=quarter_turns.__getitem__, default=0)


class _ScanFinder:
    """Tells which pages of one PDF may show text that they do not hold as text. Pages must be given in order."""

    def __init__(self, location: str) -> None:
        self._location = location
        self._checksums: set[int] = set()
        self._is_copying_cheap = True

    def may_show_more_text(self, page: Any, number: int, text_page: Any, text: str) -> bool:
        letters = _count_letters(text)
        has_own_text = letters > _MOST_LETTERS_IN_A_STAMP
        if (
            has_own_text
            and raw.FPDFPage_CountObjects(page) > _MANY_OBJECTS
            and not self._may_have_pictures(page, number)
        ):
            return False
        pictures = list(islice(_objects(page, raw.FPDF_PAGEOBJ_IMAGE), _MOST_PICTURES))
        if not has_own_text:
            shapes = len(list(islice(_objects(page, raw.FPDF_PAGEOBJ_PATH), _LEAST_SHAPES)))
            if shapes == _LEAST_SHAPES or (not letters and (pictures or shapes)):
                return True
        width, height = page.get_size()
        least_area = _LEAST_SHARE_OF_PICTURES * width * height
        if _area(pictures) < least_area:
            return False
        bare = [picture for picture in pictures if not _lies_under_text(picture, text_page)]
        # A banner or a slide's background goes to OCR only on the first page that has it.
        checksums = [zlib.crc32(picture.get_data()) for picture in bare]
        new = [picture for picture, checksum in zip(bare, checksums, strict=True) if checksum not in self._checksums]
        if _area(new) < least_area:
            return False
        self._checksums.update(checksums)
        return True

    def _may_have_pictures(self, page: Any, number: int) -> bool:
        """PDFium does not show a page's resources, but it saves them with a copy of the page."""
        # Only browsers are known to write no inline pictures, which the search below would miss.
        if not page.pdf.get_metadata_value("Producer").startswith(_BROWSERS_PRODUCER):
            return True
        if not self._has_pictures or not self._is_copying_cheap:
            return self._has_pictures
        saved = io.BytesIO()
        with PdfDocument.new() as copy:
            if not raw.FPDF_ImportPages(copy, page.pdf, b"%d" % number, 0):
                return True
            copy.save(saved)
        self._is_copying_cheap = saved.tell() <= _LARGEST_COPY_BYTES
        return bool(_PICTURE.search(saved.getvalue()))

    @cached_property
    def _has_pictures(self) -> bool:
        return bool(_PICTURE.search(Path(self._location).read_bytes()))


def _objects(page: Any, kind: int) -> Iterator[Any]:
    """pypdfium2's own walk wraps every run of text in an object, which takes a fifth as long as parsing the page."""

    def within(form: Any, depth: int) -> Iterator[Any]:
        parent = page.raw if form is None else form.raw
        count = raw.FPDFPage_CountObjects if form is None else raw.FPDFFormObj_CountObjects
        get = raw.FPDFPage_GetObject if form is None else raw.FPDFFormObj_GetObject
        for index in range(count(parent)):
            handle = get(parent, index)
            found = raw.FPDFPageObj_GetType(handle)
            if found == kind:
                yield PdfObject(handle, page, container=form)
            elif found == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORMS:
                yield from within(PdfObject(handle, page, container=form), depth + 1)

    return within(None, 1)


def _lies_under_text(picture: Any, text_page: Any) -> bool:
    """Returns whether text lies over the picture, as over a background or over a scan that has had OCR already."""
    left, bottom, right, top = _bounds(picture)
    x, y = (left + right) / 2, (bottom + top) / 2
    width, height = _INNER_PART * (right - left), _INNER_PART * (top - bottom)
    text = text_page.get_text_bounded(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    if _count_letters(text) > _MOST_LETTERS_IN_A_STAMP:
        return True
    nearest = text_page.get_index(x, y, width, height)
    if nearest is None:
        return False
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text_page, nearest))
    return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _count_letters(text: str) -> int:
    """Stops counting once there are more letters than a stamp has."""
    return len(list(islice(filter(str.isalnum, text), _MOST_LETTERS_IN_A_STAMP + 1)))


def _area(pictures: list[Any]) -> float:
    return sum((right - left) * (top - bottom) for left, bottom, right, top in map(_bounds, pictures))


def _bounds(drawn: Any) -> tuple[float, float, float, float]:
    """Returns an object's bounds on the page. A form object scales and moves what is in it."""
    bounds: tuple[float, float, float, float] = drawn.get_bounds()
    while (drawn := drawn.container) is not None:
        bounds = drawn.get_matrix().on_rect(*bounds)
    return bounds


def _annotation_lines(page: Any, text_page: Any) -> Iterator[str]:
    """Yields what people have added to a page: the values in its form, and their comments."""
    lookups_left = _MAX_LOOKUPS
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        handle = raw.FPDFPage_GetAnnot(page, index)
        try:
            line = _Annotation(handle, page.pdf.formenv, text_page if lookups_left > 0 else None).text()
        finally:
            raw.FPDFPage_CloseAnnot(handle)
        if line:
            lookups_left -= 1
            yield line


class _Annotation:
    def __init__(self, handle: Any, form: Any, text_page: Any) -> None:
        """`form` is None in a PDF that lists no fields. `text_page` is None if no printed text is to be looked up."""
        self._handle = handle
        self._form = form
        self._text_page = text_page

    def text(self) -> str:
        kind = raw.FPDFAnnot_GetSubtype(self._handle)
        is_hidden = raw.FPDFAnnot_GetFlags(self._handle) & raw.FPDF_ANNOT_FLAG_HIDDEN
        # A pop-up repeats the comment that it belongs to.
        if is_hidden or kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            return ""
        if kind == raw.FPDF_ANNOT_WIDGET:
            return self._field_text()
        comment = self._entry("Contents") or one_line(_TAG.sub(" ", self._entry("RC")))
        marks_text = kind in (raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_STRIKEOUT)
        context = self._printed_text_in(*self._box())[:_LONGEST_CONTEXT] if comment and marks_text else ""
        return comment_text(comment, self._entry("T"), context)

    def _field_text(self) -> str:
        kind = raw.FPDFAnnot_GetFormFieldType(self._form, self._handle) if self._form else -1
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            return self._tick()
        if kind < 0:
            # Merging PDFs often keeps the fields, and loses the list of them.
            value = "" if self._entry("AS") == "Off" else self._entry("V")
        elif raw.FPDFAnnot_GetFormFieldFlags(self._form, self._handle) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
            value = ""
        else:
            value = self._chosen_options() or self._of_field(raw.FPDFAnnot_GetFormFieldValue)
        if not value.strip():
            return ""
        label = self._of_field(raw.FPDFAnnot_GetFormFieldAlternateName) or self._label_before() or self._name()
        return f"{label.rstrip(': ')}: {value}" if label else value

    def _tick(self) -> str:
        if not raw.FPDFAnnot_IsChecked(self._form, self._handle):
            return ""
        label = self._of_field(raw.FPDFAnnot_GetFormFieldAlternateName) or self._name()
        return f"☒ {label}: {self._of_field(raw.FPDFAnnot_GetFormFieldExportValue)}"

    def _chosen_options(self) -> str:
        """Returns the chosen options as the list shows them, since the field's value may be a code."""
        if not self._form:
            return ""
        options = range(raw.FPDFAnnot_GetOptionCount(self._form, self._handle))
        chosen = (index for index in options if raw.FPDFAnnot_IsOptionSelected(self._form, self._handle, index))
        return ", ".join(self._of_field(raw.FPDFAnnot_GetOptionLabel, index) for index in chosen)

    def _label_before(self) -> str:
        left, bottom, _, top = self._box()
        before = self._printed_text_in(left - _LABEL_WIDTH, bottom, left, top)
        labels = [label.strip() for label in _END_OF_LABEL.split(before)]
        return next(filter(None, reversed(labels)), "")[-_LONGEST_CONTEXT:]

    def _box(self) -> tuple[float, float, float, float]:
        """Returns left, bottom, right and top."""
        box = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(self._handle, box)
        return box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top)

    def _printed_text_in(self, *box: float) -> str:
        return "" if self._text_page is None else one_line(self._text_page.get_text_bounded(*box))

    def _name(self) -> str:
        return self._of_field(raw.FPDFAnnot_GetFormFieldName) or self._entry("T")

    def _entry(self, key: str) -> str:
        return _string_from(raw.FPDFAnnot_GetStringValue, self._handle, key.encode())

    def _of_field(self, getter: Callable[..., int], *arguments: int) -> str:
        return _string_from(getter, self._form, self._handle, *arguments) if self._form else ""


def _string_from(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium's getters tell the size when they are given no room, and write UTF-16 that ends in a NUL."""
    size = getter(*arguments, None, 0)
    room = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(room, ctypes.POINTER(ctypes.c_ushort)), size)
    return room.raw[:-2].decode("utf-16-le", "replace")
