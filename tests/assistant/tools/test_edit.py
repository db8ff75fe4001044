import os

import pytest

from notes_app.core.hits import NO_FILTERS
from tests.support.claude_server import call, text
from tests.support.commands import run_json
from tests.support.files import write
from tests.support.system import linux_only

LIST = {"Shopping.md": "# Shopping\n\n- [ ] Beans\n- [ ] Lentils\n"}


def test_no_tool_writes(desk):
    desk.has(LIST | {"a.md": "A", "b.md": "B"})
    before = desk.files()
    desk.propose("edit_note", path="Shopping.md", old_text="Beans", new_text="Peas")
    desk.propose("append_to_note", path="a.md", text="more")
    desk.propose("create_note", path="new/c.md", text="C")
    desk.propose("move_note", path="b.md", new_path="old/b.md")
    assert desk.files() == before


def test_edits_to_one_note_build_on_each_other_and_make_one_change(desk):
    desk.has(LIST)
    desk.propose("append_to_note", path="Shopping", text="- [ ] Rice")
    desk.propose("edit_note", path="Shopping.md", old_text="[ ] Rice", new_text="[x] Rice")
    (change,) = desk.app.changes.listed()
    desk.app.changes.apply(change.id)
    assert desk.text("Shopping.md") == LIST["Shopping.md"] + "- [x] Rice\n"


def test_a_change_that_was_added_to_cannot_be_applied_by_its_old_id(desk):
    desk.has(LIST)
    seen = desk.propose("append_to_note", path="Shopping.md", text="- [ ] Rice")
    desk.propose("append_to_note", path="Shopping.md", text="- [ ] Unseen")
    assert "gets a new id" in desk.app.changes.apply_all({seen.id: ()})[seen.id]
    assert desk.text("Shopping.md") == LIST["Shopping.md"]


def test_edits_that_cancel_out_leave_no_change(desk):
    desk.has(LIST)
    desk.propose("edit_note", path="Shopping.md", old_text="Beans", new_text="Peas")
    desk.use("edit_note", path="Shopping.md", old_text="Peas", new_text="Beans")
    assert desk.app.changes.listed() == []


@pytest.mark.parametrize("call", [("read_note", {"path": "Shopping"}), ("read_notes", {"paths": ["Shopping.md"]})])
def test_reading_gives_the_note_as_proposed_and_nothing_to_cite(desk, call):
    desk.has(LIST)
    desk.propose("append_to_note", path="Shopping.md", text="- [ ] Rice")
    result = desk.use(call[0], **call[1])
    assert "- [ ] Rice" in result.remark
    assert result.use.hits == ()


def test_a_list_says_that_it_does_not_show_a_proposal(desk):
    desk.has(LIST)
    desk.propose("edit_note", path="Shopping.md", old_text="[ ] Beans", new_text="[x] Beans")
    assert "does not show what you proposed for Shopping.md" in desk.use("list_tasks").remark


def test_a_proposed_note_can_be_edited_and_moved_before_it_exists(desk):
    desk.has(LIST)
    desk.propose("create_note", path="a.md", text="One.\n")
    desk.propose("edit_note", path="a.md", old_text="One", new_text="Two")
    desk.do("move_note", path="a.md", new_path="b.md")
    assert desk.files() == {"Shopping.md": LIST["Shopping.md"].encode(), "b.md": b"Two.\n"}


def test_a_later_turn_reads_and_revises_what_waits_and_only_the_revision_is_written(desk):
    desk.has(LIST)
    first = desk.propose("append_to_note", path="Shopping.md", text="- [ ] Go at 3pm")
    desk.next_turn()
    assert "3pm" in desk.use("read_note", path="Shopping.md").as_text()

    revision = desk.propose("edit_note", path="Shopping.md", old_text="3pm", new_text="4pm")
    problems = desk.app.changes.apply_all({first.id: (), revision.id: ()})

    assert list(problems) == [first.id]
    assert "replaced or withdrawn" in problems[first.id]
    assert [change.state for change in desk.app.changes.listed(everything=True)] == ["applied", "rejected"]
    assert desk.text("Shopping.md") == LIST["Shopping.md"] + "- [ ] Go at 4pm\n"


