"""Corrects misspelt words, and finishes unfinished ones, to words that the notes really hold."""

import math
import re
from collections.abc import Callable
from string import ascii_lowercase

from notes_app.core.text import fold
from notes_app.indexing.space import Space
from notes_app.indexing.word_forms import SPELLABLE
from notes_app.search.keywords import Query, frequency
from notes_app.storage.database import IN_LIST, as_list

# A word of this many letters may be two edits away from its correction, and a shorter one only one.
TWO_EDITS_FROM = 7
# These three bound the look-ups that one query can cause.
MAX_CORRECTIONS = 5
CORRECTIONS_COMPARED = 8
COMPLETIONS_COMPARED = 30
# These costs are in edits. People seldom get the first letter wrong, and more often mean a common word than a rare one.
OTHER_FIRST_LETTER_COST = 0.5
COMMONNESS_DISCOUNT = 0.1

_ANY_WORD = re.compile(r"\w+")
# Two letters or more at the very end.
_LAST_LETTERS = re.compile(r"[^\W\d_]{2,}$")
_HIGHEST_CHARACTER = "\U0010ffff"


def corrected(space: Space, query: Query, is_real_word: Callable[[str], bool]) -> str:
    """The query's text with each word that no passage holds replaced by the nearest that one does."""
    literal_text = " ".join(query.literals)

    def may_be_misspelt(word: str) -> bool:
        return bool(SPELLABLE.fullmatch(word)) and word not in literal_text and not is_real_word(word)

    suspects = [term.word for term in query.terms if not term.passages and may_be_misspelt(term.word)]
    corrections = {}
    for word in suspects[:MAX_CORRECTIONS]:
        if correction := _best_correction(space, word):
            corrections[word] = correction
    if not corrections:
        return query.text
    return _ANY_WORD.sub(lambda word: corrections.get(fold(word[0]), word[0]), query.text)


def completed(space: Space, text: str) -> str:
    """The text with its last word finished, if no passage holds it as it stands."""
    last = _LAST_LETTERS.search(text)
    if not last:
        return text
    start = fold(last[0])
    if frequency(space, start):
        return text
    longer_words = space.index.column(
        "SELECT word FROM words WHERE word > ? AND word < ? ORDER BY length(word) LIMIT ?",
        start,
        start + _HIGHEST_CHARACTER,
        COMPLETIONS_COMPARED,
    )
    frequencies = _frequencies(space, longer_words)
    if not frequencies:
        return text
    commonest = max(frequencies, key=lambda word: (frequencies[word], word))
    return text[: last.start()] + commonest


def _best_correction(space: Space, word: str) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    most_edits = 2 if len(word) >= TWO_EDITS_FROM else 1
    candidates = _with_same_first_letter(space, word, most_edits) + _with_typo_in_first_letter(space, word)
    near = process.extract(word, candidates, scorer=OSA.distance, score_cutoff=most_edits, limit=CORRECTIONS_COMPARED)
    edits = {other: distance for other, distance, _ in near}
    costs: dict[str, float] = {}
    for other, passages in _frequencies(space, list(edits)).items():
        cost = edits[other] + (OTHER_FIRST_LETTER_COST if other[0] != word[0] else 0)
        costs[other] = cost - COMMONNESS_DISCOUNT * math.log(passages)
    return min(costs, key=lambda other: (costs[other], other), default=None)


def _frequencies(space: Space, words: list[str]) -> dict[str, int]:
    """Counts the passages of each word, and drops words with none: the word list keeps words that were deleted."""
    counted = {word: frequency(space, word) for word in words}
    return {word: passages for word, passages in counted.items() if passages}


def _with_same_first_letter(space: Space, word: str, most_edits: int) -> list[str]:
    next_letter = chr(ord(word[0]) + 1)
    # One string is much quicker to fetch than thousands of rows.
    joined = space.index.value(
        "SELECT group_concat(word, ' ') FROM words WHERE word >= ? AND word < ? AND length(word) BETWEEN ? AND ?",
        word[0],
        next_letter,
        len(word) - most_edits,
        len(word) + most_edits,
    )
    return (joined or "").split()


def _with_typo_in_first_letter(space: Space, word: str) -> list[str]:
    without_first = word[1:]
    first_two_swapped = word[1] + word[0] + word[2:]
    guesses = [without_first, first_two_swapped]
    for letter in ascii_lowercase:
        guesses.append(letter + word)
        guesses.append(letter + without_first)
    return space.index.column(f"SELECT word FROM words WHERE word {IN_LIST}", as_list(guesses))
