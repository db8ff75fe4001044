"""Kept answers. One is a turn that the user has marked, and each refresh of it is a conversation of its own.

So no word is stored twice, and exclusion, forgetting and backups reach every version as they reach any reply.
"""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from notes_app.conversations.store import Conversations, short_title
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError
from notes_app.core.period import around
from notes_app.core.sources import Source

SCHEDULES = ("day", "week", "month")
_PERIODS_REMEMBERED = 40
# A run that seems to lie further ahead than this was made while the clock was wrong.
_DAYS_A_CLOCK_MAY_GO_BACK = 62
_VERSIONS = """SELECT m.conversation, m.turn, m.time FROM messages m LEFT JOIN outcomes USING (turn)
    WHERE coalesce(state, 'done') = 'done' AND m.id IN (SELECT ?1 UNION SELECT
        (SELECT min(turn) FROM messages WHERE conversation = c.id) FROM conversations c WHERE version_of = ?1)
    ORDER BY m.id"""


class Version(NamedTuple):
    conversation: str
    turn: int
    time: float


class Reason(NamedTuple):
    """Why an answer is stale, and the place to look at, if there is one."""

    text: str
    note: Source | None = None
    line: int = 1

    def to_json(self) -> list[Any]:
        return [self.text, self.note and self.note.to_json(), self.line]


@dataclass(frozen=True)
class KeptAnswer:
    # The id of the turn that was kept.
    id: int
    title: str
    question: str
    # The text of the latest version.
    answer: str
    # The oldest comes first.
    versions: tuple[Version, ...]
    reasons: tuple[Reason, ...]
    # One of SCHEDULES, or empty.
    every: str
    # The first days of the periods that the schedule has seen to, in that order.
    served: tuple[str, ...]
    # Why the last scheduled refresh failed.
    problem: str
    # What a refresh is likely to cost, where that has been worked out and is not free.
    cost: float | None = None

    @property
    def latest(self) -> Version:
        return self.versions[-1]

    def is_due(self, today: date) -> bool:
        """However long the app was closed, only the present period is due. Turning the clock back makes none due."""
        if not self.every:
            return False
        period = around(today, self.every).first
        days_ahead = (date.fromisoformat(self.served[-1]) - period).days if self.served else -1
        return period.isoformat() not in self.served and not 0 <= days_ahead <= _DAYS_A_CLOCK_MAY_GO_BACK


class KeptAnswers:
    def __init__(self, store: Conversations) -> None:
        self._store = store
        self._database = store.database

    def keep(self, turn: Turn) -> int:
        """Returns the kept answer's id. A later version stands for the turn that it came from."""
        if turn.question is None or not turn.is_done or not turn.answer:
            raise NotesError("Only a finished reply to a question can be kept.")
        id_ = turn.question.refreshes or turn.id
        self.require_in_use(id_)
        self._database.insert("kept_answers", "IGNORE", id=id_)
        return id_

    def require_in_use(self, id_: int) -> None:
        if not self._database.value("SELECT 1 FROM messages WHERE id = ? AND NOT forgotten", id_):
            raise NotesError("That question has been erased, or holds something that was. Ask it anew.")

    def drop(self, id_: int) -> None:
        """Its versions stay, as ordinary conversations."""
        self._database.run("DELETE FROM kept_answers WHERE id = ?", id_)

    def rename(self, id_: int, title: str) -> None:
        self._set(id_, "title", short_title(title) if title.strip() else "")

    def set_problem(self, id_: int, problem: str) -> None:
        self._set(id_, "problem", problem)

    def schedule(self, id_: int, every: str) -> None:
        """The period in which the latest version was written counts as seen to."""
        answer = self.get(id_)
        if every != answer.every:
            written = date.fromtimestamp(answer.latest.time)
            with self._database.write():
                self._set(id_, "every", every)
                self._set(id_, "served", around(written, every).first.isoformat() if every else "")
                self.set_problem(id_, "")

    def mark_served(self, answer: KeptAnswer, today: date) -> None:
        served = (*answer.served, around(today, answer.every).first.isoformat())
        self._set(answer.id, "served", " ".join(served[-_PERIODS_REMEMBERED:]))

    def _set(self, id_: int, column: str, value: str) -> None:
        self._database.run(f"UPDATE kept_answers SET {column} = ?1 WHERE id = ?2 AND {column} != ?1", value, id_)

    def get(self, id_: int) -> KeptAnswer:
        for answer in self._select("k.id = ?", id_):
            return answer
        raise NotesError(f"There is no kept answer {id_}.")

    def all(self) -> list[KeptAnswer]:
        """The one that was asked last comes first."""
        return self._select("1")

    def due(self, today: date) -> list[KeptAnswer]:
        """The window asks this twice a minute, so it reads no more than the schedules."""
        rows = self._database.rows("SELECT id, every, served FROM kept_answers WHERE every != ''")
        bare = (KeptAnswer(id_, "", "", "", (), (), every, tuple(served.split()), "") for id_, every, served in rows)
        return [answer for each in bare if each.is_due(today) for answer in self._select("k.id = ?", each.id)]

    def in_conversation(self, conversation: str) -> list[KeptAnswer]:
        """The kept answers that have a version there."""
        later = "k.id = (SELECT version_of FROM conversations WHERE id = ?2)"
        return self._select(f"(m.conversation = ?2 OR {later})", conversation)

    def steps(self) -> set[str]:
        """The ids of the steps of every version."""
        sql = """SELECT m.id FROM kept_answers CROSS JOIN messages USING (id)
            CROSS JOIN messages m USING (conversation, turn)
            UNION SELECT m.id FROM conversations c CROSS JOIN messages m ON m.conversation = c.id
            WHERE version_of IS NOT NULL AND turn = (SELECT min(turn) FROM messages WHERE conversation = c.id)"""
        return set(map(str, self._database.column(sql)))

    def _select(self, condition: str, *values: object) -> list[KeptAnswer]:
        with self._database.consistent():
            rows = self._database.rows(
                f"""SELECT k.*, m.text, checks.turn AS checked, reasons FROM kept_answers k
                CROSS JOIN messages m USING (id) CROSS JOIN conversations c ON c.id = m.conversation
                LEFT JOIN answer_checks checks ON checks.id = k.id
                WHERE profile = ? AND {condition} ORDER BY k.id DESC""",
                self._store.profile,
                *values,
            )
            return list(map(self._answer_from, rows))

    def _answer_from(self, row: Any) -> KeptAnswer:
        versions = tuple(Version(*each) for each in self._database.rows(_VERSIONS, row["id"]))
        sql = "SELECT text FROM messages WHERE conversation = ? AND turn = ? AND role = 'assistant' ORDER BY id"
        answer = "\n\n".join(filter(None, self._database.column(sql, *versions[-1][:2])))
        stored = json.loads(row["reasons"]) if row["checked"] == versions[-1].turn else []
        reasons = tuple(Reason(text, note and Source(**note), line) for text, note, line in stored)
        title = row["title"] or short_title(row["text"])
        served = tuple(row["served"].split())
        return KeptAnswer(
            row["id"], title, row["text"], answer, versions, reasons, row["every"], served, row["problem"]
        )
