import os
from pathlib import Path

import pytest

from notes_app.core.errors import NotesError
from notes_app.notes.folder import Folder
from notes_app.search.relinking import Relinking
from tests.support.windows import is_under_wine

FOLDER = Folder(Path("no such folder"))
PATHS = ["Home/Old plan.md", "Home/index.md", "Home/pic.png", "Work/a.md", "Work/a.org", "Work/Taken.md", "top.md"]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("top.md", "[[Old plan]] ![[old plan#Costs|the plan]]", "[[New plan]] ![[New plan#Costs|the plan]]"),
        ("top.md", "| [[Old plan\\|it]] |", "| [[New plan\\|it]] |"),
        ("top.md", "[[Home/Old plan]] [[Old plan.md]]", "[[Attic/New plan]] [[New plan.md]]"),
        ("top.md", '---\nup: "[[Old plan]]"\n---', '---\nup: "[[New plan]]"\n---'),
        ("Home/index.md", '[x](Old%20plan.md#costs "Title")', '[x](../Attic/New%20plan.md#costs "Title")'),
        ("Work/a.md", "[x](<../Home/Old plan.md>)", "[x](<../Attic/New plan.md>)"),
        ("Work/a.md", "[x](/Home/Old%20plan.md)", "[x](/Attic/New%20plan.md)"),
        ("top.md", "[x]([[Old plan]])", "[x]([[New plan]])"),
        ("Work/a.org", "<file:../Home/Old plan.md>", "<file:../Attic/New plan.md>"),
        ("Work/a.md", "[x](Old%20plan.md)", "[x](New%20plan.md)"),
        ("top.md", "[plan]: ./Home/Old%20plan.md", "[plan]: ./Attic/New%20plan.md"),
        ("Work/a.org", "[[file:../Home/Old plan.md::*Costs][x]]", "[[file:../Attic/New plan.md::*Costs][x]]"),
        (
            "Home/Old plan.md",
            "![](pic.png) [i](index.md) [[index]]",
            "![](../Home/pic.png) [i](../Home/index.md) [[index]]",
        ),
    ],
)
def test_a_link_follows_in_its_own_style(path, before, after):
    assert Relinking(FOLDER, PATHS, {"Home/Old plan.md": "Attic/New plan.md"}).text_of(path, before) == after


def test_code_other_notes_and_the_web_are_left_alone():
    text = "`[[Old plan]]`\n```\n[[Old plan]]\n```\nOld plan [[Old plans]] [x](https://a.example/Old%20plan.md)"
    assert Relinking(FOLDER, PATHS, {"Home/Old plan.md": "New.md"}).text_of("top.md", text) == text


def test_a_name_that_still_leads_there_is_left_alone():
    assert (
        Relinking(FOLDER, PATHS, {"Home/Old plan.md": "Attic/Old plan.md"}).text_of("top.md", "[[Old plan]]")
        == "[[Old plan]]"
    )


def test_a_link_to_a_namesake_is_not_drawn_to_the_moved_note():
    relinking = Relinking(FOLDER, PATHS, {"Home/Old plan.md": "Taken.md"})
    assert relinking.text_of("top.md", "[[Old plan]] [[Taken]]") == "[[Taken]] [[Work/Taken]]"


def test_a_move_and_its_links_are_one_change_that_undo_takes_back_whole(desk):
    desk.has({"Plan.md": "See [b](b.md).\n", "a.md": "[[Plan]]\r\n", "b.md": "[p]: Plan.md\n", "c.md": "Plan"})
    before = desk.files()
    change = desk.do("move_note", path="Plan.md", new_path="2026/Q1/Roadmap.md")
    assert desk.files() == {
        "2026": None,
        "2026/Q1": None,
        "2026/Q1/Roadmap.md": b"See [b](../../b.md).\n",
        "a.md": b"[[Roadmap]]\r\n",
        "b.md": b"[p]: 2026/Q1/Roadmap.md\n",
        "c.md": b"Plan",
    }
    desk.app.changes.undo(change.id)
    assert desk.files() == before


def test_moves_of_notes_that_link_to_each_other_add_up(desk):
    desk.has({"a.md": "[b](b.md)", "b.md": "[a](a.md)"})
    desk.propose("move_note", path="a.md", new_path="x/")
    desk.do("move_note", path="b.md", new_path="y/c.md")
    assert desk.files() == {"x": None, "y": None, "x/a.md": b"[b](../y/c.md)", "y/c.md": b"[a](../x/a.md)"}


