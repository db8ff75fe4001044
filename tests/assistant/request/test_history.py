from tests.support.apps import only_conversation
from tests.support.claude_server import (
    call,
    cite,
    redacted_thought,
    thinking_blocks,
)
from tests.support.files import QUESTION


def test_a_changed_prefix_drops_thinking_once(app, claude):
    claude.will(lambda request: [cite(request, "Oak.", "oiled oak")])
    app.ask(QUESTION)
    app.settings.change(instructions="Answer in French.", effort="low")
    for question in ("Two", "Three"):
        app.ask(question, only_conversation(app))
    assert [len(thinking_blocks(request)) for request in claude.requests] == [0, 0, 1]
    assert "French" in claude.requests[-1]["system"] and claude.requests[-1]["output_config"] == {"effort": "low"}


def test_redacted_thinking_and_a_calls_caller_go_back_as_they_came(app, claude):
    claude.will([redacted_thought(), call("list_notes")])
    app.ask(QUESTION)
    assert app.ask("And then?", only_conversation(app)).state == "done"
    _, redacted, tool_call = claude.requests[-1]["messages"][1]["content"]
    assert redacted["type"] == "redacted_thinking"
    assert tool_call["caller"] == {"type": "direct"}
