"""An exclusion follows its note, and not only its path."""

import json
import shutil

import pytest

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS
from tests.support.apps import parts
from tests.support.claude_server import Reply, call, text
from tests.support.commands import run, run_json
from tests.support.files import files_holding, write

DIARY = "# Diary\n\nI told nobody about the zanzibar money.\n\nThe doctor wants to see me again in May.\n"
OPEN = {"Shopping.md": "- Beans\n"}


def listed(desk):
    """The files that Claude can come upon, once a scan has run."""
    desk.has({})
    return sorted(file.label for file in parts(desk.app).engine.catalog().files(NO_FILTERS))


@pytest.fixture
def diary(desk):
    desk.has(OPEN | {"Diary.md": DIARY})
    desk.app.notes.exclude("Diary.md")
    return desk.folder / "Diary.md"


def rename(old, new):
    old.rename(new)


def rename_and_edit(old, new):
    old.rename(new)
    new.write_text("A new start.\n\nThe doctor wants to see me.\n")


def copy_edit_and_delete(old, new):
    new.write_text(DIARY.replace("May", "June") + "\nAnd one more thing.\n")
    old.unlink()


@pytest.mark.parametrize("move", [rename, rename_and_edit, copy_edit_and_delete])
def test_it_follows_a_move(desk, diary, move, notices, home):
    (desk.folder / "2026").mkdir()
    move(diary, desk.folder / "2026" / "Journal.md")

    assert listed(desk) == ["Shopping.md"]
    assert any("stays excluded: 2026/Journal.md" in notice for notice in notices)
    assert files_holding(home, "doctor") == []


def test_it_follows_a_note_that_no_scan_has_met(desk, diary):
    diary.rename(desk.folder / "Journal.md")

    assert "excluded" in desk.refusal("read_note", path="Journal.md")


def test_it_follows_while_the_app_is_closed_and_the_index_is_lost(desk, diary, home):
    desk.app.close()
    shutil.rmtree(home / "index")
    diary.rename(desk.folder / "Journal.md")

    assert [note["path"] for note in run_json("list")["notes"]] == ["Shopping.md"]


def test_it_follows_a_copy_whose_original_goes_only_later(desk, diary):
    desk.has({"Journal.md": DIARY})
    diary.unlink()

    assert listed(desk) == ["Shopping.md"]


def test_it_follows_into_another_notes_folder(desk, diary, tmp_path):
    work = write(tmp_path / "work", {"plan.md": "Ship it."})
    desk.app.folders.add(work)
    diary.rename(work / "Journal.md")

    assert listed(desk) == ["Shopping.md", "work://plan.md"]


def test_a_renamed_folder_stays_excluded_for_notes_to_come(desk):
    desk.has(OPEN | {"Health/2026/blood.md": DIARY})
    desk.app.notes.exclude("Health/")
    (desk.folder / "Health").rename(desk.folder / "Medical")
    desk.has({})
    desk.has({"Medical/new.md": "Later."})

    assert listed(desk) == ["Shopping.md"]


def test_a_new_note_is_not_taken_for_a_deleted_one(desk):
    template = "# Mood\n\nWhat went well today?\n\nWhat will I do tomorrow?\n"
    desk.has(OPEN | {f"diary/{day}.md": f"{template}{day} was fine." for day in ("Monday", "Tuesday", "Friday")})
    desk.app.notes.exclude("diary/")
    (desk.folder / "diary/Monday.md").unlink()
    write(desk.folder, {"Review.md": template, "Empty.md": ""})

    assert listed(desk) == ["Empty.md", "Review.md", "Shopping.md"]


def test_it_covers_the_conflict_copies_of_every_sync_client_and_no_other_note(desk, diary):
    copies = [
        "Diary (Ana's conflicted copy 2026-12-01).md",
        "Diary (conflicted copy 2026-12-01 101500).md",
        "Diary (Conflicted copy Laptop 202612011015).md",
        "Diary (In Konflikt stehende Kopie von Ana 2026-12-01).md",
        "Diary.sync-conflict-20261201-101500-ABCDEFG.md",
        "Diary_conflict-20261201-101500.md",
        "Diary.md.conflict1",
        "Diary 2.md",
        "Diary (1).md",
        "Diary-DESKTOP-4F2K9.md",
        "Diary-Anas MacBook Air.md",
    ]
    others = ["Diary of a nobody.md", "Diary 2027.md", "Shopping 2.md", "Shopping (conflicted copy).md"]
    write(desk.folder, {name: f"All new, in {name}" for name in copies + others} | {"Diary-study.md": DIARY + "More."})

    assert listed(desk) == sorted([*others, "Shopping.md"])


