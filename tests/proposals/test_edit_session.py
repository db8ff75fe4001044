"""Typing reaches the note, or is kept: beside another editor, a lock, a full disk or a drive that goes away."""

import errno
import os
import random
import shutil

import pytest

from notes_app.core.sources import Source
from notes_app.notes.writing import disk

NOTE = Source.note("", "a.md")
TEXT = "one\ntwo\nthree\nfour\nfive\n"


@pytest.fixture
def session(desk):
    desk.has({"a.md": TEXT, "other.md": "Other."})
    return desk.app.editing.begin_typing(NOTE)


def outside(desk, text):
    (desk.folder / "a.md").write_bytes(text.encode())


def everything(desk):
    return desk.app.changes.listed(everything=True)


def test_untouched_bytes_stay_and_a_spell_is_one_entry(desk):
    original = b"\xef\xbb\xbfone\r\ntwo\nCafe\xcc\x81\r\n"
    desk.has({"a.md": original})
    session = desk.app.editing.begin_typing(NOTE)
    for typed in ("t", "tw", "two!"):
        assert not session.save(f"one\n{typed}\nCafé\n").problem
    assert desk.files()["a.md"] == original.replace(b"two", b"two!")
    (entry,) = everything(desk)
    desk.app.changes.undo(entry.id)
    assert desk.files()["a.md"] == original


def test_front_matter_may_be_invalid_while_it_is_typed(desk):
    desk.has({"a.md": "---\na: b\n---\nText\n"})
    assert not desk.app.editing.begin_typing(NOTE).save("---\na: [b\n---\nText\n").problem
    assert "[b" in desk.text("a.md")


def test_an_edit_elsewhere_is_merged_and_undo_leaves_it(desk, session):
    session.save(TEXT.replace("one", "one!"))
    outside(desk, desk.text("a.md").replace("five", "FIVE"))
    saved = session.save(TEXT.replace("one", "one!!"))
    assert saved.text == desk.text("a.md") == "one!!\ntwo\nthree\nfour\nFIVE\n"
    (entry,) = everything(desk)
    desk.app.changes.undo(entry.id)
    assert desk.text("a.md") == TEXT.replace("five", "FIVE")


def test_after_a_collision_both_are_kept_whichever_is_chosen(desk, session):
    mine, theirs = TEXT.replace("two", "mine"), TEXT.replace("two", "theirs")
    outside(desk, theirs)
    assert session.save(mine).needs_choice and desk.text("a.md") == theirs
    again = desk.app.editing.begin_typing(NOTE)
    assert again.opening_text == mine and again.save(mine).needs_choice
    assert not again.keep_mine(mine).problem and desk.text("a.md") == mine
    (entry,) = everything(desk)
    desk.app.changes.undo(entry.id)
    assert again.give_up_mine(mine + "more").text == desk.text("a.md") == theirs
    assert any(change.state == "rejected" and "more" in str(change.diffs) for change in everything(desk))


@pytest.mark.parametrize("stale", [TEXT, TEXT.replace("five", "FIVE"), TEXT.replace("one", "one very")])
def test_an_editor_that_saves_an_old_copy_does_not_take_the_typing_away(desk, session, stale):
    mine = TEXT.replace("one", "one very precious")
    session.save(mine)
    outside(desk, stale)
    for typed in (mine, mine + "more"):
        saved = session.save(typed)
        assert saved.needs_choice and saved.data is None and desk.text("a.md") == stale
    assert desk.app.editing.begin_typing(NOTE).opening_text == mine + "more"
    session.adopt(session.give_up_mine(mine))
    assert not session.save(stale + "next").problem
    assert any("precious" in str(change.diffs) for change in everything(desk) if change.state == "rejected")


def test_a_proposal_that_fixes_what_was_just_typed_is_taken_in(desk, session):
    session.save(TEXT + "teh end")
    desk.app.changes.apply(desk.propose("edit_note", path="a.md", old_text="teh", new_text="the").id)
    assert session.save(TEXT + "teh end").text == TEXT + "the end"


