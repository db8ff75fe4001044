import pytest

from notes_app.assistant.events import Streamed
from tests.support.apps import only_conversation
from tests.support.claude_server import (
    cite,
    text,
    thinking_blocks,
    without_markers,
)
from tests.support.files import QUESTION


def test_a_streamed_and_cited_answer(app, claude):
    claude.will(
        lambda request: [
            text("You chose "),
            cite(request, "oak", "oiled oak"),
            text(" "),
            cite(request, "over quartz.", "Quartz"),
        ]
    )
    events = []
    turn = app.ask(QUESTION, on_event=events.append)
    assert (
        "".join(event.text for event in events if isinstance(event, Streamed))
        == turn.answer
        == "You chose oak over quartz."
    )
    assert [(c.hit.path, c.lines, c.quote[:9]) for c in turn.citations] == [
        ("kitchen.md", (11, 11), "Going wit"),
        ("kitchen.md", (13, 13), "Quartz is"),
    ]
    assert app.conversations.sent_request(only_conversation(app), turn.id) | {"stream": True} == claude.requests[0]
    app.ask("And the second one?", only_conversation(app))
    first, second = claude.requests
    assert without_markers(second["messages"][:1]) == first["messages"]
    assert len(thinking_blocks(second)) == 1
    assert claude.last_sent().count("six weeks") == 2, "once as a passage, and once as what was cited"


@pytest.mark.parametrize(
    "lie", [{"search_result_index": 99}, {"cited_text": "Pine."}, {"source": "x.md"}, {"end_block_index": 9}]
)
def test_a_false_citation_is_dropped(app, claude, lie):
    claude.will(lambda request: [cite(request, "Oak.", "oiled oak", **lie)])
    turn = app.ask(QUESTION)
    assert (turn.answer, turn.citations) == ("Oak.", [])
    assert app.ask("Go on", only_conversation(app)).state == "done"
