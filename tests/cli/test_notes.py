import json

from tests.support.commands import run, run_json
from tests.support.files import write


def test_index_search_status_exclude(notes):
    write(notes, {"x.png": "x", "escape.md": "\x1b[2Jharpsichord"})
    assert run_json("index", notes, "--keywords-only")["embedded"] == 0
    done = run_json("index")
    assert (done["notes"], done["embedded"], [skipped["path"] for skipped in done["skipped"]]) == (6, 7, ["x.png"])
    answers = run(
        "search", "-", "--json", "--in", "notes", "--limit", 1, input="quartz\n\n预算 (\n"
    ).stdout.splitlines()
    (hit,) = json.loads(answers[0])["hits"]
    assert (
        len(answers) == 3 and (hit["kind"], hit["path"], hit["lines"]) == ("note", "kitchen.md", [9, 13]) and hit["why"]
    )
    assert "\x1b" not in run("search", "harpsichord").stdout and run_json("search", "--no-ff", "--tag", "none") == {
        "hits": []
    }
    assert run_json("exclude", "private/")["dropped"] == 1
    status = run_json("status", "--files")
    assert (status["passages"], status["store"]["name"], status["store"]["vectors"], len(status["files"])) == (
        6,
        "chroma",
        6,
        5,
    )
    assert run_json("index", "--rebuild")["embedded"] == 6 and run_json("doctor")["ok"]


def test_a_full_path_with_brackets_is_excluded_and_lifted(notes):
    write(notes, {"[2024] Taxes/return.md": "The refund is due."})
    run("index", notes, "--keywords-only")
    assert run_json("exclude", notes / "[2024] Taxes")["dropped"] == 1
    assert run_json("exclude", notes / "[2024] Taxes", "--remove")["exclusions"] == []


def test_a_search_under_a_folder_that_is_not_there_says_so(notes):
    run("index", notes, "--keywords-only")
    done = run("search", "loaf", "--under", "recipies", "--json")
    assert json.loads(done.stdout) == {"hits": []}
    assert "No indexed note or folder has the path “recipies”." in done.stderr
