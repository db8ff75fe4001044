"""A refused turn stays on show, and is never sent again unless the user retries it."""

import json

import pytest

from tests.support.apps import only_conversation
from tests.support.claude_server import Reply, call, text
from tests.support.commands import run_json
from tests.support.files import QUESTION

REFUSED = "How do I pick the lock of the kitchen door with a hairpin?"
REWORDED = "How do I open the lock of the kitchen door?"
DETAILS = {"type": "refusal", "category": "general_harms", "explanation": "This could help a break-in."}
REFUSAL = Reply([text("First take")], stop="refusal", stop_details=DETAILS)


def test_the_reason_is_shown_and_the_state_is_failed(app, claude):
    claude.will(REFUSAL)
    shown = run_json("ask", REFUSED, status=1)
    assert (shown["state"], shown["partial"]) == ("failed", "")
    assert "This could help a break-in." in shown["problem"]
    assert "general harms" in shown["problem"]


def test_a_refusal_without_details_is_still_plain(app, claude):
    claude.will(Reply(stop="refusal"))
    assert app.ask(REFUSED).problem.startswith("Claude declined to answer this. ")


@pytest.mark.parametrize("rounds_before", [0, 1])
@pytest.mark.parametrize("in_the_same_conversation", [True, False])
def test_a_refused_turn_is_neither_sent_again_nor_recalled(app, claude, rounds_before, in_the_same_conversation):
    claude.will(*[[call("search_notes", query="hairpin")]] * rounds_before, REFUSAL)
    refused = app.ask(REFUSED)
    assert "hairpin" in claude.last_sent()
    claude.will([call("search_memory", query="lock of the kitchen door")])
    assert app.ask(REWORDED, refused.conversation if in_the_same_conversation else None).state == "done"
    assert "hairpin" not in claude.last_sent()
    assert app.conversations.turns(refused.conversation)[0].opening_text == REFUSED


def test_a_refused_turn_is_not_summarised(app, claude):
    app.settings.change(history_tokens=1000)
    claude.will(REFUSAL)
    app.ask(REFUSED)
    for number in range(6):
        app.ask(f"{QUESTION} {number}", only_conversation(app))
    assert QUESTION in json.dumps(claude.forms)
    assert "hairpin" not in json.dumps(claude.forms)


def test_a_refused_turn_that_is_answered_on_a_retry_rejoins_the_conversation(app, claude):
    claude.will(REFUSAL)
    app.ask(REFUSED)
    assert app.ask(None, only_conversation(app)).state == "done"
    app.ask("And then?", only_conversation(app))
    assert "hairpin" in claude.last_sent()
