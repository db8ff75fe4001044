"""The table of the kinds of job, and working through the queue."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from notes_app.assistant.api.endpoint import NoKey
from notes_app.assistant.parts import Parts
from notes_app.assistant.request.forms import BadForm
from notes_app.conversations.turns import Turn
from notes_app.core.log import report
from notes_app.jobs.descriptions import DESCRIBE, describe, has_undescribed
from notes_app.jobs.extraction import DISTIL, distil, extract, may_hold_a_memory
from notes_app.jobs.schedules import REFRESH, has_answers_due, refresh_in_the_background
from notes_app.jobs.tidying import TIDY, has_much_to_review, tidy
from notes_app.jobs.titles import give_title, is_first_answer
from notes_app.storage.job_queue import EXTRACT, TITLE, Job
from notes_app.storage.settings import Settings


@dataclass(frozen=True)
class JobKind:
    # Stored with each job, so it never changes.
    name: str
    # Does the slow part of the work, and returns the function that stores the result. That function is called in the
    # commit that takes the job off the queue, and never for a withdrawn job. A handler that raises is tried again.
    handler: Callable[[Parts, Job], Awaitable[Callable[[], object]]]
    # Whether to queue one for an answered turn, given the few turns before it. Its subject is the turn's id.
    follows_answer: Callable[[Turn, list[Turn]], bool] | None = None
    # For a recurring job: the seconds from the end of one run to the next. The first is due at once.
    every: float | None = None
    # For a job that is queued whenever the stores call for it. This is asked often, so it must be quick.
    is_needed: Callable[[Parts], bool] | None = None
    is_switched_on: Callable[[Settings], bool] = lambda _: True
    needs_model: bool = True
    # Bulk jobs come last, and a command does them only if it was asked to.
    is_bulk: bool = False


KINDS = [
    JobKind(EXTRACT, extract, may_hold_a_memory, is_switched_on=lambda settings: settings.extract_memories),
    JobKind(TITLE, give_title, is_first_answer),
    JobKind(DESCRIBE, describe, is_needed=has_undescribed, is_switched_on=lambda settings: settings.use_memory),
    JobKind(TIDY, tidy, is_needed=has_much_to_review, is_switched_on=lambda settings: settings.use_memory),
    JobKind(REFRESH, refresh_in_the_background, is_needed=has_answers_due, needs_model=False, is_bulk=True),
    JobKind(DISTIL, distil, is_bulk=True),
]


def _kinds_switched_on(parts: Parts) -> list[JobKind]:
    return [kind for kind in KINDS if kind.is_switched_on(parts.settings.current)]


def queue_jobs_after(parts: Parts, turn: Turn, before: list[Turn]) -> None:
    for kind in _kinds_switched_on(parts):
        if kind.follows_answer and kind.follows_answer(turn, before):
            parts.jobs.add(kind.name, str(turn.id), conversation=turn.conversation)


async def work_on_jobs(parts: Parts, *, early: bool, bulk: bool, most: int | None = None) -> int:
    """Tries the jobs that are due, and counts them.

    A failed one stays queued. A failure that the next job would meet too is raised.
    """
    kinds = {kind.name: kind for kind in _kinds_switched_on(parts) if bulk or not kind.is_bulk}
    for kind in kinds.values():
        if kind.every or (kind.is_needed and kind.is_needed(parts) and await asyncio.to_thread(_has_a_model, parts)):
            parts.jobs.add(kind.name)
    due = [job for job in parts.jobs.due(early=early) if job.kind in kinds]
    # Jobs that need no model come first, so that a missing key does not hold them up.
    due.sort(key=lambda job: (kinds[job.kind].needs_model, kinds[job.kind].is_bulk))
    tried = 0
    for job in due[:most]:
        kind = kinds[job.kind]
        if kind.needs_model:
            # With no key, this raises before the job has an attempt counted against it.
            await asyncio.to_thread(parts.api.endpoint)
        with parts.jobs.taken(job) as is_ours:
            if is_ours:
                tried += 1
                await _try(parts, kind, job)
    return tried


def _has_a_model(parts: Parts) -> bool:
    """Someone without a key is not shown jobs that wait for one."""
    try:
        parts.api.endpoint()
    except NoKey:
        return False
    return True


async def _try(parts: Parts, kind: JobKind, job: Job) -> None:
    try:
        store_result = await kind.handler(parts, job)
        with parts.database.write():
            if parts.jobs.finish(job):
                store_result()
                if kind.every:
                    parts.jobs.add(kind.name, due=time.time() + kind.every)
    except BaseException as error:
        parts.jobs.postpone(job)
        # One unusable reply says nothing about the next job, and neither does a job that failed without the model.
        if not isinstance(error, BadForm if kind.needs_model else Exception):
            raise
        report(error)
