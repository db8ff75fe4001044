"""Answers that need no ranking: the files and tasks that pass some filters, and hits made from stored rows."""

import posixpath
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from notes_app.core.hits import CLIPPING, OWN_ANSWER, TEMPLATE, Filters, Hit
from notes_app.core.period import Period
from notes_app.core.sources import Source
from notes_app.core.text import fold, letters
from notes_app.core.times import day_of
from notes_app.formats.note import TaskStatus
from notes_app.formats.table import why_closed
from notes_app.formats.tasks import scheduled_in
from notes_app.indexing.files import CLOSED
from notes_app.indexing.space import Space
from notes_app.notes.folder import FolderSet
from notes_app.search.filter_sql import Conditions, conditions, plain_tag
from notes_app.storage.database import IN_LIST, as_list

# What `stored_hit` needs of documents `d`. The row must also have `dated`, `heading` and PAGE_COLUMNS.
NOTE_COLUMNS = "d.key, d.title, d.time, d.author"
# In these columns `p` is the table of passages or of cut lines.
_NAME_OF_PAGE = "FROM page_names n WHERE n.document = p.document AND n.page = p.page"
PAGE_COLUMNS = f"""page, coalesce((SELECT name {_NAME_OF_PAGE}), '') AS page_name,
    coalesce((SELECT first_row_line {_NAME_OF_PAGE}), 0) AS first_row_line"""
NO_PAGE_COLUMNS = "NULL AS page, '' AS page_name, 0 AS first_row_line"
# Two hits are joined across up to this many blank lines.
_WIDEST_GAP = 3

Wanted = Literal["open", "done", "all"]
# A task's day is the day it was finished, else that of the entry or the note that it stands in.
_DAY_OF_TASK = "coalesce(t.day, d.day)"


@dataclass(frozen=True)
class Listed:
    """A file in a listing, readable or not."""

    label: str
    title: str
    # The note's date, or "" if it states none.
    day: str
    modified: str
    tags: tuple[str, ...] = ()
    # The first and the last date of its entries, if it has any.
    entries: tuple[str, ...] = ()
    # The keys are the property names as written. A list property has several values.
    properties: dict[str, list[str]] = field(default_factory=dict)
    # Whether some of its passages have no vector yet.
    waiting: bool = False
    is_saved_reply: bool = False
    is_clipping: bool = False
    is_template: bool = False
    # Why the file is unreadable.
    problem: str = ""

    @property
    def source(self) -> Source:
        return Source.labelled(self.label)

    @property
    def path(self) -> str:
        return self.source.key

    @property
    def why_closed(self) -> str:
        return why_closed(self.problem)


@dataclass(frozen=True)
class ListedTask:
    # The task's lines as the file has them.
    hit: Hit
    # The task's words, without its box or keyword.
    text: str
    status: TaskStatus
    due: str

    @property
    def planned(self) -> str:
        """The day on which the task calls for attention: when it is scheduled, or due if that is sooner."""
        return min(filter(None, (self.due, scheduled_in(self.hit.text))), default="")

    def is_planned_in(self, period: Period) -> bool:
        """Whether the task is due or scheduled in the period."""
        return period.holds(self.due) or period.holds(scheduled_in(self.hit.text))


def notes_in(space: Space, folders: FolderSet, filters: Filters) -> list[Listed]:
    """The notes whose text is indexed, in the order of `newest_first`."""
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


def unread_in(space: Space, folders: FolderSet, filters: Filters, among: Conditions | None = None) -> list[Listed]:
    """The unreadable files. Only their paths and dates are known, so none passes a filter by tag or property."""
    where = conditions(filters)
    among = among or Conditions()
    rows = space.index.rows(
        f"""SELECT key, title, day, time, (SELECT problem FROM files WHERE path = d.key) FROM documents d
        WHERE space = ? {among.sql} {where.sql}""",
        CLOSED,
        *among.values,
        *where.values,
    )
    return [
        Listed(label, title, day, day_of(time) if time else "", problem=problem)
        for label, title, day, time, problem in rows
        if folders.allows(label)
    ]


def newest_first(files: list[Listed]) -> list[Listed]:
    """Sorts by date. Undated files come last, by when they were modified."""
    by_path = sorted(files, key=lambda file: file.label)
    return sorted(by_path, key=lambda file: (max([file.day, *file.entries]), file.modified), reverse=True)


