import zipfile

import pytest

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from tests.support.apps import parts
from tests.support.claude_server import KEY
from tests.support.damage import make_large, needs_dbstat, spoil
from tests.support.files import write
from tests.support.histories import add_conversations, questions, start


def test_backup_and_restore_on_another_machine(app, claude, notes, tmp_path):
    app.settings.set_key(KEY)
    app.settings.change(instructions="Be brief.", exclusions=["private/"])
    app.remember("I am allergic to walnuts.")
    app.ask("Which worktop?")
    app.index()
    app.backups.back_up(archive := tmp_path / "backup.zip", with_vectors=True)
    with zipfile.ZipFile(archive) as opened:
        assert not any(KEY.encode() in opened.read(name) for name in opened.namelist())
    moved = notes.rename(tmp_path / "moved")
    with NotesApp(tmp_path / "elsewhere") as other:
        other.remember("To be replaced.")
        restored = other.backups.restore(archive)
        assert (restored.missing_folder, other.settings.read().instructions) == (str(notes), "Be brief.")
        assert (other.index(moved).embedded, other.search("walnuts")[0].kind) == (0, "memory")
        assert other.ask("Go on", app.conversations.recent()[0].id).state == "done"
        other.backups.restore(restored.replaced)
        assert [hit.text for hit in other.search("walnuts replaced", scope="memories")] == ["To be replaced."]


def test_a_bad_archive_changes_nothing(bare_app, tmp_path):
    bare_app.remember("Kept.")
    bare_app.backups.back_up(good := tmp_path / "good.zip")
    data = good.read_bytes()
    middle = len(data) // 2
    for bad in (b"junk", data[:middle], data[:middle] + b"\0" * 20 + data[middle + 20 :]):
        with pytest.raises(NotesError, match="Nothing was changed"):
            bare_app.backups.restore(write(tmp_path, {"bad.zip": bad}) / "bad.zip")
    with pytest.raises(NotesError, match="not overwritten"):
        bare_app.backups.back_up(write(tmp_path, {"thesis.md": "Years of work"}) / "thesis.md")
    assert len(bare_app.memories.recent()) == 1


def test_restore_keeps_present_exclusions_and_names_another_profile(bare_app, tmp_path):
    bare_app.settings.change(exclusions=["*.csv", "!budget.csv"], profile="work")
    bare_app.backups.back_up(archive := tmp_path / "backup.zip")
    bare_app.settings.change(exclusions=["*.csv"], profile="default")
    assert "“work”, which opens at the next start" in str(bare_app.backups.restore(archive))
    assert parts(bare_app).engine.withholding()(Source.note("", "budget.csv"))


@pytest.fixture
def backed_up_then_damaged(home, tmp_path):
    """The questions in a database that is too large for the start to notice its bad page."""
    with start() as app:
        add_conversations(app, "old")
        make_large(parts(app).database)
        app.backups.back_up(tmp_path / "backup.zip")
        stored = questions(app)
    spoil(home / "user.db", "messages", place=0)
    return stored


@needs_dbstat
def test_a_backup_of_a_damaged_database_can_be_restored(backed_up_then_damaged, tmp_path, notices):
    with start(notices) as app:
        app.backups.back_up(tmp_path / "backup.zip")
    assert "has been repaired" in notices[0]
    with NotesApp(tmp_path / "elsewhere") as other:
        other.backups.restore(tmp_path / "backup.zip")
        assert questions(other) == backed_up_then_damaged


@needs_dbstat
def test_a_backup_can_be_restored_over_a_damaged_database(backed_up_then_damaged, tmp_path):
    with start() as app:
        app.backups.restore(tmp_path / "backup.zip")
        assert questions(app) == backed_up_then_damaged


def test_an_archive_that_does_not_read_back_leaves_the_older_one(tmp_path, monkeypatch):
    archive = tmp_path / "backup.zip"
    write_member = zipfile.ZipFile.write

    def write_to_a_failing_drive(opened, *arguments):
        write_member(opened, *arguments)
        opened.fp.seek(-100, 1)
        opened.fp.write(bytes(100))

    with start() as app:
        app.backups.back_up(archive)
        older = archive.read_bytes()
        monkeypatch.setattr(zipfile.ZipFile, "write", write_to_a_failing_drive)
        with pytest.raises(NotesError, match="could not be read back"):
            app.backups.back_up(archive)
    assert archive.read_bytes() == older
