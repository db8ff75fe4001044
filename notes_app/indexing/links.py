"""The link graph. Links are stored as written and resolved when asked, so a new note mends old links.

Every name has the prefix of its notes folder, so a link never leads into another.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import unquote

from notes_app.core.file_names import path_as_named
from notes_app.core.sources import IN_FOLDER, Source, label_prefix
from notes_app.core.text import fold
from notes_app.formats.dates import may_hold_year, whole_day
from notes_app.formats.note import MAX_TITLE_CHARS
from notes_app.formats.table import format_of, is_linked_with_ending
from notes_app.indexing.database import IndexDatabase
from notes_app.notes.writing.places import is_writable
from notes_app.storage.database import IN_LIST, as_list

# The signs that a file name cannot hold: " # % * / : < > ? \\ |
_ESCAPED_SIGN = re.compile(r"%(?:2[235af]|3[acef]|5c|7c)", re.IGNORECASE)
MAX_NEAR_NAMES = 5
# A name is near another from this fuzzy score on, out of 100.
LEAST_LIKENESS = 75


class Link(NamedTuple):
    """From one note to another, by their document ids."""

    source: int
    target: int


class _Target(NamedTuple):
    id: int
    path: str
    bare_path: str


class _Fit(IntEnum):
    """What a link's name is to a note, the best first."""

    WHOLE_PATH = 1
    END_OF_PATH = 2
    ALIAS = 3


def _bare(path: str) -> str:
    """Folds a path and drops a note's ending. A link's own :// must not be taken for a folder's.

    A picture or a base keeps its ending, since it often has the name of the note that embeds it.
    """
    stem, _ending = posixpath.splitext(path)
    return fold(stem if format_of(path) and not is_linked_with_ending(path) else path).replace(IN_FOLDER, ":/")


def _target(note: int, label: str) -> _Target:
    source = Source.labelled(label)
    return _Target(note, source.key, _bare(source.key))


def names_of(label: str, aliases: Iterable[str]) -> set[str]:
    """Everything a link may call this note: each tail of its path, its title and its aliases."""
    note = Source.labelled(label)
    parts = _bare(note.key).split("/")
    names = {"/".join(parts[start:]) for start in range(len(parts))}
    names.add(fold(page_name(parts[-1])))
    names.add(_bare(path_as_named(note.key)).rpartition("/")[2])
    # Logseq keeps the page [[Dec 16th, 2026]] in 2026_12_16.md.
    names.add(whole_day(parts[-1]))
    names.update(fold(alias) for alias in aliases)
    return {label_prefix(note.folder) + name.replace(IN_FOLDER, ":/") for name in names if name}


def page_name(file_stem: str) -> str:
    """Logseq writes the page "a/b?" to a___b%3F.md."""
    return _ESCAPED_SIGN.sub(lambda sign: unquote(sign[0]), file_stem.replace("___", "/"))


def link_names(label: str, links: Iterable[str]) -> dict[str, str | None]:
    """The names that the links in this note ask for, spelt as `names_of` spells them.

    A name that maps to another is a fallback: it holds only if no note has that other name.
    """
    note = Source.labelled(label)
    prefix = label_prefix(note.folder)
    folder = posixpath.dirname(note.key)
    names: dict[str, str | None] = {}
    fallbacks = {}
    for link in links:
        is_relative = link.startswith(("./", "../"))
        name = prefix + _bare(posixpath.normpath(posixpath.join(folder, link)) if is_relative else link)
        names[name] = None
        # Obsidian also writes a Markdown link from the top of the vault, or as the file's name alone.
        fallback = _bare(posixpath.normpath(link)) if is_relative else whole_day(link)
        if fallback and not fallback.startswith(".."):
            fallbacks[prefix + fallback] = name
    return {**fallbacks, **names}


