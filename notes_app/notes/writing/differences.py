"""Where two sequences of lines, words or letters differ."""

from collections.abc import Sequence
from typing import NamedTuple

# Indel keeps most of what is the same, but needs a bit for each pair of items. Levenshtein needs next to no memory.
_MOST_PAIRS_FOR_INDEL = 400_000_000


class Difference(NamedTuple):
    """`old[start:end]` gives way to `new[new_start:new_end]`. One of the two may be empty."""

    start: int
    end: int
    new_start: int
    new_end: int


def line_differences(old: str, new: str) -> list[Difference]:
    """Of the texts split at line ends. What follows the last line end is never taken for a blank line."""
    old_lines, new_lines = (text.split("\n") for text in (old, new))
    for lines in (old_lines, new_lines):
        lines[-1] = lines[-1] or "\0"
    return differences(old_lines, new_lines)


def differences(old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    """In order, and with something unchanged between any two."""
    from rapidfuzz.distance import Indel, Levenshtein

    # The library would compare hashes, and numbers cannot collide.
    numbers: dict[str, int] = {}
    old_numbers = [numbers.setdefault(item, len(numbers)) for item in old]
    new_numbers = [numbers.setdefault(item, len(numbers)) for item in new]
    if len(old) * len(new) <= _MOST_PAIRS_FOR_INDEL:
        steps = Indel.opcodes(old_numbers, new_numbers)
    else:
        steps = Levenshtein.opcodes(old_numbers, new_numbers, score_hint=1)
    found: list[Difference] = []
    for kind, start, end, new_start, new_end in steps.as_list():
        if kind == "equal":
            continue
        if found and found[-1].end == start:
            found[-1] = found[-1]._replace(end=end, new_end=new_end)
        else:
            found.append(Difference(start, end, new_start, new_end))
    return found
