"""What a question takes from earlier conversations, and the tools that find more."""

import json
from datetime import datetime, timedelta

import pytest

from tests.support.apps import recall, texts, tool
from tests.support.claude_server import text
from tests.support.commands import run_json
from tests.support.files import QUESTION
from tests.support.memories import tell

STEPS = ["dug the beds", "sowed the beans", "built a cold frame", "fought the slugs", "put up netting", "lifted garlic"]
ADVICE = "For the allotment, water the allotment beds early and mulch the allotment well. " * 12


@pytest.fixture
def a_year_of_chats(bare_app, tmp_path):
    """One chat a month about the allotment. The last has most of the messages, and they match best."""
    messages = []
    for month, step in enumerate(STEPS):
        said = [f"This weekend on the allotment I {step}."]
        if step == STEPS[-1]:
            said += [f"How my allotment has progressed so far: allotment row {row} is thriving." for row in range(24)]
        for at, words in enumerate(said):
            for role, body in (("user", words), ("assistant", ADVICE)):
                when = datetime(2025, 1 + month, 1) + timedelta(minutes=2 * at + (role != "user"))
                chat = {"conversation": step, "id": str(len(messages)), "time": when.isoformat()}
                messages.append(json.dumps(chat | {"role": role, "text": body}))
    (tmp_path / "chats.jsonl").write_text("\n".join(messages))
    run_json("import", tmp_path / "chats.jsonl")
    return bare_app


def test_the_users_words_from_the_whole_course_go_in_order_and_replies_take_little(a_year_of_chats):
    hits = recall(a_year_of_chats, "How has my allotment progressed so far?").hits
    assert [hit.time for hit in hits] == sorted(hit.time for hit in hits)
    assert len({hit.conversation for hit in hits if hit.role == "user"}) >= 3
    replies = [hit for hit in hits if hit.role == "assistant"]
    assert 0 < len(replies) <= 4 and all(len(hit.text) < 610 and hit.text.endswith("…") for hit in replies)


def test_a_question_about_something_else_gets_none_of_it(a_year_of_chats):
    assert recall(a_year_of_chats, "When does my passport expire?").hits == []


@pytest.mark.parametrize("question", ["Is Oslo where I live?", "What about Lima?"])
def test_a_changed_fact_comes_with_its_change_in_order(app, claude, question):
    tell(app, claude, "I live in Oslo.", "The user lives in Oslo.", "I live in Oslo")
    tell(app, claude, "We moved to Lima.", "The user lives in Lima.", "moved to Lima", "supersedes", "Oslo")
    said = [(hit.text, hit.outdated) for hit in recall(app, question).hits if hit.role == "user"]
    assert said == [("I live in Oslo.", True), ("We moved to Lima.", False)]


def test_several_wordings_find_what_one_does_not(a_year_of_chats):
    found = texts(tool(a_year_of_chats, "search_memory", query="slugs", also=["garlic"], max_results=3).use.hits)
    assert {
        "This weekend on the allotment I fought the slugs.",
        "This weekend on the allotment I lifted garlic.",
    } <= set(found)


def test_a_whole_conversation_is_read_in_pages_by_the_id_in_a_caption(a_year_of_chats):
    found = tool(a_year_of_chats, "search_memory", query="lifted garlic")
    conversation = found.as_text().split("Earlier conversation ")[1].partition(",")[0]
    read = []
    while "For more" in (page := tool(a_year_of_chats, "read_conversation", id=conversation, offset=len(read))).remark:
        read += page.use.hits
    read += page.use.hits
    assert [hit.role for hit in read] == ["user", "assistant"] * 25 and read[1].text == ADVICE.strip()


def test_reading_leaves_out_what_is_withheld_and_says_so(app, claude):
    claude.will([text("It is oiled oak.")])
    conversation = app.ask(QUESTION).conversation
    app.notes.exclude("kitchen.md")
    result = tool(app, "read_conversation", id=conversation)
    assert texts(result.use.hits) == [QUESTION] and "withheld by the user: 1 message" in result.remark
    app.settings.change(use_memory=False)
    assert tool(app, "read_conversation", id=conversation).use.failed
