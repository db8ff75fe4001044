"""What a note embeds goes with it."""

import pytest

from notes_app.core.sources import Source
from tests.support.apps import aside, recall
from tests.support.commands import run_json

ID = "64f1c2aa-1111-4222-8333-0123456789ab"
INSURANCE = """---
kind: policy
---
# Insurance

## Policy
Number ZX-4471.

### Excess
200 a claim.

## Old
Lapsed. It was
too dear. ^old

- Helpline ^phone
    - 0800 123
- Post

| a | b |
|---|---|
| 1 | 2 |

^table

```
x=1
# c
```
^code
"""
SHED = f"- Roof\n- Paint it green\n  id:: {ID}\n\t- two coats\n- Door\n"


def embedded(hits):
    return [(hit.path, hit.text) for hit in hits if hit.why == ("embedded",)]


@pytest.mark.parametrize(
    ("embed", "text"),
    [
        ("![[Insurance#Policy]]", "## Policy\nNumber ZX-4471.\n\n### Excess\n200 a claim."),
        ("![[Insurance#Policy#Excess|the excess]]", "### Excess\n200 a claim."),
        ("![](Docs/Insurance.md#Excess)", "### Excess\n200 a claim."),
        ("![[Insurance#^old]]", "Lapsed. It was\ntoo dear. ^old"),
        ("![[Insurance#^phone]]", "- Helpline ^phone\n    - 0800 123"),
        ("![[Insurance#^table]]", "| a | b |\n|---|---|\n| 1 | 2 |"),
        ("![[Insurance#^code]]", "```\nx=1\n# c\n```"),
        ("![[Insurance]]", INSURANCE.split("---\n", 2)[2].rstrip()),
        (f"- see (({ID}))", f"- Paint it green\n  id:: {ID}"),
        (f"- {{{{embed (({ID}))}}}}", f"- Paint it green\n  id:: {ID}\n\t- two coats"),
        ("- {{embed [[Shed]]}}", SHED.rstrip()),
    ],
)
def test_the_part_that_is_embedded_is_read_with_the_note(desk, embed, text):
    desk.has({"Docs/Insurance.md": INSURANCE, "pages/Shed.md": SHED, "Pack.md": f"{embed}\n"})
    (hit,) = [hit for hit in desk.use("read_note", path="Pack.md").use.hits if hit.path != "Pack.md"]
    assert hit.text == text
    assert desk.text(hit.path).split("\n")[hit.lines[0] - 1 : hit.lines[1]] == text.split("\n")


@pytest.mark.parametrize(
    "line", ["[[Ferry]]", "`![[Ferry]]`", "```\n![[Ferry]]\n```", "![[Ferry#Gone]]", "![[Nothing]]", "%% ![[Ferry]] %%"]
)
def test_what_embeds_nothing_brings_nothing(desk, line):
    desk.has({"Ferry.md": "Sails 07:40.\n", "Pack.md": f"{line}\n"})
    assert not embedded(desk.use("read_note", path="Pack.md").use.hits)


def test_a_named_note_comes_with_embeds_within_embeds_and_a_circle_ends(desk):
    desk.has({"Pack.md": "![[Ferry]]\n", "Ferry.md": "Sails 07:40. ![[Quay]]\n", "Quay.md": "North. ![[Pack]]\n"})
    hits = run_json("recall", "summarise [[Pack]]")["hits"]
    assert [(hit["path"], hit.get("linked_from")) for hit in hits] == [
        ("Pack.md", None),
        ("Ferry.md", "Pack.md"),
        ("Quay.md", "Ferry.md"),
    ]


def test_an_excluded_note_is_not_embedded_nor_what_only_it_embeds(desk):
    desk.has({"Pack.md": "![[Diary]]\n", "Private/Diary.md": "Secret. ![[Quay]]\n", "Quay.md": "North.\n"})
    desk.app.notes.exclude("Private/")
    assert [hit.path for hit in recall(desk.app, "summarise [[Pack]]").hits] == ["Pack.md"]
    assert [hit.path for hit in desk.use("read_note", path="Pack.md").use.hits] == ["Pack.md"]


def test_an_excluded_note_under_a_name_that_no_scan_has_met_is_not_embedded(desk):
    desk.has({"Pack.md": "![[Moved]]\n", "Diary.md": "Secret.\n"})
    desk.app.notes.exclude("Diary.md")
    (desk.folder / "Diary.md").rename(desk.folder / "Moved.md")
    assert not embedded(desk.use("read_note", path="Pack.md").use.hits)


def test_of_two_namesakes_the_nearer_is_embedded(desk):
    desk.has({"A/Pack.md": "![[Ferry]]\n", "A/x/Ferry.md": "near\n", "B/Ferry.md": "far\n"})
    assert embedded(desk.use("read_note", path="A/Pack.md").use.hits) == [("A/x/Ferry.md", "near")]


def test_an_embed_that_does_not_fit_is_named(desk):
    desk.has({"Pack.md": "![[Long]] ![[Ferry]]\n", "Long.md": "A line of words.\n" * 40_000, "Ferry.md": "Sails.\n"})
    result = desk.use("read_note", path="Pack.md")
    assert embedded(result.use.hits) == [("Ferry.md", "Sails.")]
    assert "Ferry.md (line 1, embedded in another passage)" in result.as_text()
    assert "not sent for lack of room: Long.md." in result.remark
    assert "not sent for lack of room: Long.md." in aside(recall(desk.app, "summarise [[Pack]]"), "further")


def test_a_reference_to_a_block_is_a_link_that_can_be_followed_and_read(desk):
    desk.has({"pages/Shed.md": SHED, "journals/2026_03_04.md": f"- did (({ID}))\n"})
    assert "Backlinks: journals/2026_03_04.md" in desk.use("read_note", path="Shed").remark
    assert desk.use("read_note", path=f"(({ID}))").use.hits[0].lines == (2, 3)
    followed = desk.app.notes.follow_link(f"id:{ID}#alone", Source.note("", "journals/2026_03_04.md"))
    assert (followed.path, followed.lines) == ("pages/Shed.md", (2, 2))


def test_no_namesake_stands_in_for_an_excluded_note(desk):
    desk.has({"A/Pack.md": "![[Plan]]\n", "A/x/Plan.md": "secret\n", "B/Plan.md": "another\n"})
    desk.app.notes.exclude("A/x/")
    assert not embedded(desk.use("read_note", path="A/Pack.md").use.hits)
