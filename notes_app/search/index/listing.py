"""Lists the files that pass some filters, whether they could be read or not."""

import posixpath
import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field

from notes_app.core.hits import OWN_ANSWER, Filters
from notes_app.core.sources import Source
from notes_app.core.text import fold
from notes_app.core.times import day_of
from notes_app.notes.dates import day_in_path
from notes_app.notes.folder_set import FolderSet
from notes_app.notes.walk import modified_in
from notes_app.search.index.filtering import conditions
from notes_app.search.index.space import Space
from notes_app.storage.database import IN_LIST, as_list


@dataclass(frozen=True)
class Listed:
    label: str
    title: str
    # Empty if it states none.
    day: str
    modified: str
    tags: tuple[str, ...] = ()
    # The first and the last date of its entries, if it has any.
    entries: tuple[str, ...] = ()
    # By name as written. A list has several values.
    properties: dict[str, list[str]] = field(default_factory=dict)
    # Whether some of its passages have no vector yet.
    waiting: bool = False
    is_saved_reply: bool = False
    # Why it could not be read.
    problem: str = ""

    @property
    def source(self) -> Source:
        return Source.labelled(self.label)

    @property
    def path(self) -> str:
        return self.source.key


def notes_in(space: Space, folders: FolderSet, filters: Filters) -> list[Listed]:
    """Those that were read, in the order of `newest_first`."""
    where = conditions(filters)
    rows = space.index.rows(
        f"""SELECT id, key, title, day, time, author,
            (SELECT group_concat(tag, char(10)) FROM tags WHERE document = d.id) AS tags,
            (SELECT min(day) || ' ' || max(day) FROM passages WHERE document = d.id) AS entries,
            EXISTS (SELECT 1 FROM passages p JOIN waiting ON passage = p.id WHERE document = d.id) AS waiting
        FROM documents d WHERE space = ? {where.sql}""",
        space.name,
        *where.values,
    )
    rows = [row for row in rows if folders.allows(row["key"])]
    properties = _properties(space, [row["id"] for row in rows])
    return newest_first([_listed(row, properties[row["id"]]) for row in rows])


def unread_in(space: Space, folders: FolderSet, filters: Filters) -> list[Listed]:
    """Only their paths and times are known, so none passes a filter by tag or property."""
    rows = space.index.rows(
        """SELECT path, signature, problem FROM files WHERE problem != ''
        AND NOT EXISTS (SELECT 1 FROM documents WHERE space = ? AND key = path)""",
        space.name,
    )
    files = {path: (modified_in(signature), problem) for path, signature, problem in rows if folders.allows(path)}
    where = conditions(filters)
    # Dressed as documents, they go through the same conditions.
    passing = space.index.rows(
        f"""SELECT key, day, time FROM (
            SELECT NULL AS id, NULL AS project, NULL AS kind, json_extract(value, '$[0]') AS key,
                json_extract(value, '$[1]') AS day, json_extract(value, '$[2]') AS time FROM json_each(?)) d
        WHERE true {where.sql}""",
        as_list([path, day_in_path(Source.labelled(path).key), modified] for path, (modified, _) in files.items()),
        *where.values,
    )
    return [
        Listed(path, posixpath.basename(path), day, day_of(time) if time else "", problem=files[path][1])
        for path, day, time in passing
    ]


def newest_first(files: list[Listed]) -> list[Listed]:
    """By date, and then the undated by when they were modified."""
    by_path = sorted(files, key=lambda file: file.label)
    return sorted(by_path, key=lambda file: (max([file.day, *file.entries]), file.modified), reverse=True)


def _properties(space: Space, notes: list[int]) -> dict[int, dict[str, list[str]]]:
    found: dict[int, dict[str, list[str]]] = defaultdict(dict)
    sql = f"SELECT document, name, value FROM properties WHERE document {IN_LIST} AND NOT task_line ORDER BY rowid"
    for note, name, value in space.index.rows(sql, as_list(notes)):
        found[note].setdefault(name, []).append(value)
    return found


def _listed(row: sqlite3.Row, properties: dict[str, list[str]]) -> Listed:
    return Listed(
        label=row["key"],
        title=row["title"],
        day=row["day"],
        modified=day_of(row["time"]),
        tags=tuple(row["tags"].split("\n")) if row["tags"] else (),
        entries=tuple(row["entries"].split()) if row["entries"] else (),
        properties=properties,
        waiting=bool(row["waiting"]),
        is_saved_reply=row["author"] == OWN_ANSWER,
    )


def title_beside(path: str, title: str) -> str:
    """The title, unless the file's name says the same."""
    stem, _ending = posixpath.splitext(posixpath.basename(path))
    return "" if _letters(title) in (_letters(stem), _letters(posixpath.basename(path))) else title


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, fold(name)))
