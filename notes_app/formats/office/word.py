"""Word's DOCX: its body, and after that its notes, comments, headers and footers."""

import re
from collections.abc import Iterator

from notes_app.formats.builder import NoteBuilder, comment_text, header_lines, one_line, render_markers, with_markers
from notes_app.formats.decoding import tidy
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.office.archives import Element, attribute, name_of, open_archive
from notes_app.formats.office.ooxml import (
    charts_and_diagrams,
    effects_of,
    outermost,
    paragraph_text,
    table_text,
    text_in,
)

_TITLE_STYLE = "title"
_HEADING_STYLE = re.compile(r"heading (?P<level>\d{1,2})")
_MARKS = ("{*}footnoteReference", "{*}endnoteReference", "{*}commentReference")
# How much of the text before its reference mark is quoted with a footnote or a comment.
_CONTEXT_CHARS = 60


def read_docx(location: str) -> Note:
    with open_archive(location, "Word") as archive:
        main_part = archive.main_part()
        body = archive.xml(main_part).find("{*}body")
        if body is None:
            raise Unreadable("an Office file that is not a Word document")
        related = archive.relationships(main_part).values()

        def parts(*kinds: str) -> list[Element]:
            return [archive.xml(part) for kind, part in related if kind in kinds]

        def items(kind: str) -> list[Element]:
            return [item for part in parts(kind) for item in part]

        builder = NoteBuilder()
        styles = {attribute(style, "styleId"): style for part in parts("styles") for style in part.iterfind("{*}style")}
        _mark_styled_runs(body, styles)
        _add_body(builder, body, styles)
        contexts = _text_before_marks(body)
        builder.add_section("Charts and diagrams", charts_and_diagrams(archive, related))
        builder.add_section("Footnotes", _notes(items("footnotes"), contexts))
        builder.add_section("Endnotes", _notes(items("endnotes"), contexts))
        builder.add_section("Comments", _comments(items("comments"), contexts))
        builder.add_section("Headers and footers", header_lines(map(text_in, parts("header", "footer"))))
        return builder.finish()


def _mark_styled_runs(body: Element, styles: dict[str, Element]) -> None:
    """Puts markers around text that a named style strikes, raises or hides, unless its run sets that effect itself."""
    by_style = {id_: _inherited_effects(id_, styles) for id_ in styles}
    for use in body.iter("{*}rStyle", "{*}pStyle"):
        if effects := by_style.get(attribute(use, "val")):
            # The grandparent is the run or the paragraph that uses the style.
            for run in use.getparent().getparent().iter("{*}r"):
                own = effects_of(run.find("{*}rPr"))
                for text in run.iterfind("{*}t"):
                    text.text = with_markers(text.text or "", **{name: effects[name] for name in effects.keys() - own})


def _inherited_effects(id_: str, styles: dict[str, Element]) -> dict[str, bool]:
    effects: dict[str, bool] = {}
    seen = set()
    while id_ in styles and id_ not in seen:
        seen.add(id_)
        effects = effects_of(styles[id_].find("{*}rPr")) | effects
        id_ = attribute(styles[id_].find("{*}basedOn"), "val")
    return {name: True for name, is_on in effects.items() if is_on}


def _add_body(builder: NoteBuilder, body: Element, styles: dict[str, Element]) -> None:
    # The id of a built-in style depends on Word's language, but its name does not.
    style_names = {id_: attribute(style.find("{*}name"), "val").lower() for id_, style in styles.items()}
    for block in outermost(body, ("p", "tbl")):
        if name_of(block) == "tbl":
            builder.add_lines([table_text(block), ""])
            continue
        text = tidy(paragraph_text(block))
        if not text.strip():
            continue
        style = style_names.get(attribute(block.find("{*}pPr/{*}pStyle"), "val"), "")
        if style == _TITLE_STYLE:
            builder.mark_heading(0, text.strip())
            builder.note.title = builder.note.title or text.strip()
        elif heading := _HEADING_STYLE.fullmatch(style):
            builder.mark_heading(int(heading["level"]), text.strip())
        builder.add_paragraph(text)


def _text_before_marks(body: Element) -> dict[tuple[str, str], str]:
    """Returns the words before each reference mark, by the kind of note, such as "footnote", and its id."""
    contexts = {}
    before = ""
    for element in body.iter("{*}p", "{*}t", "{*}tab", "{*}br", *_MARKS):
        name = name_of(element)
        if name == "p":
            before = ""
        elif name.endswith("Reference"):
            whole_words = before if len(before) < _CONTEXT_CHARS else "…" + before.split(" ", 1)[-1]
            contexts[name.removesuffix("Reference"), attribute(element, "id")] = one_line(render_markers(whole_words))
        else:
            before = (before + (element.text or " "))[-_CONTEXT_CHARS:]
    return contexts


def _notes(notes: list[Element], contexts: dict[tuple[str, str], str]) -> Iterator[str]:
    for note in notes:
        # The rule above the footnotes is stored as a note too, with a type of its own.
        if attribute(note, "type") in ("", "normal") and (text := text_in(note).strip()):
            context = contexts.get((name_of(note), attribute(note, "id")))
            yield f"On “{context}”: {text}" if context else text


def _comments(comments: list[Element], contexts: dict[tuple[str, str], str]) -> Iterator[str]:
    for comment in comments:
        context = contexts.get(("comment", attribute(comment, "id")), "")
        yield comment_text(text_in(comment), attribute(comment, "author"), context)
