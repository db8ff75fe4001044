"""A model that version 0.1 converted is prepared once more, and the vectors that it made stay in use."""

import shutil

from notes_app import NotesApp
from tests.support.released import FIRST
from tests.support.system import needs_pytorch


@needs_pytorch
def test_after_one_preparation_the_stored_vectors_are_searched(home, notes, notices, tmp_path, monkeypatch):
    FIRST.copy_data_folder(home, notes)
    cache = tmp_path / "models"
    shutil.copytree(FIRST.files / "model", cache / "sentence-transformers--all-MiniLM-L6-v2")
    monkeypatch.setenv("NOTES_APP_MODELS", str(cache))
    with NotesApp(notify=notices.append) as app:
        assert app.search("worktop", scope="notes")[0].why[0] == "keyword"
        assert app.index().embedded == 0
        hit = app.search("how hot should the oven be", scope="notes")[0]
    assert (hit.path, hit.why) == ("recipes/bread.md", ("meaning",))
    assert notices == []
