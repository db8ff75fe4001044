"""The thread on which the window's turns and background jobs run."""

import asyncio
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from notes_app.app import NotesApp
from notes_app.assistant.intents import Intent
from notes_app.conversations.turns import Turn
from notes_app.core.importing import without_collecting
from notes_app.core.log import report
from notes_app.workers.events import DataChanged, NotStarted, Post

if TYPE_CHECKING:
    from notes_app.assistant.turn import TurnRun

# Jobs are taken a few at a time, so that a new turn's jobs overtake a long queue of imports.
JOBS_AT_A_TIME = 3
CLOSE_SECONDS = 5
# A question asked at launch waits this long at most for the notes that changed while the app was closed.
FIRST_SCAN_SECONDS = 5


@dataclass(frozen=True)
class _Running:
    run: "TurnRun"
    task: "asyncio.Task[Turn]"


class TurnLoop:
    """An asyncio loop, so that Stop can cancel a request that has stalled.

    The loop's thread owns the running turns and the jobs' task. The public methods hand it a request and return.
    """

    def __init__(self, app: NotesApp, post: Post, has_scanned: threading.Event) -> None:
        self._has_scanned = has_scanned
        self._app = app
        self._post = post
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="turns", daemon=True)
        # The running turns, by their conversation.
        self._running: dict[str, _Running] = {}
        self._jobs: asyncio.Task[None] | None = None
        self._loading: threading.Thread | None = None
        self._is_closing = False
        # Only the loop sets this event. Other threads may read it.
        self.idle = threading.Event()
        self.idle.set()

    def start(self) -> None:
        self._thread.start()

    def get_ready(self) -> None:
        """Loads what a question needs, while the user is still typing it."""
        self._loop.call_soon_threadsafe(self._get_ready)

    def start_turn(self, intent: Intent) -> None:
        self.get_ready()
        self._loop.call_soon_threadsafe(self._start_turn, intent)

    def stop_turn(self, conversation: str) -> None:
        # The extra hop lets a turn that was just started take its first step, so that it can report how it ended.
        self._loop.call_soon_threadsafe(self._loop.call_soon, self._stop_turn, conversation)

    def pause_turn(self, conversation: str, paused: bool) -> None:
        self._loop.call_soon_threadsafe(self._pause_turn, conversation, paused)

    def work_on_jobs(self) -> None:
        self._loop.call_soon_threadsafe(self._start_jobs)

    def close(self) -> None:
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self._wind_down(), self._loop).result(CLOSE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(2)
        if not self._loop.is_running():
            self._loop.close()

    def _load(self) -> None:
        with without_collecting():
            self._app.asking.get_ready()

    # The methods below run on the loop's thread.

    def _get_ready(self) -> None:
        if self._loading is None:
            self._loading = threading.Thread(target=self._load, name="get ready", daemon=True)
            self._loading.start()

    def _start_turn(self, intent: Intent) -> None:
        # The first turn waits for imports here, and the index gives way to those too.
        self.idle.clear()
        try:
            run = self._app.asking.start(intent, self._post)
        except Exception as error:
            self._note_if_idle()
            self._post(NotStarted(intent.conversation, report(error)))
            return
        run.wait_for_index = lambda: self._has_scanned.wait(FIRST_SCAN_SECONDS)
        running = _Running(run, self._loop.create_task(run.run()))
        self._running[intent.conversation] = running
        running.task.add_done_callback(lambda _task: self._turn_ended(running))

    def _turn_ended(self, ended: _Running) -> None:
        conversation = ended.run.conversation
        # A task that is cancelled before its first step never runs.
        ended.run.release_lease()
        if self._running.get(conversation) is ended:
            del self._running[conversation]
        self._note_if_idle()
        if not ended.task.cancelled() and (error := ended.task.exception()):
            self._post(NotStarted(conversation, report(error)))
        self._start_jobs()

    def _note_if_idle(self) -> None:
        if not self._running:
            self.idle.set()

    def _stop_turn(self, conversation: str) -> None:
        if running := self._running.get(conversation):
            running.task.cancel()

    def _pause_turn(self, conversation: str, paused: bool) -> None:
        running = self._running.get(conversation)
        if running and paused:
            running.run.may_continue.clear()
        elif running:
            running.run.may_continue.set()

    def _start_jobs(self) -> None:
        is_at_work = self._jobs is not None and not self._jobs.done()
        if not is_at_work and not self._is_closing:
            self._jobs = self._loop.create_task(self._do_jobs())

    async def _do_jobs(self) -> None:
        try:
            while await self._app.asking.do_some_jobs(JOBS_AT_A_TIME):
                self._post(DataChanged())
        except Exception as error:
            # The jobs stay queued, and the next heartbeat tries again.
            report(error)

    async def _wind_down(self) -> None:
        self._is_closing = True
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
