"""Chooses among the passages that a search found: enough to answer from, and no padding."""

import math
from collections import Counter

from notes_app.assistant.recall.finding import Finding, RecallContext
from notes_app.assistant.substance import with_substance
from notes_app.core.hits import OWN_ANSWER, Hit
from notes_app.core.relevance import CHANCE_PER_TENFOLD, RELEVANT, STILL_RELEVANT, WORTH_A_LOOK

# A search goes this deep, so that there are notes to name beside those that are sent.
CANDIDATES = 60
MAX_PASSAGES = 20
# So few go when the best passage could be chance.
MAX_DOUBTFUL = 2
MAX_SAVED_REPLIES = 2
# While other notes match too, one note has at most this many places.
MAX_FROM_ONE_NOTE = 5
# A passage that scores less than this share of the best one's is padding.
LEAST_SHARE_OF_BEST = 0.45


def choose_passages(context: RecallContext, found: list[Hit]) -> Finding:
    """`found` is the best first. The budget is applied later."""
    found = context.wanted(found)
    candidates = _saved_replies_last(with_substance(found))
    best_relevance = max((hit.relevance for hit in candidates), default=0)
    runners_up = [hit for hit in found if hit.relevance >= WORTH_A_LOOK]
    if best_relevance < RELEVANT:
        doubtful = [hit for hit in candidates if context.is_last_word and hit.relevance >= WORTH_A_LOOK]
        return Finding(doubtful[:MAX_DOUBTFUL], runners_up=[hit for hit in found if hit.relevance >= STILL_RELEVANT])
    least_score = LEAST_SHARE_OF_BEST * candidates[0].score
    hits = [hit for hit in candidates if hit.relevance >= STILL_RELEVANT and hit.score >= least_score]
    if best_relevance < _beyond_chance(context):
        return Finding(hits[:MAX_DOUBTFUL], runners_up=runners_up)
    return Finding(spread_over_notes(hits)[:MAX_PASSAGES], runners_up=runners_up)


def _beyond_chance(context: RecallContext) -> float:
    tenfolds = math.log10(max(context.engine.note_space.count() / 10, 1))
    return RELEVANT + CHANCE_PER_TENFOLD * tenfolds


def spread_over_notes(hits: list[Hit]) -> list[Hit]:
    """A note's passages beyond its share go to the end. Each dated entry of a log counts as a note."""
    taken: Counter[tuple[str, str]] = Counter()
    ahead: list[Hit] = []
    behind: list[Hit] = []
    for hit in hits:
        taken[hit.path, hit.time] += 1
        (ahead if taken[hit.path, hit.time] <= MAX_FROM_ONE_NOTE else behind).append(hit)
    return ahead + behind


def _saved_replies_last(hits: list[Hit]) -> list[Hit]:
    """So that they never take the room of the notes that they were made from."""
    saved_replies = [hit for hit in hits if hit.author == OWN_ANSWER]
    return [hit for hit in hits if hit.author != OWN_ANSWER] + saved_replies[:MAX_SAVED_REPLIES]
