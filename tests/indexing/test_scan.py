"""The index follows the folder, with no more work than the change calls for."""

import os
import shutil
import time
from dataclasses import replace

import pytest

from notes_app.core.errors import NotesError
from notes_app.indexing import parsing, scan
from tests.support.apps import paths
from tests.support.files import pdf, write
from tests.support.indexing import reasons, status


def test_re_index_tries_a_file_again_that_was_too_slow(index_of, monkeypatch):
    with monkeypatch.context() as busy:
        busy.setattr(scan, "PARSE", replace(scan.PARSE, seconds=0.001))
        assert "took longer" in reasons(index_of({"a.pdf": pdf("A heron")}))["a.pdf"]
    assert (index_of({}).notes, index_of({}).skipped) == (1, ())


def test_a_passing_read_failure_keeps_the_old_entry(app, notes, monkeypatch):
    write(notes, {"Boiler.md": "Replaced by a heat pump."})

    def locked(location):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        # As root no permission can be taken away, so the refusal is put in by hand.
        patch.setattr(parsing, "load", locked)
        assert "for now" in reasons(app.index())["Boiler.md"]
        assert "October" in app.search("serviced")[0].text
    app.refresh()
    assert status(app)["skipped"] == ()
    assert "heat pump" in app.search("boiler")[0].text


def refresh_with_an_edit_after_hashing(app, notes, monkeypatch, edit):
    load = parsing.load

    def load_and_edit(location):
        data = load(location)
        write(notes, edit)
        return data

    with monkeypatch.context() as patch:
        patch.setattr(parsing, "load", load_and_edit)
        app.refresh()


def test_an_edit_during_a_scan_that_is_then_undone_leaves_no_stale_text(app, notes, monkeypatch):
    write(notes, {"Boiler.md": "Replaced by a stove."})
    refresh_with_an_edit_after_hashing(app, notes, monkeypatch, {"Boiler.md": "Replaced by a heat pump."})
    assert "heat pump" in app.search("boiler")[0].text
    write(notes, {"Boiler.md": "Replaced by a stove."})
    app.refresh()
    assert "stove" in app.search("boiler")[0].text


def test_a_note_that_is_edited_during_every_scan_still_follows(app, notes, monkeypatch):
    for heating in ("a heat pump", "a wood stove of iron"):
        write(notes, {"Boiler.md": "Gone."})
        refresh_with_an_edit_after_hashing(app, notes, monkeypatch, {"Boiler.md": f"Replaced by {heating}."})
        assert heating in app.search("boiler")[0].text


def test_on_a_slow_drive_a_note_does_not_wait_for_a_whole_group(bare_app, tmp_path, monkeypatch):
    loaded = []
    load = parsing.load

    def slow_load(location):
        time.sleep(scan.BATCH_SECONDS)
        loaded.append(location)
        return load(location)

    monkeypatch.setattr(parsing, "load", slow_load)
    folder = write(tmp_path / "slow", {f"{number}.md": "A heron" for number in range(3)})
    loaded_at_each_report = []
    bare_app.index(folder, keywords_only=True, on_progress=lambda _: loaded_at_each_report.append(len(loaded)))
    assert loaded_at_each_report == [1, 2, 3]


def test_a_missing_folder_keeps_the_index(app, notes, notices):
    notes.rename(notes.with_name("unplugged"))
    with pytest.raises(NotesError, match="missing"):
        app.index(rebuild=True)
    app.refresh()
    assert "missing" in notices[-1]
    assert app.search("worktop")[0].path == "kitchen.md"


def test_an_emptied_folder_empties_the_index(app, notes):
    shutil.rmtree(notes)
    notes.mkdir()
    assert app.index().notes == 0


def test_moving_deleting_and_touching_embed_nothing(app, notes):
    (notes / "Boiler.md").rename(notes / "recipes" / "Heating.md")
    (notes / "quotes.md").unlink()
    os.utime(notes / "kitchen.md", (1, 1))
    assert app.index().embedded == 0


def test_a_moved_or_deleted_note_leaves_its_old_path(app, notes):
    old_paths = {"Boiler.md", "quotes.md"}
    assert old_paths <= set(paths(app.search("serviced joinery")))
    (notes / "Boiler.md").rename(notes / "recipes" / "Heating.md")
    (notes / "quotes.md").unlink()
    app.index()
    assert old_paths.isdisjoint(paths(app.search("serviced joinery")))


def test_an_edit_that_keeps_size_and_times_embeds_its_one_passage(app, notes):
    file = notes / "kitchen.md"
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"oak", b"elm"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert app.index().embedded == 1
    assert "elm" in app.search("elm")[0].text


def test_switching_folders_and_back_embeds_nothing(app, notes, tmp_path):
    app.index(write(tmp_path / "other", {"x.md": "The other folder is about sailing."}))
    assert paths(app.search("worktop")) == ["x.md"]
    assert app.index(notes).embedded == 0
    assert status(app)["store"]["vectors"] == status(app)["passages"]


def test_the_folder_is_left_as_it_was(bare_app, notes, tmp_path):
    def state():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in notes.rglob("*")}

    before = state()
    bare_app.index(notes)
    assert state() == before
