import pytest

from notes_app.core.errors import NotesError
from notes_app.notes.writing.edits import appended, replaced

SHOPPING = "# Shopping\n\n## 🥛 Dairy\n\n- milk\n\n### Cheese\n\n- brie\n\n## Tools\n\n- saw\n"


@pytest.mark.parametrize(
    ("path", "text", "addition", "expected"),
    [
        ("a.md", "# A\n\n- one\n", "- two\n", "# A\n\n- one\n- two\n"),
        ("a.md", "- one", "- two\n", "- one\n- two"),
        ("a.md", "- one\n\n\n", "\n- two", "- one\n- two\n\n\n"),
        ("a.md", "# A\n\nFirst.\n", "Second.", "# A\n\nFirst.\n\nSecond.\n"),
        ("a.md", "# A\n\n|a|\n|-|\n", "|b|", "# A\n\n|a|\n|-|\n|b|\n"),
        ("a.md", "# A\n- [ ] \n", "- [ ] one", "# A\n- [ ] one\n"),
        ("a.md", "- one[^1]\n\n---\n\n[^1]: x\n", "- two", "- one[^1]\n- two\n\n---\n\n[^1]: x\n"),
        ("a.md", "- one\n\n%% kanban\n{}\n%%\n", "- two", "- one\n- two\n\n%% kanban\n{}\n%%\n"),
        ("a.md", "---\na: b\n---\n", "Text.", "---\na: b\n---\nText.\n"),
        ("a.md", "# A\n\n> - a\n", "> - b", "# A\n\n> - a\n> - b\n"),
        ("a.md", "---\n\ntags: [a]\n\n---\n", "Text.", "---\n\ntags: [a]\n\n---\n\nText.\n"),
        ("a.md", "+++\na = 1\n\n+++\n", "- one", "+++\na = 1\n\n+++\n\n- one\n"),
        ("a.md", "%%\nold\n%%\n- one %% a\nb\n%%\n", "- two", "%%\nold\n%%\n- one %% a\nb\n%%\n- two\n"),
        ("a.md", "- one\n\n%% kanban\n```\n{}\n```\n%%", "- two", "- one\n- two\n\n%% kanban\n```\n{}\n```\n%%"),
        ("a.md", "- one\n", "Text.", "- one\n\nText.\n"),
        ("a.txt", "one\n\ntwo\n", "three", "one\n\ntwo\nthree\n"),
        ("a.md", "", "First.", "First.\n"),
    ],
)
def test_an_addition_follows_on_as_the_note_is_written(path, text, addition, expected):
    assert appended(path, text, addition) == expected


def test_text_under_a_heading_goes_before_its_subheadings():
    assert appended("a.md", SHOPPING, "- eggs", "dairy") == SHOPPING.replace("- milk\n", "- milk\n- eggs\n")


def test_a_subheading_goes_after_those_that_are_there():
    assert appended("a.md", SHOPPING, "### Cream", "Dairy") == SHOPPING.replace("- brie\n", "- brie\n\n### Cream\n")


def test_a_heading_in_code_ends_no_section():
    text = "# A\n```\n# comment\n```\n# B\n"
    assert appended("a.md", text, "x", "A") == "# A\n```\n# comment\n```\nx\n# B\n"


def test_org_has_its_own_headings():
    assert appended("a.org", "* Inbox\n** TODO a\n* Done\n", "** TODO b", "Inbox") == (
        "* Inbox\n** TODO a\n** TODO b\n* Done\n"
    )


def test_a_missing_heading_is_told_with_those_that_are_there():
    with pytest.raises(NotesError, match=r"no heading “Fruit”.*Cheese; Tools"):
        appended("a.md", SHOPPING, "- figs", "Fruit")


@pytest.mark.parametrize(
    ("old", "said"), [("fig", "does not hold"), ("aa", "twice or more, first at lines 2 and 2"), ("", "is empty")]
)
def test_text_to_replace_must_stand_once(old, said):
    with pytest.raises(NotesError, match=said):
        replaced("a.md", "b\naaa\n", old, "x")


def test_the_nearest_line_shows_a_sign_that_is_easily_missed():
    with pytest.raises(NotesError, match=r"Line 2 .*'Pay 5\\xa0euro'"):
        replaced("a.md", "Other\nPay 5\xa0euro\n", "Pay 5 euro", "x")


@pytest.mark.parametrize(("path", "text"), [("a.md", "```\ncode\n\n---\n"), ("a.org", "#+begin_src sh\nls\n")])
def test_nothing_is_added_to_code_that_was_never_closed(path, text):
    with pytest.raises(NotesError, match="land in a code block"):
        appended(path, text, "Text.")


@pytest.mark.parametrize(
    ("text", "old", "new", "block"),
    [
        ("one\n\ntwo\n", "one", "```\none", "a code block"),
        ("```sh\nls\n```\n", "```sh\n", "", "a code block"),
        ("---\na: b\n---\nc: d\n\n---\n", "b\n---", "b", "the front matter"),
        ("one\n\ntwo\n\n%%\nx\n%%\n", "one", "one %%", "a %% comment"),
    ],
)
def test_an_edit_may_not_draw_the_rest_of_the_note_into_a_block(text, old, new, block):
    with pytest.raises(NotesError, match=f"become part of {block}"):
        replaced("a.md", text, old, new)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("ls\n\ntwo\n", "ls", "```\nls\n```"),
        ("```\nls\n\ntwo\n", "ls", "ls\n```"),
        ("```\nls\npwd\n```\n", "ls", "cd\nls"),
    ],
)
def test_an_edit_may_make_mend_or_change_code(text, old, new):
    assert replaced("a.md", text, old, new) == text.replace(old, new)
