import json

import pytest

from notes_app.app import NotesApp
from tests.support.apps import parts, texts
from tests.support.claude_server import Failure, Reply, call, cite, text
from tests.support.memories import extracts, tell


def test_a_memory_is_extracted_recalled_and_superseded(app, claude):
    first = tell(app, claude, "I live in Oslo.", "The user lives in Oslo.", "I live in Oslo")
    (oslo,) = app.memories.recent()
    assert (oslo.author, oslo.message, app.conversations.recent()[0].title) == (
        "extraction",
        first.id,
        "A made-up title",
    )
    tell(app, claude, "I moved to Lima.", "The user lives in Lima.", "moved to Lima", "supersedes", "Oslo")
    recalled = app.ask("Which city do I live in?").recalled
    assert texts(hit for hit in recalled if hit.kind == "memory") == ["The user lives in Lima."]
    assert [hit.outdated for hit in recalled if hit.text == "I live in Oslo."] == [True]
    assert "OUTDATED" in claude.last_sent() and "saved today" in claude.last_sent()
    app.memories.restore(oslo.id)
    assert [change.action for change in parts(app).memories.history(oslo.id)] == ["added", "superseded", "restored"]
    assert not app.search("I live in Oslo", scope="turns")[0].outdated


def test_recalling_a_fact_twenty_times_leaves_one_memory(app, claude):
    tell(app, claude, "My dog is called Pixel.", "The user's dog is Pixel.", "dog is called Pixel")
    claude.default = lambda request: [cite(request, "Pixel.", "user's dog is Pixel")]
    for number in range(20):
        tell(app, claude, "What is my dog called?", f"The dog's name is Pixel ({number}).", "The user's dog is Pixel")
    assert len(app.memories.recent(everything=True)) == 1


def test_nothing_is_remembered_on_a_notes_say_so(app, claude):
    claude.will([call("remember", text="The user loves quartz.", user_words="Quartz is too dear")])
    turn = tell(app, claude, "Which worktop did we choose?", "The user loves quartz.", "Quartz is too dear")
    assert turn.tool_uses[0].failed and app.memories.recent() == []
    assert "Quartz" not in json.dumps(claude.forms)


def test_similarity_never_merges(app, claude):
    for statement in ("My locker is 12.", "my  LOCKER is 12", "My locker is 21.", "I like C++", "I like C#"):
        app.remember(statement)
    tell(app, claude, "My other locker is 31.", "My locker is 31.", "locker is 31", "duplicate", "12")
    assert len(app.memories.recent()) == 5


def test_remember_works_at_once_and_extraction_can_be_off(app, claude):
    app.settings.change(extract_memories=False)
    claude.will([call("remember", text="Bins go out on Tuesday.", user_words="remember that the bins")])
    app.ask("Remember that the bins go out on Tuesday")
    assert texts(app.conversations.page(app.conversations.recent()[0].id, 1).shown[0].remembered) == [
        "Bins go out on Tuesday."
    ]
    app.asking.do_queued_jobs()
    assert "existing_memories" not in json.dumps(claude.forms)


@pytest.mark.parametrize("failure", [Failure(500), Reply([text('{"memories": [{"te')], stop="max_tokens")])
def test_the_queue_outlives_a_failure_and_a_restart(claude, failure):
    claude.fill = lambda _: failure
    with NotesApp() as app:
        assert app.ask("I am vegetarian.").state == "done"
        app.asking.do_queued_jobs()
    extracts(claude, "The user is vegetarian.", "I am vegetarian")
    with NotesApp() as app:
        app.asking.do_queued_jobs()
        assert (texts(app.memories.recent()), app.asking.queued_jobs()) == (["The user is vegetarian."], 0)


def test_what_the_user_only_agrees_to_waits_for_their_click(app, claude):
    claude.will([text("So the decision is the oak worktop?")])
    app.ask("Help me decide on a worktop")
    app.asking.do_queued_jobs()
    extracts(claude, "The user chose the oak worktop.", "Yes please")
    app.ask("Yes please", app.conversations.recent()[0].id)
    app.asking.do_queued_jobs()
    (suggestion,) = app.memories.suggestions()
    assert app.memories.recent() == []
    app.memories.accept(suggestion.memory.id)
    assert texts(app.memories.recent()) == ["The user chose the oak worktop."]
    app.ask("Thanks", app.conversations.recent()[0].id)
    assert app.asking.queued_jobs() == 0


def test_codes_with_letters_are_not_merged(app, claude):
    app.remember("My locker is B12.")
    tell(app, claude, "My locker is B21.", "My locker is B21.", "locker is B21", "duplicate", "B12")
    assert len(app.memories.recent()) == 2
