"""JSON can carry half of a surrogate pair, which nothing can encode."""

from dataclasses import replace

import pytest

from tests.support.apps import only_conversation, parts
from tests.support.claude_server import text, thought
from tests.support.commands import run, run_json
from tests.support.files import QUESTION


@pytest.mark.parametrize("blocks", [[text("Oak \ud83d it is.")], [thought("Hm \udc00"), text("Oak.")]])
def test_the_conversation_goes_on_after_a_lone_surrogate(app, claude, blocks):
    claude.will(blocks)
    app.ask(QUESTION)
    assert app.ask("Why?", only_conversation(app)).state == "done"


def test_a_conversation_that_was_stored_with_one_goes_on(app, claude):
    turn = app.ask(QUESTION)
    (reply,) = turn.replies
    parts(app).conversations.rewrite(replace(reply, content=[*reply.content, text("Oak \ud83d it is.")]))
    assert app.ask("Why?", turn.conversation).state == "done"
    assert "Oak \ufffd it is." in claude.last_sent()
    assert app.conversations.sent_request(turn.conversation, app.conversations.turns(turn.conversation)[-1].id) == {
        name: value for name, value in claude.requests[-1].items() if name != "stream"
    }
    assert len(run_json("history", turn.conversation)["turns"]) == 2


def test_a_pair_that_is_split_between_two_pieces_of_a_stream_is_joined(app, claude):
    claude.will([text("Oak it is. \ud83c\udf33 Or \ud83d not.")])
    assert "Oak it is. \U0001f333 Or \ufffd not." in run("ask", QUESTION).stdout
    assert app.conversations.turns(only_conversation(app))[0].answer == "Oak it is. \U0001f333 Or \ufffd not."


def test_one_in_the_standing_instructions_is_mended_too(app, claude):
    app.settings.change(instructions="Be \udcff brief.")
    assert app.ask(QUESTION).state == "done"
