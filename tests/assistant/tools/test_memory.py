from tests.support.apps import texts
from tests.support.claude_server import call


def test_memories_are_listed_with_their_count(app, claude):
    app.remember("I am allergic to walnuts.")
    claude.will([call("list_recent_memories")])
    assert texts(app.ask("What do you know about me?").tool_uses[0].hits) == ["I am allergic to walnuts."]
    assert "1 memory in all" in claude.last_sent()


def test_with_memory_off_none_is_listed(app, claude):
    app.remember("I am allergic to walnuts.")
    app.settings.change(use_memory=False)
    claude.will([call("list_recent_memories")])
    app.ask("What do you know about me?")
    assert "walnuts" not in claude.last_sent()


def test_forgetting_is_only_offered(app, claude):
    memory = app.remember("I am allergic to walnuts.")
    claude.will([call("forget_memory", id=memory.id, user_words="forget my allergy")])
    turn = app.ask("Please forget my allergy")
    ((proposal, _),) = app.proposals.waiting(turn.conversation)
    assert memory.text in proposal.summary and texts(app.memories.recent()) == [memory.text]
    app.forget(memory.id)
    assert app.proposals.made_in(turn.conversation) == []


def test_a_note_cannot_have_it_offered(app, claude):
    memory = app.remember("I am allergic to walnuts.")
    claude.will([call("forget_memory", id=memory.id, user_words="forget my allergy")])
    turn = app.ask("What is in the kitchen note?")
    assert turn.tool_uses[0].failed and not app.proposals.waiting()
