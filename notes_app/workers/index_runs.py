"""One piece of indexing on a thread of its own, and what it reports to live_index.py."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto

from notes_app.core.errors import DamagedDatabase
from notes_app.core.log import report
from notes_app.core.progress import Progress
from notes_app.services.indexing import Counts, IndexingService

# Embedding and recognising rest until there has been no search for this long.
GIVE_WAY_SECONDS = 0.4
Steps = Generator[Progress, None, object]


class Lane(Enum):
    """Each lane has one run at a time, so a saved note never waits behind a slow PDF or a backlog of vectors.

    The sidebar shows the first that is busy.
    """

    TEXT = auto()
    DOCUMENTS = auto()
    VECTORS = auto()
    # It rests while any other is busy.
    PICTURES = auto()


@dataclass(frozen=True)
class Progressed:
    lane: Lane
    progress: Progress


@dataclass(frozen=True)
class Finished:
    lane: Lane
    # What the steps returned. None if they failed or were abandoned.
    result: object = None
    counts: Counts | None = None
    problem: str = ""
    # The index was damaged and has been started afresh.
    repaired: bool = False
    processor_seconds: float = 0


class Run(threading.Thread):
    """It reads the events that its owner sets, and otherwise only reports."""

    def __init__(
        self,
        lane: Lane,
        steps: Steps,
        indexing: IndexingService,
        unpaused: threading.Event,
        tell: Callable[[Progressed | Finished], None],
    ) -> None:
        super().__init__(name=f"index {lane.name.lower()}", daemon=True)
        self.abandoned = threading.Event()
        self._resting = threading.Event()
        self._lane = lane
        self._steps = steps
        self._indexing = indexing
        self._unpaused = unpaused
        self._tell = tell

    def rest(self, resting: bool) -> None:
        """From its next progress on."""
        if resting:
            self._resting.set()
        else:
            self._resting.clear()

    def run(self) -> None:
        try:
            with closing(self._steps):
                result = self._take_steps()
            self._tell(Finished(self._lane, result, self._indexing.counts(), processor_seconds=time.thread_time()))
        except Exception as error:
            self._tell(self._after_failure(error))

    def _take_steps(self) -> object:
        while not self.abandoned.is_set():
            try:
                progress = next(self._steps)
            except StopIteration as end:
                return end.value
            self._tell(Progressed(self._lane, progress))
            self._unpaused.wait()
            while self._resting.is_set() and not self.abandoned.wait(0.05):
                continue
            if self._lane in (Lane.VECTORS, Lane.PICTURES):
                self._give_way_to_searches()
        return None

    def _give_way_to_searches(self) -> None:
        while time.monotonic() - self._indexing.last_searched() < GIVE_WAY_SECONDS:
            time.sleep(0.05)

    def _after_failure(self, error: Exception) -> Finished:
        try:
            if isinstance(error, DamagedDatabase) and self._indexing.repair():
                return Finished(self._lane, repaired=True)
        except Exception as failure:
            return Finished(self._lane, problem=report(failure))
        return Finished(self._lane, problem=report(error))