def test_keeping_mine_keeps_their_edits_to_other_places(desk, session):
    mine = TEXT.replace("two", "mine")
    outside(desk, TEXT.replace("two", "theirs") + "six\n")
    assert session.save(mine).needs_choice
    assert session.keep_mine(mine).text == desk.text("a.md") == mine + "six\n"
    assert session.save(f"Top\n{mine}").text == desk.text("a.md") == f"Top\n{mine}six\n"


def test_typing_in_a_note_that_has_gone_waits_in_sight_as_a_new_note(desk, session):
    desk.app.notes.exclude("private/")
    (desk.folder / "a.md").unlink()
    assert session.save(TEXT + "six").problem
    (waiting,) = desk.app.changes.listed()
    desk.app.changes.apply(waiting.id)
    assert desk.text("a.md") == TEXT + "six"


@pytest.mark.parametrize("new_path", ["b.md", "Old/a.md"])
def test_typing_follows_a_note_that_another_program_renames(desk, session, new_path):
    session.save(TEXT.replace("two", "two!"))
    assert session.look_at_the_note() == NOTE
    os.renames(desk.folder / "a.md", desk.folder / new_path)
    typed = TEXT.replace("two", "two!!")
    assert not session.save(typed).problem
    assert session.look_at_the_note() == Source.note("", new_path)
    assert desk.text(new_path) == typed and "a.md" not in desk.files() and not desk.app.changes.listed()


@pytest.mark.parametrize(("make", "other"), [(shutil.copy2, "copy.md"), (os.rename, "a.md~"), (os.rename, "a.txt")])
def test_typing_never_goes_to_a_copy_or_a_backup_of_its_note(desk, session, make, other):
    make(desk.folder / "a.md", desk.folder / other)
    (desk.folder / "a.md").unlink(missing_ok=True)
    desk.has({})
    assert session.save(f"zero\n{TEXT}").needs_choice and desk.text(other) == TEXT


