import pytest

from notes_app.core.hits import Filters
from tests.support.apps import paths, tool
from tests.support.files import write
from tests.support.life import TODAY, ago

BOOKS = {
    "status=read": ["1984", "May Sarton"],
    "Status = LENT": ["Emma"],
    "status!=read": ["Emma"],
    "rating>4": ["Emma", "May Sarton"],
    "rating<=5": ["1984", "May Sarton"],
    "rating=5.0": ["May Sarton"],
    "status=' OR 1=1 --": [],
}


def test_conditions_on_properties(shared_life):
    found = {
        each: sorted(file.title for file in shared_life.searches.files(Filters(under="Books", where=each)))
        for each in BOOKS
    }
    assert found == BOOKS


def test_dates_and_links_as_values(bare_app, index_of):
    index_of({"a.md": '---\nDue Date: 2026-03-04T10:00\nwho: "[[Bo|him]]"\n---\nA'}, keywords_only=True)
    passes = [
        each
        for each in ("due_date<2026-03-05", "due-date>2026-03-04", "who=Bo")
        if bare_app.searches.files(Filters(where=each))
    ]
    assert passes == ["due_date<2026-03-05", "who=Bo"]


def test_words_pass_no_condition_on_a_date_and_tags_and_dates_count_as_properties(bare_app, index_of):
    index_of({"a.md": "---\nread: someday\n---\nA", "2026-03-04.md": "read:: 2026-05-01T10:00\n\n#work"})
    for condition in ("read>2026-01-01", "read=2026-05-01", "tags=work", "date>2026-01-01"):
        assert [file.path for file in bare_app.searches.files(Filters(where=condition))] == ["2026-03-04.md"]


def test_a_condition_binds_search_and_links(bare_app, index_of):
    index_of({"a.md": "---\nkind: x\n---\nHeron. [[b]]", "b.md": "Heron too."})
    assert paths(bare_app.search("heron", filters=Filters(where=["kind=x"]))) == ["a.md"]


@pytest.mark.parametrize("where", ["rating>4", ["rating>4", "status=read"], {"rating": 5}])
def test_the_tool_takes_conditions_as_models_write_them(life, where):
    assert "Books/May Sarton.md (rating: 5; status: read" in tool(life, "list_notes", where=where).remark


def test_a_misspelt_property_is_named(shared_life):
    assert "No indexed note has the property “ratnig”" in tool(shared_life, "list_notes", where="ratnig>1").remark


def test_files_that_cannot_be_read_are_listed_with_the_reason(shared_life):
    listing = tool(shared_life, "list_notes").remark
    assert listing.startswith("30 notes and 1 file without text here in all.")
    assert "memo.m4a (file modified" in listing and "cannot be read: not a format" in listing


def test_tasks_are_counted_and_can_be_cited(shared_life):
    result = tool(shared_life, "list_tasks")
    assert result.remark == "3 open tasks in 2 notes. Overdue: 1."
    assert [(hit.path, hit.lines) for hit in result.use.hits] == [
        ("Kitchen.md", (3, 3)),
        ("Work.org", (2, 3)),
        ("Kitchen.md", (5, 5)),
    ]


def test_a_period_for_tasks_is_when_they_are_due(shared_life):
    assert paths(tool(shared_life, "list_tasks", period=str(ago(-20))).use.hits) == ["Work.org"]


def test_filters_on_tasks(shared_life):
    def texts(filters, wanted="open", due_before=""):
        return [task.text[:7] for task in shared_life.searches.tasks(filters, wanted, due_before)]

    assert texts(Filters(), due_before=str(ago(2))) == ["Order t"]
    assert texts(Filters(), "done") == ["Measure"]
    assert texts(Filters(tag="phone")) == ["Ring th"]
    assert texts(Filters(where="status=active")) == ["Send th"]


def test_a_ticked_task_is_no_longer_open(life, tmp_path):
    write(tmp_path / "life", {"Kitchen.md": f"- [x] Order tiles ✅ {TODAY}\n"})
    assert [task.hit.path for task in life.searches.tasks(Filters(), "open")] == ["Work.org"]
    assert len(life.searches.tasks(Filters(after=str(TODAY)), "done")) == 1
