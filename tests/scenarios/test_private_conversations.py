import asyncio

from notes_app.assistant.intents import Ask
from notes_app.conversations.turns import new_conversation_id
from tests.support.apps import parts
from tests.support.claude_server import call
from tests.support.files import files_holding


def test_a_private_conversation_leaves_nothing(app, claude, home):
    private = new_conversation_id(private=True)
    claude.will([call("remember", text="wombatsecret", user_words="remember")])
    for _ in range(2):
        assert (
            asyncio.run(app.asking.start(Ask(private, "Remember wombatsecret"), lambda _: None).run()).state == "done"
        )
    app.conversations.save_draft(private, "wombatsecret")
    app.asking.do_queued_jobs()
    assert files_holding(home, "wombatsecret") == [] and parts(app).conversations.recent() == [] and claude.forms == []
