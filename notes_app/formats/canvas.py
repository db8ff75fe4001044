"""Obsidian's canvas: its cards from top to bottom, the notes on it, and its labelled arrows."""

from pathlib import Path

from notes_app.formats.builder import NoteBuilder, one_line
from notes_app.formats.json_values import Fields, number, objects, parse_object, string
from notes_app.formats.markdown import read_markdown
from notes_app.formats.note import Note

# How much of a card's text names it in the line for an arrow.
_NAME_CHARS = 60


def read_canvas(location: str) -> Note:
    data = Path(location).read_bytes()
    # Obsidian makes a new canvas as an empty file.
    canvas = parse_object(data, "canvas") if data.strip() else {}
    cards = sorted(objects(canvas, "nodes"), key=lambda card: (number(card, "y"), number(card, "x")))
    builder = NoteBuilder()
    for card in cards:
        _add_card(builder, card)
    names = {string(card, "id"): _name_of(card) for card in cards}
    for arrow in objects(canvas, "edges"):
        if label := one_line(string(arrow, "label")):
            start = names.get(string(arrow, "fromNode"), "")
            end = names.get(string(arrow, "toNode"), "")
            builder.add_paragraph(f"{start} → {label} → {end}")
    return builder.finish()


def _add_card(builder: NoteBuilder, card: Fields) -> None:
    if path := string(card, "file"):
        # The path is from the vault's root, as a wikilink's may be.
        builder.note.links.append(path)
        builder.add_paragraph(f"[[{path}{string(card, 'subpath')}]]")
    builder.add_paragraph(string(card, "label") or string(card, "url"))
    builder.add_markup(string(card, "text"), read_markdown)


def _name_of(card: Fields) -> str:
    text = string(card, "text") or string(card, "file") or string(card, "label") or string(card, "url")
    return one_line(text.strip().partition("\n")[0]).lstrip("# ")[:_NAME_CHARS]
