"""Tells lines that were read from lines that were guessed at.

Given a script that it does not know, the model leaves most letters out and takes the rest for ones that look alike.
It does the same with leaves and bricks. Clean print in a script that it knows comes out above 0.97.
"""

from collections.abc import Sequence

from notes_app.notes.recognition.line_reading import Line

_SURE = 0.88
# Enough among lines that are mostly sure, where a doubtful one is more likely smudged than foreign.
_PLAUSIBLE = 0.6
_MOSTLY = 0.7
# Characters for each height of a line's length. Chinese, which is the widest, has more than one.
_LEAST_DENSITY = 0.6
# Any round thing is an O, and any edge a 1. A picture has text only if some line has this many bytes of letters.
_LEAST_WORD_BYTES = 4
# In heights of the line.
_LONG_LINE = 5
_SHARE_WORTH_SAYING = 0.15


def legible(lines: Sequence[Line]) -> list[Line]:
    sure = [line for line in lines if line.confidence >= _SURE and _is_filled(line)]
    if not any(_has_a_word(line) for line in sure):
        return []
    if _length(sure) < _MOSTLY * _length(lines):
        return [line for line in sure if _has_a_word(line)]
    return [line for line in lines if line.confidence >= (_PLAUSIBLE if len(line.text) > 1 else _SURE)]


def is_much_left_out(found: Sequence[Line], kept: Sequence[Line]) -> bool:
    """Whether there is text that was not read. Leaves and bricks seldom look like several long lines."""
    long_lines = [line for line in found if line.box.length > _LONG_LINE * line.box.height]
    left_out = [line for line in long_lines if line not in kept]
    return len(left_out) > 1 and _length(left_out) > _SHARE_WORTH_SAYING * _length(found)


def may_be_a_word(line: Line) -> bool:
    return line.confidence >= _PLAUSIBLE and _has_a_word(line)


def _is_filled(line: Line) -> bool:
    return len(line.text) >= _LEAST_DENSITY * line.box.length / line.box.height


def _has_a_word(line: Line) -> bool:
    """In UTF-8, so that two Chinese characters count for as much as a short word. A pattern repeats one character."""
    letters = "".join(filter(str.isalnum, line.text))
    return len(set(letters)) > 1 and len(letters.encode()) >= _LEAST_WORD_BYTES


def _length(lines: Sequence[Line]) -> float:
    return sum(line.box.length for line in lines if line.box.length > 2 * line.box.height)
