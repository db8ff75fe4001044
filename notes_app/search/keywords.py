"""The keyword signal: parses a query into terms, and scores passages by BM25 and by how much of the query they hold.

Whatever is typed reaches FTS5 only as quoted words, so no query is a syntax error.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from notes_app.core.text import fold
from notes_app.core.words import STOP_WORDS, UNSPACED_RUN, WORD, pairs, search_words
from notes_app.indexing.space import NOTES, Space, name_parts, spell_signs
from notes_app.indexing.word_forms import SHORTEST_PART, SHORTEST_WORD, compounds_ending_in, other_forms, words_to_stem
from notes_app.storage.database import IN_LIST, as_list

# No stemmer finds the past of these verbs: a question asks "when did I swim", and the diary says "swam". The list omits
# verbs that are too common to tell anything, and those whose past is mostly another word: bit, ground, left, rose.
_VERBS = """
    begin began begun, bleed bled, blow blew blown, break broke broken, bring brought, build built, burn burnt,
    buy bought, catch caught, choose chose chosen, dig dug, draw drew drawn, dream dreamt, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, fly flew flown,
    forget forgot forgotten, freeze froze frozen, give gave given, grow grew grown, hang hung, hear heard,
    hide hid hidden, learn learnt, lend lent, lose lost, meet met, pay paid, ride rode ridden, ring rang rung, run ran,
    see saw seen, sell sold, send sent, shoot shot, sing sang sung, sleep slept, speak spoke spoken, spend spent,
    steal stole stolen, sweep swept, swim swam swum, teach taught, tell told, throw threw thrown, wake woke woken,
    wear wore worn, win won, write wrote written"""

# Each term costs a look-up, and a pasted page would have hundreds.
MAX_TERMS = 40
# A stem shorter than this would match unrelated words.
SHORTEST_STEM = 4
# Words longer than this tend to have endings of three letters, and shorter ones of two.
LONG_WORD = 8

# A phrase in English, German, French or Japanese quotation marks.
_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]{2,200})["”“»」]')
# A sign that marks an identifier, as in "INV-0042", "3.11.2" or "max_retries".
_IDENTIFIER_SIGN = re.compile(r"[-_./:+#@=$<>\\]")
_SURROUNDING_PUNCTUATION = "\"'`()[]{},;:?!*“”„«»"
# A Russian or Greek word that is long enough to have an ending.
_INFLECTED = re.compile(r"[а-яα-ω]{5,}")

# BM25 visits every row that holds any term. Past this many, the commonest terms are left to meaning.
MAX_POSTINGS = 6000
# The unary plus keeps FTS5 from running the match again for each id.
_AMONG_PASSAGES = f"AND +rowid {IN_LIST}"


@dataclass(frozen=True)
class Term:
    # One word, or the words of a phrase with spaces between them.
    word: str
    # The word and its other forms, in FTS5's query language.
    expression: str
    # How many passages hold the term.
    passages: int
    # The inverse document frequency.
    rarity: float

    @property
    def is_phrase(self) -> bool:
        return " " in self.word


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[Term, ...]
    # Quoted phrases and identifiers, folded: a passage that holds one letter for letter gets a boost.
    literals: tuple[str, ...]
    # The number of words, stop words included, since those tell a question from a lookup. A character pair counts half.
    length: float

    def rarity_of(self, piece: str) -> float:
        """The rarity of the word which a model's token is a piece of, or 0 if the word is not searched for."""
        piece = fold(piece).strip()
        if piece in STOP_WORDS or not WORD.search(piece):
            return 0
        # In a script without spaces a token may be longer than the terms, which are pairs of characters.
        pairs_in_piece = pairs(piece) if UNSPACED_RUN.match(piece) else []
        overlapping = [term for term in self.terms if piece in term.word or term.word in pairs_in_piece]
        return min((term.rarity for term in overlapping if not term.is_phrase), default=0)


@dataclass(frozen=True)
class ColumnWeights:
    """The BM25 weight of each column of the keyword index."""

    # A note's title, file name and aliases.
    names: float = 1
    # Headings, folders, tags and a memory's project.
    context: float = 1
    body: float = 1


def parse_query(space: Space, text: str) -> Query:
    folded = fold(text)
    typed = _words(folded)
    literals = [" ".join(phrase.split()) for phrase in _QUOTED.findall(folded)] + _identifiers(folded)
    wanted = _phrases(literals) + _without_stop_words(typed + name_parts(text))
    forms = other_forms(space.index, " ".join(words_to_stem(text)[:MAX_TERMS])) if space.name == NOTES else {}
    return Query(
        text=text,
        terms=_terms(space, tuple(dict.fromkeys(wanted))[:MAX_TERMS], forms, _possible_nouns(text)),
        literals=tuple(dict.fromkeys(literals)),
        length=sum(0.5 if UNSPACED_RUN.match(word) else 1 for word in typed),
    )


