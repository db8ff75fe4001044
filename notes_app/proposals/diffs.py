"""The diff of a change: its hunks, the words that differ in them, and the unified format."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from notes_app.core.words import UNSPACED
from notes_app.notes.writing.merge import differences, line_differences
from notes_app.notes.writing.text_file import TextFile
from notes_app.proposals.change import FileDiff, Hunk, Version

LINES_AROUND = 2
# In a script without spaces, each sign counts as a word.
_WORD = re.compile(rf"[^\W{UNSPACED}]+|[ \t]+|.|\n")


class Words(NamedTuple):
    text: str
    differ: bool


def texts_of(version: Version) -> tuple[str, str]:
    """Returns the text before and the text after."""
    return TextFile.of(version.before or b"").text, TextFile.of(version.after or b"", like=version.before).text


def diff_of(version: Version) -> FileDiff:
    texts = texts_of(version)
    old, new = (text.split("\n") for text in texts)
    changed = line_differences(*texts)
    # What follows the last line end is no line.
    line_count = len(old) - 1 if old[-1] == "" else len(old)
    hunks = []
    shown_to = 0
    for (start, end, new_start, new_end), following in zip(changed, [*changed[1:], None], strict=False):
        above = old[max(start - LINES_AROUND, shown_to) : start]
        below = old[end : min(end + LINES_AROUND, following.start if following else line_count)]
        removed = old[start:end] if texts[0] else []
        hunks.append(Hunk(start + 1, tuple(above), tuple(removed), tuple(new[new_start:new_end]), tuple(below)))
        shown_to = end + len(below)
    return FileDiff(version.path, version.new_path, version.before is None, tuple(hunks), version.only_links)


def with_hunks(text: str, hunks: Sequence[Hunk], left_out: Collection[int]) -> str:
    """Applies the hunks, except those left out, to the text that they were made from."""
    lines = text.split("\n")
    for position, hunk in reversed(list(enumerate(hunks))):
        if position not in left_out:
            lines[hunk.line - 1 : hunk.line - 1 + len(hunk.removed)] = hunk.added
    return "\n".join(lines)


def words_of(hunk: Hunk) -> tuple[list[list[Words]], list[list[Words]]]:
    """The removed lines and the added ones, each in runs of words that differ or do not."""
    old = _WORD.findall("".join(f"{line}\n" for line in hunk.removed))
    new = _WORD.findall("".join(f"{line}\n" for line in hunk.added))
    changed = differences(old, new)
    gone = {at for each in changed for at in range(each.start, each.end)}
    come = {at for each in changed for at in range(each.new_start, each.new_end)}
    return _in_lines(old, gone), _in_lines(new, come)


def _in_lines(words: list[str], differing: set[int]) -> list[list[Words]]:
    lines: list[list[Words]] = [[]]
    for at, word in enumerate(words):
        runs = lines[-1]
        # A space that two sentences happen to share would only chop up the marking.
        differs = at in differing or (word.isspace() and {at - 1, at + 1} <= differing)
        if word == "\n":
            lines.append([])
        elif runs and runs[-1].differ == differs:
            runs[-1] = Words(runs[-1].text + word, differs)
        else:
            runs.append(Words(word, differs))
    return lines[:-1]


def as_unified(diffs: Sequence[FileDiff]) -> str:
    return "".join(f"{line}\n" for diff in diffs for line in _unified_lines(diff))


def _unified_lines(diff: FileDiff) -> Iterator[str]:
    yield "--- /dev/null" if diff.is_new else f"--- a/{diff.path}"
    yield f"+++ b/{diff.new_path}"
    shift = 0
    for group in _touching(diff.hunks):
        start = group[0].shown_lines.start
        old_count = group[-1].shown_lines.stop - start
        new_count = old_count + sum(len(hunk.added) - len(hunk.removed) for hunk in group)
        yield f"@@ -{_span(start, old_count)} +{_span(start + shift, new_count)} @@"
        shift += new_count - old_count
        for hunk in group:
            for sign, lines in ((" ", hunk.above), ("-", hunk.removed), ("+", hunk.added), (" ", hunk.below)):
                yield from (sign + line for line in lines)


def _span(start: int, count: int) -> str:
    """In the unified format, an empty span is numbered by the line before it."""
    return f"{start if count else start - 1},{count}"


def _touching(hunks: Sequence[Hunk]) -> list[list[Hunk]]:
    groups: list[list[Hunk]] = []
    for hunk in hunks:
        if groups and groups[-1][-1].shown_lines.stop == hunk.shown_lines.start:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups
