import pytest

from tests.support.claude_server import Reply, text
from tests.support.commands import run, run_json
from tests.support.memories import tell

SAFE = "What is the safe's combination?"


@pytest.fixture
def talked(app, claude):
    """A greeting, and then a conversation of three replies that saw the diary, of which one broke off."""
    app.ask("Hello")
    conversation = tell(app, claude, SAFE, "The safe opens with zanzibar.", "safe's combination").conversation
    (suggestion,) = app.memories.suggestions()
    app.memories.accept(suggestion.memory.id)
    app.ask("Thanks", conversation)
    claude.will(Reply([text("As I")], stop="max_tokens"))
    app.ask("Thanks", conversation)
    return conversation


def test_an_exclusion_counts_the_replies_that_it_will_withhold(app, talked):
    reach = app.withholding.if_excluded(["private/"])
    assert (reach.replies, reach.conversations) == (3, 1)


def test_counting_changes_nothing(app, claude, talked):
    assert run_json("exclude", "private/", "--dry-run")["withheld"] == 3
    assert app.settings.read().exclusions == []


def test_setting_the_whole_list_of_exclusions_says_it_too(app, talked):
    done = run("config", "exclusions", "private/")
    assert "withholds 3 earlier replies" in done.stderr
    assert "The safe opens with zanzibar." in done.stdout


def test_a_dry_run_of_a_deletion_names_the_memories_that_would_go(talked):
    assert "would forget: The safe opens with zanzibar." in run("delete", talked, "--dry-run").stderr


def test_what_is_withheld_already_is_not_counted_again(app, talked):
    app.notes.exclude("private/")
    assert app.withholding.if_excluded(["*.md"]).replies == 0


def test_the_memories_of_those_conversations_are_offered(app, talked):
    app.remember("I like trains.")
    offered = run_json("exclude", "private/")["memories"]
    assert [memory["text"] for memory in offered] == ["The safe opens with zanzibar."]


def test_a_forget_counts_the_replies_that_saw_its_source(app, talked):
    (memory,) = app.memories.recent()
    reach = app.withholding.if_forgotten(memory.id)
    assert (reach.replies, reach.memories) == (3, ())


def test_a_deletion_counts_the_replies_elsewhere_that_recalled_it(app, talked):
    assert app.withholding.if_deleted(talked, with_memories=True).replies == 0
    app.ask("Tell me how the safe opens")
    assert app.withholding.if_deleted(talked, with_memories=True).replies == 1


def test_the_command_says_it_all_in_words(app, talked):
    done = run("exclude", "private/")
    assert "withholds 3 earlier replies in 1 conversation" in done.stderr
    assert "The safe opens with zanzibar." in done.stdout
