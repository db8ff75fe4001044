import asyncio
import json
import time

import pytest

from notes_app.app import NotesApp
from notes_app.assistant.intents import Ask
from notes_app.conversations.turns import new_conversation_id
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from tests.support.apps import parts
from tests.support.claude_server import Failure, Reply, blank_form, call, cite, text
from tests.support.files import files_holding


def extracts(claude, statement, user_words, decision="new", about=""):
    """Scripts the cheap model. `about` picks the existing memory that it refers to."""

    def fill(request):
        if "memories" not in (form := blank_form(request)):
            return form
        shown = json.loads(request["messages"][0]["content"])["existing_memories"]
        existing = next((id_ for id_, memory in shown.items() if about and about in memory), "")
        return {
            "memories": [{"text": statement, "user_words": user_words, "decision": decision, "existing_id": existing}]
        }

    claude.fill = fill


def tell(app, claude, message, *extraction):
    extracts(claude, *extraction)
    turn = app.ask(message)
    app.asking.do_queued_jobs()
    return turn


def texts(memories):
    return [memory.text for memory in memories]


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


def test_ranking_budget_pins_and_filters(app, claude):
    parts(app).memories.add("I am allergic to walnuts.", when=time.time() - 4e7, importance=1)
    for number in range(12):
        app.remember(f"Bicycle number {number} needs a new chain.", topic="bikes", kind="to-do", importance=5)
    assert app.search("which nuts must I avoid", scope="memories")[0].text == "I am allergic to walnuts."
    app.memories.pin(app.remember("Call me Sam.").id)
    recalled = [hit.text for hit in app.ask("Which bicycle needs a chain?").recalled if hit.kind == "memory"]
    assert len(recalled) == 5 and "Call me Sam." in recalled
    for filters in (Filters(project="Bikes"), Filters(kind="to-do"), Filters(tag="bikes")):
        assert {hit.text[:7] for hit in app.search("walnuts bicycle", filters=filters)} == {"Bicycle"}
    app.settings.change(use_memory=False)
    assert all(hit.kind == "note" for hit in app.ask("Which bicycle needs a chain?").recalled)


def test_bad_memories_are_refused_with_the_cause(bare_app):
    for arguments, cause in (
        ({"text": " "}, "needs some text"),
        ({"text": "x" * 5000}, "at most"),
        ({"text": "x", "kind": "y"}, "kind"),
    ):
        with pytest.raises(NotesError, match=cause):
            bare_app.remember(**arguments)


def test_forgetting_is_real(app, claude, home):
    tell(app, claude, "My illness is xylophonitis.", "The user has xylophonitis.", "illness is xylophonitis")
    source, (memory,) = app.conversations.recent()[0].id, app.memories.recent()
    claude.fill = blank_form
    claude.will(
        [call("search_memory", query="illness")], lambda request: [cite(request, "A rare one.", "user has xylo")]
    )
    app.ask("What is my illness?")
    later = app.conversations.recent()[0].id
    parts(app).database.snapshot_if_due()
    app.forget(memory.id)
    assert "xylophonitis" not in str(app.search("illness xylophonitis", limit=50))
    assert app.ask("And what is my illness, again?", later).state == "done" and "xylophonitis" not in claude.last_sent()
    assert files_holding(home, "user has xylophonitis") == []
    app.conversations.delete(source)
    assert files_holding(home, "xylophon") == []
    tell(app, claude, "Yes, that illness of mine.", "The user has xylophonitis.", "illness of mine")
    assert app.memories.recent(everything=True) == []


def test_deleting_a_conversation_is_as_thorough(app, claude, home):
    claude.will([call("remember", text="The password hint is quetzalcoatl.", user_words="remember")])
    app.ask("Remember my password hint, quetzalcoatl")
    doomed = app.conversations.recent()[0].id
    assert "quetzalcoatl" in str(app.ask("What is my password hint?").recalled)
    parts(app).database.snapshot_if_due()
    app.conversations.delete(doomed)
    assert files_holding(home, "quetzalco") == []
    assert app.ask("Go on", app.conversations.recent()[0].id).state == "done"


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


