from tests.support.claude_server import call, text
from tests.support.commands import run, run_json
from tests.support.files import write


def test_a_change_goes_from_ask_through_a_conflict_to_applied_and_undone(desk, claude):
    desk.has({"a.md": "one\n"})
    claude.will([call("edit_note", path="a.md", old_text="one", new_text="two")], [text("Proposed.")])
    (change,) = run_json("ask", "Make it two")["changes"]
    assert (change["path"], change["folder"], change["state"]) == ("a.md", "desk", "proposed")
    assert "-one\n+two\n" in change["diff"]
    assert run_json("changes") == {"changes": [change]}

    write(desk.folder, {"a.md": "mine\n"})
    assert "its text was kept" in run("changes", "apply", change["id"], status=1).stderr
    write(desk.folder, {"a.md": "one\n"})
    assert run_json("changes", "apply", change["id"])["changes"][0]["state"] == "applied"
    assert desk.text("a.md") == "two\n"
    run("changes", "undo", change["id"])
    assert desk.text("a.md") == "one\n"
    assert "undone  edit a.md" in run("changes", "--all").stdout


def test_a_part_is_left_out_by_its_number(desk):
    desk.has({"a.md": "one\nsame\ntwo\n"})
    change = desk.propose("edit_note", path="a.md", old_text="one\nsame\ntwo", new_text="1\nsame\n2")
    run("changes", "apply", change.id, "--without", 1)
    assert desk.text("a.md") == "one\nsame\n2\n"
