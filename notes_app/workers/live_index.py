"""Keeps the index current while the window is open: decides which stage runs when.

Each stage has one run at a time, on a thread of its own, so a saved note never waits behind a PDF, OCR or vectors.
"""

import math
import queue
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from notes_app.core.errors import DamagedDatabase
from notes_app.core.log import log, report
from notes_app.core.progress import Progress
from notes_app.formats.table import SLOW_READERS
from notes_app.indexing.stages import STAGES, TEXT, VECTORS, Outcome, RunOptions, Stage, Steps
from notes_app.services.indexing import Counts, IndexingService
from notes_app.workers.events import IndexState, Post

if TYPE_CHECKING:
    from notes_app.services.settings import SettingsService

# The stages that are not scans rest until there has been no search for this long.
GIVE_WAY_SECONDS = 0.4
# Chroma and a new watcher wait while a question is being answered, for this long at most.
GIVE_WAY_TO_TURNS_SECONDS = 6
# After a key in the editor, no run starts for this long. Indexing a large note holds up the keys, Chroma above all.
SCAN_AFTER_TYPING_SECONDS = 2.0
OTHERS_AFTER_TYPING_SECONDS = 30.0
# Even with no event, the folder is looked over this often: for locked files, and drives that send none.
LOOK_OVER_SECONDS = 20.0
# A large folder is looked over less often, to keep that under this share of a core.
LOOK_OVER_SHARE = 0.002
LONGEST_LOOK_OVER_SECONDS = 300.0
# When a periodic scan finds a change, the watcher has this long to report it too before it counts as broken.
LATE_EVENT_SECONDS = 2
CLOSE_SECONDS = 3
_SETTINGS_THAT_MATTER = {
    "folder",
    "added_folders",
    "download_cloud_files",
    "exclusions",
    "exclusions_confirmed",
    "follow_links",
    "embedding_model",
    "store",
    *(reader.setting for reader in SLOW_READERS if reader.setting),
}
NEVER = math.inf


@dataclass(frozen=True)
class Progressed:
    stage: Stage
    progress: Progress


@dataclass(frozen=True)
class Finished:
    stage: Stage
    # None if the run failed or was abandoned.
    outcome: Outcome | None = None
    counts: Counts | None = None
    problem: str = ""
    # The index was damaged and has been started afresh.
    repaired: bool = False
    processor_seconds: float = 0


class IndexRun(threading.Thread):
    """One run of a stage. It reads the events that LiveIndex sets, and otherwise only reports."""

    def __init__(
        self,
        stage: Stage,
        steps: Steps,
        indexing: IndexingService,
        unpaused: threading.Event,
        tell: Callable[[Progressed | Finished], None],
    ) -> None:
        super().__init__(name=f"index {stage.name}", daemon=True)
        self.abandoned = threading.Event()
        self._resting = threading.Event()
        self._stage = stage
        self._steps = steps
        self._indexing = indexing
        self._unpaused = unpaused
        self._tell = tell

    def rest(self, resting: bool) -> None:
        """Takes effect at the run's next progress."""
        if resting:
            self._resting.set()
        else:
            self._resting.clear()

    def run(self) -> None:
        try:
            with closing(self._steps):
                outcome = self._take_steps()
            self._tell(Finished(self._stage, outcome, self._indexing.counts(), processor_seconds=time.thread_time()))
        except Exception as error:
            self._tell(self._after_failure(error))

    def _take_steps(self) -> Outcome | None:
        while not self.abandoned.is_set():
            try:
                progress = next(self._steps)
            except StopIteration as end:
                outcome: Outcome = end.value
                return outcome
            self._tell(Progressed(self._stage, progress))
            self._unpaused.wait()
            while self._resting.is_set() and not self.abandoned.wait(0.05):
                continue
            if not self._stage.is_scan:
                self._give_way_to_searches()
        return None

    def _give_way_to_searches(self) -> None:
        while time.monotonic() - self._indexing.last_searched() < GIVE_WAY_SECONDS:
            time.sleep(0.05)

    def _after_failure(self, error: Exception) -> Finished:
        try:
            if isinstance(error, DamagedDatabase) and self._indexing.repair():
                return Finished(self._stage, repaired=True)
        except Exception as failure:
            return Finished(self._stage, problem=report(failure))
        return Finished(self._stage, problem=report(error))


