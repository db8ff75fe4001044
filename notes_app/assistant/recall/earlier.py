"""Chooses the messages of earlier conversations that go with a question."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from notes_app.assistant.context import TurnContext
from notes_app.assistant.recall.excerpts import matching_sentences
from notes_app.assistant.recall.passages import interleaved
from notes_app.assistant.request.budget import within_budget
from notes_app.assistant.small_talk import says_something
from notes_app.core.hits import NO_FILTERS, OWN_ANSWER, Hit
from notes_app.core.period import within
from notes_app.core.relevance import MESSAGE_BEYOND_CHANCE, RELEVANT, STILL_RELEVANT
from notes_app.search.questions.understanding import Understood, understand

# Replies are many times longer than the user's messages, so a search must go this deep to find enough of those.
CANDIDATES = 100
# The user's best messages go, and then the best from each of so many stretches of time.
BEST_OF_THE_USERS = 18
STRETCHES = 8
MAX_REPLIES = 4
MAX_OWN_ANSWERS = 2
# When the best match could be chance, only this many messages go.
MAX_DOUBTFUL = 3
# The very best matches go at length, and the others as a sentence or two.
AT_LENGTH = 4
LONG_CHARS = 600
SHORT_CHARS = 250
# A question this short states nothing, so it goes only with its answer.
BARE_QUESTION_CHARS = 80


def messages_for(context: TurnContext, queries: list[Understood]) -> list[Hit]:
    """The user's own words have the first claim on the room. All go in order of time, so that a change shows as one."""
    found = _usable(context, interleaved(_search(context, query) for query in queries))
    if not found:
        return []
    statements = [hit for hit in found if hit.role == "user" and not _is_bare_question(hit)]
    exchanges = islice(_exchanges(context, [hit for hit in found if hit not in statements]), MAX_REPLIES)
    chosen = statements[:2] + [hit for exchange in exchanges for hit in exchange] + statements[2:BEST_OF_THE_USERS]
    chosen += _best_of_each_stretch(statements[BEST_OF_THE_USERS:])
    changes = (each for hit in chosen for each in (hit, *context.engine.changes_of(hit, context.in_view)))
    chosen = _usable(context, list(changes))
    cut = matching_sentences(context, queries[0].text, chosen[:AT_LENGTH], LONG_CHARS)
    cut += matching_sentences(context, queries[0].text, chosen[AT_LENGTH:], SHORT_CHARS)
    return sorted(within_budget(cut, context.budget.turns), key=_when)


def _search(context: TurnContext, query: Understood) -> list[Hit]:
    if query.period and not query.subject and query.about_conversations:
        return context.engine.questions_asked(within(query.period, NO_FILTERS), CANDIDATES, context.in_view)
    # "What did I do last week", asked a month ago, says nothing about this week.
    if (query.period or query.tasks) and not query.subject:
        return []
    # Old tool results are noise here. The model can still search for them.
    hits = context.engine.search_turns(query.text, CANDIDATES, in_view=context.in_view)
    hits = [hit for hit in hits if hit.role != "tool" and hit.relevance >= STILL_RELEVANT]
    hits = [hit for hit in hits if says_something(hit.text) or "keyword" in hit.why]
    best = max((hit.relevance for hit in hits), default=0)
    if best < RELEVANT:
        return []
    return hits if best >= MESSAGE_BEYOND_CHANCE else hits[:MAX_DOUBTFUL]


def _usable(context: TurnContext, hits: list[Hit]) -> list[Hit]:
    """Each message goes once in a conversation. None goes that would bring back a memory which is no longer used."""
    usable: dict[str, Hit] = {}
    for hit in context.wanted(hits):
        if not hit.is_set_aside and not context.held.has_some_of(hit.source):
            usable.setdefault(hit.id, hit)
    return list(usable.values())


def _is_bare_question(hit: Hit) -> bool:
    return len(hit.text) <= BARE_QUESTION_CHARS and understand(hit.text, date.today()).is_question


def _exchanges(context: TurnContext, hits: list[Hit]) -> Iterator[list[Hit]]:
    """Yields each reply once, after its question if that was found. Few are the app's own, which are no evidence."""
    replies: dict[str, Hit] = {}
    for hit in hits:
        reply = context.engine.answer_to(hit) if hit.role == "user" else hit
        own = [each.id for each in replies.values() if each.author == OWN_ANSWER]
        if reply and _usable(context, [reply]):
            is_one_too_many = reply.author == OWN_ANSWER and len(own) >= MAX_OWN_ANSWERS and reply.id not in own
            if not is_one_too_many and (reply.id not in replies or hit.role == "user"):
                yield [hit, replies.setdefault(reply.id, reply)]


def _best_of_each_stretch(hits: list[Hit]) -> list[Hit]:
    """The best matches cluster in one conversation. A question about how something went needs all of its course."""
    in_order = sorted(hits, key=_when)
    stretches = (in_order[len(hits) * at // STRETCHES : len(hits) * (at + 1) // STRETCHES] for at in range(STRETCHES))
    return [min(stretch, key=hits.index) for stretch in stretches if stretch]


def _when(hit: Hit) -> tuple[str, int]:
    return hit.time, int(hit.id)
