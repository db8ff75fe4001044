"""The turns that the window knows of: those that are running, and the loaded page of the open conversation."""

import time
import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass, replace

from notes_app.assistant.events import Activity, Ended, Phase, Stored, Streamed, TurnEvent
from notes_app.assistant.intents import Ask
from notes_app.conversations.turns import Turn, TurnState
from notes_app.services.conversations import TURNS_AFTER, PageOfTurns, TurnDetails
from notes_app.ui.context import Context

TURNS_PER_PAGE = 10


@dataclass
class RunningTurn:
    # What was typed and attached, until it is stored. It goes back into the box if it cannot be.
    unsent: Ask | None = None
    # A first question that cannot be stored leaves no conversation behind.
    is_first_question: bool = False
    # None until the question is stored.
    turn_id: int | None = None
    # The text that has come since the turn was last stored.
    streamed: str = ""
    phase: Phase = Phase.THINKING
    # The phase in words: why it waits to try again, or how far a read-all has come.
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
        if self.streamed and not (self.phase is Phase.SEARCHING_THE_WEB and self.streamed.endswith("\n\n")):
            return ""
        if self.phase in (Phase.WAITING_TO_RETRY, Phase.PAUSED):
            # The wait or pause is over, and the turn has not yet said what it does next.
            return f"{Phase.THINKING.value}…"
        return f"{self.activity or self.phase.value}…"

    def is_subject_of(self, event: TurnEvent) -> bool:
        """A stopped turn's worker may still send events after the next turn has begun."""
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
        """Drops a turn that could not start, and returns it."""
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


class Paging:
    """`deleted` is called, in place of a load's own callback, when the conversation turns out to be gone."""

    def __init__(self, owner: tk.Misc, context: Context, turns: RunningTurns, deleted: Callable[[], object]) -> None:
        self._owner = owner
        self._context = context
        self._turns = turns
        self._deleted = deleted
        self._conversation = ""
        self._page = PageOfTurns()
        self._wanted_turns = TURNS_PER_PAGE
        # The message that the page is built around. It is 0 while the page reaches the end.
        self._around = 0

    @property
    def stops_short(self) -> bool:
        """Whether there are later turns than those loaded."""
        return self._around != 0

    def reset(self, conversation: str, around: int = 0) -> None:
        self._conversation = conversation
        self._page = PageOfTurns()
        self._wanted_turns = TURNS_PER_PAGE
        self._around = around

    def want_earlier(self) -> None:
        self._wanted_turns += 2 * TURNS_PER_PAGE

    def want_later(self) -> None:
        self._around = self._page.next_turn
        self._wanted_turns = len(self._page.shown) + TURNS_AFTER + 1

    def show_web_search(self, is_on: bool) -> None:
        self._page = replace(self._page, searches_web=is_on)

    def want_one_more(self) -> None:
        """Grows the page, so that a new turn does not push the first one off the page."""
        self._wanted_turns += 1

    def load(self, then: Callable[[], object]) -> None:
        app = self._context.app
        conversation = self._conversation
        count = self._wanted_turns
        around = self._around
        latest_before = self._turns.latest_in(conversation)

        def arrived(page: PageOfTurns) -> None:
            if conversation != self._conversation or around != self._around:
                return
            if self._page.exists and not page.exists and not self._is_running():
                self._deleted()
                return
            nothing_stored_meanwhile = latest_before is self._turns.latest_in(conversation)
            if nothing_stored_meanwhile and not self._is_running() and not _ends_running(page):
                self._turns.drop_latest(conversation)
            self._page = page
            if not page.next_turn:
                self._around = 0
            then()

        self._context.pump.call(self._owner, lambda: app.conversations.page(conversation, count, around), arrived)

    def current(self) -> PageOfTurns:
        """The loaded page, with what events have told of its last turn since."""
        page = self._page
        latest = self._turns.latest_in(self._conversation)
        if latest is None or page.next_turn:
            return page
        if not page.shown or latest.id > page.shown[-1].turn.id:
            return replace(page, shown=(*page.shown, TurnDetails(latest)))
        *earlier, last = page.shown
        if latest.id == last.turn.id and (self._is_running() or _ends_running(page)):
            return replace(page, shown=(*earlier, replace(last, turn=latest)))
        return page

    def turn_holding(self, message: int) -> int | None:
        for item in self._page.shown:
            if any(step.id == message for step in item.turn.steps):
                return item.turn.id
        return None

    def _is_running(self) -> bool:
        return self._turns.running_in(self._conversation) is not None


def _ends_running(page: PageOfTurns) -> bool:
    return bool(page.shown) and page.shown[-1].turn.state is TurnState.RUNNING