def test_what_the_user_lifts_stays_lifted_through_a_rebuild(desk, diary):
    write(desk.folder, {"Diary 2.md": "Another book."})
    listed(desk)
    desk.app.notes.lift_exclusion("Diary 2.md")
    listed(desk)
    diary.rename(desk.folder / "Journal.md")
    listed(desk)
    desk.app.notes.lift_exclusion("Journal.md")
    desk.app.index(rebuild=True, keywords_only=True)

    assert listed(desk) == ["Diary 2.md", "Journal.md", "Shopping.md"]


@pytest.mark.parametrize("is_indexed_first", [True, False])
def test_pictures_that_only_excluded_notes_embed_go_and_come_back_with_them(desk, notices, is_indexed_first):
    files = {
        "Diary.md": "![[scan.png]] ![](files/blood%20test.pdf) ![[logo.png]]",
        "Home.md": "![[logo.png]]",
        **{f"files/{name}": name for name in ("scan.png", "blood test.pdf", "logo.png", "loose.png")},
    }
    desk.has(files) if is_indexed_first else write(desk.folder, files)
    desk.app.notes.exclude("Diary.md")

    assert any("files/blood test.pdf" in notice and "files/scan.png" in notice for notice in notices)
    assert listed(desk) == ["Home.md", "files/logo.png", "files/loose.png"]
    desk.app.notes.lift_exclusion("Diary.md")
    assert listed(desk) == sorted(files)
    assert desk.app.settings.read().exclusions == []


def test_the_user_is_told_later_what_an_unwatched_process_excluded(desk, diary):
    diary.rename(desk.folder / "Journal.md")
    with NotesApp(may_own_chroma=False, unattended=True) as server:
        server.refresh()

    assert "stays excluded: Journal.md" in run("status").stderr


@pytest.mark.parametrize("pattern", ["/Health", "Health/2026/", "main://Health/", "/H*/**/*.md"])
def test_it_holds_when_the_folder_above_is_chosen(desk, tmp_path, pattern):
    vault = write(tmp_path / "Documents" / "Vault [1]", OPEN | {"Health/2026/blood.md": DIARY})
    desk.app.folders.choose_folder(vault)
    desk.app.notes.exclude(pattern)
    desk.app.folders.choose_folder(vault.parent)
    assert listed(desk) == ["Vault [1]/Shopping.md"]

    for _ in range(3):
        desk.app.folders.choose_folder(vault)
        desk.app.folders.choose_folder(vault.parent)
    assert len(desk.app.settings.read().exclusions) <= 3


@pytest.mark.parametrize("pattern", ["/Vault/Health", "V*/Health/*.md", "/Vault/**/blood.md"])
def test_it_holds_when_a_folder_inside_is_chosen(desk, pattern):
    desk.has({"Vault/Shopping.md": "x", "Vault/Health/blood.md": DIARY})
    desk.app.notes.exclude(pattern)
    desk.app.folders.choose_folder(desk.folder / "Vault")

    assert listed(desk) == ["Shopping.md"]


def test_an_excluded_folder_cannot_become_the_notes_folder_unnoticed(desk):
    desk.has({"Health/blood.md": DIARY})
    desk.app.notes.exclude("Health/")

    with pytest.raises(NotesError, match="lift that exclusion first"):
        desk.app.folders.choose_folder(desk.folder / "Health")


@pytest.mark.parametrize("vault", ["", "Vault/"])
@pytest.mark.parametrize("answer", ["yes", "no"])
def test_what_obsidian_excludes_waits_for_one_answer(desk, notices, vault, answer):
    filters = json.dumps({"userIgnoreFilters": ["Archive/", "/\\.draft\\./", "/(broken/"]})
    notes = {vault + name: "Words." for name in ("Archive/old.md", "Shopping.md", "a.draft.md")}
    write(desk.folder, notes | {f"{vault}.obsidian/app.json": filters})

    assert listed(desk) == listed(desk) == [f"{vault}Shopping.md"]
    assert sum("Obsidian lists" in notice for notice in notices) == 1
    run("exclude", "--obsidian", answer)

    assert listed(desk) == ([f"{vault}Shopping.md"] if answer == "yes" else sorted(notes))
    assert desk.app.notes.obsidian_questions() == {}


