"""Complete answers about the indexed notes: listings, exact text, paths and links."""

import sqlite3
from dataclasses import dataclass, replace
from typing import NamedTuple

from notes_app.core.hits import OWN_ANSWER, Filters, Hit
from notes_app.core.text import fold
from notes_app.notes.folder import Folder
from notes_app.search.index.exact_text import ExactText
from notes_app.search.index.filtering import conditions, plain_path
from notes_app.search.index.links import links_touching
from notes_app.search.index.space import Space
from notes_app.storage.database import IN_LIST, as_list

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
    is_saved_reply: bool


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
        where = conditions(self._from_root(filters))
        rows = self._index.rows(
            f"""SELECT key, title, day, author,
                (SELECT group_concat(tag, char(10)) FROM tags WHERE document = d.id) AS tags,
                EXISTS (SELECT 1 FROM passages p JOIN waiting ON passage = p.id WHERE document = d.id) AS waiting
            FROM documents d WHERE space = ? {where.sql} ORDER BY day DESC, key""",
            self._space.name,
            *where.values,
        )
        return [_listed(row) for row in rows if self._folder.allows(row["key"])]

    def matches(self, text: str, filters: Filters, *, match_case: bool = False) -> list[Hit]:
        """Every line that holds the text, which is taken letter for letter."""
        return ExactText(text, match_case).lines_in(self._space, self._folder, self._from_root(filters))

    def problem_with(self, filters: Filters) -> str:
        """Says which filter names a folder, note or tag that is not there. Nothing if none does."""
        if filters.under:
            path = plain_path(self._folder.relative(filters.under))
            if not self._folder.allows(path) or not self._folder.allows(f"{path}/"):
                return f"“{filters.under}” is hidden or excluded."
            if not self._any_passes(Filters(under=path)):
                return f"No indexed note or folder has the path “{filters.under}”."
        if filters.tag and not self._any_passes(Filters(tag=filters.tag)):
            return f"No indexed note has the tag “{filters.tag}”."
        return ""

    def _any_passes(self, filters: Filters) -> bool:
        where = conditions(filters)
        sql = f"SELECT EXISTS (SELECT 1 FROM documents d WHERE space = ? {where.sql})"
        return bool(self._index.value(sql, self._space.name, *where.values))

    def _from_root(self, filters: Filters) -> Filters:
        return replace(filters, under=self._folder.relative(filters.under)) if filters.under else filters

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
    return Listed(
        path=row["key"],
        title=row["title"],
        day=row["day"],
        tags=tags,
        waiting=bool(row["waiting"]),
        is_saved_reply=row["author"] == OWN_ANSWER,
    )


def _folders_above(paths: list[str]) -> set[str]:
    """For "a/b/c.md" these are "a/" and "a/b/"."""
    folders = set()
    for path in paths:
        folder = ""
        for name in path.split("/")[:-1]:
            folder += f"{name}/"
            folders.add(folder)
    return folders
