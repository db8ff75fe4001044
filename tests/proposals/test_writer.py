import os
import stat
import time

import pytest

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.notes.writing import disk
from notes_app.proposals.diffs import as_unified
from tests.support.apps import parts, paths
from tests.support.files import files_holding, write
from tests.support.system import linux_only

TEXT = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def change(desk):
    desk.has({"a.md": TEXT})
    desk.propose("edit_note", path="a.md", old_text="line 3\n", new_text="walrus\n")
    return desk.propose("edit_note", path="a.md", old_text="line 15\n", new_text="")


APPLIED = TEXT.replace("line 3\n", "walrus\n").replace("line 15\n", "")


def test_the_diff_has_the_usual_form(change):
    assert as_unified(change.diffs) == (
        "--- a/a.md\n+++ b/a.md\n@@ -1,5 +1,5 @@\n line 1\n line 2\n-line 3\n+walrus\n line 4\n line 5\n"
        "@@ -13,5 +13,4 @@\n line 13\n line 14\n-line 15\n line 16\n line 17\n"
    )


def test_the_index_follows_applying_and_undoing_at_once(desk, change):
    desk.app.changes.apply(change.id)
    assert paths(desk.app.search("walrus", scope="notes")) == ["a.md"]
    desk.app.changes.undo(change.id)
    assert desk.app.search("walrus", scope="notes") == []


def test_a_hunk_can_be_left_out(desk, change):
    applied = desk.app.changes.apply(change.id, [(0, 1)])
    assert desk.text("a.md") == TEXT.replace("line 3\n", "walrus\n")
    assert (applied.is_in_part, applied.removed) == (True, 1)


@linux_only
def test_permissions_stay_and_the_time_moves_on(desk, change):
    file = desk.folder / "a.md"
    file.chmod(0o640)
    os.utime(file, (1000, 1000))
    desk.app.changes.apply(change.id)
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    assert file.stat().st_mtime > 1000


def test_an_edit_elsewhere_outlasts_applying_and_undoing(desk, change):
    write(desk.folder, {"a.md": "before\n" + TEXT})
    desk.app.changes.apply(change.id)
    write(desk.folder, {"a.md": desk.text("a.md") + "after\n"})
    desk.app.changes.undo(change.id)
    assert desk.text("a.md") == f"before\n{TEXT}after\n"


def test_line_ends_that_were_converted_meanwhile_are_kept(desk, change):
    write(desk.folder, {"a.md": TEXT.replace("\n", "\r\n")})
    desk.app.changes.apply(change.id)
    assert desk.text("a.md") == APPLIED.replace("\n", "\r\n")


def test_a_conflict_writes_nothing_and_stays_on_the_waiting_change(desk, change):
    mine = TEXT.replace("line 15", "my line")
    write(desk.folder, {"a.md": mine})
    with pytest.raises(NotesError, match="its text was kept"):
        desk.app.changes.apply(change.id)
    assert desk.text("a.md") == mine
    assert "its text was kept" in desk.app.changes.listed()[0].problem


def test_undo_keeps_a_line_that_the_user_has_since_edited(desk, change):
    desk.app.changes.apply(change.id)
    write(desk.folder, {"a.md": APPLIED.replace("walrus", "my walrus")})
    with pytest.raises(NotesError, match="its text was kept"):
        desk.app.changes.undo(change.id)
    assert "my walrus" in desk.text("a.md")


def test_a_note_that_was_deleted_is_not_brought_back(desk, change):
    (desk.folder / "a.md").rename(desk.folder / "b.md")
    with pytest.raises(NotesError, match="moved or deleted"):
        desk.app.changes.apply(change.id)
    assert list(desk.files()) == ["b.md"]


@pytest.mark.parametrize(
    "call", [("create_note", {"path": "b.md", "text": "x"}), ("move_note", {"path": "a.md", "new_path": "b.md"})]
)
def test_a_file_that_has_taken_the_place_is_not_overwritten(desk, call):
    desk.has({"a.md": "A"})
    change = desk.propose(call[0], **call[1])
    write(desk.folder, {"b.md": "mine"})
    with pytest.raises(NotesError, match="exists now"):
        desk.app.changes.apply(change.id)
    assert desk.files() == {"a.md": b"A", "b.md": b"mine"}


def test_undo_removes_a_new_note_only_if_it_is_as_it_was_made(desk):
    change = desk.do("create_note", path="new/a.md", text="made\n")
    write(desk.folder, {"new/a.md": "made\nmine\n"})
    with pytest.raises(NotesError, match="so it was kept"):
        desk.app.changes.undo(change.id)
    write(desk.folder, {"new/a.md": "made\n"})
    desk.app.changes.undo(change.id)
    assert desk.files() == {}


def test_a_save_from_outside_in_mid_write_wins_and_the_rest_is_taken_back(desk, monkeypatch):
    desk.has({"plan.md": "x", "a.md": "[[plan]]", "b.md": "[[plan]]"})
    change = desk.propose("move_note", path="plan.md", new_path="new/goal.md")
    real_write = disk.write

    def write_as_the_user_saves(folder, path, expected, data):
        if path == "b.md":
            write(desk.folder, {"b.md": "mine"})
        real_write(folder, path, expected, data)

    monkeypatch.setattr(disk, "write", write_as_the_user_saves)
    with pytest.raises(NotesError, match="at that very moment"):
        desk.app.changes.apply(change.id)
    assert desk.files() == {"plan.md": b"x", "a.md": b"[[plan]]", "b.md": b"mine"}


