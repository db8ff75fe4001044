"""Chooses among the passages that a search found: enough to answer from, and no padding."""

import math
from collections import Counter

from notes_app.assistant.recall.finding import Finding, RecallContext
from notes_app.assistant.small_talk import is_an_errand
from notes_app.core.hits import OWN_ANSWER, Hit
from notes_app.core.relevance import (
    CHANCE_PER_TENFOLD,
    LEAST_SHARE_OF_BEST,
    RELEVANT,
    RELEVANT_TO_AN_ERRAND,
    STILL_RELEVANT,
    WORTH_A_LOOK,
)
from notes_app.core.words import content_words
from notes_app.search.ranking.substance import with_substance

# A search goes this deep, so that there are notes to name beside those that are sent.
CANDIDATES = 100
# So few go, and so few are named, when the best passage could be chance.
MAX_DOUBTFUL = 2
MAX_DOUBTFUL_NAMED = 5
# Some passage fits so few words by chance. A longer question seldom finds a fair match by accident.
FEW_WORDS = 4
MAX_SAVED_REPLIES = 2
MAX_REPEATS = 2
# One note has so many places before the other notes have theirs, and never more than the most.
FIRST_FROM_ONE_NOTE = 3
MOST_FROM_ONE_NOTE = 8


def choose_passages(context: RecallContext, question: str, found: list[Hit], *, spread: bool = True) -> Finding:
    """`found` is the best first. The budget is applied later."""
    found = context.wanted(found)
    candidates = _saved_replies_last(_with_few_repeats(with_substance(found)))
    # A passage of headings alone is not sent, but its note may be the one that is asked for.
    telling = {(hit.label, hit.lines[0]) for hit in candidates}
    found = [hit for hit in found if (hit.label, hit.lines[0]) in telling or "keyword" in hit.why]
    best_relevance = max((hit.relevance for hit in candidates), default=0)
    few_runners_up = [hit for hit in found if hit.relevance >= STILL_RELEVANT][: MAX_DOUBTFUL + MAX_DOUBTFUL_NAMED]
    at_the_end = [hit for hit in candidates if hit.why[0] in ("latest", "earliest")]
    if best_relevance < RELEVANT and not at_the_end:
        doubtful = [hit for hit in candidates if context.is_last_word and hit.relevance >= WORTH_A_LOOK]
        return Finding(doubtful[:MAX_DOUBTFUL], runners_up=few_runners_up)
    least_score = LEAST_SHARE_OF_BEST * candidates[0].score
    hits = [hit for hit in candidates if hit.relevance >= STILL_RELEVANT and hit.score >= least_score]
    if best_relevance < _beyond_chance(context, question):
        return Finding(at_the_end or hits[:MAX_DOUBTFUL], runners_up=few_runners_up)
    runners_up = [hit for hit in found if hit.relevance >= WORTH_A_LOOK]
    return Finding(_spread_over_notes(hits) if spread else hits, runners_up=runners_up)


def _beyond_chance(context: RecallContext, question: str) -> float:
    if is_an_errand(question):
        return RELEVANT_TO_AN_ERRAND
    if len(content_words(question)) > FEW_WORDS:
        return RELEVANT
    tenfolds = math.log10(max(context.engine.note_space.count() / 10, 1))
    return RELEVANT + CHANCE_PER_TENFOLD * tenfolds


def _spread_over_notes(hits: list[Hit]) -> list[Hit]:
    taken: Counter[str] = Counter()
    ahead = []
    behind = []
    for hit in hits:
        taken[hit.label] += 1
        if taken[hit.label] <= FIRST_FROM_ONE_NOTE:
            ahead.append(hit)
        elif taken[hit.label] <= MOST_FROM_ONE_NOTE:
            behind.append(hit)
    return ahead + behind


def _with_few_repeats(hits: list[Hit]) -> list[Hit]:
    """A template can put the same lines into a hundred notes."""
    seen: Counter[str] = Counter()
    kept = []
    for hit in hits:
        seen[hit.text] += 1
        if seen[hit.text] <= MAX_REPEATS:
            kept.append(hit)
    return kept


def _saved_replies_last(hits: list[Hit]) -> list[Hit]:
    """So that they never take the room of the notes that they were made from."""
    saved_replies = [hit for hit in hits if hit.author == OWN_ANSWER]
    return [hit for hit in hits if hit.author != OWN_ANSWER] + saved_replies[:MAX_SAVED_REPLIES]
