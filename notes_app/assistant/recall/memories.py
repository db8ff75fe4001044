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
# A search goes this deep. The memories beyond are ranked by importance, and then the newest first.
MAX_RANKED = 100


def memories_for(context: TurnContext, query: str) -> Selection:
    """Preferences and pinned memories have a room of their own, so that no number of facts can push them out."""
    if not context.settings.use_memory:
        return Selection()
    memories = sorted(context.memories.recent(), key=lambda memory: (not memory.pinned, -memory.importance))
    found = context.wanted(context.engine.search_memories(query, MAX_RANKED)) if memories and query else []
    matches = [hit for hit in found if hit.relevance >= STILL_RELEVANT][:MAX_MATCHES]
    standing = {each.id: "pinned" if each.pinned else "preference" for each in memories if each.is_standing}
    hits = {memory.id: memory_hit(memory, {standing.get(memory.id, "about you"): 0}, 0) for memory in memories}
    ranked = [
        hit if hit in matches else replace(hits[hit.id], relevance=hit.relevance) for hit in found if hit.id in hits
    ]
    ids = {hit.id for hit in ranked}
    ranked += context.wanted(hit for hit in hits.values() if hit.id not in ids)
    first = sorted((hit for hit in ranked if hit.id in standing), key=lambda hit: standing[hit.id] != "pinned")
    sent = _filling(context, first, context.budget.preferences)
    sent += _filling(context, [hit for hit in ranked if hit.id not in standing], context.budget.memories)
    sent += within_budget((hit for hit in matches if hit not in sent), context.budget.memories)
    left_out = sum(hit not in sent and hit not in context.held for hit in ranked)
    if not left_out or any(aside.kind == "memories" for aside in context.held.asides):
        return Selection(sent)
    more = counted(left_out, "more memory", "more memories")
    return Selection(sent, [Aside("memories", f"{more} did not fit: use search_memory.", shown=f"{more} did not fit")])


def _filling(context: TurnContext, ranked: list[Hit], room: int) -> list[Hit]:
    """Takes the best that fit beside those that the conversation holds. In a large context, only their text counts."""
    taken = []
    for hit in sorted(ranked, key=lambda hit: hit not in context.held):
        cost = estimate_tokens(hit.text) if context.budget.is_roomy else cost_of(hit)
        if cost <= room or hit in context.held:
            room -= cost
            taken.append(hit)
    return taken