@pytest.mark.parametrize("order", ["all at once", "a scan after each step", "excluded last"])
def test_replies_are_withheld_though_another_note_takes_the_path(desk, claude, order):
    desk.has(OPEN | {"Inbox.md": DIARY, "private/other.md": "x"})
    claude.will([call("read_note", path="Inbox.md")], [text("The zanzibar money.")])
    turn = desk.app.ask("What is in @Inbox.md")
    steps = [
        lambda: desk.app.notes.exclude("private/"),
        lambda: (desk.folder / "Inbox.md").rename(desk.folder / "private/old.md"),
        lambda: write(desk.folder, {"Inbox.md": "Buy quinoa."}),
    ]
    for step in steps[1:] + steps[:1] if order == "excluded last" else steps:
        step()
        if order != "all at once":
            desk.has({})
    desk.has({})
    desk.app.ask("And what is in @Inbox.md now?", turn.conversation)

    assert "quinoa" in claude.last_sent()
    assert "zanzibar" not in claude.last_sent()
    assert "old.md" not in claude.last_sent()


@pytest.mark.parametrize("answer", ["You have a folder Therapy.", "You often use the tag sobriety."])
@pytest.mark.parametrize("stop", ["end_turn", "max_tokens"])
def test_a_reply_that_repeats_a_name_from_the_overview_is_withheld_with_it(desk, claude, answer, stop):
    desk.has(OPEN | {f"Therapy/{number}.md": "#sobriety" for number in range(3)})
    claude.will([text("Hello there.")], Reply([text(answer)], stop=stop))
    turn = desk.app.ask("Hi")
    desk.app.ask("Hi again", turn.conversation)

    desk.app.notes.exclude("Therapy/")
    desk.app.ask("Thanks", turn.conversation)

    assert "Hello there." in claude.last_sent()
    assert answer not in claude.last_sent()


def test_it_follows_a_note_that_is_archived_and_started_afresh(desk, diary):
    diary.rename(desk.folder / "Last year.md")
    diary.write_text("A new year.")

    assert listed(desk) == ["Shopping.md"]


def test_it_covers_a_copy_of_an_excluded_folder(desk):
    desk.has(OPEN | {"Health/blood.md": DIARY, "Health 3/blood.md": "A course on haematology."})
    desk.app.notes.exclude("Health")
    write(desk.folder, {"Health (conflicted copy 2026-01-02)/new.md": "All new.", "Health 2/blood.md": DIARY})

    assert listed(desk) == ["Health 3/blood.md", "Shopping.md"]


def test_notes_that_were_there_before_are_no_copies_by_their_name_alone(desk):
    others = ["Chapter (conflict resolution).md", "Chapter 2.md", "Chapter-ALPHA.md"]
    desk.has({name: f"Other words, in {name}" for name in others} | {"Chapter.md": DIARY, "Chapter 3.md": DIARY})
    desk.app.notes.exclude("Chapter.md")

    assert listed(desk) == others


def test_the_next_note_from_a_deleted_notes_template_is_not_taken_for_it(desk):
    template = "# Mood\n\nWhat went well today?\n\nWhat will I do tomorrow?\n"
    desk.has(OPEN | {"Monday.md": f"{template}It was a bad day."})
    desk.app.notes.exclude("Monday.md")
    (desk.folder / "Monday.md").unlink()
    desk.has({})
    write(desk.folder, {"Tuesday.md": template})

    assert listed(desk) == ["Shopping.md", "Tuesday.md"]


def test_the_pictures_of_a_canvas_and_of_org_attachments_go_too(desk):
    nodes = [{"id": "1", "type": "file", "file": "files/a.png"}, {"id": "2", "type": "text", "text": "![[b.png]]"}]
    notes = {"private/C.canvas": json.dumps({"nodes": nodes}), "private/o.org": "[[attachment:c.png]]"}
    desk.has(OPEN | notes | {f"files/{name}.png": name for name in "abc"})
    desk.app.notes.exclude("private/")

    assert listed(desk) == ["Shopping.md"]


def test_it_follows_an_edited_note_that_has_several_conflict_copies(desk, diary):
    desk.has({f"Diary {number}.md": DIARY for number in (2, 3)})
    write(desk.folder, {"Journal.md": f"{DIARY}One more thing."})
    diary.unlink()

    assert listed(desk) == ["Shopping.md"]
