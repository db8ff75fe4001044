import pytest
from hypothesis import given
from hypothesis import strategies as st

from notes_app.ui.richtext.lines import Room, line, link
from notes_app.ui.richtext.markdown import render
from notes_app.ui.richtext.view import RichText


@pytest.fixture
def followed():
    return []


@pytest.fixture
def view(bare, followed):
    view = RichText(bare.root, bare.theme, followed.append)
    view.pack(fill="both", expand=True)
    return view


def test_a_link_in_a_line_that_stays_still_works(bare, view, followed):
    for name in ("one", "two"):
        view.show([line(link(name, name)), line(link("stays", "stays")), line(name)])
    for words in ("stays", "two"):
        bare.click(words, view, which=0)
    assert followed == ["stays", "two"]


def test_links_are_reachable_by_keyboard(bare, view, followed):
    view.show([line("🌱 ", link("one", "a"), " ", link("two", "b"))])
    for key in ("Right", "Right", "Return", "Left", "Return"):
        bare.press(view.text, key)
    assert followed == ["b", "a"]


INLINE = ["*", "**", "_", "~~", "`", "[", "![", "]", "](", ")", "<", ">", "\\", "http://a", "&#0;", "&#10;"]
BLOCKS = ["```", "```c\n", "\n", "\n\n", "> ", "- ", "1. ", "# ", "[ ] ", "|", "|-|\n"]
CHARACTERS = [" ", "\t", "\r", "\0", "\ud800", "🌱"]
PIECES = st.sampled_from(INLINE + BLOCKS + CHARACTERS)
REPLIES = st.lists(st.tuples(PIECES, st.sampled_from([1, 1, 1, 2, 3, 700])), max_size=14)


def test_any_reply_is_drawn_with_a_row_for_each_line(bare):
    view = RichText(bare.root, bare.theme)
    room = Room(width=400, text_size=11, measure=bare.theme.fonts["bold"].measure)

    @given(REPLIES, st.booleans())
    def draw(pieces, unfinished):
        lines = render("".join(piece * times for piece, times in pieces), room, unfinished=unfinished)
        view.show(lines)
        assert view.text.index("end-1c") == f"{len(lines) + 1}.0"

    draw()
