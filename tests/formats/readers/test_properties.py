from notes_app.formats.markdown import read_markdown
from notes_app.formats.org import read_org


def test_front_matter_with_lists_and_mappings():
    note = read_markdown("---\nrating: 4\nby: [Ada, Bo]\nshelf:\n  room: hall\nempty:\n---\nText")
    assert [each[:2] for each in note.properties] == [
        ("rating", "4"),
        ("by", "Ada"),
        ("by", "Bo"),
        ("shelf.room", "hall"),
    ]


def test_inline_fields_belong_to_the_note_or_to_their_task():
    text = "Intro\n\n**Mood**:: calm\nI paid [cost:: 12] to (who:: [[Bo]]).\n\n- [ ] Ring [priority:: high]\n"
    assert [each[:3] for each in read_markdown(text).properties] == [
        ("Mood", "calm", 0),
        ("cost", "12", 0),
        ("who", "[[Bo]]", 0),
        ("priority", "high", 6),
    ]


def test_code_has_no_fields():
    assert read_markdown("Use std::vector or `a:: b`.\n\n```haskell\nmain:: IO ()\n```\n").properties == []


def test_orgs_keywords_and_drawers():
    text = "#+STARTUP: fold\n#+AUTHOR: Ada\n* Book\n:PROPERTIES:\n:ID: 1\n:RATING: 5\n:END:\n"
    assert [each[:3] for each in read_org(text).properties] == [("author", "Ada", 0), ("RATING", "5", 0)]


def test_anchors_that_multiply_are_cut_short():
    rows = ["a: &a [" + "x," * 400 + "]", "b: &b [" + "*a," * 400 + "]", "c: [" + "*b," * 400 + "]"]
    assert 400 <= len(read_markdown("---\n" + "\n".join(rows) + "\n---\n").properties) <= 1000


def test_the_date_of_creation_is_the_notes_and_that_of_modification_is_not():
    assert read_markdown("---\nCreation Date: 2022-04-06 09:12\n---\nA").day == "2022-04-06"
    assert read_markdown("---\nmodification date: 2022-04-06\n---\nA").day == ""


def test_a_date_under_the_title_is_the_notes():
    assert read_markdown("# Budget review\n\n**Date:** 7 October 2026\n\nAgreed.").day == "2026-10-07"
