"""A model that version 0.1 converted goes on working, and its faster form makes nobody embed anything again."""

import json
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from notes_app import NotesApp
from notes_app.indexing.embedding import models
from notes_app.indexing.embedding.conversion.original import load_original
from notes_app.indexing.embedding.manifest import Manifest
from notes_app.indexing.embedding.models import ENGLISH, Models
from tests.support.released import FIRST

FOLDER = "sentence-transformers--all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def released_form(english_model, tmp_path_factory):
    """The graph and the tokenizer are too large to keep, so they are exported again. What describes them is kept."""
    pytest.importorskip("torch", reason="needs PyTorch")
    from notes_app.indexing.embedding.conversion.graphs import write_exported_forms

    folder = tmp_path_factory.mktemp("released")
    with closing(write_exported_forms(load_original(ENGLISH), folder)) as forms:
        next(forms)
    shutil.copy(english_model / "tokenizer.json", folder)
    shutil.copy(FIRST.files / "model" / "manifest.json", folder)
    # Where the table lies in the graph belongs to that graph.
    offset = json.loads((folder / "token-table.json").read_bytes())["offset"]
    table = json.loads((FIRST.files / "model" / "token-table.json").read_bytes())
    (folder / "token-table.json").write_text(json.dumps(table | {"offset": offset}), "utf-8")
    return folder


@pytest.fixture
def cache(released_form, tmp_path, monkeypatch):
    shutil.copytree(released_form, tmp_path / "models" / FOLDER)
    monkeypatch.setenv("NOTES_APP_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def finds_by_meaning(app):
    hit = app.search("how hot should the oven be")[0]
    return (hit.path, hit.why) == ("recipes/bread.md", ("meaning",))


def test_the_faster_form_takes_over_with_the_vectors_there_are(cache, notes):
    with NotesApp() as app:
        app.index(notes, keywords_only=True)
        # A search embeds a few waiting passages with the model at hand, and converts nothing.
        app.refresh()
        renewal = Models(cache).prepare(ENGLISH)
        next(renewal)
        assert finds_by_meaning(app)
        list(renewal)
    assert not (cache / FOLDER).exists()
    with NotesApp() as app:
        assert app.index().embedded == 0
        assert finds_by_meaning(app)


def test_without_its_original_it_is_used_as_it_is(cache, notes, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-originals"))
    with NotesApp() as app:
        app.index(notes)
        assert finds_by_meaning(app)
        monkeypatch.setattr(models, "start_child", lambda *_: pytest.fail("The conversion was tried again."))
        app.index()
    assert Models(cache).location(ENGLISH) == cache / FOLDER


def test_a_conversion_that_would_give_other_vectors_replaces_nothing(cache, monkeypatch):
    def ends_in_another_form(name, folder, **_):
        replace(Manifest.read(cache / FOLDER), form="original", fingerprint="other").write(folder)
        return ()

    monkeypatch.setattr(models, "_convert_in_child", ends_in_another_form)
    list(Models(cache).prepare(ENGLISH))
    assert Models(cache).location(ENGLISH) == cache / FOLDER
