"""The changes of one reply that are applied together succeed or fail together, and only in their own folder."""

import shutil

import pytest

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.notes.writing import disk
from tests.support.changes import files_in
from tests.support.files import write

NOTES = {"inbox.md": "An idea worth keeping.\n", "todo.md": "- one\n"}


def propose_filing_the_idea(desk):
    desk.has(NOTES)
    desk.propose("edit_note", path="inbox.md", old_text="An idea worth keeping.", new_text="Moved to [[Idea]]")
    desk.propose("create_note", path="Idea.md", text="An idea worth keeping.\n")


def before_writing(monkeypatch, path, happening):
    real_write = disk.write
    due = [happening]

    def write_after_it(folder, written, expected, data):
        if written == path and due:
            due.pop()()
        real_write(folder, written, expected, data)

    monkeypatch.setattr(disk, "write", write_after_it)


def unplug(desk, *, leaves_a_mount_point):
    drive = desk.folder.rename(desk.folder.with_name("unplugged"))
    if leaves_a_mount_point:
        desk.folder.mkdir()
    return drive


def plug_in(desk, drive):
    if desk.folder.exists():
        desk.folder.rmdir()
    drive.rename(desk.folder)


@pytest.mark.parametrize("when", ["before", "in mid-write"])
def test_a_paragraph_stays_where_it_is_if_its_new_note_cannot_be_made(desk, monkeypatch, when):
    propose_filing_the_idea(desk)
    if when == "before":
        write(desk.folder, {"Idea.md": "Mine."})
    else:
        before_writing(monkeypatch, "Idea.md", lambda: write(desk.folder, {"Idea.md": "Mine."}))

    assert len(desk.apply_all()) == 2

    assert (desk.text("inbox.md"), desk.text("Idea.md")) == (NOTES["inbox.md"], "Mine.")
    assert "goes with this one failed" in desk.app.changes.listed()[0].problem


def test_a_revision_still_goes_together_with_the_rest_of_its_reply(desk):
    propose_filing_the_idea(desk)
    desk.next_turn()
    desk.propose("append_to_note", path="Idea.md", text="More.")
    write(desk.folder, {"Idea.md": "Mine."})

    assert len(desk.apply_all()) == 2
    assert desk.text("inbox.md") == NOTES["inbox.md"]


def test_the_change_of_another_reply_goes_ahead(desk):
    propose_filing_the_idea(desk)
    desk.next_turn()
    desk.propose("append_to_note", path="todo.md", text="- two")
    write(desk.folder, {"Idea.md": "Mine."})

    assert len(desk.apply_all()) == 2
    assert desk.text("todo.md") == "- one\n- two\n"


def test_undo_all_keeps_the_new_note_if_the_paragraph_cannot_go_back(desk):
    propose_filing_the_idea(desk)
    ids = [change.id for change in desk.app.changes.listed()]
    desk.apply_all()
    write(desk.folder, {"inbox.md": "Rewritten.\n"})

    assert len(desk.app.changes.undo_all(ids)) == 2
    assert desk.text("Idea.md") == NOTES["inbox.md"]


def test_changes_that_built_on_each_other_are_undone_and_applied_again_together(desk):
    desk.has(NOTES)
    ids = [desk.do("append_to_note", path="todo.md", text=line).id for line in ("- two", "- three")]

    assert desk.app.changes.undo_all(ids) == {}
    assert desk.text("todo.md") == "- one\n"
    assert desk.app.changes.apply_all(dict.fromkeys(ids, ())) == {}
    assert desk.text("todo.md") == "- one\n- two\n- three\n"


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_a_move_whose_drive_goes_away_is_taken_back_when_it_returns(desk, monkeypatch, leaves_a_mount_point):
    desk.has({"plan.md": "x"} | {f"n{n}.md": "[[plan]]" for n in range(6)})
    before = desk.files()
    change = desk.propose("move_note", path="plan.md", new_path="goal.md")
    drives = []
    before_writing(monkeypatch, "n3.md", lambda: drives.append(unplug(desk, leaves_a_mount_point=leaves_a_mount_point)))

    with pytest.raises(NotesError, match="taken back as soon as"):
        desk.app.changes.apply(change.id)
    with NotesApp(may_own_chroma=False) as restarted, pytest.raises(NotesError, match="drive connected"):
        restarted.changes.apply(change.id)
    plug_in(desk, drives[0])
    desk.app.changes.finish_interrupted()

    assert desk.files() == before
    desk.app.changes.apply(change.id)
    assert {desk.text(f"n{n}.md") for n in range(6)} == {"[[goal]]"}


