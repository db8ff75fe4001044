"""Which memories go with a conversation, and what Stop using keeps from it."""

import json

import pytest

from notes_app.core.text import estimate_tokens
from tests.support.apps import aside, parts, recall, texts, tool
from tests.support.claude_server import call, cite, text
from tests.support.files import QUESTION
from tests.support.memories import extracts, tell

BRIEFS = "Briefs have five bullets at most."
MANAGER = "Priya Nair is my manager."


def memories_in(hits):
    return texts(hit for hit in hits if hit.kind == "memory")


def fill_up(app, count=150):
    for number in range(count):
        parts(app).memories.add(f"Crate number {number} in the cellar holds jars of apricot jam and spare lids.")


@pytest.mark.parametrize("question", ["Brief me on pricing", "Draft an email to my boss", "Hello", "what is 2 + 2?"])
def test_a_few_memories_all_go_with_any_first_question(app, question):
    app.remember(BRIEFS)
    app.remember(MANAGER)
    assert sorted(memories_in(recall(app, question).hits)) == [BRIEFS, MANAGER]


def test_they_go_once_and_the_next_request_begins_as_the_last_did(app, claude):
    app.remember(BRIEFS)
    first = app.ask(QUESTION)
    app.remember(MANAGER)
    second = app.ask("And the boiler?", first.conversation)
    assert memories_in(second.recalled) == [MANAGER]
    assert claude.last_sent().count(BRIEFS) == 1
    before, after = claude.usages
    assert after["cache_read_input_tokens"] >= before["cache_creation_input_tokens"] > 0


def test_past_the_room_it_is_filled_by_rank_and_no_preference_is_pushed_out(app):
    app.remember(BRIEFS, kind="preference", importance=1)
    app.remember("I am allergic to walnuts.", importance=1)
    fill_up(app)
    app.refresh()
    found = recall(app, "Which nuts must I avoid?")
    sent = memories_in(found.hits)
    assert sent[:2] == [BRIEFS, "I am allergic to walnuts."]
    assert 1450 < sum(map(estimate_tokens, sent[1:])) <= 1500
    assert aside(found, "memories").startswith(f"{152 - len(sent)} more memories did not fit")


def test_with_the_room_used_up_a_later_question_adds_only_what_matches(app, claude):
    allergy = "I am allergic to walnuts, hazelnuts and pecans, and carry an adrenaline pen wherever I go."
    app.remember(allergy, importance=1)
    fill_up(app)
    app.refresh()
    first = app.ask("Hello")
    assert "walnuts" not in claude.last_sent()
    assert memories_in(app.ask("Which nuts must I avoid?", first.conversation).recalled) == [allergy]


def test_stop_using_takes_it_out_of_a_running_conversation_and_withholds_no_reply(app, claude):
    memory = app.remember(BRIEFS)
    claude.will([call("list_recent_memories")], lambda request: [cite(request, "Here is the brief.", BRIEFS)])
    first = app.ask("Brief me on the kitchen")
    app.memories.archive(memory.id)
    app.ask("And the boiler?", first.conversation)
    assert "five bullets" not in claude.last_sent() and "Here is the brief." in claude.last_sent()
    assert BRIEFS in memories_in(app.conversations.turns(first.conversation)[0].recalled)
    app.memories.restore(memory.id)
    app.ask("Thanks", first.conversation)
    assert BRIEFS in claude.last_sent()


def test_a_stopped_memory_does_not_come_back_as_an_earlier_message(app, claude):
    tell(app, claude, "I take oat milk in coffee.", "The user takes oat milk in coffee.", "oat milk in coffee")
    assert "I take oat milk in coffee." in texts(recall(app, "What milk do I take in coffee?").hits)
    app.memories.archive(app.memories.recent()[0].id)
    assert "oat" not in " ".join(texts(recall(app, "What milk do I take in coffee?").hits))
    assert "told you to stop using" in tool(app, "search_memory", query="oat milk").as_text()


def test_a_job_that_waited_does_not_learn_a_stopped_memory_again(app, claude):
    claude.will([call("remember", text="I take oat milk.", user_words="Remember that")])
    extracts(claude, "The user takes oat milk.", "I take oat milk")
    app.ask("Remember that I take oat milk")
    app.memories.archive(app.memories.recent()[0].id)
    app.asking.do_queued_jobs()
    assert app.memories.recent() == []


def test_erasing_counts_every_reply_that_saw_it_and_offers_no_unrelated_memory(app, claude):
    memory = app.remember(MANAGER)
    tell(app, claude, "I live in Oslo.", "The user lives in Oslo.", "I live in Oslo")
    app.ask(QUESTION)
    impact = app.withholding.if_forgotten(memory.id)
    assert (impact.replies, impact.memories) == (2, ())
    app.forget(memory.id)
    app.ask("Where do I live?")
    assert "Priya" not in json.dumps(claude.requests[-1]) and "lives in Oslo" in claude.last_sent()


def test_an_answer_that_merely_saw_a_memory_is_not_outdated_with_it(app, claude):
    tell(app, claude, "I live in Oslo.", "The user lives in Oslo.", "I live in Oslo")
    claude.will([text("The boiler runs at 1.5 bar.")])
    app.ask("What is the boiler pressure?")
    tell(app, claude, "I moved to Lima.", "The user lives in Lima.", "moved to Lima", "supersedes", "Oslo")
    assert [hit.outdated for hit in app.search("1.5 bar", scope="turns") if "1.5 bar" in hit.text] == [False]


def test_past_the_room_an_important_memory_beats_a_nearer_trifle(app):
    app.remember(MANAGER, importance=4)
    fill_up(app)
    app.refresh()
    assert MANAGER in memories_in(recall(app, "Where is the apricot jam?").hits)


def test_while_a_correction_waits_the_old_memory_is_marked_and_goes_with_what_was_said(app, claude):
    app.remember("The user does not own a car.")
    tell(
        app,
        claude,
        "I bought a Renault Zoe.",
        "The user bought a Renault Zoe.",
        "bought a Renault",
        "supersedes",
        "car",
    )
    assert len(app.memories.suggestions()) == 1
    app.ask("Hello")
    assert "MAY BE OUTDATED" in claude.last_sent() and "I bought a Renault Zoe." in claude.last_sent()
