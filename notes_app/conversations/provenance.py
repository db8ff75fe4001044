"""Seen means drawn on: all that the model writes carries every source that stood in its request.

A step does not list them all, or each reply would list more than the one before. It lists the earlier replies that it
saw, and only what those do not carry already. `steps_drawing_on` follows the chain.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from notes_app.conversations.blocks import ATTACHMENT
from notes_app.conversations.serialization import read_sources, write_sources
from notes_app.conversations.steps import IsWithheld, Question, Step, ToolResults
from notes_app.conversations.turns import Summary
from notes_app.core.errors import Remedy
from notes_app.core.hits import OWN_ANSWER
from notes_app.core.relevance import STRONG
from notes_app.core.sources import Source
from notes_app.storage.database import IN_LIST, Database, as_list

_STEPS_DRAWING_ON = """
WITH RECURSIVE reached (id) AS (
    SELECT message FROM json_each(?) given CROSS JOIN drawn_on d ON d.kind = json_extract(given.value, '$.kind')
        AND d.folder = json_extract(given.value, '$.folder') AND d.key = json_extract(given.value, '$.key')
    UNION SELECT message FROM reached CROSS JOIN drawn_on ON kind = 'turn' AND folder = '' AND key = CAST(id AS TEXT)
)
SELECT id FROM reached"""
# A memory that was merged into another is superseded, but as true as it was.
_IS_UNTRUE = """(k.status = 'superseded' AND NOT EXISTS (
    SELECT 1 FROM memories WHERE profile = k.profile AND id = k.superseded_by AND author = 'merging'))"""
_GAVE = """SELECT 1 FROM memory_history h JOIN memories k ON k.profile = h.profile AND k.id = h.memory
    WHERE h.message IN (m.id, m.turn)"""
# Every answer sees nearly all memories. It used those that it cites or, if it cites nothing, the strong matches.
_USED = f"""SELECT 1 FROM memories k WHERE m.kind = 'answer' AND k.profile = c.profile AND k.id IN (
    SELECT json_extract(value, '$.hit.id') FROM json_each(m.record, '$.citations')
    UNION SELECT json_extract(value, '$.id') FROM messages question, json_each(question.record, '$.recalled')
        WHERE question.id = m.turn AND json_extract(value, '$.relevance') >= {STRONG}
        AND json_extract(m.record, '$.citations') IS NULL)"""
_IS_OUTDATED = f"EXISTS ({_GAVE} AND ({_IS_UNTRUE} OR k.text != h.text)) OR EXISTS ({_USED} AND {_IS_UNTRUE})"
_IS_SET_ASIDE = f"EXISTS ({_GAVE} AND k.status = 'archived') OR EXISTS ({_USED} AND k.status = 'archived')"
_OTHER_VERSIONS = f"""
WITH RECURSIVE versions (profile, id) AS (
    SELECT profile, memory FROM memory_history WHERE message = ?1
    UNION SELECT k.profile, iif(k.id = v.id, superseded_by, k.id) FROM versions v
        JOIN memories k ON k.profile = v.profile AND v.id IN (k.id, superseded_by) WHERE {_IS_UNTRUE}
)
SELECT DISTINCT message FROM memories JOIN versions USING (profile, id) WHERE message != ?1"""


class AnsweredTurn(NamedTuple):
    id: int
    conversation: str
    # The turn was replaced or forgotten, and so is out of use already.
    is_hidden: bool


def sources_seen(steps: Iterable[Step], summary: Summary | None, *, is_private: bool) -> frozenset[Source]:
    """Returns the sources of anything that the model writes after it was shown these steps and this summary."""
    seen = set(summary.sources) if summary else set()
    for step in steps:
        if isinstance(step, Question):
            seen.update(hit.source for hit in step.recalled or ())
            seen.update(source for aside in step.asides for source in aside.named if source.kind != "overview")
        elif isinstance(step, ToolResults):
            seen.update(source for use in step.uses for source in use.sources)
            continue
        # Only a step in the user database can be listed in place of its sources.
        if step.id and not is_private:
            seen -= step.sources
            seen.add(Source.message(step.id))
        else:
            seen |= step.sources
    return frozenset(seen)


def steps_drawing_on(database: Database, sources: Collection[Source]) -> set[int]:
    """Returns the steps that draw on any of the sources, however many replies lie between."""
    if not sources:
        return set()
    return set(database.column(_STEPS_DRAWING_ON, write_sources(sources)))


def turns_answered_in(database: Database, steps: Collection[int], is_withheld: IsWithheld) -> set[AnsweredTurn]:
    """The turns that have a reply among the steps, or one that broke off and carries something withheld."""
    rows = database.rows(
        f"""SELECT turn, conversation, min(hidden) FROM messages
        WHERE id {IN_LIST} AND role = 'assistant' GROUP BY turn""",
        as_list(steps),
    )
    turns = {turn: AnsweredTurn(turn, conversation, bool(hidden)) for turn, conversation, hidden in rows}
    broken_off = """SELECT id, conversation, hidden, partial_sources FROM outcomes JOIN messages ON id = outcomes.turn
        WHERE partial != ''"""
    for turn, conversation, hidden, sources in database.rows(broken_off):
        if any(map(is_withheld, read_sources(sources))):
            turns.setdefault(turn, AnsweredTurn(turn, conversation, bool(hidden)))
    return set(turns.values())


def notes_drawn_on(database: Database) -> list[Source]:
    """Every note, real or proposed, and every tag that some stored step carries."""
    rows = database.rows("SELECT DISTINCT kind, folder, key FROM drawn_on WHERE kind IN ('note', 'proposed', 'tag')")
    return [Source(*row) for row in rows]


def forgotten_among(database: Database, sources: Iterable[Source]) -> set[Source]:
    """The memories and messages that are forgotten or deleted, or that rest on one that is."""
    said = {source for source in sources if not source.is_note}
    if not said:
        return set()
    messages = {int(source.key) for source in said if source.kind == "turn"}
    kept = database.column(f"SELECT id FROM messages WHERE id {IN_LIST} AND NOT forgotten", as_list(messages))
    # A memory that was only a second copy of another has a tombstone too, but nothing of it was forgotten.
    memories = database.column(
        f"""SELECT key FROM tombstones WHERE kind = 'memory' AND key {IN_LIST}
        AND json_extract(detail, '$.merged_into') IS NULL""",
        as_list(source.key for source in said if source.kind == "memory"),
    )
    return {*map(Source.message, messages.difference(kept)), *map(Source.memory, memories)}


@dataclass(frozen=True)
class Recallable:
    """What search needs to know of a stored message before it may be recalled."""

    id: int
    conversation: str
    # The title of the message's conversation.
    title: str
    time: float
    # "user", "assistant" or "tool"
    role: str
    author: str
    # Its id in the export that it was imported from, else its own.
    source_id: str
    # A memory that it gave or drew on has been superseded or corrected since.
    outdated: bool
    # The user has stopped using such a memory.
    is_set_aside: bool
    notes_drawn_on: tuple[Source, ...]


def questions_among(database: Database, messages: Sequence[int]) -> list[int]:
    """Returns the messages that are questions, in the order given."""
    questions = set(
        database.column(f"SELECT id FROM messages WHERE id {IN_LIST} AND kind = 'question'", as_list(messages))
    )
    return [message for message in messages if message in questions]


def said_in(database: Database, conversation: str) -> list[tuple[int, str]]:
    """Returns the id and the text of each question and answer, in order."""
    sql = """SELECT id, text FROM messages WHERE conversation = ? AND kind IN ('question', 'answer') AND text != ''
        ORDER BY turn, id"""
    return [(id_, text) for id_, text in database.rows(sql, conversation)]


def text_of_question(database: Database, id_: int) -> str:
    """Returns "" if the message is gone or hidden."""
    return database.value("SELECT text FROM messages WHERE id = ? AND kind = 'question' AND NOT hidden", id_) or ""


def answer_after(database: Database, question: int) -> int | None:
    answer: int | None = database.value(
        """SELECT min(answer.id) FROM messages question JOIN messages answer USING (conversation, turn)
        WHERE question.id = ? AND answer.kind = 'answer' AND answer.name != ?""",
        question,
        ATTACHMENT,
    )
    return answer


def other_versions_of(database: Database, message: int) -> list[int]:
    """Returns the messages that changed a fact which this one gave, and those whose fact it changed."""
    return database.column(_OTHER_VERSIONS, message)


def find_recallable(database: Database, id_: int) -> Recallable | None:
    """Returns None if the message is gone or hidden, or its turn was refused."""
    row = database.row(
        f"""SELECT conversation, role, kind, sources, time, name, source_id, title,
            {_IS_OUTDATED} AS outdated, {_IS_SET_ASIDE} AS is_set_aside
        FROM messages m JOIN conversations c ON c.id = conversation WHERE m.id = ? AND NOT hidden
        AND NOT EXISTS (SELECT 1 FROM outcomes WHERE turn = m.turn AND remedy = ?)""",
        id_,
        Remedy.REWORD,
    )
    if row is None:
        return None
    is_own_answer = row["kind"] != "question" and not row["source_id"]
    return Recallable(
        id=id_,
        conversation=row["conversation"],
        title=row["title"],
        time=row["time"],
        role="tool" if row["kind"] == "tool_results" else row["role"],
        author=OWN_ANSWER if is_own_answer else row["name"],
        source_id=row["source_id"] or str(id_),
        outdated=bool(row["outdated"]),
        is_set_aside=bool(row["is_set_aside"]),
        notes_drawn_on=tuple(sorted(source for source in read_sources(row["sources"]) if source.is_note)),
    )
