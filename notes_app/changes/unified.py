"""A change in the usual text form of a diff."""

from collections.abc import Iterator, Sequence

from notes_app.changes.change import FileDiff, Hunk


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
    """An empty span goes by the line before it."""
    return f"{start if count else start - 1},{count}"


def _touching(hunks: Sequence[Hunk]) -> list[list[Hunk]]:
    groups: list[list[Hunk]] = []
    for hunk in hunks:
        if groups and groups[-1][-1].shown_lines.stop == hunk.shown_lines.start:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups
