"""Keeps each kept answer's reasons current. It checks only the answers that the latest edits could have touched.

The index gives a note a new, higher id each time that it changes, so the edits are the notes above the last id seen.
"""

import json
from dataclasses import asdict, dataclass
from datetime import date
from functools import cache, cached_property
from typing import Any

from notes_app.assistant.kept.lookups import Lookup
from notes_app.assistant.kept.staleness import Check
from notes_app.assistant.parts import Parts
from notes_app.conversations.kept_answers import KeptAnswer, KeptAnswers
from notes_app.conversations.serialization import write_sources
from notes_app.core.hits import Filters
from notes_app.core.relevance import WORTH_A_LOOK
from notes_app.core.sources import Source
from notes_app.core.text import fold
from notes_app.core.words import content_words
from notes_app.search.filter_sql import conditions
from notes_app.search.ranking.in_time import TimeRanking
from notes_app.search.tables.about_notes import ABOUT_NOTES
from notes_app.storage.database import IN_LIST, as_list

# With more changed passages than this, as after a rebuild, checking every answer costs less than sifting them.
MOST_PASSAGES_SIFTED = 2000
# A passage's words may lift it above one that is this much closer by meaning.
ROOM_FOR_WORDS = 0.08


def check_answers(parts: Parts) -> None:
    answers = KeptAnswers(parts.conversations).all()
    ranking = parts.engine.time_ranking() if answers else None
    if ranking is None:
        return
    index, space = parts.engine.index, parts.engine.note_space
    # How far the checks have come is kept in the index, so that losing either database starts them afresh.
    key = f"answers checked {parts.conversations.profile}"
    history = f"{parts.database.meta('identity')} {index.model}"
    then, mark, day = json.loads(str(index.meta(key) or '["", 0, ""]'))
    newest = space.newest_document
    # A passage that waits for its vector is looked at again next time, even if the vector comes during these checks.
    sql = "SELECT min(document) - 1 FROM waiting CROSS JOIN passages p ON p.id = passage WHERE space = ?"
    waiting = index.value(sql, space.name) if index.model else None
    edits = _Edits(parts, ranking, mark if then == history else 0, day != date.today().isoformat())

    rows = parts.database.rows("SELECT id, turn, watch FROM answer_checks")
    watches = {(id_, turn): json.loads(watch) for id_, turn, watch in rows}
    for answer in answers:
        watch = watches.get((answer.id, answer.latest.turn))
        if watch is None or edits.could_touch(watch):
            _check(parts, ranking, answer)

    progress = json.dumps([history, min(newest, newest if waiting is None else waiting), date.today().isoformat()])
    if progress != index.meta(key):
        index.set_meta(key, progress)


def _check(parts: Parts, ranking: TimeRanking, answer: KeptAnswer) -> None:
    database = parts.database
    turn = parts.conversations.turn(*answer.latest[:2])
    stored = database.row("SELECT * FROM answer_checks WHERE id = ? AND turn = ?", answer.id, turn.id)
    check = Check(parts, ranking, turn, json.loads(stored["baseline"]) if stored else None)
    reasons = check.reasons()
    watch = {
        "notes": [note.to_json() for note in sorted(check.watched) if ranking.catalog.modified(note)],
        "lookups": [asdict(each) | {"bar": check.bars.get(each, 0)} for each in check.lookups],
        "tables": sorted({name for result in turn.results for name in result.tables}),
        "lacks_a_line": check.lacks_a_line,
        "follows_the_day": check.follows_the_day,
    }
    row = {
        "id": answer.id,
        "turn": turn.id,
        "drew_on": write_sources(Source.message(step.id) for step in turn.steps),
        "reasons": json.dumps([reason.to_json() for reason in reasons]),
        "watch": json.dumps(watch),
        "baseline": json.dumps(check.baseline),
    }
    if stored is None or dict(stored) != row:
        with database.write():
            # The answer may have been dropped, or something in it forgotten, while it was checked.
            is_kept = database.value("SELECT 1 FROM kept_answers WHERE id = ?", answer.id)
            now = parts.conversations.turns(turn.conversation, after=turn.id - 1, before=turn.id + 1)
            if is_kept and now == [turn]:
                database.insert("answer_checks", "REPLACE", **row)


@dataclass
class _Edits:
    """The notes that were added or changed since the document `mark`, and quick tests of what they may bear on."""

    parts: Parts
    ranking: TimeRanking
    mark: int
    is_another_day: bool

    def __post_init__(self) -> None:
        self._index = self.parts.engine.index
        self._space = self.parts.engine.note_space
        self._may_change = cache(self._may_change_the_result_of)
        sql = "SELECT id, text FROM passages WHERE document > ? AND +space = ? LIMIT ?"
        self._passages = dict(map(tuple, self._index.rows(sql, self.mark, self._space.name, MOST_PASSAGES_SIFTED + 1)))

    def could_touch(self, watch: dict[str, Any]) -> bool:
        if not self.mark or len(self._passages) > MOST_PASSAGES_SIFTED:
            return True
        if self.is_another_day and watch["follows_the_day"]:
            return True
        labels = [Source(**note).label for note in watch["notes"]]
        sql = f"SELECT count(*) FROM documents WHERE space = ? AND key {IN_LIST} AND +id <= ?"
        if self._index.value(sql, self._space.name, as_list(labels), self.mark) < len(labels):
            return True
        if not self._passages:
            return False
        if watch["tables"] and (self._has("tables") or not ABOUT_NOTES.keys().isdisjoint(watch["tables"])):
            return True
        if watch["lacks_a_line"]:
            return True
        return any(
            self._may_change(Lookup(each["kind"], Filters(**each["filters"]), each["text"]), each["bar"])
            for each in watch["lookups"]
        )

    def _has(self, table: str) -> bool:
        return bool(self._index.value(f"SELECT 1 FROM {table} WHERE document > ?", self.mark))

    def _may_change_the_result_of(self, lookup: Lookup, bar: float) -> bool:
        if lookup.kind.startswith("tasks"):
            return self._has("tasks")
        if lookup.is_ranked:
            return self._may_match(lookup.text, bar)
        if lookup.kind == "lines":
            return any(fold(lookup.text) in fold(text) for text in self._passages.values())
        where = conditions(self.parts.engine.folders.all().as_indexed(lookup.filters))
        sql = f"SELECT 1 FROM documents d WHERE id > ? AND +space = ? {where.sql}"
        return bool(self._index.value(sql, self.mark, self._space.name, *where.values))

    def _may_match(self, query: str, bar: float) -> bool:
        """Whether a passage comes near to the relevance `bar`, by a guess that needs no search."""
        asked = content_words(query)
        if any(2 * len(asked & words) >= len(asked) > 0 for words in self._words):
            return True
        closeness = self.parts.engine.retriever.best_closeness(self._space, query, list(self._passages))
        return closeness >= max(bar - ROOM_FOR_WORDS, WORTH_A_LOOK)

    @cached_property
    def _words(self) -> list[set[str]]:
        return list(map(content_words, self._passages.values()))
