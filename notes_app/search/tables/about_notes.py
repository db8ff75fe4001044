"""Makes tables of what the index knows about the notes: the notes themselves, properties, tags, tasks and links."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

from notes_app.core.credentials import heads_credentials, without_credentials
from notes_app.core.hits import TEMPLATE
from notes_app.core.sources import Source
from notes_app.core.text import fold
from notes_app.core.times import day_of
from notes_app.formats.cells import Spelling, cell_text, typed_column
from notes_app.formats.note import Column, ColumnType, Table
from notes_app.indexing.links import LinkResolver, link_names
from notes_app.indexing.space import Space
from notes_app.notes.folder import FolderSet
from notes_app.notes.writing.links import link_targets
from notes_app.notes.writing.places import is_writable

# Each also has `path` and `folder`.
ABOUT_NOTES = {
    "notes": ("title", "date", "modified"),
    "properties": ("date", "key", "value", "number", "unit"),
    "tags": ("tag",),
    "tasks": ("line", "text", "status", "due"),
    "links": ("line", "text", "target"),
}
_TYPES: dict[str, ColumnType] = {
    "date": "date",
    "modified": "date",
    "due": "date",
    "number": "number",
    "line": "number",
}
# Each row starts with its note's label.
Row = tuple[Any, ...]


@dataclass(frozen=True)
class NotesAsTables:
    space: Space
    folders: FolderSet
    wants: Callable[[Source], bool]

    def table(self, name: str, texts: Collection[str]) -> tuple[Table, tuple[Source, ...]]:
        """Also returns the notes that it has rows from. If any of `texts` is a property, no other is warned of."""
        warnings: dict[str, list[str]] = defaultdict(list)
        if name == "notes":
            rows = [
                (*row[:-1], day_of(row[-1])) for row in self._select("d.title, nullif(day, ''), time", templates=True)
            ]
        elif name == "properties":
            rows = list(self._properties(set(map(fold, texts)), warnings["number"]))
        elif name == "tags":
            rows = self._select("tag", "tags")
        elif name == "tasks":
            rows = self._select("line, text, status, nullif(due, '')", "tasks")
        else:
            rows = list(self._links())
        sources = {label: Source.labelled(label) for label, *_ in rows}
        names = {folder.key: folder.name for folder in self.folders}
        full = [(sources[label].key, names[sources[label].folder], *rest) for label, *rest in rows]
        headings = ("path", "folder", *ABOUT_NOTES[name])
        columns = [Column(each, _TYPES.get(each, "text"), None, "", [], 0, warnings[each]) for each in headings]
        labelled = self.space.index.column("SELECT DISTINCT value FROM credentials")
        values = [without_credentials([row[at] for row in full], labelled) for at in range(len(columns))]
        data = json.dumps([list(range(1, len(rows) + 1)), *values])
        if name == "links":
            for label, *_, target in rows:
                if target:
                    linked = Source.note(sources[label].folder, target)
                    sources[linked.label] = linked
        return Table("", 0, 0, 0, len(rows), columns, [], data), tuple(sources.values())

    def _select(self, columns: str, joined: str = "", *, templates: bool = False) -> list[Row]:
        """A template's tasks, tags and properties are only patterns, and count nowhere else in the app either."""
        join = f"JOIN {joined} j ON j.document = d.id" if joined else ""
        rows = self.space.index.rows(
            f"""SELECT d.key, {columns} FROM documents d {join}
            WHERE d.space = ? AND (? OR author IS NOT ?) ORDER BY d.key""",
            self.space.name,
            templates,
            TEMPLATE,
        )
        allowed = set(filter(self._allows, {row[0] for row in rows}))
        return [tuple(row) for row in rows if row[0] in allowed]

    def _allows(self, label: str) -> bool:
        return self.folders.allows(label) and self.wants(Source.labelled(label))

    def _properties(self, texts: set[str], warnings: list[str]) -> Iterator[Row]:
        """All values of one property are typed together, as a column is."""
        by_key = defaultdict(list)
        for *row, key in self._select("nullif(coalesce(j.day, d.day), ''), name, value, j.key", "properties"):
            by_key[key].append(row)
        asked_for = texts.intersection(fold(rows[0][2]) for rows in by_key.values())
        for rows in by_key.values():
            name = rows[0][2]
            if heads_credentials(name, (row[3] for row in rows)):
                continue
            typed = typed_column(name, [cell_text(row[3]) for row in rows], Spelling())
            is_numeric = typed.type == "number"
            if is_numeric and (not asked_for or fold(name) in asked_for):
                warnings += [f"for the property {name}, {warning}" for warning in typed.warnings]
            for at, (label, day, _, value) in enumerate(rows):
                unit = typed.beside["unit"].values[at] if "unit" in typed.beside else typed.unit or None
                yield label, day, name, value, *((typed.values[at], unit) if is_numeric else (None, None))

    def _links(self) -> Iterator[Row]:
        resolver = LinkResolver(self.space.index, self._allows)
        indexed = defaultdict(set)
        for label, name in self._select("name", "(SELECT * FROM links WHERE unless IS NULL)"):
            indexed[label].add(name)
        placed: dict[str, set[str]] = defaultdict(set)
        passages = "(SELECT * FROM passages WHERE instr(text, '[[') OR instr(text, '](') OR instr(text, ']:'))"
        for label, first_line, text in self._select("first_line, text", passages):
            for target in link_targets(label, text) if is_writable(label) else ():
                # A passage may start inside a block of code, which only the whole note shows.
                if target.link and (names := link_names(label, [target.link]).keys() & indexed[label]):
                    placed[label] |= names
                    line = first_line + text.count("\n", 0, target.start)
                    yield label, line, target.written, resolver.path_of(label, target.link)
        # A document's links, and references to blocks, have no place in the text that is indexed.
        for label, names in indexed.items():
            for name in sorted(names - placed[label]):
                link = name.rpartition("://")[2]
                yield label, None, link, resolver.path_of(label, link)
