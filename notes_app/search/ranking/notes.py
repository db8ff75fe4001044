"""Ranks passages of notes: keywords, meaning and links, fused by score. docs/search.md has the evidence."""

import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from notes_app.core.hits import Filters, Hit, explained
from notes_app.core.text import fold
from notes_app.notes.folder import Folder
from notes_app.search.index.catalog import selection
from notes_app.search.index.database import Space
from notes_app.search.index.links import edges
from notes_app.search.ranking.signals import Retriever, Signals
from notes_app.storage.database import IN_LIST, as_list


@dataclass(frozen=True)
class Weights:
    # BM25 weights of a note's names, of headings, folders and tags, and of the text.
    columns: tuple[float, float, float] = (2, 1, 1)
    # A query of a word or two is a lookup; a long one is a description in other words.
    keyword_when_short: float = 0.65
    keyword_when_long: float = 0.2
    # How much of a passage's score comes from the best passage of its note.
    note: float = 0.3
    link: float = 0.15
    # The part of that which a linked passage gets even if nothing else speaks for it.
    link_alone: float = 0.4
    literal: float = 0.3
    name: float = 0.3
    # What is left of the score of a near-duplicate of a better hit.
    duplicate: float = 0.6
    spelling: bool = True
    two_parts: bool = True
    near_words: bool = True


DEFAULT_WEIGHTS = Weights()
SHORT_QUERY, LONG_QUERY = 2, 6
LEADING_NOTES = 5
LINKING_NOTES, MAX_LINKED = 3, 8
MAX_SIBLINGS = 120
DUPLICATE_OVERLAP = 0.85
COMPARED_FOR_DUPLICATES = 12


