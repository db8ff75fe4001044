"""A tool that leaves matches out says how many and why, and nothing of excluded notes."""

import pytest

from notes_app.core.hits import Filters
from notes_app.core.progress import ignore
from tests.support.apps import aside, texts, tool
from tests.support.claude_server import call
from tests.support.files import write

LINE = "- [ ] Service the boiler\n"
FILES = {
    "2026-03-02.md": LINE,
    "2025-01-01.md": LINE,
    "Heating.md": f"{LINE}- [ ] Bleed the boiler 📅 2026-03-20\n",
    "private/Secret.md": LINE * 5,
    "private/broken.pdf": b"%PDF-1.4",
}
MARCH = {"after": "2026-03-01", "before": "2026-03-31"}
NO_DATE = "Left out for having no date (ask without dates, or with modified_after): "
TASK_WITHOUT_DATE = "Left out for lacking the date that you filter by: "


@pytest.fixture
def app(bare_app, index_of):
    index_of(FILES)
    # The index still holds these, as it does for a moment after any exclusion.
    bare_app.settings.change(exclusions=["private/"])
    return bare_app


def omissions(result):
    return ["Left out" + part for part in result.remark.splitlines()[0].split("Left out")[1:]]


def test_what_a_filter_by_date_drops_for_having_none_is_counted(app):
    for name, arguments, said in [
        ("find_text", {"text": "boiler", **MARCH}, f"{NO_DATE}2 lines."),
        ("list_notes", MARCH, f"{NO_DATE}1 file."),
        ("read_notes", MARCH, f"{NO_DATE}1 note."),
        ("search_notes", {"query": "service the boiler", **MARCH}, f"{NO_DATE}1 matching note."),
        ("list_tasks", MARCH, f"{TASK_WITHOUT_DATE}2 tasks."),
        ("list_tasks", {"period": "March 2026"}, f"{TASK_WITHOUT_DATE}1 task."),
        ("list_tasks", {"due_before": "2026-03-31"}, f"{TASK_WITHOUT_DATE}3 tasks."),
    ]:
        assert omissions(tool(app, name, **arguments)) == [said], name


def test_nothing_is_said_where_nothing_is_left_out(app):
    results = [tool(app, "find_text", text="boiler"), tool(app, "list_notes"), tool(app, "list_tasks")]
    assert [omissions(result) for result in results] == [[], [], []]


def test_a_reading_tells_of_the_undated_notes(app, claude):
    turn = app.asking.ask("What is to do?", None, ignore, filters=Filters(**MARCH), read_all=True)
    assert "left out 1 note with no date" in aside(turn, "reading")


def test_unreadable_files_new_files_and_templates_are_counted(app, index_of, tmp_path):
    index_of({"broken.pdf": b"%PDF-1.4", "Templates/Day.md": LINE})
    write(tmp_path / "folder", {"new.md": LINE, "private/new.md": LINE})
    found = tool(app, "find_text", text="boiler").remark
    assert "no readable text (list_notes names them): 1 file." in found and "not indexed yet: 1 file." in found
    assert "in a template: 1 task." in tool(app, "list_tasks").remark


def test_what_the_users_own_filters_rule_out_is_counted(app, claude):
    claude.will([call("find_text", text="boiler"), call("list_notes"), call("list_tasks")])
    app.asking.ask("What is to do?", None, ignore, filters=Filters(under="Heating.md"))
    for count in ("2 lines", "2 files", "2 tasks"):
        assert f"the user put on this question: {count}." in claude.last_sent()


def test_a_ranked_search_counts_what_is_beyond_its_limit(bare_app, index_of):
    rooms = ("kitchen", "cellar", "attic", "garage")
    index_of({f"{room}.md": f"The boiler in the {room} needs a service." for room in rooms})
    for room in rooms:
        bare_app.remember(f"The boiler in the {room} needs a service.")
    assert "at least 3 more passages" in tool(bare_app, "search_notes", query="boiler service", limit=1).remark
    assert "at least 3 more results" in tool(bare_app, "search_memory", query="boiler service", max_results=1).remark


def test_paging_through_memories_passes_over_none(bare_app):
    statements = ["First.", "Long. " * 200, "Last."]
    for statement in statements:
        bare_app.remember(statement)
    pages = [tool(bare_app, "list_recent_memories", tokens=200, offset=offset) for offset in range(3)]
    assert [texts(page.use.hits) for page in pages] == [[statement.strip()] for statement in reversed(statements)]


def test_lists_that_are_cut_short_say_so(desk):
    tags = " ".join(f"#tag{n}" for n in range(10))
    desk.has({"hub.md": f"---\nabout: {'x' * 400}\n---\n{tags}\n"} | {f"n/{n}.md": "[[hub]]\n" for n in range(75)})
    assert ", and 35 more" in tool(desk.app, "read_note", path="hub.md").remark
    assert ", and 5 more notes" in tool(desk.app, "find_text", text="[[hub]]", tokens=50_000).remark
    listed = tool(desk.app, "list_notes", under="hub.md").remark
    assert "and 2 more tags" in listed and "(cut short)" in listed
