import json

from tests.support.commands import run, run_json
from tests.support.files import write


def test_memory_import_and_backup_commands(tmp_path, english_model):
    id_ = run_json("memory", "add", "I use vim.", "--agent", "Codey", "--topic", "tools")["id"]
    assert run_json("search", "text editor", "--project", "tools")["hits"][0]["id"] == id_
    assert run_json("memory", "edit", id_, "I use emacs.", "--importance", 5)["importance"] == 5
    run("memory", "archive", id_)
    assert run_json("memory", "list")["memories"] == [] and "emacs" in run("memory", "export").stdout
    run("backup", tmp_path / "b.zip")
    run("memory", "forget", id_)
    run("restore", tmp_path / "b.zip")
    assert [(m["status"], m["author"]) for m in run_json("memory", "list", "--all")["memories"]] == [
        ("archived", "Codey")
    ]
    line = {
        "conversation": "trip",
        "id": "m1",
        "role": "user",
        "time": "2026-05-08T13:56:00",
        "text": "We sailed to Skye.",
    }
    assert run_json("import", write(tmp_path, {"t.jsonl": json.dumps(line)}) / "t.jsonl")["messages"] == 1
    (hit,) = run_json("search", "boat trip", "--in", "turns")["hits"]
    assert (hit["source_id"], hit["time"][:19], hit["why"][0]) == ("m1", line["time"], "meaning")
