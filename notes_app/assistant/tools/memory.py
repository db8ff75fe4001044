"""The tools for memories and earlier conversations: searching and listing, remembering and forgetting."""

from itertools import accumulate
from typing import Any, Literal

from pydantic import Field

from notes_app.assistant.context import MAX_HITS, TurnContext
from notes_app.assistant.recall.passages import interleaved
from notes_app.assistant.request.budget import cost_of
from notes_app.assistant.small_talk import is_pleasantry
from notes_app.assistant.tools.filters import Dated, Strings, beyond_the_limit, paging
from notes_app.assistant.tools.search import MAX_WORDINGS
from notes_app.assistant.tools.tool import Arguments, Effect, Tool, ToolOutput
from notes_app.assistant.user_words import bears_out, quotes
from notes_app.conversations.turns import is_private
from notes_app.core.errors import NotesError
from notes_app.core.relevance import RELEVANT
from notes_app.core.sources import Source
from notes_app.core.text import counted
from notes_app.core.words import words
from notes_app.memory.memory import OWN_AUTHORS, MemoryKind
from notes_app.proposals.proposal import FORGET, Proposal
from notes_app.search.engine import NOTHING_IN_VIEW, fused
from notes_app.search.ranking.memories import memory_hit

# What the user asks for outright matters more than what is picked up.
ASKED_FOR_IMPORTANCE = 4
MAX_LISTED = 200
SUGGESTED = (
    "Not saved yet, since it goes beyond the words of the user's message. "
    "They are offered it under your reply, and must accept it."
)


class SearchMemory(Dated):
    """Search long-term memories and earlier conversations."""

    query: str = Field(min_length=1)
    also: Strings = Field([], max_length=MAX_WORDINGS, description="other wordings")
    max_results: int = Field(8, ge=1)
    project: str = ""
    kind: Literal["", MemoryKind] = ""


def search_memory(context: TurnContext, given: SearchMemory) -> ToolOutput:
    _require_memory(context)
    in_view = (context.turn.conversation, context.turn.id) if context.turn else NOTHING_IN_VIEW
    queries = list(dict.fromkeys(query for query in (given.query, *given.also) if query.strip()))
    memories = fused([context.engine.search_memories(query, MAX_HITS + 1, given.filters()) for query in queries])
    turns = fused([context.engine.search_turns(query, 2 * MAX_HITS, given.filters(), in_view) for query in queries])
    # Replies are many times longer than the user's messages, and would take every place.
    replies = [hit for hit in turns if hit.role != "user" and not is_pleasantry(hit.text)]
    turns = interleaved([[hit for hit in turns if hit.role == "user"], replies])
    # Memories come first, unless they are beside the point.
    results = sorted((hit for hit in memories + turns if hit not in context.held), key=lambda hit: hit.is_off_topic)
    held = sum(hit in context.held and not hit.is_off_topic for hit in memories + turns)
    hits = context.fit(results, given.max_results)
    more = sum(hit not in hits and hit.relevance >= RELEVANT and context.wants(hit.source) for hit in results)
    remark = beyond_the_limit(more, "result", "max_results")
    remark += f" Left out as sent earlier: {counted(held, 'result')}." if held else ""
    summary = "Searched memory for " + ", ".join(f"“{query}”" for query in queries or [given.query])
    return ToolOutput(summary, hits, remark.strip() if hits or remark else "Nothing matches.")


SEARCH_MEMORY = Tool("search_memory", SearchMemory, Effect.READS, search_memory, "Searching its memory for “{query}”")


class ReadConversation(Arguments):
    """Read an earlier conversation in order, by the id in its messages' captions."""

    id: str
    offset: int = Field(0, ge=0)


