"""Tells the model what the user has done with its proposals since the question before."""

from collections.abc import Sequence

from notes_app.changes.change import ChangeState, NoteChange
from notes_app.conversations.steps import Aside, IsWithheld
from notes_app.core.sources import Source

MAX_CHANGES_NAMED = 60
_WORDS = {
    ChangeState.APPLIED: "The user applied",
    ChangeState.REJECTED: "The user rejected",
    ChangeState.UNDONE: "The user applied, and has now undone",
    ChangeState.PROPOSED: "Still undecided, and so not in the notes",
}


def about_decisions(changes: Sequence[NoteChange], since: float, is_withheld: IsWithheld) -> list[Aside]:
    news = [change for change in changes if change.is_waiting or (change.decided >= since and not change.dropped_by)]
    news = [change for change in news if not any(map(is_withheld, _sources_of(change)))][-MAX_CHANGES_NAMED:]
    if not news:
        return []
    sentences = ["About your proposals."]
    for state, words in _WORDS.items():
        if named := [_named(change) for change in news if change.state is state]:
            sentences.append(f"{words}: {'; '.join(named)}.")
    if any(change.is_waiting for change in news):
        sentences.append("The tools see those as proposed: revise one with edit_note, or drop it with withdraw_change.")
    return [Aside("changes", " ".join(sentences), tuple(source for change in news for source in _sources_of(change)))]


def _sources_of(change: NoteChange) -> list[Source]:
    """The model made up the names in it, so they may repeat anything that it had seen."""
    return [*change.named, *sorted(change.drew_on)]


def _named(change: NoteChange) -> str:
    if change.problem and change.state in (ChangeState.PROPOSED, ChangeState.REJECTED):
        return f"{change.summary} (they tried to apply it, and that failed)"
    if change.state is ChangeState.APPLIED and change.is_in_part:
        return f"{change.summary} (only in part, so read the note)"
    return change.summary
