"""A renamed heading, or a renamed page of Logseq, takes its references along."""

import pytest

ROOF = "# Roof\n\n## Costs\n\nSlates, 900. ^sum\n\n## Plan\n"
LOGSEQ = {"logseq/config.edn": "{:file/name-format :triple-lowbar}"}


@pytest.mark.parametrize(
    ("link", "renamed"),
    [
        ("![[Roof#Costs]]", "![[Roof#Prices (net)]]"),
        ("[[House/Roof#costs|what it takes]]", "[[House/Roof#Prices (net)|what it takes]]"),
        ("[[Roof#Roof#Costs]]", "[[Roof#Roof#Prices (net)]]"),
        ("| [[Roof#Costs\\|x]] |", "| [[Roof#Prices (net)\\|x]] |"),
        ("[x](House/Roof.md#Costs)", "[x](House/Roof.md#Prices%20%28net%29)"),
        ("[x](House/Roof.md#costs)", "[x](House/Roof.md#prices-net)"),
        ("[x](<House/Roof.md#Costs>)", "[x](<House/Roof.md#Prices (net)>)"),
        ("[[Roof#Plan]] [[Shed#Costs]] [[#Costs]] `[[Roof#Costs]]` [x](https://a.example/Roof#Costs)", None),
    ],
)
def test_links_follow_a_renamed_heading(desk, link, renamed):
    desk.has({"House/Roof.md": ROOF, "Shed.md": "## Costs\n", "Budget.md": f"{link}\n"})
    before = desk.files()
    change = desk.do("edit_note", path="House/Roof.md", old_text="## Costs", new_text="## Prices (net)")
    assert desk.text("Budget.md") == f"{renamed or link}\n"
    assert change.summary == "edit House/Roof.md"
    desk.app.changes.undo(change.id)
    assert desk.files() == before


def test_links_within_the_note_follow_and_signs_that_end_a_link_are_left_out(desk):
    desk.has({"Roof.md": ROOF + "See [[#Costs]] and [it](#costs).\n"})
    desk.do("edit_note", path="Roof.md", old_text="## Costs\n\nSlates, 900.", new_text="## Q1: a|b\n\nTiles, 800.")
    assert desk.text("Roof.md").endswith("See [[#Q1 a b]] and [it](#q1-ab).\n")


def test_of_two_headings_with_one_name_only_the_one_that_is_meant_counts(desk):
    desk.has({"Roof.md": "# 2025\n## Costs\n# 2026\n## Costs\nx\n", "a.md": "[[Roof#Costs]] [[Roof#2026#Costs]]"})
    desk.do("edit_note", path="Roof.md", old_text="Costs\nx", new_text="Prices\nx")
    assert desk.text("a.md") == "[[Roof#Costs]] [[Roof#2026#Prices]]"


def test_sections_that_change_places_keep_their_links(desk):
    desk.has({"Roof.md": "## A\n## B\n## C\n", "a.md": "[[Roof#A]] [[Roof#C]]"})
    desk.do("edit_note", path="Roof.md", old_text="## A\n## B\n## C", new_text="## C\n## B\n## A")
    assert desk.text("a.md") == "[[Roof#A]] [[Roof#C]]"


@pytest.mark.parametrize(
    ("link", "old_text", "new_text"),
    [
        ("[[Roof#Costs]]", "## Costs\n\n", ""),
        ("![[Roof#^sum]]", " ^sum", ""),
        ("[[Roof#Costs]]", "## Costs", "## Roof"),
        ("[[Roof#Costs]]", "## Costs\n\nSlates, 900. ^sum", "## Whom to invite\n\nAnna"),
    ],
)
def test_the_notes_are_named_whose_links_an_edit_breaks(desk, link, old_text, new_text):
    desk.has({"Roof.md": ROOF, "Budget.md": link, "Other.md": "[[Roof#Plan]] [[Roof#Never there]]"})
    result = desk.use("edit_note", path="Roof.md", old_text=old_text, new_text=new_text)
    assert result.remark.endswith("would lead nowhere, so tell the user: Budget.md.")


def test_a_heading_renamed_back_leaves_nothing_waiting(desk):
    desk.has({"Roof.md": ROOF, "Budget.md": "[[Roof#Costs]]"})
    desk.propose("edit_note", path="Roof.md", old_text="## Costs", new_text="## Prices")
    desk.next_turn()
    desk.use("edit_note", path="Roof.md", old_text="## Prices", new_text="## Costs")
    assert desk.app.changes.listed() == []