def links_touching(index: IndexDatabase, notes: Sequence[int]) -> list[Link]:
    """Every link that has one of these notes at either end."""
    ids = as_list(notes)
    # Links and their targets are fetched apart. Joined, they would make a row for each link and each note of its name.
    with index.consistent():
        written = index.rows(
            f"""WITH touching AS (
                SELECT * FROM links WHERE document {IN_LIST}
                UNION SELECT * FROM links WHERE name IN (SELECT name FROM names WHERE document {IN_LIST}))
            SELECT document, key, name FROM touching JOIN documents ON id = document
            WHERE NOT EXISTS (SELECT 1 FROM names WHERE names.name = unless)""",
            ids,
            ids,
        )
        namesakes = _namesakes(index, {row["name"] for row in written})
    wanted = set(notes)
    links = set()
    for source, source_label, name in written:
        if name not in namesakes:
            continue
        target = namesakes[name].meant_from(Source.labelled(source_label).key)
        if source != target and (source in wanted or target in wanted):
            links.add(Link(source, target))
    return sorted(links)


def notes_with_dead_links(index: IndexDatabase, label: str) -> list[int]:
    """Returns the notes with a link that would mean the note with this label, and that no other note answers to."""
    return index.column(
        f"""SELECT DISTINCT document FROM links WHERE name {IN_LIST}
        AND NOT EXISTS (SELECT 1 FROM names WHERE names.name IN (links.name, links.unless))""",
        as_list(names_of(label, ())),
    )


def notes_linking_by_name(index: IndexDatabase, label: str) -> list[int]:
    """Returns the notes with a link that could mean the note with this label, even if a namesake is nearer."""
    return index.column(f"SELECT DISTINCT document FROM links WHERE name {IN_LIST}", as_list(names_of(label, ())))


def note_named(
    index: IndexDatabase, prefix: str, name: str, allows: Callable[[str], bool], from_path: str = ""
) -> str | None:
    """The label of the note that a wikilink with this name would lead to, from a note in the prefix's folder."""
    bare = _bare(name)
    sql = "SELECT id, key FROM names JOIN documents ON id = document WHERE name = ?"
    rows = index.rows(sql, prefix + bare) or index.rows(sql, prefix + whole_day(name))
    labels: dict[int, str] = {note: label for note, label in rows if allows(label)}
    # "a.pdf" means that file, though "a.md" has the same name.
    labels = {note: label for note, label in labels.items() if fold(label).endswith(fold(name))} or labels
    if not labels:
        return None
    return labels[_Namesakes(bare, [_target(note, label) for note, label in labels.items()]).meant_from(from_path)]


def notes_named_like(index: IndexDatabase, name: str, allows: Callable[[str], bool]) -> list[str]:
    """The labels of a few notes whose name is nearly this one, the nearest first."""
    from rapidfuzz import fuzz, process

    rows = index.rows("SELECT name, key FROM names JOIN documents ON id = document")
    every_name = (row["name"].rpartition(IN_FOLDER)[2] for row in rows)
    wanted = posixpath.basename(_bare(name))[:MAX_TITLE_CHARS]
    # The scorer takes a short name that stands inside a long one for a good match.
    names = {at: each for at, each in enumerate(every_name) if "/" not in each and 2 * len(each) >= len(wanted)}
    nearest = process.extract(wanted, names, scorer=fuzz.WRatio, score_cutoff=LEAST_LIKENESS, limit=4 * MAX_NEAR_NAMES)
    labels = dict.fromkeys(rows[at]["key"] for _name, _likeness, at in nearest)
    return list(filter(allows, labels))[:MAX_NEAR_NAMES]


class LinkResolver:
    """Resolves many links at once, among all the indexed files."""

    def __init__(self, index: IndexDatabase, allows: Callable[[str], bool]) -> None:
        self._named: dict[str, list[_Target]] = defaultdict(list)
        self._paths: dict[int, str] = {}
        for name, note, label in index.rows("SELECT name, id, key FROM names JOIN documents ON id = document"):
            if note in self._paths or allows(label):
                self._named[name].append(target := _target(note, label))
                self._paths[note] = target.path

    def path_of(self, label: str, link: str) -> str | None:
        """Returns the path that a link in the note with this label leads to."""
        names = link_names(label, [link])
        for name in sorted(names, key=lambda name: names[name] is not None):
            if notes := self._named.get(name):
                namesakes = _Namesakes(name.rpartition(IN_FOLDER)[2], notes)
                return self._paths[namesakes.meant_from(Source.labelled(label).key)]
        return None


