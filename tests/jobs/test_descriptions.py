import json

import pytest

from notes_app.memory.memory import Memory, addressed
from tests.support.apps import parts, texts
from tests.support.claude_server import blank_form
from tests.support.files import QUESTION

MANAGER = "Priya Nair is the user's manager."
DESCRIBED = {
    "subject": "People",
    "to_you": "Priya Nair is your manager.",
    "concerns": [{"name": "Priya Nair", "other_names": ["manager", "boss"]}],
    "occasions": ["asking for leave"],
    "since": "2026-03",
}


def describes(claude, **changes):
    def fill(request):
        if "descriptions" not in (form := blank_form(request)):
            return form
        shown = json.loads(request["messages"][0]["content"])
        return {"descriptions": [DESCRIBED | changes | {"id": each["id"]} for each in shown if "Priya" in each["text"]]}

    claude.fill = fill


def test_older_memories_are_described_by_one_call_and_found_in_other_words(app, claude):
    memory = app.remember(MANAGER)
    app.remember("The user's bass guitar is a Fender.")
    describes(claude)
    app.asking.do_queued_jobs()
    app.asking.do_queued_jobs()
    assert len(claude.forms) == 1
    for query in ("my boss", "ask for leave"):
        best = app.search(query, scope="memories")[0]
        assert best.text == MANAGER and "keyword" in best.why
    now = parts(app).memories.get(memory.id)
    assert (addressed(now), now.revision, now.to_json()["concerns"]) == (
        "Priya Nair is your manager.",
        1,
        [["Priya Nair", "manager", "boss"]],
    )
    app.ask(QUESTION)
    assert "true since 2026-03, saved today" in claude.last_sent() and "asking for leave" not in claude.last_sent()


def test_extraction_describes_as_it_goes(app, claude):
    candidate = DESCRIBED | {"text": MANAGER, "user_words": "Priya Nair is my manager", "decision": "new"}
    claude.fill = lambda request: {"memories": [candidate]} if "memories" in blank_form(request) else {"title": "A"}
    app.ask("Since March, Priya Nair is my manager.")
    app.asking.do_queued_jobs()
    (memory,) = app.memories.recent()
    assert (memory.since, memory.description.subject) == ("2026-03", "People")
    assert parts(app).memories.undescribed(1) == []


@pytest.mark.parametrize(
    "to_you", ["Priya Nair is not your manager.", "Anil Rao is your manager.", "You like tea.", ""]
)
def test_the_page_never_shows_a_rewording_that_says_something_else(app, claude, to_you):
    app.remember(MANAGER)
    describes(claude, to_you=to_you, since="last spring")
    app.asking.do_queued_jobs()
    (memory,) = app.memories.recent()
    assert (memory.description.to_you, memory.since) == ("", "")


def test_a_correction_drops_the_description_and_so_does_erasing_a_memory_that_it_may_repeat(app, claude):
    first, second = app.remember(MANAGER), app.remember("Priya is on leave.")
    describes(claude)
    app.asking.do_queued_jobs()
    app.forget(first.id)
    assert texts(parts(app).memories.undescribed(5)) == ["Priya is on leave."]
    app.asking.do_queued_jobs()
    edited = app.memories.edit(second.id, text="Anil is on leave.")
    assert (edited.description, edited.since) == (None, "")


def test_nothing_is_queued_without_a_key_or_sent_with_memory_off(app, notices, request):
    app.remember(MANAGER)
    app.asking.do_queued_jobs()
    assert (app.asking.queued_jobs(), notices) == (0, [])
    claude = request.getfixturevalue("claude")
    app.settings.change(use_memory=False)
    app.asking.do_queued_jobs()
    assert claude.forms == []


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("The user lives in Oslo.", "You live in Oslo."),
        ("The user's dog is Pixel.", "Your dog is Pixel."),
        ("The user usually watches films on Fridays.", "You usually watch films on Fridays."),
        ("The user is vegetarian.", "You are vegetarian."),
        ("The user studies law.", "You study law."),
        ("The user chose oak.", "You chose oak."),
        ("I am allergic to nuts, and so is my son.", "You are allergic to nuts, and so is your son."),
        ("Priya is my manager.", "Priya is your manager."),
        ("The user lives in Oslo and works in Bergen.", None),
        ("Call me Sam.", None),
        ("I want you to be brief.", None),
        ("Ich wohne in Köln.", None),
    ],
)
def test_until_then_only_plain_english_is_put_in_the_second_person(stored, shown):
    assert addressed(Memory("a", "", stored, "user", 0, 0)) == (shown or stored)
