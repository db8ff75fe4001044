import pytest

NOTES = {
    "Kitchen.md": "# Kitchen\n\nOak. #home\n",
    "Home/Kitchen budget.md": "Sums. #money\n",
    "Home/Toolkit.md": "Hammers.\n",
    "Old kitchen.md": "---\naliases: [Scullery]\n---\nGone.\n",
    "Café.md": "Coffee.\n",
    "2026-03-14.md": "".join(f"## Part {number}\n\n{'We measured the wall. ' * 30}\n\n" for number in range(6)),
}


@pytest.fixture
def found(desk):
    desk.has(NOTES)
    return lambda typed: [hit.path for hit in desk.app.searches.find(typed).notes]


def test_names_rank_by_how_they_match_from_the_first_letter(found):
    assert set(found("k")[:2]) == {"Kitchen.md", "Home/Kitchen budget.md"}
    assert found("kit")[2:] == ["Old kitchen.md", "Home/Toolkit.md"]
    assert found("kitchen")[0] == "Kitchen.md"


def test_aliases_accents_word_order_and_typing_errors(found):
    firsts = [found(typed)[0] for typed in ("scul", "cafe", "budget kit", "kitchn budgte", "tolkit")]
    assert firsts == [
        "Old kitchen.md",
        "Café.md",
        "Home/Kitchen budget.md",
        "Home/Kitchen budget.md",
        "Home/Toolkit.md",
    ]


def test_a_note_has_one_row_however_many_passages_match(found):
    assert found("measured") == ["2026-03-14.md"]


def test_tags_folders_and_periods_filter(found):
    assert found("kit #money") == found("kit #Mon") == ["Home/Kitchen budget.md"]
    assert set(found("in:home")) == {"Home/Kitchen budget.md", "Home/Toolkit.md"}
    assert found("March 2026") == ["2026-03-14.md"]


def test_the_names_follow_new_and_excluded_notes(desk, found):
    assert found("zebra") == []
    desk.has({"Zebra.md": "Stripes."})
    assert found("ze") == ["Zebra.md"]
    desk.app.notes.exclude("Zebra.md")
    assert found("ze") == []
