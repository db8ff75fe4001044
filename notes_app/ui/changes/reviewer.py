"""Carries out what the cards ask for, and keeps how the user has set them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import assert_never

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.text import counted
from notes_app.ui.changes import actions
from notes_app.ui.changes.actions import CardState, ChangeAction
from notes_app.ui.context import Context
from notes_app.ui.messages import AskIn, CardsChanged, Flash, Notice, OpenSource
from notes_app.workers.events import DataChanged

_AS_AT_FIRST = CardState()


class Reviewer:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._states: dict[str, CardState] = {}

    def state_of(self, id_: str) -> CardState:
        return self._states.get(id_, _AS_AT_FIRST)

    def act(self, action: ChangeAction) -> None:
        app = self._context.app
        match action:
            case actions.Apply(ids):
                left_out = {id_: self.state_of(id_).left_out for id_ in ids}
                self._decide(ids, "Applied", lambda: app.changes.apply_all(left_out))
            case actions.Reject(ids):
                self._decide(ids, "Rejected", lambda: app.changes.reject_all(ids))
            case actions.Undo(ids):
                self._decide(ids, "Took back", lambda: app.changes.undo_all(ids))
            case actions.ProposeAgain(id_, conversation, summary):
                question = (
                    f"Your proposal to {summary} no longer fits. Read the note as it is now, and propose it anew."
                )
                self._context.pump.post(AskIn(conversation, question))
                self._context.change_data(lambda: app.changes.reject(id_))
            case actions.ToggleHunk(id_, hunk):
                state = self.state_of(id_)
                self._states[id_] = replace(state, left_out=state.left_out ^ {hunk})
            case actions.ShowLines(id_, lines):
                self._states[id_] = replace(self.state_of(id_), lines=lines)
            case actions.OpenChanged(label, line):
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

        def done(problems: dict[str, str]) -> None:
            for id_ in ids:
                self._states[id_] = replace(self.state_of(id_), is_busy=False) if id_ in problems else _AS_AT_FIRST
            pump = self._context.pump
            pump.post(DataChanged())
            if not problems:
                pump.post(Flash(f"{verb} {counted(len(ids), 'change')}"))
            elif len(ids) > 1:
                said = f"{verb} {len(ids) - len(problems)} of {len(ids)} changes. The cards of the others say why not."
                pump.post(Notice(said, passing=True))
            else:
                pump.post(Notice(problems[ids[0]], passing=True))

        def failed(problem: str) -> None:
            done(dict.fromkeys(ids, problem))

        self._context.pump.call(self._context.root, work, done, failed, slow=True)
