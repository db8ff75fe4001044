"""Starts and stops the window's workers. Their methods only post requests, so the Tk thread may call them."""

import queue
import threading
import time
from contextlib import suppress

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.core.log import report
from notes_app.core.times import follow_time_zone
from notes_app.storage.settings import Settings
from notes_app.workers.events import DataChanged, Post, SettingsChanged
from notes_app.workers.live_index import LiveIndex
from notes_app.workers.turn_loop import TurnLoop

BEAT_SECONDS = 1


class Background:
    def __init__(self, app: NotesApp, events: "queue.SimpleQueue[object]") -> None:
        self._app = app
        has_scanned = threading.Event()
        self.turns = TurnLoop(app, events.put, has_scanned)
        self.index = LiveIndex(app.indexing, app.settings, events.put, self.turns.idle, has_scanned)
        self._heartbeat = Heartbeat(app, self.turns, self.index, events.put)

    def start(self) -> None:
        self.turns.start()
        self.index.start()
        self._heartbeat.start()

    def close(self) -> None:
        """Stops running turns, which store what they have. This blocks, so the Tk thread must not call it."""
        self._heartbeat.close()
        self.turns.close()
        self.index.close()
        with suppress(NotesError):
            self._app.memories.share()


class _Every:
    def __init__(self, seconds: float, first_after: float = 0) -> None:
        self._seconds = seconds
        self._next = time.monotonic() + first_after

    def is_due(self) -> bool:
        """Returns True once in each period."""
        if time.monotonic() < self._next:
            return False
        self._next = time.monotonic() + self._seconds
        return True


class Heartbeat:
    """Once a second, notices what other processes changed and starts due chores. Its thread owns all its state."""

    def __init__(self, app: NotesApp, turns: TurnLoop, index: LiveIndex, post: Post) -> None:
        self._app = app
        self._turns = turns
        self._index = index
        self._post = post
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._beat_until_stopped, name="heartbeat", daemon=True)
        self._settings_seen: Settings | None = None
        self._change_seen: int | None = None
        self._sharing = _Every(20)
        self._jobs = _Every(30)
        # A change whose drive went away half-way is taken back once the drive is there again.
        self._interrupted = _Every(5)
        self._snapshot = _Every(600, first_after=60)
        self._complaint = _Every(600)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join(2)

    def _beat_until_stopped(self) -> None:
        while not self._stop.wait(BEAT_SECONDS):
            try:
                self._beat()
            except Exception as error:
                if self._complaint.is_due():
                    self._app.notify(report(error))

    def _beat(self) -> None:
        follow_time_zone()
        self._notice_settings()
        data_changed = self._notice_data()
        # A running turn changes the data at every step, and a server need not hear of each.
        if self._sharing.is_due() or (data_changed and self._turns.idle.is_set()):
            self._app.memories.share()
        if self._jobs.is_due():
            self._turns.work_on_jobs()
        if self._interrupted.is_due():
            self._app.changes.finish_interrupted()
        if self._snapshot.is_due():
            self._app.backups.snapshot_if_due()

    def _notice_settings(self) -> None:
        settings = self._app.settings.read()
        if settings != self._settings_seen:
            self._settings_seen = settings
            self._post(SettingsChanged(settings))
            self._index.follow_settings()

    def _notice_data(self) -> bool:
        change = self._app.indexing.last_change()
        if change == self._change_seen:
            return False
        self._change_seen = change
        self._post(DataChanged())
        self._index.embed_waiting()
        return True