class LinksAmong:
    """Resolves links as the index does, among paths of one folder that may be excluded, or only proposed."""

    def __init__(self, paths: Iterable[str]) -> None:
        # By each name's last part, without its ending. The rest is worked out only for the names that links ask for.
        self._by_last_part: dict[str, list[str]] = defaultdict(list)
        self._aliases: dict[str, list[str]] = {}
        self._paths: set[str] = set()
        for path in paths:
            self.add(path)

    def __contains__(self, path: str) -> bool:
        return path in self._paths

    def add(self, path: str, *aliases: str) -> None:
        self._paths.add(path)
        if aliases:
            self._aliases[path] = list(aliases)
        stem = fold(path.rpartition("/")[2]).rpartition(".")[0]
        self._by_last_part[stem].append(path)
        if aliases or "%" in stem or "___" in stem or may_hold_year(stem):
            for name in {page_name(stem), whole_day(stem), *map(fold, aliases)} - {stem, ""}:
                self._by_last_part[name.rpartition("/")[2]].append(path)

    def after(self, moves: Mapping[str, str]) -> "LinksAmong":
        after = LinksAmong(())
        after._paths = self._paths - moves.keys()
        after._aliases = self._aliases
        # The lists are shared, which is sound since only the paths in `_paths` count.
        after._by_last_part = self._by_last_part
        for path in moves.values():
            after.add(path)
        return after

    def _named(self, name: str) -> list[str]:
        last_part = name.rpartition("/")[2]
        # The name of a picture, or of a file that the app cannot read, has its ending.
        stems = (last_part, last_part.rpartition(".")[0])
        alike = {path for stem in filter(None, stems) for path in self._by_last_part.get(stem, ())} & self._paths
        return [path for path in alike if name in names_of(path, self._aliases.get(path, ()))]

    def target_of(self, from_path: str, link: str) -> str | None:
        names = link_names(from_path, [link])
        for name in sorted(names, key=lambda name: names[name] is not None):
            paths = self._named(name)
            if format_of(link):
                # "a.pdf" means that file, though "a.md" has the same name.
                paths = [path for path in paths if fold(path).endswith(fold(posixpath.splitext(link)[1]))]
            # Without an ending, a link means the note that it could have been written in.
            paths = list(filter(is_writable, paths)) or paths
            if paths:
                return paths[_Namesakes(name, [_target(*each) for each in enumerate(paths)]).meant_from(from_path)]
        return None


class _Namesakes:
    """The notes of one name. A link means the exact path, or a file name before an alias, and then the nearest."""

    def __init__(self, name: str, notes: Sequence[_Target]) -> None:
        fits = [_fit(name, note) for note in notes]
        best_fit = min(fits)
        fitting = [note for note, fit in zip(notes, fits, strict=True) if fit == best_fit]
        # For each place, the note there or below it that has the shortest path.
        self._best_within: dict[str, int] = {}
        for note in sorted(fitting, key=lambda note: (len(note.bare_path), note.path)):
            for place in _places_around(note.path):
                self._best_within.setdefault(place, note.id)

    def meant_from(self, path: str) -> int:
        nearest = next(place for place in _places_around(path) if place in self._best_within)
        return self._best_within[nearest]


def _namesakes(index: IndexDatabase, names: Iterable[str]) -> dict[str, _Namesakes]:
    rows = index.rows(
        f"SELECT name, id, key FROM names JOIN documents ON id = document WHERE name {IN_LIST}", as_list(names)
    )
    by_name = defaultdict(list)
    for name, note, label in rows:
        by_name[name].append(_target(note, label))
    return {name: _Namesakes(name.rpartition(IN_FOLDER)[2], notes) for name, notes in by_name.items()}


def _fit(name: str, note: _Target) -> _Fit:
    if note.bare_path == name:
        return _Fit.WHOLE_PATH
    if note.bare_path.endswith(f"/{name}"):
        return _Fit.END_OF_PATH
    return _Fit.ALIAS


def _places_around(path: str) -> Iterator[str]:
    """For "a/b/c.md" these are the path itself, "a/b", "a" and the root, which is ""."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""
