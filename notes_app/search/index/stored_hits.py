"""Makes hits of what the index holds, for answers that need no ranking."""

import sqlite3
from collections.abc import Iterable
from dataclasses import replace

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.times import day_of

# What `stored_hit` needs of documents `d`. The row must also have `dated`, `heading` and PAGE_COLUMNS.
NOTE_COLUMNS = "d.key, d.title, d.time, d.author"
# Of passages or cut lines `p`.
_NAME_OF_PAGE = "FROM page_names n WHERE n.document = p.document AND n.page = p.page"
PAGE_COLUMNS = f"""page, coalesce((SELECT name {_NAME_OF_PAGE}), '') AS page_name,
    coalesce((SELECT first_row_line {_NAME_OF_PAGE}), 0) AS first_row_line"""
NO_PAGE_COLUMNS = "NULL AS page, '' AS page_name, 0 AS first_row_line"
# So many blank lines between two hits are filled in, to make them one.
_WIDEST_GAP = 3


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
    """Each hit costs a caption, so those that follow on in a note become one.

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
    for before, after in zip(run, run[1:], strict=False):
        parts += ["\n" * (_gap(before, after) + 1), after.text]
    return replace(run[0], text="".join(parts), lines=(run[0].lines[0], run[-1].lines[1]))
