"""Complete answers about the indexed notes: listings, exact text, paths and links."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from notes_app.core.hits import Filters, Hit
from notes_app.core.text import fold
from notes_app.notes.folder import Folder
from notes_app.search.index.filtering import conditions
from notes_app.search.index.links import links_touching
from notes_app.search.index.space import Space
from notes_app.storage.database import IN_LIST, as_list

# So much of a long line is shown on each side of a match.
MATCH_CONTEXT_CHARS = 200
# Paths are completed at each key press, so only this many of the newest matching notes are looked at.
NOTES_TO_COMPLETE_FROM = 2000


@dataclass(frozen=True)
class Listed:
    path: str
    title: str
    day: str
    tags: tuple[str, ...]
    # Whether some of its passages have no vector yet.
    waiting: bool


class LinkedNotes(NamedTuple):
    links: list[str]
    backlinks: list[str]


class Catalog:
    def __init__(self, space: Space, folder: Folder) -> None:
        self._space = space
        self._index = space.index
        self._folder = folder

    def notes(self, filters: Filters) -> list[Listed]:
        """Newest first."""
        where = conditions(filters)
        rows = self._index.rows(
            f"""SELECT key, title, day, (SELECT group_concat(tag, char(10)) FROM tags WHERE document = d.id) AS tags,
                EXISTS (SELECT 1 FROM passages p JOIN waiting ON passage = p.id WHERE document = d.id) AS waiting
            FROM documents d WHERE space = ? {where.sql} ORDER BY day DESC, key""",
            self._space.name,
            *where.values,
        )
        return [_listed(row) for row in rows if self._folder.allows(row["key"])]

    def matches(self, text: str, filters: Filters, *, match_case: bool = False) -> list[Hit]:
        """Every line that holds the text, which is taken letter for letter."""
        where = conditions(filters)
        searched = "text" if match_case else "folded(text)"
        rows = self._index.rows(
            f"""SELECT key, title, day, heading, page, first_line, text
            FROM documents d JOIN passages p ON document = d.id
            WHERE d.space = ? {where.sql} AND instr({searched}, ?) ORDER BY key, p.id""",
            self._space.name,
            *where.values,
            _comparable(text, match_case),
        )
        hits: list[Hit] = []
        for row in rows:
            if self._folder.allows(row["key"]):
                hits += self._matching_lines(row, text, match_case)
        return hits

    def _matching_lines(self, passage: sqlite3.Row, text: str, match_case: bool) -> Iterator[Hit]:
        wanted = _comparable(text, match_case)
        for number, line in enumerate(passage["text"].split("\n"), passage["first_line"]):
            at = _comparable(line, match_case).find(wanted)
            if at < 0:
                continue
            start = max(at - MATCH_CONTEXT_CHARS, 0)
            end = at + len(text) + MATCH_CONTEXT_CHARS
            yield Hit(
                "note",
                line[start:end],
                why=("exact text",),
                title=passage["title"],
                time=passage["day"],
                folder=self._folder.name,
                path=passage["key"],
                lines=(number, number),
                heading=passage["heading"],
                page=passage["page"],
            )

    def completions(self, typed: str, limit: int) -> list[str]:
        """Folders and notes whose path holds the text. Those with a name that starts with it come first."""
        typed = fold(typed)
        found = self._index.column(
            "SELECT key FROM documents WHERE space = ? AND instr(folded(key), ?) ORDER BY time DESC LIMIT ?",
            self._space.name,
            typed,
            NOTES_TO_COMPLETE_FROM,
        )
        notes = [path for path in found if self._folder.allows(path)]
        folders = [folder for folder in _folders_above(notes) if typed in fold(folder)]
        folders.sort(key=lambda folder: (len(folder), folder))

        def starts_a_name(path: str) -> bool:
            return f"/{typed}" in f"/{fold(path)}"

        # Folders take half of the list at most, so that there is room for notes.
        paths = folders[: limit // 2] + notes
        return sorted(paths, key=starts_a_name, reverse=True)[:limit]

    def links(self, path: str) -> LinkedNotes:
        """The notes that this one links to, and those that link to it."""
        note = self._index.value("SELECT id FROM documents WHERE space = ? AND key = ?", self._space.name, path)
        if not note:
            return LinkedNotes(links=[], backlinks=[])
        touching = links_touching(self._index, [note])
        return LinkedNotes(
            links=self._allowed_paths([link.target for link in touching if link.source == note]),
            backlinks=self._allowed_paths([link.source for link in touching if link.target == note]),
        )

    def _allowed_paths(self, notes: list[int]) -> list[str]:
        paths = self._index.column(f"SELECT key FROM documents WHERE id {IN_LIST} ORDER BY key", as_list(notes))
        return [path for path in paths if self._folder.allows(path)]


def _listed(row: sqlite3.Row) -> Listed:
    tags = tuple(row["tags"].split("\n")) if row["tags"] else ()
    return Listed(path=row["key"], title=row["title"], day=row["day"], tags=tags, waiting=bool(row["waiting"]))


def _comparable(text: str, match_case: bool) -> str:
    return text if match_case else fold(text)


def _folders_above(paths: list[str]) -> set[str]:
    """For "a/b/c.md" these are "a/" and "a/b/"."""
    folders = set()
    for path in paths:
        folder = ""
        for name in path.split("/")[:-1]:
            folder += f"{name}/"
            folders.add(folder)
    return folders
