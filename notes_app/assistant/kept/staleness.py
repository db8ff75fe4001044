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
from functools import cache, cached_property

from rapidfuzz import fuzz, process

from notes_app.assistant.context import TurnContext
from notes_app.assistant.kept.lookups import Lookup, day_of_answer, lookups_behind, period_that_has_moved, periods_in
from notes_app.assistant.parts import Parts
from notes_app.assistant.tables import tables_for
from notes_app.conversations.kept_answers import Reason
from notes_app.conversations.steps import Citation
from notes_app.conversations.turns import Turn
from notes_app.core.file_names import shown_name
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.query_result import QueryResult
from notes_app.core.relevance import LEAST_SHARE_OF_BEST, RELEVANT, STILL_RELEVANT, STRONG
from notes_app.core.sources import Source
from notes_app.core.words import content_words, plain_prose
from notes_app.formats.markup import PLACEHOLDER
from notes_app.formats.passages import BLOB
from notes_app.formats.tasks import without_planning
from notes_app.notes.writing.places import format_name
from notes_app.search.questions.understanding import understand
from notes_app.search.ranking.in_time import TimeRanking
from notes_app.search.tables.query import QueryRefused, run_query
from notes_app.search.tables.sql import quoted
from notes_app.search.tables.table_set import TableSet

# So many of a search's hits count as its best.
AMONG_THE_BEST = 8
# A search for the cited lines finds their own passages first, and its test of a new line is strict.
AMONG_THE_LIKEST = 16
# The baseline also has all lines of so many leading notes, since an edit moves lines from one passage to the next.
LEADING_NOTES = 10
LINES_OF_A_LEADING_NOTE = 400
# A new line that is this close to a cited one speaks of the same thing, even in other words than the question's.
CLOSE_TO_A_QUOTE = 0.4
# It has to be closer if it stands neither in a cited note nor in a passage that matches the question.
VERY_CLOSE_TO_A_QUOTE = 0.6
MOST_QUOTED_LINES = 30
# A shorter line may well stand in another note by chance.
TELLING_LINE_CHARS = 25
MAX_NOTES_NAMED = 3
SHOWN_CHARS = 70
_FINGERPRINT_DIGITS = 8
_FIGURE = re.compile(r"[$£€¥]?\d[\d.,]*")
# Another bullet, or bold type, leaves a line the same.
_LOOKS = re.compile(r"^[-*+] |\*\*|==")

Numbered = tuple[int, str]


