"""Puts the files that could not be read among the hits of a search, where the query is their name."""

import posixpath
from dataclasses import replace

from notes_app.core.hits import Filters, Hit
from notes_app.core.words import content_words
from notes_app.search.index.catalog import Catalog
from notes_app.search.index.listing import Listed

BY_NAME = "name"
# A word of the query that is this long may be the start of one in the name.
_SHORTEST_START = 4
# Of the query's words. A name that has fewer of them is found only if it has no others.
_LEAST_SHARE = 0.5


def with_files_named(hits: list[Hit], catalog: Catalog, query: str, limit: int, filters: Filters) -> list[Hit]:
    """Where there are other hits, they take half of the list at most."""
    wanted = content_words(query)
    fits = [(_fit(file, wanted), file) for file in catalog.unread_named_like(wanted, filters)]
    best = sorted((each for each in fits if each[0]), key=lambda each: -each[0])
    top_score = max((hit.score for hit in hits), default=1)
    room = max(limit // 2, limit - len(hits), 1)
    named = [_scored(closed_hit(file), round(fit * top_score, 4), fit) for fit, file in best[:room]]
    if not named:
        return hits
    return sorted(named + hits[: limit - len(named)], key=lambda hit: -hit.score)


def closed_hit(file: Listed) -> Hit:
    """Its text is the app's, since the file has none."""
    return Hit(
        "note",
        f"({file.why_closed})",
        why=(BY_NAME,),
        title=file.title,
        time=file.day,
        modified=file.modified,
        folder=file.source.folder,
        path=file.path,
        lines=(1, 1),
    )


def _scored(hit: Hit, score: float, relevance: float) -> Hit:
    return replace(hit, score=score, shares={BY_NAME: score}, relevance=relevance)


def _fit(file: Listed, wanted: set[str]) -> float:
    """1 if the query is the name, with or without its ending, and 0 if it is not about it."""
    stem = content_words(posixpath.splitext(file.title)[0])
    whole = stem | content_words(file.title)
    found = {word for word in wanted if any(_is_start_of(word, other) for other in whole)}
    matched = {other for other in stem if any(_is_start_of(word, other) for word in wanted)}
    of_query = len(found) / len(wanted)
    if not matched or (of_query < _LEAST_SHARE and matched != stem):
        return 0
    return of_query * (1 + len(matched) / len(stem)) / 2


def _is_start_of(word: str, other: str) -> bool:
    return word == other or (len(word) >= _SHORTEST_START and other.startswith(word))
