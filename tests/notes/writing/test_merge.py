import pytest

from notes_app.notes.writing.merge import carried_over


def merged(*texts):
    """Each is written with | for a line end."""
    result = carried_over(*(text.replace("|", "\n") for text in texts))
    return result and result.replace("\n", "|")


@pytest.mark.parametrize(
    ("original", "edited", "current", "expected"),
    [
        ("a|b|c|", "a|B|c|", "top|a|b|c|end|", "top|a|B|c|end|"),
        ("a|b|c|", "a|B|c|", "A|b|C|", "A|B|C|"),
        ("a|b|", "a|b|ours|", "a|b|theirs|", "a|b|theirs|ours|"),
        ("a|b|", "a|b|ours|", "a|B|", "a|B|ours|"),
        ("a|b|", "a|b|ours|", "a|b", "a|b|ours"),
        ("a|b|", "a|b|ours|", "a|b|||", "a|b|ours|||"),
        ("# A|a|", "# A|a|ours|", "# A|a|theirs||# B|b|", "# A|a|theirs|ours||# B|b|"),
        ("a|b|c|", "a|c|", "a|b|new|c|", "a|new|c|"),
        ("Mon|call|Tue|call|", "Mon|call|Tue|done|", "Sun|call|Mon|call|Tue|call|", "Sun|call|Mon|call|Tue|done|"),
    ],
)
def test_an_edit_is_carried_over_where_its_place_is_plain(original, edited, current, expected):
    assert merged(original, edited, current) == expected


@pytest.mark.parametrize(
    ("original", "edited", "current"),
    [
        pytest.param("a|b|c|", "a|B|c|", "a|b!|c|", id="the same line was edited"),
        pytest.param("a|b|c|", "a|B|c|", "a|c|", id="the line was deleted"),
        pytest.param("a|b|c|", "a|B|c|", "a|b|b|c|", id="the line was doubled"),
        pytest.param("a|b|c|d|", "a|d|", "a|b|mine|c|d|", id="something was written inside what is removed"),
        pytest.param("Mon|call|Tue|call|", "Mon|done|Tue|call|", "Tue|call|", id="only its twin is left"),
        pytest.param("a|", "a|milk|", "a|milk|", id="it was done by hand"),
        pytest.param("# A|a||# B|b|", "# A|a|ours||# B|b|", "# B|b|", id="its section was deleted"),
    ],
)
def test_an_edit_in_doubt_is_refused(original, edited, current):
    assert merged(original, edited, current) is None
