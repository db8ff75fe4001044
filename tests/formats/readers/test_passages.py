import pytest
from hypothesis import given
from hypothesis import strategies as st

from notes_app.formats.markdown import read_markdown
from notes_app.formats.org import read_org
from notes_app.formats.passages import LONGEST_CHARS, SHORTEST_CHARS, paragraphs, split_note
from notes_app.formats.plain_text import read_plain, read_rst
from tests.support.tables import with_tables

MARKUP = ["# Title\n", "## Part two\n", "* Org\n", "```\n", "---\n", "title: x\n", "=====\n", "- item\n", '"a,b\n']
SPACE = ["\n", "\n\n", "\x0c", " ", "\u2028"]
PROSE = ["A sentence of some length. " * 9, "word " * 300, "明天讨论预算问题" * 90, "🌱"]
pieces = st.sampled_from(MARKUP + SPACE + PROSE) | st.text("ab #\n[]", max_size=12)
documents = st.lists(pieces, max_size=40).map("".join)

pytestmark = pytest.mark.parametrize("reader", [read_markdown, read_plain, read_org, read_rst, with_tables])


def without_space(text):
    return "".join(text.split())


def lines_of(passage, text):
    return "\n".join(text.split("\n")[passage.first_line - 1 : passage.last_line])


@given(text=documents)
def test_passages_cover_the_text(reader, text):
    together = "".join(passage.text for passage in split_note(reader(text)))
    assert without_space(together) == without_space(text)


@given(text=documents)
def test_a_passage_stands_on_exactly_the_lines_that_it_names(reader, text):
    for passage in split_note(reader(text)):
        assert passage.text in lines_of(passage, text)
        assert passage.text.count("\n") == passage.last_line - passage.first_line


@given(text=documents)
def test_no_passage_is_too_long(reader, text):
    for passage in split_note(reader(text)):
        assert len(passage.text) - passage.preamble <= LONGEST_CHARS + SHORTEST_CHARS


@given(text=documents)
def test_a_paragraph_is_text_from_the_lines_that_it_names(reader, text):
    for passage in split_note(reader(text)):
        for part in paragraphs(passage.text, passage.first_line):
            assert part.text.strip()
            assert part.text in lines_of(part, text)
