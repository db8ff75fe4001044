import json

import pytest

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


@pytest.mark.parametrize("line", ["Many words on many lines.\n", "Few.\n\n"], ids=["one paragraph", "many"])
def test_fifty_large_reads_share_the_room(app, claude, notes, line):
    for number in range(50):
        (notes / f"long{number}.md").write_text(f"The start of {number}.\n" + line * 3000)
    claude.will([call("read_note", path=f"long{number}.md") for number in range(50)])
    assert app.ask("hello").state == "done"
    results = [json.dumps(block) for block in claude.requests[1]["messages"][-1]["content"]]
    assert [f"The start of {number}." in result for number, result in enumerate(results)] == [True] * 50
    assert all("To go on, use start_line" in result for result in results)


def test_calls_beyond_the_room_are_told_to_come_again(app, claude, notes):
    (notes / "long.md").write_text("Many words on many lines.\n" * 3000)
    claude.will([call("read_note", path="long.md") for _ in range(300)])
    assert app.ask("hello").state == "done"
    first, *_, last = claude.requests[1]["messages"][-1]["content"]
    assert "Many words" in json.dumps(first)
    assert "Call it again" in last["content"]
