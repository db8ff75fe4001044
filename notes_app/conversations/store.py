"""One profile's conversations. Every step is committed as it ends."""

import sqlite3
import time
from collections.abc import Collection
from dataclasses import replace
from enum import IntEnum
from itertools import groupby
from typing import Any

from notes_app.conversations.attachments import Attachment, Files
from notes_app.conversations.serialization import columns_of, read_attachments, read_sources, step_from, write_sources
from notes_app.conversations.steps import Step
from notes_app.conversations.turns import AFTER_ALL, Conversation, Summary, Turn, TurnState
from notes_app.core.errors import NotesError, Remedy
from notes_app.core.sources import Source
from notes_app.core.text import well_formed
from notes_app.storage.database import NO_LIMIT, Database
from notes_app.storage.job_queue import EXTRACT, withdraw_jobs
from notes_app.storage.migrations.all import MIGRATIONS

SHORT_TITLE_CHARS = 60
MAX_TITLE_CHARS = 200
UNTITLED = "Untitled"
# A version of a kept answer is listed under that answer, unless the user has gone on from it.
_IS_ONLY_A_VERSION = """(version_of IS NOT NULL AND version_of IN (SELECT id FROM kept_answers)
    AND (SELECT count(DISTINCT turn) FROM messages WHERE conversation = conversations.id) < 2)"""


class TitledBy(IntEnum):
    """Until someone has given a conversation its title, it is the start of the question."""

    NO_ONE = 0
    APP = 1
    USER = 2


def short_title(text: str) -> str:
    line = " ".join(well_formed(text[:1000]).split()) or UNTITLED
    if len(line) <= SHORT_TITLE_CHARS:
        return line
    return line[:SHORT_TITLE_CHARS].rsplit(" ", 1)[0] + "…"


