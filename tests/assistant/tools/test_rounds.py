from notes_app.assistant.turn import MAX_TOOL_ROUNDS
from tests.support.claude_server import (
    call,
    cite,
    text,
)
from tests.support.files import QUESTION


def test_tools_work_together_and_fail_as_results(app, claude):
    calls = [
        call("read_note", path="quotes.md"),
        call("read_note", path="../x"),
        call("search_notes", query=3),
        call("launch"),
    ]
    calls += [
        call("list_notes"),
        call("search_memory", query="x"),
        call("search_notes", query="oven"),
        call("find_text", text="bar"),
    ]
    claude.will(calls, lambda request: [cite(request, "Hot.", "240 degrees")])
    turn = app.ask("hello")
    assert [block.get("is_error", False) for block in claude.requests[1]["messages"][-1]["content"]] == [
        False,
        *[True] * 3,
        *[False] * 4,
    ]
    assert [(citation.hit.path, citation.lines) for citation in turn.citations] == [("recipes/bread.md", (5, 5))]


def test_the_round_cap_ends_in_an_answer(app, claude):
    claude.default = lambda request: [text("Enough.")] if "tool_choice" in request else [call("list_notes")]
    turn = app.ask(QUESTION)
    assert (turn.answer, len(turn.tool_uses)) == ("Enough.", MAX_TOOL_ROUNDS)
