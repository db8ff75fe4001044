"""Queues the jobs that follow from a turn, and works through the queue."""

import asyncio

from notes_app.assistant.context import AssistantContext
from notes_app.assistant.request.forms import BadForm
from notes_app.assistant.small_talk import is_pleasantry
from notes_app.conversations.jobs import Job, JobKind
from notes_app.conversations.store import Conversations
from notes_app.conversations.turns import Turn
from notes_app.core.words import holds_question
from notes_app.jobs.extraction import Extraction
from notes_app.jobs.titles import give_title


def queue_jobs_after(context: AssistantContext, turn: Turn, before: list[Turn]) -> None:
    # A bare "yes" may settle something, if there was a question to answer.
    may_agree = bool(before) and holds_question(before[-1].answer)
    may_hold_a_memory = may_agree or not is_pleasantry(turn.opening_text)
    if may_hold_a_memory and context.settings.current.extract_memories:
        context.jobs.add(turn.conversation, JobKind.EXTRACT, turn.id)
    if not any(earlier.is_done for earlier in before):
        context.jobs.add(turn.conversation, JobKind.TITLE, turn.id)


async def work_on_jobs(
    context: AssistantContext, store: Conversations, *, early: bool, distil: bool, most: int | None = None
) -> int:
    """Tries the jobs that are due, and counts them.

    A failed one stays queued. A failure that the next job would meet too is raised.
    """
    kinds = {JobKind.TITLE}
    if context.settings.current.extract_memories:
        kinds.add(JobKind.EXTRACT)
    if distil:
        kinds.add(JobKind.DISTIL)
    jobs = context.jobs.waiting(kinds, early=early)[:most]
    if jobs:
        # With no key, this raises before any job has an attempt counted against it.
        await asyncio.to_thread(context.api.endpoint)
    tried = 0
    for job in jobs:
        with context.jobs.taken(job) as is_ours:
            if is_ours:
                tried += 1
                await _try(context, store, job)
    return tried


async def _try(context: AssistantContext, store: Conversations, job: Job) -> None:
    try:
        if job.kind is JobKind.TITLE:
            await give_title(context, store, job)
        else:
            await Extraction(context, store, job).run()
    except BadForm:
        context.jobs.postpone(job)
    except BaseException:
        context.jobs.postpone(job)
        raise
