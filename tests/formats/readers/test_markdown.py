import pytest

from notes_app.formats.markdown import read_markdown
from notes_app.formats.note import Heading

WITH_CODE = "# Real\n\n```sh\n# comment #notatag [[nolink]]\n```\n\nSecond\n------\n#tag and #12\n"
WITHOUT_FENCES = WITH_CODE.replace("```", "")
OBSIDIAN = "---\naliases: [Heating]\ntags: a, b c\n---\n[[Note#Part|shown]] [x](../y%20z.md#top)\n"
LOGSEQ = "alias:: Furnace, Stove\ntags:: [[big idea]], home\n\n- ## Plan\n\t- see #[[two words]]\n"


def test_a_heading_in_code_is_not_a_heading():
    assert len(read_markdown(WITHOUT_FENCES).headings) == 3
    assert read_markdown(WITH_CODE).headings == [Heading(1, 1, "Real"), Heading(7, 2, "Second")]


def test_a_tag_in_code_is_not_a_tag():
    assert read_markdown(WITHOUT_FENCES).tags == ["notatag", "tag"]
    assert read_markdown(WITH_CODE).tags == ["tag"]


def test_a_link_in_code_is_not_a_link():
    assert read_markdown(WITHOUT_FENCES).links == ["nolink"]
    assert read_markdown(WITH_CODE).links == []


@pytest.mark.parametrize(("text", "aliases"), [(OBSIDIAN, ["Heating"]), (LOGSEQ, ["Furnace", "Stove"])])
def test_aliases_come_from_front_matter_and_properties(text, aliases):
    assert read_markdown(text).aliases == aliases


@pytest.mark.parametrize(("text", "tags"), [(OBSIDIAN, ["a", "b c"]), (LOGSEQ, ["big idea", "home", "two words"])])
def test_a_tag_may_have_several_words(text, tags):
    assert read_markdown(text).tags == tags


def test_a_link_is_its_target_alone():
    assert read_markdown(OBSIDIAN).links == ["Note", "./../y z.md"]


def test_a_heading_in_a_bullet_is_a_heading():
    assert read_markdown(LOGSEQ).headings == [Heading(line=4, level=2, text="Plan")]
