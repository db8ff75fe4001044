"""PowerPoint's and OpenDocument's presentations. Each slide is a page, with its speaker notes and comments."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from notes_app.formats.builder import NoteBuilder, comment_text, one_line
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.office.archives import Archive, Element, attribute, name_of, open_archive, relationship_id
from notes_app.formats.office.ooxml import charts_and_diagrams, outermost, text_in
from notes_app.formats.office.opendocument import annotation_text, lines_in, mark_runs, style_effects

# The kinds of placeholder, as PowerPoint and as OpenDocument call them.
_TITLES = ("title", "ctrTitle")
_PAGE_FURNITURE = ("sldNum", "dt", "page-number", "date-time")


@dataclass
class _Slide:
    title: str = ""
    paragraphs: list[str] = field(default_factory=list)

    def add_shape(self, placeholder: str, text: str) -> None:
        if placeholder in _TITLES and not self.title:
            self.title = one_line(text)
        elif placeholder not in _PAGE_FURNITURE:
            self.paragraphs.append(text)

    def add_speaker_notes(self, text: str) -> None:
        if text.strip():
            self.paragraphs.append(f"Speaker notes: {text.strip()}")


def read_pptx(location: str) -> Note:
    with open_archive(location, "PowerPoint") as archive:
        main_part = archive.main_part()
        related = archive.relationships(main_part)
        ids = [relationship_id(slide) for slide in archive.xml(main_part).iterfind("{*}sldIdLst/{*}sldId")]
        if not related.keys() >= set(ids):
            raise Unreadable("damaged: one of its slides is missing")
        return _note_of(_powerpoint_slide(archive, related[id_].part) for id_ in ids)


def read_odp(location: str) -> Note:
    with open_archive(location, "OpenDocument") as archive:
        content = archive.xml("content.xml")
        mark_runs(content, style_effects(content))
        pages = content.iterfind("{*}body/{*}presentation/{*}page")
        return _note_of(map(_open_document_slide, pages))


def _note_of(slides: Iterable[_Slide]) -> Note:
    builder = NoteBuilder()
    for number, slide in enumerate(slides, 1):
        builder.start_page(f"slide {number}")
        # A slide without a heading would stand under the heading of the slide before.
        builder.mark_heading(1, slide.title or "Untitled slide")
        builder.add_lines([slide.title])
        for paragraph in slide.paragraphs:
            builder.add_paragraph(paragraph)
    return builder.finish_with_text("a presentation")


def _powerpoint_slide(archive: Archive, part: str) -> _Slide:
    slide = _Slide()
    for placeholder, text in _powerpoint_shapes(archive.xml(part)):
        slide.add_shape(placeholder, text)
    related = archive.relationships(part).values()
    slide.paragraphs += charts_and_diagrams(archive, related)
    for kind, other in related:
        if kind == "notesSlide":
            shapes = _powerpoint_shapes(archive.xml(other))
            slide.add_speaker_notes("\n".join(text for placeholder, text in shapes if placeholder in ("body", "")))
        elif kind == "comments":
            comments = archive.xml(other).iter("{*}cm")
            slide.paragraphs += [comment_text(each.findtext("{*}text") or text_in(each)) for each in comments]
    return slide


def _powerpoint_shapes(slide: Element) -> Iterator[tuple[str, str]]:
    """Yields each shape's kind of placeholder, which may be "", and its text."""
    for shape in outermost(slide, ("sp", "graphicFrame")):
        yield attribute(shape.find("*/{*}nvPr/{*}ph"), "type"), text_in(shape)


def _open_document_slide(page: Element) -> _Slide:
    slide = _Slide()
    for shape in page:
        if name_of(shape) == "notes":
            slide.add_speaker_notes("\n".join(lines_in(shape)))
        elif name_of(shape) == "annotation":
            slide.paragraphs.append(annotation_text(shape))
        else:
            slide.add_shape(attribute(shape, "class"), "\n".join(lines_in(shape)))
    return slide
