import pytest

from tests.support.apps import only_conversation, paths
from tests.support.claude_server import (
    call,
    text,
)
from tests.support.files import QUESTION


@pytest.mark.parametrize("question", ["thanks!", "Hello", "ok, great", "What is the capital of Mongolia?"])
def test_only_memories_go_when_nothing_is_relevant(app, claude, question):
    app.remember("I am allergic to walnuts.")
    assert [hit.kind for hit in app.ask(question).recalled] == ["memory"]


def test_a_short_question_may_change_the_subject(app, claude):
    app.ask(QUESTION)
    assert "Boiler.md" in paths(app.ask("Boiler pressure?", only_conversation(app)).recalled)


def test_a_mention_narrows_recall(app, claude):
    assert set(paths(app.ask("What does @recipes/ say about the worktop?").recalled)) == {"recipes/bread.md"}


def test_a_new_conversation_recalls_old_ones(app, claude):
    claude.will([call("read_note", path="quotes.md")], [text("Noted: the plumber is Wojciech.")])
    app.ask("My plumber is called Wojciech.")
    turns = [hit for hit in app.ask("What was the plumber's name?").recalled if hit.kind == "turn"]
    assert {(hit.role, hit.author) for hit in turns} >= {("user", ""), ("assistant", "this assistant")}
    assert "your own earlier answer" in claude.last_sent()
    found = app.search("read quotes.md joinery", scope="turns")[0]
    assert found.role == "tool" and "joinery" not in found.text


def test_with_no_key_a_doubtful_passage_beats_none(bare_app):
    bare_app.folders.use_sample_notes()
    bare_app.index()
    turn = bare_app.ask("which stone did we rule out for the counter?")
    assert "no API key" in turn.problem and "Quartz" in turn.recalled[0].text
    assert bare_app.ask("hello").recalled == []


def test_no_link_leads_out_of_a_mention(app, claude):
    assert "quotes.md" in paths(app.search("What are the prices in kitchen.md?"))
    recalled = app.ask("What are the prices in @kitchen.md?").recalled
    assert {hit.path for hit in recalled if hit.source.is_note} == {"kitchen.md"}


def test_a_mention_of_nothing_says_that_all_notes_were_searched(app, claude, notices):
    assert "kitchen.md" in paths(app.ask(f"@Nothing.md {QUESTION}").recalled)
    assert notices == ["No indexed note or folder has the path “Nothing.md”. All notes were searched instead."]


def test_a_mention_of_nothing_does_not_widen_another(app, claude, notices):
    assert paths(app.ask(f"@Nothing.md @Boiler.md {QUESTION}").recalled) == ["Boiler.md"]
    assert "“Nothing.md”. Only the other mentions were searched." in notices[0]
