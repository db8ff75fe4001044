"""The keyword signal: BM25 over FTS5, and how much of a query a passage holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from notes_app.search.index.space import Space
from notes_app.search.keywords.query import Query, Term
from notes_app.storage.database import IN_LIST, as_list

# BM25 visits every row that holds any term. Past this many, the commonest terms are left to meaning.
MAX_POSTINGS = 6000
# The plus keeps FTS5 from running the match again for each id.
_AMONG_PASSAGES = f"AND +rowid {IN_LIST}"


@dataclass(frozen=True)
class ColumnWeights:
    """What a word counts for, by where it stands."""

    # In a note's title, file name or aliases.
    names: float = 1
    # In headings, folders, tags or a memory's project.
    context: float = 1
    body: float = 1


def keyword_scores(
    space: Space, query: Query, weights: ColumnWeights, limit: int, among: Sequence[int] | None
) -> dict[int, float]:
    """Passage ids with their BM25 scores, best first."""
    terms = [term for term in query.terms if term.passages]
    terms.sort(key=lambda term: term.passages)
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
