"""Turns a search's filters into SQL."""

from dataclasses import dataclass, field

from notes_app.core.hits import Filters
from notes_app.core.text import fold
from notes_app.search.index.space import Space


@dataclass
class Conditions:
    """SQL to follow a WHERE on documents `d`, and the values to bind to it."""

    sql: str = ""
    values: list[str] = field(default_factory=list)

    def add(self, clause: str, value: str) -> None:
        self.sql += f" AND {clause}"
        self.values.append(value)


def conditions(filters: Filters) -> Conditions:
    where = Conditions()
    # With a slash at the end of both, "a" matches "a" and "a/b" but not "ab".
    if tag := fold(filters.tag or "").strip("#/ "):
        where.add("EXISTS (SELECT 1 FROM tags WHERE document = d.id AND instr(tag || '/', ?) = 1)", tag + "/")
    if under := plain_path(filters.under or ""):
        where.add("instr(folded(d.key) || '/', ?) = 1", fold(under) + "/")
    if filters.project:
        where.add("folded(coalesce(d.project, '')) = ?", fold(filters.project))
    if filters.kind:
        where.add("folded(coalesce(d.kind, '')) = ?", fold(filters.kind))
    if filters.after:
        where.add("d.day >= ?", filters.after)
    if filters.before:
        where.add("d.day <= ?", filters.before)
    return where


def plain_path(typed: str) -> str:
    parts = typed.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", "."))


def selection(space: Space, filters: Filters) -> list[int] | None:
    """The passages that pass the filters, or None if there is no filter."""
    where = conditions(filters)
    if not where.sql:
        return None
    return space.index.column(
        f"SELECT p.id FROM documents d JOIN passages p ON document = d.id WHERE d.space = ? {where.sql}",
        space.name,
        *where.values,
    )
