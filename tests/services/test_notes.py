import base64
import io
from datetime import date, timedelta

import pytest
from PIL import Image

from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.formats.pdf_page import MARK_COLOUR
from tests.support.files import pdf


def test_a_link_leads_to_the_nearest_note_and_to_its_heading_or_block(desk):
    desk.has({"a/plan.md": "x", "b/plan.md": "# Plan\n\n## The costs\n\nHigh. ^cost\n", "b/from.md": "x"})
    targets = ("plan", "../a/plan.md", "plan#the-costs", "plan#^cost")
    hits = [desk.app.notes.follow_link(target, Source.note("", "b/from.md")) for target in targets]
    assert [(hit.path, hit.lines[0]) for hit in hits] == [
        ("b/plan.md", 1),
        ("a/plan.md", 1),
        ("b/plan.md", 3),
        ("b/plan.md", 5),
    ]


@pytest.mark.parametrize("target", ["private/a.md", "../outside.md"])
def test_a_link_reaches_nothing_that_is_excluded_or_outside(desk, target):
    (desk.folder.parent / "outside.md").write_text("x")
    desk.has({"private/a.md": "x", "from.md": "x"})
    desk.app.notes.exclude("private/")
    with pytest.raises(NotesError, match="No note is named"):
        desk.app.notes.follow_link(target, Source.note("", "from.md"))


def test_only_questions_that_the_notes_can_answer_are_suggested(desk):
    desk.has({"Lease.md": "Three months."})
    assert desk.app.notes.suggested_questions() == ["Summarise [[Lease]]"]
    desk.has({f"{date.today() - timedelta(7)}.md": "- [ ] Call"})
    assert desk.app.notes.suggested_questions()[:2] == ["What did I do last week?", "What are my open tasks?"]


@pytest.mark.parametrize(("quote", "is_marked"), [("notice period is three", True), ("something else entirely", False)])
def test_a_pdfs_page_has_the_quote_marked(desk, quote, is_marked):
    (desk.folder / "a.pdf").write_bytes(pdf("The notice period is three months."))
    drawn = desk.app.notes.picture(Hit("note", quote, path="a.pdf", page=1), None, 1, (2000, 2000))
    colours = Image.open(io.BytesIO(base64.b64decode(drawn.png))).convert("RGB").getcolors(100_000)
    assert (MARK_COLOUR in [colour for _, colour in colours]) is is_marked


@pytest.mark.parametrize("typed", ["Private", "private", "Club/Private", "/Club/Private"])
def test_an_exclusion_typed_without_its_ending_covers_the_file(desk, notices, typed):
    desk.has({"Club/Private.md": "My doctor is Okafor.", "Club/Private.txt": "Okafor", "Privateer.md": "Okafor sails."})
    desk.app.settings.change(exclusions=[typed])
    assert [hit.path for hit in desk.app.search("Okafor")] == ["Privateer.md"]
    assert notices == []


def test_an_exclusion_that_matches_nothing_says_so_once(desk, notices):
    desk.has({"diary/a.md": "One."})
    desk.app.settings.change(exclusions=["dairy/"])
    desk.app.settings.change(exclusions=["dairy/", "diary/"])
    assert notices == ["The exclusion “dairy/” matches none of your files yet. Check its spelling."]
