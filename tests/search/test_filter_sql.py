import pytest

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from tests.support.apps import paths, tool
from tests.support.documents import enex, evernote_note
from tests.support.files import NOTES

NOTE_TOOLS = [("search_notes", {"query": "loaf"}), ("list_notes", {}), ("find_text", {"text": "loaf"})]


def test_filters_apply_before_the_cut(bare_app, index_of):
    files = {f"many/{number}.md": f"Apples and apples, {number}" for number in range(250)}
    files["few_/2019-02-03.md"] = "#Fruit/rare Pears and one apple, among many other words."
    files["fewx/b.md"] = "apples"
    index_of(files)
    for filters in (Filters(tag="fruit"), Filters(under="few_/"), Filters(after="2019-02-03", before="2019-02-03")):
        assert paths(bare_app.search("apples", limit=1, filters=filters)) == ["few_/2019-02-03.md"]


def test_a_filter_refuses_what_is_not_a_date():
    with pytest.raises(NotesError, match="YYYY-MM-DD"):
        Filters(after="yesterday")


LINKED = {
    "Daily/2026-03-04.md": "#log The roofer came about the [[Roof]].",
    "Projects/Roof.md": "---\ndate: 2020-01-01\n---\nThe roof needs new slates.",
    "Projects/Plan.md": "---\ndate: 2020-01-01\n---\nSee [[2026-03-04]].",
}


@pytest.mark.parametrize(
    "filters",
    [Filters(under="Daily"), Filters(under="Daily/2026-03-04.md"), Filters(tag="log"), Filters(after="2026-01-01")],
)
def test_no_link_leads_out_of_a_filter(bare_app, index_of, filters):
    index_of(LINKED)
    assert len(bare_app.search("Roof")) == 3
    assert paths(bare_app.search("Roof", filters=filters)) == ["Daily/2026-03-04.md"]


@pytest.mark.parametrize(("name", "arguments"), NOTE_TOOLS)
@pytest.mark.parametrize(
    ("filters", "reason"),
    [
        ({"under": "recipies"}, "No indexed note or folder has the path “recipies”."),
        ({"under": "private"}, "“private” is hidden or excluded."),
        ({"tag": "recipie"}, "No indexed note has the tag “recipie”."),
    ],
)
def test_a_tool_says_why_a_filter_passes_nothing(bare_app, index_of, name, arguments, filters, reason):
    index_of(NOTES, keywords_only=True)
    bare_app.notes.exclude("private/")
    assert tool(bare_app, name, **arguments, **filters).remark.endswith(reason)


@pytest.mark.parametrize(("name", "arguments"), NOTE_TOOLS)
def test_each_tool_takes_a_folder_by_its_full_path(bare_app, index_of, tmp_path, name, arguments):
    index_of(NOTES, keywords_only=True)
    assert "recipes/bread.md" in tool(bare_app, name, **arguments, under=str(tmp_path / "folder/recipes")).as_text()


def test_a_folder_that_merely_holds_no_match_gets_no_notice(bare_app, index_of, notices):
    index_of(NOTES, keywords_only=True)
    assert bare_app.search("harpsichord", filters=Filters(under="recipes")) == []
    assert notices == []


def test_a_tag_in_an_evernote_export_is_its_own_notes_alone(desk):
    shelf = evernote_note("Shelf", "<div>Oak</div><en-todo/>Sand it", more="<tag>home</tag>")
    desk_note = evernote_note("Desk", "<div>Oak too</div><en-todo/>Order it", more="<tag>work</tag>")
    desk.has({"all.enex": enex(shelf, desk_note)})

    for name, arguments in (("search_notes", {"query": "oak"}), ("find_text", {"text": "oak"}), ("list_tasks", {})):
        assert [hit.heading for hit in desk.use(name, tag="home", **arguments).use.hits] == ["Shelf"], name


