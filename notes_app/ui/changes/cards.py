"""A change as a card: what it is about, its buttons, and its diff."""

import posixpath
from collections.abc import Hashable, Sequence
from itertools import islice

from notes_app.core.sources import label_prefix
from notes_app.core.text import counted
from notes_app.services.values import ChangeState, NoteChange
from notes_app.ui.changes.actions import Apply, CardState, OpenChanged, ProposeAgain, Reject, ShowLines, Undo
from notes_app.ui.changes.diff_lines import diff_lines
from notes_app.ui.richtext.lines import GAP, Line, Run, boxed, button, clipped, dotted, icon, line, link, spaced, styled
from notes_app.ui.richtext.room import Room, shortened

# A diff of more lines than the first folds to the second. Each click on it then shows the third more.
FOLD_ABOVE = 20
FOLDED_LINES = 12
MORE_LINES = 500
NAME_CHARS = 36
_PADDING = line(tags="card gap")
_COLOURS = {ChangeState.APPLIED: "green", ChangeState.REJECTED: "muted", ChangeState.UNDONE: "muted"}


def cards(changes: Sequence[NoteChange], states: Sequence[CardState], room: Room) -> list[Line]:
    """Those of one reply."""
    lines = [each for change, state in zip(changes, states, strict=True) for each in card(change, state, room)]
    return lines + for_all(changes)


def card(change: NoteChange, state: CardState, room: Room, facts: Sequence[Run] = ()) -> list[Line]:
    """`facts` make a second line under its name."""
    lines = [_heading(change, state, room)]
    if facts:
        lines.append(line(*spaced(facts), tags="card small"))
    lines.append(_PADDING)
    if len(change.doings) > 1:
        # These never fold, so that no edit hides behind the links of a move.
        lines += [line(f"• {doing[0].upper()}{doing[1:]}", tags="card ui") for doing in change.doings]
        lines.append(_PADDING)
    if change.problem and change.state is not ChangeState.REJECTED:
        lines += _problem(change)
    return [*boxed("card", [*lines, *_diff(change, state)]), GAP]


def for_all(changes: Sequence[NoteChange]) -> list[Line]:
    waiting = tuple(change.id for change in changes if change.is_waiting)
    applied = sorted((each for each in changes if each.state is ChangeState.APPLIED), key=lambda each: -each.decided)
    if len(waiting) > 1:
        said = f"{counted(len(waiting), 'change')} waiting"
        buttons = [*button("Reject all", Reject(waiting)), *button("Apply all", Apply(waiting), main=True)]
    elif len(applied) > 1 and not waiting:
        said = f"{counted(len(applied), 'change')} applied"
        buttons = button("Undo all", Undo(tuple(change.id for change in applied)))
    else:
        return []
    return [line(styled(said, "muted"), "\t", *buttons, tags="ends ui tight"), GAP]


def _heading(change: NoteChange, state: CardState, room: Room) -> Line:
    first = change.diffs[0]
    subfolder, file_name = posixpath.split(first.path)
    is_on_disk = not first.is_new or change.state is ChangeState.APPLIED
    opens: Hashable = OpenChanged(change.note.label, first.hunks[0].line if first.hunks else 1) if is_on_disk else None
    kind = "new" if first.is_new else "move" if first.moves else ""
    files = counted(len(change.diffs), "note") if len(change.diffs) > 1 else ""
    size = f"+{change.added} −{change.removed}" if change.hunks else ""
    facts = dotted(clipped(label_prefix(change.folder) + subfolder, NAME_CHARS), kind, files, size)
    buttons = _buttons(change, state)
    width = room.width - room.measure("".join(run.text or "M" for run in buttons) + "MMM")
    name = shortened(file_name.removesuffix(".md"), room, width)
    title = [icon("file-pen", opens), Run(f" {name}", ("ui_bold",), opens)]
    if room.measure(f"{name}    {facts}") < width:
        title.append(styled(f"  {facts}", "small muted"))
    return line(*title, "\t", *buttons, tags="card ends ui tight")


def _buttons(change: NoteChange, state: CardState) -> list[Run]:
    ids = (change.id,)
    if state.is_busy:
        return [styled("Working…", "small muted")]
    if change.is_waiting:
        return [*button("Reject", Reject(ids)), *button("Apply", Apply(ids), main=True)]
    is_in_part = change.is_in_part and change.state is ChangeState.APPLIED
    state_name = "Replaced or withdrawn" if change.dropped_by else change.state.capitalize()
    said = styled("Applied in part" if is_in_part else state_name, f"small {_COLOURS[change.state]}")
    if change.state is ChangeState.APPLIED:
        return [said, Run(" "), *button("Undo", Undo(ids))]
    return [said, Run(" "), *button("Apply again", Apply(ids))] if change.state is ChangeState.UNDONE else [said]


def _problem(change: NoteChange) -> list[Line]:
    runs = [Run(change.problem)]
    if change.is_waiting and change.origin.conversation:
        again = ProposeAgain(change.id, change.origin.conversation, change.summary)
        runs.append(link("Ask again", again, tags="link ui_bold"))
    padding = line(tags="warning gap")
    return [padding, line(*spaced(runs), tags="warning ui"), padding]


def _diff(change: NoteChange, state: CardState) -> list[Line]:
    """One that was decided shows its diff only when asked."""
    limit = state.lines
    if limit is None:
        limit = FOLD_ABOVE if change.is_waiting else 0
    lines = list(islice(diff_lines(change, state), limit + 1))
    if len(lines) <= limit:
        if limit > FOLD_ABOVE:
            return [*lines, _fold("▴ Show less", change, FOLD_ABOVE if change.is_waiting else 0)]
        return lines
    if not limit:
        return [_fold("▸ Show the change", change, MORE_LINES)]
    shown = FOLDED_LINES if limit == FOLD_ABOVE else limit
    return [*lines[:shown], _fold("▾ Show the rest of this change", change, shown + MORE_LINES)]


def _fold(label: str, change: NoteChange, lines: int) -> Line:
    return line(link(label, ShowLines(change.id, lines)), tags="card small")
