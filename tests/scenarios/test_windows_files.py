"""Files that are open in another program, and folders that are named or reached as only Windows has them."""

import os
import queue
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.storage.snapshots import KEEP_NEWEST
from notes_app.workers.background import Background
from tests.support.apps import paths, remember, remembered, texts
from tests.support.commands import run, run_json, run_script
from tests.support.damage import spoil
from tests.support.files import files_holding, write
from tests.support.histories import snapshot_names, start
from tests.support.system import windows_only
from tests.support.windows import SHARE_NOTHING, SHARE_READING, held_open

pytestmark = windows_only
SECRET = "zanzibar"


@pytest.fixture
def snapshots(home):
    """Two that hold the secret, the newer one first."""
    remember(f"The code is {SECRET}.", "I like tea.")
    return [home / "snapshots" / name for name in reversed(snapshot_names(home))]


def forget_the_secret():
    with start() as app:
        (memory,) = [memory for memory in app.memories.recent() if SECRET in memory.text]
        app.forget(memory.id)


def test_what_is_forgotten_leaves_a_snapshot_that_is_open_elsewhere(home, snapshots):
    assert len(files_holding(home / "snapshots", SECRET)) == 2
    with snapshots[0].open("rb"):
        forget_the_secret()
    assert files_holding(home, SECRET) == []


def test_a_locked_snapshot_is_named_and_keeps_no_other_from_being_erased(home, snapshots):
    with held_open(snapshots[0], SHARE_READING), pytest.raises(NotesError, match=snapshots[0].name):
        forget_the_secret()
    assert files_holding(home, SECRET) == [str(snapshots[0])]


def test_a_snapshot_that_was_locked_is_erased_by_the_next_start(home, snapshots, notices):
    with held_open(snapshots[0], SHARE_READING), pytest.raises(NotesError):
        forget_the_secret()
    assert remembered(notices) == ["I like tea."]
    assert files_holding(home, SECRET) == []


def test_an_old_snapshot_that_is_open_elsewhere_troubles_no_one(snapshots, notices):
    with snapshots[1].open("rb"):
        for number in range(KEEP_NEWEST):
            with start(notices) as app:
                app.remember(f"Number {number}.")
                app.backups.snapshot_if_due()
    assert notices == []


def test_a_damaged_database_that_is_open_elsewhere_is_repaired_once_it_is_closed(home, notices):
    remember("Kept.")
    spoil(home / "user.db", "usage_by_time")
    with (home / "user.db").open("rb"), pytest.raises(NotesError, match="is in use"):
        start()
    assert remembered(notices) == ["Kept."]


def test_the_windows_workers_let_go_of_a_damaged_database_that_a_command_repairs(home):
    remember("Kept.")
    with start() as running, closing(Background(running, queue.SimpleQueue())) as workers:
        workers.start()
        spoil(home / "user.db", "usage_by_time")
        run("memory", "add", "Elsewhere.")
        assert texts(running.memories.recent()) == ["Elsewhere.", "Kept."]
    assert len(list(home.glob("user.db.damaged-????????-??????-????"))) == 1


def test_a_locked_note_is_not_changed_and_the_change_can_be_applied_later(desk):
    desk.has({"a.md": "One\r\nTwo\r\n"})
    change = desk.propose("edit_note", path="a.md", old_text="Two", new_text="Two\nThree")
    with held_open(desk.folder / "a.md", SHARE_READING), pytest.raises(NotesError, match="a.md"):
        desk.app.changes.apply(change.id)
    assert desk.files() == {"a.md": b"One\r\nTwo\r\n"}
    desk.app.changes.apply(change.id)
    assert desk.files() == {"a.md": b"One\r\nTwo\r\nThree\r\n"}


def test_a_move_that_meets_a_locked_note_is_taken_back_whole(desk):
    desk.has({"a.md": "One\r\n", "b.md": "See [[a]].\r\n"})
    before = desk.files()
    change = desk.propose("move_note", path="a.md", new_path="c.md")
    with held_open(desk.folder / "b.md", SHARE_READING), pytest.raises(NotesError):
        desk.app.changes.apply(change.id)
    assert desk.files() == before


def test_a_note_that_was_locked_is_indexed_by_the_next_scan(bare_app, tmp_path):
    folder = write(tmp_path / "folder", {"a.md": "A heron."})
    with held_open(folder / "a.md", SHARE_NOTHING):
        assert bare_app.index(folder, keywords_only=True).notes == 0
    bare_app.index(keywords_only=True)
    assert paths(bare_app.search("heron")) == ["a.md"]


@pytest.mark.parametrize("user", ["Jürgen", "张三"], ids=["accent", "Chinese"])
def test_chroma_writes_its_index_under_any_user_name(tmp_path, user):
    # In a process of its own, since the remedy lasts. Chroma first saves its index at 1,000 vectors.
    script = (
        "import sys, numpy; from notes_app.indexing.vectors.chroma import EmbeddedChroma\n"
        "store = EmbeddedChroma(sys.argv[1]); store.upsert(range(1100), numpy.random.rand(1100, 8)); store.close()"
    )
    run_script(script, tmp_path / user)
    assert [file.name for file in (tmp_path / user).glob("*/header.bin")] == ["header.bin"]


def test_models_data_and_notes_may_lie_under_any_user_name(tmp_path, english_model, monkeypatch):
    user = tmp_path / "Jürgen 张三"
    shutil.copytree(english_model, user / "models" / english_model.name)
    monkeypatch.setenv("NOTES_APP_MODELS", str(user / "models"))
    monkeypatch.setenv("NOTES_APP_HOME", str(user / "data"))
    run("index", write(user / "notes", {"a.md": "The car is in the garage."}))
    assert [hit["path"] for hit in run_json("search", "automobile")["hits"]] == ["a.md"]


@pytest.fixture
def share():
    if "NOTES_APP_TEST_SHARE" not in os.environ:
        pytest.skip(r"set NOTES_APP_TEST_SHARE to a folder such as \\server\share")
    with tempfile.TemporaryDirectory(dir=os.environ["NOTES_APP_TEST_SHARE"] + "\\") as folder:
        yield Path(folder)


def test_data_and_notes_may_lie_on_a_network_share(share):
    with NotesApp(share / "data") as app:
        app.index(write(share / "notes", {"a.md": "A heron."}), keywords_only=True)
    with NotesApp(share / "data") as app:
        assert paths(app.search("heron")) == ["a.md"]
