"""A reading as the first step of its turn, whose lease, Pause, Stop and Retry therefore hold for it."""

import asyncio
from datetime import date

from notes_app.assistant.context import AssistantContext
from notes_app.assistant.events import Phase
from notes_app.assistant.reading.plan import Asked, plan_reading
from notes_app.assistant.reading.reader import Controls, Reader
from notes_app.assistant.reading.tally import Tally
from notes_app.assistant.request.forms import background_budget
from notes_app.conversations.findings import Findings
from notes_app.conversations.steps import Question


async def read_for(
    context: AssistantContext, findings: Findings, question: Question, controls: Controls, *, send: bool
) -> Tally:
    """Without `send`, it only gathers what has been read before."""
    controls.say(Phase.READING, "Getting the notes ready", 0)
    settings = context.settings.current
    budget = await background_budget(context.api, settings)

    def begin() -> Tally:
        asked = Asked(question.look_for, question.filters, question.inherited_scope)
        # A reading that is resumed after midnight keeps its day, and so what it has found.
        plan = plan_reading(context.engine, settings, asked, date.fromtimestamp(question.time), budget.context)
        return Tally(plan, findings.of(part.digest for part in plan.parts), question.omitted)

    tally = await asyncio.to_thread(begin)
    if send:
        await Reader(context, tally, budget, controls).run()
    return tally
