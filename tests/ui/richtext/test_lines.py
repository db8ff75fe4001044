import pytest

from notes_app.ui.richtext.lines import MAX_LINE_CHARS, Run, split_into_lines


def rows_of(text):
    return ["".join(run.text for run in line.runs) for line in split_into_lines([Run(text)], ())]


def test_a_long_paragraph_is_cut_between_words():
    paragraph = "considerable lengths " * 500
    rows = rows_of(paragraph)
    assert len(rows) == 4 and "".join(rows) == paragraph
    assert {word for row in rows for word in row.split()} == {"considerable", "lengths"}


@pytest.mark.parametrize("text", ["", "x" * 3000, "x" * 3001, "a " + "漢" * 7000])
def test_text_without_spaces_is_cut_whole(text):
    rows = rows_of(text)
    assert "".join(rows) == text and max(map(len, rows)) <= MAX_LINE_CHARS
