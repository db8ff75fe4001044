import json

from tests.support.apps import only_conversation, parts
from tests.support.claude_server import (
    call,
    cite,
    text,
)
from tests.support.files import QUESTION, write


def test_an_exclusion_reaches_back(app, claude, home):
    claude.will(
        [call("read_note", path="private/diary.md"), call("list_notes")],
        lambda r: [cite(r, "It is zanzibar-7731.", "zanzibar")],
    )
    app.ask("What is the safe's combination?")
    first = only_conversation(app)
    claude.will([call("list_notes")], lambda request: [cite(request, "Oak.", "oiled oak")])
    app.ask(QUESTION, first)
    claude.will(lambda request: [cite(request, "I said zanzibar-7731.", "It is zanzibar")])
    app.ask("What did you say the safe's combination was?")
    app.notes.exclude("Private/")
    assert "zanzibar" not in str(app.search("safe combination zanzibar", limit=50))
    for conversation in [None, *(conversation.id for conversation in app.conversations.recent())]:
        claude.will(
            [
                call("search_memory", query="safe"),
                call("read_note", path="private/diary.md"),
                call("find_text", text="7731"),
            ]
        )
        claude.requests.clear()
        app.ask("Tell me the safe's combination again", conversation)
        assert "zanzibar" not in json.dumps(claude.requests) and "diary" not in json.dumps(claude.requests[0])
    assert "Oak." in claude.last_sent()
    app.asking.do_queued_jobs()
    assert "zanzibar" not in json.dumps(claude.forms)


def test_a_summary_of_an_excluded_note_is_not_sent(app, claude):
    app.settings.change(history_tokens=1000)
    claude.fill = lambda request: {"summary": request["messages"][0]["content"][:600]}
    claude.will(lambda request: [cite(request, "It is zanzibar-7731.", "zanzibar")])
    app.ask("What is the safe's combination?")
    for _ in range(4):
        app.ask(QUESTION, only_conversation(app))
    assert "zanzibar" in claude.last_sent() and parts(app).conversations.summaries(only_conversation(app))
    app.notes.exclude("private/")
    claude.forms.clear()
    app.ask(QUESTION, only_conversation(app))
    assert "zanzibar" not in claude.last_sent() + json.dumps(claude.forms)


def test_an_exclusion_follows_a_moved_note_and_uncited_repeats(app, claude, notes):
    claude.will(lambda request: [cite(request, "It is zanzibar-7731.", "zanzibar")])
    claude.will(lambda request: [cite(request, "Oak. And the code was 7731.", "oiled oak")])
    app.ask("What is the safe's combination?")
    conversation = only_conversation(app)
    app.ask(QUESTION, conversation)
    app.notes.exclude(f"./{write(notes / 'hidden', {'x.md': 'x'}).name}")
    (notes / "private" / "diary.md").rename(notes / "hidden" / "moved.md")
    for where in (conversation, None):
        app.ask("Tell me the worktop and the safe's code again", where)
        assert "7731" not in claude.last_sent()


def test_a_note_excluded_during_its_answer_is_not_sent_again(app, claude):
    claude.will(lambda request: (app.notes.exclude("private/"), [cite(request, "It is zanzibar-7731.", "zanzibar")])[1])
    claude.will([text("I cannot say any more.")])
    app.ask("What is the safe's combination?")
    conversation = only_conversation(app)
    for where in (conversation, None, conversation):
        app.ask("Tell me the safe's combination again", where)
        assert "zanzibar" not in claude.last_sent()
    assert "I cannot say any more." in claude.last_sent()


def test_an_answer_that_names_an_excluded_note_is_not_sent_again(app, claude):
    claude.will([call("list_notes")], lambda request: [cite(request, "Oak. See private/diary.md too.", "oiled oak")])
    app.ask(QUESTION)
    app.notes.exclude("private/")
    app.ask("Go on", only_conversation(app))
    assert "diary" not in claude.last_sent()
