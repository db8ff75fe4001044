"""Chooses what goes to the model with a question."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from notes_app.assistant.api.endpoint import Budget
from notes_app.core.hits import OWN_ANSWER, Filters, Hit
from notes_app.core.text import estimate_tokens
from notes_app.core.words import content_words, words
from notes_app.memory.memories import Memories
from notes_app.search.engine import SearchEngine
from notes_app.search.ranking.memories import memory_hit

MAX_NOTES, MAX_TURNS, MAX_OWN_ANSWERS, MAX_MEMORIES = 12, 5, 2, 5
MAX_PINNED = 3
# Below this relevance nothing is sent. The bar for a list's tail is lower than for its head.
RELEVANT, STILL_RELEVANT = 0.3, 0.22
WORTH_A_LOOK = 0.15
CHANCE_PER_TENFOLD, DOUBTFUL_NOTES = 0.035, 2
CAPTION_TOKENS = 30
TOPIC_CHARS = 400
MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|([^\s"]*[^\s".,;:!?)]))')

_PLEASANTRIES = content_words(
    """hello hi hey thanks thank thx ty ok okay cool great nice good morning afternoon evening night bye goodbye yes
    yeah sure please cheers perfect awesome got lot helpful helps appreciate sounds right fine wow lol see later
    claude really useful
    hallo danke vielen dank merci bonjour salut hola gracias grazie ciao obrigado привет спасибо
    こんにちは ありがとうございます 你好 谢谢 안녕하세요 감사합니다"""
)
_POINTING = content_words(
    """first second third fourth last next previous former latter ones else another others tell explain elaborate go
    continue detail details example exactly mean say said thing really shorter longer summarise summarize"""
)
_REFERS_BACK = re.compile(
    r"^\W*(and|but|also|so|then|what about|how about)\b"
    r"|\b(it|its|that|this|these|those|they|them|he|she|his|her|one|there)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Recalled:
    hits: list[Hit]
    # What the next question falls back on if it makes no sense alone.
    topic: str


def leans_on_context(question: str) -> bool:
    own = content_words(question) - _POINTING - _PLEASANTRIES
    return not own or len(words(question)) <= 4 or (len(own) <= 3 and bool(_REFERS_BACK.search(question)))


def is_pleasantry(question: str) -> bool:
    found = content_words(question)
    return (
        (bool(found) and found <= _PLEASANTRIES)
        or words(question)[:3] in ([], ["how", "are", "you"])
        and len(found) <= 1
    )


def within_budget(hits: Iterable[Hit], tokens: int, most: int) -> list[Hit]:
    chosen: dict[tuple[str, str], Hit] = {}
    for hit in hits:
        cost = estimate_tokens(hit.text) + CAPTION_TOKENS
        if len(chosen) < most and cost <= tokens and (hit.key, hit.text) not in chosen:
            chosen[hit.key, hit.text] = hit
            tokens -= cost
    return list(chosen.values())


def _relevant(hits: list[Hit], bar: float = RELEVANT) -> list[Hit]:
    return [hit for hit in hits if hit.relevance >= STILL_RELEVANT] if any(hit.relevance >= bar for hit in hits) else []


def _woven(lists: Iterable[list[Hit]]) -> list[Hit]:
    return [hit for hit in chain.from_iterable(zip_longest(*lists)) if hit]


class Recall:
    def __init__(self, library: SearchEngine, memories: Memories, *, last_word: bool = False) -> None:
        """`last_word` is for when Claude cannot search further, so that a doubtful passage beats none."""
        self._library, self._memories, self._last_word = library, memories, last_word

    def gather(
        self,
        question: str,
        topic: str,
        budget: Budget,
        in_view: tuple[str, int],
        omit: Collection[str],
        use_memory: bool,
    ) -> Recalled:
        """`in_view` is the conversation, with the first of its messages that the request holds anyway."""
        if is_pleasantry(question):
            return Recalled([], topic)
        library = self._library
        queries = [question]
        if topic and leans_on_context(question):
            # A short question may also change the subject, so its own words get their turn.
            has_own_words = bool(content_words(question) - _POINTING - _PLEASANTRIES)
            queries = [f"{topic} {question}", *queries * has_own_words]

        def wanted(lists: Iterable[list[Hit]]) -> list[Hit]:
            return [
                hit
                for hit in _woven(lists)
                if hit.key not in omit and not any(f"note:{path}" in omit for path in hit.paths)
            ]

        mentioned = wanted(
            self._mentioned(quoted or bare, MENTION.sub("", queries[0]))
            for quoted, bare in MENTION.findall(question)[:5]
        )
        found = mentioned or wanted(map(self._notes, queries))
        hits = within_budget(found, budget.notes, MAX_NOTES)
        if use_memory:
            pinned = [memory_hit(memory, {"pinned": 1}) for memory in self._memories.pinned()]
            matching = wanted(
                _relevant(library.search_memories(query, 2 * MAX_MEMORIES), STILL_RELEVANT) for query in queries
            )
            hits += within_budget(wanted([pinned[:MAX_PINNED] + matching + pinned]), budget.memories, MAX_MEMORIES)
            turns = wanted(_relevant(library.search_turns(query, 3 * MAX_TURNS, skip=in_view)) for query in queries)
            surplus = [hit for hit in turns if hit.author == OWN_ANSWER][MAX_OWN_ANSWERS:]
            hits += within_budget(
                (hit for hit in turns if hit not in surplus and hit.text != question), budget.turns, MAX_TURNS
            )
        return Recalled(hits, queries[0][:TOPIC_CHARS])

    def _notes(self, query: str) -> list[Hit]:
        """The more passages there are, the better the best of them looks by chance."""
        found = self._library.search_notes(query, 2 * MAX_NOTES)
        hits = _relevant(found) or [hit for hit in found if self._last_word and hit.relevance >= WORTH_A_LOOK]
        sure = RELEVANT + CHANCE_PER_TENFOLD * math.log10(max(self._library.note_space.count() / 10, 1))
        return hits if any(hit.relevance >= sure for hit in hits) else hits[:DOUBTFUL_NOTES]

    def _mentioned(self, path: str, question: str) -> list[Hit]:
        hits = self._library.search_notes(f"{question} {path}", MAX_NOTES, Filters(under=path))
        return [replace(hit, why=("mentioned", *hit.why)) for hit in hits]
