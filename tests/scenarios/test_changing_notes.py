"""From a question to a changed note, with Claude's server in between."""

import json
import sys
from dataclasses import replace
from unittest.mock import ANY

import pytest

from notes_app.assistant.intents import AskAgain
from notes_app.conversations.turns import new_conversation_id
from tests.support.apps import aside, asked, run_turn
from tests.support.claude_server import call, text
from tests.support.commands import run, with_mcp
from tests.support.files import files_holding
from tests.support.system import linux_only

SHOPPING = {"Shopping.md": "# Shopping\n\n- Beans\n"}


def propose(claude, *calls):
    claude.will(list(calls or [call("append_to_note", path="Shopping.md", text="- Quinoa")]), [text("Proposed.")])


@pytest.fixture
def turn(desk, claude):
    desk.has(SHOPPING)
    propose(claude)
    return desk.app.ask("Add a grain to my shopping list")


def test_claude_is_told_that_it_has_only_proposed(desk, claude, turn):
    assert "Nothing is written yet" in claude.last_sent()
    assert desk.text("Shopping.md") == SHOPPING["Shopping.md"]


def test_each_decision_is_told_once_with_the_next_question(desk, turn):
    def told():
        return aside(desk.app.ask("Thanks", turn.conversation), "changes")

    (change,) = desk.app.changes.listed()
    assert "Still undecided, and so not in the notes: edit Shopping.md" in told()
    desk.app.changes.apply(change.id)
    assert "The user applied: edit Shopping.md" in told()
    assert told() == ""
    desk.app.changes.undo(change.id)
    assert "has now undone: edit Shopping.md" in told()


def test_a_rejection_is_told(desk, claude, turn):
    desk.app.changes.reject(desk.app.changes.listed()[0].id)
    desk.app.ask("Why that one?", turn.conversation)
    assert "The user rejected: edit Shopping.md" in claude.last_sent()


def test_answering_again_withdraws_the_first_answers_proposals(desk, turn):
    again = run_turn(desk.app, AskAgain(turn.conversation, turn.id))
    assert desk.app.changes.listed() == []
    assert aside(again, "changes") == ""


def test_excluding_the_note_withholds_its_proposal_and_the_word_on_it(desk, claude, turn):
    desk.app.ask("And?", turn.conversation)
    assert "Quinoa" in claude.last_sent()
    desk.app.notes.exclude("Shopping.md")
    desk.app.ask("And?", turn.conversation)
    assert "Quinoa" not in claude.last_sent()
    assert "Shopping.md" not in claude.last_sent()


def test_a_proposed_note_is_withheld_by_its_path_and_not_for_being_missing(desk, claude):
    desk.has(SHOPPING)
    desk.app.notes.exclude("private/")
    propose(claude, call("create_note", path="Ideas/a.md", text="Quinoa"))
    turn = desk.app.ask("Start a note")
    assert "Quinoa" in claude.last_sent()
    desk.app.notes.exclude("Ideas/")
    desk.app.ask("And?", turn.conversation)
    assert "Quinoa" not in claude.last_sent()


def test_a_move_withholds_nothing_while_an_exclusion_is_set(desk, claude):
    desk.has({"a.md": "[b](b.md)", "b.md": "B"})
    desk.app.notes.exclude("private/")
    propose(claude, call("move_note", path="a.md", new_path="x/a.md"))
    turn = desk.app.ask("File it")
    desk.app.changes.apply(desk.app.changes.listed()[0].id)
    desk.app.ask("And?", turn.conversation)
    assert "Proposed moving a.md" in claude.last_sent()


def test_deleting_the_conversation_erases_its_proposals(desk, turn, home):
    assert files_holding(home, "quinoa")
    desk.app.conversations.delete(turn.conversation)
    assert files_holding(home, "quinoa") == []


def test_a_private_proposal_is_stored_only_once_it_is_applied(desk, claude, home):
    desk.has(SHOPPING)
    propose(claude)
    turn = asked(desk.app, new_conversation_id(private=True), "Add a grain")
    assert files_holding(home, "quinoa") == []
    (change,) = desk.app.conversations.changes_in(turn.conversation)
    desk.app.changes.apply(change.id)
    desk.app.conversations.delete(turn.conversation)
    desk.app.changes.undo(change.id)
    assert desk.text("Shopping.md") == SHOPPING["Shopping.md"]


