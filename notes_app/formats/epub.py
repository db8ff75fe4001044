"""EPUB. Each chapter in its table of contents is a page."""

from collections.abc import Iterator

from anydoc import Block, Inline

from notes_app.formats.builder import NoteBuilder, one_line
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.office.archives import Archive, attribute, open_archive, part_at
from notes_app.formats.office.converted import add_block, block_text, parse_with_anydoc

_ENCRYPTION = "META-INF/encryption.xml"
_PAGE_ENDINGS = (".xhtml", ".html", ".htm", ".xml")


def read_epub(location: str) -> Note:
    with open_archive(location, "EPUB") as archive:
        _refuse_if_protected(archive)
        package_part = attribute(archive.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path")
        title = one_line(archive.xml(package_part).findtext("{*}metadata//{*}title", ""))
        chapters = _contents(archive, package_part)
    builder = NoteBuilder()
    builder.note.title = title
    blocks = parse_with_anydoc(location, "EPUB").blocks
    # anydoc opens with the title as a heading.
    for chapter, block in _with_chapters(blocks[1:] if title else blocks, chapters):
        if chapter:
            builder.start_page(chapter if chapter.lower().startswith("chapter") else f"chapter “{chapter}”")
        elif not builder.note.page_starts:
            builder.start_page("front matter")
        if chapter and block.kind != "heading":
            builder.mark_heading(1, chapter)
        add_block(builder, block)
    return builder.finish_with_text("a book")


def _refuse_if_protected(archive: Archive) -> None:
    """Only encrypted pages count, since many books without DRM encrypt their fonts."""
    if archive.has(_ENCRYPTION):
        encrypted = archive.xml(_ENCRYPTION).iter("{*}CipherReference")
        if any(attribute(part, "URI").lower().endswith(_PAGE_ENDINGS) for part in encrypted):
            raise Unreadable("a book that is encrypted against copying (DRM)")


def _contents(archive: Archive, package_part: str) -> dict[str, str]:
    """Returns the name of each chapter, by the place where it starts: a part, or "part#id"."""
    for item in archive.xml(package_part).iterfind("{*}manifest/{*}item"):
        if "nav" in item.get("properties", "").split() or item.get("media-type") == "application/x-dtbncx+xml":
            part = part_at(package_part, item.get("href", ""))
            try:
                listed = [(part_at(part, address), one_line(name)) for address, name in _listed_in(archive, part)]
            except Unreadable:
                # A damaged table of contents must not cost the book.
                continue
            if listed:
                return dict(reversed(listed))
    return {}


def _listed_in(archive: Archive, part: str) -> Iterator[tuple[str, str]]:
    """Yields the address and name of each chapter, from the table of contents of EPUB 2 or EPUB 3."""
    contents = archive.xml(part)
    for point in contents.iter("{*}navPoint"):
        yield attribute(point.find("{*}content"), "src"), point.findtext("{*}navLabel/{*}text", "")
    for navigation in contents.iter("{*}nav"):
        if "toc" in attribute(navigation, "type").split():
            for link in navigation.iter("{*}a"):
                yield link.get("href", ""), "".join(link.itertext())


def _with_chapters(blocks: list[Block], chapters: dict[str, str]) -> Iterator[tuple[str, Block]]:
    """Yields each block that has text, after the name of the chapter that it opens, or ""."""
    opened = ""
    opens_a_file = False
    file_count = 0
    for block in blocks:
        for anchor in _anchors(block):
            opened = chapters.get(anchor, opened)
            opens_a_file = opens_a_file or "#" not in anchor
        if not (text := block_text(block)):
            continue
        if opens_a_file and not chapters:
            file_count += 1
            opened = one_line(text) if block.kind == "heading" else f"chapter {file_count}"
        yield opened, block
        opened = ""
        opens_a_file = False


def _anchors(node: Block | Inline) -> Iterator[str]:
    if node.anchor:
        yield node.anchor
    for inline in node.content or ():
        yield from _anchors(inline)