def test_twenty_notes_are_filed_one_change_each(desk):
    desk.has({f"n{n}.md": "x" for n in range(20)} | {"index.md": " ".join(f"[[n{n}]]" for n in range(20))})
    changes = [desk.propose("move_note", path=f"n{n}.md", new_path="Archive/") for n in range(20)]
    assert desk.app.changes.apply_all({change.id: () for change in changes}) == {}
    assert len(list((desk.folder / "Archive").iterdir())) == 20


@pytest.mark.skipif(is_under_wine(), reason="Wine ignores a rename that changes only the letter case")
def test_a_name_can_change_its_letter_case_alone(desk):
    desk.has({"plan.md": "x"})
    change = desk.do("move_note", path="plan.md", new_path="Plan.md")
    assert desk.files() == {"Plan.md": b"x"}
    desk.app.changes.undo(change.id)
    assert desk.files() == {"plan.md": b"x"}


def test_a_link_that_cannot_be_changed_is_told(desk):
    desk.has({"plan.md": "x", "page.html": '<p><a href="plan.md">the plan</a></p>'})
    assert (
        "cannot be changed, so tell the user: page.html"
        in desk.use("move_note", path="plan.md", new_path="b.md").remark
    )


def test_an_edit_that_joins_a_move_is_named_and_comes_before_the_links(desk):
    desk.has({"t.md": "x", "a.md": "[[t]]", "will.md": "[[t]]\nPrecious."})
    desk.propose("move_note", path="t.md", new_path="u.md")
    change = desk.propose("edit_note", path="will.md", old_text="Precious.", new_text="")
    assert change.doings == ["move t.md to u.md", "edit will.md"]
    assert [diff.path for diff in change.diffs] == ["t.md", "will.md", "a.md"]


def test_a_waiting_proposal_follows_its_notes_move(desk):
    desk.has({"a.md": "one\n", "Archive/old.md": "x"})
    addition = desk.propose("append_to_note", path="a.md", text="two")
    desk.next_turn("another conversation")
    desk.do("move_note", path="a.md", new_path="Archive")
    desk.app.changes.apply(addition.id)
    assert desk.text("Archive/a.md") == "one\ntwo\n"


def test_a_link_written_after_the_proposal_is_told(desk, notices):
    desk.has({"a.md": "x"})
    change = desk.propose("move_note", path="a.md", new_path="b.md")
    desk.has({"late.md": "[[a]]"})
    desk.app.changes.apply(change.id)
    assert "These still link to a.md, which is no longer there: late.md." in notices


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "Text\n\n    [[Plan]]\n"),
        ("a.md", "<pre>\n[[Plan]]\n\n[x](Plan.md)\n</pre>\n"),
        ("a.md", "Use <code>[[Plan]]</code> or ``a ` [[Plan]]`` or `two\nlines [[Plan]]`\n"),
        ("a.md", "- item\n\t```\n\t[[Plan]]\n\t```\n"),
        ("a.org", "~[[file:Plan.md]]~ and =[[Plan]]=\n: [[file:Plan.md]]\n"),
        ("a.org", "* TODO Plan :home:\nSee [[Plan]].\n"),
    ],
)
def test_what_only_looks_like_a_link_stays_beside_a_link_that_follows(desk, name, text):
    link = "\n[[file:{}.md]]\n" if name == "a.org" else "\nSee [[{}]].\n"
    desk.has({"Plan.md": "x", name: text + link.format("Plan")})
    desk.do("move_note", path="Plan.md", new_path="Goal.md")

    assert desk.text(name) == text + link.format("Goal")


def test_an_outliners_indented_list_is_not_code(desk):
    desk.has({"Plan.md": "x", "a.md": "## Day\n\t- see [[Plan]]\n"})
    desk.do("move_note", path="Plan.md", new_path="Goal.md")

    assert desk.text("a.md") == "## Day\n\t- see [[Goal]]\n"


def test_an_apostrophe_is_written_as_yaml_wants_it_and_followed_again(desk):
    desk.has({"Plan.md": "x", "a.md": "---\nup: '[[Plan]]'\n---\n"})
    desk.do("move_note", path="Plan.md", new_path="Bob's plan.md")
    assert desk.text("a.md") == "---\nup: '[[Bob''s plan]]'\n---\n"

    desk.do("move_note", path="Bob's plan.md", new_path="Goal.md")
    assert desk.text("a.md") == "---\nup: '[[Goal]]'\n---\n"


def test_a_name_that_would_break_front_matter_is_refused(desk):
    desk.has({"Plan.md": "x", "a.md": "---\nup: [[Plan]]\n---\n"})

    assert "break the front matter of a.md" in desk.refusal("move_note", path="Plan.md", new_path="@home.md")


def test_a_path_follows_a_change_of_letter_case():
    relinking = Relinking(FOLDER, ["readme.md", "a.md"], {"readme.md": "README.md"})

    assert relinking.text_of("a.md", "[x](readme.md) [y](/readme.md)") == "[x](README.md) [y](/README.md)"


