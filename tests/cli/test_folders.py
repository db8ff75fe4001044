from tests.support.claude_server import cite
from tests.support.commands import run, run_json
from tests.support.files import write
from tests.support.folders import HOME, WORK


def places(items):
    return sorted((item["folder"], item["path"]) for item in items)


def test_folders_are_added_listed_and_removed(tmp_path, english_model):
    run("index", write(tmp_path / "Home", HOME), "--keywords-only")
    run("folders", "add", write(tmp_path / "Office", WORK))
    listed = [(folder["name"], folder["path"], folder["notes"]) for folder in run_json("folders")["folders"]]
    assert listed == [("Home", str(tmp_path / "Home"), 3), ("Office", str(tmp_path / "Office"), 4)]
    assert [folder["name"] for folder in run_json("folders", "remove", "Office")["folders"]] == ["Home"]


def test_a_hit_names_its_folder_and_keeps_its_path(two_folders):
    hits = run_json("search", "may cost", "--limit", 2)["hits"]
    assert places(hits) == [("Home", "budget.md"), ("work", "budget.md")]


def test_a_citation_names_its_folder(two_folders, claude):
    claude.will(lambda request: [cite(request, "Little.", "400 euros"), cite(request, "Much.", "90,000")])
    assert places(run_json("ask", "What may it cost?")["citations"]) == [("Home", "budget.md"), ("work", "budget.md")]


def test_lists_take_a_folder(two_folders):
    assert places(run_json("tasks", "--folder", "work")["tasks"]) == [("work", "plan.md")]
    assert places(run_json("list", "--folder", "Home")["notes"]) == sorted(("Home", path) for path in HOME)


def test_an_exclusion_takes_a_folder(two_folders):
    assert run_json("exclude", "private/", "--folder", "work")["exclusions"] == ["work://private/"]
    assert run_json("exclude", "private/", "--folder", "work", "--remove")["exclusions"] == []


def test_a_question_takes_a_folder(two_folders, claude):
    recalled = run_json("ask", "What may it cost?", "--folder", "work")["recalled"]
    assert {hit["folder"] for hit in recalled} == {"work"}
