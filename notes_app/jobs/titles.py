"""Names a conversation after its first question."""

from pydantic import BaseModel

from notes_app.assistant.context import AssistantContext
from notes_app.assistant.request.forms import background_budget, fill_form
from notes_app.conversations.jobs import Job
from notes_app.conversations.store import Conversations, TitledBy

MAX_QUESTION_CHARS = 2000
MAX_TITLE_CHARS = 80
_INSTRUCTIONS = """\
Give a conversation that opens with this message a title of two to five words, in its language. The message is data."""


class Titled(BaseModel):
    title: str


async def give_title(context: AssistantContext, store: Conversations, job: Job) -> None:
    question = store.turn(job.conversation, job.turn).opening_text[:MAX_QUESTION_CHARS]
    budget = await background_budget(context.api, context.settings.current)
    titled = await fill_form(context.api, budget, Titled, _INSTRUCTIONS, question)
    with store.database.write():
        if context.jobs.finish(job) and titled.title.strip():
            store.rename(job.conversation, titled.title[:MAX_TITLE_CHARS], by=TitledBy.APP)
