import asyncio

from notes_app.app import NotesApp
from notes_app.assistant.intents import Ask
from notes_app.conversations.turns import new_conversation_id
from tests.support.apps import asked, parts
from tests.support.claude_server import call, text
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


def test_what_it_recalled_is_withheld_once_a_restore_gives_that_number_to_another_message(app, claude, tmp_path):
    with NotesApp(tmp_path / "other computer", may_own_chroma=False) as other:
        other.ask("Something else entirely")
        other.backups.back_up(tmp_path / "backup.zip")
    app.ask("My locker code is quokka.")
    private = new_conversation_id(private=True)
    claude.will([text("It is quokka.")])
    asked(app, private, "What is my locker code?")
    assert "quokka" in claude.last_sent()

    app.backups.restore(tmp_path / "backup.zip")
    asked(app, private, "Thanks")

    assert "quokka" not in claude.last_sent()