def _properties(space: Space, notes: list[int]) -> dict[int, dict[str, list[str]]]:
    found: dict[int, dict[str, list[str]]] = defaultdict(dict)
    sql = f"""SELECT DISTINCT document, name, value FROM properties
        WHERE document {IN_LIST} AND NOT task_line ORDER BY rowid"""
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
        is_clipping=row["author"] == CLIPPING,
        is_template=row["author"] == TEMPLATE,
    )


def title_beside(path: str, title: str) -> str:
    """The title, unless the file's name says the same."""
    stem, _ending = posixpath.splitext(posixpath.basename(path))
    return "" if letters(title) in (letters(stem), letters(posixpath.basename(path))) else title


def tasks_in(
    space: Space, folders: FolderSet, filters: Filters, wanted: Wanted, due_before: str = "", *, templates: bool = False
) -> list[ListedTask]:
    """Tasks with a due date come first, soonest first; then those of the newest notes. `due_before` is inclusive.

    With `templates`, it gives only the boxes in templates, which it otherwise leaves out.
    """
    where = conditions(filters, day=_DAY_OF_TASK, task_line="t.line")
    if wanted != "all":
        where.add("status = ?", wanted)
    if due_before:
        where.add("due != '' AND due <= ?", due_before)
    rows = space.index.rows(
        f"""SELECT {NOTE_COLUMNS}, {_DAY_OF_TASK} AS dated, heading, {NO_PAGE_COLUMNS},
        line, text, written, status, due
        FROM tasks t JOIN documents d ON d.id = t.document WHERE d.space = ? {where.sql}
        ORDER BY due = '', due, dated DESC, d.key, line""",
        space.name,
        *where.values,
    )
    rows = [row for row in rows if folders.allows(row["key"]) and (row["author"] == TEMPLATE) == templates]
    if tag := plain_tag(filters.tag or ""):
        rows = _with_tag(space, rows, tag)
    return [
        ListedTask(stored_hit(row, row["written"], row["line"], "task"), row["text"], row["status"], row["due"])
        for row in rows
    ]


def _with_tag(space: Space, rows: list[sqlite3.Row], tag: str) -> list[sqlite3.Row]:
    """A tag that stands on some of a note's tasks is theirs alone. Any other tag of the note is on all its tasks."""
    pattern = re.compile(rf"(?:#(?:\[\[)?|:){re.escape(tag)}(?![\w-])")
    every_task = space.index.rows(
        "SELECT key, written FROM tasks JOIN documents ON id = document WHERE instr(folded(written), ?)", tag
    )
    tagged_singly = {path for path, written in every_task if pattern.search(fold(written))}
    return [row for row in rows if row["key"] not in tagged_singly or pattern.search(fold(row["written"]))]


def stored_hit(row: sqlite3.Row, text: str, first_line: int, why: str) -> Hit:
    note = Source.labelled(row["key"])
    return Hit(
        "note",
        text,
        why=(why,),
        relevance=1,
        title=row["title"],
        time=row["dated"],
        modified=day_of(row["time"]),
        author=row["author"] or "",
        folder=note.folder,
        path=note.key,
        lines=(first_line, first_line + text.count("\n")),
        heading=row["heading"],
        page=row["page"],
        page_name=row["page_name"],
        first_row_line=row["first_row_line"],
    )


def joined(hits: Iterable[Hit], *, across_blank_lines: bool = False) -> list[Hit]:
    """Joins hits that are adjacent in a note, since each hit costs the model a caption.

    With `across_blank_lines`, the hits are consecutive passages, so that whatever lies between them is blank.
    """
    widest_gap = _WIDEST_GAP if across_blank_lines else 0
    runs: list[list[Hit]] = []
    for hit in hits:
        if runs and _is_alike(runs[-1][-1], hit) and 0 <= _gap(runs[-1][-1], hit) <= widest_gap:
            runs[-1].append(hit)
        else:
            runs.append([hit])
    return [_as_one(run) for run in runs]


def _is_alike(one: Hit, other: Hit) -> bool:
    return (one.source, one.page, one.time) == (other.source, other.page, other.time)


def _gap(before: Hit, after: Hit) -> int:
    return after.lines[0] - before.lines[1] - 1


def _as_one(run: list[Hit]) -> Hit:
    parts = [run[0].text]
    for before, after in pairwise(run):
        parts += ["\n" * (_gap(before, after) + 1), after.text]
    return replace(run[0], text="".join(parts), lines=(run[0].lines[0], run[-1].lines[1]))