def keyword_scores(
    space: Space, query: Query, weights: ColumnWeights, limit: int, among: Sequence[int] | None
) -> dict[int, float]:
    """Passage ids with their BM25 scores, best first."""
    terms = sorted((term for term in query.terms if term.passages), key=lambda term: term.passages)
    if among is None:
        terms = _affordable(terms)
    if not terms:
        return {}
    condition = f"{space.table} MATCH ?"
    values = [" OR ".join(term.expression for term in terms)]
    if among is not None:
        condition += f" {_AMONG_PASSAGES}"
        values.append(as_list(among))
    rows = space.index.rows(
        f"""SELECT rowid, -bm25({space.table}, ?, ?, ?) AS score FROM {space.table}
        WHERE {condition} ORDER BY score DESC LIMIT ?""",
        weights.names,
        weights.context,
        weights.body,
        *values,
        limit,
    )
    return {row["rowid"]: row["score"] for row in rows}


def coverage(space: Space, query: Query, passages: Sequence[int]) -> dict[int, float]:
    """The share of the query that each passage holds, with rare words counting more."""
    terms = [term for term in query.terms if not term.is_phrase]
    whole = sum(term.rarity for term in terms) or 1
    held = dict.fromkeys(passages, 0.0)
    sql = f"SELECT rowid FROM {space.table} WHERE {space.table} MATCH ? {_AMONG_PASSAGES}"
    ids = as_list(passages)
    # One transaction takes the file locks once.
    with space.index.consistent():
        for term in terms:
            if 0 < term.passages <= MAX_POSTINGS:
                for passage in space.index.column(sql, term.expression, ids):
                    held[passage] += term.rarity / whole
    return held


def frequency(space: Space, word: str) -> int:
    """How many passages hold the word."""
    return _count(space, _expression(word))


def _affordable(rarest_first: list[Term]) -> list[Term]:
    """The rarest term, and as many more as MAX_POSTINGS allows."""
    chosen: list[Term] = []
    postings = 0
    for term in rarest_first:
        postings += term.passages
        if chosen and postings > MAX_POSTINGS:
            break
        chosen.append(term)
    return chosen


def _count(space: Space, expression: str) -> int:
    return int(space.index.value(f"SELECT count(*) FROM {space.table} WHERE {space.table} MATCH ?", expression))


def _words(folded: str) -> list[str]:
    return search_words(spell_signs(folded))


def _identifiers(folded: str) -> list[str]:
    chunks = (chunk.strip(_SURROUNDING_PUNCTUATION).rstrip(".") for chunk in folded.split())
    return [chunk for chunk in chunks if chunk.isascii() and _IDENTIFIER_SIGN.search(chunk) and WORD.search(chunk)]


def _phrases(literals: list[str]) -> list[str]:
    """A literal of several words is also searched for as those words in a row."""
    split = (_words(literal) for literal in literals)
    return [" ".join(words) for words in split if len(words) > 1]


def _without_stop_words(words: list[str]) -> list[str]:
    """Stop words are searched for only if the query has no others."""
    return [word for word in words if word not in STOP_WORDS] or words


def _possible_nouns(text: str) -> set[str]:
    """The folded words that may end a compound. A short one often does by chance, so must be capitalised or alone."""
    typed = WORD.findall(text)
    nouns = (word for word in typed if len(word) >= SHORTEST_PART or word.istitle() or len(typed) == 1)
    return {fold(word) for word in nouns if word.isalpha() and len(word) >= SHORTEST_WORD}


def _terms(space: Space, words: tuple[str, ...], forms: dict[str, list[str]], nouns: set[str]) -> tuple[Term, ...]:
    total = space.count()
    terms = []
    # One transaction takes the file locks once.
    with space.index.consistent():
        for word in words:
            expression = _with_forms(word, forms.get(word, []))
            found = _count(space, expression)
            if not found and space.name == NOTES and word in nouns:
                expression = _with_forms(word, compounds_ending_in(space.index, word))
                found = _count(space, expression)
            terms.append(Term(word, expression, passages=found, rarity=_rarity(found, total)))
    return tuple(terms)


def _rarity(found: int, total: int) -> float:
    """BM25's inverse document frequency, in the form that never falls below zero."""
    return math.log(1 + (total - found + 0.5) / (found + 0.5))


def _with_forms(word: str, forms: list[str]) -> str:
    """FTS5 scores each alternative that matches, so those that the word's own expression finds are left out."""
    own = _expression(word)
    found_anyway = own.strip('"*') if own.endswith("*") else None
    others = [form for form in forms if form != word and not (found_anyway and form.startswith(found_anyway))]
    return "(" + " OR ".join([own, *(f'"{form}"' for form in others)]) + ")" if others else own


def _expression(word: str) -> str:
    if forms := _irregular_forms().get(word):
        return "(" + " OR ".join(f'"{form}"' for form in forms) + ")"
    if _INFLECTED.fullmatch(word):
        # Cutting the ending serves for Russian and Greek in messages and memories too, which have no table of stems.
        ending = 3 if len(word) > LONG_WORD else 2
        stem = word[: max(SHORTEST_STEM, len(word) - ending)]
        return f'"{stem}"*'
    if len(word) == 1 and UNSPACED_RUN.match(word):
        # The index holds pairs, so a single character is found as the start of one.
        return f'"{word}"*'
    return f'"{word}"'


@cache
def _irregular_forms() -> dict[str, tuple[str, ...]]:
    table = {}
    for verb in _VERBS.split(","):
        base, *past = verb.split()
        # The stemmer makes the base of all the regular forms.
        regular = (f"{base}s", f"{base}ing", f"{base}{base[-1]}ing", f"{base.removesuffix('e')}ing")
        table.update(dict.fromkeys((base, *past, *regular), (base, *past)))
    return table