class Conversations:
    def __init__(self, database: Database, profile: str) -> None:
        self.database = database
        self.profile = profile

    @classmethod
    def in_memory(cls, profile: str) -> "Conversations":
        """For private conversations, which end with the process."""
        database = Database(None, MIGRATIONS)
        database.migrate()
        return cls(database, profile)

    def create(self, id_: str, title: str, when: float | None = None, **columns: Any) -> None:
        when = when or time.time()
        self.database.insert(
            "conversations", id=id_, profile=self.profile, title=title, created=when, updated=when, **columns
        )

    def find(self, id_: str) -> Conversation | None:
        return next(iter(self._select("AND id = ?", well_formed(id_))), None)

    def get(self, id_: str) -> Conversation:
        if conversation := self.find(id_):
            return conversation
        raise NotesError(f"There is no conversation {id_}.")

    def recent(self, limit: int = NO_LIMIT, containing: str = "") -> list[Conversation]:
        if not containing:
            return self._select(f"AND NOT {_IS_ONLY_A_VERSION} ORDER BY updated DESC LIMIT ?", limit)
        holds_the_text = """AND (instr(folded(title), folded(?2)) OR EXISTS (
            SELECT 1 FROM messages WHERE conversation = conversations.id AND instr(folded(text), folded(?2))))"""
        return self._select(f"{holds_the_text} ORDER BY updated DESC LIMIT ?3", containing, limit)

    def versions_of(self, kept_answer: int) -> list[str]:
        """The conversations in which a kept answer was refreshed, whether or not that worked."""
        return self.database.column("SELECT id FROM conversations WHERE version_of = ? ORDER BY created", kept_answer)

    def questions_before(self, turn: int, most: int) -> list[tuple[int, str]]:
        """The id and the text of the last questions in use before a turn of any conversation, oldest first."""
        sql = """SELECT id, text FROM messages WHERE conversation = (SELECT conversation FROM messages WHERE id = ?1)
            AND turn < ?1 AND kind = 'question' AND NOT hidden ORDER BY id DESC LIMIT ?2"""
        return [(id_, text) for id_, text in reversed(self.database.rows(sql, turn, most))]

    def pinned(self) -> list[Conversation]:
        return self._select("AND pinned ORDER BY updated DESC")

    def set_pinned(self, id_: str, pinned: bool) -> None:
        self.database.run("UPDATE conversations SET pinned = ? WHERE id = ? AND profile = ?", pinned, id_, self.profile)

    def set_searches_web(self, id_: str, is_on: bool) -> None:
        sql = "UPDATE conversations SET searches_web = ? WHERE id = ? AND profile = ?"
        self.database.run(sql, is_on, id_, self.profile)

    def _select(self, condition: str, *parameters: Any) -> list[Conversation]:
        columns = "id, title, updated, origin IS NOT NULL, pinned, searches_web"
        sql = f"SELECT {columns} FROM conversations WHERE profile = ? {condition}"
        rows = self.database.rows(sql, self.profile, *parameters)
        return [Conversation(id_, title, time, *map(bool, flags)) for id_, title, time, *flags in rows]

    def count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM conversations WHERE profile = ?", self.profile))

    def project_of(self, id_: str) -> str:
        return str(self.database.value("SELECT project FROM conversations WHERE id = ?", id_) or "")

    def rename(self, id_: str, title: str, by: TitledBy = TitledBy.USER) -> None:
        """The app names only a conversation that has no title yet."""
        self.database.run(
            "UPDATE conversations SET title = ?, titled = ? WHERE id = ? AND profile = ? AND (? OR NOT titled)",
            " ".join(well_formed(title).split())[:MAX_TITLE_CHARS] or UNTITLED,
            by,
            id_,
            self.profile,
            by is TitledBy.USER,
        )

    def remove(self, id_: str) -> None:
        """Deletes only this conversation's own rows. memory/forgetting.py removes what repeats them elsewhere."""
        with self.database.write():
            self.database.run("DELETE FROM conversations WHERE id = ?", id_)
            self.database.run("DELETE FROM drafts WHERE conversation = ?", id_)
            self.database.run("DELETE FROM note_changes WHERE conversation = ?", id_)

    def append(self, conversation: str, turn: int | None, step: Step, source_id: str | None = None) -> int:
        """Returns the step's id. With no turn, the step opens one. `source_id` is its id in an export."""
        when = step.time or time.time()
        with self.database.write():
            id_ = self.database.insert(
                "messages",
                conversation=conversation,
                turn=turn or 0,
                time=when,
                source_id=source_id,
                **columns_of(step),
            )
            if turn is None:
                self.database.run("UPDATE messages SET turn = id WHERE id = ?", id_)
            self.database.run(
                "UPDATE conversations SET updated = ?1 WHERE id = ?2 AND updated < ?1", when, conversation
            )
        return id_

    def rewrite(self, step: Step) -> None:
        columns = columns_of(step)
        self.database.run(
            "UPDATE messages SET content = ?, text = ?, record = ? WHERE id = ?",
            columns["content"],
            columns["text"],
            columns["record"],
            step.id,
        )

    def remove_from_scope(self, conversation: str, sources: Collection[Source]) -> None:
        """The removal is recorded on the last question, from which the next one takes its scope."""
        with self.database.write():
            for turn in self.turns(conversation, last=1):
                if question := turn.question:
                    self.rewrite(replace(question, unscoped=question.unscoped.union(sources)))

    def set_outcome(
        self, turn: int, state: TurnState, *, problem: str = "", remedy: Remedy | None = None, partial: str = ""
    ) -> None:
        """Does nothing if the turn has been deleted."""
        self.database.run(
            """INSERT INTO outcomes (turn, state, problem, remedy, partial)
            SELECT id, ?2, ?3, ?4, ?5 FROM messages WHERE id = ?1
            ON CONFLICT (turn) DO UPDATE SET state = ?2, problem = ?3, remedy = ?4, partial = ?5""",
            turn,
            state,
            well_formed(problem),
            remedy,
            well_formed(partial),
        )

    def set_partial_sources(self, turn: int, sources: frozenset[Source]) -> None:
        """This is called before each request, since the reply may break off at any moment."""
        self.database.run("UPDATE outcomes SET partial_sources = ? WHERE turn = ?", write_sources(sources), turn)

    def set_replaced(self, conversation: str, turn: int) -> None:
        """The turn stays stored and shown, but is no longer sent or recalled."""
        with self.database.write():
            self.database.insert("outcomes", "IGNORE", turn=turn, state=TurnState.DONE)
            self.database.run("DELETE FROM summaries WHERE conversation = ? AND through >= ?", conversation, turn)
            self.database.run("UPDATE outcomes SET replaced = 1 WHERE turn = ?", turn)
            self.database.run("UPDATE messages SET hidden = 1 WHERE conversation = ? AND turn = ?", conversation, turn)
            withdraw_jobs(self.database, EXTRACT, [turn])

    def turns(self, conversation: str, *, after: int = 0, before: int = AFTER_ALL, last: int = NO_LIMIT) -> list[Turn]:
        """Returns the turns oldest first. `last` keeps only that many from the end."""
        first = self.database.value(
            """SELECT min(turn) FROM (SELECT DISTINCT turn FROM messages
            WHERE conversation = ? AND turn > ? AND turn < ? ORDER BY turn DESC LIMIT ?)""",
            conversation,
            after,
            before,
            last,
        )
        rows = self.database.rows(
            """SELECT m.*, state, problem, remedy, partial, partial_sources, replaced
            FROM messages m LEFT JOIN outcomes USING (turn)
            WHERE conversation = ? AND turn >= ? AND turn < ? ORDER BY turn, id""",
            conversation,
            first,
            before,
        )
        # Parsing inside the connection makes damaged JSON trigger a check of the database.
        with self.database.connection():
            return [_turn_from(list(group)) for _, group in groupby(rows, lambda row: row["turn"])]

    def turn(self, conversation: str, id_: int) -> Turn:
        if turns := self.turns(conversation, after=id_ - 1, before=id_ + 1):
            return turns[0]
        raise NotesError("That conversation has been deleted.")

    def turn_after(self, conversation: str, step: int, skipping: int) -> int | None:
        """Returns the id of the first turn after a step, or of a later one if `skipping` is above 0."""
        sql = "SELECT DISTINCT turn FROM messages WHERE conversation = ? AND turn > ? ORDER BY turn LIMIT 1 OFFSET ?"
        turn: int | None = self.database.value(sql, conversation, step, skipping)
        return turn

    def typed_questions(self, conversation: str) -> list[str]:
        """The user's own messages that are in use. An imported one may hold a pasted document, or another's words."""
        sql = """SELECT text FROM messages
            WHERE conversation = ? AND kind = 'question' AND NOT hidden AND source_id IS NULL"""
        return self.database.column(sql, conversation)

    def hidden_steps(self, conversation: str) -> set[int]:
        return set(self.database.column("SELECT id FROM messages WHERE conversation = ? AND hidden", conversation))

    def files(self, conversation: str) -> Files:
        return Files(self.database, conversation)

    def attachments(self, conversation: str, *, only_in_use: bool = False) -> list[Attachment]:
        """Returns the attachments oldest first. Those of a replaced, forgotten or refused question are not in use."""
        with self.database.connection():
            stored = self.database.column(
                """SELECT json_extract(record, '$.attachments') FROM messages LEFT JOIN outcomes USING (turn)
                WHERE conversation = ? AND kind = 'question' AND NOT (? AND (hidden OR remedy IS ?)) ORDER BY id""",
                conversation,
                only_in_use,
                Remedy.REWORD,
            )
            return [attachment for each in stored if each for attachment in read_attachments(each)]

    def summaries(self, conversation: str) -> list[Summary]:
        rows = self.database.rows("SELECT * FROM summaries WHERE conversation = ? ORDER BY id", conversation)
        return [Summary(row["through"], row["text"], read_sources(row["sources"])) for row in rows]

    def add_summary(self, conversation: str, summary: Summary) -> None:
        self.database.insert(
            "summaries",
            conversation=conversation,
            through=summary.through,
            text=well_formed(summary.text),
            sources=write_sources(summary.sources),
        )

    def draft(self, conversation: str) -> str:
        sql = "SELECT text FROM drafts WHERE profile = ? AND conversation = ?"
        return str(self.database.value(sql, self.profile, conversation) or "")

    def save_draft(self, conversation: str, text: str) -> None:
        if text != self.draft(conversation):
            self.database.insert(
                "drafts", "REPLACE", profile=self.profile, conversation=conversation, text=well_formed(text)
            )


def _turn_from(rows: list[sqlite3.Row]) -> Turn:
    first = rows[0]
    return Turn(
        id=first["turn"],
        conversation=first["conversation"],
        steps=tuple(map(step_from, rows)),
        # An imported turn has no outcome.
        state=TurnState(first["state"] or TurnState.DONE),
        problem=first["problem"] or "",
        remedy=Remedy(first["remedy"]) if first["remedy"] else None,
        partial=first["partial"] or "",
        partial_sources=read_sources(first["partial_sources"] or "[]"),
        replaced=bool(first["replaced"]),
    )
