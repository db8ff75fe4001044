import pytest

from notes_app.conversations.turns import new_conversation_id
from tests.support.apps import asked, parts
from tests.support.claude_server import Reply, blank_form, call, cite, text
from tests.support.files import QUESTION, files_holding
from tests.support.memories import tell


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


def test_forgetting_withholds_a_reply_that_repeated_the_memory_uncited(app, claude):
    memory = app.remember("My locker code is quokka.")
    claude.will([text("It is quokka.")])
    app.ask("What is my locker code?")
    app.forget(memory.id)
    for conversation in (app.conversations.recent()[0].id, None):
        app.ask("Once more: my locker code?", conversation)
        assert "quokka" not in claude.last_sent()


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
    assert "How long does the loaf bake?" in claude.last_sent()


def test_a_search_for_a_name_from_the_memory_is_neither_replayed_nor_recalled(app, claude):
    memory = app.remember("My kitchen fitter is called Quokka.")
    claude.will([call("search_notes", query="kitchen Quokka")])
    conversation = app.ask("Who is my kitchen fitter?").conversation
    assert "Quokka" in str(app.search("kitchen Quokka", scope="turns"))
    app.forget(memory.id)
    for where in (conversation, None):
        app.ask("Once more: who is my kitchen fitter?", where)
        assert "Quokka" not in claude.last_sent()


def test_a_reply_that_repeats_a_summary_is_withheld(app, claude):
    app.settings.change(history_tokens=1000)
    memory = app.remember("My locker code is quokka.")
    claude.fill = lambda request: blank_form(request) | {"summary": "Their code is quokka."}
    conversation = app.ask("What is my locker code?").conversation
    app.settings.change(use_memory=False)
    while not parts(app).conversations.summaries(conversation):
        app.ask(QUESTION, conversation)
    claude.will([text("By the summary, quokka.")])
    app.ask("Thanks", conversation)
    claude.fill = blank_form
    app.forget(memory.id)
    app.ask("Thanks", conversation)
    assert "quokka" not in claude.last_sent()


def test_forgetting_follows_a_reply_that_was_recalled_in_another_conversation(app, claude):
    memory = app.remember("My locker code is quokka.")
    claude.will([text("Your locker code is quokka.")], [text("A small marsupial, as I said before.")])
    app.ask("What is my locker code?")
    app.memories.supersede(memory.id, app.remember("I have no locker now.").id)
    second = app.ask("Remind me of my locker code")
    assert {hit.kind for hit in second.recalled if "quokka" in hit.text} == {"turn"}
    app.forget(memory.id)
    app.ask("Thanks", second.conversation)
    assert "marsupial" not in claude.last_sent()
