"""A person or a project that the question names."""

import pytest

from notes_app.memory.memory import Description
from tests.support.apps import parts, paths, recall
from tests.support.life import ago

FILES = {
    "People/Priya Nair.md": "---\naliases: [PN]\n---\nRuns the platform team. Two children.",
    "Projects/Falcon.md": "Replace the billing system by spring.",
    "rice.md": "Rinse it twice.",
    **{f"Daily/{ago(days)}.md": f"- Walked.\n- [[Priya Nair]] asked for item {days}." for days in range(1, 9)},
}
LATEST = [f"Daily/{ago(days)}.md" for days in (1, 2, 3)]


@pytest.fixture
def people(bare_app, index_of):
    index_of(FILES)
    return bare_app


@pytest.mark.parametrize("name", ["Priya Nair", "priya nair", "Priya", "PN"])
def test_a_name_brings_its_page_and_the_latest_notes_that_link_there(people, name):
    sent = paths(recall(people, f"Write a birthday poem for {name}").hits)
    assert {"People/Priya Nair.md", *LATEST} == set(sent)


def test_a_remembered_other_name_does_too(people):
    described = Description(concerns=(("Priya Nair", "manager", "boss"),))
    parts(people).memories.add("Priya Nair is my manager.", description=described)
    assert "People/Priya Nair.md" in paths(recall(people, "Draft an email to my boss").hits)


def test_an_ordinary_word_is_no_name_and_an_excluded_page_stays_out(people):
    assert paths(recall(people, "Write a poem about falcon and rice").hits) == ["Projects/Falcon.md"]
    people.notes.exclude("People/")
    assert "People/Priya Nair.md" not in paths(recall(people, "Tell me about Priya Nair").hits)
