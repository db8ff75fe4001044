"""Tells a hyphen that a line's end put into a word (bear-ing) from one that belongs to it (load-bearing)."""

import re
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellchecker import SpellChecker

# How PDFium marks a hyphen at a line break.
HYPHEN_MARK = "\x02"
_OTHER_MARK = "\ufffe"
_LONGEST_WORD = 40
_WORD = re.compile(r"[^\W_]+")
_HYPHENATED_PAIR = re.compile(r"(?<![^\W_])(?=([^\W_]+-[^\W_]+))")
_WORD_AT_END = re.compile(r"(?<![^\W_])[^\W_]+$")
# A document counts as English if the dictionary has this share of its first words.
_ENGLISH_SHARE = 0.7
_SAMPLED_CHARS = 12_000
# The dictionary has these as words, but after a break they are nearly always the end of a longer one.
_ENDINGS = frozenset({"able", "ability", "age", "ally", "ate", "ion", "ions", "ism", "less", "ness", "ship", "ting"})
# It also has most pairs of letters. Only these stand in compounds such as built-in.
_SHORTEST_HALF = 3
_PARTICLES = frozenset({"by", "in", "of", "on", "to", "up"})


def with_words_rejoined(pages: list[str]) -> list[str]:
    pages = [page.replace(_OTHER_MARK, HYPHEN_MARK) for page in pages]
    spelling = _Spelling("\n".join(pages))
    return [_rejoined(page, spelling).strip() for page in pages]


def _rejoined(page: str, spelling: "_Spelling") -> str:
    pieces = page.split(HYPHEN_MARK)
    joined = [pieces[0]]
    for before, after in pairwise(pieces):
        left = _WORD_AT_END.search(before[-_LONGEST_WORD:])
        right = _WORD.match(after[:_LONGEST_WORD])
        if left and right and spelling.has_hyphen(left[0], right[0]):
            joined.append("-")
        joined.append(after)
    return "".join(joined)


class _Spelling:
    """How one document writes its words. Nothing is worked out until a broken word asks for it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def has_hyphen(self, left: str, right: str) -> bool:
        whole = (left + right).lower()
        if f"{left}-{right}".lower() in self._hyphenated_pairs:
            return True
        if whole in self._words:
            return False
        # No typesetter breaks a word next to a digit, before a capital, after an acronym or after one letter.
        if left[-1].isdigit() or right[0].isdigit() or (len(left) == 1 and left.isascii()):
            return True
        if (left[-1].islower() and right[0].isupper()) or (left.isupper() and right.islower()):
            return True
        if not self._is_english or whole in _english_words() or right.lower() in _ENDINGS:
            return False
        return _can_stand_alone(left.lower()) and _can_stand_alone(right.lower())

    @cached_property
    def _hyphenated_pairs(self) -> set[str]:
        return set(_HYPHENATED_PAIR.findall(self._text.lower()))

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._text.lower()))

    @cached_property
    def _is_english(self) -> bool:
        opening = self._text[:_SAMPLED_CHARS].replace(HYPHEN_MARK, "").lower()
        words = [word for word in _WORD.findall(opening) if word.isalpha()]
        return sum(word in _english_words() for word in words) >= _ENGLISH_SHARE * len(words)


def _can_stand_alone(half: str) -> bool:
    return half in _PARTICLES or (len(half) >= _SHORTEST_HALF and half in _english_words())


@cache
def _english_words() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker(language="en")
