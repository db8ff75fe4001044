import pytest
from markdown_it import MarkdownIt

from notes_app.memory.memory import memories_markdown


def blocks_of(memory):
    return [token.type for token in MarkdownIt().parse(memories_markdown([memory]))]


@pytest.mark.parametrize("detail", ["topic", "agent", "project"])
@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_a_line_break_in_a_detail_makes_no_heading(bare_app, detail, line_end):
    plain = bare_app.remember("I like tea.")
    broken = bare_app.remember("I own a kayak.", **{detail: f"one{line_end}# two"})
    assert "one # two" in memories_markdown([broken])
    assert blocks_of(broken) == blocks_of(plain)


@pytest.mark.parametrize("text", ["# I own a kayak.", "> I own a kayak.", "``` I own a kayak.", "I own\n# a kayak."])
def test_a_memorys_text_stays_one_item(bare_app, text):
    assert blocks_of(bare_app.remember(text)) == blocks_of(bare_app.remember("I like tea."))
