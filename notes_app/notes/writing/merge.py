"""Diffs texts, and merges an edit into a text that has changed since, but only where its place is beyond doubt."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

# Indel gives the smallest diff, but needs a bit for each pair of items. Levenshtein needs next to no memory.
_MOST_PAIRS_FOR_INDEL = 400_000_000

# How many lines around an edit may help to tell its place from similar ones.
MOST_LINES_AROUND = 40
# These lines stand for the edges of the text, which cannot hold a NUL itself.
_START = "\0start"
_END = "\0end"
# A heading in Markdown, or below the top level in Org, whose single star is a bullet in Markdown.
_HEADING = re.compile(r"#{1,6} |\*{2,} ")
_BULLET = re.compile(r"[-+*] ")


class Difference(NamedTuple):
    """`old[start:end]` is replaced by `new[new_start:new_end]`. One of the two may be empty."""

    start: int
    end: int
    new_start: int
    new_end: int


def line_differences(old: str, new: str) -> list[Difference]:
    """Diffs two texts by line. What follows the last line end is never taken for a blank line."""
    old_lines, new_lines = (text.split("\n") for text in (old, new))
    for lines in (old_lines, new_lines):
        lines[-1] = lines[-1] or "\0"
    return differences(old_lines, new_lines)


def differences(old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    """Returns the differences in order, with something unchanged between any two."""
    from rapidfuzz.distance import Indel, Levenshtein

    # RapidFuzz would compare hashes, which can collide, so each distinct item gets a number.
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


def carried_over(original: str, edited: str, current: str) -> str | None:
    """Applies the edit from `original` to `edited` to `current`. Returns None if its place there is in doubt."""
    if current == original:
        return edited
    old = _Lines(original)
    now = _Lines(current)
    wanted = _Lines(edited).lines
    theirs = _differences(original, current)
    merged = []
    kept_from = 0
    for ours in _differences(original, edited):
        added = wanted[ours.new_start : ours.new_end]
        place = _place_of(ours, added, theirs, old, now)
        if place is None or place < kept_from:
            return None
        # The blank line that was to open a list is not wanted, now that the user has opened one.
        joins_a_list = _BULLET.match(now.lines[place - 1]) and not _BULLET.match(old.lines[ours.start - 1])
        if joins_a_list and len(added) > 1 and not added[0] and _BULLET.match(added[1]):
            del added[0]
        merged += now.lines[kept_from:place] + added
        kept_from = place + ours.end - ours.start
    return "\n".join((merged + now.lines[kept_from:])[1:-1])


def insisted_on(original: str, edited: str, current: str) -> str:
    """Returns `edited`, with those changes from `original` to `current` that do not touch the edited lines."""
    ours = line_differences(original, edited)
    theirs = [
        each
        for each in line_differences(original, current)
        if not any(each.start <= own.end and own.start <= each.end for own in ours)
    ]
    lines, edited_lines, current_lines = (text.split("\n") for text in (original, edited, current))
    changes = [*((each, edited_lines) for each in ours), *((each, current_lines) for each in theirs)]
    for each, new in sorted(changes, key=lambda change: -change[0].start):
        lines[each.start : each.end] = new[each.new_start : each.new_end]
    return "\n".join(lines)


def takes_words_away(original: str, edited: str, current: str) -> bool:
    """Whether `current` has lost a word that the edit from `original` to `edited` had added."""

    def lost(split: Callable[[str], list[str]]) -> bool:
        before, after, now = (Counter(split(text)) for text in (original, edited, current))
        return bool((after - before) & (after - now))

    # Going by words alone, an edit far away that drops a common one would count.
    return current != edited and lost(str.splitlines) and lost(str.split)


def _differences(old: str, new: str) -> list[Difference]:
    """Returns the differences as indexes in `_Lines`, which has one more line in front."""
    return [Difference(*(place + 1 for place in each)) for each in line_differences(old, new)]


class _Lines:
    def __init__(self, text: str) -> None:
        self.lines = [_START, *text.split("\n"), _END]
        self.places: dict[str, list[int]] = defaultdict(list)
        for place, line in enumerate(self.lines):
            self.places[line].append(place)

    def is_blank_between(self, one: int, other: int) -> bool:
        return not any(line.strip() for line in self.lines[min(one, other) : max(one, other)])

    def find(self, run: list[str]) -> list[int]:
        """Returns where these lines stand in a row. It stops at two places, which are enough to show doubt."""
        rarest = min(range(len(run)), key=lambda at: len(self.places[run[at]]))
        found = []
        for place in self.places[run[rarest]]:
            start = place - rarest
            if start >= 0 and self.lines[start : start + len(run)] == run:
                found.append(start)
                if len(found) > 1:
                    break
        return found


def _place_of(ours: Difference, added: list[str], theirs: list[Difference], old: _Lines, now: _Lines) -> int | None:
    """Two methods must agree on the place: the diff of the whole texts, and a search for the lines around the edit."""
    searched = (_search(ours, old, now, upwards=upwards) for upwards in (True, False))
    found = {place for place in searched if place is not None}
    is_insertion = ours.start == ours.end
    # This finds the user's first difference that is not wholly above the edit. Touching an insertion counts.
    first = bisect_left(theirs, ours.start if is_insertion else ours.start + 1, key=lambda each: each.end)
    shift = theirs[first - 1].new_end - theirs[first - 1].end if first else 0
    near = theirs[first] if first < len(theirs) else None
    if is_insertion and near and near.start <= ours.start:
        is_witnessed = not found.isdisjoint((near.new_start, near.new_end))
        return _beside(near, ours.start, added, old, now) if is_witnessed else None
    if near and near.start < ours.end:
        return None
    place = ours.start + shift
    # Blank lines that were added next to an insertion leave it two places, which are as good as one.
    is_agreed = place in found and all(is_insertion and now.is_blank_between(place, other) for other in found - {place})
    return place if is_agreed else None


def _beside(theirs: Difference, point: int, added: list[str], old: _Lines, now: _Lines) -> int | None:
    """Returns where to insert lines next to those that the user has added or changed."""
    their_lines = now.lines[theirs.new_start : theirs.new_end]
    was_done_by_hand = any(line.strip() and line in their_lines for line in added)
    if was_done_by_hand or point not in (theirs.start, theirs.end):
        return None
    if point != theirs.end:
        return theirs.new_start
    # Under a heading that has come or gone, the lines would mean something else.
    headings = [at for at, line in enumerate(their_lines) if _HEADING.match(line)]
    if theirs.start != theirs.end:
        has_lost_one = any(map(_HEADING.match, old.lines[theirs.start : theirs.end]))
        return None if headings or has_lost_one else theirs.new_end
    was_empty = old.is_blank_between(1, len(old.lines) - 1)
    place = theirs.new_start + headings[0] if headings and not was_empty else theirs.new_end
    while place > theirs.new_start and not now.lines[place - 1].strip():
        place -= 1
    return place


def _search(ours: Difference, old: _Lines, now: _Lines, *, upwards: bool) -> int | None:
    """Finds the edit's place by adding lines above or below it, until they stand only once in both texts."""
    for extra in range(MOST_LINES_AROUND):
        start = max(ours.start - extra, 0) if upwards else ours.start
        end = ours.end if upwards else ours.end + extra
        run = old.lines[start:end]
        if not any(line.strip() for line in run):
            continue
        places = now.find(run)
        if not places:
            return None
        if len(places) == 1 and len(old.find(run)) == 1:
            return places[0] + ours.start - start
    return None