def test_nothing_is_written_under_an_empty_mount_point(desk):
    desk.has(NOTES)
    change = desk.propose("create_note", path="new/a.md", text="x")
    drive = unplug(desk, leaves_a_mount_point=True)

    with pytest.raises(NotesError, match="drive connected"):
        desk.app.changes.apply(change.id)
    assert desk.files() == {}

    plug_in(desk, drive)
    assert desk.app.changes.apply(change.id).state == "applied"


def test_a_change_waits_for_its_own_folder_though_another_has_the_same_note(desk, tmp_path):
    desk.has(NOTES)
    change = desk.propose("append_to_note", path="todo.md", text="- work")
    drive = unplug(desk, leaves_a_mount_point=False)
    family = shutil.copytree(drive, tmp_path / "family")
    desk.app.folders.choose_folder(family)

    with pytest.raises(NotesError, match="no longer among the notes folders"):
        desk.app.changes.apply(change.id)
    assert files_in(family) == files_in(drive)

    plug_in(desk, drive)
    desk.app.folders.add(desk.folder, "work")
    desk.app.changes.apply(change.id)
    assert desk.text("todo.md") == "- one\n- work\n"


@pytest.mark.parametrize(
    ("left_by_the_kill", "is_mended"), [("two words and a t", True), ("owo words", True), ("my own words", False)]
)
def test_a_note_that_a_kill_left_half_written_is_mended(desk, monkeypatch, left_by_the_kill, is_mended):
    desk.has({"a.md": "two words"})
    change = desk.propose("edit_note", path="a.md", old_text="two words", new_text="one words and a tail")

    def die():
        write(desk.folder, {"a.md": left_by_the_kill})
        raise KeyboardInterrupt

    before_writing(monkeypatch, "a.md", die)
    with pytest.raises(KeyboardInterrupt):
        desk.app.changes.apply(change.id)
    desk.app.changes.finish_interrupted()

    assert desk.text("a.md") == ("two words" if is_mended else left_by_the_kill)
    assert ("edited meanwhile" in desk.app.changes.listed()[0].problem) is not is_mended


def test_a_proposal_that_no_longer_fits_gives_way_to_the_next_for_its_note(desk):
    propose_filing_the_idea(desk)
    desk.has({"Idea.md": "Mine.\n"})
    desk.next_turn()
    desk.propose("append_to_note", path="Idea.md", text="An idea worth keeping.")

    assert desk.apply_all() == []
    assert (desk.text("inbox.md"), desk.text("Idea.md")) == ("Moved to [[Idea]]\n", "Mine.\nAn idea worth keeping.\n")


def test_a_draft_is_the_right_notes_after_a_failed_apply_has_left_out_an_excluded_one(desk, monkeypatch):
    desk.has({"plan.md": "x", "a.md": "[[plan]] secret", "b.md": "[[plan]] open", "c.md": "[[plan]]"})
    desk.propose("move_note", path="plan.md", new_path="goal.md")
    desk.app.notes.exclude("a.md")
    before_writing(monkeypatch, "c.md", lambda: write(desk.folder, {"c.md": "Mine."}))
    assert len(desk.apply_all()) == 1

    assert "[[goal]] open" in desk.use("read_note", path="b.md").as_text()
