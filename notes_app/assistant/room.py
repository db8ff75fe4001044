"""Keeps a running turn's requests within the model's context, by summarising and condensing what is oldest."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from notes_app.assistant.context import AssistantContext
from notes_app.assistant.events import Phase
from notes_app.assistant.request import compaction, condensing
from notes_app.assistant.request.budget import Budget, tokens_in
from notes_app.assistant.request.replay import is_step_withheld, replayable
from notes_app.assistant.turn_record import TurnRecord

# However long the turn in hand has grown, earlier turns keep this share of the room.
LEAST_SHARE_FOR_HISTORY = 1 / 8


@dataclass(frozen=True)
class RoomMaker:
    context: AssistantContext
    record: TurnRecord
    budget: Budget
    say: Callable[[Phase], None]

    async def summarise_earlier_turns(self) -> bool:
        """Whether they had grown long enough for it, and now are summarised."""
        earlier = self.record.earlier()
        in_hand = sum(tokens_in(step.content) for step in replayable(self.record.turn(), earlier.is_withheld))
        left = max(self.budget.messages - in_hand, int(self.budget.messages * LEAST_SHARE_FOR_HISTORY))
        budget = replace(self.budget, history=min(self.budget.history, left))
        old_turns = compaction.turns_to_summarise(earlier.turns, budget)
        if not old_turns:
            return False
        self.say(Phase.SUMMARISING)
        withholding = self.context.engine.withholding
        summary = await compaction.summarise(self.context.api, earlier.summary, old_turns, budget, withholding)
        if summary:
            self.record.add_summary(summary)
        return summary is not None

    async def condense_older_results(self) -> None:
        """If the model fails at it, the request leaves those results out instead."""
        turn = self.record.turn()
        earlier = self.record.earlier(without=turn.omitted)
        before = [step for old in earlier.turns for step in replayable(old, earlier.is_withheld)]
        taken = sum(tokens_in(step.content) for step in before) + tokens_in(earlier.summary and earlier.summary.text)
        steps = replayable(turn, earlier.is_withheld)
        for results in condensing.results_to_condense(steps, self.budget.messages - taken):
            # Something may have been excluded or forgotten while the results before were condensed.
            if is_step_withheld(results, self.context.engine.withholding(turn.omitted)):
                return
            self.say(Phase.CONDENSING)
            notes = await condensing.notes_on(
                self.context.api, self.budget, turn.opening_text, results, self.record.files
            )
            if not notes:
                return
            self.record.condense(results, notes)
