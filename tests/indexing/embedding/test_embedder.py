import os

import pytest

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.indexing.embedding.models import BOTH, MULTILINGUAL
from tests.support.apps import parts
from tests.support.files import write
from tests.support.indexing import GERMAN, status


def test_the_language_chooses_the_model_and_does_not_flip(bare_app, index_of):
    index_of(GERMAN)
    assert status(bare_app)["model"] == MULTILINGUAL
    assert bare_app.search("how do I make bread")[0].path == "brot.md"
    index_of({f"{number}.md": f"This is the note with the number {number}." for number in range(6)})
    assert status(bare_app)["model"] == MULTILINGUAL


def test_changing_the_model_never_mixes_vectors(app):
    passages = status(app)["passages"]
    app.settings.change(embedding_model=BOTH)
    assert app.search("how hot should the oven be")[0].path == "recipes/bread.md"
    assert app.index().embedded == passages == status(app)["store"]["vectors"]
    assert app.search("how hot should the oven be")[0].why == ("meaning",)
    assert len(parts(app).engine.embedder.encoder().query("x")) == 768
    app.settings.change(embedding_model="auto")
    assert app.index().embedded == 0


def test_without_a_model_keywords_work_and_the_status_says_so(bare_app, notes, tmp_path):
    bare_app.settings.change(embedding_model=str(write(tmp_path / "not a model", {"readme": "x"})))
    with pytest.raises(NotesError, match="could not be prepared"):
        bare_app.index(notes)
    assert bare_app.search("quartz")[0].why[0] == "keyword"
    assert status(bare_app)["model_ready"] is False


def test_recent_notes_are_embedded_first(bare_app, notes):
    os.utime(notes / "quotes.md", (4e9, 4e9))
    bare_app.index(notes, keywords_only=True)
    engine = parts(bare_app).engine
    list(engine.embedder.run(most=1))
    embedded = [note.path for note in engine.catalog().notes(Filters()) if not note.waiting]
    assert embedded == ["quotes.md"]
