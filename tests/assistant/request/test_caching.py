"""Each request reads from the cache all that the one before it sent."""

from itertools import pairwise

import pytest

from tests.support.apps import only_conversation
from tests.support.claude_server import Failure, Reply, call, cite, search_results, text
from tests.support.files import write

QUESTIONS = ["When is the boiler serviced?", "Who services the boiler?", "What does a boiler service cost?"]


@pytest.fixture
def app(bare_app, index_of):
    """The first question recalls twelve passages."""
    parts = ["valve", "pump", "flue", "burner", "gauge", "tank", "fan", "seal", "filter", "timer", "pipe", "lid"]
    notes = {
        f"boiler {part}.md": f"The boiler's {part} is serviced on day {day} by firm {day * 7}, at a cost of {day}0."
        for day, part in enumerate(parts, 1)
    }
    index_of(notes)
    return bare_app


def cited(statements):
    def reply(request):
        pairs = ([cite(request, f"Statement {n}", "is serviced"), text(". And ")] for n in range(statements))
        return [text("So: "), *(block for pair in pairs for block in pair), text("that is all.")]

    return reply


def ask_all(app):
    app.ask(QUESTIONS[0])
    return [app.ask(question, only_conversation(app)) for question in QUESTIONS[1:]]


def tokens_not_read_back(claude):
    return [sum(before.values()) - after["cache_read_input_tokens"] for before, after in pairwise(claude.usages)]


@pytest.mark.parametrize("citations", [2, 40])
def test_follow_ups_hit_after_twelve_passages_and_a_cited_reply(app, claude, citations):
    claude.default = cited(citations)
    ask_all(app)
    assert len(search_results(claude.requests[0])) == 12
    assert tokens_not_read_back(claude) == [0, 0]


def test_rounds_of_tools_and_the_follow_ups_after_them_hit(app, claude):
    for _ in QUESTIONS:
        claude.will(
            [call("read_note", path="boiler pump.md") for _ in range(25)],
            lambda request: [*cited(15)(request), call("search_notes", query="boiler")],
            cited(15),
        )
    ask_all(app)
    assert tokens_not_read_back(claude) == [0] * 8


def test_a_question_that_got_no_reply_does_not_cost_the_cache(app, claude):
    claude.will(cited(15), Failure(401), cited(15))
    ask_all(app)
    assert tokens_not_read_back(claude) == [0]


def test_a_follow_up_hits_after_a_reply_that_broke_off(app, claude):
    claude.will(cited(15), Reply([text("Half an ans")], fault="drop"), cited(15))
    ask_all(app)
    assert tokens_not_read_back(claude) == [0, 0]


def test_editing_and_adding_notes_costs_no_cache(app, claude, tmp_path):
    first = app.ask(QUESTIONS[0])
    write(tmp_path / "folder", {"boiler lid.md": "#new Replaced.", "new/one.md": "- [ ] Ring the firm"})
    app.ask(QUESTIONS[1], first.conversation)
    assert claude.last_sent().count("Overview of the notes folder") == 1
    assert tokens_not_read_back(claude) == [0]


def test_a_new_conversation_reads_the_tools_from_the_cache(app, claude):
    app.ask(QUESTIONS[0])
    usage = app.conversations.usage_of(app.ask("Thanks!"))
    assert usage.cache_read > usage.cache_write
