"""Documents that the anydoc library parses: old Word files, RTF and OpenDocument's text.

Only its `to_document` is called. Its other functions can be asked to upload a file.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from notes_app.notes.note import Note, Unreadable
from notes_app.notes.readers.archives import check_if_archive, open_archive
from notes_app.notes.readers.builder import NoteBuilder, one_line
from notes_app.notes.readers.margins import header_lines
from notes_app.notes.readers.open_document_text import annotation_text, lines_in

if TYPE_CHECKING:
    from anydoc import Block, Document, Inline, List, Table

_HEADERS_AND_FOOTERS = [f"{{*}}{part}{pages}" for part in ("header", "footer") for pages in ("", "-first", "-left")]


def read_doc(location: str) -> Note:
    return _built(converted(location, "Word")).finish_with_text("a Word file")


def read_rtf(location: str) -> Note:
    return _built(converted(location, "RTF")).finish_with_text("an RTF file")


def read_odt(location: str) -> Note:
    builder = _built(converted(location, "OpenDocument"))
    # anydoc leaves these out.
    with open_archive(location, "OpenDocument") as archive:
        builder.add_section("Comments", map(annotation_text, archive.xml("content.xml").iter("{*}annotation")))
        if archive.has("styles.xml"):
            margins = archive.xml("styles.xml").iter(*_HEADERS_AND_FOOTERS)
            builder.add_section("Headers and footers", header_lines(line for one in margins for line in lines_in(one)))
    return builder.finish_with_text("an OpenDocument file")


def converted(location: str, kind: str) -> "Document":
    """By its content, since many a .doc is RTF inside. `kind` is what a message calls the file."""
    import anydoc

    check_if_archive(location, kind)
    try:
        return anydoc.to_document(Path(location).read_bytes())
    except anydoc.EncryptedError:
        raise Unreadable(f"an encrypted {kind} file") from None
    except anydoc.ResourceLimitError as error:
        raise Unreadable(f"past a limit of the {kind} reader: {error.limit.replace('_', ' ')}") from None
    except anydoc.UnsupportedError:
        raise Unreadable(f"a damaged {kind} file, or another kind of file under that name") from None
    except anydoc.ConvertError:
        raise Unreadable(f"a damaged {kind} file") from None


def add_block(builder: NoteBuilder, block: "Block") -> None:
    if block.kind == "heading":
        builder.add_heading(block.level or 1, block_text(block))
    else:
        builder.add_paragraph(block_text(block))


def block_text(block: "Block") -> str:
    if block.list is not None:
        return "\n".join(_list_lines(block.list))
    if block.table is not None:
        return "\n".join(_table_lines(block.table))
    if block.blocks is not None:
        return _blocks_text(block.blocks)
    return block.text or "".join(map(_inline_text, block.content or ())).strip()


def _built(document: "Document") -> NoteBuilder:
    builder = NoteBuilder()
    for block in document.blocks:
        add_block(builder, block)
    builder.add_section("Footnotes", (_blocks_text(note.blocks) for note in document.notes))
    return builder


def _blocks_text(blocks: list["Block"]) -> str:
    return "\n".join(filter(None, map(block_text, blocks)))


def _inline_text(inline: "Inline") -> str:
    match inline.kind:
        case "line_break":
            return "\n"
        case "link":
            return "".join(map(_inline_text, inline.content or ()))
        case "image":
            return f" {inline.alt} " if inline.alt else ""
        case "checkbox":
            return "☒ " if inline.checked else "☐ "
        case _:
            return inline.text or ""


def _list_lines(items: "List") -> Iterator[str]:
    for number, item in enumerate(items.items, items.start):
        marker = item.marker_label or ("-" if items.marker == "bullet" else f"{number}.")
        yield f"{marker} " + _blocks_text(item.blocks).replace("\n", "\n  ")


def _table_lines(table: "Table") -> Iterator[str]:
    for row in table.grid:
        cells = [_blocks_text(slot.cell.blocks) if slot.cell else "" for slot in row]
        if table.kind == "layout":
            yield from filter(None, cells)
        elif any(cells):
            yield " | ".join(map(one_line, cells))
