from datetime import date

import pytest

from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.services.notes import EVERY_FOLDER
from tests.support.commands import run, run_json

TODAY = date.today()


def note(path):
    return Source.note("", path)


def test_add_makes_the_first_daily_note_and_then_adds_to_it_without_a_key_or_an_index(desk):
    (desk.folder / "a.md").write_text("A.")
    run_json("add", "Ring the vet")
    (change,) = run_json("add", "- [ ] --no-ff is text")["changes"]
    assert desk.text(f"{TODAY}.md").splitlines() == ["- Ring the vet", "- [ ] --no-ff is text"]
    run_json("changes", "undo", change["id"])
    assert desk.text(f"{TODAY}.md").splitlines() == ["- Ring the vet"]


def test_add_follows_the_folders_daily_notes_or_goes_to_a_named_note(desk):
    desk.has({"Journal/2020-01-01.md": "- Old", "Ideas.md": "Some prose.\n\nMore prose.\n"})
    desk.app.editing.add_line("New")
    assert desk.text(f"Journal/{TODAY}.md").strip() == "- New"
    run("add", "-", "--to", "ideas", input="From a pipe.\n")
    assert desk.text("Ideas.md") == "Some prose.\n\nMore prose.\n\nFrom a pipe.\n"
    for text, to, cause in ((" ", "", "no text"), ("A", "Nowhere", "no note")):
        with pytest.raises(NotesError, match=cause):
            desk.app.editing.add_line(text, to)


def test_a_new_note_is_never_written_over_another(desk):
    desk.has({"a.md": "A."})
    assert desk.app.editing.new_note("Plans/Trip").path == "Plans/Trip.md"
    assert desk.text("Plans/Trip.md") == "# Trip\n\n"
    with pytest.raises(NotesError, match="exists already"):
        desk.app.editing.new_note("a")


def test_a_subfolder_moves_as_one_change_with_its_links(desk):
    desk.has(
        {"Old/a.md": "[[b]] [i](../Index.md)", "Old/deep/b.md": "B.", "Index.md": "[[Old/a]] [b](Old/deep/b.md) [[a]]"}
    )
    before = desk.files()
    change = desk.app.editing.move(note("Old/"), "Archive/New")
    assert desk.text("Index.md") == "[[Archive/New/a]] [b](Archive/New/deep/b.md) [[a]]"
    assert desk.text("Archive/New/a.md") == "[[b]] [i](../../Index.md)" and "Old" not in desk.files()
    desk.app.changes.undo(change.id)
    assert desk.files() == before


def test_a_subfolder_takes_its_other_files_along_unread_with_their_links(desk):
    files = {
        "Old/a.md": "![](b.png)",
        "Old/b.png": b"\x89PNG\0" * 1_100_000,
        "Old/c.zip": b"PK\0",
        "Old/d.csv": "[[a]],1\n",
    }
    desk.has(files | {"top.md": "![](Old/b.png) [c](Old/c.zip) ![[b.png]]"})
    desk.app.notes.exclude("private/")
    before = desk.files()
    moved = desk.app.editing.move(note("Old/"), "New")
    assert desk.text("top.md") == "![](New/b.png) [c](New/c.zip) ![[b.png]]" and "Old" not in desk.files()
    assert all(desk.files()[path.replace("Old", "New")] == before[path] for path in files)
    renamed = desk.app.editing.move(note("New/b.png"), "New/roof")
    assert desk.text("top.md") == "![](New/roof.png) [c](New/c.zip) ![[roof.png]]"
    trashed = desk.app.editing.trash(note("New/"))
    for change in (trashed, renamed, moved):
        desk.app.changes.undo(change.id)
    assert desk.files() == before


def test_half_a_subfolder_is_never_moved(desk):
    desk.has({"Old/a.md": "A.", "Old/b.md": "B."})
    desk.app.notes.exclude("b.md")
    before = desk.files()
    for act in (lambda: desk.app.editing.move(note("Old/"), "New"), lambda: desk.app.editing.trash(note("Old/"))):
        with pytest.raises(NotesError, match="holds an excluded file"):
            act()
    assert desk.files() == before


def test_the_tree_lists_folders_first_in_pages_and_without_what_is_excluded(desk):
    desk.has({f"Log/Week {n}.md": "A." for n in (1, 2, 10)} | {"a.md": "A.", "private/b.md": "B."})
    desk.app.notes.exclude("private/")
    tree = desk.app.notes.tree({EVERY_FOLDER: 10, note("Log/"): 2})
    assert [(child.name, child.files) for child in tree[EVERY_FOLDER].children] == [("Log", 3), ("a.md", 0)]
    assert ([child.name for child in tree[note("Log/")].children], tree[note("Log/")].more) == (
        ["Week 1.md", "Week 2.md"],
        1,
    )


def test_a_proposal_is_reworded_before_it_is_applied(desk):
    desk.has({"a.md": "One.\r\n"})
    change = desk.propose("append_to_note", path="a.md", text="Twoo.")
    assert desk.app.changes.proposed_text(change.id, "a.md") == "One.\nTwoo.\n"
    desk.app.changes.revise(change.id, "a.md", "One.\nTwo.\n")
    desk.app.changes.apply(change.id)
    assert desk.text("a.md") == "One.\r\nTwo.\r\n"
