import json
import shutil

import pytest

from notes_app.assistant.intents import Ask, AskAgain
from notes_app.conversations.turns import new_conversation_id
from notes_app.core.sources import Source
from tests.support.apps import only_conversation, parts, run_turn
from tests.support.claude_server import (
    Failure,
    Reply,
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
    app.asking.do_queued_jobs()
    assert "zanzibar" not in json.dumps(claude.forms)


def test_a_call_goes_with_its_results_though_no_reply_followed(app, claude):
    claude.will([call("read_note", path="private/diary.md")], Reply([text("It")], stop="max_tokens"))
    turn = app.ask("Hello")
    assert not turn.recalled
    app.notes.exclude("private/")
    app.ask("Go on", turn.conversation)
    assert "diary" not in claude.last_sent()


def test_a_restore_does_not_free_what_a_private_conversation_recalled(app, claude, tmp_path):
    app.backups.back_up(tmp_path / "backup.zip")
    claude.will(lambda request: [cite(request, "The mongoose says 7731.", "zanzibar")])
    app.ask("What is the safe's combination?")
    private = new_conversation_id(private=True)
    run_turn(app, Ask(private, "What did you say that the mongoose says?"))
    assert "mongoose says 7731" in claude.last_sent()

    app.notes.exclude("private/")
    app.backups.restore(tmp_path / "backup.zip")
    # Its messages must not be given the ids by which the private conversation knows the replaced ones.
    app.ask("Hello")
    run_turn(app, Ask(private, "Go on"))
    assert "7731" not in claude.last_sent()


def test_a_summary_of_an_excluded_note_is_not_sent(app, claude):
    app.settings.change(history_tokens=1000)
    claude.default = lambda request: [text("A reply of some length. " * 30)]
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


def told_the_combination(app, claude):
    claude.will(lambda request: [cite(request, "It is zanzibar-7731.", "zanzibar")])
    return app.ask("What is the safe's combination?").conversation


def is_sent_again(app, claude, conversation, words):
    assert app.ask("Tell me the safe's combination again", conversation).state == "done"
    return words in claude.last_sent()


def test_a_reply_from_before_the_note_was_seen_is_still_sent(app, claude):
    claude.will([text("Hello to you too.")])
    conversation = app.ask("Hello").conversation
    app.ask("What is the safe's combination?", conversation)
    assert "zanzibar" in claude.last_sent()
    app.notes.exclude("private/")
    assert is_sent_again(app, claude, conversation, "Hello to you too.")


def test_a_later_reply_is_withheld_though_it_shares_no_word_with_the_note(app, claude):
    conversation = told_the_combination(app, claude)
    claude.will(lambda request: [cite(request, "An island off Tanzania.", "oiled oak")])
    app.ask(QUESTION, conversation)
    assert is_sent_again(app, claude, conversation, "Tanzania")
    app.notes.exclude("private/")
    assert not is_sent_again(app, claude, conversation, "Tanzania")
    assert QUESTION in claude.last_sent()


def test_lifting_an_exclusion_brings_the_replies_back(app, claude):
    conversation = told_the_combination(app, claude)
    app.notes.exclude("private/")
    app.notes.lift_exclusion("private/")
    assert is_sent_again(app, claude, conversation, "It is zanzibar")


def test_a_search_for_a_name_from_the_note_is_neither_replayed_nor_recalled(app, claude):
    claude.will([call("search_notes", query="kitchen worktop zanzibar", under="recipes")])
    conversation = app.ask("What is the safe's combination?").conversation
    app.notes.exclude("private/")
    assert not is_sent_again(app, claude, conversation, "zanzibar")
    assert "zanzibar" not in str(app.search("kitchen worktop zanzibar", limit=50))


def test_a_reply_cut_off_while_repeating_an_earlier_one_is_withheld(app, claude):
    conversation = told_the_combination(app, claude)
    claude.will(Reply([text("As I said, zanzibar")], stop="max_tokens"))
    app.ask("Thanks", conversation)
    assert is_sent_again(app, claude, conversation, "As I said")
    app.notes.exclude("private/")
    assert not is_sent_again(app, claude, conversation, "zanzibar")


@pytest.mark.parametrize("how", ["edit and move", "copy and delete", "move and rebuild"])
def test_a_note_that_is_lost_from_sight_counts_as_excluded(app, claude, notes, how):
    conversation = told_the_combination(app, claude)
    app.notes.exclude("hidden/")
    assert is_sent_again(app, claude, conversation, "zanzibar")
    diary = notes / "private" / "diary.md"
    target = write(notes / "hidden", {"other.md": "x"}) / "diary.md"
    if how == "copy and delete":
        shutil.copyfile(diary, target)
        diary.unlink()
    else:
        diary.rename(target)
    if how == "edit and move":
        target.write_text(target.read_text() + "More.")
    app.index(rebuild=how == "move and rebuild")
    assert not is_sent_again(app, claude, conversation, "zanzibar")


def test_a_note_that_moves_to_an_allowed_path_withholds_nothing(app, claude, notes):
    conversation = told_the_combination(app, claude)
    app.notes.exclude("hidden/")
    (notes / "private" / "diary.md").rename(notes / "journal.md")
    assert is_sent_again(app, claude, conversation, "It is zanzibar")


def test_without_exclusions_a_deleted_note_withholds_nothing(app, claude, notes):
    conversation = told_the_combination(app, claude)
    (notes / "private" / "diary.md").unlink()
    assert is_sent_again(app, claude, conversation, "It is zanzibar")


def test_answering_without_a_note_leaves_out_the_replies_that_saw_it(app, claude):
    conversation = told_the_combination(app, claude)
    claude.will([text("Once more: zanzibar.")])
    app.ask("Thanks", conversation)
    last = app.ask("Tell me the safe's combination again", conversation)
    run_turn(app, AskAgain(conversation, last.id, without=Source.note("", "private/diary.md")))
    assert "zanzibar" not in claude.last_sent()


def test_a_reply_lists_no_more_sources_as_its_conversation_grows(app, claude):
    conversation = app.ask(QUESTION).conversation
    app.settings.change(use_memory=False)
    counts = [len(app.ask(QUESTION, conversation).replies[-1].sources) for _ in range(6)]
    assert counts[0] > 2
    assert counts[-1] == counts[0]


def test_a_move_withholds_at_once_though_no_scan_has_seen_it(app, claude, notes):
    told_the_combination(app, claude)
    app.notes.exclude("hidden/")
    assert "zanzibar" in str(app.search("zanzibar", scope="turns"))
    (notes / "private").rename(notes / "hidden")
    assert "zanzibar" not in str(app.search("zanzibar", scope="turns"))


def test_an_unplugged_drive_withholds_nothing(app, claude, notes):
    conversation = told_the_combination(app, claude)
    app.notes.exclude("hidden/")
    notes.rename(notes.with_name("elsewhere"))
    assert is_sent_again(app, claude, conversation, "It is zanzibar")


def test_a_note_excluded_during_the_wait_for_another_try_is_not_sent(app, claude):
    def overloaded(_request):
        app.notes.exclude("private/")
        return Failure(529, "overloaded_error", retry_after="0.01")

    claude.will(overloaded)
    assert app.ask("What is the safe's combination?").state == "done"
    assert ["zanzibar" in json.dumps(request) for request in claude.requests] == [True, False]
