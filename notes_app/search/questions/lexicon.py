"""For each language, what its words mean to the reading of a question: the library's words, and then our own."""

import re
from collections.abc import Iterator
from functools import cache

from notes_app.core.text import fold
from notes_app.core.words import STOP_WORDS, UNSPACED
from notes_app.notes.date_words import MONTHS, WEEKDAYS, library_words
from notes_app.search.questions.vocabulary import VOCABULARIES

# A phrase, as its folded atoms, and its meaning.
Lexicon = dict[tuple[str, ...], str]

NO_SUBJECT = "."
UNSPACED_LANGUAGES = ("ja", "zh")
# What phrases are made of: a number, one character of a script without spaces, or a word.
ATOM = re.compile(rf"\d+|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_UNITS = ("day", "week", "month", "year")
# The library's key for a phrase such as "yesterday".
_SHIFT = re.compile(r"(?:(?P<back>\d) (?P<unit>day|week|month|year) ago|in (?P<ahead>\d) (?P<later_unit>\w+))")
# Shorter forms are ordinary words too: "sat", "die", "je".
_SHORTEST_WEEKDAY = 5
_SHORTEST_UNIT = 2
_LONG_WORD = 8
_CHINESE_WEEKS = {"上": "week-1", "上个": "week-1", "这": "week+0", "本": "week+0", "下": "week+1", "下个": "week+1"}
_LINE = re.compile(r"^ {4}(?P<meaning>\S[^:\n]*|):(?P<phrases>.*(?:\n {5,}.*)*)", re.MULTILINE)


@cache
def lexicon_of(language: str) -> Lexicon:
    phrases = [*_from_the_library(language), *_our_own(language)]
    if language == "en":
        phrases = [*((word, NO_SUBJECT) for word in STOP_WORDS), *_misspelt(phrases), *phrases]
    return {tuple(ATOM.findall(fold(phrase))): meaning for phrase, meaning in phrases}


def _from_the_library(language: str) -> Iterator[tuple[str, str]]:
    words = library_words(language)
    is_unspaced = language in UNSPACED_LANGUAGES
    for weekday in WEEKDAYS:
        for name in words[weekday]:
            if len(name.strip("()")) >= (2 if is_unspaced else _SHORTEST_WEEKDAY):
                yield name, weekday
            if is_unspaced and name.endswith("曜日"):
                yield name.removesuffix("日"), weekday
            if language == "zh":
                # "Last week" and "Wednesday" share their 周 in 上周三.
                yield from ((f"{week}{name}", f"{meaning} {weekday}") for week, meaning in _CHINESE_WEEKS.items())
    for month in MONTHS:
        yield from ((name, month) for name in words[month])
    for unit in _UNITS:
        yield from ((name, unit) for name in words[unit] if is_unspaced or len(name) >= _SHORTEST_UNIT)
    yield from ((word, "ago") for word in words["ago"])
    for simplification in words["simplifications"]:
        yield from ((word, number) for word, number in simplification.items() if word.isalpha() and number.isdecimal())
    for key, phrases in words["relative-type"].items():
        shift = _SHIFT.fullmatch(key)
        if shift and (unit := shift["unit"] or shift["later_unit"]) in _UNITS:
            steps = int(shift["ahead"]) if shift["ahead"] else -int(shift["back"])
            yield from ((phrase, f"{unit}{steps:+}") for phrase in phrases)


def _misspelt(phrases: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Long words of time, such as "yesterday", with a letter dropped or two swapped."""
    for word, meaning in phrases:
        if len(word) >= _LONG_WORD and word.isalpha() and (meaning in MONTHS + WEEKDAYS or meaning.startswith("day")):
            for at in range(1, len(word) - 1):
                yield word[:at] + word[at + 1 :], meaning
                yield word[:at] + word[at + 1] + word[at] + word[at + 2 :], meaning


def _our_own(language: str) -> Iterator[tuple[str, str]]:
    for line in _LINE.finditer(VOCABULARIES[language]):
        for phrase in line["phrases"].split(","):
            yield phrase.strip(), line["meaning"]
