"""Finds the lines of the indexed notes that hold a text, letter for letter.

Passages hold most lines whole. A line that was cut between passages is kept once more, in `cut_lines`.
"""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from notes_app.core.hits import Filters, Hit
from notes_app.core.text import fold
from notes_app.notes.folder import Folder
from notes_app.notes.passages import BLOB, Passage
from notes_app.search.index.database import IndexDatabase
from notes_app.search.index.filtering import conditions
from notes_app.search.index.space import Space

# So much of a long line is shown on each side of a match.
MATCH_CONTEXT_CHARS = 200
# Each table that holds lines, with its column for the number of the first. Of two matches in a line the later stands.
_TABLES = {"passages": "first_line", "cut_lines": "line"}


def store_cut_lines(index: IndexDatabase, document: int, text: str, passages: Sequence[Passage]) -> None:
    cut = {after.first_line: after for before, after in pairwise(passages) if before.last_line == after.first_line}
    if not cut:
        return
    lines = text.split("\n")
    for number, passage in cut.items():
        line = BLOB.sub(" ", lines[number - 1])
        index.insert("cut_lines", document=document, line=number, page=passage.page, heading=passage.heading, text=line)


@dataclass(frozen=True)
class ExactText:
    text: str
    match_case: bool

    def lines_in(self, space: Space, folder: Folder, filters: Filters) -> list[Hit]:
        """One hit for each line, by path and line."""
        where = conditions(filters)
        searched = "text" if self.match_case else "folded(text)"
        found = {}
        for table, first_line in _TABLES.items():
            rows = space.index.rows(
                f"""SELECT key, title, day, author, heading, page, {first_line} AS first_line, text
                FROM documents d JOIN {table} ON document = d.id
                WHERE d.space = ? {where.sql} AND instr({searched}, ?)""",
                space.name,
                *where.values,
                self._comparable(self.text),
            )
            for row in rows:
                if folder.allows(row["key"]):
                    found.update({(hit.path, hit.lines): hit for hit in self._hits(row, folder)})
        return [found[place] for place in sorted(found)]

    def _hits(self, row: sqlite3.Row, folder: Folder) -> Iterator[Hit]:
        for number, line in enumerate(row["text"].split("\n"), row["first_line"]):
            if excerpt := self._around_match(line):
                yield Hit(
                    "note",
                    excerpt,
                    why=("exact text",),
                    title=row["title"],
                    time=row["day"],
                    author=row["author"] or "",
                    folder=folder.name,
                    path=row["key"],
                    lines=(number, number),
                    heading=row["heading"],
                    page=row["page"],
                )

    def _around_match(self, line: str) -> str:
        """Nothing if the line does not hold the text."""
        at = self._comparable(line).find(self._comparable(self.text))
        if at < 0:
            return ""
        if len(line) > MATCH_CONTEXT_CHARS and not line.isascii():
            at = self._offset_as_written(line, at)
        return line[max(at - MATCH_CONTEXT_CHARS, 0) : at + len(self.text) + MATCH_CONTEXT_CHARS]

    def _offset_as_written(self, line: str, comparable_offset: int) -> int:
        """Folding changes lengths, as from ß to ss, and along a long line that adds up."""
        return bisect_right(range(len(line)), comparable_offset, key=lambda end: len(self._comparable(line[:end]))) - 1

    def _comparable(self, text: str) -> str:
        return text if self.match_case else fold(text)
