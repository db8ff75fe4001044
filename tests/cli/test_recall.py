import json

from tests.support.commands import run


def test_recall_needs_no_key_and_stores_nothing(life):
    lines = run("recall", "-", "--json", input="How much was the fine?\n\nthanks!\n").stdout.splitlines()
    fine, empty, thanks = map(json.loads, lines)
    assert fine["hits"][0]["path"] == "Car.md"
    assert empty["hits"] == thanks["hits"] == thanks["further"] == []
    assert life.conversations.recent() == []


def test_recall_shows_what_a_turn_sends(life, claude):
    question = "who did I have lunch with?"
    shown = json.loads(run("recall", question, "--json").stdout)
    turn = life.ask(question)
    assert [hit["text"] for hit in shown["hits"]] == [hit.text for hit in turn.recalled] != []
    assert [remark["text"] for remark in shown["remarks"]] == [aside.text for aside in turn.asides]


def test_the_scope_is_cleared_from_the_command_line(life, claude):
    again = ("--conversation", life.ask("Summarise [[Emma]]").conversation)
    assert "This conversation is about Books/Emma.md" in run("ask", "And the fine?", *again).stderr
    run("ask", "How much was the fine?", "--clear-scope", *again)
    assert "65 euro" in claude.last_sent()
