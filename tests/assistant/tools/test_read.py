import pytest

from tests.support.apps import paths, tool
from tests.support.claude_server import call
from tests.support.life import LAST_WEEK, LONG_AGO, sent


@pytest.mark.parametrize("name", ["May Sarton", "sarton", "[[Books/May Sarton#Life|her]]", "may sarton.md"])
def test_a_note_is_read_by_name_or_alias(shared_life, name):
    assert paths(tool(shared_life, "read_note", path=name).use.hits) == ["Books/May Sarton.md"]


def test_a_near_name_is_suggested_until_it_is_excluded(life, claude):
    claude.will([call("read_note", path="Workshp")])
    turn = life.ask("Hello")
    assert "Similar names: Workshop.md" in claude.last_sent()
    life.notes.exclude("Workshop.md")
    life.ask("Go on", turn.conversation)
    assert "Workshop" not in claude.last_sent()
    assert "Workshop" not in tool(life, "read_note", path="Workshp").remark


def test_a_link_to_a_heading_reads_that_section(shared_life):
    assert (
        sent(tool(shared_life, "read_note", path=f"Workshop#{LONG_AGO}").use.hits)
        == f"## {LONG_AGO}\n\nPlaned a stool.\n"
    )


def test_a_week_is_read_in_one_call(shared_life):
    result = tool(shared_life, "read_notes", period="last week")
    assert [line in hit.text for line, hit in zip(LAST_WEEK, result.use.hits, strict=True)] == [True] * 3
    assert result.remark.startswith("3 notes or dated entries in all. Left out for having no date")


def test_dates_pick_the_entries_of_a_log(shared_life):
    assert sent(tool(shared_life, "read_notes", before=str(LONG_AGO)).use.hits) == f"## {LONG_AGO}\n\nPlaned a stool."


def test_paging_gives_every_note_once(shared_life):
    read = []
    while len(read) < 23:
        page = tool(shared_life, "read_notes", tokens=300, under="Daily", offset=len(read))
        assert 0 < len(page.use.hits) < 23
        read += paths(page.use.hits)
    assert read == sorted(set(read))


def test_a_path_that_fails_does_not_cost_the_others(shared_life):
    result = tool(shared_life, "read_notes", paths=["Car", "../outside.md", "memo.m4a", "Emma"])
    assert paths(result.use.hits) == ["Car.md", "Books/Emma.md"]
    assert "../outside.md: Only paths inside" in result.remark and "memo.m4a cannot be read" in result.remark


def test_reading_with_no_filter_is_refused(shared_life):
    assert tool(shared_life, "read_notes").remark == "Give paths or at least one filter, and not both."
