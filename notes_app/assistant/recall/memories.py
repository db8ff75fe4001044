"""Chooses the memories that go with a question. Each goes once, so a conversation's first question has nearly all."""

from dataclasses import replace

from notes_app.assistant.context import TurnContext
from notes_app.assistant.recall.passages import Selection
from notes_app.assistant.request.budget import cost_of, within_budget
from notes_app.conversations.steps import Aside
from notes_app.core.hits import Hit
from notes_app.core.relevance import STILL_RELEVANT
from notes_app.core.text import counted, estimate_tokens
from notes_app.search.ranking.memories import memory_hit

# This many of the best matches go even when earlier questions have used up the room.
MAX_MATCHES = 5
MAX_RANKED = 100


def memories_for(context: TurnContext, query: str) -> Selection:
    """Preferences and pinned memories have a room of their own, so that no number of facts can push them out."""
    if not context.settings.use_memory:
        return Selection()
    memories = context.memories.recent()
    found = context.wanted(context.engine.search_memories(query, MAX_RANKED)) if memories and query else []
    matches = [hit for hit in found if hit.relevance >= STILL_RELEVANT][:MAX_MATCHES]
    standing = {each.id: "pinned" if each.pinned else "preference" for each in memories if each.is_standing}
    # After the best matches, what matters most to the user comes first, and nearness only breaks ties.
    relevance = {hit.id: hit.relevance for hit in found}
    memories.sort(key=lambda memory: (-memory.importance, -relevance.get(memory.id, 0)))
    matched = {hit.id for hit in matches}
    ranked = matches + context.wanted(
        memory_hit(memory, {standing.get(memory.id, "about you"): 0}, relevance.get(memory.id, 0))
        for memory in memories
        if memory.id not in matched
    )
    first = sorted((hit for hit in ranked if hit.id in standing), key=lambda hit: standing[hit.id] != "pinned")
    sent = _filling(context, first, context.budget.preferences)
    sent += _filling(context, [hit for hit in ranked if hit.id not in standing], context.budget.memories)
    sent += within_budget((hit for hit in matches if hit not in sent), context.budget.memories)
    left_out = sum(hit not in sent and hit not in context.held for hit in ranked)
    sent = _with_waiting_corrections(context, sent)
    if not left_out or any(aside.kind == "memories" for aside in context.held.asides):
        return Selection(sent)
    more = counted(left_out, "more memory", "more memories")
    return Selection(sent, [Aside("memories", f"{more} did not fit: use search_memory.")])


def _with_waiting_corrections(context: TurnContext, sent: list[Hit]) -> list[Hit]:
    """A correction may wait long for the user's click. Meanwhile the old memory goes with what they said since."""
    said_in = {each.replaces.id: each.memory.message for each in context.memories.suggestions() if each.replaces}
    messages = [message for hit in sent if (message := said_in.get(hit.id))]
    since = context.wanted(context.engine.corrections_in(messages, context.in_view)) if messages else []
    return [replace(hit, outdated=hit.id in said_in) for hit in sent] + since


def _filling(context: TurnContext, ranked: list[Hit], room: int) -> list[Hit]:
    """Takes the best that fit beside those that the conversation holds. In a large context, only their text counts."""
    taken = []
    for hit in sorted(ranked, key=lambda hit: hit not in context.held):
        cost = estimate_tokens(hit.text) if context.budget.is_roomy else cost_of(hit)
        if cost <= room or hit in context.held:
            room -= cost
            taken.append(hit)
    return taken
