"""Keeps the index current while the window is open: decides which run starts when."""

import math
import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from notes_app.core.errors import DamagedDatabase
from notes_app.core.log import log, report
from notes_app.core.progress import Progress
from notes_app.services.indexing import Counts, IndexingService, TextScanned
from notes_app.services.settings import SettingsService
from notes_app.workers.events import IndexState, Post

# MERGED index_runs: One piece of indexing on a thread of its own, and what it reports to live_index.py.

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


class IndexRun(threading.Thread):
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


# MERGED live_index: Keeps the index current while the window is open: decides which run starts when.

# Even with no event, the folder is looked over this often: for locked files, and drives that send none.
LOOK_OVER_SECONDS = 20.0
# A large folder is looked over less often, to keep that under this share of a core.
LOOK_OVER_SHARE = 0.002
LONGEST_LOOK_OVER_SECONDS = 300.0
# A change that a look-over found may be one whose event is still on its way.
LATE_EVENT_SECONDS = 2
RETRY_MODEL_SECONDS = 300
CLOSE_SECONDS = 3
_SETTINGS_THAT_MATTER = {
    "folder",
    "added_folders",
    "download_cloud_files",
    "exclusions",
    "exclusions_confirmed",
    "follow_links",
    "read_pictures",
    "embedding_model",
    "store",
}
NEVER = math.inf