@pytest.mark.parametrize(
    "revision",
    [
        ("create_note", {"path": "Memo.md", "text": "Public.\n"}),
        ("edit_note", {"path": "Memo", "old_text": "Confidential.\n", "new_text": ""}),
    ],
)
def test_a_new_note_that_waits_is_replaced_by_its_revision(desk, revision):
    desk.propose("create_note", path="Memo.md", text="Public.\nConfidential.\n")
    desk.next_turn()
    desk.propose(revision[0], **revision[1])

    assert desk.apply_all() == []
    assert desk.files() == {"Memo.md": b"Public.\n"}


@pytest.mark.parametrize("path", ["Shopping.md", "shopping", "Lists/Food.md"])
def test_a_proposal_is_withdrawn_by_any_name_of_its_note(desk, path):
    desk.has(LIST)
    desk.propose("move_note", path="Shopping.md", new_path="Lists/Food.md")
    desk.next_turn()

    assert "Withdrew the proposal to move Shopping.md" in desk.use("withdraw_change", path=path).remark
    assert [change.state for change in desk.app.changes.listed(everything=True)] == ["rejected"]
    assert "No proposal of yours waits" in desk.refusal("withdraw_change", path=path)


@pytest.mark.parametrize(
    ("old", "new"), [("title: A", "title: A: the sequel"), ("[a]\n---", "[a]"), ("---\ntitle", "Hello\n---\ntitle")]
)
def test_valid_front_matter_stays_valid(desk, old, new):
    desk.has({"a.md": "---\ntitle: A\ntags: [a]\n---\nText.\n"})

    assert "front matter would no longer be valid" in desk.refusal("edit_note", path="a.md", old_text=old, new_text=new)


def test_front_matter_can_be_taken_out(desk):
    desk.has({"a.md": "---\ntitle: A\n---\nText.\n"})
    desk.do("edit_note", path="a.md", old_text="---\ntitle: A\n---\n", new_text="")

    assert desk.text("a.md") == "Text.\n"


def test_paths_that_may_not_be_made_are_refused_with_the_reason(desk):
    desk.has(LIST | {"private/a.md": "A", "other.md": "O"})
    desk.app.notes.exclude("private/")
    desk.propose("create_note", path="proposed.md", text="P")
    reasons = {
        "../out.md": "Only paths inside",
        str(desk.folder.parent / "out.md"): "Only paths inside",
        ".obsidian/app.md": "hidden or excluded",
        "private/b.md": "hidden or excluded",
        "PRIVATE/b.md": "hidden or excluded",
        "Shopping.md": "exists already",
        "shopping.MD": "exists already",
        "Proposed.md": "earlier proposal",
        "Shopping.md/a.md": "through a file",
        "run.sh": "Only Markdown, text and Org",
        "page.html": "Only Markdown, text and Org",
        "what?.md": "Windows refuses",
        "SECRET-0a1b2c3d.md": "no known value",
        "CON.md": "Windows refuses",
        "lpt1.tar.md": "Windows refuses",
        "dot./a.md": "Windows refuses",
        "x" * 300 + ".md": "255 bytes",
    }
    for path, reason in reasons.items():
        assert reason in desk.refusal("create_note", path=path, text="x"), path
        assert reason in desk.refusal("move_note", path="other.md", new_path=path), path


def test_other_formats_and_excluded_notes_cannot_be_edited(desk):
    desk.has({"a.csv": "x,y\n", "private/a.md": "x"})
    desk.app.notes.exclude("private/")
    assert "Only Markdown" in desk.refusal("edit_note", path="a.csv", old_text="x", new_text="z")
    assert "excluded" in desk.refusal("edit_note", path="private/a.md", old_text="x", new_text="z")


@linux_only
def test_nothing_is_written_through_a_link_even_where_links_are_read(desk, tmp_path):
    outside = write(tmp_path / "outside", {"a.md": "x"})
    (desk.folder / "linked").symlink_to(outside)
    desk.app.settings.change(follow_links=True)
    desk.has({})
    assert desk.use("read_note", path="linked/a.md").use.hits
    assert "through a link" in desk.refusal("append_to_note", path="linked/a.md", text="y")
    assert "through a link" in desk.refusal("create_note", path="linked/b.md", text="y")


