import pytest

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError


def test_profiles_never_see_each_other(app, claude, monkeypatch):
    memory = app.remember("My shoe size is 43.")
    app.ask("My hat size is 58.")
    monkeypatch.setenv("NOTES_APP_PROFILE", "guest")
    with NotesApp() as guest:
        assert {hit.kind for hit in guest.search("my shoe and hat size", limit=50)} == {"note"}
        assert guest.memories.recent() == guest.conversations.recent() == []
        for reach in (lambda: guest.forget(memory.id), lambda: guest.ask("x", app.conversations.recent()[0].id)):
            with pytest.raises(NotesError, match="There is no"):
                reach()
