import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notes_app.notes.dates import find_day
from notes_app.notes.decoding import decode
from notes_app.notes.passages import LONGEST_CHARS, SHORTEST_CHARS, paragraphs, split_note
from notes_app.notes.readers.markdown import read_markdown
from notes_app.notes.readers.org import read_org
from notes_app.notes.readers.plain import read_csv, read_plain, read_rst
from notes_app.notes.readers.web_page import read_html

PIECES = ["\n", "\n\n", "# Title\n", "## Part two\n", "* Org\n", "```\n", "---\n", "title: x\n", "=====\n", "\x0c", " "]
PIECES += [
    "A sentence of some length. " * 9,
    "word " * 300,
    "明天讨论预算问题" * 90,
    "🌱",
    "- item\n",
    "\u2028",
    '"a,b\n',
]
documents = st.lists(st.sampled_from(PIECES) | st.text("ab #\n[]", max_size=12), max_size=40).map("".join)


@pytest.mark.parametrize("reader", [read_markdown, read_plain, read_org, read_rst, read_csv])
@given(text=documents)
def test_passages_cover_the_text_and_match_its_lines(reader, text):
    passages, lines = split_note(reader(text)), text.split("\n")
    assert "".join("".join(passage.text for passage in passages).split()) == "".join(text.split())
    for passage in passages:
        assert passage.text in "\n".join(lines[passage.first_line - 1 : passage.last_line])
        assert passage.text.count("\n") == passage.last_line - passage.first_line
        assert len(passage.text) - passage.preamble <= LONGEST_CHARS + SHORTEST_CHARS
        for part in paragraphs(passage.text, passage.first_line):
            assert part.text.strip() and part.text in "\n".join(lines[part.first_line - 1 : part.last_line])


def test_headings_in_code_are_not_headings():
    note = read_markdown("# Real\n\n```sh\n# comment #notatag [[nolink]]\n```\n\nSecond\n------\n#tag and #12\n")
    assert note.headings == [(1, 1, "Real"), (7, 2, "Second")]
    assert (note.tags, note.links) == (["tag"], [])


def test_obsidian_and_logseq_habits():
    obsidian = read_markdown("---\naliases: [Heating]\ntags: a, b c\n---\n[[Note#Part|shown]] [x](../y%20z.md#top)\n")
    assert (obsidian.aliases, obsidian.tags, obsidian.links) == (["Heating"], ["a", "b c"], ["Note", "./../y z.md"])
    logseq = read_markdown("alias:: Furnace, Stove\ntags:: [[big idea]], home\n\n- ## Plan\n\t- see #[[two words]]\n")
    assert (logseq.aliases, logseq.tags) == (["Furnace", "Stove"], ["big idea", "home", "two words"])
    assert logseq.headings == [(4, 2, "Plan")]


def test_html_text_stays_on_its_own_line():
    note = read_html("<title>T</title><script>var hidden\n</script>\n<h1>Top</h1>\n<p>a <b>bo</b>ld&#10;&amp; true</p>")
    assert (note.title, note.text.split("\n"), note.headings) == (
        "T",
        ["", "", "Top", "a bold & true"],
        [(3, 1, "Top")],
    )


SAMPLES = [
    *(
        ("Herr Müller\nwohnt in Köln", name)
        for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "utf-32")
    ),
    ("Müller", "cp1252"),
    ("Größe: 5 € – “très” élevé à l’été", "cp1252"),
    ("明日は会議です。\n予算について", "shift_jis"),
    ("予算の会議", "shift_jis"),
    ("明日は会議です。", "euc_jp"),
    ("明天讨论预算问题", "gbk"),
    ("# notes\n\n预算", "gbk"),
    ("내일 예산 회의가 있습니다", "cp949"),
    ("Завтра обсудим бюджет\nи планы", "cp1251"),
    ("бюджет", "cp1251"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("text", "encoding"), SAMPLES)
def test_encodings_and_line_ends(text, encoding, line_end):
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


def test_decomposed_accents_and_a_stray_byte():
    assert decode(unicodedata.normalize("NFD", "Müller").encode()) == "Müller"
    assert decode("Grüße aus Köln ".encode() + b"\xff").startswith("Grüße aus Köln")


@pytest.mark.parametrize(
    "written", ["2026-03-04", "2026_03_04.md", "20260304", "202603041530 x", "4.3.2026", "Mar 4th, 2026"]
)
def test_dates(written):
    assert find_day(written) == "2026-03-04"


def test_an_ambiguous_or_impossible_date_is_not_guessed():
    assert find_day("01/02/2024") == find_day("2026-13-40") == ""
