"""The turns that are running, in any conversation, as far as their events have told."""

import time
from dataclasses import dataclass

from notes_app.services.values import Activity, Ask, Ended, Phase, Stored, Streamed, Turn, TurnEvent


@dataclass
class RunningTurn:
    # What was typed and attached, until it is stored. It goes back into the box if it cannot be.
    unsent: Ask | None = None
    # If that happens to a first question, there is no conversation.
    is_first_question: bool = False
    # None until the question is stored.
    turn_id: int | None = None
    # The text that has come since the turn was last stored.
    streamed: str = ""
    phase: Phase = Phase.THINKING
    # The phase in words: why it waits to try again, or how far a reading has come.
    activity: str = ""
    # When a wait between two attempts ends, by `time.monotonic`.
    wait_ends: float = 0
    pause_wanted: bool = False

    @property
    def seconds_to_wait(self) -> float:
        return max(self.wait_ends - time.monotonic(), 0)

    @property
    def status(self) -> str:
        """The line below the reply."""
        if seconds := self.seconds_to_wait:
            return f"{self.activity}. Trying again in {seconds + 0.5:.0f} s…"
        if self.pause_wanted:
            return self.activity if self.phase is Phase.PAUSED else "Pausing after this step…"
        if self.streamed:
            return ""
        if self.phase in (Phase.WAITING_TO_RETRY, Phase.PAUSED):
            # That is over, and the turn has not yet said what it does next.
            return f"{Phase.THINKING.value}…"
        return f"{self.activity or self.phase.value}…"

    def is_subject_of(self, event: TurnEvent) -> bool:
        """A stopped turn's worker may still speak after the next turn has begun."""
        if self.turn_id is None:
            return isinstance(event, Stored)
        return self.turn_id == event.turn_id


class RunningTurns:
    def __init__(self) -> None:
        self._running: dict[str, RunningTurn] = {}
        # Each conversation's last turn as events gave it, which is newer than the page until that is loaded again.
        self._latest: dict[str, Turn] = {}

    def running_in(self, conversation: str) -> RunningTurn | None:
        return self._running.get(conversation)

    def latest_in(self, conversation: str) -> Turn | None:
        return self._latest.get(conversation)

    def drop_latest(self, conversation: str) -> None:
        self._latest.pop(conversation, None)

    def begin(self, conversation: str, unsent: Ask | None, *, is_first_question: bool) -> None:
        self._running[conversation] = RunningTurn(unsent, is_first_question)

    def abandon(self, conversation: str) -> RunningTurn | None:
        """For a turn that could not start."""
        return self._running.pop(conversation, None)

    def follow(self, event: TurnEvent) -> bool:
        """Returns whether the event was about a turn that is running."""
        running = self._running.get(event.conversation)
        if running is None or not running.is_subject_of(event):
            return False
        match event:
            case Stored():
                running.turn_id = event.turn.id
                running.streamed = ""
                running.unsent = None
                self._latest[event.conversation] = event.turn
            case Streamed():
                running.streamed += event.text
            case Activity():
                running.phase = event.phase
                running.activity = event.text
                running.wait_ends = time.monotonic() + event.seconds
        if isinstance(event, Ended):
            del self._running[event.conversation]
        return True