def test_orgs_links_follow_a_heading(desk):
    desk.has({"roof.org": "* Costs [0/2]\n[[*Costs][above]]\n", "a.org": "[[file:roof.org::*Costs][x]]\n"})
    desk.do("edit_note", path="roof.org", old_text="* Costs ", new_text="* Prices ")
    assert (
        desk.text("roof.org") + desk.text("a.org")
        == "* Prices [0/2]\n[[*Prices][above]]\n[[file:roof.org::*Prices][x]]\n"
    )


SPRING = (
    "tags:: Garden, Gardening\n\n- dig #garden, #[[Garden]] and [[Garden]] #Garden.\n"
    "  tags:: [[Pond]], Garden\n- `#Garden` #Gardener https://a.example/#Garden\n"
)


@pytest.mark.parametrize(("name", "tag"), [("Allotment", "Allotment"), ("Two words", "[[Two words]]")])
def test_tags_and_properties_follow_a_page_of_logseq(desk, name, tag):
    desk.has(LOGSEQ | {"pages/Garden.md": "title:: Garden\n\n- beds\n", "pages/Spring.md": SPRING})
    desk.has({"journals/2026_03_04.md": "- #Garden\n"})
    desk.do("move_note", path="pages/Garden.md", new_path=f"pages/{name}.md")
    assert desk.text("pages/Spring.md") == (
        f"tags:: {name}, Gardening\n\n- dig #{tag}, #[[{name}]] and [[{name}]] #{tag}.\n"
        f"  tags:: [[Pond]], {name}\n- `#Garden` #Gardener https://a.example/#Garden\n"
    )
    assert desk.text("journals/2026_03_04.md") == f"- #{tag}\n"
    assert desk.text(f"pages/{name}.md").startswith(f"title:: {name}\n")


@pytest.mark.parametrize(
    ("old", "new", "text", "renamed"),
    [
        ("Home___Shed", "Home___Workshop", "[[Home/Shed]] #Home/Shed", "[[Home/Workshop]] #Home/Workshop"),
        ("Shed", "Home___Shed", "[[Shed]]", "[[Home/Shed]]"),
        ("Home___Shed", "old/Home___Shed", "[[Home/Shed]]", "[[Home/Shed]]"),
        ("Why%3F", "How%3F", "[[Why?]]", "[[How?]]"),
    ],
)
def test_logseqs_links_spell_a_pages_name_and_not_its_files(desk, old, new, text, renamed):
    desk.has(LOGSEQ | {f"pages/{old}.md": "- tools\n", "pages/Spring.md": f"- {text}\n"})
    desk.do("move_note", path=f"pages/{old}.md", new_path=f"pages/{new}.md")
    assert desk.text("pages/Spring.md") == f"- {renamed}\n"


def test_elsewhere_a_tag_is_no_reference(desk):
    desk.has({"Garden.md": "beds\n", "Spring.md": "#Garden [[Garden]]\n"})
    desk.do("move_note", path="Garden.md", new_path="Allotment.md")
    assert desk.text("Spring.md") == "#Garden [[Allotment]]\n"


@pytest.mark.parametrize("name", ["C# basics.md", "a [1].md", "x^2.md"])
def test_a_name_that_no_link_can_reach_is_refused_unless_the_note_has_it_already(desk, name):
    desk.has({"a.md": "x", f"Old/{name}": "x"})
    assert "No link could lead" in desk.refusal("create_note", path=name, text="x")
    assert "No link could lead" in desk.refusal("move_note", path="a.md", new_path=name)
    desk.do("move_note", path=f"Old/{name}", new_path="New/")
    assert desk.text(f"New/{name}") == "x"


def test_a_canvas_that_shows_a_renamed_heading_is_named(desk):
    card = '{"nodes": [{"type": "file", "file": "Roof.md", "subpath": "#%s"}]}'
    desk.has({"Roof.md": ROOF, "a.canvas": card % "Costs", "b.canvas": card % "Plan"})
    result = desk.use("edit_note", path="Roof.md", old_text="## Costs", new_text="## Prices")
    assert result.remark.endswith("so tell the user: a.canvas.")


def test_links_to_a_moved_journal_keep_to_its_title(desk):
    desk.has(LOGSEQ | {"journals/2026_03_03.md": "- x\n", "pages/a.md": "- [[Mar 3rd, 2026]]\n"})
    desk.do("move_note", path="journals/2026_03_03.md", new_path="journals/2026_03_04.md")
    assert desk.text("pages/a.md") == "- [[Mar 4th, 2026]]\n"


def test_a_move_that_rewords_a_heading_names_the_notes_that_link_to_that_heading(desk):
    desk.has({"Anna.md": "x\n", "Roof.md": "## With [[Anna]]\n", "a.md": "![[Roof#With Anna]]\n", "b.md": "[[Roof]]\n"})
    assert desk.use("move_note", path="Anna.md", new_path="Berta.md").remark.endswith("so tell the user: a.md.")
