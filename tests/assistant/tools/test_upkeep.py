import pytest

from notes_app.core.errors import NotesError
from tests.support.apps import paths


def test_a_tag_in_170_notes_is_one_change_that_can_be_undone(desk):
    desk.has({f"n/{n}.md": f"---\r\ntags: [work]\r\n---\r\nNote {n} #work/a #workshop\r\n" for n in range(170)})
    before = desk.files()
    result = desk.use("replace_in_notes", old_text="#work", new_text="#job")
    assert "340 places in 170 notes" in result.remark and len(result.remark) < 500
    (change,) = desk.app.changes.listed()
    assert change.summary == "edit 170 notes"
    desk.app.changes.apply(change.id)
    assert desk.text("n/7.md") == "---\r\ntags: [job]\r\n---\r\nNote 7 #job/a #workshop\r\n"
    desk.app.changes.undo(change.id)
    assert desk.files() == before


def test_filters_and_exclusions_bind_and_what_cannot_be_changed_is_told(desk):
    desk.has({"a/x.md": "Acme", "a/y.html": "<p>Acme</p>", "a/secret.md": "Acme", "b/x.md": "Acme"})
    desk.app.notes.exclude("secret.md")
    remark = desk.use("replace_in_notes", old_text="Acme", new_text="Apex", under="a").remark
    assert "1 file with those words cannot be changed" in remark and "secret" not in remark
    assert desk.apply_all() == []
    assert [desk.text(path) for path in ("a/x.md", "a/secret.md", "b/x.md")] == ["Apex", "Acme", "Acme"]


def test_a_replacement_builds_on_a_waiting_proposal(desk):
    desk.has({"a.md": "One.\n", "b.md": "Acme\n"})
    desk.propose("append_to_note", path="a.md", text="Acme rang.")
    desk.propose("replace_in_notes", old_text="Acme", new_text="Apex")
    assert desk.apply_all() == [] and desk.text("a.md") == "One.\nApex rang.\n"


def test_a_replacement_that_would_break_front_matter_leaves_that_note_and_says_so(desk):
    desk.has({"a.md": "---\ntrade: Acme\n---\nText.\n", "b.md": "Acme\n"})
    change = desk.propose("replace_in_notes", old_text="Acme", new_text="Pipe: Smith")
    assert change.summary == "edit b.md" and "1 file with those words cannot be changed" in change.remark


def test_trash_names_the_links_that_it_breaks_and_is_undone(desk, notices):
    desk.has({"home/Old.md": "Zebra.", "Index.md": "[[Old]]"})
    desk.app.notes.exclude("private/")
    before = desk.files()
    assert not desk.use("trash_note", path="Old").use.failed
    (change,) = desk.app.changes.listed()
    assert change.remark == "That breaks the links in Index.md."
    assert (change.summary, desk.files()) == ("trash home/Old.md", before)
    desk.app.changes.apply(change.id)
    assert desk.text(".trash/home/Old.md") == "Zebra." and "home/Old.md" not in desk.files()
    assert paths(desk.app.search("Zebra", scope="notes")) == [] and "Index.md" in notices[-1]
    assert desk.use("read_note", path=".trash/home/Old.md").use.failed
    desk.app.changes.undo(change.id)
    assert desk.files() == before and paths(desk.app.search("Zebra", scope="notes")) == ["home/Old.md"]


def test_the_trash_overwrites_nothing_and_nor_does_undo(desk):
    desk.has({"a.md": "New.", ".trash/a.md": "Old."})
    change = desk.do("trash_note", path="a.md")
    assert (desk.text(".trash/a.md"), desk.text(".trash/a 2.md")) == ("Old.", "New.")
    desk.has({"a.md": "Newer."})
    with pytest.raises(NotesError, match="exists now"):
        desk.app.changes.undo(change.id)


@pytest.mark.parametrize("tool", ["move_note", "create_note"])
def test_no_other_tool_reaches_the_trash(desk, tool):
    desk.has({"a.md": "A."})
    arguments = (
        {"path": "a.md", "new_path": ".trash/a.md"} if tool == "move_note" else {"path": ".trash/b.md", "text": "B"}
    )
    assert "hidden or excluded" in desk.refusal(tool, **arguments)
