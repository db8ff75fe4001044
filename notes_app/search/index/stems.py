"""Finds the other forms of a word in the notes that are not English, by Snowball's stemmers.

FTS5 stems English itself. For other languages the index lists each word under its stem, and a query is given all the
words that share a stem with its own. So a query needs no language: each language that the notes have is tried.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from notes_app.core.languages import ENGLISH, language_of
from notes_app.core.text import fold
from notes_app.core.words import WORD
from notes_app.search.index.database import IndexDatabase
from notes_app.storage.database import IN_LIST, as_list

MAX_FORMS = 30
SHORTEST_WORD = 3
LONGEST_WORD = 60
# These write compounds as one word, so a part of one is looked for too, if it is at least so long.
_COMPOUNDING = ("german", "dutch", "swedish", "danish", "norwegian", "finnish", "estonian", "hungarian")
SHORTEST_PART = 5
_HAS_A_DIGIT = re.compile(r"\d")


def learn_stems(index: IndexDatabase, notes: Iterable[Sequence[str]]) -> None:
    """Each note is its texts. One whose language is unclear is taken to be like the rest of its note."""
    texts_in: dict[str, list[str]] = defaultdict(list)
    for texts in notes:
        languages = [language_of(text) for text in texts]
        usual = Counter(filter(None, languages)).most_common(1)
        for text, language in zip(texts, languages, strict=True):
            texts_in[language or (usual[0][0] if usual else ENGLISH)].append(text)
    texts_in.pop(ENGLISH, None)
    for language, texts in texts_in.items():
        words = list(set(words_to_stem(" ".join(texts))))
        rows = [[stem, fold(word)] for stem, word in zip(_stems(language, words), words, strict=False)]
        index.run(
            """INSERT OR IGNORE INTO stems
            SELECT ?, json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)""",
            language,
            as_list(rows),
        )


def other_forms(index: IndexDatabase, text: str) -> dict[str, list[str]]:
    """For each word of the text, folded, the folded words of the notes that are forms or compounds of it."""
    forms: dict[str, list[str]] = defaultdict(list)
    words = list(dict.fromkeys(words_to_stem(text)))
    for language in _languages(index):
        stems = _stems(language, words)
        words_with = _words_by_stem(index, language, stems)
        for word, stem in zip(words, stems, strict=False):
            forms[fold(word)] += words_with[stem] + _compounds_of(index, language, stem)
    return {word: list(dict.fromkeys(found))[:MAX_FORMS] for word, found in forms.items()}


def words_to_stem(text: str) -> list[str]:
    """With their accents, by which the stemmers know an ending."""
    found = WORD.findall(unicodedata.normalize("NFC", text).replace("İ", "i").lower())
    return [word for word in found if SHORTEST_WORD <= len(word) <= LONGEST_WORD and not _HAS_A_DIGIT.search(word)]


def _languages(index: IndexDatabase) -> list[str]:
    languages: list[str] = []
    while found := index.value(
        "SELECT min(language) FROM stems WHERE language > ?", languages[-1] if languages else ""
    ):
        languages.append(found)
    return languages


def _stems(language: str, words: list[str]) -> list[str]:
    """None for a language that Snowball does not know. A stemmer serves one thread, so each call makes its own."""
    import Stemmer

    if language not in Stemmer.algorithms():
        return []
    return [fold(stem) for stem in Stemmer.Stemmer(language, 0).stemWords(words)]


def _words_by_stem(index: IndexDatabase, language: str, stems: list[str]) -> dict[str, list[str]]:
    words: dict[str, list[str]] = defaultdict(list)
    sql = f"SELECT stem, word FROM stems WHERE language = ? AND stem {IN_LIST}"
    for stem, word in index.rows(sql, language, as_list(stems)):
        words[stem].append(word)
    return words


def _compounds_of(index: IndexDatabase, language: str, stem: str) -> list[str]:
    if language not in _COMPOUNDING or len(stem) < SHORTEST_PART:
        return []
    sql = "SELECT word FROM stems WHERE language = ? AND instr(stem, ?) ORDER BY length(word) LIMIT ?"
    return index.column(sql, language, stem, MAX_FORMS)