MARCH_15 = {
    "iso": "2026-03-15",
    "timed": "2026-03-15T09:30",
    "dotted": "15.03.2026",
    "american": "3/15/2026",
    "named": "March 15, 2026 3:15 PM",
    "german": "Sonntag, 15. März 2026",
    "link": '"[[Mar 15th, 2026]]"',
    "digits": "20260315",
}
RENEWALS = {
    f"{name}.md": f"---\nrenews: {day}\n---\nInsurance"
    for name, day in (MARCH_15 | {"later": "2 Jan 2027", "ambiguous": "01/02/2026", "vague": "someday"}).items()
}


def passing(app, *where):
    return {file.path.removesuffix(".md") for file in app.searches.files(Filters(where=where))}


@pytest.mark.parametrize(
    ("condition", "names"),
    [
        *((f"renews<{day}", MARCH_15) for day in ("2026-04-01", "1.4.2026", "April 1, 2026", "20260401", "04/2026")),
        *((f"renews={day}", MARCH_15) for day in ("2026-03-15", "15/03/2026", "15 mars 2026", "March 2026")),
        ("renews>=16 March 2026", ["later"]),
        ("renews=2027", ["later"]),
        ("renews!=15.3.2026", ["later", "ambiguous", "vague"]),
        ("renews>2026-03-15T09:00", ["timed", "later"]),
        ("renews=someday", ["vague"]),
    ],
)
def test_dates_are_compared_however_either_is_spelt(desk, condition, names):
    desk.has(RENEWALS)
    assert passing(desk.app, condition) == set(names)


def test_numbers_and_text_that_look_like_dates_are_compared_as_before(desk):
    desk.has({"a.md": "price:: 2050\ntopic:: 2026-03-15 standup", "b.md": "price:: 999\ntopic:: 2026-03-15 review"})
    assert passing(desk.app, "price>2000") == passing(desk.app, "topic=2026-03-15 standup") == {"a"}


@pytest.mark.parametrize("day", ["01/02/2026", "1/2/26", "31.02.2026"])
def test_a_condition_with_an_unclear_date_is_refused(desk, day):
    desk.has(RENEWALS)
    with pytest.raises(NotesError, match=f"“{day}” is not a clear date.*YYYY-MM-DD"):
        passing(desk.app, f"renews<{day}")


def test_notes_that_a_condition_could_not_judge_are_counted(desk, notices):
    desk.has(RENEWALS | {"private/vague.md": "renews:: never", "other.md": "Insurance"})
    desk.app.notes.exclude("private/")
    where = ["renews<2026-04-01"]
    said = "“renews<2026-04-01” could not judge 2 notes"
    passing(desk.app, *where)
    desk.app.search("insurance", filters=Filters(where=tuple(where)))
    assert sum(said in notice for notice in notices) == 2
    for name, arguments in [*NOTE_TOOLS, ("list_tasks", {}), ("read_notes", {})]:
        assert said in desk.use(name, where=where, **arguments).remark, name
    assert "judge" not in desk.use("list_notes", where=where, under="iso.md").remark


@pytest.mark.parametrize(
    ("condition", "values"),
    [
        ("value>2000", {"2000.10", "2000.11 EUR", "2500", "20250304", "20251399"}),
        ("value=2000", set()),
        ("value=2000.1", {"2000.10"}),
        ("value<=1999.10", {"950", "10.2025"}),
        ("value<2000.5", {"2000.10", "2000.11 EUR", "1999.99", "950", "10.2025"}),
        ("value<10.2026", {"10.2025"}),
        ("value>20250304", {"20251399"}),
    ],
)
def test_numbers_that_could_be_dates_are_compared_as_numbers(desk, notices, condition, values):
    stated = ("2000.10", "2000.11 EUR", "2500", "1999.99", "950", "10.2025", "20250304", "20251399")
    desk.has({f"{value}.md": f"value:: {value}" for value in stated})
    assert passing(desk.app, condition) == values
    assert not [notice for notice in notices if "could not judge" in notice]


def test_a_number_is_a_date_beside_a_clear_date(desk):
    desk.has({"a.md": "due:: 2026-10-15", "b.md": "due:: 10.2026", "c.md": "due:: 2026-11-01"})
    assert passing(desk.app, "due=10.2026") == passing(desk.app, "due=October 2026") == {"a", "b"}
