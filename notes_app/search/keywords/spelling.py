"""Corrects misspelt words to ones that the notes really hold."""

import math
import re
from collections.abc import Callable, Iterable
from string import ascii_lowercase

from notes_app.core.text import fold
from notes_app.search.index.database import IndexDatabase, Space
from notes_app.search.keywords.bm25 import Query, frequency
from notes_app.storage.database import IN_LIST, as_list

_SPELLABLE = re.compile(r"\b[a-zа-я]{4,24}\b")
TWO_SLIPS_FROM = 7
MAX_CORRECTIONS = 5


def learn_words(index: IndexDatabase, texts: Iterable[str]) -> None:
    found = {word for text in texts for word in _SPELLABLE.findall(fold(text).replace("_", " "))}
    index.run("INSERT OR IGNORE INTO words SELECT value FROM json_each(?)", as_list(sorted(found)))


def corrected(space: Space, query: Query, is_real_word: Callable[[str], bool]) -> str:
    """The query's text with each word that no passage holds replaced by the nearest that one does."""
    quoted = " ".join(query.literals)
    unknown = [
        term.word
        for term in query.terms
        if not term.passages
        and _SPELLABLE.fullmatch(term.word)
        and term.word not in quoted
        and not is_real_word(term.word)
    ]
    fixes = {word: fix for word in unknown[:MAX_CORRECTIONS] if (fix := _nearest(space, word))}
    return re.sub(r"\w+", lambda word: fixes.get(fold(word[0]), word[0]), query.text) if fixes else query.text


def completed(space: Space, text: str) -> str:
    """The text with its last word finished, if no passage holds it as it stands."""
    last = re.search(r"[^\W\d_]{2,}$", text)
    if not last or frequency(space, start := fold(last[0])):
        return text
    sql = "SELECT word FROM words WHERE word > ?1 AND word < ?1 || char(1114111) ORDER BY length(word) LIMIT 30"
    found, word = max(((frequency(space, word), word) for word in space.index.column(sql, start)), default=(0, ""))
    return text[: last.start()] + word if found else text


def _nearest(space: Space, word: str) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips = 2 if len(word) >= TWO_SLIPS_FROM else 1
    same_start = space.index.value(
        "SELECT group_concat(word, ' ') FROM words WHERE word >= ? AND word < ? AND length(word) BETWEEN ? AND ?",
        word[0],
        chr(ord(word[0]) + 1),
        len(word) - slips,
        len(word) + slips,
    )
    first_letter_slips = [word[1:], word[1] + word[0] + word[2:]]
    first_letter_slips += [letter + rest for letter in ascii_lowercase for rest in (word, word[1:])]
    candidates = (same_start or "").split()
    candidates += space.index.column(f"SELECT word FROM words WHERE word {IN_LIST}", as_list(first_letter_slips))
    near = process.extract(word, candidates, scorer=OSA.distance, score_cutoff=slips, limit=8)
    # The word list outlives edits, so only the keyword index says whether a word is still there.
    ranked = [
        (distance + 0.5 * (other[0] != word[0]) - 0.1 * math.log(found), other)
        for other, distance, _ in near
        if (found := frequency(space, other))
    ]
    return min(ranked)[1] if ranked else None
