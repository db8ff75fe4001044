"""Documents that the anydoc library parses: old Word files, RTF and OpenDocument's text.

Only its `to_document` is called. Its other functions can be asked to upload a file.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import anydoc
from anydoc import Block, Document, Inline, List, Table
from lxml import etree

from notes_app.formats.builder import (
    HIDDEN_EDGE,
    RAISED_END,
    RAISED_START,
    NoteBuilder,
    checkbox,
    header_lines,
    one_line,
    render_markers,
    table_lines,
    with_markers,
)
from notes_app.formats.html import raised_classes
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.office.archives import open_archive
from notes_app.formats.office.opendocument import annotation_text, lines_in, mark_runs, style_effects

_HEADERS_AND_FOOTERS = [f"{{*}}{part}{pages}" for part in ("header", "footer") for pages in ("", "-first", "-left")]
# Matches the control word, any control words after it, and the text up to the next one.
_RUN_IN_RTF = rb"(\\(?:%s)\b ?(?:\s*\\(?!u-?\d|nosupersub|plain|sub|up0|v0)[a-z]+-?\d* ?)*+)([^\\{}]+)"
_RTF_MARKS = {rb"super|up(?:[4-9]|[1-9]\d+)?": RAISED_START + RAISED_END, rb"v": HIDDEN_EDGE * 2}
_RAISED_IN_XHTML = re.compile(rb"(<sup(?:\s[^<>]*)?(?<!/)>)|(</sup>)")
_MAY_BE_MARKED = re.compile(rb"<sup| hidden=")
# anydoc drops text that a style hides, but would join a span with the `hidden` attribute to its neighbours.
_HIDDEN_SPAN = re.compile(rb"<span(?= )[^<>]{0,200}? hidden=[^<>]{0,200}>[^<]{1,1000}</span>")
_SPAN = re.compile(rb'<span\s[^<>]{0,200}?class="(?P<classes>[^"<>]{1,200})"[^<>]{0,200}>[^<]{1,100}</span>')
# Formatting codes of [MS-DOC], with their values: sprmCIss becomes sprmCFItalic, and sprmCFVanish becomes sprmCFBold.
_RECODED = {b"\x48\x2a\x01": b"\x36\x08\x01", b"\x3c\x08\x01": b"\x35\x08\x01"}
# Real bold and italics first become sprmCFShadow, which anydoc ignores.
_BOLD_OR_ITALIC, _SHADOW = re.compile(b"[\x35\x36]\x08(?=[\x01\x81])"), b"\x39\x08"


def read_doc(location: str) -> Note:
    document = parse_with_anydoc(location, "Word")
    if recoded := _recoded(Path(location).read_bytes(), document):
        return _built(recoded, is_recoded=True).finish_with_text("a Word file")
    return _built(document).finish_with_text("a Word file")


def read_rtf(location: str) -> Note:
    return _built(parse_with_anydoc(location, "RTF")).finish_with_text("an RTF file")


def read_odt(location: str) -> Note:
    builder = _built(parse_with_anydoc(location, "OpenDocument"))
    # anydoc leaves out comments, headers and footers.
    with open_archive(location, "OpenDocument") as archive:
        builder.add_section("Comments", map(annotation_text, archive.xml("content.xml").iter("{*}annotation")))
        if archive.has("styles.xml"):
            margins = archive.xml("styles.xml").iter(*_HEADERS_AND_FOOTERS)
            builder.add_section("Headers and footers", header_lines(line for one in margins for line in lines_in(one)))
    return builder.finish_with_text("an OpenDocument file")


def parse_with_anydoc(location: str, kind: str) -> Document:
    """Detects the format by content, since many a .doc is RTF inside. `kind` names the format in errors."""
    try:
        return anydoc.to_document(_with_superscripts(location, kind))
    except anydoc.EncryptedError:
        raise Unreadable(f"an encrypted {kind} file") from None
    except anydoc.ResourceLimitError as error:
        raise Unreadable(f"past a limit of the {kind} reader: {error.limit.replace('_', ' ')}") from None
    except anydoc.UnsupportedError:
        raise Unreadable(f"a damaged {kind} file, or another kind of file under that name") from None
    except anydoc.ConvertError:
        raise Unreadable(f"a damaged {kind} file") from None


def _with_superscripts(location: str, kind: str) -> bytes:
    """Returns the file's bytes with markers around superscripts, since anydoc would turn 10⁶ into 106."""
    data = Path(location).read_bytes()
    if data.startswith(b"{\\rtf"):
        for words, markers in _RTF_MARKS.items():
            # RTF wants a fallback character after each Unicode escape, hence the "?".
            start, end = (rb"{\\uc1\\u%d?}" % (ord(marker) - 2**16) for marker in markers)
            data = re.sub(_RUN_IN_RTF % words, rb"\1%s\2%s" % (start, end), data)
        return data
    if not data.startswith(b"PK"):
        return data
    changed = {}
    with open_archive(location, kind) as archive, zipfile.ZipFile(location) as original:
        sheets = (archive.read(part).decode("latin-1") for part in original.namelist() if part.endswith(".css"))
        classes = {name for sheet in sheets for name in raised_classes(sheet)}
        for part in original.namelist():
            if part == "content.xml":
                content = archive.xml(part)
                if mark_runs(content, style_effects(content, with_struck=False)):
                    changed[part] = etree.tostring(content)
            elif part.endswith(("html", ".htm")) and (classes or _MAY_BE_MARKED.search(archive.read(part))):
                changed[part] = _marked_page(archive.read(part), classes)
        if not changed:
            return data
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as file:
            for part in dict.fromkeys(original.namelist()):
                file.writestr(part, changed.get(part) or original.read(part))
        return copy.getvalue()


