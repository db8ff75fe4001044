"""Takes forgotten memories and deleted messages out of the conversations that recalled them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from notes_app.conversations.blocks import WITHHELD, is_thinking, text_block, unsigned
from notes_app.conversations.sent_requests import drop_requests
from notes_app.conversations.steps import Question, Reply, Step
from notes_app.conversations.store import Conversations
from notes_app.core.sources import Source
from notes_app.storage.database import IN_LIST, Database, as_list


def scrub_everywhere(store: Conversations, gone: set[Source]) -> None:
    """Takes these sources out of every conversation, and then the replies that drew on them, and so on."""
    while gone:
        conversations = _conversations_that_may_hold(store.database, gone)
        hidden = [step for conversation in conversations for step in scrub_conversation(store, conversation, gone)]
        gone = {Source.message(step) for step in hidden}


def _conversations_that_may_hold(database: Database, sources: set[Source]) -> list[str]:
    """A quick sieve by id alone, over the hits in records and over what replies drew on."""
    keys = as_list(source.key for source in sources)
    return database.column(
        f"""SELECT conversation FROM messages, json_tree(record) node
            WHERE record != '{{}}' AND node.key = 'id' AND node.atom {IN_LIST}
        UNION SELECT conversation FROM messages, json_tree(sources) node
            WHERE sources != '[]' AND node.key = 'key' AND node.atom {IN_LIST}""",
        keys,
        keys,
    )


def scrub_conversation(store: Conversations, conversation: str, gone: Collection[Source]) -> list[int]:
    """Returns the replies that drew on these sources, which are hidden."""
    if not gone:
        return []
    drew_on_them = []
    # From the first step that held one of them, every later reply has seen it.
    was_seen = False
    for turn in store.turns(conversation):
        cleaned = [step.without(gone.__contains__) for step in turn.steps]
        emptied_calls = _emptied_calls(cleaned)
        for before, after in zip(turn.steps, cleaned, strict=True):
            if after is not before or not before.sources.isdisjoint(gone):
                was_seen = True
                if isinstance(before, Reply) and not before.hidden:
                    drew_on_them.append(before.id)
            if was_seen and isinstance(after, Reply):
                after = _without_traces(after, emptied_calls)
            if after != before:
                store.rewrite(after)
        opening = cleaned[0]
        if was_seen and not turn.is_done and isinstance(opening, Question):
            # Nothing says what a reply that broke off drew on.
            store.rewrite(replace(opening, partial_withheld=True))
    if was_seen:
        _drop_what_repeats(store.database, conversation)
    hide(store.database, drew_on_them)
    return drew_on_them


def hide(database: Database, steps: list[int]) -> None:
    """They stay on show, but are neither recalled nor sent again."""
    ids = as_list(steps)
    for conversation in database.column(f"SELECT DISTINCT conversation FROM messages WHERE id {IN_LIST}", ids):
        _drop_what_repeats(database, conversation)
    database.run(f"UPDATE messages SET hidden = 1 WHERE id {IN_LIST} AND NOT hidden", ids)


def _drop_what_repeats(database: Database, conversation: str) -> None:
    drop_requests(database, conversation)
    database.run("DELETE FROM summaries WHERE conversation = ?", conversation)


def _emptied_calls(steps: Sequence[Step]) -> set[str]:
    """The ids of the tool calls of whose results nothing is left."""
    results = [block for step in steps for block in step.content if block["type"] == "tool_result"]
    return {result["tool_use_id"] for result in results if result["content"] == WITHHELD}


def _without_traces(reply: Reply, emptied_calls: set[str]) -> Reply:
    """Thinking, the API's citations and a tool's input may all quote what is being removed."""
    content = unsigned(reply.content)
    content = [block | {"input": {}} if block.get("id") in emptied_calls else block for block in content]
    old_places = [at for at, block in enumerate(reply.content) if not is_thinking(block)]
    citations = tuple(replace(citation, block=old_places.index(citation.block)) for citation in reply.citations)
    # No request has this prefix, so the thinking of later replies is left out too.
    signature = replace(reply.signature, prefix="") if reply.signature else None
    return replace(reply, content=content or [text_block(WITHHELD)], citations=citations, signature=signature)
