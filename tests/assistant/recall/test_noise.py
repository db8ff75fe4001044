"""What is left out, and what is only named."""

from collections import Counter

import pytest

from notes_app.assistant.small_talk import needs_no_notes
from tests.support.apps import aside, only_conversation, paths, recall
from tests.support.claude_server import Failure, call, text
from tests.support.files import QUESTION


@pytest.mark.parametrize(
    "message",
    [
        "thanks a lot!",
        "Good morning",
        "fine",
        "what is 17 times 23?",
        "12 * 7 + 3",
        "Wie viel ist 15 Prozent von 80?",
        "what day is it today?",
    ],
)
def test_some_messages_need_no_notes(message):
    assert needs_no_notes(message)


@pytest.mark.parametrize(
    "message", ["How much was the fine?", "where is the lot?", "INV-0042", "3.11.2", "1984", "what is 4711"]
)
def test_others_only_look_like_them(message):
    assert not needs_no_notes(message)


def test_one_long_note_leaves_places_for_others(bare_app, index_of):
    log = "".join(f"## Visit {n}\n\nThe boiler was serviced, and its valve number {n} cleaned.\n\n" for n in range(40))
    index_of({"log.md": log, "firm.md": "The boiler is serviced by Heatwell."})
    places = Counter(paths(recall(bare_app, "How was the boiler serviced and cleaned?").hits))
    assert places == {"log.md": 8, "firm.md": 1}


def test_a_follow_up_repeats_no_passage_and_no_memory(app, claude):
    app.memories.pin(app.remember("I like oak.").id)
    first = app.ask(QUESTION)
    second = app.ask("Why not quartz for the kitchen worktop?", first.conversation)
    assert claude.last_sent().count("Going with oiled oak") == claude.last_sent().count("I like oak") == 1
    assert "kitchen.md" in aside(second, "held")


def test_a_question_about_the_user_brings_memories_and_no_notes(app):
    app.remember("I like oak.")
    assert [hit.text for hit in recall(app, "What do you know about me?").hits] == ["I like oak."]


def test_a_rare_name_in_a_long_entry_is_enough(bare_app, index_of):
    filler = "Made soup, tidied the kitchen and put the bins out. " * 8
    index_of({"a.md": f"{filler}Lindqvist wants the statistics redone. {filler}", "b.md": "They say it will rain."})
    assert "a.md" in paths(recall(bare_app, "what did Lindqvist say?").hits)


def test_a_note_that_the_question_names_is_sent(bare_app, index_of):
    index_of({"June.md": "12 Mill Lane.", "cards.md": "Where to send a card: the post office sends cards anywhere."})
    assert "June.md" in paths(recall(bare_app, "where should I send the card to June").hits)


def test_what_a_template_repeats_goes_twice_at_most(bare_app, index_of):
    index_of({f"{n}.md": "Water the plants on the balcony." for n in range(9)})
    assert len(recall(bare_app, "watering the balcony plants").hits) == 2


@pytest.mark.parametrize("message", ["make it shorter", "Continue.", "Bitte etwas kürzer", "Merci beaucoup"])
def test_a_word_on_the_last_reply_recalls_nothing(app, claude, message):
    assert app.ask(message, app.ask(QUESTION).conversation).asides == ()


def test_with_no_key_the_passages_come_each_time(app):
    first = app.ask(QUESTION)
    assert paths(app.ask(QUESTION, first.conversation).recalled) == paths(first.recalled) != []


def test_an_old_question_goes_only_with_its_answer(app, claude):
    claude.will(Failure(400), [text("Wojciech.")])
    app.ask("What is the plumber called?")
    assert not [hit for hit in recall(app, "the plumber's name").hits if hit.kind == "turn"]
    app.ask(None, only_conversation(app))
    turns = [hit.text for hit in recall(app, "the plumber's name").hits if hit.kind == "turn"]
    assert turns == ["What is the plumber called?", "Wojciech."]


def test_a_tool_log_is_found_by_search_and_not_sent_unasked(app, claude):
    claude.will([call("read_note", path="quotes.md")])
    app.ask("Hello")
    assert app.search("read quotes.md", scope="turns")[0].role == "tool"
    assert "tool" not in [hit.role for hit in recall(app, "read quotes.md").hits]


def test_at_most_twenty_further_notes_are_named(bare_app, index_of):
    index_of({f"part {n}.md": f"Boiler part {n} is serviced yearly. " + f"It has {n} bolts. " * 40 for n in range(60)})
    found = recall(bare_app, "Which boiler parts are serviced yearly?")
    assert len(found.further) == 20
    assert set(paths(found.further)).isdisjoint(paths(found.hits))


def test_a_note_that_the_best_links_to_is_named_until_it_is_excluded(bare_app, index_of, claude):
    index_of({"kitchen.md": "The worktop is oak. See [[x]].", "x.md": "---\ntitle: Zebra\n---\nLorem ipsum."})
    claude.will([text("See Zebra.")])
    first = bare_app.ask(QUESTION)
    assert "x.md · Zebra" in claude.last_sent()
    bare_app.notes.exclude("x.md")
    bare_app.ask("Go on", first.conversation)
    assert "Zebra" not in claude.last_sent()


@pytest.mark.parametrize(
    "errand",
    [
        "save this link",
        "Save this link: https://example.com/links",
        "write a haiku about links",
        "create a note called Links",
    ],
)
def test_an_errand_that_needs_no_note_gets_none(bare_app, index_of, errand):
    topics = ("file", "socket", "page", "library", "table", "issue")
    index_of({f"{each}.md": f"To save a symbolic link to this {each}, pass a flag to the compiler." for each in topics})
    assert recall(bare_app, errand).hits == []


def test_a_chance_match_sends_at_most_two_thousand_characters(bare_app, index_of):
    index_of(
        {f"{n}.md": f"The piano in hall {n} was tuned. " + "The pianist played a sonata. " * 25 for n in range(20)}
    )
    assert (
        0
        < sum(len(hit.text) for hit in recall(bare_app, "which of my piano teachers came from the conservatoire?").hits)
        <= 2000
    )


def test_an_errand_gets_the_note_that_it_speaks_of(bare_app, index_of):
    index_of(
        {"Bergen.md": "Insurance is sorted. The crate quote came to 900 euro. Courier in May.", "b.md": "Email tips."}
    )
    assert paths(recall(bare_app, "Draft an email to my boss about the crate quote").hits) == ["Bergen.md"]
