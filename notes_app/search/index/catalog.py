"""Complete answers about the indexed notes: filters, listings, exact text and links."""

from dataclasses import dataclass

from notes_app.core.hits import Filters, Hit
from notes_app.core.text import fold
from notes_app.notes.folder import Folder
from notes_app.search.index.database import Space
from notes_app.search.index.links import edges
from notes_app.storage.database import IN_LIST, as_list

MATCH_CONTEXT_CHARS = 200


@dataclass(frozen=True)
class Listed:
    path: str
    title: str
    day: str
    tags: tuple[str, ...]
    waiting: bool


def conditions(filters: Filters) -> tuple[str, list[str]]:
    """SQL to follow a WHERE on documents `d`. A tag includes the tags nested under it."""
    clauses, values = [], []
    if tag := fold(filters.tag or "").strip("#/ "):
        clauses.append("EXISTS (SELECT 1 FROM tags WHERE document = d.id AND instr(tag || '/', ?) = 1)")
        values.append(tag + "/")
    if under := "/".join(part for part in (filters.under or "").replace("\\", "/").split("/") if part not in ("", ".")):
        clauses.append("instr(folded(d.key) || '/', ?) = 1")
        values.append(fold(under) + "/")
    for column, wanted in (("project", filters.project), ("kind", filters.kind)):
        if wanted:
            clauses.append(f"folded(coalesce(d.{column}, '')) = ?")
            values.append(fold(wanted))
    for day, comparison in ((filters.after, ">="), (filters.before, "<=")):
        if day:
            clauses.append(f"d.day {comparison} ?")
            values.append(day)
    return "".join(f" AND {clause}" for clause in clauses), values


def selection(space: Space, filters: Filters) -> list[int] | None:
    """The passages that pass the filters, or None if there is no filter."""
    sql, values = conditions(filters)
    if not sql:
        return None
    return space.index.column(
        f"SELECT p.id FROM documents d JOIN passages p ON document = d.id WHERE d.space = ? {sql}", space.name, *values
    )


class Catalog:
    def __init__(self, space: Space, folder: Folder) -> None:
        self._space, self._index, self._folder = space, space.index, folder

    def notes(self, filters: Filters) -> list[Listed]:
        """Newest first."""
        sql, values = conditions(filters)
        rows = self._index.rows(
            f"""SELECT key, title, day, (SELECT group_concat(tag, char(10)) FROM tags WHERE document = d.id),
                EXISTS (SELECT 1 FROM passages p JOIN waiting ON passage = p.id WHERE document = d.id)
            FROM documents d WHERE space = ? {sql} ORDER BY day DESC, key""",
            self._space.name,
            *values,
        )
        return [
            Listed(path, title, day, tuple(tags.split("\n")) if tags else (), bool(waiting))
            for path, title, day, tags, waiting in rows
            if self._folder.allows(path)
        ]

    def matches(self, text: str, filters: Filters, *, match_case: bool = False) -> list[Hit]:
        """Every line that holds the text, which is taken letter for letter."""
        sql, values = conditions(filters)
        same = str if match_case else fold
        rows = self._index.rows(
            f"""SELECT key, title, day, heading, page, first_line, text FROM documents d JOIN passages p
            ON document = d.id
            WHERE d.space = ? {sql} AND instr({"text" if match_case else "folded(text)"}, ?) ORDER BY key, p.id""",
            self._space.name,
            *values,
            same(text),
        )
        hits = []
        for path, title, day, heading, page, first_line, passage in rows:
            for number, line in enumerate(passage.split("\n") if self._folder.allows(path) else (), first_line):
                if (at := same(line).find(same(text))) >= 0:
                    shown = line[max(at - MATCH_CONTEXT_CHARS, 0) : at + len(text) + MATCH_CONTEXT_CHARS]
                    place = {"path": path, "lines": (number, number), "heading": heading, "page": page}
                    hits.append(Hit("note", shown, why=("exact text",), title=title, time=day, **place))
        return hits

    def completions(self, typed: str, limit: int) -> list[str]:
        """Folders and notes whose path holds the text, those that start with it first."""
        typed = fold(typed)
        sql = "SELECT key FROM documents WHERE space = ? AND instr(folded(key), ?) ORDER BY time DESC LIMIT 2000"
        notes = list(filter(self._folder.allows, self._index.column(sql, self._space.name, typed)))
        folders = {path[: at + 1] for path in notes for at, letter in enumerate(path) if letter == "/"}
        paths = sorted(
            (folder for folder in folders if typed in fold(folder)), key=lambda folder: (len(folder), folder)
        )
        return sorted(paths[: limit // 2] + notes, key=lambda path: f"/{typed}" not in f"/{fold(path)}")[:limit]

    def links(self, path: str) -> tuple[list[str], list[str]]:
        """The notes that this one links to, and those that link to it."""
        document = self._index.value("SELECT id FROM documents WHERE space = ? AND key = ?", self._space.name, path)
        pairs = edges(self._index, [document]) if document else []

        def paths(ids: list[int]) -> list[str]:
            found = self._index.column(f"SELECT key FROM documents WHERE id {IN_LIST} ORDER BY key", as_list(ids))
            return list(filter(self._folder.allows, found))

        return paths([b for a, b in pairs if a == document]), paths([a for a, b in pairs if b == document])
