import pytest

from notes_app.core.errors import NotesError
from tests.support.claude_server import cite


@pytest.fixture
def reply(desk, claude):
    """The conversation and the turn."""
    desk.has({"Home/kitchen.md": "The worktop is oak.\n"})
    claude.will(lambda request: [cite(request, "Oak.", "oak")])
    turn = desk.app.ask("Which worktop?")
    return turn.conversation, turn.id


def test_links_lead_from_the_chosen_place_to_the_sources(desk, reply):
    desk.app.changes.save_reply(*reply, "Worktop", "Replies/2026")
    assert "[Home/kitchen.md](../../Home/kitchen.md), line 1" in desk.text("Replies/2026/Worktop.md")


def test_the_suggestion_is_a_free_name_in_the_last_place(desk, reply):
    first = desk.app.changes.suggest_name(*reply)
    assert (first.place, first.places) == ("", ["", "Home/"])
    desk.app.changes.save_reply(*reply, first.name, "Home/")
    second = desk.app.changes.suggest_name(*reply)
    assert (second.name, second.place) == (f"{first.name} 2", "Home/")


def test_it_never_overwrites(desk, reply):
    with pytest.raises(NotesError, match="exists already"):
        desk.app.changes.save_reply(*reply, "kitchen", "Home")
    assert desk.app.changes.listed(everything=True) == []


def test_it_can_be_undone(desk, reply):
    before = desk.files()
    desk.app.changes.save_reply(*reply, "Worktop", "New")
    (change,) = desk.app.changes.listed(everything=True)
    desk.app.changes.undo(change.id)
    assert desk.files() == before