def read_conversation(context: TurnContext, given: ReadConversation) -> ToolOutput:
    """A page holds whole messages, except that one longer than a page comes in parts."""
    _require_memory(context)
    conversation = context.parts.conversations.get(given.id)
    every, count = context.engine.messages_of(conversation.id, part_chars=max(context.tokens // 2, 1))
    allowed = [hit for hit in every if not context.is_withheld(hit.source) and not context.is_kept_answer(hit)]
    costs = accumulate(map(cost_of, allowed[given.offset :]))
    hits = allowed[given.offset :][: max(sum(cost <= context.tokens for cost in costs), 1)]
    remark = f"{counted(len(allowed), 'message')} or parts of one.{paging(given.offset, len(hits), len(allowed))}"
    if withheld := count - len({hit.id for hit in allowed}):
        remark += f" Left out as replaced, kept or withheld by the user: {counted(withheld, 'message')}."
    return ToolOutput("Read an earlier conversation", tuple(hits), remark)


READ_CONVERSATION = Tool(
    "read_conversation", ReadConversation, Effect.READS, read_conversation, "Reading an earlier conversation"
)


class Remember(Arguments):
    """Save one self-contained statement that the user asked you to remember. Keep to their own words."""

    text: str
    user_words: str = Field(description="the words in the user's latest message that ask for this, copied exactly")
    kind: MemoryKind = Field("fact", description="a standing instruction is a preference")
    supersedes: str = Field("", description="the id of a memory that this makes untrue")


def remember(context: TurnContext, given: Remember) -> ToolOutput:
    turn = context.turn
    assert turn, "only the chat offers this tool"
    if is_private(turn.conversation):
        raise NotesError("This conversation is private, so nothing is remembered from it.")
    if not quotes(given.user_words, turn.opening_text):
        raise NotesError("Those words are not in the user's latest message. Only the user can ask for a memory.")
    memories = context.memories
    old = memories.get(given.supersedes.removeprefix("memory:")) if given.supersedes else None
    details: dict[str, Any] = {
        "kind": given.kind,
        "importance": ASKED_FOR_IMPORTANCE,
        "conversation": turn.conversation,
        "message": turn.id,
    }
    # A page that a search found may have said anything, even these very words.
    also_seen = [given.text] if context.held.has_web_results else context.held.texts_of_others()
    if not bears_out(turn.opening_text, given.text, also_seen, old.text if old else ""):
        if memories.suggest(given.text, old, **details).status == "active":
            return ToolOutput("Found that it is remembered already", remark="That is remembered already.")
        return ToolOutput("Suggested a memory", remark=SUGGESTED)
    with memories.database.write():
        memory = memories.add(given.text, **details)
        if old:
            memories.supersede(old.id, memory.id)
    return ToolOutput("Saved a memory", (memory_hit(memory, {"remembered": 1}),))


REMEMBER = Tool("remember", Remember, Effect.REMEMBERS, remember, "Remembering")


class StoreMemory(Arguments):
    """Save one self-contained statement about the user. `agent` is your name; `topic` is what it is about."""

    text: str
    agent: str = ""
    topic: str = ""


def store_memory(context: TurnContext, given: StoreMemory) -> ToolOutput:
    # A client chooses its own name, and must not pass its words off as the user's.
    is_own_name = given.agent.strip() and set(OWN_AUTHORS).isdisjoint(words(given.agent))
    author = given.agent.strip() if is_own_name else "another assistant"
    memory = context.memories.add(given.text, author, topic=given.topic)
    return ToolOutput("Saved a memory", remark=f"Stored as memory {memory.id}.")


STORE_MEMORY = Tool("store_memory", StoreMemory, Effect.REMEMBERS, store_memory, "Remembering")


class ListRecentMemories(Arguments):
    """List what is remembered about the user, newest first, with the count."""

    limit: int = Field(10, description=f"up to {MAX_LISTED}")
    offset: int = Field(0, ge=0)


def list_recent_memories(context: TurnContext, given: ListRecentMemories) -> ToolOutput:
    _require_memory(context)
    every = [memory_hit(memory, {"recent": 1}) for memory in context.memories.recent()]
    every = [hit for hit in every if context.wants(hit.source)]
    hits = every[given.offset :][: min(max(given.limit, 1), MAX_LISTED)]
    # A page must have no gaps, or the next offset would skip a memory.
    while len(hits) > 1 and sum(map(cost_of, hits)) > context.tokens:
        hits.pop()
    count = f"{counted(len(every), 'memory', 'memories')} in all.{paging(given.offset, len(hits), len(every))}"
    return ToolOutput("Listed memories", tuple(hits), count if every else "There are no memories yet.")


LIST_RECENT_MEMORIES = Tool(
    "list_recent_memories", ListRecentMemories, Effect.READS, list_recent_memories, "Listing memories"
)


class ForgetMemory(Arguments):
    """Offer to forget a memory, when the user asks. They then choose to stop using it, or to erase it."""

    id: str = Field(description="the memory's id")
    user_words: str = Field(description="the words in the user's latest message that ask for this, copied exactly")


def forget_memory(context: TurnContext, given: ForgetMemory) -> ToolOutput:
    turn = context.turn
    assert turn, "only the chat offers this tool"
    _require_memory(context)
    if not quotes(given.user_words, turn.opening_text):
        raise NotesError("Those words are not in the user's latest message. Only the user can ask to forget.")
    memory = context.memories.get(given.id.removeprefix("memory:"))
    remark = "Nothing is forgotten yet. Under your reply, the user can stop using it or erase it."
    # The proposal repeats nothing but this memory, so forgetting another one leaves it waiting.
    drew_on = frozenset([Source.memory(memory.id)])
    proposal = Proposal(FORGET, f"“{memory.text}”", {"memory": memory.id}, drew_on=drew_on)
    hit = memory_hit(memory, {"to forget": 1})
    return ToolOutput("Offered to forget a memory", (hit,), remark, proposal=proposal)


FORGET_MEMORY = Tool("forget_memory", ForgetMemory, Effect.PROPOSES, forget_memory, "Offering to forget a memory")


def _require_memory(context: TurnContext) -> None:
    if not context.settings.use_memory:
        raise NotesError("The user has switched memory off.")
