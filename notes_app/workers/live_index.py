"""Keeps the index current while the window is open.

Reading text, reading PDF and Word files, and embedding have a thread each, so that a saved note never
waits behind a slow document or a backlog of vectors.
"""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from notes_app.app import NotesApp
from notes_app.core.errors import DamagedDatabase
from notes_app.core.log import log, report
from notes_app.core.progress import Progress
from notes_app.notes.watcher import watch
from notes_app.storage.settings import Settings

# Even with no event, the folder is looked over this often: for locked files, and drives that send none.
LOOK_OVER_SECONDS, LONGEST_LOOK_OVER_SECONDS = 20.0, 300.0
# A large folder is looked over less often, to keep that under this share of a core.
LOOK_OVER_SHARE = 0.002
RETRY_MODEL_SECONDS = 300
GIVE_WAY_SECONDS = 0.4


@dataclass(frozen=True)
class IndexState:
    progress: Progress | None = None
    notes: int = 0
    skipped: int = 0
    problem: str = ""
    paused: bool = False
    cancelled: bool = False


class LiveIndex:
    def __init__(self, app: NotesApp, emit: Callable[[IndexState], None]) -> None:
        self._library, self._emit = app.library, emit
        self._stop, self._stop_watching = threading.Event(), threading.Event()
        self._scan_wanted, self._embed_wanted, self._unpaused = threading.Event(), threading.Event(), threading.Event()
        self._documents_wanted = threading.Event()
        self._unpaused.set()
        self._verify_documents = self._reading_documents = False
        self._verify = self._rebuild = self._cancelled = self._polling = False
        # Raised to make the runs in hand give up, so that they start again with new settings.
        self._generation = 0
        self._progress: dict[str, Progress | None] = {"scan": None, "documents": None, "embed": None}
        self._problems = dict.fromkeys(self._progress, "")
        self._counts = (0, 0)
        self._threads = [
            threading.Thread(target=work, daemon=True)
            for work in (self._scan_forever, self._read_documents_forever, self._embed_forever)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()
        self._watch()
        self._scan_wanted.set()

    def _watch(self) -> None:
        self._stop_watching.set()
        stop = self._stop_watching = threading.Event()
        if folder := self._library.folder():
            arguments = (folder, self._scan_wanted.set, stop)
            watcher = threading.Thread(target=watch, args=arguments, kwargs={"polling": self._polling}, daemon=True)
            watcher.start()
            self._threads = [*filter(threading.Thread.is_alive, self._threads), watcher]

    def reindex(self, *, rebuild: bool = False) -> None:
        self._verify, self._rebuild, self._cancelled = True, self._rebuild or rebuild, False
        self._problems["embed"] = ""
        self._generation += rebuild
        self.pause(False)
        self._scan_wanted.set()

    def pause(self, paused: bool) -> None:
        self._unpaused.clear() if paused else self._unpaused.set()
        self._report()

    def cancel(self) -> None:
        """Drops the work in hand, until Re-index or the next start. Edits to text files are still read."""
        self._cancelled = True
        self._generation += 1
        self.pause(False)

    def catch_up(self) -> None:
        if not self._problems["embed"]:
            self._embed_wanted.set()

    def settings_changed(self, before: Settings, after: Settings) -> None:
        watched = ("folder", "exclusions", "follow_links")
        if any(getattr(before, name) != getattr(after, name) for name in (*watched, "embedding_model", "store")):
            self._generation += 1
            self._polling, self._cancelled, self._problems["embed"] = False, False, ""
            self._watch()
            self._scan_wanted.set()

    def _report(self) -> None:
        progress = next(filter(None, self._progress.values()), None)
        problem = next(filter(None, self._problems.values()), "")
        self._emit(IndexState(progress, *self._counts, problem, not self._unpaused.is_set(), self._cancelled))

    def _run(self, name: str, steps: Callable[[], Iterator[Progress]]) -> None:
        generation, before = self._generation, (self._problems[name], self._counts)
        self._unpaused.wait()
        try:
            events = steps()
            assert isinstance(events, Generator)
            with closing(events):
                for self._progress[name] in events:
                    self._report()
                    self._unpaused.wait()
                    while name == "embed" and time.monotonic() - self._library.retriever.last_asked < GIVE_WAY_SECONDS:
                        time.sleep(0.05)
                    if self._stop.is_set() or generation != self._generation:
                        break
            self._problems[name] = ""
            folder = self._library.folder()
            self._counts = (self._library.notes.count(), len(self._library.notes.skipped(folder))) if folder else (0, 0)
        except Exception as error:
            self._problems[name] = self._repair(error)
        worked, self._progress[name] = self._progress[name], None
        if worked or before != (self._problems[name], self._counts) or name == "scan":
            self._report()

    def _repair(self, error: Exception) -> str:
        """The problem that remains."""
        try:
            if isinstance(error, DamagedDatabase) and self._library.repair():
                self._scan_wanted.set()
                return ""
        except Exception as failure:
            return report(failure)
        return report(error)

    def _scan_forever(self) -> None:
        pause = LOOK_OVER_SECONDS
        while not self._stop.is_set():
            told = self._scan_wanted.wait(pause)
            if self._stop.is_set() or (self._cancelled and not told):
                continue
            self._scan_wanted.clear()
            started = time.thread_time()
            self._run("scan", partial(self._scan, told))
            if not told:
                affordable = (time.thread_time() - started) / LOOK_OVER_SHARE
                pause = min(max(LOOK_OVER_SECONDS, affordable), LONGEST_LOOK_OVER_SECONDS)
            self.catch_up()

    def _scan(self, told: bool) -> Iterator[Progress]:
        verify, rebuild, self._verify, self._rebuild = self._verify, self._rebuild, False, False
        if rebuild:
            self._library.reset()
        expected = told or self._polling or self._reading_documents or self._documents_wanted.is_set()
        before = self._library.note_space.newest_document
        documents_left = yield from self._library.scan(verify=verify, part="text")
        missed = not expected and self._library.note_space.newest_document != before
        if not documents_left:
            self._problems["documents"] = ""
        elif not self._cancelled:
            self._verify_documents = self._verify_documents or verify
            self._documents_wanted.set()
        if missed and not self._scan_wanted.wait(2):
            log.info("a change came with no event; polling from now on")
            self._polling = True
            self._watch()

    def _read_documents_forever(self) -> None:
        while self._documents_wanted.wait() and not self._stop.is_set():
            self._reading_documents = True
            self._documents_wanted.clear()
            if not self._cancelled:
                self._run("documents", self._read_documents)
                self.catch_up()
            self._reading_documents = False

    def _read_documents(self) -> Iterator[Progress]:
        verify, self._verify_documents = self._verify_documents, False
        for progress in self._library.scan(verify=verify, part="documents"):
            yield progress
            # Starting again puts the newest first. A check of the contents would lose its place.
            if self._documents_wanted.is_set() and not verify:
                return

    def _embed_forever(self) -> None:
        while not self._stop.is_set():
            self._embed_wanted.wait(RETRY_MODEL_SECONDS)
            self._embed_wanted.clear()
            if not self._stop.is_set() and not self._cancelled:
                self._run("embed", self._embed)

    def _embed(self) -> Iterator[Progress]:
        yield from self._library.embed(gently=True)
        # Loaded now, so that the first question does not wait for it.
        self._library.embedder.encoder()
        self._library.sync_stores(keep_open=True, proceed=lambda: not self._stop.is_set())

    def close(self) -> None:
        wanted = (self._scan_wanted, self._documents_wanted, self._embed_wanted)
        for event in (self._stop, self._stop_watching, self._unpaused, *wanted):
            event.set()
        for thread in self._threads:
            thread.join(3)
