"""What is made of the files that once cost the square of their size. benchmarks/growth.py measures them."""

from notes_app.formats.decoding import tidy
from notes_app.formats.html import read_html
from notes_app.formats.markdown import read_markdown
from notes_app.formats.note import MAX_TITLE_CHARS
from notes_app.formats.org import read_org
from notes_app.formats.parser import read_note
from notes_app.formats.passages import split_note
from tests.support.files import write


def test_nested_quotations_with_many_lazy_lines_are_read_to_their_end():
    note = read_markdown("> " * 19 + "quote\n" + "lazy\n" * 50 + "#last\n# After\n")
    assert (note.tags, [heading.line for heading in note.headings]) == (["last"], [53])


def test_code_in_a_long_quotation_stays_code():
    assert read_markdown("> ```\n" + "> #code\n" * 50 + "> ```\n> #prose\n").tags == ["prose"]


def test_a_link_definition_is_no_prose():
    assert read_markdown('[a]: #place\n"A title"\n\n#prose').tags == ["prose"]


def test_a_long_org_heading_is_cut_and_keeps_its_tags():
    note = read_org("* TODO " + "word " * 400 + ":garden:\nText")
    assert (len(note.headings[0].text) <= MAX_TITLE_CHARS, note.tags) == (True, ["garden"])


def test_an_org_files_own_states_are_no_part_of_a_heading():
    assert read_org("#+TODO: WAIT | GONE\n* WAIT Roof\n").headings[0].text == "Roof"


def test_a_passage_names_only_the_nearest_of_very_many_headings():
    note = read_org("".join(f"{'*' * level} Part {level}\n{'Text. ' * 10}\n" for level in range(1, 31)))
    assert split_note(note)[-1].heading == " › ".join(f"Part {level}" for level in range(21, 31))


def test_the_text_after_an_unclosed_comment_keeps_its_lines():
    assert read_html("<p>One</p>\n<!-- two\n<p>Three</p>").text == "One\n<!-- two\nThree"


def test_a_long_title_is_cut(tmp_path):
    write(tmp_path, {"a.rst": f"{'a' * 2000}\n{'=' * 2000}\n"})
    assert read_note(str(tmp_path / "a.rst")).title == "a" * MAX_TITLE_CHARS


def test_only_a_pile_of_accents_is_cut():
    assert tidy("x" + "\u0301" * 1000 + "─" * 100) == "x" + "\u0301" * 30 + "─" * 100
