"""One profile's conversations. Every message is committed as it happens."""

import hashlib
import json
import os
import time
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from notes_app.conversations.turns import Block, Conversation, Kind, Message, Summary, Turn
from notes_app.core.errors import NotesError
from notes_app.core.text import well_formed
from notes_app.storage.database import IN_LIST, Database, as_list

TITLE_CHARS = 60
PRIVATE_PREFIX = "private-"
# Who gave a conversation its title. Until someone has, it is the start of the question.
AUTOMATIC, CHOSEN = 1, 2


def short_title(text: str) -> str:
    line = " ".join(well_formed(text[:1000]).split()) or "Untitled"
    return line if len(line) <= TITLE_CHARS else line[:TITLE_CHARS].rsplit(" ", 1)[0] + "…"


def new_conversation_id(private: bool = False) -> str:
    return PRIVATE_PREFIX * private + os.urandom(6).hex()


class Conversations:
    def __init__(self, database: Database, profile: str) -> None:
        self.database, self.profile = database, profile

    def create(self, id_: str, title: str, when: float | None = None, **columns: Any) -> None:
        when = when or time.time()
        values = {"profile": self.profile, "title": title, "created": when, "updated": when}
        self.database.insert("conversations", id=id_, **values, **columns)

    def _select(self, condition: str, *parameters: Any) -> list[Conversation]:
        sql = f"SELECT id, title, updated, origin IS NOT NULL FROM conversations WHERE profile = ? {condition}"
        rows = self.database.rows(sql, self.profile, *parameters)
        return [Conversation(row[0], row[1], row[2], bool(row[3]), row[0].startswith(PRIVATE_PREFIX)) for row in rows]

    def find(self, id_: str) -> Conversation | None:
        return next(iter(self._select("AND id = ?", well_formed(id_))), None)

    def get(self, id_: str) -> Conversation:
        if found := self.find(id_):
            return found
        raise NotesError(f"There is no conversation {id_}.")

    def recent(self, limit: int = -1, containing: str = "") -> list[Conversation]:
        condition = """AND (instr(folded(title), folded(?2)) OR EXISTS (
            SELECT 1 FROM messages WHERE conversation = conversations.id AND instr(folded(text), folded(?2))))"""
        return self._select(f"{condition if containing else ''} ORDER BY updated DESC LIMIT ?3", containing, limit)

    def rename(self, id_: str, title: str, *, automatic: bool = False) -> None:
        """An automatic title never replaces one that the user chose."""
        self.database.run(
            "UPDATE conversations SET title = ?, titled = ? WHERE id = ? AND profile = ? AND NOT (titled AND ?)",
            " ".join(well_formed(title).split())[:200] or "Untitled",
            AUTOMATIC if automatic else CHOSEN,
            id_,
            self.profile,
            automatic,
        )

    def append(
        self,
        conversation: str,
        turn: int | None,
        kind: Kind,
        content: list[Block],
        text: str,
        record: dict[str, Any] | None = None,
        sources: Iterable[str] = (),
        when: float | None = None,
        **columns: Any,
    ) -> int:
        """With no turn, the message opens one."""
        when = when or time.time()
        with self.database.write():
            id_ = self.database.insert(
                "messages",
                conversation=conversation,
                turn=turn or 0,
                role="user" if kind in ("question", "tool_results") else "assistant",
                kind=kind,
                content=json.dumps(content),
                text=well_formed(text),
                record=json.dumps(record or {}),
                sources=as_list(sorted(sources)),
                time=when,
                **columns,
            )
            if turn is None:
                self.database.run("UPDATE messages SET turn = id WHERE id = ?", id_)
            self.database.run(
                "UPDATE conversations SET updated = ?1 WHERE id = ?2 AND updated < ?1", when, conversation
            )
        return id_

    def rewrite(self, message: Message) -> None:
        self.database.run(
            "UPDATE messages SET content = ?, text = ?, record = ? WHERE id = ?",
            json.dumps(message.content),
            message.text,
            json.dumps(message.record),
            message.id,
        )

    def set_outcome(self, turn: int, state: str, problem: str = "", partial: str = "") -> None:
        self.database.run(
            """INSERT INTO outcomes (turn, state, problem, partial) SELECT id, ?2, ?3, ?4 FROM messages WHERE id = ?1
            ON CONFLICT (turn) DO UPDATE SET state = ?2, problem = ?3, partial = ?4""",
            turn,
            state,
            well_formed(problem),
            well_formed(partial),
        )

    def set_replaced(self, conversation: str, turn: int) -> None:
        """The turn stays stored and shown, but is no longer sent or recalled."""
        with self.database.write():
            self.database.run("INSERT OR IGNORE INTO outcomes (turn, state) VALUES (?, 'done')", turn)
            self.database.run("UPDATE outcomes SET replaced = 1 WHERE turn = ?", turn)
            self.database.run("UPDATE messages SET hidden = 1 WHERE conversation = ? AND turn = ?", conversation, turn)
            self.database.run(
                "DELETE FROM jobs WHERE conversation = ? AND turn = ? AND kind = 'extract'", conversation, turn
            )

    def turns(self, conversation: str, *, after: int = 0, before: int = 2**62, last: int = -1) -> list[Turn]:
        """Oldest first. `last` keeps only that many from the end."""
        first = self.database.value(
            """SELECT min(turn) FROM (SELECT DISTINCT turn FROM messages
            WHERE conversation = ? AND turn > ? AND turn < ? ORDER BY turn DESC LIMIT ?)""",
            conversation,
            after,
            before,
            last,
        )
        rows = self.database.rows(
            """SELECT m.*, state, problem, partial, replaced FROM messages m LEFT JOIN outcomes USING (turn)
            WHERE conversation = ? AND turn >= ? AND turn < ? ORDER BY turn, id""",
            conversation,
            first,
            before,
        )
        turns = []
        for id_, group in groupby(rows, lambda row: row["turn"]):
            members = list(group)
            head = members[0]
            outcome = (head["state"] or "done", head["problem"] or "", head["partial"] or "", bool(head["replaced"]))
            turns.append(Turn(id_, tuple(map(Message.from_row, members)), *outcome))
        return turns

    def turn(self, conversation: str, id_: int) -> Turn:
        if found := self.turns(conversation, after=id_ - 1, before=id_ + 1):
            return found[0]
        raise NotesError("That conversation has been deleted.")

    def summaries(self, conversation: str) -> list[Summary]:
        rows = self.database.rows("SELECT * FROM summaries WHERE conversation = ? ORDER BY id", conversation)
        return [Summary(row["through"], row["text"], tuple(json.loads(row["sources"]))) for row in rows]

    def add_summary(self, conversation: str, summary: Summary) -> None:
        values = {"through": summary.through, "text": well_formed(summary.text), "sources": as_list(summary.sources)}
        self.database.insert("summaries", conversation=conversation, **values)

    def save_request(self, conversation: str, turn: int, request: dict[str, Any]) -> None:
        """Each part is stored once, however many requests repeat it."""
        envelope = {name: value for name, value in request.items() if name != "messages"}
        parts = [json.dumps(part) for part in (envelope, *request["messages"])]
        digests = [hashlib.blake2b(part.encode(), digest_size=8).hexdigest() for part in parts]
        with self.database.write() as connection:
            rows = ((conversation, digest, part) for digest, part in zip(digests, parts, strict=True))
            connection.executemany("INSERT OR IGNORE INTO request_parts VALUES (?, ?, ?)", rows)
            self.database.insert("requests", "REPLACE", turn=turn, envelope=as_list(digests))

    def request(self, conversation: str, turn: int) -> dict[str, Any] | None:
        """The last request of a turn, exactly as it was sent."""
        digests = self.database.value("SELECT envelope FROM requests WHERE turn = ?", turn)
        if digests is None:
            return None
        sql = f"SELECT digest, part FROM request_parts WHERE conversation = ? AND digest {IN_LIST}"
        parts = {row[0]: json.loads(row[1]) for row in self.database.rows(sql, conversation, digests)}
        envelope, *messages = (parts[digest] for digest in json.loads(digests))
        return {**envelope, "messages": messages}

    def draft(self, conversation: str) -> str:
        sql = "SELECT text FROM drafts WHERE profile = ? AND conversation = ?"
        return str(self.database.value(sql, self.profile, conversation) or "")

    def save_draft(self, conversation: str, text: str) -> None:
        if text != self.draft(conversation):
            values = {"profile": self.profile, "conversation": conversation, "text": well_formed(text)}
            self.database.insert("drafts", "REPLACE", **values)
