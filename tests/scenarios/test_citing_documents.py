"""From a document in the folder to the place that a citation names."""

import pytest

from notes_app.core.hits import Hit
from tests.support.apps import tool
from tests.support.claude_server import cite
from tests.support.documents import SAMPLES, enex, evernote_note, one_of_each_format, xlsx


def samples(*names):
    return {name: (SAMPLES / name).read_bytes() for name in names}


def test_every_format_is_found_at_its_place(bare_app, index_of):
    index_of(one_of_each_format(), keywords_only=True)
    words = ("VAT", "heron", "Slate", "kayak", "outliers", "gutters", "saffron", "pergola")
    found = {(hit.path, hit.place) for word in words for hit in bare_app.search(word) if word in hit.text}
    assert found >= {
        ("book.xlsx", "sheet Budget, rows 6–7"),
        ("book.xls", "sheet Budget, rows 6–7"),
        ("deck.pptx", "slide 3"),
        ("deck.odp", "slide 3"),
        ("report.epub", "chapter “Roof”"),
        ("export.enex", "note “Trip”"),
        ("study.ipynb", "cell 1"),
        ("quote.eml", "lines 1–5"),
        ("list.json", "line 1"),
        ("board.canvas", "line 1"),
    }


def test_claude_is_told_the_slide(bare_app, index_of, claude):
    index_of(samples("deck.pptx"))
    bare_app.ask("What about the heron?")
    assert "deck.pptx › Costs (slide 3" in claude.last_sent()


def test_a_citation_narrows_to_the_cited_rows(bare_app, index_of, claude):
    index_of({"a.xlsx": xlsx({"A4": "Oak", "A9": "Slate costs 1275"})})
    claude.will(lambda request: [cite(request, "1275.", "1275")])
    assert bare_app.ask("What does slate cost?").citations[0].passage.place == "sheet Budget, row 9"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("read_note", {"path": "book.xlsx"}), ("find_text", {"text": "Okonkwo"}), ("read_notes", {"paths": ["book"]})],
)
def test_tools_count_rows_within_their_sheet(bare_app, index_of, name, arguments):
    index_of(samples("book.xlsx"), keywords_only=True)
    assert tool(bare_app, name, **arguments).use.hits[-1].place == "sheet Guests, row 1"


def test_a_stored_hit_keeps_its_place(bare_app, index_of):
    index_of(samples("book.xlsx"), keywords_only=True)
    assert Hit.from_json(bare_app.search("Okonkwo")[0].to_json()).place == "sheet Guests, row 1"


def test_claude_reads_each_note_of_an_export_with_its_date(bare_app, index_of):
    export = enex(evernote_note("One", "oak"), evernote_note("Two", "ash", created="20190701T120000Z"))
    index_of({"a.enex": export}, keywords_only=True)
    assert [hit.time for hit in tool(bare_app, "read_note", path="a.enex").use.hits] == ["2026-03-04", "2019-07-01"]