class NoteSearch:
    def __init__(self, space: Space, retriever: Retriever, weights: Weights = DEFAULT_WEIGHTS) -> None:
        self._space, self._index, self._retriever, self._weights = space, space.index, retriever, weights

    def search(self, folder: Folder, text: str, limit: int, filters: Filters) -> list[Hit]:
        weights = self._weights
        among = selection(self._space, filters)
        signals = self._retriever.gather(
            self._space,
            text,
            weights.columns,
            limit,
            among,
            fix_spelling=weights.spelling,
            split=weights.two_parts,
            near_words=weights.near_words,
        )
        rows = self._rows("p.id", signals.candidates)
        named = self._named(signals.query.text, among)
        rows |= self._rows("document", named, MAX_SIBLINGS)
        signals.measure(rows)
        shares = {passage: self._own_shares(signals, row, named) for passage, row in rows.items()}
        best = _best_per_note(rows, shares)
        leaders = sorted(best, key=lambda note: -sum(best[note].values()))[:LEADING_NOTES]
        lifts = self._link_lifts({note: sum(best[note].values()) for note in leaders[:LINKING_NOTES]})
        # The rest of the leading notes, and notes that only a link leads to.
        linked = sorted(lifts.keys() - best.keys(), key=lambda note: (-lifts[note][0], note))[:MAX_LINKED]
        further = self._rows("document", linked, MAX_SIBLINGS) | self._rows("document", leaders, MAX_SIBLINGS)
        signals.measure(further)
        shares |= {
            passage: self._own_shares(signals, row, named) for passage, row in further.items() if passage not in rows
        }
        rows |= further
        path_of = {row["document"]: row["key"] for row in rows.values()}
        scored = []
        for passage, own in shares.items():
            note = rows[passage]["document"]
            of_note = best.get(note, own)
            mixed = {
                name: (1 - weights.note) * own.get(name, 0) + weights.note * of_note.get(name, 0)
                for name in own | of_note
            }
            if note in lifts:
                mixed["link"] = weights.link * lifts[note][0] * min(weights.link_alone + 2 * sum(own.values()), 1)
            scored.append((sum(mixed.values()), passage, mixed))
        scored.sort(key=lambda item: (-item[0], rows[item[1]]["key"], item[1]))
        allowed = ((passage, mixed) for _, passage, mixed in scored if folder.allows(rows[passage]["key"]))
        chosen = self._duplicates_down(allowed, rows, limit)
        relevance = signals.relevance([passage for passage, _ in chosen])
        return [
            _hit(
                rows[passage],
                mixed,
                relevance[passage],
                path_of[lifts[rows[passage]["document"]][1]] if mixed.get("link") else "",
            )
            for passage, mixed in chosen
        ]

    def _rows(self, column: str, ids: "set[int] | list[int]", most: int = -1) -> dict[int, sqlite3.Row]:
        rows = self._index.rows(
            f"""SELECT p.id, document, key, title, day, heading, first_line, last_line, page, text
            FROM passages p JOIN documents d ON d.id = document WHERE {column} {IN_LIST} LIMIT ?""",
            as_list(ids),
            most,
        )
        return {row[0]: row for row in rows}

    def _named(self, text: str, among: list[int] | None) -> set[int]:
        """Notes whose file name, title or alias is the whole query."""
        rows = self._index.rows(
            (
                "SELECT n.document, min(p.id) FROM names n JOIN passages p USING (document) WHERE name = ? "
                "GROUP BY 1 LIMIT 20"
            ),
            fold(text).strip(" ?!.\"'"),
        )
        return {note for note, passage in rows if among is None or passage in among}

    def _own_shares(self, signals: Signals, row: sqlite3.Row, named: set[int]) -> dict[str, float]:
        weights, query = self._weights, signals.query
        longness = min(max((query.length - SHORT_QUERY) / (LONG_QUERY - SHORT_QUERY), 0), 1)
        shares = signals.shares(
            row[0], weights.keyword_when_short * (1 - longness) + weights.keyword_when_long * longness
        )
        if query.literals and row[0] in signals.keyword:
            text = " ".join(fold(f"{row['title']} {row['text']}").split())
            held = [
                literal
                for literal in query.literals
                if literal in text and re.search(rf"(?<![a-z0-9]){re.escape(literal)}(?![a-z0-9])", text)
            ]
            covered = sum(map(len, held)) / len(query.text.strip('"“”'))
            shares["keyword"] += weights.literal * min(covered * 2, 2)
        if row["document"] in named:
            shares["keyword"] += weights.name
        return shares

    def _link_lifts(self, leaders: dict[int, float]) -> dict[int, tuple[float, int]]:
        """For each neighbour of a leading note: how strongly it is vouched for, and by which."""
        neighbours = defaultdict(set)
        for source, target in edges(self._index, list(leaders)) if self._weights.link else ():
            neighbours[source].add(target)
            neighbours[target].add(source)
        lifts: dict[int, tuple[float, int]] = {}
        for leader, score in leaders.items():
            # A link from a hub says less.
            strength = score / math.log2(max(len(neighbours[leader]), 2)) ** 0.5
            for note in neighbours[leader]:
                lifts[note] = max(lifts.get(note, (0, 0)), (strength, leader))
        return lifts

    def _duplicates_down(
        self, ranked: Iterable[tuple[int, dict[str, float]]], rows: dict[int, sqlite3.Row], limit: int
    ) -> list[tuple[int, dict[str, float]]]:
        distinct: list[set[str]] = []
        result = []
        for passage, shares in ranked:
            if len(distinct) == limit:
                break
            words = set(rows[passage]["text"].split())
            fewest, most = DUPLICATE_OVERLAP * len(words), len(words) / DUPLICATE_OVERLAP
            alike = [other for other in distinct[:COMPARED_FOR_DUPLICATES] if fewest <= len(other) <= most]
            if any(len(words & other) >= DUPLICATE_OVERLAP * max(len(words), len(other)) for other in alike):
                shares = {name: share * self._weights.duplicate for name, share in shares.items()}
            else:
                distinct.append(words)
            result.append((passage, shares))
        return sorted(result, key=lambda item: -sum(item[1].values()))[:limit]


def _best_per_note(rows: dict[int, sqlite3.Row], shares: dict[int, dict[str, float]]) -> dict[int, dict[str, float]]:
    """Each signal's best value in each note, which may come from different passages."""
    best: dict[int, dict[str, float]] = {}
    for passage, own in shares.items():
        note = best.setdefault(rows[passage]["document"], {})
        for name, share in own.items():
            note[name] = max(note.get(name, 0), share)
    return best


def _hit(row: sqlite3.Row, shares: dict[str, float], relevance: float, linked_from: str) -> Hit:
    return Hit(
        "note",
        row["text"],
        **explained(shares),
        relevance=relevance,
        title=row["title"],
        time=row["day"],
        path=row["key"],
        lines=(row["first_line"], row["last_line"]),
        heading=row["heading"],
        page=row["page"],
        linked_from=linked_from,
    )