def test_pasted_line_ends_become_the_notes_own(desk, session):
    session.save(TEXT + "a\r\nb\r\n")
    assert desk.files()["a.md"] == f"{TEXT}a\nb\n".encode()


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), PermissionError()])
def test_typing_that_cannot_be_written_waits_and_is_written_later(desk, session, monkeypatch, error):
    def fail(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(disk, "_overwrite", fail)
        for typed in ("six", "six seven"):
            saved = session.save(TEXT + typed)
            assert saved.problem and not saved.needs_choice
        assert len(desk.app.changes.listed()) == 1 and desk.text("a.md") == TEXT
    later = desk.app.editing.begin_typing(NOTE)
    assert not later.save(later.opening_text).problem
    assert desk.text("a.md") == TEXT + "six seven" and desk.app.changes.listed() == []


def test_typing_that_waits_goes_along_when_its_note_is_renamed(desk, session, monkeypatch):
    def fail(*_):
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(disk, "_overwrite", fail)
        assert session.save(TEXT + "six").problem and session.look_at_the_note() == NOTE
    (desk.folder / "a.md").rename(desk.folder / "b.md")
    assert not session.save(TEXT + "six").problem
    assert desk.text("b.md") == TEXT + "six" and desk.app.changes.listed() == []


def test_a_drive_that_goes_away_gets_no_file_and_loses_no_key(desk, session):
    away = desk.folder.rename(desk.folder.with_name("away"))
    assert "drive" in session.save(TEXT + "six").problem
    desk.folder.mkdir()
    assert "drive" in session.save(TEXT + "six!").problem and desk.files() == {}
    desk.folder.rmdir()
    away.rename(desk.folder)
    assert not session.save(TEXT + "six!").problem and desk.text("a.md") == TEXT + "six!"


def test_a_deleted_note_comes_back_only_on_request(desk, session):
    (desk.folder / "a.md").unlink()
    assert session.save(TEXT + "six").needs_choice and "a.md" not in desk.files()
    session.keep_mine(TEXT + "six")
    assert desk.text("a.md") == TEXT + "six"


def test_a_letter_that_the_encoding_lacks_is_kept_and_asked_about(desk):
    text = "Größe, Übung und Ärger für später, während die Straße schön grün ist.\n"
    original = text.replace("\n", "\r\n").encode("cp1252")
    desk.has({"a.md": original})
    session = desk.app.editing.begin_typing(NOTE)
    assert "UTF-8" in session.save(text + "東京").problem and desk.files()["a.md"] == original
    session.keep_mine(text + "東京")
    assert desk.files()["a.md"] == (original.decode("cp1252") + "東京").encode()


@pytest.mark.parametrize("seed", range(6))
def test_two_editors_at_random_lose_no_word_and_double_none(desk, seed):
    """Each edit adds a word that is found nowhere else. A collision must leave each side's words in its version."""
    chance = random.Random(seed)
    desk.has({"a.md": "".join(f"{chance.choice(['- ', '', '## '])}line{n}\n" + "\n" * (n % 3 == 0) for n in range(12))})
    session = desk.app.editing.begin_typing(NOTE)
    mine, expected = session.opening_text, set(session.opening_text.split())
    outcomes = set()

    def edited(text, word):
        lines = text.split("\n")
        # A third of the edits lengthen the first line, where they meet.
        at = 0 if chance.random() < 0.33 else chance.randrange(len(lines))
        ways = [[f"{lines[at]} {word}"], [word, lines[at]], [lines[at], "", word]]
        lines[at : at + 1] = chance.choice(ways if at else ways[:1])
        return "\n".join(lines)

    for step in range(60):
        typed = {f"mine{step}"} if chance.random() < 0.8 else set()
        mine = edited(mine, *typed) if typed else mine
        for other in range(chance.choice([0, 1, 3])):
            outside(desk, edited(desk.text("a.md"), f"theirs{step}x{other}"))
            expected.add(f"theirs{step}x{other}")
        theirs = desk.text("a.md")
        saved = session.save(mine)
        outcomes.add("collided" if saved.needs_choice else "merged" if saved.data and typed else "saved")
        if saved.needs_choice:
            assert desk.text("a.md") == theirs and desk.app.editing.begin_typing(NOTE).opening_text == mine
            saved = session.give_up_mine(mine)
        else:
            expected |= typed
        # The editor does not take a merge in while the user is still typing.
        if saved.data is not None and (chance.random() < 0.7 or not typed <= expected):
            mine = saved.text
            session.adopt(saved)
        words = [word for word in desk.text("a.md").split() if word[-1].isdigit()]
        assert sorted(words) == sorted(word for word in expected if word[-1].isdigit())
    assert {"collided", "merged"} <= outcomes


@pytest.mark.parametrize("seed", range(4))
def test_an_editor_that_saves_old_copies_at_random_never_takes_a_typed_word_unasked(desk, session, seed):
    chance = random.Random(seed)
    mine, copies, asked = TEXT, [TEXT], 0
    for step in range(40):
        lines = mine.split("\n")
        lines[chance.randrange(len(lines))] += f" mine{step}"
        mine = "\n".join(lines)
        if chance.random() < 0.3:
            outside(desk, chance.choice(copies) + chance.choice(["", f"\ntheirs{step}\n"]))
        saved = session.save(mine)
        if saved.needs_choice:
            asked += 1
            saved = session.keep_mine(mine)
        if saved.data is not None:
            mine = saved.text
            session.adopt(saved)
        copies.append(desk.text("a.md"))
        assert {f"mine{earlier}" for earlier in range(step + 1)} <= set(desk.text("a.md").split())
    assert asked
