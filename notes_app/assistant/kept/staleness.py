"""Works out why one answer is stale, from the index as it is now. It asks no language model.

The baseline has the fingerprints of what each lookup gave when the answer was fresh. So a check has no other state, and
an edit that is taken back makes the answer fresh again.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property

from notes_app.assistant.context import TurnContext
from notes_app.assistant.kept.lookups import Lookup, day_of_answer, lookups_behind, period_that_has_moved, periods_in
from notes_app.assistant.parts import Parts
from notes_app.assistant.tables import tables_for
from notes_app.conversations.kept_answers import Reason
from notes_app.conversations.turns import Turn
from notes_app.core.file_names import shown_name
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.query_result import QueryResult
from notes_app.core.relevance import LEAST_SHARE_OF_BEST, RELEVANT, STILL_RELEVANT
from notes_app.core.sources import Source
from notes_app.core.words import content_words, plain_prose
from notes_app.formats.markup import PLACEHOLDER
from notes_app.formats.passages import BLOB
from notes_app.search.questions.understanding import understand
from notes_app.search.ranking.in_time import TimeRanking
from notes_app.search.tables.query import QueryRefused, run_query
from notes_app.search.tables.sql import quoted
from notes_app.search.tables.table_set import TableSet

# So many of a search's hits count as its best.
AMONG_THE_BEST = 8
# The baseline also has all lines of so many leading notes, since an edit moves lines from one passage to the next.
LEADING_NOTES = 10
LINES_OF_A_LEADING_NOTE = 400
# New lines that are this close to a cited passage speak of the same thing, even in other words than the question's.
CLOSE_TO_A_QUOTE = 0.4
# A shorter line may well stand in another note by chance.
TELLING_LINE_CHARS = 25
MAX_NOTES_NAMED = 3
_FINGERPRINT_DIGITS = 8


class Check:
    """One check of one answer. With no baseline it takes one, leaving out what was written since the answer."""

    def __init__(self, parts: Parts, ranking: TimeRanking, turn: Turn, baseline: dict[str, str] | None) -> None:
        self._parts = parts
        self._engine = parts.engine
        self._ranking = ranking
        self._turn = turn
        self.lookups = lookups_behind(turn, ranking)
        # For each lookup: the fingerprints, joined without a gap.
        self.baseline = dict(baseline or {})
        # The notes whose change or removal calls for another check.
        self.watched: set[Source] = set()
        # A cited line is missing, and might come back in any note.
        self.lacks_a_line = False

    @property
    def follows_the_day(self) -> bool:
        """Whether the answer can go stale overnight, with no edit at all."""
        lists_tasks = any(lookup.kind.startswith("tasks") for lookup in self.lookups)
        asks_for_now = any(
            re.search("'now'|current_|date\\(\\)", each.sql, re.IGNORECASE) for each in self._turn.results
        )
        return lists_tasks or asks_for_now or bool(periods_in(self._turn, day_of_answer(self._turn)))

    def reasons(self) -> list[Reason]:
        reasons = [*self._of_citations(), *self._of_queries()]
        if moved := period_that_has_moved(self._turn, date.today()):
            reasons.append(Reason(f"“{moved[0]}” now means {moved[1]}."))
        if self._turn.replies[-1].hidden and not self._turn.replaced:
            reasons.append(Reason("It drew on something that you have erased since."))
        named = {reason.note for reason in reasons}
        news = {reason.note or reason.text: reason for lookup in self.lookups for reason in self._of_lookup(lookup)}
        others = [reason for reason in news.values() if reason.note is None or reason.note not in named]
        if len(others) > MAX_NOTES_NAMED + 1:
            others[MAX_NOTES_NAMED:] = [Reason(f"So have {len(others) - MAX_NOTES_NAMED:,} more notes.")]
        return list(dict.fromkeys(reasons + others))

    def _of_citations(self) -> Iterator[Reason]:
        told = set()
        for citation in self._turn.citations:
            if not citation.hit.source.is_note or (note := self._now(citation.hit.source)) in told:
                continue
            self.watched.add(note)
            present = self._ranking.catalog.lines_of(note)
            lost = Counter(_lines(citation.quote)) - Counter(_lines("\n".join(present)))
            # A passage may hold only a piece of a very long line.
            long = [line for line in _lines("\n".join(present)) if len(line) > len(citation.hit.text)]
            if all(any(line in each for each in long) or self._has_moved(line, note) for line in lost):
                continue
            told.add(note)
            self.lacks_a_line = True
            if present:
                yield Reason(f"A line that it cites has changed in {shown_name(note.key)}.", note, citation.lines[0])
            else:
                yield Reason(f"It cites {shown_name(note.key)}, which is gone or excluded.")

    def _now(self, note: Source) -> Source:
        is_there = self._engine.index.value("SELECT 1 FROM files WHERE path = ?", note.label)
        return note if is_there else self._engine.note_indexer.moved_to(note) or note

    def _has_moved(self, line: str, origin: Source) -> bool:
        """Whether the line now stands in one other note. A line that several have is a template's."""
        catalog = self._ranking.catalog
        found = catalog.matches(line, NO_FILTERS) if len(line) >= TELLING_LINE_CHARS else []
        places = {each.line.source for each in found if _lines(each.line.text) == [line] and not each.line.author}
        places.discard(origin)
        # An older copy is no move. But a rename keeps the file's time, and the index may have no record of it.
        if len(places) != 1 or not (self._is_newer(*places) or not catalog.modified(origin)):
            return False
        self.watched |= places
        return True

    def _is_newer(self, note: Source) -> bool:
        return self._ranking.catalog.modified(note) > self._turn.steps[0].time

    def _of_queries(self) -> Iterator[Reason]:
        for result in self._turn.results:
            notes = [self._now(source) for source in result.sources if source.is_note]
            self.watched.update(notes)
            if not self._gives_the_same(result, notes):
                changed = next(filter(self._is_newer, notes), notes[0] if len(notes) == 1 else None)
                where = f", since {shown_name(changed.key)} has changed" if changed else ""
                yield Reason(f"“{result.title}” now gives another result{where}.", changed)

    @cached_property
    def _tables(self) -> TableSet:
        return tables_for(TurnContext(self._parts, self._parts.settings.current).within(self._turn))

    def _gives_the_same(self, result: QueryResult, notes: list[Source]) -> bool:
        """The order of rows is no matter. A table is named after its file, so a new name is tried too."""
        queries = [result.sql]
        if len(result.tables) == len(notes) == 1 and notes[0] not in result.sources:
            old_name = re.compile(rf'"?\b{re.escape(result.tables[0])}\b"?', re.IGNORECASE)
            renamed = self._tables.listed(Filters.only(notes[0]))
            queries += [old_name.sub(quoted(table.name), result.sql) for table in renamed]
        for sql in queries:
            with suppress(QueryRefused):
                if Counter(run_query(self._tables, sql).result.rows) == Counter(result.rows):
                    return True
        return False

    def _of_lookup(self, lookup: Lookup) -> Iterator[Reason]:
        hits = lookup.run(self._ranking, day_of_answer(self._turn))
        hits = [hit for hit in hits if hit.source not in self._turn.omitted]
        key = _fingerprint(repr(lookup))
        if key not in self.baseline:
            self.baseline[key] = "".join(sorted(self._known_then(lookup, hits)))
        known = set(re.findall("." * _FINGERPRINT_DIGITS, self.baseline[key]))
        if lookup.kind == "search":
            yield from self._of_a_search(lookup.text, hits, known)
            return
        self.watched.update(hit.source for hit in hits)
        what = "task" if lookup.kind.startswith("tasks") else "line"
        new = [hit for hit in hits if not any(each <= known for each in self._spellings(hit))]
        for hit in reversed(new):
            name = shown_name(hit.path)
            said = (
                f"{name} has a new or changed {what} that belongs in it." if hit.text else f"{name} now belongs in it."
            )
            yield Reason(said, hit.source, _first_new_line(hit, known))
        if not new and known.difference(*(each for hit in hits for each in self._spellings(hit))):
            yield Reason(f"A {'note' if lookup.kind == 'notes' else what} that it took in is gone, or no longer fits.")

    def _spellings(self, hit: Hit) -> list[set[str]]:
        """Returns the fingerprints of a hit's lines. A listed note has none, and goes by any path it has had."""
        if hit.text:
            return [set(map(_fingerprint, _lines(hit.text)))]
        earlier = self._engine.index.column("SELECT old FROM moves WHERE new = ?", hit.label)
        return [{_fingerprint(label)} for label in (hit.label, *earlier)]

    def _known_then(self, lookup: Lookup, hits: list[Hit]) -> set[str]:
        """Of a note that was written to since the answer, only what the model was sent counts as known."""
        seen = {_fingerprint(line) for hit in self._turn.hits for line in _lines(hit.text)}
        seen.update(_fingerprint(note.label) for use in self._turn.tool_uses for note in use.named)
        known = set()
        for hit in hits:
            own = self._spellings(hit)[0]
            known |= own & seen if self._is_newer(hit.source) else own
        if lookup.kind == "search":
            for note in list(dict.fromkeys(hit.source for hit in hits))[:LEADING_NOTES]:
                lines = [] if self._is_newer(note) else self._ranking.catalog.lines_of(note)[:LINES_OF_A_LEADING_NOTE]
                known.update(map(_fingerprint, _lines("\n".join(lines))))
        return known

    def _of_a_search(self, query: str, hits: list[Hit], known: set[str]) -> Iterator[Reason]:
        for hit in reversed(hits[:AMONG_THE_BEST]):
            new = [line for line in _lines(hit.text) if _fingerprint(line) not in known]
            is_close = hit.relevance >= STILL_RELEVANT and hit.score >= LEAST_SHARE_OF_BEST * hits[0].score
            if new and is_close and self._bears_on(query, hit, new):
                self.watched.add(hit.source)
                said = f"{shown_name(hit.path)} has something new on this."
                yield Reason(said, hit.source, _first_new_line(hit, known))

    def _bears_on(self, query: str, hit: Hit, new_lines: list[str]) -> bool:
        """A passage may owe its place to its old lines, so the new ones are judged alone."""
        if len(new_lines) == len(_lines(hit.text)) and hit.relevance >= RELEVANT and hit.lines[0] == 1:
            return True
        asked = content_words(understand(query, date.today()).subject)
        title = content_words(hit.title)
        # Anything in the note "Kitchen" bears on "Where does the kitchen stand?".
        if title and title <= asked and 2 * len(title) >= len(asked):
            return True
        text = plain_prose("\n".join(new_lines))
        if asked and 2 * len(asked & content_words(text)) >= len(asked):
            return True
        closeness = self._engine.retriever.closeness
        quotes = {each.quote for each in self._turn.citations if each.hit.source.is_note}
        return closeness(query, text) >= RELEVANT or any(closeness(each, text) >= CLOSE_TO_A_QUOTE for each in quotes)


def _lines(text: str) -> list[str]:
    """The lines that say something, whatever their spacing."""
    lines = (" ".join(line.split()) for line in BLOB.sub(" ", text).replace(PLACEHOLDER, " ").split("\n"))
    return [line for line in lines if any(map(str.isalnum, line))]


def _fingerprint(line: str) -> str:
    return f"{zlib.crc32(line.encode(errors='replace')):0{_FINGERPRINT_DIGITS}x}"


def _first_new_line(hit: Hit, known: set[str]) -> int:
    numbered = enumerate(hit.text.split("\n"), hit.lines[0])
    return next((at for at, text in numbered for line in _lines(text) if _fingerprint(line) not in known), hit.lines[0])
