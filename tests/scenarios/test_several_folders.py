import json
import shutil

import pytest

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from tests.support.apps import aside, labels, links_of, recall, tool
from tests.support.claude_server import call, cite, text
from tests.support.files import write


@pytest.fixture
def app(two_folders):
    return two_folders


def found(app, word, **filters):
    hits = app.search(word, scope="notes", filters=Filters(**filters))
    return sorted(hit.label for hit in hits if word in hit.text)


def cited_turn(app, claude, question, phrase):
    claude.will(lambda request: [cite(request, "So it says.", phrase)])
    return app.ask(question)


def test_both_are_searched_together(app):
    assert found(app, "cost") == ["budget.md", "work://budget.md"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"folder": "work"}, ["work://private/pay.md"]),
        ({"folder": "WORK"}, ["work://private/pay.md"]),
        ({"folder": "Home"}, ["private/pay.md"]),
        ({"folder": "main"}, ["private/pay.md"]),
        ({"under": "private"}, ["private/pay.md", "work://private/pay.md"]),
        ({"under": "work://private"}, ["work://private/pay.md"]),
        ({"folder": "Home", "under": "private"}, ["private/pay.md"]),
    ],
)
def test_a_filter_picks_a_folder(app, filters, expected):
    assert found(app, "gets", **filters) == expected


def test_an_unknown_folder_is_named_with_those_that_there_are(app):
    with pytest.raises(NotesError, match="no notes folder named “wrok”. There is: Home, work"):
        found(app, "cost", folder="wrok")


def test_links_stay_in_their_folder(app, tmp_path):
    write(tmp_path / "Home", {"a.md": "[[retro]] [[work://budget]] [[budget]]"})
    app.refresh()
    assert links_of(app, "a.md") == ["budget.md"]
    assert links_of(app, "work://plan.md") == ["work://budget.md", "work://private/pay.md"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"path": "plan.md"}, "plan.md"),
        ({"path": "plan.md", "folder": "work"}, "work://plan.md"),
        ({"path": "work://plan.md"}, "work://plan.md"),
        ({"path": "plan", "folder": "work"}, "work://plan.md"),
        ({"path": "meetings/retro.md"}, "work://meetings/retro.md"),
        ({"path": "[[retro]]"}, "work://meetings/retro.md"),
    ],
)
def test_read_note_opens_the_one_that_is_meant(app, arguments, expected):
    assert labels(tool(app, "read_note", **arguments).use.hits) == [expected]


def test_read_note_says_that_another_folder_has_the_name(app):
    assert "The same name in other folders: work://plan.md" in tool(app, "read_note", path="plan").remark


def test_read_note_keeps_to_the_folder_that_it_is_given(app):
    assert tool(app, "read_note", path="meetings/retro.md", folder="Home").use.failed


def test_another_folder_does_not_stand_in_for_an_excluded_note(app):
    app.notes.exclude("Home://plan.md")
    result = tool(app, "read_note", path="plan.md")
    assert result.use.failed and "excluded. Other folders have that path: work://plan.md" in result.remark


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("search_notes", {"query": "plan"}),
        ("find_text", {"text": "cost"}),
        ("list_tasks", {}),
        ("read_notes", {}),
        ("read_notes", {"paths": ["plan.md"]}),
    ],
)
def test_each_tool_takes_a_folder(app, name, arguments):
    assert {hit.folder for hit in tool(app, name, folder="work", **arguments).use.hits} == {"work"}


def test_the_overview_explains_the_labels(app):
    assert "Home (3; plain paths), work (4; paths start with work://)" in aside(recall(app, "cost?"), "overview")


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("@work", "work://"),
        ("@work://", "work://"),
        ("@Home", "main://"),
        ("@plan.md", "plan.md"),
        ("@work://plan.md", "work://plan.md"),
        ("@work/plan.md", "work://plan.md"),
        ("@work://private/", "work://private/"),
        ("@meetings", "work://meetings/"),
        ("[[retro]]", "work://meetings/retro.md"),
    ],
)
def test_a_mention_sets_the_scope(app, mention, expected):
    assert labels(recall(app, f"{mention} what may it cost?").scope) == [expected]


@pytest.mark.parametrize(("mention", "expected"), [("@work", "work"), ("@Home", "")])
def test_a_mentioned_folder_is_searched_alone_even_with_exclusions(app, mention, expected):
    app.notes.exclude("*.csv")
    assert {hit.folder for hit in recall(app, f"{mention} what may it cost?").hits} == {expected}


def test_a_folders_name_is_completed(app):
    assert app.notes.completions("wo", 7)[0] == "work://"


def test_a_citation_opens_in_its_own_folder(app, claude, tmp_path):
    (citation,) = cited_turn(app, claude, "What may it cost?", "90,000").citations
    assert app.notes.locate(citation.passage).file == tmp_path / "Office" / "budget.md"


def test_an_old_citation_opens_once_the_main_folder_is_an_added_one(app, claude, tmp_path):
    turn = cited_turn(app, claude, "What may it cost?", "400 euros")
    app.folders.remove("work")
    app.index(tmp_path / "Office")
    app.folders.add(tmp_path / "Home")
    located = app.notes.locate(turn.citations[0].passage, turn.question.folder_location)
    assert located.file == tmp_path / "Home" / "budget.md"


