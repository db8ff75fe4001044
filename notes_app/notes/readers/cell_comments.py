"""The comments on a workbook's cells, which the library that reads the values passes over."""

import re
import zipfile
from collections.abc import Iterator

from notes_app.notes.readers.archives import Archive, Element, attribute, open_archive, relationship_id
from notes_app.notes.readers.margins import comment_text
from notes_app.notes.readers.open_document_text import annotation_text

_LAST_ROW = 1_048_576
_CELL = re.compile(r"[A-Z]{1,3}(?P<row>[1-9]\d{0,6})")


def cell_comments(location: str) -> dict[str, list[tuple[int, str]]]:
    """By the name of the sheet, each with its row. The binary formats give none."""
    if not zipfile.is_zipfile(location):
        return {}
    with open_archive(location, "spreadsheet") as archive:
        if archive.has("content.xml"):
            return _in_open_document(archive)
        if archive.has("xl/workbook.xml"):
            return _in_excel(archive, "xl/workbook.xml")
    return {}


def _in_excel(archive: Archive, main_part: str) -> dict[str, list[tuple[int, str]]]:
    related = archive.relationships(main_part)
    return {
        sheet.get("name"): list(_of_excel_sheet(archive, related[relationship_id(sheet)].part))
        for sheet in archive.xml(main_part).iterfind("{*}sheets/{*}sheet")
        if relationship_id(sheet) in related
    }


def _of_excel_sheet(archive: Archive, sheet_part: str) -> Iterator[tuple[int, str]]:
    parts = dict(archive.relationships(sheet_part).values())
    # For old programs, Excel repeats each thread as a plain comment behind a long notice.
    comments = _by_cell(archive, parts.get("comments")) | _by_cell(archive, parts.get("threadedComment"))
    for cell, texts in comments.items():
        found = _CELL.fullmatch(cell)
        if found and int(found["row"]) <= _LAST_ROW:
            yield from ((int(found["row"]), comment_text(text)) for text in texts)


def _by_cell(archive: Archive, part: str | None) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    if part:
        for comment in archive.xml(part).iter("{*}comment", "{*}threadedComment"):
            pieces = (piece.text or "" for piece in comment.iter("{*}text", "{*}t"))
            texts.setdefault(comment.get("ref", ""), []).append("".join(pieces))
    return texts


def _in_open_document(archive: Archive) -> dict[str, list[tuple[int, str]]]:
    # The tree of a large workbook takes much memory, and few have comments.
    if b":annotation" not in archive.read("content.xml"):
        return {}
    sheets = archive.xml("content.xml").iterfind("{*}body/{*}spreadsheet/{*}table")
    return {attribute(sheet, "name"): list(_of_open_document_sheet(sheet)) for sheet in sheets}


def _of_open_document_sheet(sheet: Element) -> Iterator[tuple[int, str]]:
    number = 1
    for row in sheet.iter("{*}table-row"):
        if number > _LAST_ROW:
            return
        yield from ((number, annotation_text(annotation)) for annotation in row.iter("{*}annotation"))
        number += int(attribute(row, "number-rows-repeated") or 1)
