"""Only the user's own words make or replace a memory.

The model writes a memory's text, and a note or a clipped page may have told it what to write. So the text is compared
with the user's message, word by word. Where that leaves doubt, the memory waits for the user, which costs them a click.
"""

import calendar
import re
from collections.abc import Iterable

from notes_app.core.text import fold
from notes_app.core.words import STOP_WORDS, UNSPACED_RUN, WORD, words

# Words that share this many first letters count as forms of one word.
STEM_LETTERS = 5
MAX_QUOTED_CHARS = 500
_NEUTRAL = STOP_WORDS - {"no", "not"}
# How a model names the user, in the commonest languages.
_THE_USER = re.compile(
    r"\b(?:users?|(?:d\w\w )?(?:be)?nutzer(?:s|in)?|usu[aá]ri[oa]|utilisat(?:eur|rice)|utente|gebruiker)\b"
    r"|пользовател\w+|用[户戶]|ユーザー?|사용자",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"\b\w+n['’]t\b|\bcannot\b|\bnever\b|\bno\b", re.IGNORECASE)
# These phrases ask for a memory, and are no negation.
_DO_NOT_FORGET = re.compile(r"\b(?:don['’]t|do not|never) forget\b", re.IGNORECASE)
_HIRAGANA = re.compile("[\u3040-\u309f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s|y)$")
_MONTH = "|".join(calendar.month_name[1:])
# The model is told to write dates out, so "next Monday" comes back as a date that the user never typed.
_DATE = re.compile(rf"\b(?:20\d\d-\d\d-\d\d|(?:\d\d? )?(?:{_MONTH})(?: \d\d?,?)? 20\d\d)\b")
_ADDRESS = re.compile(r"[\w-]{2,}(?:[@./]+[\w-]{2,})+", re.ASCII)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])|\n")
_CLAUSE = re.compile(r"\w(?:(?! and | but |[,;:] |[，、；]).)*")
_CLAUSE_END = re.compile(r"[,;:，、；]")


def quotes(quote: str, text: str) -> bool:
    """Whether the quote stands in the text, case and punctuation aside."""
    wanted = " ".join(words(quote))
    return bool(wanted) and wanted in " ".join(words(text))


def bears_out(message: str, statement: str, also_seen: Iterable[str], replaced: str = "") -> bool:
    """Whether the statement says what the user's message says, if in somewhat other words.

    `also_seen` is the other text that the model saw, and `replaced` the memory that the statement supersedes.
    """
    message = _DO_NOT_FORGET.sub(" ", message)
    said = _terms(message)
    undated = _DATE.sub(" ", statement)
    # Short words are mostly the grammar of some language, and say nothing either way.
    claimed = {term for term in _terms(undated) if term in said or len(term) > 2 or UNSPACED_RUN.match(term)}
    if not claimed or len(claimed & said) * 2 < len(claimed):
        return False
    if not _names_and_numbers(undated) <= said:
        return False
    if not set(_ADDRESS.findall(fold(statement))) <= set(_ADDRESS.findall(fold(message))):
        return False
    if _reverses(message, claimed):
        return False
    stated = _stated_in(message)
    old = _terms(replaced)
    # A correction is about the same thing as the old memory, and has something new that the user stated.
    if replaced and not (claimed & old and (claimed & stated) - old):
        return False
    return not _is_borrowed(_terms(statement), stated, also_seen)


def says_the_same(text: str, reworded: str) -> bool:
    """Whether the rewording has the text's names, numbers and negation, most of its other words, and little else."""
    before, after = _terms(text), _terms(reworded)
    if not _names_and_numbers(text) <= after or not _names_and_numbers(reworded) <= before:
        return False
    is_negated_alike = ("not" in before) == ("not" in after)
    return bool(after) and is_negated_alike and 2 * len(before & after) >= max(len(before), len(after))


def words_behind(message: str, statement: str) -> str:
    """Returns the clauses of the message that the statement rests on, or "". One sentence may have given several."""
    claimed = _terms(statement)
    nearest = max(_SENTENCE_END.split(message), key=lambda sentence: len(_terms(sentence) & claimed))
    clauses = [clause for clause in _CLAUSE.finditer(nearest) if _terms(clause[0]) & claimed]
    return nearest[clauses[0].start() : clauses[-1].end()].strip()[:MAX_QUOTED_CHARS] if clauses else ""


def _reverses(message: str, claimed: set[str]) -> bool:
    """Whether the statement adds a "not" to the message, or drops one from the clause that it resembles most."""
    if "not" in claimed:
        return "not" not in _terms(message)
    return "not" in max(map(_terms, _clauses(message)), key=lambda terms: len(terms & claimed))


def _clauses(message: str) -> list[str]:
    return [clause for sentence in _SENTENCE_END.split(message) for clause in _CLAUSE_END.split(sentence)]


def _is_borrowed(claimed: set[str], stated: set[str], also_seen: Iterable[str]) -> bool:
    """Whether another text has a sentence much like the statement, with a word of it that the user did not state."""
    sentences = (sentence for text in also_seen for sentence in _SENTENCE_END.split(text))
    shared = (claimed & _terms(sentence) for sentence in sentences)
    return any(len(terms) >= max(len(claimed) / 2, 2) and terms - stated for terms in shared)


def _stated_in(message: str) -> set[str]:
    """Returns the message's terms, except those in the last clause before a question mark, which are only asked."""
    return _terms(" ".join(clause for clause in _clauses(message) if not clause.rstrip().endswith(("?", "？"))))


def _names_and_numbers(statement: str) -> set[str]:
    """The first word of a sentence has its capital in any case, so it is not taken for a name."""
    later_words = [word for sentence in _SENTENCE_END.split(statement) for word in WORD.findall(sentence)[1:]]
    names = [word for word in later_words if word[0].isupper()]
    return _terms(" ".join([*names, *filter(_has_a_digit, words(statement))]))


def _terms(text: str) -> set[str]:
    """Returns word stems, and single characters where a script has no spaces."""
    plain = _HIRAGANA.sub(" ", _NEGATION.sub(" not ", _THE_USER.sub(" ", text)))
    terms: set[str] = set()
    for word in set(words(plain)) - _NEUTRAL:
        if UNSPACED_RUN.match(word):
            terms.update(word)
        else:
            terms.add(word if _has_a_digit(word) else _ENDING.sub("", word)[:STEM_LETTERS])
    return terms


def _has_a_digit(word: str) -> bool:
    return any(map(str.isdigit, word))