def _recoded(data: bytes, document: Document) -> Document | None:
    """A binary Word file has no room for markers, so superscripts are recoded as italics, and hidden text as bold."""
    if not any(code in data for code in _RECODED):
        return None
    data = _BOLD_OR_ITALIC.sub(_SHADOW, data)
    for code, reported in _RECODED.items():
        data = data.replace(code, reported)
    with suppress(anydoc.ConvertError):
        recoded = anydoc.to_document(data)
        # The replaced bytes may have been something other than formatting codes, so the text must be unchanged.
        if _blocks_text(recoded.blocks) == _blocks_text(document.blocks):
            return recoded
    return None


def _marked_page(page: bytes, classes: set[str]) -> bytes:
    def span(found: re.Match[bytes]) -> bytes:
        is_raised = not classes.isdisjoint(found["classes"].decode("latin-1").split())
        return b"<sup>%s</sup>" % found[0] if is_raised else found[0]

    page = _HIDDEN_SPAN.sub(rb" \g<0> ", page)
    return _RAISED_IN_XHTML.sub(_marked_tag, _SPAN.sub(span, page) if classes else page)


def _marked_tag(tag: re.Match[bytes]) -> bytes:
    return tag[1] + b"&#%d;" % ord(RAISED_START) if tag[1] else b"&#%d;" % ord(RAISED_END) + tag[2]


def add_block(builder: NoteBuilder, block: Block, is_recoded: bool = False) -> None:
    if block.kind == "heading":
        builder.add_heading(block.level or 1, block_text(block, is_recoded))
    else:
        builder.add_paragraph(block_text(block, is_recoded))


def block_text(block: Block, is_recoded: bool = False) -> str:
    if block.list is not None:
        return "\n".join(_list_lines(block.list, is_recoded))
    if block.table is not None:
        return "\n".join(_table_lines(block.table, is_recoded))
    if block.blocks is not None:
        return _blocks_text(block.blocks, is_recoded)
    return render_markers(block.text or "".join(_inline_text(each, is_recoded) for each in block.content or ()).strip())


def _built(document: Document, is_recoded: bool = False) -> NoteBuilder:
    builder = NoteBuilder()
    for block in document.blocks:
        add_block(builder, block, is_recoded)
    builder.add_section("Footnotes", (_blocks_text(note.blocks, is_recoded) for note in document.notes))
    return builder


def _blocks_text(blocks: list[Block], is_recoded: bool = False) -> str:
    return "\n".join(filter(None, (block_text(block, is_recoded) for block in blocks)))


def _inline_text(inline: Inline, is_recoded: bool) -> str:
    match inline.kind:
        case "line_break":
            return "\n"
        case "link":
            return "".join(_inline_text(each, is_recoded) for each in inline.content or ())
        case "image":
            return f" {inline.alt} " if inline.alt else ""
        case "checkbox":
            return f"{checkbox(inline.checked)} "
        case _:
            style = inline.style
            if style is None:
                return inline.text or ""
            effects = {"is_raised": style.italic, "is_hidden": style.bold} if is_recoded else {}
            return with_markers(inline.text or "", is_struck=style.strike, **effects)


def _list_lines(items: List, is_recoded: bool) -> Iterator[str]:
    for number, item in enumerate(items.items, items.start):
        marker = item.marker_label or ("-" if items.marker == "bullet" else f"{number}.")
        yield f"{marker} " + _blocks_text(item.blocks, is_recoded).replace("\n", "\n  ")


def _table_lines(table: Table, is_recoded: bool) -> Iterator[str]:
    rows = ([cell for slot in row if (cell := slot.cell)] for row in table.grid)
    if table.kind == "layout":
        return filter(None, (_blocks_text(cell.blocks, is_recoded) for row in rows for cell in row))
    cells = (
        [(one_line(_blocks_text(each.blocks, is_recoded)), each.col_span, each.row_span) for each in row]
        for row in rows
    )
    return filter(None, table_lines(cells))