class Check:
    """One check of one answer. With no baseline it takes one, leaving out what was written since the answer."""

    def __init__(self, parts: Parts, ranking: TimeRanking, turn: Turn, baseline: dict[str, str] | None) -> None:
        self._parts = parts
        self._engine = parts.engine
        self._ranking = ranking
        self._turn = turn
        self._citations = [each for each in turn.citations if each.hit.source.is_note]
        # Many citations and hits share a note, and following a rename may search the whole index.
        self._now = cache(self._after_renames)
        self._lines_now = cache(self._fingerprinted_lines)
        self.lookups = lookups_behind(turn, ranking)
        # The index's newest document, and for each lookup the fingerprints, joined without a gap.
        self.baseline = {"newest": str(self._engine.note_space.newest_document)} | (baseline or {})
        # The notes whose change or removal calls for another check.
        self.watched: set[Source] = set()
        # For each ranked lookup, the relevance of the weakest hit that it looks at.
        self.bars: dict[Lookup, float] = {}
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
            others[MAX_NOTES_NAMED:] = [Reason(f"There is more in {len(others) - MAX_NOTES_NAMED:,} other notes.")]
        return list(dict.fromkeys(reasons + others))

    def _of_citations(self) -> Iterator[Reason]:
        told = set()
        for citation in (*self._citations, *_sources_of_figures(self._turn)):
            if (note := self._now(citation.hit.source)) in told:
                continue
            self.watched.add(note)
            present, held = self._lines_now(note)
            # A passage may hold only a piece of a very long line.
            long = [line for line in present if len(line) > len(citation.hit.text)]
            missing = (line for line in _lines(citation.quote) if _fingerprint(line) not in held)
            lost = [line for line in missing if not any(line in each for each in long) and not self._moved(line, note)]
            if not lost:
                continue
            told.add(note)
            self.lacks_a_line = True
            if present:
                said = f"A line that it cites has changed in {shown_name(note.key)}. It was {_shown(lost[0])}."
                yield Reason(said, note, self._line_most_like(lost[0], note) or citation.lines[0])
            else:
                yield Reason(f"It cites {shown_name(note.key)}, which is gone or excluded.")

    def _fingerprinted_lines(self, note: Source) -> tuple[list[str], set[str]]:
        lines = _lines("\n".join(self._ranking.catalog.lines_of(note)))
        return lines, set(map(_fingerprint, lines))

    def _line_most_like(self, lost: str, note: Source) -> int | None:
        passages = self._ranking.catalog.passages(Filters.only(note), "")
        lines = {at: line for hit in passages for at, line in _numbered(hit)}
        best = process.extractOne(lost, lines, scorer=fuzz.ratio, score_cutoff=60)
        return best[2] if best else None

    def _after_renames(self, note: Source) -> Source:
        """Follows a rename. The index misses one that came with an edit, so a line that was sent gives it away."""
        if self._engine.index.value("SELECT 1 FROM files WHERE path = ?", note.label):
            return note
        sent = (line for hit in self._turn.hits if hit.source == note for line in _lines(hit.text))
        return self._engine.note_indexer.moved_to(note) or self._moved(max(sent, key=len, default=""), note) or note

    def _moved(self, line: str, origin: Source) -> Source | None:
        """Returns the one other note in which the line now stands. A line that several have is a template's."""
        catalog = self._ranking.catalog
        found = catalog.matches(line, NO_FILTERS) if len(line) >= TELLING_LINE_CHARS else []
        places = {each.line.source for each in found if _lines(each.line.text) == [line] and not each.line.author}
        places.discard(origin)
        # An older copy is no move. But a rename keeps the file's time, and the index may have no record of it.
        if len(places) != 1 or not (self._is_newer(*places) or not catalog.modified(origin)):
            return None
        self.watched |= places
        return places.pop()

    def _is_newer(self, note: Source) -> bool:
        return self._ranking.catalog.modified(note) > self._turn.steps[0].time

    def _of_queries(self) -> Iterator[Reason]:
        for result in self._turn.results:
            notes = [self._now(source) for source in result.sources if source.is_note]
            self.watched.update(notes)
            if self._gives_the_same(result, notes):
                continue
            said = f"“{result.title}” now gives another result"
            if gone := [note for note in notes if not self._ranking.catalog.modified(note)]:
                yield Reason(f"{said}, since {shown_name(gone[0].key)} is gone or excluded.")
            elif changed := next(filter(self._is_newer, notes), notes[0] if len(notes) == 1 else None):
                yield Reason(f"{said}, since {shown_name(changed.key)} has changed.", changed)
            else:
                yield Reason(f"{said}.")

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
        yield from (self._of_a_search if lookup.is_ranked else self._of_a_list)(lookup, hits, known)

    def _of_a_list(self, lookup: Lookup, hits: list[Hit], known: set[str]) -> Iterator[Reason]:
        self.watched.update(hit.source for hit in hits)
        what = "task" if lookup.kind.startswith("tasks") else "note" if lookup.kind == "notes" else "line"
        new = [hit for hit in hits if not any(each <= known for each in self._spellings(hit))]
        for hit in reversed(new):
            at, line = next(iter(_new_lines(hit, known)), (1, ""))
            said = f"has a {what} that the answer lacks: {_shown(line)}" if line else "is missing from the answer"
            yield Reason(f"{shown_name(hit.path)} {said}.", hit.source, at)
        gone = known.difference(*(each for hit in hits for each in self._spellings(hit)))
        if gone and not new:
            yield self._of_what_is_gone(what, gone)

    def _of_what_is_gone(self, what: str, gone: set[str]) -> Reason:
        fate = "is done, moved or gone" if what == "task" else "has changed or gone"
        hits = [hit for hit in self._turn.hits if hit.source.is_note]
        sent = [(hit.source, at, line) for hit in hits for at, line in _numbered(hit)]
        sent += [(note, 1, note.label) for use in self._turn.tool_uses for note in use.named]
        for source, at, line in sent:
            if _fingerprint(line) in gone:
                note = self._now(source)
                subject = shown_name(note.key) if what == "note" else f"{_shown(line)} in {shown_name(note.key)}"
                return Reason(f"{subject} {fate}.", note if self._ranking.catalog.modified(note) else None, at)
        return Reason(f"A {what} that counted for it {fate}.")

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
        if lookup.is_ranked:
            for note in list(dict.fromkeys(hit.source for hit in hits))[:LEADING_NOTES]:
                lines = [] if self._is_newer(note) else self._ranking.catalog.lines_of(note)[:LINES_OF_A_LEADING_NOTE]
                known.update(map(_fingerprint, _lines("\n".join(lines))))
        return known

    def _of_a_search(self, lookup: Lookup, hits: list[Hit], known: set[str]) -> Iterator[Reason]:
        most = AMONG_THE_BEST if lookup.kind == "search" else AMONG_THE_LIKEST
        self.bars[lookup] = min(hit.relevance for hit in hits[:most]) if len(hits) >= most else 0
        # A sheet that was queried is judged by the query's result.
        queried = {self._now(note) for result in self._turn.results for note in result.sources if note.is_note}
        for hit in reversed(hits[:most]):
            new = [] if hit.source in queried and format_name(hit.path) != "Markdown" else _new_lines(hit, known)
            if new and self._may_be_edited(hit.source) and (found := self._bearing(lookup, hit, hits[0], new)):
                self.watched.add(hit.source)
                said = f"{shown_name(hit.path)} has something new on this: {_shown(found[1])}."
                yield Reason(said, hit.source, found[0])

    def _may_be_edited(self, note: Source) -> bool:
        """An old passage can climb when other notes change. A note that is copied in is new, whatever its time."""
        space = self._engine.note_space
        id_ = self._engine.index.value("SELECT id FROM documents WHERE space = ? AND key = ?", space.name, note.label)
        return self._is_newer(note) or not (id_ or 0) <= int(self.baseline["newest"]) <= space.newest_document

    def _bearing(self, lookup: Lookup, hit: Hit, best: Hit, new: list[Numbered]) -> Numbered | None:
        """Returns a new line that bears on the answer. Each is judged alone, since the rest may be about anything."""
        # A heading says little by itself, so it comes last.
        prose = {each: _prose(each[1]) for each in sorted(new, key=lambda each: each[1].startswith("#"))}
        if lookup.kind == "like its quotes":
            is_cited = any(self._now(each.hit.source) == hit.source for each in self._citations)
            least = CLOSE_TO_A_QUOTE if is_cited else VERY_CLOSE_TO_A_QUOTE
            return next((each for each, text in prose.items() if self._closeness_to_quotes(text) >= least), None)
        if hit.relevance < STILL_RELEVANT or hit.score < LEAST_SHARE_OF_BEST * best.score:
            return None

        asked = content_words(understand(lookup.text, date.today()).subject)
        # A line in a strong match may lean on its neighbours for its subject.
        least = STILL_RELEVANT if hit.relevance >= STRONG else RELEVANT
        for each, text in prose.items():
            if (
                2 * len(asked & content_words(text)) >= len(asked) > 0
                or self._engine.retriever.closeness([lookup.text], text) >= least
                or self._closeness_to_quotes(text) >= CLOSE_TO_A_QUOTE
            ):
                return each
        # Anything in the note "Kitchen" bears on "Where does the kitchen stand?", but not on "the kitchen's budget".
        title = content_words(hit.title)
        is_its_note = 2 * len(title & asked) >= max(len(title), len(asked), 1)
        asks_for_a_detail = (asked - title) & content_words(hit.text)
        is_a_new_note = len(new) == len(_lines(hit.text)) and hit.lines[0] == 1 and hit.relevance >= RELEVANT
        return next(iter(prose)) if (is_its_note and not asks_for_a_detail) or is_a_new_note else None

    def _closeness_to_quotes(self, text: str) -> float:
        """Figures are left out, since to the search model any two prices are alike."""
        return self._engine.retriever.closeness(self._quotes_without_figures, _FIGURE.sub("", text))

    @cached_property
    def _quotes_without_figures(self) -> list[str]:
        lines = [line for each in self._citations for line in _lines(each.quote)]
        return [_FIGURE.sub("", _prose(line)) for line in lines[:MOST_QUOTED_LINES]]


