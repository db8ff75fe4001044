"""The card of a change to notes, with its buttons and its diff, and the `Reviewer` that carries the buttons out."""

import posixpath
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from typing import assert_never

from notes_app.assistant.intents import Ask
from notes_app.core.hits import Hit
from notes_app.core.log import report
from notes_app.core.sources import Source, label_prefix
from notes_app.core.text import counted
from notes_app.proposals.change import MOST_NAMED, ChangeState, FileDiff, Hunk, HunkKey, NoteChange
from notes_app.proposals.diffs import Words, words_of
from notes_app.ui.context import Context
from notes_app.ui.messages import AskIn, CardsChanged, Notice, OpenSource
from notes_app.ui.richtext.lines import (
    GAP,
    Line,
    OpenUrl,
    Room,
    Run,
    as_one_box,
    boxed,
    button,
    clipped,
    dotted,
    icon,
    line,
    link,
    plain,
    shortened,
    spaced,
    split_into_lines,
    styled,
    without_marks,
)

# An unchanged line is cut to this length, since it only shows where the change is.
CONTEXT_CHARS = 160

# A diff longer than FOLD_ABOVE lines shows only FOLDED_LINES. Each click then adds MORE_LINES.
FOLD_ABOVE = 20
FOLDED_LINES = 12
MORE_LINES = 500
NAME_CHARS = 36
_PADDING = line(tags="card gap")
_COLOURS = {ChangeState.APPLIED: "green", ChangeState.REJECTED: "muted", ChangeState.UNDONE: "muted"}


@dataclass(frozen=True)
class CardState:
    # How many lines of the diff show. None leaves that to the card.
    lines: int | None = None
    left_out: frozenset[HunkKey] = frozenset()
    is_busy: bool = False


@dataclass(frozen=True)
class Apply:
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Reject:
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Undo:
    ids: tuple[str, ...]


@dataclass(frozen=True)
class ProposeAgain:
    id: str
    conversation: str
    summary: str


@dataclass(frozen=True)
class ToggleHunk:
    id: str
    hunk: HunkKey


@dataclass(frozen=True)
class ShowLines:
    id: str
    lines: int


@dataclass(frozen=True)
class OpenChanged:
    label: str
    line: int


@dataclass(frozen=True)
class EditProposal:
    id: str
    path: str


ChangeAction = EditProposal | Apply | Reject | Undo | ProposeAgain | ToggleHunk | ShowLines | OpenChanged


def cards(changes: Sequence[NoteChange], states: Sequence[CardState], room: Room) -> list[Line]:
    """The cards of one reply's changes, followed by the buttons for all of them."""
    lines = [each for change, state in zip(changes, states, strict=True) for each in card(change, state, room)]
    return lines + for_all(changes)


def card(change: NoteChange, state: CardState, room: Room, facts: Sequence[Run] = ()) -> list[Line]:
    """`facts` make a second line under the note's name."""
    lines = [_heading(change, state, room)]
    if facts:
        lines.append(line(*spaced(facts), tags="card small"))
    lines.append(_PADDING)
    if len(change.doings) > 1:
        # The list of steps never folds, so that no edit hides behind the links of a move.
        lines += [line(f"• {doing[0].upper()}{doing[1:]}", tags="card ui") for doing in change.doings]
        lines.append(_PADDING)
    if change.remark and change.is_waiting:
        lines += [line(change.remark, tags="card ui"), _PADDING]
    if change.problem and change.state is not ChangeState.REJECTED:
        lines += _problem(change)
    return [*boxed("card", [*lines, *_diff(change, state, room)]), GAP]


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
    kind = "new" if first.is_new else "to the trash" if first.trashes else "move" if first.moves else ""
    files = counted(len(change.diffs), "note") if len(change.diffs) > 1 else ""
    size = f"+{change.added} −{change.removed}" if change.hunks else ""
    facts = dotted(clipped(label_prefix(change.folder) + subfolder, NAME_CHARS), kind, files, size)
    buttons = _buttons(change, state)
    width = room.width - room.measure("".join(run.text or "M" for run in buttons) + "MMM")
    name = shortened(file_name.removesuffix(".md"), room, width)
    if sum(not diff.only_follows for diff in change.diffs) > MOST_NAMED:
        name, opens = shortened(change.summary.capitalize(), room, width), None
        facts = size
    title = [icon("file-pen", opens), Run(f" {name}", ("ui_bold",), opens)]
    if room.measure(f"{name}    {facts}") < width:
        title.append(styled(f"  {facts}", "small muted"))
    return line(*title, "\t", *buttons, tags="card ends ui tight")


def _buttons(change: NoteChange, state: CardState) -> list[Run]:
    ids = (change.id,)
    if state.is_busy:
        return [styled("Working…", "small muted")]
    if change.is_waiting:
        is_one_text = len(change.diffs) == 1 and change.hunks
        edit = button("Edit", EditProposal(change.id, change.path)) if is_one_text else []
        return [*edit, *button("Reject", Reject(ids)), *button("Apply", Apply(ids), main=True)]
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


