"""Refreshes the kept answers whose day, week or month has come."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from notes_app.assistant.parts import Parts
from notes_app.conversations.kept_answers import KeptAnswer, KeptAnswers
from notes_app.conversations.turns import TurnState
from notes_app.core.errors import NotesError
from notes_app.core.progress import ignore
from notes_app.storage.job_queue import Job

REFRESH = "refresh"


def has_answers_due(parts: Parts) -> bool:
    return bool(KeptAnswers(parts.conversations).due(date.today()))


async def refresh_in_the_background(parts: Parts, _job: Job) -> Callable[[], None]:
    """What failed stays due, and the queue tries it again later."""
    if any((await refresh_due(parts)).values()) and has_answers_due(parts):
        raise NotesError("A scheduled refresh failed.")
    return lambda: None


async def refresh_due(parts: Parts) -> dict[int, str]:
    """Returns the answers that it tried to refresh, each with its problem or "". One process does this at a time."""
    # Imported late, since looking for due answers must not load the checks.
    from notes_app.assistant.kept.watching import check_answers

    kept = KeptAnswers(parts.conversations)
    today = date.today()
    outcomes = {}
    lease = parts.leases.for_schedules()
    try:
        if not lease.take() or not kept.due(today):
            return {}
        # Notes may have changed while the app was closed.
        await asyncio.to_thread(parts.upkeep.with_repair, parts.upkeep.refresh)
        await asyncio.to_thread(parts.upkeep.with_repair, lambda: check_answers(parts))
        for answer in kept.due(today):
            is_served = True
            if problem := _problem_with_the_folders(parts, answer):
                outcomes[answer.id], is_served = problem, False
            elif answer.reasons:
                outcomes[answer.id], is_served = await _refresh(parts, answer)
            with parts.database.write():
                kept.set_problem(answer.id, outcomes.get(answer.id, ""))
                if is_served:
                    kept.mark_served(answer, today)
    finally:
        lease.release()
    return outcomes


def _problem_with_the_folders(parts: Parts, answer: KeptAnswer) -> str:
    """While a drive is away, the answer can be neither judged nor refreshed. Its mount point may be there, empty."""
    used = {hit.folder for hit in parts.conversations.turn(*answer.latest[:2]).hits if hit.source.is_note}
    try:
        for folder in parts.engine.folders.require_some():
            folder.require()
            if folder.source("").folder in used and not parts.engine.catalog().children_of(folder.source("")):
                return f"There are no notes in {folder.name}."
    except NotesError as error:
        return str(error)
    return ""


async def _refresh(parts: Parts, answer: KeptAnswer) -> tuple[str, bool]:
    """Returns the problem, and whether the period is seen to. A try that was paid for is not made again."""
    from notes_app.assistant.kept.refreshing import question_again, with_cost
    from notes_app.assistant.kept.watching import check_answers
    from notes_app.assistant.start import start_turn

    try:
        parts.settings.require_fit_for_sending()
        await asyncio.to_thread(parts.api.endpoint)
        if cost := with_cost(parts, answer).cost:
            parts.api.require_room_for(cost, "Refreshing it", "refresh it less often")
        asked = replace(question_again(parts, answer), is_unattended=True)
        turn = await start_turn(parts, parts.conversations, asked, ignore, lambda _turn, _before: None).run()
    except NotesError as error:
        return str(error), False
    if turn.state is TurnState.STOPPED:
        # The turn has taken the cancellation for the user's Stop, and the app is closing.
        raise asyncio.CancelledError
    await asyncio.to_thread(check_answers, parts)
    return turn.problem, turn.is_done or parts.spending.of_turn(turn.id).tokens > 0
