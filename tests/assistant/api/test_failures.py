import pytest

from notes_app.assistant.events import Activity
from tests.support.apps import only_conversation
from tests.support.claude_server import (
    KEY,
    Failure,
    Reply,
    call,
    text,
)
from tests.support.files import QUESTION, files_holding
from tests.support.system import free_port

HALF = [text("Half an ans")]


FAILURES = [
    (Failure(401, "authentication_error"), "key"),
    (Failure(429, "rate_limit_error", retry_after="3600"), "60 minutes"),
    (Failure(400, "invalid_request_error", f"bad {KEY}"), "refused"),
    (Reply(HALF, fault="drop"), "broke"),
    (Reply(HALF, fault="end"), "broke"),
    (Reply(HALF, fault="error"), "overloaded"),
    (Reply([], stop="refusal"), "declined"),
    (Reply([*HALF, call("read_note", path="quo")], stop="max_tokens"), "length limit"),
    (Reply([text(" ")]), "without an answer"),
]


@pytest.mark.parametrize(("failure", "word"), FAILURES)
def test_a_failure_is_plain_is_no_answer_and_can_be_retried(app, claude, home, failure, word):
    claude.will(failure)
    turn = app.ask(QUESTION)
    assert word in turn.problem and turn.answer == "" and turn.tool_uses == []
    assert [hit.text for hit in app.search(f"half ans {word} worktop", scope="turns")] == [QUESTION]
    retried = app.ask(None, only_conversation(app))
    assert (retried.id, retried.state, retried.answer, retried.partial) == (turn.id, "done", "All right.", "")
    assert files_holding(home, KEY) == []


def test_no_key_no_network_and_an_unknown_model(app, claude, monkeypatch):
    app.settings.change(model="claude-imaginary")
    assert "claude-imaginary was not found" in app.ask(QUESTION).problem
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{free_port()}")
    assert "could not be reached" in app.ask(QUESTION).problem
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    turn = app.ask(QUESTION)
    assert "no API key" in turn.problem and turn.recalled[0].path == "kitchen.md"


def test_a_rate_limit_is_waited_out_in_view(app, claude):
    claude.will(
        Failure(429, "rate_limit_error", retry_after="0.05"), Failure(529, "overloaded_error", retry_after="0.02")
    )
    events = []
    assert app.ask(QUESTION, on_event=events.append).state == "done"
    assert [event.seconds for event in events if isinstance(event, Activity) and event.seconds] == [0.05, 0.02]
