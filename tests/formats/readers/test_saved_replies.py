"""A reply that was saved as a note is known for what it is, wherever it turns up."""

import pytest

from notes_app.core.hits import OWN_ANSWER
from notes_app.formats.markdown import read_markdown
from tests.support.apps import tool
from tests.support.claude_server import search_results, text
from tests.support.files import QUESTION, write

NOT_EVIDENCE = "your own earlier answer, saved as a note, not evidence"


@pytest.fixture
def saved(app, claude):
    """The file of a reply that cites nothing."""
    claude.will([text("You chose an oak worktop for the kitchen.")])
    turn = app.ask(QUESTION)
    file = app.changes.save_reply(turn.conversation, turn.id, app.changes.suggest_name(turn.conversation, turn.id).name)
    app.refresh()
    return file


def test_it_goes_to_the_model_last_undated_and_as_no_evidence(app, claude, saved):
    notes = [hit.path for hit in app.ask(QUESTION).recalled if hit.source.is_note]
    assert (notes[0], notes[-1]) == ("kitchen.md", saved.name)
    (title,) = [block["title"] for block in search_results(claude.requests[-1]) if saved.name in block["title"]]
    assert title == f"{saved.name} (lines 1–6, {NOT_EVIDENCE})"


def test_it_ranks_below_the_note_that_answers(app, saved):
    hits = app.search("kitchen worktop", scope="notes")
    assert hits[0].path == "kitchen.md"
    assert [hit.path for hit in hits if hit.author == OWN_ANSWER] == [saved.name]


def test_every_tool_says_what_it_is_even_after_a_move(app, saved):
    saved.rename(saved.with_name("kept.md"))
    app.refresh()
    assert NOT_EVIDENCE in tool(app, "read_note", path="kept.md").as_text()
    assert NOT_EVIDENCE in tool(app, "find_text", text="You chose").as_text()
    assert NOT_EVIDENCE in tool(app, "search_notes", query="You chose an oak").as_text()
    assert f"kept.md ({NOT_EVIDENCE})" in tool(app, "list_notes").as_text()


def test_another_author_makes_it_the_users_own(app, saved):
    write(saved.parent, {saved.name: saved.read_text("utf-8").replace("Notes Assistant", "me")})
    app.refresh()
    assert [hit.author for hit in tool(app, "find_text", text="You chose").use.hits] == [""]


@pytest.mark.parametrize(
    "ending",
    [
        "Sources:\n\n- [kitchen.md](kitchen.md), line 11\n",
        "Sources:\n\n- [2024 a b.md](%5B2024%5D%20a%20b.md), lines 1–3\n- [x/y.pdf](x/y.pdf), page 2\n",
        "(This reply was cut short.)\n",
    ],
)
def test_what_the_first_release_saved_is_told_by_its_ending(ending):
    assert read_markdown(f"# Which worktop?\n\nOak.\n\n{ending}").is_saved_reply


@pytest.mark.parametrize("sources", ["- [The joiner](quotes.md), page 2", "- [quotes.md](quotes.md)", "My own eyes."])
def test_a_note_with_its_own_list_of_sources_is_the_users(sources):
    assert not read_markdown(f"# Which worktop?\n\nOak.\n\nSources:\n\n{sources}\n").is_saved_reply
