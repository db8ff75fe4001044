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
from notes_app.ui.messages import Notice

BUSY_POLL_MS, IDLE_POLL_MS = 15, 100
BUDGET_SECONDS = 0.012
T = TypeVar("T")


@dataclass(frozen=True)
class _Finished:
    ticket: int
    value: Any = None
    problem: str = ""


class Pump:
    def __init__(self, root: tk.Tk, events: "queue.SimpleQueue[object]") -> None:
        self._root, self._events = root, events
        self._handlers: list[tuple[type, tk.Misc, Callable[[Any], object]]] = []
        # Callbacks stay on this side, so that no worker ever holds the last reference to a widget.
        self._pending: dict[
            int, tuple[tk.Misc, Callable[[], Any], Callable[[Any], object] | None, Callable[[str], object] | None]
        ] = {}
        self._tickets = count()
        self._ordered: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self._worker = threading.Thread(target=self._work_in_order, daemon=True)
        self._worker.start()
        self._busy_until = 0.0
        self._timer = root.after(0, self._tick)

    def post(self, event: object) -> None:
        self._events.put(event)

    def on(self, kind: type[T], owner: tk.Misc, handler: Callable[[T], object]) -> None:
        """The handler is dropped with its owner."""
        self._handlers = [*(entry for entry in self._handlers if entry[1].winfo_exists()), (kind, owner, handler)]

    def call(
        self,
        owner: tk.Misc,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
        *,
        slow: bool = False,
    ) -> None:
        """Runs `work` off the Tk thread. Quick calls keep their order; a slow one gets its own thread."""
        ticket = next(self._tickets)
        self._pending[ticket] = (owner, work, then, failed)
        self._busy_until = time.monotonic() + 1
        if slow:
            threading.Thread(target=self._run, args=(ticket,), daemon=True).start()
        else:
            self._ordered.put(ticket)

    def _work_in_order(self) -> None:
        while (ticket := self._ordered.get()) is not None:
            self._run(ticket)

    def _run(self, ticket: int) -> None:
        try:
            self.post(_Finished(ticket, self._pending[ticket][1]()))
        except Exception as error:
            self.post(_Finished(ticket, problem=report(error)))

    @property
    def idle(self) -> bool:
        return not self._pending and self._events.empty()

    def _tick(self) -> None:
        started = time.monotonic()
        # Set first, so that a handler which fails, or opens a dialog, cannot stop the polling.
        self._timer = self._root.after(BUSY_POLL_MS if started < self._busy_until else IDLE_POLL_MS, self._tick)
        while not self._events.empty() and time.monotonic() - started < BUDGET_SECONDS:
            self._busy_until = started + 1
            self._dispatch(self._events.get())

    def _dispatch(self, event: object) -> None:
        if not isinstance(event, _Finished):
            for kind, owner, handler in self._handlers:
                if isinstance(event, kind) and owner.winfo_exists():
                    handler(event)
            return
        owner, _, then, failed = self._pending.pop(event.ticket)
        if event.problem and failed and owner.winfo_exists():
            failed(event.problem)
        elif event.problem:
            self.post(Notice(event.problem))
        elif then and owner.winfo_exists():
            then(event.value)

    def close(self) -> None:
        """Waits for the quick calls, such as saving a draft."""
        self._root.after_cancel(self._timer)
        self._ordered.put(None)
        self._worker.join(10)


class Debounce:
    """Calls once, after things have been quiet for a while."""

    def __init__(self, widget: tk.Misc, milliseconds: int, action: Callable[[], object]) -> None:
        self._widget, self._milliseconds, self._action = widget, milliseconds, action
        self._timer = ""
        widget.bind("<Destroy>", lambda event: self.cancel() if event.widget is widget else None, add=True)

    def __call__(self, *_: object) -> None:
        self.cancel()
        self.soon()

    def soon(self, milliseconds: int | None = None) -> None:
        """As calling it, but a call that is already due is not put off."""
        self._timer = self._timer or self._widget.after(milliseconds or self._milliseconds, self.now)

    def now(self) -> None:
        self.cancel()
        self._action()

    def cancel(self) -> None:
        if self._timer:
            self._widget.after_cancel(self._timer)
            self._timer = ""