def test_links_to_what_is_not_indexed_still_lead_there(desk):
    text = "![[Lease.pdf]] [a](Lease.pdf) [b](.old/a.txt) [c](scans/) [d](../outside.pdf) [e](nowhere.md)"
    desk.app.notes.exclude("*.pdf")
    desk.has({"Lease.md": text, "Lease.pdf": "x", ".old/a.txt": "x", "scans/a.pdf": "x"})
    desk.do("move_note", path="Lease.md", new_path="Flat/Contract.md")

    assert desk.text("Flat/Contract.md") == (
        "![[Lease.pdf]] [a](../Lease.pdf) [b](../.old/a.txt) [c](../scans/) [d](../../outside.pdf) [e](nowhere.md)"
    )


def test_a_link_to_an_excluded_namesake_is_not_taken_along(desk, notices):
    desk.app.notes.exclude("/Plan.md")
    desk.has({"Plan.md": "secret", "work/Plan.md": "x", "a.md": "[[Plan]] [[work/Plan]]"})
    desk.do("move_note", path="work/Plan.md", new_path="work/Goal.md")

    assert desk.text("a.md") == "[[Plan]] [[work/Goal]]"
    assert not any("still link" in notice for notice in notices)


def test_no_link_is_made_to_name_an_excluded_folder(desk):
    desk.app.notes.exclude("therapy/")
    desk.has({"therapy/Plan.md": "secret", "b.md": "x", "a.md": "[[Plan]]"})

    refusal = desk.refusal("move_note", path="b.md", new_path="Plan.md")

    assert "would have to name something excluded" in refusal
    assert "therapy" not in refusal


def test_a_link_by_an_alias_is_not_drawn_to_the_moved_note(desk):
    desk.has({"people/Robert.md": "---\naliases: [Bob]\n---\n", "b.md": "x", "a.md": "[[Bob]]"})
    desk.do("move_note", path="b.md", new_path="Bob.md")

    assert desk.text("a.md") == "[[Robert]]"


@pytest.mark.parametrize("exclusions", [[], ["private/"]])
def test_a_move_is_undone_though_a_note_that_linked_to_it_is_gone(desk, exclusions):
    desk.app.notes.set_exclusions(exclusions)
    desk.has({"Plan.md": "x", "a.md": "[[Plan]]", "b.md": "[[Plan]]"})
    change = desk.do("move_note", path="Plan.md", new_path="Goal.md")
    (desk.folder / "a.md").unlink()

    assert [each.id for each in desk.app.changes.listed(everything=True)] == [change.id]
    desk.app.changes.undo(change.id)
    assert desk.files() == {"Plan.md": b"x", "b.md": b"[[Plan]]"}


def test_a_folder_is_not_listed_again_for_each_link(desk, monkeypatch):
    desk.has({"Plan.md": "x"} | {f"n{n}.md": "[[Plan]]" for n in range(40)})
    listed = []
    monkeypatch.setattr(os, "listdir", lambda place, real=os.listdir: listed.append(place) or real(place))
    desk.do("move_note", path="Plan.md", new_path="Goal.md")

    assert desk.text("n39.md") == "[[Goal]]"
    assert len(listed) < 10


def test_orgs_plain_links_and_includes_follow(desk):
    desk.has({"a/tasks.org": "x", "b.org": 'See file:a/tasks.org.\n#+INCLUDE: "a/tasks.org"\n'})
    desk.do("move_note", path="a/tasks.org", new_path="todo.org")

    assert desk.text("b.org") == 'See file:todo.org.\n#+INCLUDE: "todo.org"\n'


@pytest.mark.parametrize("since", [{"q/Z.md": "A namesake."}, {"A.md": "x\n\n[i](q/I.md)\n[b](./B.md)", "d/B.md": "x"}])
def test_a_move_is_not_applied_once_it_would_lead_a_link_astray(desk, since):
    desk.has({"A.md": "x\n", "B.md": "x", "q/I.md": "[[A]]"})
    change = desk.propose("move_note", path="A.md", new_path="d/Z.md")
    desk.has(since)

    with pytest.raises(NotesError, match="would now lead to another file"):
        desk.app.changes.apply(change.id)


def test_a_waiting_relative_link_is_not_taken_to_another_folder(desk):
    desk.has({"A.md": "x\n", "B.md": "x", "d/B.md": "x"})
    addition = desk.propose("append_to_note", path="A.md", text="[b](B.md)")
    desk.next_turn("another conversation")
    desk.do("move_note", path="A.md", new_path="d/")

    with pytest.raises(NotesError, match="moved or deleted"):
        desk.app.changes.apply(addition.id)
