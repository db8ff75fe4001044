"""A change's diff as styled lines, with the words that differ marked."""

from collections.abc import Iterator
from itertools import dropwhile

from notes_app.core.text import counted
from notes_app.services.values import FileDiff, Hunk, HunkKey, NoteChange, Words, words_of
from notes_app.ui.changes.actions import CardState, ToggleHunk
from notes_app.ui.richtext.lines import Line, Run, line, link, split_into_lines, styled

# Of an unchanged line, which only says where the change is.
CONTEXT_CHARS = 160


def diff_lines(change: NoteChange, state: CardState) -> Iterator[Line]:
    """They are made as they are asked for, since a card may show only the first few of thousands."""
    has_parts = len(change.hunks) > 1
    for file, diff in enumerate(change.diffs):
        if diff.moves or len(change.diffs) > 1:
            yield line(_about_file(diff), tags="card small_bold padded")
        for position, hunk in enumerate(diff.hunks):
            key = (file, position)
            if has_parts:
                yield _about_hunk(change, key, hunk, is_left_out=key in state.left_out)
            if key not in state.left_out:
                yield from _hunk(hunk)


def _about_file(diff: FileDiff) -> str:
    if diff.moves:
        return f"{diff.path}  →  {diff.new_path}"
    return f"{diff.path} (new)" if diff.is_new else diff.path


def _about_hunk(change: NoteChange, key: HunkKey, hunk: Hunk, *, is_left_out: bool) -> Line:
    place = f"Line {hunk.line:,}"
    if is_left_out:
        place += f": {counted(max(len(hunk.added), len(hunk.removed)), 'line')} left out"
    runs = [styled(place, "muted")]
    if change.is_waiting:
        runs += [Run("\t"), link("Put back" if is_left_out else "Leave out", ToggleHunk(change.id, key))]
    return line(*runs, tags="card ends small padded")


def _hunk(hunk: Hunk) -> Iterator[Line]:
    yield from map(_unchanged, dropwhile(lambda text: not text.strip(), hunk.above))
    if hunk.removed and hunk.added:
        removed, added = words_of(hunk)
    else:
        removed, added = ([[Words(text, False)] for text in lines] for lines in (hunk.removed, hunk.added))
    for words in removed:
        yield from _changed("−", words, "removed")
    for words in added:
        yield from _changed("+", words, "added")
    yield from map(_unchanged, hunk.below)


def _unchanged(text: str) -> Line:
    shown = text if len(text) <= CONTEXT_CHARS else text[:CONTEXT_CHARS] + "…"
    return line(f"  {shown}", tags="card diff muted")


def _changed(sign: str, words: list[Words], kind: str) -> list[Line]:
    runs = [Run(each.text, (f"{kind}_word",) if each.differ else ()) for each in words]
    return split_into_lines([Run(f"{sign} "), *runs], (kind, "diff"))
