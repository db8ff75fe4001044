"""Starts and stops the window's workers. Their methods only post requests, so the Tk thread may call them."""

import queue
from contextlib import suppress

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.workers.heartbeat import Heartbeat
from notes_app.workers.live_index import LiveIndex
from notes_app.workers.turn_loop import TurnLoop


class Background:
    def __init__(self, app: NotesApp, events: "queue.SimpleQueue[object]") -> None:
        self._app = app
        self.turns = TurnLoop(app, events.put)
        self.index = LiveIndex(app.indexing, app.settings, events.put)
        self._heartbeat = Heartbeat(app, self.turns, self.index, events.put)

    def start(self) -> None:
        self.turns.start()
        self.index.start()
        self._heartbeat.start()

    def close(self) -> None:
        """Running turns are stopped, which stores what they had. This waits, so it is not for the Tk thread."""
        self._heartbeat.close()
        self.turns.close()
        self.index.close()
        with suppress(NotesError):
            self._app.memories.share()
