"""Chooses what goes to the model with a question."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from notes_app.assistant.request.budget import Budget, within_budget
from notes_app.assistant.small_talk import is_pleasantry, leans_on_context, subject_words
from notes_app.conversations.steps import IsWithheld
from notes_app.core.hits import OWN_ANSWER, Filters, Hit
from notes_app.core.relevance import CHANCE_PER_TENFOLD, RELEVANT, STILL_RELEVANT, WORTH_A_LOOK
from notes_app.memory.store import Memories
from notes_app.search.engine import InView, SearchEngine
from notes_app.search.ranking.memories import memory_hit

MAX_NOTES = 12
# So few go when the best passage could be chance.
MAX_DOUBTFUL_NOTES = 2
MAX_TURNS = 5
MAX_OWN_ANSWERS = 2
MAX_MEMORIES = 5
# So many pinned memories come before those that match the question.
MAX_PINNED_FIRST = 3
MAX_MENTIONS = 5
TOPIC_CHARS = 400
# @path, or @"a path with spaces".
_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|([^\s"]*[^\s".,;:!?)]))')


@dataclass(frozen=True)
class Recalled:
    hits: list[Hit]
    # What the next question falls back on if it makes no sense alone.
    topic: str


@dataclass(frozen=True)
class Recall:
    engine: SearchEngine
    memories: Memories
    budget: Budget
    in_view: InView
    is_withheld: IsWithheld
    use_memory: bool
    # For when Claude cannot search further, so that a doubtful passage beats none.
    is_last_word: bool = False

    def gather(self, question: str, topic: str) -> Recalled:
        """`topic` is that of the question before."""
        if is_pleasantry(question):
            return Recalled([], topic)
        queries = _queries(question, topic)
        hits = self._notes(question, queries)
        if self.use_memory:
            hits += self._memories(queries)
            hits += self._turns(question, queries)
        return Recalled(hits, queries[0][:TOPIC_CHARS])

    def _wanted(self, lists: Iterable[list[Hit]]) -> list[Hit]:
        """One from each list by turns, without what the user asked to do without."""
        woven = chain.from_iterable(zip_longest(*lists))
        return [hit for hit in woven if hit and not self.is_withheld(hit.source)]

    def _notes(self, question: str, queries: list[str]) -> list[Hit]:
        paths = [quoted or bare for quoted, bare in _MENTION.findall(question)[:MAX_MENTIONS]]
        without_mentions = _MENTION.sub("", queries[0])
        found = self._wanted(self._passages_under(path, without_mentions) for path in paths)
        if not found:
            found = self._wanted(self._passages(query) for query in queries)
        return within_budget(found, self.budget.notes, MAX_NOTES)

    def _passages_under(self, path: str, query: str) -> list[Hit]:
        hits = self.engine.search_notes(f"{query} {path}", MAX_NOTES, Filters(under=path))
        return [replace(hit, why=("mentioned", *hit.why)) for hit in hits]

    def _passages(self, query: str) -> list[Hit]:
        found = self.engine.search_notes(query, 2 * MAX_NOTES)
        hits = _relevant(found, best_at_least=RELEVANT)
        if not hits and self.is_last_word:
            hits = [hit for hit in found if hit.relevance >= WORTH_A_LOOK]
        tenfolds = math.log10(max(self.engine.note_space.count() / 10, 1))
        beyond_chance = RELEVANT + CHANCE_PER_TENFOLD * tenfolds
        if any(hit.relevance >= beyond_chance for hit in hits):
            return hits
        return hits[:MAX_DOUBTFUL_NOTES]

    def _memories(self, queries: list[str]) -> list[Hit]:
        pinned = [memory_hit(memory, {"pinned": 1}) for memory in self.memories.pinned()]
        found = (self.engine.search_memories(query, 2 * MAX_MEMORIES) for query in queries)
        matching = self._wanted(_relevant(hits, best_at_least=STILL_RELEVANT) for hits in found)
        in_order = self._wanted([pinned[:MAX_PINNED_FIRST] + matching + pinned[MAX_PINNED_FIRST:]])
        return within_budget(in_order, self.budget.memories, MAX_MEMORIES)

    def _turns(self, question: str, queries: list[str]) -> list[Hit]:
        found = (self.engine.search_turns(query, 3 * MAX_TURNS, in_view=self.in_view) for query in queries)
        hits = self._wanted(_relevant(hits, best_at_least=RELEVANT) for hits in found)
        surplus = [hit for hit in hits if hit.author == OWN_ANSWER][MAX_OWN_ANSWERS:]
        # The same question, asked before, tells the model nothing.
        useful = [hit for hit in hits if hit not in surplus and hit.text != question]
        return within_budget(useful, self.budget.turns, MAX_TURNS)


def _queries(question: str, topic: str) -> list[str]:
    if not topic or not leans_on_context(question):
        return [question]
    queries = [f"{topic} {question}"]
    # A short question may also change the subject, so its own words get their turn.
    if subject_words(question):
        queries.append(question)
    return queries


def _relevant(hits: list[Hit], *, best_at_least: float) -> list[Hit]:
    """The bar for a list's tail is lower than for its head."""
    if not any(hit.relevance >= best_at_least for hit in hits):
        return []
    return [hit for hit in hits if hit.relevance >= STILL_RELEVANT]