def test_an_old_citation_opens_once_its_folder_has_another_name(app, claude, tmp_path):
    (citation,) = cited_turn(app, claude, "What may it cost?", "90,000").citations
    app.folders.remove("work")
    app.folders.add(tmp_path / "Office", "job")
    assert app.notes.locate(citation.passage).file == tmp_path / "Office" / "budget.md"


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("private/", []),
        ("work://private/", ["private/pay.md"]),
        ("Home://private/", ["work://private/pay.md"]),
        ("{root}/Office/private", ["private/pay.md"]),
    ],
)
def test_an_exclusion_is_for_all_folders_or_for_one(app, tmp_path, pattern, left):
    app.notes.exclude(pattern.format(root=tmp_path))
    assert found(app, "gets") == left


def test_an_exclusion_for_a_folder_that_is_not_there_is_refused(app):
    with pytest.raises(NotesError, match="no notes folder named “wrok”"):
        app.notes.exclude("wrok://private/")


def test_excluding_a_note_withholds_only_what_drew_on_that_one(app, claude):
    conversations = []
    for label in ("private/pay.md", "work://private/pay.md"):
        claude.will([call("read_note", path=label)], [text("Noted.")])
        conversations.append(app.ask("Hello").conversation)
    app.notes.exclude_note(Source.note("work", "private/pay.md"))
    claude.requests.clear()
    for conversation in conversations:
        app.ask("Thanks", conversation)
    assert "marzipan" in json.dumps(claude.requests)
    assert "liquorice" not in json.dumps(claude.requests)


def test_a_folder_keeps_its_exclusions_under_another_name(app, tmp_path):
    app.notes.exclude("work://private/")
    app.folders.remove("work")
    app.folders.add(tmp_path / "Office", "job")
    app.refresh()
    assert found(app, "gets") == ["private/pay.md"]


def test_an_exclusion_reaches_replies_from_when_the_folder_was_the_main_one(app, claude, tmp_path):
    claude.will([call("read_note", path="private/pay.md")], [text("Noted.")])
    conversation = app.ask("Hello").conversation
    app.folders.remove("work")
    app.index(tmp_path / "Office")
    app.folders.add(tmp_path / "Home")
    app.notes.exclude("Home://private/")
    app.ask("Thanks", conversation)
    assert "marzipan" not in claude.last_sent()


@pytest.mark.parametrize(("gone", "other"), [("Home", "Office"), ("Office", "Home")])
@pytest.mark.parametrize("rebuild", [False, True])
def test_an_unplugged_drive_keeps_its_index_and_disturbs_no_other(app, tmp_path, notices, gone, other, rebuild):
    shutil.move(tmp_path / gone, tmp_path / "elsewhere")
    write(tmp_path / other, {"new.md": "What does it cost?"})
    app.index(rebuild=rebuild)
    assert len(found(app, "cost")) == 3
    assert f"{tmp_path / gone} is missing" in notices[-1]


def test_choosing_another_main_folder_leaves_the_added_one_alone(app, tmp_path):
    app.index(write(tmp_path / "Other", {"x.md": "No cost."}), rebuild=True)
    assert found(app, "cost") == ["work://budget.md", "x.md"]


def test_a_removed_folder_leaves_no_word_in_the_index(app, home):
    def holds_it():
        return any(b"liquorice" in file.read_bytes() for file in home.rglob("*") if file.is_file())

    assert holds_it()
    app.folders.remove("work")
    assert not holds_it()


def test_added_folders_work_with_no_main_one(app):
    app.folders.remove("Home")
    assert found(app, "cost") == ["work://budget.md"]


@pytest.mark.parametrize(
    ("path", "reason"),
    [("Office/private", "is inside the notes folder “work”"), ("Home", "is already"), (".", "holds the notes folder")],
)
def test_a_folder_that_overlaps_another_is_refused(app, tmp_path, path, reason):
    with pytest.raises(NotesError, match=reason):
        app.folders.add(tmp_path / path, "new")


def test_a_main_folder_inside_an_added_one_is_refused(app, tmp_path):
    with pytest.raises(NotesError, match="is inside the notes folder “work”"):
        app.index(tmp_path / "Office" / "private")


@pytest.mark.parametrize(("name", "reason"), [("Work", "taken"), ("home", "taken"), ("a/b", "none of"), ("", "1 to")])
def test_an_unfit_name_is_refused(app, tmp_path, name, reason):
    with pytest.raises(NotesError, match=reason):
        app.folders.add(write(tmp_path / "Other", {"x.md": "x"}), name)


def test_a_restore_keeps_the_folders_of_both_times(app, tmp_path):
    app.backups.back_up(tmp_path / "backup.zip")
    app.folders.remove("work")
    app.folders.add(write(tmp_path / "Club", {"x.md": "x"}))
    app.backups.restore(tmp_path / "backup.zip")
    assert [folder.name for folder in app.folders.listed()] == ["Home", "Club", "work"]
