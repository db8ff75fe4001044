"""Listings, exact text and links, as the tools give them."""

import pytest

from tests.support.apps import tool
from tests.support.files import write


@pytest.fixture
def linked_app(app, notes):
    write(notes, {"deep/bread.md": "Another of that name.", "deep/x.md": "[[bread]] and [k](../kitchen.md)"})
    app.index()
    return app


def test_exact_text_is_found_with_its_line_in_any_case(shared_app):
    hits = tool(shared_app, "find_text", text="OILED o").use.hits
    assert [(hit.path, hit.lines) for hit in hits] == [("kitchen.md", (11, 11))]


def test_exact_text_is_no_pattern(shared_app):
    assert tool(shared_app, "find_text", text="oiled").use.hits
    assert not tool(shared_app, "find_text", text="oiled.*").use.hits


def test_a_note_has_links_and_backlinks(linked_app):
    assert tool(linked_app, "read_note", path="kitchen.md").remark.endswith("Links: quotes.md\nBacklinks: deep/x.md")


def test_a_link_means_the_nearest_note_of_its_name(linked_app):
    assert "Links: deep/bread.md, kitchen.md" in tool(linked_app, "read_note", path="deep/x.md").remark


def test_a_week_lists_notes_dated_by_name_or_inside(bare_app, index_of):
    files = {f"daily/2026-05-{day:02}.md": "Worked." for day in range(1, 29)}
    files["2020-01-01.md"] = "---\ndate: 2026-05-12\n---\nDated inside."
    index_of(files, keywords_only=True)
    week = tool(bare_app, "list_notes", after="2026-05-11", before="2026-05-17").use.named
    days = [f"daily/2026-05-{day}.md" for day in range(11, 18)]
    assert sorted(source.key for source in week) == ["2020-01-01.md", *days]


def test_all_of_a_tag_is_listed_in_pages(bare_app, index_of):
    files = {f"r{number}.md": f"#recipe/soup number {number}" for number in range(40)}
    index_of(files | {"untagged.md": "Worked."}, keywords_only=True)
    first = tool(bare_app, "list_notes", tag="#Recipe", limit=30, offset=0)
    rest = tool(bare_app, "list_notes", tag="#Recipe", limit=30, offset=30)
    assert "40 notes in all" in first.remark
    assert "offset 30" in first.remark
    assert len({*first.use.named, *rest.use.named}) == 40