def _sources_of_figures(turn: Turn) -> Iterator[Citation]:
    """A line that was sent counts as cited if the answer repeats a figure from it. Years and small numbers abound."""

    def figures(text: str) -> set[str]:
        digits = (re.sub(r"\D", "", figure) for figure in _FIGURE.findall(text))
        return {each for each in digits if len(each) > 2 and not re.fullmatch(r"(19|20)\d\d", each)}

    said = figures(turn.answer)
    for hit in turn.hits if said else ():
        if hit.source.is_note:
            yield from (Citation(hit, (at, at), line, 0) for at, line in _numbered(hit) if said & figures(line))


def _lines(text: str) -> list[str]:
    """The lines that say something, whatever their spacing."""
    lines = (" ".join(line.split()) for line in BLOB.sub(" ", text).replace(PLACEHOLDER, " ").split("\n"))
    return [line for line in lines if any(map(str.isalnum, line))]


def _numbered(hit: Hit) -> list[Numbered]:
    first = hit.lines[0] if hit.lines else 1
    return [(at, line) for at, text in enumerate(hit.text.split("\n"), first) for line in _lines(text)]


def _new_lines(hit: Hit, known: set[str]) -> list[Numbered]:
    return [(at, line) for at, line in _numbered(hit) if _fingerprint(line) not in known]


def _fingerprint(line: str) -> str:
    return f"{zlib.crc32(_LOOKS.sub('', line).encode(errors='replace')):0{_FINGERPRINT_DIGITS}x}"


def _prose(line: str) -> str:
    return plain_prose(_LOOKS.sub("", line)).removeprefix("[ ] ")


def _shown(line: str) -> str:
    words = without_planning(_prose(line)).replace("[x] ", "✓ ", 1).removesuffix(".")
    words = words.strip("| ").replace(" | ", ", ")
    return f"“{words[:SHOWN_CHARS]}{'…' * (len(words) > SHOWN_CHARS)}”"
