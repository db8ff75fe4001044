"""What search needs to know of a stored message before it may be recalled."""

from collections.abc import Sequence
from dataclasses import dataclass

from notes_app.conversations.blocks import ATTACHMENT
from notes_app.conversations.stored_form import read_sources
from notes_app.core.errors import Remedy
from notes_app.core.hits import OWN_ANSWER
from notes_app.core.sources import Source
from notes_app.storage.database import IN_LIST, Database, as_list

_GAVE_A_CHANGED_MEMORY = """EXISTS (
    SELECT 1 FROM memory_history h JOIN memories k ON k.profile = h.profile AND k.id = h.memory
    WHERE h.message IN (m.id, m.turn) AND (status = 'superseded' OR k.text != h.text))"""
# An answer that cites its sources is not outdated by a memory that it merely saw.
_DREW_ON_A_SUPERSEDED_MEMORY = """EXISTS (
    SELECT 1 FROM memories k WHERE k.profile = c.profile AND status = 'superseded' AND k.id IN (
        SELECT json_extract(value, '$.hit.id') FROM json_each(m.record, '$.citations')
        UNION SELECT key FROM drawn_on WHERE message = m.id AND drawn_on.kind = 'memory'
            AND json_extract(m.record, '$.citations') IS NULL))"""


@dataclass(frozen=True)
class Recallable:
    id: int
    conversation: str
    # The conversation's.
    title: str
    time: float
    # "user", "assistant" or "tool"
    role: str
    author: str
    # Its id in the export that it was imported from, else its own.
    source_id: str
    # A memory that it gave or drew on has been superseded or corrected since.
    outdated: bool
    notes_drawn_on: tuple[Source, ...]


def questions_among(database: Database, messages: Sequence[int]) -> list[int]:
    """In the order given."""
    questions = set(
        database.column(f"SELECT id FROM messages WHERE id {IN_LIST} AND kind = 'question'", as_list(messages))
    )
    return [message for message in messages if message in questions]


def answer_after(database: Database, question: int) -> int | None:
    found: int | None = database.value(
        """SELECT min(answer.id) FROM messages question JOIN messages answer USING (conversation, turn)
        WHERE question.id = ? AND answer.kind = 'answer' AND answer.name != ?""",
        question,
        ATTACHMENT,
    )
    return found


def find_recallable(database: Database, id_: int) -> Recallable | None:
    """None if the message is gone or hidden, or its turn was refused."""
    row = database.row(
        f"""SELECT conversation, role, kind, sources, time, name, source_id, title,
            {_GAVE_A_CHANGED_MEMORY} OR {_DREW_ON_A_SUPERSEDED_MEMORY} AS outdated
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
        notes_drawn_on=tuple(sorted(source for source in read_sources(row["sources"]) if source.is_note)),
    )