@linux_only
def test_a_kill_or_a_full_disk_leaves_a_change_whole_or_not_at_all(request):
    done = run(3, command=[sys.executable, "-m", "tests.benchmarks.write_kills"], cwd=request.config.rootpath)
    result = json.loads(done.stdout)
    assert result["faults"] == []
    assert result["struck halfway"] and result["finished"] and result["rolled back"]


def revise(desk, claude, turn):
    propose(claude, call("edit_note", path="Shopping.md", old_text="Quinoa", new_text="Millet"))
    return desk.app.ask("Make that millet", turn.conversation)


def test_a_revision_is_not_told_as_the_users_rejection(desk, claude, turn):
    revise(desk, claude, turn)

    told = aside(desk.app.ask("Thanks", turn.conversation), "changes")

    assert "Still undecided" in told
    assert "rejected" not in told


def test_answering_a_revision_again_brings_back_what_it_replaced(desk, claude, turn):
    (first,) = desk.app.changes.listed()
    revising = revise(desk, claude, turn)

    run_turn(desk.app, AskAgain(turn.conversation, revising.id))

    assert desk.app.changes.listed() == [replace(first, origin=ANY)]


def test_another_conversation_neither_sees_nor_withdraws_a_draft(desk, claude, turn):
    propose(claude, call("read_note", path="Shopping.md"), call("withdraw_change", path="Shopping.md"))
    desk.app.settings.change(use_memory=False)
    desk.app.ask("What is on the list?")

    assert "Quinoa" not in claude.last_sent()
    assert len(desk.app.changes.listed()) == 1


@pytest.mark.parametrize("private", [False, True])
def test_a_proposal_is_withheld_with_whatever_its_turn_saw(desk, claude, private):
    desk.has(SHOPPING | {"diary.md": "I am seeing Dr Zhivago."})
    conversation = new_conversation_id(private=private)
    proposals = [
        call("create_note", path="Zhivago.md", text="x"),
        call("append_to_note", path="Shopping.md", text="- A gift for Zhivago"),
    ]
    claude.will([call("read_note", path="diary.md")], proposals, [text("Proposed.")])
    asked(desk.app, conversation, "Start a note")
    asked(desk.app, conversation, "And?")

    desk.app.notes.exclude("diary.md")
    claude.will([call("read_note", path="Shopping.md")], [text("Beans.")])
    asked(desk.app, conversation, "What is on the list?")

    assert "Beans" in claude.last_sent()
    assert "Zhivago" not in claude.last_sent()


def test_another_assistant_revises_and_withdraws_its_own_proposals_alone(desk, turn):
    async def propose_two(use, _tools):
        for name in ("a.md", "b.md"):
            await use("create_note", path=name, text="Draft.")

    async def think_again(use, _tools):
        await use("edit_note", path="a.md", old_text="Draft", new_text="Final")
        assert "Withdrew" in await use("withdraw_change", path="b.md")
        assert (await use("withdraw_change", path="Shopping.md")).startswith("ERROR")

    with_mcp(propose_two, "--propose")
    with_mcp(think_again, "--propose")

    assert desk.apply_all() == []
    assert desk.files() == {"Shopping.md": b"# Shopping\n\n- Beans\n- Quinoa\n", "a.md": b"Final."}


def test_a_new_note_replaces_a_withheld_draft_of_the_same_name(desk, claude):
    desk.has(SHOPPING | {"diary.md": "Zhivago"})
    claude.will([call("read_note", path="diary.md")], [call("create_note", path="a.md", text="Zhivago")], [text("Ok.")])
    turn = desk.app.ask("Start a note")
    desk.app.notes.exclude("diary.md")
    propose(claude, call("create_note", path="a.md", text="Nobody"))
    desk.app.ask("Leave the name out", turn.conversation)

    assert desk.apply_all() == []
    assert desk.text("a.md") == "Nobody"