class LiveIndex:
    """One thread owns all the state here. Callers, the watcher and the runs put requests on its queue."""

    def __init__(self, indexing: IndexingService, settings: SettingsService, post: Post) -> None:
        self._indexing = indexing
        self._settings = settings
        self._post = post
        self._requests: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._owner = threading.Thread(target=self._serve, name="live index", daemon=True)
        # Set by the owner, and read by the watcher and the runs.
        self._closing = threading.Event()
        self._stop_watching = threading.Event()
        self._unpaused = threading.Event()
        self._unpaused.set()

        self._settings_followed: dict[str, object] = {}
        self._watcher: threading.Thread | None = None
        self._is_polling = False
        self._is_cancelled = False
        self._runs: dict[Lane, IndexRun] = {}
        # The lanes that have a run to make, and the folders whose contents each lane's next run compares.
        self._wanted: set[Lane] = set()
        self._to_verify: dict[Lane, set[str]] = {}
        self._rebuild_wanted = False
        # Of the runs in hand.
        self._verifying: dict[Lane, set[str]] = {}
        self._is_checking_the_watcher = False
        # By the monotonic clock.
        self._look_over_at = NEVER
        self._look_over_seconds = LOOK_OVER_SECONDS
        self._start_polling_at = NEVER
        self._retry_vectors_at = NEVER
        # What is shown.
        self._progress: dict[Lane, Progress] = {}
        self._problems: dict[Lane, str] = {}
        self._counts = Counts()
        self._shown = IndexState()

    # Any thread may call these.

    def start(self) -> None:
        self.follow_settings()
        self._owner.start()

    def follow_settings(self) -> None:
        self._requests.put(self._follow_settings)

    def reindex(self, *, rebuild: bool = False, folder: str | None = None) -> None:
        """Of all folders, or of the one with this key."""
        self._requests.put(partial(self._reindex, rebuild, folder))

    def embed_waiting(self) -> None:
        self._requests.put(self._want_vectors)

    def pause(self, paused: bool) -> None:
        self._requests.put(self._unpaused.clear if paused else self._unpaused.set)

    def cancel(self) -> None:
        """Drops the work in hand, until Re-index or the next start. Edits to text files are still read."""
        self._requests.put(self._cancel)

    def close(self) -> None:
        self._requests.put(self._close)
        self._owner.join()

    # All below runs on the owner's thread.

    def _serve(self) -> None:
        while not self._closing.is_set():
            try:
                self._next_request()()
                if self._unpaused.is_set() and not self._closing.is_set():
                    self._start_runs()
            except Exception as error:
                self._problems[Lane.TEXT] = report(error)
            if self._state() != self._shown:
                self._show()

    def _next_request(self) -> Callable[[], None]:
        next_timer = min(self._look_over_at, self._start_polling_at, self._retry_vectors_at)
        try:
            return self._requests.get(timeout=None if next_timer == NEVER else max(next_timer - time.monotonic(), 0))
        except queue.Empty:
            return self._follow_timers

    def _follow_timers(self) -> None:
        now = time.monotonic()
        if now >= self._look_over_at:
            self._look_over_at = now + self._look_over_seconds
            self._look_over()
        if now >= self._retry_vectors_at:
            self._retry_vectors_at = NEVER
            self._wanted.add(Lane.VECTORS)
        if now >= self._start_polling_at:
            log.info("a change came with no event; polling from now on")
            self._watch(polling=True)

    def _follow_settings(self) -> None:
        settings = self._settings.read().model_dump(include=_SETTINGS_THAT_MATTER)
        if settings != self._settings_followed:
            self._settings_followed = settings
            self._abandon_runs()
            self._start_again()
            self._watch(polling=False)

    def _reindex(self, rebuild: bool, folder: str | None) -> None:
        if rebuild:
            self._rebuild_wanted = True
            self._abandon_runs()
        self._verify_next(Lane.TEXT, self._indexing.folder_keys() if folder is None else {folder})
        self._start_again()
        self._unpaused.set()

    def _verify_next(self, lane: Lane, folders: set[str]) -> None:
        self._to_verify.setdefault(lane, set()).update(folders)

    def _start_again(self) -> None:
        self._is_cancelled = False
        self._problems.pop(Lane.VECTORS, None)
        self._problems.pop(Lane.PICTURES, None)
        self._wanted.add(Lane.TEXT)

    def _cancel(self) -> None:
        self._is_cancelled = True
        self._abandon_runs()
        self._unpaused.set()

    def _abandon_runs(self) -> None:
        for run in self._runs.values():
            run.abandoned.set()

    def _close(self) -> None:
        self._closing.set()
        self._stop_watching.set()
        self._abandon_runs()
        self._unpaused.set()
        for thread in filter(None, (*self._runs.values(), self._watcher)):
            thread.join(CLOSE_SECONDS)

    def _watch(self, *, polling: bool) -> None:
        self._is_polling = polling
        self._start_polling_at = NEVER
        self._stop_watching.set()
        self._stop_watching = threading.Event()
        changed = partial(self._requests.put, self._folder_changed)
        watch = partial(self._indexing.watch, changed, self._stop_watching, polling=polling)
        self._watcher = threading.Thread(target=watch, name="watcher", daemon=True)
        self._watcher.start()

    def _folder_changed(self) -> None:
        self._wanted.add(Lane.TEXT)
        self._start_polling_at = NEVER

    def _want_vectors(self) -> None:
        """After a failure, only the timer, Re-index or a change of settings tries again."""
        if Lane.VECTORS not in self._problems:
            self._wanted.add(Lane.VECTORS)

    def _look_over(self) -> None:
        if Lane.TEXT not in self._runs and self._unpaused.is_set() and not self._is_cancelled:
            # While documents or pictures are being read, a new note says nothing about the watcher.
            is_reading = Lane.DOCUMENTS in self._runs or Lane.PICTURES in self._runs
            self._is_checking_the_watcher = not self._is_polling and not is_reading
            self._wanted.add(Lane.TEXT)

    def _start_runs(self) -> None:
        if self._is_cancelled:
            self._wanted &= {Lane.TEXT}
        ready = self._wanted - self._runs.keys()
        others_are_busy = bool((self._wanted | self._runs.keys()) - {Lane.PICTURES})
        if others_are_busy:
            ready.discard(Lane.PICTURES)
        if pictures := self._runs.get(Lane.PICTURES):
            pictures.rest(others_are_busy)
        for lane in ready:
            self._wanted.remove(lane)
            if lane in self._to_verify:
                self._verifying[lane] = self._to_verify.pop(lane)
            self._runs[lane] = IndexRun(lane, self._steps(lane), self._indexing, self._unpaused, self._hear)
            self._runs[lane].start()

    def _steps(self, lane: Lane) -> Steps:
        """Generators, which do nothing until the run takes their first step."""
        verify = self._verifying.get(lane, set())
        if lane is Lane.DOCUMENTS:
            return self._indexing.scan_documents(verify=verify)
        if lane is Lane.PICTURES:
            return self._indexing.recognise()
        if lane is Lane.VECTORS:
            return self._indexing.embed_and_warm_up(proceed=lambda: not self._closing.is_set())
        steps = self._indexing.scan_text(verify=verify, rebuild=self._rebuild_wanted)
        self._rebuild_wanted = False
        return steps

    def _hear(self, news: Progressed | Finished) -> None:
        """Called on a run's thread."""
        self._requests.put(partial(self._take_in, news))

    def _take_in(self, news: Progressed | Finished) -> None:
        if isinstance(news, Progressed):
            self._progress[news.lane] = news.progress
            return
        del self._runs[news.lane]
        self._progress.pop(news.lane, None)
        self._problems.pop(news.lane, None)
        self._counts = news.counts or self._counts
        if news.problem:
            self._problems[news.lane] = news.problem
        if news.repaired:
            self._wanted.add(Lane.TEXT)
        if news.lane is Lane.VECTORS:
            self._retry_vectors_at = time.monotonic() + RETRY_MODEL_SECONDS
        elif news.lane is not Lane.PICTURES or news.result != 0:
            self._want_vectors()
        if news.lane in (Lane.TEXT, Lane.DOCUMENTS) and Lane.PICTURES not in self._problems:
            self._wanted.add(Lane.PICTURES)
        # Starting again puts a new picture first.
        if news.lane is Lane.DOCUMENTS and Lane.PICTURES in self._runs:
            self._runs[Lane.PICTURES].abandoned.set()
        if news.lane is Lane.TEXT:
            self._after_text(news)
        self._verifying.pop(news.lane, None)

    def _after_text(self, finished: Finished) -> None:
        if isinstance(scanned := finished.result, TextScanned):
            if scanned.problem:
                self._problems[Lane.TEXT] = scanned.problem
            self._plan_documents(scanned)
            # A change that no event announced means that this drive sends none, unless one is still on its way.
            if self._is_checking_the_watcher and scanned.found_changes and Lane.TEXT not in self._wanted:
                self._start_polling_at = time.monotonic() + LATE_EVENT_SECONDS
        if self._is_checking_the_watcher:
            affordable = finished.processor_seconds / LOOK_OVER_SHARE
            self._look_over_seconds = min(max(LOOK_OVER_SECONDS, affordable), LONGEST_LOOK_OVER_SECONDS)
        self._is_checking_the_watcher = False
        self._look_over_at = time.monotonic() + self._look_over_seconds
        self._show()

    def _plan_documents(self, scanned: TextScanned) -> None:
        if not scanned.documents_left:
            self._problems.pop(Lane.DOCUMENTS, None)
            return
        self._wanted.add(Lane.DOCUMENTS)
        if Lane.TEXT in self._verifying:
            self._verify_next(Lane.DOCUMENTS, self._verifying[Lane.TEXT])
        # Starting again puts the newest first. A check of the contents would lose its place.
        if Lane.DOCUMENTS in self._runs and Lane.DOCUMENTS not in self._verifying:
            self._runs[Lane.DOCUMENTS].abandoned.set()

    def _state(self) -> IndexState:
        return IndexState(
            progress=next((self._progress[lane] for lane in Lane if lane in self._progress), None),
            notes=self._counts.notes,
            skipped=self._counts.skipped,
            problem=next((self._problems[lane] for lane in Lane if lane in self._problems), ""),
            paused=not self._unpaused.is_set(),
            cancelled=self._is_cancelled,
        )

    def _show(self) -> None:
        self._shown = self._state()
        self._post(self._shown)
