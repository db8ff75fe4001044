"""Programs written against any release keep working. More may be added; nothing here may go."""

import inspect

import pytest

import notes_app
from notes_app import Filters, Hit, NotesApp, NotesError
from tests.formats import interface
from tests.support.commands import COMMAND
from tests.support.released import LATEST, RELEASES

PROMISED = {part: {fact for release in RELEASES for fact in release.interface[part]} for part in LATEST.interface}
# Each callable's arguments by position, then those by keyword alone. A trailing = marks one that may be left out.
SIGNATURES = {
    NotesApp: ("home=", "notify= may_own_chroma="),
    NotesApp.close: ("self", ""),
    NotesApp.index: ("self folder=", "rebuild= keywords_only= on_progress="),
    NotesApp.refresh: ("self", "notes="),
    NotesApp.search: ("self query", "scope= limit= filters="),
    NotesApp.ask: ("self question conversation=", "on_event= attach="),
    NotesApp.remember: ("self text", "agent= topic="),
    NotesApp.forget: ("self memory_id", ""),
    Filters: ("tag= under= after= before= project= kind=", "folder= where= modified_after= modified_before="),
}


def test_every_command_and_option_is_there():
    assert set(PROMISED["commands"]) - interface.commands_and_options(COMMAND) == set()


def test_every_json_field_and_mcp_tool_is_there_with_its_types(claude, tmp_path):
    assert set(PROMISED["json"]) - interface.json_fields(claude, tmp_path, COMMAND) == set()
    # The status tool reports on the data that those commands left.
    assert set(PROMISED["mcp"]) - interface.mcp_tools(COMMAND) == set()


def test_the_public_names_are_there():
    assert {"NotesApp", "Filters", "Hit", "NotesError", "Turn", "Memory"} <= set(notes_app.__all__)


@pytest.mark.parametrize("function", SIGNATURES, ids=lambda function: function.__qualname__)
def test_a_public_callable_takes_what_it_took(function):
    by_position, by_keyword = (part.split() for part in SIGNATURES[function])
    signature = inspect.signature(function)
    positional = [name.rstrip("=") for name in by_position]
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind(*positional, **{name.rstrip("="): None for name in by_keyword})
    signature.bind(*(name for name in by_position if not name.endswith("=")))


def test_the_manuals_example_runs(notes, claude):
    with NotesApp() as app:
        app.index(notes)
        app.refresh()
        hits = app.search("worktop", scope="notes", limit=5, filters=Filters(tag="home"))
        turn = app.ask("Which worktop did we choose?")
        attached = app.ask("And what did it cost?", turn.conversation, attach=[notes / "quotes.md"])
        memory = app.remember("I prefer prices with VAT.")
        app.forget(memory.id)
        with pytest.raises(NotesError):
            app.forget(memory.id)
    assert (attached.state, memory.text) == ("done", "I prefer prices with VAT.")
    assert isinstance(hits[0], Hit)
    assert hits[0].path == "kitchen.md"
    assert (turn.state, turn.answer, turn.problem) == ("done", "All right.", "")


def test_a_hit_has_the_attributes_of_a_json_hit(app):
    fields = {fact.partition(".hits[].")[2] for fact in PROMISED["json"] if ".hits[]." in fact}
    names = {field for field in fields if field.isidentifier()}
    hit = app.search("worktop")[0]
    assert "path" in names
    assert {name for name in names if not hasattr(hit, name)} == set()
