"""The keyword signal: BM25 over FTS5. Whatever is typed reaches FTS5 only as quoted words."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from notes_app.core.text import fold
from notes_app.core.words import STOP_WORDS, UNSPACED_RUN, WORD, pairs
from notes_app.search.index.database import Space
from notes_app.search.keywords.terms import name_parts, spell_signs
from notes_app.storage.database import IN_LIST, as_list

MAX_TERMS = 40
# BM25 visits every row that holds any term. Past this many, the commonest terms are left to meaning.
MAX_POSTINGS = 6000
_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]{2,200})["”“»」]')
_INFLECTED = re.compile(r"[а-яα-ω]{5,}")


@dataclass(frozen=True)
class Term:
    word: str
    expression: str
    passages: int
    rarity: float


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[Term, ...]
    # Quoted phrases and identifiers, folded: a passage that holds one letter for letter is lifted.
    literals: tuple[str, ...]
    # In words as typed, since small words tell a question from a lookup. A pair of characters is half of one.
    length: float

    def rarity_of(self, piece: str) -> float:
        """That of the word which a model's token is a piece of, or 0 if the word is not searched for."""
        piece = fold(piece).strip()
        if piece in STOP_WORDS or not WORD.search(piece):
            return 0
        words = set(pairs(piece)) if UNSPACED_RUN.match(piece) else ()
        holding = (term for term in self.terms if " " not in term.word and (piece in term.word or term.word in words))
        return min((term.rarity for term in holding), default=0)


def _phrase(text: str) -> str:
    tokens = (pairs(word) if UNSPACED_RUN.match(word) else [word] for word in WORD.findall(spell_signs(text)))
    return " ".join(token for group in tokens for token in group)


def _expression(word: str) -> str:
    if _INFLECTED.fullmatch(word):
        # FTS5 stems only English. Cutting the ending serves for Russian and Greek.
        return f'"{word[: max(4, len(word) - 2 - (len(word) > 8))]}"*'
    return f'"{word}"' + "*" * (len(word) == 1 and bool(UNSPACED_RUN.match(word)))


def frequency(space: Space, word: str) -> int:
    return int(space.index.value(f"SELECT count(*) FROM {space.table} WHERE {space.table} MATCH ?", _expression(word)))


def parse_query(space: Space, text: str) -> Query:
    folded = fold(text)
    chunks = (chunk.strip("\"'`()[]{},;:?!*“”„«»").rstrip(".") for chunk in folded.split())
    identifiers = [
        chunk for chunk in chunks if re.search(r"[-_./:+#@=$<>\\]", chunk) and chunk.isascii() and WORD.search(chunk)
    ]
    literals = [" ".join(phrase.split()) for phrase in _QUOTED.findall(folded)] + identifiers
    typed = _phrase(folded).split()
    every = [*typed, *name_parts(text)]
    telling = [word for word in every if word not in STOP_WORDS] or every
    phrases = [phrase for literal in literals if " " in (phrase := _phrase(literal))]
    total = space.count()
    terms = []
    with space.index.consistent():
        counts = {word: frequency(space, word) for word in list(dict.fromkeys([*phrases, *telling]))[:MAX_TERMS]}
    for word, found in counts.items():
        terms.append(Term(word, _expression(word), found, math.log(1 + (total - found + 0.5) / (found + 0.5))))
    length = sum(0.5 if UNSPACED_RUN.match(word) else 1 for word in typed)
    return Query(text, tuple(terms), tuple(dict.fromkeys(literals)), length)


def keyword_scores(
    space: Space, query: Query, weights: tuple[float, float, float], limit: int, among: Sequence[int] | None
) -> dict[int, float]:
    """Passage ids with their BM25 scores. The weights are those of names, context and body."""
    chosen: list[str] = []
    postings = 0
    for term in sorted((term for term in query.terms if term.passages), key=lambda term: term.passages):
        postings += term.passages
        if chosen and postings > MAX_POSTINGS and among is None:
            break
        chosen.append(term.expression)
    if not chosen:
        return {}
    # The plus keeps FTS5 from running the match again for each id.
    restriction, ids = (f"AND +rowid {IN_LIST}", [as_list(among)]) if among is not None else ("", [])
    rows = space.index.rows(
        f"""SELECT rowid, -bm25({space.table}, ?, ?, ?) AS score FROM {space.table}
        WHERE {space.table} MATCH ? {restriction} ORDER BY score DESC LIMIT ?""",
        *weights,
        " OR ".join(chosen),
        *ids,
        limit,
    )
    return {row[0]: row[1] for row in rows}


def coverage(space: Space, query: Query, passages: Sequence[int]) -> dict[int, float]:
    """The share of the query that each passage holds, with rare words counting more."""
    terms = [term for term in query.terms if " " not in term.word]
    whole = sum(term.rarity for term in terms) or 1
    held = dict.fromkeys(passages, 0.0)
    sql = f"SELECT rowid FROM {space.table} WHERE {space.table} MATCH ? AND +rowid {IN_LIST}"
    ids = as_list(passages)
    # One transaction takes the file locks once.
    with space.index.consistent():
        for term in terms:
            if 0 < term.passages <= MAX_POSTINGS:
                for passage in space.index.column(sql, term.expression, ids):
                    held[passage] += term.rarity / whole
    return held