def _diff(change: NoteChange, state: CardState, room: Room) -> list[Line]:
    """A change that has been decided shows its diff only when asked."""
    limit = state.lines
    if limit is None:
        limit = FOLD_ABOVE if change.is_waiting else 0
    lines = list(islice(_as_it_will_look(change, room) or diff_lines(change, state), limit + 1))
    if len(lines) <= limit:
        if limit > FOLD_ABOVE:
            return [*lines, _fold("▴ Show less", change, FOLD_ABOVE if change.is_waiting else 0)]
        return lines
    if not limit:
        return [_fold("▸ Show the change", change, MORE_LINES)]
    shown = FOLDED_LINES if limit == FOLD_ABOVE else limit
    return [*lines[:shown], _fold("▾ Show the rest of this change", change, shown + MORE_LINES)]


def _as_it_will_look(change: NoteChange, room: Room) -> list[Line]:
    """Renders a new Markdown note. Its front matter, and where each link leads, stay in sight for the user to judge."""
    from notes_app.formats.properties import delimited_front_matter
    from notes_app.notes.writing.places import format_name
    from notes_app.ui.richtext.markdown import render

    (diff, *others) = change.diffs
    if others or not diff.is_new or not change.is_waiting or format_name(diff.path) != "Markdown":
        return []
    text = without_marks("\n".join(row for hunk in diff.hunks for row in hunk.added))
    front = delimited_front_matter(text)
    lines = plain(front.strip(), "small muted") if front else []
    lines += render(text[len(front) :], replace(room, width=room.width - room.measure("MM")))

    def inert(run: Run) -> Run:
        address = run.action.url if isinstance(run.action, OpenUrl) else run.text
        return run._replace(text=run.text if address == run.text else f"{run.text} ({address})", action=None)

    return as_one_box("card", [each._replace(runs=tuple(map(inert, each.runs))) for each in lines])[1:-1]


def _fold(label: str, change: NoteChange, lines: int) -> Line:
    return line(link(label, ShowLines(change.id, lines)), tags="card small")


def diff_lines(change: NoteChange, state: CardState) -> Iterator[Line]:
    """Yields the lines lazily, since a card may show only the first few of thousands."""
    has_parts = len(change.hunks) > 1
    for file, diff in enumerate(change.diffs):
        if diff.moves or len(change.diffs) > 1:
            edit = [Run("\t"), link("Edit", EditProposal(change.id, diff.path))] * (
                change.is_waiting and bool(diff.hunks)
            )
            yield line(_about_file(diff), *edit, tags="card ends small_bold padded")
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


_AS_AT_FIRST = CardState()


class Reviewer:
    """Carries out what the cards ask for, and keeps how the user has set them."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._states: dict[str, CardState] = {}

    def state_of(self, id_: str) -> CardState:
        return self._states.get(id_, _AS_AT_FIRST)

    def act(self, action: ChangeAction) -> None:
        app = self._context.app
        match action:
            case EditProposal(id_):
                # The parts that were left out are counted in a diff that is about to change.
                self._states.pop(id_, None)
                self._context.pump.post(action)
            case Apply(ids):
                left_out = {id_: self.state_of(id_).left_out for id_ in ids}
                self._decide(ids, "Applied", lambda: app.changes.apply_all(left_out))
            case Reject(ids):
                self._decide(ids, "Rejected", lambda: app.changes.reject_all(ids))
            case Undo(ids):
                self._decide(ids, "Took back", lambda: app.changes.undo_all(ids))
            case ProposeAgain(id_, conversation, summary):
                question = (
                    f"Your proposal to {summary} no longer fits. Read the note as it is now, and propose it anew."
                )
                self._context.pump.post(AskIn(Ask(conversation, question)))
                self._context.perform(lambda: app.changes.reject(id_))
            case ToggleHunk(id_, hunk):
                state = self.state_of(id_)
                self._states[id_] = replace(state, left_out=state.left_out ^ {hunk})
            case ShowLines(id_, lines):
                self._states[id_] = replace(self.state_of(id_), lines=lines)
            case OpenChanged(label, line):
                self._context.pump.post(OpenSource(replace(Hit.top_of(Source.labelled(label)), lines=(line, line))))
            case _:
                assert_never(action)
        self._context.pump.post(CardsChanged())

    def _decide(self, ids: Sequence[str], verb: str, work: Callable[[], dict[str, str]]) -> None:
        """`work` returns the problem of each change that failed."""
        if any(self.state_of(id_).is_busy for id_ in ids):
            return
        for id_ in ids:
            self._states[id_] = replace(self.state_of(id_), is_busy=True)

        def attempt() -> dict[str, str]:
            # The cards must stop being busy even if the work fails as a whole.
            try:
                return work()
            except Exception as error:
                return dict.fromkeys(ids, report(error))

        def release(problems: dict[str, str]) -> None:
            for id_ in ids:
                self._states[id_] = replace(self.state_of(id_), is_busy=False) if id_ in problems else _AS_AT_FIRST

        def outcome(problems: dict[str, str]) -> str | Notice:
            if not problems:
                return f"{verb} {counted(len(ids), 'change')}"
            some = f"{verb} {len(ids) - len(problems)} of {len(ids)} changes. The cards of the others say why not."
            return Notice(some if len(ids) > 1 else problems[ids[0]], passing=True)

        self._context.perform(attempt, outcome, then=release)
