"""Finds the lines of the indexed notes that hold a text, letter for letter.

Passages hold most lines whole. A line that was cut between passages is kept once more, in `cut_lines`.
"""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from notes_app.core.hits import Filters, Hit
from notes_app.core.text import fold
from notes_app.indexing.space import Space
from notes_app.notes.folder import FolderSet
from notes_app.search.filter_sql import DAY_OF_PASSAGE, conditions
from notes_app.search.listing import NOTE_COLUMNS, PAGE_COLUMNS, stored_hit

# So much of a long line is shown on each side of a match.
MATCH_CONTEXT_CHARS = 200
# Each table that holds lines, with its column for the number of the first. Of two matches in a line the later stands.
_TABLES = {"passages": "first_line", "cut_lines": "line"}


@dataclass(frozen=True)
class Match:
    line: Hit
    # The same line with the line before and the line after, where those are short and in its passage.
    in_context: Hit


@dataclass(frozen=True)
class ExactText:
    text: str
    match_case: bool

    def lines_in(self, space: Space, folders: FolderSet, filters: Filters) -> list[Match]:
        """Returns a match for each line: the newest first, and then the undated by when they were modified."""
        where = conditions(filters, day=DAY_OF_PASSAGE)
        searched = "text" if self.match_case else "folded(text)"
        found = {}
        for table, first_line in _TABLES.items():
            rows = space.index.rows(
                f"""SELECT {NOTE_COLUMNS}, {DAY_OF_PASSAGE} AS dated, heading, {PAGE_COLUMNS},
                {first_line} AS first_line, text
                FROM documents d JOIN {table} p ON document = d.id
                WHERE d.space = ? {where.sql} AND instr({searched}, ?)""",
                space.name,
                *where.values,
                self._comparable(self.text),
            )
            for row in rows:
                if folders.allows(row["key"]):
                    found.update({(match.line.source, match.line.lines): match for match in self._matches(row)})
        by_place = [found[place] for place in sorted(found)]
        return sorted(by_place, key=lambda match: (match.line.time, match.line.modified), reverse=True)

    def _matches(self, row: sqlite3.Row) -> Iterator[Match]:
        lines = row["text"].split("\n")

        def is_context(at: int) -> bool:
            return 0 <= at < len(lines) and 0 < len(lines[at].strip()) <= MATCH_CONTEXT_CHARS

        def hit(text: str, at: int) -> Hit:
            return stored_hit(row, text, row["first_line"] + at, "exact text")

        for at, line in enumerate(lines):
            excerpt = self._around_match(line)
            if excerpt and excerpt != line:
                yield Match(hit(excerpt, at), hit(excerpt, at))
            elif excerpt:
                first = at - 1 if is_context(at - 1) else at
                last = at + 1 if is_context(at + 1) else at
                yield Match(hit(line, at), hit("\n".join(lines[first : last + 1]), first))

    def _around_match(self, line: str) -> str:
        """Returns the part of the line around the text, or nothing if the line does not hold it."""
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
