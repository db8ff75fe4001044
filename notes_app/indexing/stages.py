"""The stages of indexing, in their order. A command runs them one after another, and the window each on a thread."""

from collections.abc import Callable, Collection, Generator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from notes_app.core.errors import NotesError
from notes_app.core.progress import OnProgress, Progress, run_to_end
from notes_app.formats.table import SLOW_READERS, SlowReader

if TYPE_CHECKING:
    from notes_app.indexing.upkeep import IndexUpkeep


@dataclass(frozen=True)
class RunOptions:
    # Whether the window runs the stage, beside searches and other stages. Otherwise a command is waiting for it.
    in_background: bool = False
    # The keys of the folders whose files are compared by content, and not only by size and times.
    verify: Collection[str] = ()
    # Whether the first stage empties the index before it scans.
    rebuild: bool = False
    # The name of one folder, or None for all.
    only: str | None = None
    # A stage asks this during work that reports no progress, and stops if it says False.
    proceed: Callable[[], bool] = lambda: True
    # A stage calls this before work that would hold up a question, such as importing Chroma. It may block.
    give_way: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Outcome:
    # The run found nothing to do, so the stages that it feeds need not run.
    was_idle: bool = False
    # The stages for which the run left new files. One that is running starts again, so that the newest come first.
    left_files_for: "tuple[Stage, ...]" = ()
    # Whether a scan added or changed any note.
    found_changes: bool = False
    embedded: int = 0
    # Why some folders were passed over.
    problem: str = ""


# A run commits as it goes, so its caller may stop at any progress and lose nothing.
Steps = Generator[Progress, None, Outcome]


@dataclass(frozen=True, eq=False)
class Stage:
    name: str
    run: "Callable[[IndexUpkeep, RunOptions], Steps]"
    # The stages that have work once a run of this one has ended.
    feeds: "tuple[Stage, ...]" = ()
    # A scan brings the keywords up to date, so it is all that `keywords_only` runs. In the window, the other stages
    # give way to searches, and do not run again at each change once they have failed.
    is_scan: bool = False
    # Whether it rests, in the window, while any stage before it has work.
    waits_for_earlier: bool = False
    # How long after each run the window makes another, as to fetch a model once the network is back.
    repeat_seconds: float | None = None


def _scan_text(upkeep: "IndexUpkeep", options: RunOptions) -> Steps:
    """For a command this takes in the documents too, which saves a walk of the folders."""
    if options.rebuild:
        upkeep.reset(options.only)
    if not options.in_background:
        yield from upkeep.scan_and_notify(verify=options.verify, only=options.only)
        return Outcome()
    newest_before = upkeep.notes.newest_document
    scanned = yield from upkeep.scan(verify=options.verify, part="text")
    return Outcome(
        left_files_for=(DOCUMENTS,) if scanned.documents_left else (),
        found_changes=upkeep.notes.newest_document != newest_before,
        problem=scanned.problem,
    )


def _scan_documents(upkeep: "IndexUpkeep", options: RunOptions) -> Steps:
    yield from upkeep.scan(verify=options.verify, part="documents")
    return Outcome(left_files_for=SLOW_STAGES)


def _embed(upkeep: "IndexUpkeep", options: RunOptions) -> Steps:
    embedded = yield from upkeep.embed(gently=options.in_background)
    # The window's run ends with the model loaded and large stores open, so that the first question waits for neither.
    if options.in_background:
        upkeep.embedder.encoder()
    options.give_way()
    upkeep.sync_stores(keep_open=options.in_background, proceed=options.proceed)
    return Outcome(embedded=embedded)


def _make_slow_text(reader: SlowReader, upkeep: "IndexUpkeep", options: RunOptions) -> Steps:
    files = yield from upkeep.make_slow_text(reader, options.only)
    return Outcome(was_idle=files == 0)


VECTORS = Stage("vectors", _embed, repeat_seconds=300)
SLOW_STAGES = tuple(
    Stage(reader.many, partial(_make_slow_text, reader), feeds=(VECTORS,), waits_for_earlier=True)
    for reader in SLOW_READERS
)
DOCUMENTS = Stage("documents", _scan_documents, feeds=(VECTORS, *SLOW_STAGES), is_scan=True)
TEXT = Stage("text", _scan_text, feeds=(VECTORS, *SLOW_STAGES), is_scan=True)

STAGES = (TEXT, DOCUMENTS, VECTORS, *SLOW_STAGES)


def run_stages(upkeep: "IndexUpkeep", options: RunOptions, on_progress: OnProgress, *, keywords_only: bool) -> int:
    """Runs the first stage that has work until none has any. Returns the number of passages embedded.

    A failure is raised only at the end, since a slow reader can do without the search model, for one.
    """
    usable = [stage for stage in STAGES if stage.is_scan or not keywords_only]
    wanted = {TEXT}
    embedded = 0
    failure = None
    while stage := next((each for each in usable if each in wanted), None):
        wanted.remove(stage)
        try:
            outcome = run_to_end(stage.run(upkeep, options), on_progress)
        except NotesError as error:
            usable.remove(stage)
            failure = error
            continue
        embedded += outcome.embedded
        wanted.update(outcome.left_files_for, () if outcome.was_idle else stage.feeds)
    if failure:
        raise failure
    return embedded
