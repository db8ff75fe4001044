"""Which turns of the open conversation are loaded: its last ones, or those around one message."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import replace

from notes_app.services.conversations import TURNS_AFTER, Page, Shown
from notes_app.services.values import TurnState
from notes_app.ui.chat.running_turns import RunningTurns
from notes_app.ui.context import Context

TURNS_PER_PAGE = 10


class Paging:
    """`deleted` is called, in place of a load's own callback, when the conversation turns out to be gone."""

    def __init__(self, owner: tk.Misc, context: Context, turns: RunningTurns, deleted: Callable[[], object]) -> None:
        self._owner = owner
        self._context = context
        self._turns = turns
        self._deleted = deleted
        self._conversation = ""
        self._page = Page()
        self._wanted_turns = TURNS_PER_PAGE
        # The message that the page is built around. It is 0 while the page reaches the end.
        self._around = 0

    @property
    def stops_short(self) -> bool:
        """Whether there are later turns than those loaded."""
        return self._around != 0

    def reset(self, conversation: str, around: int = 0) -> None:
        self._conversation = conversation
        self._page = Page()
        self._wanted_turns = TURNS_PER_PAGE
        self._around = around

    def want_earlier(self) -> None:
        self._wanted_turns += 2 * TURNS_PER_PAGE

    def want_later(self) -> None:
        self._around = self._page.next_turn
        self._wanted_turns = len(self._page.shown) + TURNS_AFTER + 1

    def want_one_more(self) -> None:
        """So that a new turn does not push the first one off the page."""
        self._wanted_turns += 1

    def load(self, then: Callable[[], object]) -> None:
        app = self._context.app
        conversation = self._conversation
        count = self._wanted_turns
        around = self._around
        latest_before = self._turns.latest_in(conversation)

        def arrived(page: Page) -> None:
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

    def current(self) -> Page:
        """The loaded page, with what events have told of its last turn since."""
        page = self._page
        latest = self._turns.latest_in(self._conversation)
        if latest is None or page.next_turn:
            return page
        if not page.shown or latest.id > page.shown[-1].turn.id:
            return replace(page, shown=(*page.shown, Shown(latest)))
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


def _ends_running(page: Page) -> bool:
    return bool(page.shown) and page.shown[-1].turn.state is TurnState.RUNNING
