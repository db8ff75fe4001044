"""What people add to a PDF's page: the values in its form, and their comments."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any

from notes_app.notes.readers.builder import one_line
from notes_app.notes.readers.margins import comment_text

# Looking up the print at a place goes through the whole page, so it is done only so often for each.
_MAX_LOOKUPS = 200
_LONGEST_CONTEXT = 80
# In points: how far from a field its printed label may reach.
_LABEL_WIDTH = 200
# What parts one label from the next on a line: a colon, a rule to write on, or a row of dots.
_END_OF_LABEL = re.compile(r":|_{2,}|\.{3,}")
_TAG = re.compile(r"<[^<>]*>")


def annotation_lines(page: Any, text_page: Any) -> Iterator[str]:
    from pypdfium2 import raw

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
        """`form` is None in a PDF that lists no fields, and `text_page` if the print is not to be looked up."""
        from pypdfium2 import raw

        self._raw = raw
        self._handle = handle
        self._form = form
        self._text_page = text_page

    def text(self) -> str:
        raw = self._raw
        kind = raw.FPDFAnnot_GetSubtype(self._handle)
        is_hidden = raw.FPDFAnnot_GetFlags(self._handle) & raw.FPDF_ANNOT_FLAG_HIDDEN
        # A pop-up repeats the comment that it belongs to.
        if is_hidden or kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            return ""
        if kind == raw.FPDF_ANNOT_WIDGET:
            return self._field_text()
        comment = self._entry("Contents") or one_line(_TAG.sub(" ", self._entry("RC")))
        marks_text = kind in (raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_STRIKEOUT)
        context = self._print_in(*self._box())[:_LONGEST_CONTEXT] if comment and marks_text else ""
        return comment_text(comment, self._entry("T"), context)

    def _field_text(self) -> str:
        raw = self._raw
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
        raw = self._raw
        if not raw.FPDFAnnot_IsChecked(self._form, self._handle):
            return ""
        label = self._of_field(raw.FPDFAnnot_GetFormFieldAlternateName) or self._name()
        return f"☒ {label}: {self._of_field(raw.FPDFAnnot_GetFormFieldExportValue)}"

    def _chosen_options(self) -> str:
        """As the list shows them. The field's value may be a code."""
        raw = self._raw
        if not self._form:
            return ""
        options = range(raw.FPDFAnnot_GetOptionCount(self._form, self._handle))
        chosen = (index for index in options if raw.FPDFAnnot_IsOptionSelected(self._form, self._handle, index))
        return ", ".join(self._of_field(raw.FPDFAnnot_GetOptionLabel, index) for index in chosen)

    def _label_before(self) -> str:
        left, bottom, _, top = self._box()
        before = self._print_in(left - _LABEL_WIDTH, bottom, left, top)
        labels = [label.strip() for label in _END_OF_LABEL.split(before)]
        return next(filter(None, reversed(labels)), "")[-_LONGEST_CONTEXT:]

    def _box(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top."""
        box = self._raw.FS_RECTF()
        self._raw.FPDFAnnot_GetRect(self._handle, box)
        return box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top)

    def _print_in(self, *box: float) -> str:
        return "" if self._text_page is None else one_line(self._text_page.get_text_bounded(*box))

    def _name(self) -> str:
        return self._of_field(self._raw.FPDFAnnot_GetFormFieldName) or self._entry("T")

    def _entry(self, key: str) -> str:
        return _string_from(self._raw.FPDFAnnot_GetStringValue, self._handle, key.encode())

    def _of_field(self, getter: Callable[..., int], *arguments: int) -> str:
        return _string_from(getter, self._form, self._handle, *arguments) if self._form else ""


def _string_from(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium's getters tell the size when they are given no room, and write UTF-16 that ends in a NUL."""
    size = getter(*arguments, None, 0)
    room = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(room, ctypes.POINTER(ctypes.c_ushort)), size)
    return room.raw[:-2].decode("utf-16-le", "replace")