def test_a_read_only_note_is_left_alone(desk):
    desk.has(LIST)
    os.chmod(desk.folder / "Shopping.md", 0o444)
    assert "read-only" in desk.refusal("append_to_note", path="Shopping.md", text="x")


def test_a_note_above_the_limit_is_refused(desk):
    write(desk.folder, {"big.txt": "x" * 5_000_001})
    assert "limit of 5 MB" in desk.refusal("append_to_note", path="big.txt", text="x")


def test_a_change_goes_to_the_folder_that_is_named(desk, tmp_path):
    desk.has(LIST)
    work = write(tmp_path / "work", LIST)
    desk.app.folders.add(work)
    desk.do("append_to_note", path="Shopping.md", folder="work", text="- [ ] Toner")
    assert "Toner" in (work / "Shopping.md").read_text()
    assert "Toner" not in desk.text("Shopping.md")


@pytest.mark.parametrize("rule", ["---", "==="])
def test_a_rule_does_not_make_a_heading_of_the_sentence_above_it(desk, rule):
    desk.has({"Log.md": "# Log\nThe pump was serviced.\n"})
    desk.do("append_to_note", path="Log.md", text=f"{rule}\n## Later")
    assert desk.text("Log.md") == f"# Log\nThe pump was serviced.\n\n{rule}\n## Later\n"


REPEATING = "".join(f"- [ ] {name} 🔁 every day 📅 2026-03-04\n" for name in ("Bins", "Cat", "Fern"))


def open_tasks(desk):
    return [(task.text.split()[0], task.due) for task in desk.app.searches.tasks(NO_FILTERS, "open")]


def test_one_reply_completes_tasks_by_their_listed_lines_though_each_moves_the_next(desk, claude):
    desk.has({"Jobs.md": REPEATING})
    claude.will([call("complete_task", path="Jobs.md", line=line) for line in (1, 3)], [text("Proposed.")])
    run_json("ask", "Tick the bins and the fern")
    assert desk.apply_all() == []
    assert open_tasks(desk) == [("Cat", "2026-03-04"), ("Bins", "2026-03-05"), ("Fern", "2026-03-05")]


def test_once_the_draft_was_read_a_line_that_could_be_two_tasks_needs_words(desk, claude):
    desk.has({"Jobs.md": REPEATING})
    calls = [call("complete_task", path="Jobs.md", line=1), call("read_note", path="Jobs.md")]
    calls += [call("complete_task", path="Jobs.md", line=3), call("complete_task", path="Jobs.md", line=3, text="cat")]
    claude.will(*([each] for each in calls), [text("Proposed.")])
    run_json("ask", "Tick the bins and the cat")
    assert desk.apply_all() == []
    assert open_tasks(desk) == [("Fern", "2026-03-04"), ("Bins", "2026-03-05"), ("Cat", "2026-03-05")]


def test_a_task_is_not_moved_on_twice_by_one_listing(desk):
    desk.has({"a.org": "* TODO Bins\nSCHEDULED: <2026-03-04 Wed +1w>\n", "a.md": REPEATING})
    for path in ("a.org", "a.md"):
        desk.propose("complete_task", path=path, line=1)
        assert "ticks that task already" in desk.refusal("complete_task", path=path, line=1)


def test_a_task_that_is_only_proposed_is_told_by_its_words(desk):
    desk.has({"Jobs.md": "- [ ] Bins\n"})
    desk.propose("edit_note", path="Jobs.md", old_text="- [ ] Bins", new_text="- [ ] Post\n- [ ] Bins")
    assert "no open task with those words" in desk.refusal("complete_task", path="Jobs.md", line=1, text="Cat")
    desk.do("complete_task", path="Jobs.md", line=1, text="post")
    assert desk.text("Jobs.md") == "- [x] Post\n- [ ] Bins\n"


@pytest.mark.parametrize(("child", "kept"), [("\t- a\n", "\t- a\n"), ("\t-\n", "")])
def test_under_a_heading_of_logseq_an_item_becomes_its_child(desk, child, kept):
    desk.has({"Day.md": f"- ## Log\n{child}- ## Plan\n"})
    desk.do("append_to_note", path="Day.md", heading="Log", text="- b")
    assert desk.text("Day.md") == f"- ## Log\n{kept}\t- b\n- ## Plan\n"
