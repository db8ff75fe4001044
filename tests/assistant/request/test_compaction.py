import json

import pytest

from tests.support.apps import only_conversation, parts
from tests.support.claude_server import (
    Failure,
    call,
    text,
)
from tests.support.files import QUESTION
from tests.support.windows import is_under_wine

too_long_for_wine = pytest.mark.skipif(
    is_under_wine(), reason="Wine keeps a file open for each stat of a database in use, and runs out"
)


@too_long_for_wine
def test_three_hundred_turns_stay_within_a_budget(app, claude):
    app.settings.change(history_tokens=6000, extract_memories=False)
    claude.default = lambda request: [text("A reply of some length. " * 12)]
    app.ask("The code word is marzipan.")
    conversation = only_conversation(app)
    for number in range(299):
        claude.will(*[[call("read_note", path="kitchen.md")]] * (number % 5 == 0))
        assert app.ask(f"Question {number} about the kitchen worktop", conversation).state == "done"
    sizes = [len(json.dumps(request)) for request in claude.requests]
    assert max(sizes[200:]) < 1.25 * max(sizes[:100]) < 60_000
    assert "A made-up summary" in claude.last_sent() and len(claude.requests[-1]["messages"]) < 40
    assert len(app.conversations.turns(conversation)) == 300
    assert any(shown.summary for shown in app.conversations.page(conversation, 30).shown)
    assert "marzipan" in str(app.ask("What was the code word?", conversation).recalled)


@too_long_for_wine
def test_requests_stay_bounded_when_no_summary_can_be_had(app, claude):
    app.settings.change(history_tokens=2000)
    claude.default = lambda request: [text("A reply of some length. " * 24)]
    claude.fill = lambda _: Failure(404, "not_found_error")
    app.ask(QUESTION)
    assert {app.ask(f"{QUESTION} {number}", only_conversation(app)).state for number in range(30)} == {"done"}
    assert len(claude.forms) > len(parts(app).conversations.summaries(only_conversation(app))) > 0
    assert max(len(request["messages"]) for request in claude.requests) < 25
