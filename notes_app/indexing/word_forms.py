"""The words that the notes hold: a list for correcting and completing a query, and each word's other forms.

FTS5 stems English itself. For other languages the index lists each word under its Snowball stem, and a query is given
all the words that share a stem with its own. So a query needs no language: each language that the notes have is tried.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from notes_app.core.languages import ENGLISH, language_of
from notes_app.core.text import fold, without_terminal_codes
from notes_app.core.words import WORD
from notes_app.indexing.database import IndexDatabase
from notes_app.storage.database import IN_LIST, as_list

# A folded word in Latin or Cyrillic letters. Shorter ones are a single slip away from too many others.
SPELLABLE = re.compile(r"\b[a-zа-я]{4,24}\b")


MAX_FORMS = 30
SHORTEST_WORD = 3
LONGEST_WORD = 60
# These languages write compounds as one word, so a part of one is looked for too, if it is at least so long.
_COMPOUNDING = ("german", "dutch", "swedish", "danish", "norwegian", "finnish", "estonian", "hungarian")
SHORTEST_PART = 5
# A few words do not show their language. Their long words with a capital may be German nouns, and go under this.
_MAYBE_GERMAN = "unclear"
_FEW_WORDS_CHARS = 200
_LONG_NOUN = re.compile(r"[A-ZÄÖÜ][a-zäöüß]{5,59}")
# What a German noun's ending may be, folded.
_ENDINGS = ("", "e", "n", "s", "en", "er", "es", "ern")
_HAS_A_DIGIT = re.compile(r"\d")


def learn_words(index: IndexDatabase, texts: Iterable[str]) -> None:
    # Most words are repeats, so the pattern is given each only once.
    distinct: set[str] = set()
    for text in texts:
        distinct.update(without_terminal_codes(text).split())
    found = set(SPELLABLE.findall(fold(" ".join(distinct)).replace("_", " ")))
    index.run("INSERT OR IGNORE INTO words SELECT value FROM json_each(?)", as_list(sorted(found)))


def learn_stems(index: IndexDatabase, notes: Iterable[Sequence[str]]) -> None:
    """Each note is given as its texts. A text whose language is unclear is taken to be like the rest of its note."""
    texts_in: dict[str, list[str]] = defaultdict(list)
    nouns: set[str] = set()
    for texts in notes:
        languages = [language_of(text) for text in texts]
        usual = Counter(filter(None, languages)).most_common(1)
        for text, language in zip(texts, languages, strict=True):
            texts_in[language or (usual[0][0] if usual else ENGLISH)].append(text)
        if not usual or sum(map(len, texts)) < _FEW_WORDS_CHARS:
            nouns.update(_LONG_NOUN.findall(" ".join(texts)))
    _store(index, _MAYBE_GERMAN, [["", fold(noun)] for noun in nouns])
    texts_in.pop(ENGLISH, None)
    for language, texts in texts_in.items():
        words = list(set(words_to_stem(" ".join(texts))))
        stems = _stems(language, words)
        _store(index, language, [[stem, fold(word)] for stem, word in zip(stems, words, strict=False)])


def _store(index: IndexDatabase, language: str, stems_and_words: list[list[str]]) -> None:
    index.run(
        """INSERT OR IGNORE INTO stems
        SELECT ?, json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)""",
        language,
        as_list(stems_and_words),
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


def compounds_ending_in(index: IndexDatabase, word: str) -> list[str]:
    """A looser look than `other_forms` takes, for a folded word that no note holds in any form."""
    bases = {word.removesuffix(ending) for ending in _ENDINGS}
    ends = [base + ending for base in bases if len(base) >= min(len(word), SHORTEST_PART) for ending in _ENDINGS]
    return index.column(
        f"""SELECT DISTINCT word FROM stems WHERE language {IN_LIST} AND instr(word, ?) AND EXISTS (
            SELECT 1 FROM json_each(?) WHERE length(word) > length(value) + 1 AND substr(word, -length(value)) = value)
        ORDER BY length(word) LIMIT ?""",
        as_list([*_COMPOUNDING, _MAYBE_GERMAN]),
        min(ends, key=len),
        as_list(ends),
        MAX_FORMS,
    )


def words_to_stem(text: str) -> list[str]:
    """Returns the words with their accents, by which the stemmers know an ending."""
    found = WORD.findall(unicodedata.normalize("NFC", without_terminal_codes(text)).replace("İ", "i").lower())
    return [word for word in found if SHORTEST_WORD <= len(word) <= LONGEST_WORD and not _HAS_A_DIGIT.search(word)]


def _languages(index: IndexDatabase) -> list[str]:
    languages: list[str] = []
    while found := index.value(
        "SELECT min(language) FROM stems WHERE language > ?", languages[-1] if languages else ""
    ):
        languages.append(found)
    return languages


def _stems(language: str, words: list[str]) -> list[str]:
    """Returns no stems if Snowball lacks the language. A stemmer serves one thread, so each call makes its own."""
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
    # A stemmer cuts more off a long word: "Rechnung" stays whole, and "Stromrechnung" becomes "stromrechn".
    sql = """SELECT word FROM stems WHERE language = ?1 AND (instr(stem, ?2) OR instr(word, ?2))
        ORDER BY length(word) LIMIT ?3"""
    return index.column(sql, language, stem, MAX_FORMS)