def test_a_change_is_applied_once_and_a_rejected_one_never(desk, change):
    other = desk.propose("create_note", path="b.md", text="x")
    desk.app.changes.apply(change.id)
    desk.app.changes.reject(other.id)
    assert list(desk.app.changes.apply_all({change.id: (), other.id: ()}).values()) == [
        "That change is applied, so it cannot be applied.",
        "That change is rejected, so it cannot be applied.",
    ]


def test_a_change_is_not_applied_to_a_folder_that_took_its_folders_place(desk, tmp_path):
    change = desk.propose("create_note", path="a.md", text="x")
    desk.app.folders.choose_folder(write(tmp_path / "other", {"b.md": "B"}))
    with pytest.raises(NotesError, match="no longer among the notes folders"):
        desk.app.changes.apply(change.id)


def test_undo_works_after_a_restore_on_another_computer(desk, change, tmp_path):
    desk.app.changes.apply(change.id)
    desk.app.backups.back_up(tmp_path / "backup.zip")
    moved = desk.folder.rename(tmp_path / "moved")
    with NotesApp(tmp_path / "other home", may_own_chroma=False) as other:
        other.backups.restore(tmp_path / "backup.zip", moved)
        other.changes.undo(change.id)
    assert (moved / "a.md").read_text() == TEXT


@pytest.mark.parametrize(
    ("days_of_use", "is_kept"),
    [((84, 89), True), ((84, 92), False), ((365,), True), ((365, 366, 1, 10), True), ((365, 1, 400), True)],
)
def test_undo_lasts_ninety_days_whatever_a_clock_says_for_a_while(desk, change, monkeypatch, days_of_use, is_kept):
    desk.app.changes.apply(change.id)
    start = time.time()
    for day in days_of_use:
        monkeypatch.setattr(time, "time", lambda day=day: start + day * 86400)
        desk.app.backups.snapshot_if_due()

    assert (change.id in [each.id for each in desk.app.changes.listed(everything=True)]) is is_kept


def test_the_change_of_an_excluded_note_is_out_of_sight_and_reach_until_that_is_lifted(desk, change):
    desk.app.notes.exclude("a.md")
    assert desk.app.changes.listed(everything=True) == []
    with pytest.raises(NotesError, match="excluded"):
        desk.app.changes.apply(change.id)
    desk.app.notes.lift_exclusion("a.md")
    assert desk.app.changes.listed() == [change]


def test_so_is_that_of_a_note_which_was_moved_into_an_excluded_folder(desk):
    desk.app.notes.exclude("private/")
    desk.do("create_note", path="a.md", text="secret")
    assert desk.app.changes.listed(everything=True)
    (desk.folder / "private").mkdir()
    (desk.folder / "a.md").rename(desk.folder / "private/a.md")
    assert desk.app.changes.listed(everything=True) == []


def test_forgetting_a_change_erases_its_copies_from_every_file(desk, change, home):
    desk.app.backups.snapshot_if_due()
    assert files_holding(home, "walrus")
    desk.app.changes.forget(change.id)
    assert files_holding(home, "walrus") == []


def test_a_damaged_copy_is_never_written(desk, change):
    parts(desk.app).database.run("UPDATE note_versions SET after = substr(after, 1, 20)")
    with pytest.raises(NotesError, match="Damage"):
        desk.app.changes.apply(change.id)
    assert desk.text("a.md") == TEXT


def test_an_edit_that_the_user_made_by_hand_counts_as_applied_and_is_never_undone(desk, change, notices):
    write(desk.folder, {"a.md": APPLIED})
    assert desk.app.changes.apply(change.id).state == "applied"
    desk.app.changes.undo(change.id)

    assert desk.text("a.md") == APPLIED
    assert any("held that already" in notice for notice in notices)


def test_an_edit_keeps_the_file_itself_with_its_hard_links(desk, change, tmp_path):
    file = desk.folder / "a.md"
    os.link(file, tmp_path / "other name.md")
    before = file.stat()

    desk.app.changes.apply(change.id)
    assert (tmp_path / "other name.md").read_text() == APPLIED
    desk.app.changes.undo(change.id)

    assert (tmp_path / "other name.md").read_text() == TEXT
    assert os.path.samestat(before, file.stat())


def test_leaving_a_part_out_may_not_break_the_front_matter(desk):
    lines = "".join(f"  - item {number}\n" for number in range(9))
    desk.has({"a.md": f"---\nlist:\n{lines}---\n"})
    new = "list: [\n" + lines.replace("- item 8", "- item 8 ]").replace("  - item 0", "  item 0")
    change = desk.propose("edit_note", path="a.md", old_text=f"list:\n{lines}", new_text=new)

    with pytest.raises(NotesError, match="front matter"):
        desk.app.changes.apply(change.id, [(0, 1)])
