"""Distilling takes memories from imported chats. This says what that will cost, and queues it for extraction.py."""

from dataclasses import dataclass

from notes_app.assistant.api.models import cost_of, has_known_price
from notes_app.assistant.api.usage import Usage, about
from notes_app.conversations.jobs import JobKind, Jobs
from notes_app.conversations.store import Conversations
from notes_app.core.text import counted
from notes_app.storage.settings import Settings

# How much of a conversation the model is shown, and how much of each answer in it.
MAX_MATERIAL_CHARS = 120_000
MAX_ANSWER_CHARS = 1500
# The texts are measured in the database, and by bytes this errs high in every script.
BYTES_PER_TOKEN = 2
# For each chat: the instructions and existing memories going in, and thinking and JSON coming out.
OVERHEAD_TOKENS = 1200
OUTPUT_TOKENS = 800


@dataclass(frozen=True)
class Estimate:
    conversations: int
    tokens: int
    cost: float | None
    unpriced_calls: int = 0

    def __str__(self) -> str:
        cost = "" if self.cost is None else f", {about(self.cost, self.unpriced_calls)}"
        return f"{counted(self.conversations, 'conversation')} to distil: about {self.tokens:,} tokens{cost}."


def estimate_distilling(store: Conversations, settings: Settings) -> Estimate:
    sizes = _undistilled(store).values()
    calls = [Usage(input=size // BYTES_PER_TOKEN + OVERHEAD_TOKENS, output=OUTPUT_TOKENS) for size in sizes]
    tokens = sum(call.tokens for call in calls)
    if settings.local_url:
        return Estimate(len(calls), tokens, cost=None)
    model = settings.background_model
    cost = sum((cost_of(model, call) for call in calls), 0.0)
    return Estimate(len(calls), tokens, cost, unpriced_calls=0 if has_known_price(model) else len(calls))


def queue_distilling(store: Conversations, jobs: Jobs) -> None:
    with store.database.write():
        for conversation in _undistilled(store):
            jobs.add(conversation, JobKind.DISTIL)


def mark_distilled(store: Conversations, conversation: str) -> None:
    store.database.run("UPDATE conversations SET distilled = 1 WHERE id = ?", conversation)


def _undistilled(store: Conversations) -> dict[str, int]:
    """Imported chats that are neither done nor queued, oldest first, with the bytes that would be shown."""
    rows = store.database.rows(
        """SELECT c.id, sum(length(shown)), sum(length(CAST(shown AS BLOB))) FROM conversations c
        JOIN (SELECT conversation, iif(role = 'user', text, substr(text, 1, ?)) AS shown FROM messages)
        ON conversation = c.id WHERE profile = ? AND origin IS NOT NULL AND NOT distilled
        AND NOT EXISTS (SELECT 1 FROM jobs WHERE conversation = c.id AND kind = ?)
        GROUP BY c.id ORDER BY created""",
        MAX_ANSWER_CHARS,
        store.profile,
        JobKind.DISTIL,
    )
    return {id_: size * MAX_MATERIAL_CHARS // max(chars, MAX_MATERIAL_CHARS) for id_, chars, size in rows}
