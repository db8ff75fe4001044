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
