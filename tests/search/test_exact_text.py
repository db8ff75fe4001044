"""Lines that are too long for one passage."""

import pytest

from tests.support.apps import parts, tool

SENTENCES = "".join(f"Sentence {number} ends here.  " for number in range(200))
UNBROKEN = "-".join(map(str, range(1000)))
JAPANESE = "".join(f"これは{number}番目の文です。" for number in range(200))


def found(app, text, **options):
    return tool(app, "find_text", text=text, **options).use.hits


@pytest.mark.parametrize("line", [SENTENCES, UNBROKEN, JAPANESE], ids=["sentences", "unbroken", "Japanese"])
def test_text_is_found_across_every_cut(bare_app, index_of, line):
    index_of({"a.md": f"First\n{line}\nLast"}, keywords_only=True)
    assert parts(bare_app).engine.note_space.count() > 3
    for start in range(0, len(line) - 60, 30):
        text = line[start : start + 60]
        (hit,) = found(bare_app, text, match_case=True)
        assert (hit.lines, text in hit.text) == ((2, 2), True)


def test_a_long_line_counts_once(bare_app, index_of):
    index_of({"a.md": f"{SENTENCES}\nThat ends here too."}, keywords_only=True)
    assert tool(bare_app, "find_text", text="ends here").remark == "2 lines in 1 note."


def test_the_excerpt_holds_the_match_where_folding_changes_lengths(bare_app, index_of):
    index_of({"a.md": "Große Straße. " * 400 + "Ein Reiher. " + "Große Straße. " * 400}, keywords_only=True)
    assert "Ein Reiher" in found(bare_app, "ein reiher")[0].text


def test_a_long_line_goes_with_its_note(bare_app, index_of):
    index_of({"a.md": SENTENCES}, keywords_only=True)
    count = "SELECT count(*) FROM cut_lines"
    assert parts(bare_app).engine.index.value(count) == 1
    bare_app.notes.exclude("a.md")
    assert parts(bare_app).engine.index.value(count) == 0
