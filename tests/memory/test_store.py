import time

import pytest

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from tests.support.apps import parts, texts
from tests.support.memories import tell


def test_ranking_budget_pins_and_filters(app, claude):
    parts(app).memories.add("I am allergic to walnuts.", when=time.time() - 4e7, importance=1)
    for number in range(12):
        app.remember(f"Bicycle number {number} needs a new chain.", topic="bikes", kind="to-do", importance=5)
    assert app.search("which nuts must I avoid", scope="memories")[0].text == "I am allergic to walnuts."
    app.memories.pin(app.remember("Call me Sam.").id)
    recalled = [hit.text for hit in app.ask("Which bicycle needs a chain?").recalled if hit.kind == "memory"]
    assert len(recalled) == 14 and recalled[0] == "Call me Sam."
    for filters in (Filters(project="Bikes"), Filters(kind="to-do"), Filters(tag="bikes")):
        assert {hit.text[:7] for hit in app.search("walnuts bicycle", filters=filters)} == {"Bicycle"}
    app.settings.change(use_memory=False)
    assert all(hit.kind == "note" for hit in app.ask("Which bicycle needs a chain?").recalled)


def test_bad_memories_are_refused_with_the_cause(bare_app):
    for arguments, cause in (
        ({"text": " "}, "needs some text"),
        ({"text": "x" * 5000}, "at most"),
        ({"text": "x", "kind": "y"}, "kind"),
    ):
        with pytest.raises(NotesError, match=cause):
            bare_app.remember(**arguments)


def test_a_corrected_memory_outdates_its_source_and_outlives_it(app, claude):
    tell(app, claude, "I live in Oslo.", "The user lives in Oslo.", "I live in Oslo")
    app.memories.edit(app.memories.recent()[0].id, text="The user lives in Lima.")
    assert app.search("I live in Oslo", scope="turns")[0].outdated
    assert app.conversations.delete(app.conversations.recent()[0].id) == []
    assert texts(app.memories.recent()) == ["The user lives in Lima."]
