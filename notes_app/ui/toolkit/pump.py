"""The one queue between the worker threads and Tk, and the workers for the window's own calls."""

import queue
import threading
import time
import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

from notes_app.core.log import report

BUSY_POLL_MS = 15
IDLE_POLL_MS = 100
# How long after the last event or call the queue is still polled at the busy rate.
BUSY_SECONDS = 1
# How long one tick may spend on events before Tk gets to draw.
BUDGET_SECONDS = 0.012
CLOSING_SECONDS = 10
T = TypeVar("T")


@dataclass(frozen=True)
class CallFailed:
    """The event for a failed call that had no `failed` handler, or whose owner is gone."""

    problem: str


@dataclass(frozen=True)
class _Subscription:
    kind: type
    owner: tk.Misc
    handler: Callable[[Any], object]


@dataclass(frozen=True)
class _Call:
    owner: tk.Misc
    work: Callable[[], Any]
    then: Callable[[Any], object] | None
    failed: Callable[[str], object] | None


@dataclass(frozen=True)
class _Finished:
    ticket: int
    value: Any = None
    problem: str = ""


class Pump:
    """Any thread may `post`. Everything else is for the Tk thread."""

    def __init__(self, root: tk.Tk, events: "queue.SimpleQueue[object]") -> None:
        self._root = root
        self._events = events
        self._subscriptions: list[_Subscription] = []
        # Workers are given tickets, so that none ever holds the last reference to a widget.
        self._calls: dict[int, _Call] = {}
        self._tickets = count()
        self._quick_tickets: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self._quick_worker = threading.Thread(target=self._work_in_order, daemon=True)
        self._busy_until = 0.0
        self._timer = root.after(0, self._tick)

    def start(self) -> None:
        """Quick calls wait until this is called."""
        self._quick_worker.start()

    def post(self, event: object) -> None:
        self._events.put(event)

    def send(self, event: object) -> None:
        """Runs the event's handlers now, where `post` waits for the next tick."""
        for subscription in self._subscriptions:
            if isinstance(event, subscription.kind) and subscription.owner.winfo_exists():
                subscription.handler(event)

    def on(self, kind: type[T], owner: tk.Misc, handler: Callable[[T], object]) -> None:
        """Handlers run in the order in which they were added. Each is dropped with its owner."""
        alive = [subscription for subscription in self._subscriptions if subscription.owner.winfo_exists()]
        self._subscriptions = [*alive, _Subscription(kind, owner, handler)]

    def call(
        self,
        owner: tk.Misc,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
        *,
        slow: bool = False,
    ) -> None:
        """Runs `work` off the Tk thread, and `then` or `failed` back on it if the owner is still there.

        Quick calls keep their order. A slow one gets its own thread.
        """
        ticket = next(self._tickets)
        self._calls[ticket] = _Call(owner, work, then, failed)
        self._busy_until = time.monotonic() + BUSY_SECONDS
        if slow:
            threading.Thread(target=self._run, args=(ticket,), daemon=True).start()
        else:
            self._quick_tickets.put(ticket)

    @property
    def idle(self) -> bool:
        return not self._calls and self._events.empty()

    def close(self) -> None:
        """Waits for the quick calls, such as saving a draft."""
        self._root.after_cancel(self._timer)
        self._quick_tickets.put(None)
        self._quick_worker.join(CLOSING_SECONDS)

    def _work_in_order(self) -> None:
        while (ticket := self._quick_tickets.get()) is not None:
            self._run(ticket)

    def _run(self, ticket: int) -> None:
        try:
            finished = _Finished(ticket, value=self._calls[ticket].work())
        except Exception as error:
            finished = _Finished(ticket, problem=report(error))
        self.post(finished)

    def _tick(self) -> None:
        started = time.monotonic()
        pause = BUSY_POLL_MS if started < self._busy_until else IDLE_POLL_MS
        # The next tick is set first, so that a handler which fails, or opens a dialog, cannot stop the polling.
        self._timer = self._root.after(pause, self._tick)
        while not self._events.empty() and time.monotonic() - started < BUDGET_SECONDS:
            self._busy_until = started + BUSY_SECONDS
            event = self._events.get()
            if isinstance(event, _Finished):
                self._finish(event)
            else:
                self.send(event)

    def _finish(self, finished: _Finished) -> None:
        call = self._calls.pop(finished.ticket)
        owner_is_there = call.owner.winfo_exists()
        if not finished.problem:
            if call.then and owner_is_there:
                call.then(finished.value)
        elif call.failed and owner_is_there:
            call.failed(finished.problem)
        else:
            self.post(CallFailed(finished.problem))
