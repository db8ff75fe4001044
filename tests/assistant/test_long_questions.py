"""A question that cannot be sent is refused before it is stored."""

import pytest

from notes_app.core.errors import NotesError
from notes_app.core.progress import ignore
from tests.support.commands import run
from tests.support.files import files_holding


@pytest.mark.parametrize("question", ["wombat " * 500_000, "wombat " + "袋熊" * 60_000], ids=["3 MB", "Chinese"])
def test_it_leaves_no_trace(bare_app, claude, home, question):
    with pytest.raises(NotesError, match="too long"):
        bare_app.ask(question)
    assert "too long" in run("ask", "-", input=question, status=1).stderr
    assert bare_app.conversations.recent() == files_holding(home, "wombat") == []


def test_a_local_models_context_is_its_limit(bare_app):
    bare_app.settings.change(local_url="http://127.0.0.1:1", local_context=4096)
    with pytest.raises(NotesError, match="too long"):
        bare_app.ask("wombat " * 3000)
    assert bare_app.conversations.recent() == []


def test_a_reading_has_a_limit_of_its_own(app, claude):
    with pytest.raises(NotesError, match="4,000 characters"):
        app.asking.ask("wombat " * 1000, None, ignore, read_all=True)
    assert app.conversations.recent() == []
