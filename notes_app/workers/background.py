"""The window's worker threads. They speak to it only through one queue of frozen events."""

import asyncio
import queue
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from notes_app.app import NotesApp
from notes_app.assistant.api import client
from notes_app.assistant.api.endpoint import NoKey
from notes_app.assistant.turn import TurnRun
from notes_app.core.errors import NotesError
from notes_app.core.log import report
from notes_app.services.conversations import Emit
from notes_app.workers.live_index import LiveIndex

HEARTBEAT_SECONDS = 1
SHARE_SECONDS, JOBS_SECONDS, SNAPSHOT_SECONDS = 20, 30, 600


@dataclass(frozen=True)
class DataChanged:
    """Conversations or memories changed, here or in another process."""


@dataclass(frozen=True)
class NotStarted:
    """The question could not be stored, and goes back to the composer."""

    conversation: str
    problem: str


class Background:
    def __init__(self, app: NotesApp, events: "queue.SimpleQueue[object]") -> None:
        self._app, self._emit = app, events.put
        self.index = LiveIndex(app, events.put)
        self._settings = app.settings.current
        self._loop = asyncio.new_event_loop()
        self._turns: dict[str, tuple[asyncio.Task[Any], TurnRun]] = {}
        self._chores: asyncio.Task[None] | None = None
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=work, daemon=True) for work in (self._loop.run_forever, self._heartbeat)
        ]

    def start(self) -> None:
        # Built here, once, before threads could race to do it.
        _ = self._app.chat
        self.index.start()
        for thread in self._threads:
            thread.start()

    def begin(self, conversation: str, start: Callable[[Emit], TurnRun]) -> None:
        def launch() -> None:
            try:
                run = start(self._emit)
            except Exception as error:
                self._emit(NotStarted(conversation, report(error)))
                return
            task = self._loop.create_task(run.run())
            self._turns[conversation] = (task, run)
            task.add_done_callback(lambda _: self._finished(conversation, task))

        self._loop.call_soon_threadsafe(launch)

    def _finished(self, conversation: str, task: "asyncio.Task[Any]") -> None:
        if self._turns.get(conversation, (None,))[0] is task:
            del self._turns[conversation]
        if not task.cancelled() and (error := task.exception()):
            self._emit(NotStarted(conversation, report(error)))
        self._start_chores()

    def _with_turn(self, conversation: str, act: Callable[["asyncio.Task[Any]", TurnRun], object]) -> None:
        def now() -> None:
            if conversation in self._turns:
                act(*self._turns[conversation])

        # Two hops, so that a turn launched just before has taken its first step and can say how it ended.
        self._loop.call_soon_threadsafe(self._loop.call_soon, now)

    def stop_turn(self, conversation: str) -> None:
        self._with_turn(conversation, lambda task, _: task.cancel())

    def pause_turn(self, conversation: str, paused: bool) -> None:
        self._with_turn(conversation, lambda _, run: run.may_continue.clear() if paused else run.may_continue.set())

    def list_models(self, typed_key: str = "") -> list[str]:
        """Blocks, so it is for a worker thread. It doubles as the test of a key."""
        client.preload()
        return self._wait(client.list_models(self._app.services.gateway.endpoint(typed_key)))  # type: ignore[no-any-return]

    def _wait(self, work: Coroutine[Any, Any, Any], seconds: float | None = None) -> Any:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(seconds)

    def work_on_jobs(self) -> None:
        self._loop.call_soon_threadsafe(self._start_chores)

    def _start_chores(self) -> None:
        if not self._stop.is_set() and (self._chores is None or self._chores.done()):
            self._chores = self._loop.create_task(self._do_chores())

    async def _do_chores(self) -> None:
        try:
            # A few at a time, so that a new turn's jobs overtake a long queue of imports.
            while await self._app.services.extraction.work(most=3):
                self._emit(DataChanged())
        except NoKey:
            pass
        except Exception as error:
            report(error)

    def follow_settings(self) -> None:
        before, self._settings = self._settings, self._app.settings.current
        self.index.settings_changed(before, self._settings)

    def _heartbeat(self) -> None:
        app, seen = self._app, -1
        due = {"share": 0.0, "jobs": 0.0, "snapshot": time.monotonic() + 60, "complain": 0.0}

        def is_due(name: str, every: float) -> bool:
            if time.monotonic() < due[name]:
                return False
            due[name] = time.monotonic() + every
            return True

        while not self._stop.wait(HEARTBEAT_SECONDS):
            try:
                self.follow_settings()
                change = app.database.last_change()
                if changed := change != seen:
                    seen = change
                    self._emit(DataChanged())
                    self.index.catch_up()
                if is_due("share", SHARE_SECONDS) or (changed and not self._turns):
                    app.share_memories()
                if is_due("jobs", JOBS_SECONDS):
                    self.work_on_jobs()
                if is_due("snapshot", SNAPSHOT_SECONDS):
                    app.database.snapshot_if_due()
            except Exception as error:
                if is_due("complain", 600):
                    app.notify(report(error))

    def close(self) -> None:
        """Running turns are stopped, which stores what they had."""

        async def wind_down() -> None:
            tasks = [task for task in asyncio.all_tasks() if task is not asyncio.current_task()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        self._stop.set()
        with suppress(TimeoutError):
            self._wait(wind_down(), 5)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self.index.close()
        for thread in self._threads:
            thread.join(2)
        if not self._loop.is_running():
            self._loop.close()
        with suppress(NotesError):
            self._app.share_memories()
