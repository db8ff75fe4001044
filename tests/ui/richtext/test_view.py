import pytest

from notes_app.ui.richtext.lines import line, link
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
