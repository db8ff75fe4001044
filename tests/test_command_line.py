import json
import subprocess
import sys

import pytest

from tests.support.claude_server import Failure, call, cite
from tests.support.commands import run, run_json, with_mcp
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


def test_ask_and_history(notes, claude):
    run("index", notes)
    claude.will(
        [call("read_note", path="kitchen.md")], lambda request: [cite(request, "Oak.", "oiled oak")], Failure(401)
    )
    asked = run_json("ask", "Which worktop?")
    assert (asked["answer"], asked["recalled"][0]["path"], len(claude.forms)) == ("Oak.", "kitchen.md", 2)
    assert asked["citations"] == [
        {"path": "kitchen.md", "lines": [11, 11], "quote": "Going with oiled oak.", "page": None}
    ]
    again = ("--conversation", asked["conversation"])
    assert "key was not accepted" in run("ask", "Why?", *again, status=1).stderr
    claude.fill = lambda _: Failure(500)
    assert run("ask", "--retry", *again).stdout == "All right.\n"
    assert [item["id"] for item in run_json("history")["conversations"]] == [asked["conversation"]]
    kinds = [message["content"][-1]["type"] for message in run_json("history", asked["conversation"])["messages"]]
    assert kinds == ["text", "tool_use", "tool_result", "text", "text", "text"]
    run("delete", asked["conversation"])
    assert run_json("history") == {"conversations": []}


def test_memory_import_and_backup_commands(tmp_path):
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


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["index"], 1, "No notes folder"),
        (["index", "no such folder"], 1, "missing"),
        (["history", "nope"], 1, "no conversation nope"),
        (["ask", " "], 1, "empty"),
        (["config", "text_size", "900"], 1, "text_size"),
        (["search", "x", "--after", "soon"], 2, "YYYY-MM-DD"),
        (["frobnicate"], 2, "frobnicate"),
    ],
)
def test_failures_name_their_cause(arguments, status, cause):
    done = run(*arguments, status=status)
    assert cause in done.stderr and done.stdout == ""


def test_nothing_heavy_is_imported_before_it_is_needed():
    def loaded(module):
        return set(
            subprocess.check_output(
                [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True
            ).split()
        )

    heavy = {"anthropic", "chromadb", "torch", "sentence_transformers", "onnxruntime", "numpy", "mcp"}
    assert not loaded("notes_app.ui.launch") & {*heavy, "pydantic"}
    assert not loaded("notes_app.ui.window") & heavy and not loaded("notes_app.cli.main") & {*heavy, "tkinter"}


def test_mcp_tools_are_current_and_confined(app, notes):
    async def work(use, tools):
        assert {
            "search_notes",
            "read_note",
            "list_notes",
            "store_memory",
            "search_memory",
            "list_recent_memories",
            "status",
        } <= set(tools)
        assert tools["search_notes"].input_schema["required"] == ["query"]
        assert "zanzibar" in await use("read_note", path="private/diary.md")
        write(notes, {"new.md": "The ferry leaves at nine."})
        app.notes.exclude("private/")
        assert (await use("search_notes", query="when does the boat go")).startswith("## new.md")
        assert "diary" not in await use("list_notes") + await use("search_notes", query="safe") + await use("status")
        for path in ("private/diary.md", "../home/user.db"):
            assert (await use("read_note", path=path)).startswith("ERROR")
        await use("store_memory", text="The user prefers tabs.", agent="Codey", topic="style")
        assert "Codey" in await use("search_memory", query="indentation", max_results=1) + await use(
            "list_recent_memories"
        )
        assert "not tags" in await use("list_notes", tags="recipe")
        assert "needs some text" in await use("store_memory", text=" ")

    configured = json.loads(app.other_assistants.claude_desktop_config())["mcpServers"]["notes"]
    with_mcp(work, command=[configured["command"], *configured["args"][:-1]], env=configured["env"])
    assert app.memories.recent()[0].author == "Codey"


def test_mcp_can_be_read_only():
    async def work(use, tools):
        assert "store_memory" not in tools and json.loads(await use("status"))["store"]["name"] == "exact"

    with_mcp(work, "--read-only")