def test_profiles_never_see_each_other(app, claude, monkeypatch):
    memory = app.remember("My shoe size is 43.")
    app.ask("My hat size is 58.")
    monkeypatch.setenv("NOTES_APP_PROFILE", "guest")
    with NotesApp() as guest:
        assert {hit.kind for hit in guest.search("my shoe and hat size", limit=50)} == {"note"}
        assert guest.memories.recent() == guest.conversations.recent() == []
        for reach in (lambda: guest.forget(memory.id), lambda: guest.ask("x", app.conversations.recent()[0].id)):
            with pytest.raises(NotesError, match="There is no"):
                reach()


def test_forgetting_withholds_a_reply_that_repeated_the_memory_uncited(app, claude):
    memory = app.remember("My locker code is quokka.")
    claude.will([text("It is quokka.")])
    app.ask("What is my locker code?")
    app.forget(memory.id)
    for conversation in (app.conversations.recent()[0].id, None):
        app.ask("Once more: my locker code?", conversation)
        assert "quokka" not in claude.last_sent()


def test_a_corrected_memory_outdates_its_source_and_outlives_it(app, claude):
    tell(app, claude, "I live in Oslo.", "The user lives in Oslo.", "I live in Oslo")
    app.memories.edit(app.memories.recent()[0].id, text="The user lives in Lima.")
    assert app.search("I live in Oslo", scope="turns")[0].outdated
    assert app.conversations.delete(app.conversations.recent()[0].id) == []
    assert texts(app.memories.recent()) == ["The user lives in Lima."]


def asked(app, conversation, question):
    return asyncio.run(app.asking.start(Ask(conversation, question), lambda _: None).run())


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("when", ["after the reply", "after a cut reply", "during the reply"])
def test_a_forgotten_memory_is_never_sent_again(app, claude, private, when):
    memory, conversation = app.remember("My locker code is quokka."), new_conversation_id(private)

    def reply(_request):
        if when == "during the reply":
            app.forget(memory.id)
        return Reply([text("It is quokka.")], stop="max_tokens" if "cut" in when else "")

    claude.will(reply)
    asked(app, conversation, "What is my locker code?")
    if when != "during the reply":
        app.forget(memory.id)
    for where in (conversation, new_conversation_id()):
        assert asked(app, where, "Once more: my locker code?").state == "done"
        assert "quokka" not in claude.last_sent()
    first = app.conversations.page(conversation, 5).shown[0].turn
    assert (first.answer or first.partial) == "It is quokka."


def test_the_source_conversation_does_not_bring_a_forgotten_fact_back(app, claude):
    tell(app, claude, "My locker code is 4711.", "The user's locker code is 4711.", "locker code is 4711")
    source = app.conversations.recent()[0].id
    claude.will([text("You are welcome, 4711 is noted.")], [text("Bake it for 45 minutes.")])
    app.ask("Thanks", source)
    app.ask("How long does the loaf bake?", source)
    app.forget(app.memories.recent()[0].id)
    for conversation in (None, source):
        assert app.ask("What is my locker code?", conversation).state == "done"
        assert "4711" not in claude.last_sent()
    assert "Bake it for 45" in claude.last_sent()


def test_what_the_user_agrees_to_is_extracted(app, claude):
    claude.will([text("So the decision is the oak worktop?")])
    app.ask("Help me decide on a worktop")
    app.asking.do_queued_jobs()
    extracts(claude, "The user chose the oak worktop.", "Yes please")
    app.ask("Yes please", app.conversations.recent()[0].id)
    app.asking.do_queued_jobs()
    assert texts(app.memories.recent()) == ["The user chose the oak worktop."]
    app.ask("Thanks", app.conversations.recent()[0].id)
    assert app.asking.queued_jobs() == 0


def test_codes_with_letters_are_not_merged(app, claude):
    app.remember("My locker is B12.")
    tell(app, claude, "My locker is B21.", "My locker is B21.", "locker is B21", "duplicate", "B12")
    assert len(app.memories.recent()) == 2
