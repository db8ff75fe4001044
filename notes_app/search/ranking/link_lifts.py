"""The link signal: a note that ranks well vouches for the notes that it links to, and those that link to it."""

import math
from collections import defaultdict
from dataclasses import dataclass

from notes_app.search.index.closed_files import CLOSED
from notes_app.search.index.database import IndexDatabase
from notes_app.search.index.links import links_touching
from notes_app.storage.database import IN_LIST, as_list

# A note with up to this many neighbours passes on its whole score.
FEW_NEIGHBOURS = 2


@dataclass(frozen=True, order=True)
class Lift:
    strength: float
    # The note that vouches.
    leader: int


def link_lifts(index: IndexDatabase, leaders: dict[int, float]) -> dict[int, Lift]:
    """From the scores of the leading notes, the strongest lift for each of their neighbours."""
    neighbours = defaultdict(set)
    links = links_touching(index, list(leaders))
    # A note is no hub for having many photos.
    sql = f"SELECT id FROM documents WHERE +space = ? AND id {IN_LIST}"
    closed = set(index.column(sql, CLOSED, as_list(link.target for link in links)))
    for link in links:
        if link.target not in closed:
            neighbours[link.source].add(link.target)
            neighbours[link.target].add(link.source)
    lifts: dict[int, Lift] = {}
    for leader, score in leaders.items():
        # A link from a hub says less: with sixteen neighbours, half as much.
        dilution = math.log2(max(len(neighbours[leader]), FEW_NEIGHBOURS)) ** 0.5
        lift = Lift(score / dilution, leader)
        for note in neighbours[leader]:
            if note not in lifts or lift > lifts[note]:
                lifts[note] = lift
    return lifts