class LiveIndex:
    """One thread owns all the state here. Callers, the watcher and the runs put requests on its queue."""

    def __init__(
        self,
        indexing: IndexingService,
        settings: "SettingsService",
        post: Post,
        no_turns: threading.Event,
        has_scanned: threading.Event,
    ) -> None:
        """It reads `no_turns`, and sets `has_scanned` once its first scan of the text files has ended."""
        self._give_way_to_turns = partial(no_turns.wait, GIVE_WAY_TO_TURNS_SECONDS)
        self._has_scanned = has_scanned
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
        self._runs: dict[Stage, IndexRun] = {}
        # The stages that have a run to make, and the folders whose contents each stage's next run compares.
        self._wanted: set[Stage] = set()
        self._to_verify: dict[Stage, set[str]] = {}
        self._rebuild_wanted = False
        # The folders whose contents the present runs compare.
        self._verifying: dict[Stage, set[str]] = {}
        self._is_checking_the_watcher = False
        # The timers go by the monotonic clock.
        self._look_over_at = NEVER
        self._look_over_seconds = LOOK_OVER_SECONDS
        self._start_polling_at = NEVER
        self._repeat_at: dict[Stage, float] = {}
        self._typed_at = -NEVER
        # What is shown.
        self._progress: dict[Stage, Progress] = {}
        self._problems: dict[Stage, str] = {}
        self._counts = Counts()
        self._shown = IndexState()

    # Any thread may call these.

    def start(self) -> None:
        self.follow_settings()
        self._owner.start()

    def follow_settings(self) -> None:
        self._requests.put(self._follow_settings)

    def reindex(self, *, rebuild: bool = False, folder: str | None = None) -> None:
        """Re-indexes all folders, or the one with this key."""
        self._requests.put(partial(self._reindex, rebuild, folder))

    def embed_waiting(self) -> None:
        self._requests.put(partial(self._wake, VECTORS))

    def pause(self, paused: bool) -> None:
        self._requests.put(self._unpaused.clear if paused else self._unpaused.set)

    def give_way_to_typing(self, is_typing: bool) -> None:
        """To be called at each key, and with False once the editor has lost the keyboard."""
        self._requests.put(partial(self._follow_typing, time.monotonic() if is_typing else -NEVER))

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
                self._problems[TEXT] = report(error)
            if self._state() != self._shown:
                self._show()

    def _next_request(self) -> Callable[[], None]:
        held = (moment for moment in map(self._held_until, self._wanted) if moment > time.monotonic())
        next_timer = min(self._look_over_at, self._start_polling_at, *self._repeat_at.values(), *held)
        try:
            return self._requests.get(timeout=None if next_timer == NEVER else max(next_timer - time.monotonic(), 0))
        except queue.Empty:
            return self._follow_timers

    def _follow_timers(self) -> None:
        now = time.monotonic()
        if now >= self._look_over_at:
            self._look_over_at = now + self._look_over_seconds
            self._look_over()
        for stage in [stage for stage, moment in self._repeat_at.items() if now >= moment]:
            del self._repeat_at[stage]
            self._wanted.add(stage)
        if now >= self._start_polling_at:
            log.info("a change came with no event; polling from now on")
            self._watch(polling=True)

    def _follow_typing(self, moment: float) -> None:
        self._typed_at = moment

    def _held_until(self, stage: Stage) -> float:
        return self._typed_at + (SCAN_AFTER_TYPING_SECONDS if stage is TEXT else OTHERS_AFTER_TYPING_SECONDS)

    def _follow_settings(self) -> None:
        settings = self._settings.read().values(only=_SETTINGS_THAT_MATTER)
        if settings != self._settings_followed:
            self._settings_followed = settings
            self._abandon_runs()
            self._start_again()
            self._watch(polling=False)

    def _reindex(self, rebuild: bool, folder: str | None) -> None:
        if rebuild:
            self._rebuild_wanted = True
            self._abandon_runs()
        self._verify_next(TEXT, self._indexing.folder_keys() if folder is None else {folder})
        self._start_again()
        self._unpaused.set()

    def _verify_next(self, stage: Stage, folders: set[str]) -> None:
        self._to_verify.setdefault(stage, set()).update(folders)

    def _start_again(self) -> None:
        self._is_cancelled = False
        self._problems = {stage: problem for stage, problem in self._problems.items() if stage.is_scan}
        self._wanted.add(TEXT)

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
        self._stop_watching = stop = threading.Event()

        def watch() -> None:
            # Watching begins with a scan for what came before, which would slow a question asked at launch.
            self._give_way_to_turns()
            self._indexing.watch(partial(self._requests.put, self._folder_changed), stop, polling=polling)

        self._watcher = threading.Thread(target=watch, name="watcher", daemon=True)
        self._watcher.start()

    def _folder_changed(self) -> None:
        self._wanted.add(TEXT)
        self._start_polling_at = NEVER

    def _wake(self, stage: Stage) -> None:
        """After a failure, only a scan tries again at once. Others wait for their timer, Re-index or new settings."""
        if stage.is_scan or stage not in self._problems:
            self._wanted.add(stage)

    def _look_over(self) -> None:
        if TEXT not in self._runs and self._unpaused.is_set() and not self._is_cancelled:
            # A scan that finds a new note suggests a broken watcher, unless a later stage is adding notes itself.
            is_adding_notes = any(stage.feeds for stage in self._runs)
            self._is_checking_the_watcher = not self._is_polling and not is_adding_notes
            self._wanted.add(TEXT)

    def _start_runs(self) -> None:
        if self._is_cancelled:
            self._wanted &= {TEXT}
        earlier_has_work = False
        for stage in STAGES:
            must_rest = stage.waits_for_earlier and earlier_has_work
            earlier_has_work |= stage in self._wanted or stage in self._runs
            if stage in self._runs:
                self._runs[stage].rest(must_rest)
            elif stage in self._wanted and not must_rest and time.monotonic() >= self._held_until(stage):
                self._start_run(stage)

    def _start_run(self, stage: Stage) -> None:
        self._wanted.remove(stage)
        if stage in self._to_verify:
            self._verifying[stage] = self._to_verify.pop(stage)
        options = RunOptions(
            in_background=True,
            verify=self._verifying.get(stage, ()),
            rebuild=self._rebuild_wanted,
            proceed=lambda: not self._closing.is_set(),
            give_way=self._give_way_to_turns,
        )
        if stage is TEXT:
            self._rebuild_wanted = False
        steps = self._indexing.run(stage, options)
        self._runs[stage] = IndexRun(stage, steps, self._indexing, self._unpaused, self._hear)
        self._runs[stage].start()

    def _hear(self, news: Progressed | Finished) -> None:
        """Called on a run's thread."""
        self._requests.put(partial(self._take_in, news))

    def _take_in(self, news: Progressed | Finished) -> None:
        if isinstance(news, Progressed):
            self._progress[news.stage] = news.progress
            return
        stage, outcome = news.stage, news.outcome or Outcome()
        del self._runs[stage]
        self._progress.pop(stage, None)
        self._problems.pop(stage, None)
        self._counts = news.counts or self._counts
        if problem := news.problem or outcome.problem:
            self._problems[stage] = problem
        if news.repaired:
            self._wanted.add(TEXT)
        if stage.repeat_seconds:
            self._repeat_at[stage] = time.monotonic() + stage.repeat_seconds
        for fed in () if outcome.was_idle else stage.feeds:
            self._wake(fed)
        verified = self._verifying.pop(stage, None)
        for later in outcome.left_files_for:
            self._hand_on(later, verified)
        if stage is TEXT:
            self._after_text(news)

    def _hand_on(self, stage: Stage, verified: set[str] | None) -> None:
        self._wake(stage)
        if verified is not None and stage.is_scan:
            self._verify_next(stage, verified)
        # A running stage starts over, so that it takes the newest files first. A re-index would lose its place.
        if stage in self._runs and stage not in self._verifying:
            self._runs[stage].abandoned.set()

    def _after_text(self, finished: Finished) -> None:
        self._has_scanned.set()
        if scanned := finished.outcome:
            # A later scan with no files left will not run, so nothing else would clear its problem.
            for stage in STAGES[1:]:
                if stage.is_scan and stage not in scanned.left_files_for:
                    self._problems.pop(stage, None)
            # A change that no event announced means that this drive sends none, unless one is still on its way.
            if self._is_checking_the_watcher and scanned.found_changes and TEXT not in self._wanted:
                self._start_polling_at = time.monotonic() + LATE_EVENT_SECONDS
        if self._is_checking_the_watcher:
            affordable = finished.processor_seconds / LOOK_OVER_SHARE
            self._look_over_seconds = min(max(LOOK_OVER_SECONDS, affordable), LONGEST_LOOK_OVER_SECONDS)
        self._is_checking_the_watcher = False
        self._look_over_at = time.monotonic() + self._look_over_seconds
        self._show()

    def _state(self) -> IndexState:
        """The window shows the progress and the problem of the first stage that has one."""
        return IndexState(
            progress=next((self._progress[stage] for stage in STAGES if stage in self._progress), None),
            notes=self._counts.notes,
            skipped=self._counts.skipped,
            problem=next((self._problems[stage] for stage in STAGES if stage in self._problems), ""),
            paused=not self._unpaused.is_set(),
            cancelled=self._is_cancelled,
        )

    def _show(self) -> None:
        self._shown = self._state()
        self._post(self._shown)
