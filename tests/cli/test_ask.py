from tests.support.claude_server import Failure, call, cite
from tests.support.commands import run, run_json


def test_ask_and_history(notes, claude):
    run("index", notes)
    claude.will(
        [call("read_note", path="kitchen.md")], lambda request: [cite(request, "Oak.", "oiled oak")], Failure(401)
    )
    asked = run_json("ask", "Which worktop?")
    assert (asked["answer"], asked["recalled"][0]["path"], len(claude.forms)) == ("Oak.", "kitchen.md", 2)
    assert asked["citations"] == [
        {"path": "kitchen.md", "folder": "notes", "lines": [11, 11], "quote": "Going with oiled oak.", "page": None}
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


def test_a_dash_asks_what_is_on_standard_input(claude):
    run("ask", "-", input="Wie heiß?\nAnd for how long?\n")
    assert claude.requests[0]["messages"][-1]["content"][-1]["text"] == "Wie heiß?\nAnd for how long?"


def test_a_dash_with_no_input_is_wrong_usage(claude):
    assert "holds no question" in run("ask", "-", input="\n", status=2).stderr
