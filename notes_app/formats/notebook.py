"""Jupyter's notebooks. Each cell is a page, with the text that it printed."""

import re
from pathlib import Path

from notes_app.formats.builder import NoteBuilder
from notes_app.formats.json_values import Fields, objects, parse_object, string
from notes_app.formats.markdown import read_markdown
from notes_app.formats.note import Note, Unreadable

# A training log or a dump of data would swamp what the person wrote.
MAX_OUTPUT_CHARS = 5000
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def read_notebook(location: str) -> Note:
    notebook = parse_object(Path(location).read_bytes(), "notebook")
    if "cells" not in notebook and "worksheets" not in notebook:
        raise Unreadable("not a Jupyter notebook: it has no cells")
    # Up to version 3 of the format, the cells stood in worksheets.
    cells = [cell for sheet in objects(notebook, "worksheets") or [notebook] for cell in objects(sheet, "cells")]
    builder = NoteBuilder()
    for number, cell in enumerate(cells, 1):
        builder.start_page(f"cell {number}")
        source = string(cell, "source") or string(cell, "input")
        if cell.get("cell_type") == "markdown":
            builder.add_markup(source, read_markdown)
        else:
            builder.add_paragraph(source)
            builder.add_paragraph(_outputs_text(cell))
    note = builder.finish()
    if note.headings and (note.headings[0].line, note.headings[0].level) == (1, 1):
        note.title = note.headings[0].text
    return note


def _outputs_text(cell: Fields) -> str:
    printed = "\n".join(filter(None, map(_output_text, objects(cell, "outputs"))))
    # A progress bar draws its line again and again, and only the last is seen.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _COLOUR_CODE.sub("", printed).split("\n"))
    text = "\n".join(lines).strip("\n")
    if len(text) > MAX_OUTPUT_CHARS:
        text = f"{text[: MAX_OUTPUT_CHARS // 2]}\n[part of the output is left out]\n{text[-MAX_OUTPUT_CHARS // 2 :]}"
    return f"Output:\n{text}" if text.strip() else ""


def _output_text(output: Fields) -> str:
    if error := string(output, "ename"):
        return f"{error}: {string(output, 'evalue')}"
    data = output.get("data")
    if isinstance(data, dict):
        return string(data, "text/markdown") or string(data, "text/plain")
    return string(output, "text").rstrip("\n")
