"""The link graph. Links are stored as written and resolved when asked, so a new note mends old links."""

import posixpath
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from notes_app.core.text import fold
from notes_app.notes.readers.formats import format_of
from notes_app.search.index.database import IndexDatabase
from notes_app.storage.database import IN_LIST, as_list


class Link(NamedTuple):
    """From one note to another, by their document ids."""

    source: int
    target: int


class _Distance(NamedTuple):
    """How unlikely it is that a link means a certain note. An earlier field outweighs all later ones."""

    is_not_the_whole_path: bool
    is_only_an_alias: bool
    shared_folders_negated: int
    path_length: int
    path: str


def _bare(path: str) -> str:
    """Folded, and without a note's ending."""
    stem, _ending = posixpath.splitext(path)
    return fold(stem if format_of(path) else path)


def names_of(path: str, aliases: Iterable[str]) -> set[str]:
    """Everything a link may call this note: each tail of its path, its title and its aliases."""
    parts = _bare(path).split("/")
    names = {"/".join(parts[start:]) for start in range(len(parts))}
    # Logseq writes the page a/b to a___b.md.
    names.add(parts[-1].replace("___", "/"))
    names.update(fold(alias) for alias in aliases if alias)
    return names


def link_names(path: str, links: Iterable[str]) -> set[str]:
    """The names that the links in this note ask for, spelt as `names_of` spells them."""
    folder = posixpath.dirname(path)
    names = set()
    for link in links:
        if link.startswith(("./", "../")):
            link = posixpath.normpath(posixpath.join(folder, link))
        names.add(_bare(link))
    return names


def links_touching(index: IndexDatabase, notes: Sequence[int]) -> list[Link]:
    """Every link that has one of these notes at either end."""
    ids = as_list(notes)
    rows = index.rows(
        f"""WITH touching AS (
            SELECT document, name FROM links WHERE document {IN_LIST}
            UNION SELECT document, name FROM links WHERE name IN (SELECT name FROM names WHERE document {IN_LIST}))
        SELECT l.document AS source, l.name AS name, s.key AS source_path, t.id AS target, t.key AS target_path
        FROM touching l JOIN names n ON n.name = l.name
        JOIN documents s ON s.id = l.document JOIN documents t ON t.id = n.document""",
        ids,
        ids,
    )
    # A link as written has a row for each note of that name.
    readings: dict[tuple[int, str], list[sqlite3.Row]] = defaultdict(list)
    for row in rows:
        readings[row["source"], row["name"]].append(row)
    wanted = set(notes)
    links = set()
    for options in readings.values():
        meant = options[0] if len(options) == 1 else min(options, key=_distance)
        link = Link(meant["source"], meant["target"])
        if link.source != link.target and (link.source in wanted or link.target in wanted):
            links.add(link)
    return sorted(links)


def _distance(reading: sqlite3.Row) -> _Distance:
    """Of several notes with one name: the exact path, a file name before an alias, then the nearest."""
    name = reading["name"]
    path = reading["target_path"]
    bare = _bare(path)
    shared_folders = posixpath.commonprefix([reading["source_path"].split("/"), path.split("/")])
    return _Distance(
        is_not_the_whole_path=bare != name,
        is_only_an_alias=not f"/{bare}".endswith(f"/{name}"),
        shared_folders_negated=-len(shared_folders),
        path_length=len(bare),
        path=path,
    )
