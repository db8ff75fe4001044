"""Brings one stored conversation up to what an export says, without a second copy of any message."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from notes_app.conversations.blocks import STAND_IN
from notes_app.conversations.scrubbing import mark_forgotten
from notes_app.conversations.serialization import columns_of
from notes_app.conversations.steps import Question, Reply
from notes_app.conversations.store import MAX_TITLE_CHARS, UNTITLED, Conversations, TitledBy, short_title
from notes_app.conversations.turns import new_conversation_id
from notes_app.importers.chats import Chat, Said
from notes_app.storage.database import IN_LIST, Database, as_list

# MERGED references: What rests on the id of a stored message. To all of it, a message that loses its id counts as deleted.


class References:
    def __init__(self, database: Database) -> None:
        self._database = database

    def was_any_sent(self, messages: Collection[int]) -> bool:
        """Whether one of them has been recalled for a question, or seen by a reply."""
        keys = [str(message) for message in messages]
        sql = f"SELECT 1 FROM drawn_on WHERE kind = 'turn' AND folder = '' AND key {IN_LIST} LIMIT 1"
        return bool(self._database.value(sql, as_list(keys))) or not self._ids_of_hits.isdisjoint(keys)

    def gave_a_memory(self, message: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM memory_history WHERE message = ? LIMIT 1", message))

    def pass_memories_on(self, old: int, new: int) -> None:
        self._database.run(
            """UPDATE memories SET message = ?2 WHERE message = ?1
            AND (profile, id) IN (SELECT profile, memory FROM memory_history WHERE message = ?1)""",
            old,
            new,
        )
        self._database.run("UPDATE memory_history SET message = ? WHERE message = ?", new, old)

    @cached_property
    def _ids_of_hits(self) -> set[str]:
        """A question that got no reply holds its hits, though nothing drew on them. No index covers those."""
        sql = "SELECT node.atom FROM messages, json_tree(record) node WHERE record != '{}' AND node.key = 'id'"
        return set(map(str, self._database.column(sql)))


# MERGED mending: Corrects what an earlier import stored. A message keeps its id, and stays forgotten if it was.


@dataclass(frozen=True)
class StoredMessage:
    id: int
    role: str
    text: str
    hidden: bool = False
    forgotten: bool = False


def step_for(said: Said, when: float = 0) -> Question | Reply:
    kind = Question if said.role == "user" else Reply
    return kind(content=[], text=said.text, time=when, name=said.name)


def title_for(stated: str, first_text: str) -> str:
    return stated.strip()[:MAX_TITLE_CHARS] or short_title(first_text)


class Mender:
    """For one stored conversation."""

    def __init__(self, conversations: Conversations, references: References, conversation: str) -> None:
        self._conversations = conversations
        self._database = conversations.database
        self._references = references
        self._conversation = conversation

    def mend(self, stored: StoredMessage, said: Said) -> StoredMessage | None:
        """The message as it is afterwards, or None if it was taken out."""
        if said.text:
            return self._rewrite(stored, said)
        if stored.hidden or self._references.gave_a_memory(stored.id) or self._references.was_any_sent([stored.id]):
            return self._rewrite(stored, replace(said, role="assistant", text=STAND_IN))
        self._take_out(stored.id)
        return None

    def mend_conversation(self, stated_title: str, misread: list[str]) -> None:
        """Replaces a title made from one of the misread texts, and removes a conversation that held nothing else."""
        row = self._database.row("SELECT title, titled FROM conversations WHERE id = ?", self._conversation)
        if row is None or row["titled"] == TitledBy.USER:
            return
        sql = "SELECT text, forgotten FROM messages WHERE conversation = ? AND text != ? ORDER BY turn, id LIMIT 1"
        first = self._database.row(sql, self._conversation, STAND_IN)
        if not self._database.value("SELECT 1 FROM messages WHERE conversation = ? LIMIT 1", self._conversation):
            self._conversations.remove(self._conversation)
        elif row["title"] in map(short_title, misread):
            title = UNTITLED if first is None or first["forgotten"] else title_for(stated_title, first["text"])
            self._database.run("UPDATE conversations SET title = ? WHERE id = ?", title, self._conversation)

    def _rewrite(self, stored: StoredMessage, said: Said) -> StoredMessage:
        columns = columns_of(step_for(said))
        self._database.run(
            "UPDATE messages SET role = ?, kind = ?, name = ?, content = ?, text = ? WHERE id = ?",
            *(columns[name] for name in ("role", "kind", "name", "content", "text")),
            stored.id,
        )
        return replace(stored, role=said.role, text=said.text)

    def _take_out(self, message: int) -> None:
        """If it opened a turn, the replies join the turn before, as in a first import, or else open their own."""
        self._database.run("DELETE FROM messages WHERE id = ?", message)
        sql = "SELECT min(id) FROM messages WHERE conversation = ? AND turn = ?"
        first_reply = self._database.value(sql, self._conversation, message)
        if first_reply is None:
            return
        before = self._database.row(
            """SELECT turn, source_id, hidden FROM messages WHERE conversation = ? AND turn < ?
            ORDER BY turn DESC, id DESC LIMIT 1""",
            self._conversation,
            message,
        )
        turn = before["turn"] if before and before["source_id"] and not before["hidden"] else first_reply
        sql = "UPDATE messages SET turn = ? WHERE conversation = ? AND turn = ?"
        self._database.run(sql, turn, self._conversation, message)


# MERGED ordering: Puts messages that an earlier import passed over in their places.
#
# Steps are in the order of their ids, so the steps after such a message are stored again under new ids.

# Stands for the message before the first. No message has this id.
START = 0


def put_in_order(database: Database, references: References, conversation: str, latecomers: dict[int, int]) -> None:
    """`latecomers` has the message that each should follow. If ids must stay as they are, so does the order."""
    sql = "SELECT id, turn, role, source_id FROM messages WHERE conversation = ? ORDER BY turn, id"
    rows = database.rows(sql, conversation)
    wanted = _wanted_order(rows, latecomers)
    start = next((place for place, row in enumerate(wanted) if row["id"] != rows[place]["id"]), None)
    if start is None:
        return
    moving = wanted[start:]
    was_carried_on = any(row["source_id"] is None for row in moving)
    # A job that is running holds the ids that it read.
    has_a_job = database.value("SELECT 1 FROM jobs WHERE conversation = ? LIMIT 1", conversation)
    if was_carried_on or has_a_job or references.was_any_sent([row["id"] for row in moving]):
        return
    turn = wanted[start - 1]["turn"] if start else None
    follows_late_question = False
    for row in moving:
        is_question = row["role"] == "user"
        opens_turn = is_question or (row["id"] == row["turn"] and not follows_late_question)
        follows_late_question = is_question and row["id"] in latecomers
        turn = _store_again(database, references, row["id"], None if opens_turn else turn)


def _wanted_order(rows: list[sqlite3.Row], latecomers: dict[int, int]) -> list[sqlite3.Row]:
    stored = {START, *(row["id"] for row in rows)}
    settled = []
    followers = defaultdict(list)
    for row in rows:
        previous = latecomers.get(row["id"])
        if previous in stored:
            followers[previous].append(row)
        else:
            settled.append(row)
    wanted = []
    waiting = list(reversed(followers[START] + settled))
    while waiting:
        row = waiting.pop()
        wanted.append(row)
        waiting += reversed(followers[row["id"]])
    return wanted


def _store_again(database: Database, references: References, message: int, turn: int | None) -> int:
    """With no turn, it opens one. Returns the turn that it is in."""
    row = database.row("SELECT * FROM messages WHERE id = ?", message)
    assert row
    columns = dict(row) | {"id": None, "turn": turn or 0}
    new = database.insert("messages", **columns)
    if turn is None:
        database.run("UPDATE messages SET turn = id WHERE id = ?", new)
    references.pass_memories_on(message, new)
    database.run("DELETE FROM messages WHERE id = ?", message)
    return turn or new


# MERGED merging: Brings one stored conversation up to what an export says, without a second copy of any message.


@dataclass(frozen=True)
class Merged:
    is_new: bool = False
    added: int = 0
    mended: int = 0


class Merger:
    """It is given the conversation's parts in order, and then finishes."""

    def __init__(self, conversations: Conversations, references: References, origin: str) -> None:
        self.origin = origin
        self._conversations = conversations
        self._database = conversations.database
        self._references = references
        # The id of the message that came last in the export.
        self._previous = START
        self._follows_forgotten = False
        self._stated_title = ""
        # For each message that an earlier import passed over, the one that it should follow.
        self._latecomers: dict[int, int] = {}

    def merge(self, chat: Chat) -> Merged:
        self._stated_title = chat.title
        kept = [said for said in chat.messages if said.text]
        started = chat.created or next((said.time for said in kept), None) or time.time()
        conversation = self._conversation()
        is_new = conversation is None
        if conversation is None:
            if not kept:
                return Merged()
            conversation = new_conversation_id()
            title = title_for(chat.title, kept[0].text)
            self._conversations.create(
                conversation, title, started, origin=chat.origin, project=chat.project, titled=TitledBy.APP
            )
        mender = Mender(self._conversations, self._references, conversation)
        stored = self._stored_versions(conversation, chat.messages)
        misread = []
        added = 0
        when = started
        for said in chat.messages:
            when = said.time or when
            versions = stored[said.source_id]
            version = _version_of(said, versions)
            if version is None and said.text:
                version = self._add(conversation, said, when, may_be_late=not is_new)
                versions.append(version)
                added += 1
            elif version and _needs_mending(version, said):
                misread.append(version.text)
                versions.remove(version)
                version = mender.mend(version, said)
                if version:
                    versions.append(version)
            if version:
                self._previous = version.id
                self._follows_forgotten = self._follows_forgotten or version.forgotten
        if misread:
            mender.mend_conversation(chat.title, misread)
        if added:
            self._database.run("UPDATE conversations SET distilled = 0 WHERE id = ? AND distilled", conversation)
        return Merged(is_new, added, len(misread))

    def finish(self) -> None:
        if not self._latecomers:
            return
        with self._database.write():
            conversation = self._conversation()
            if conversation is None:
                return
            sql = "SELECT text FROM messages WHERE conversation = ? ORDER BY turn, id LIMIT 1"
            opening = self._database.value(sql, conversation)
            put_in_order(self._database, self._references, conversation, self._latecomers)
            # Forgetting takes a title to be made from the first message, which may now be another.
            if self._database.value(sql, conversation) != opening:
                mender = Mender(self._conversations, self._references, conversation)
                mender.mend_conversation(self._stated_title, [opening])

    def _conversation(self) -> str | None:
        sql = "SELECT id FROM conversations WHERE profile = ? AND origin = ?"
        found: str | None = self._database.value(sql, self._conversations.profile, self.origin)
        return found

    def _stored_versions(self, conversation: str, messages: list[Said]) -> dict[str, list[StoredMessage]]:
        """For each id in the export, the steps that are stored under it."""
        sql = f"""SELECT source_id, id, role, text, hidden, forgotten FROM messages
            WHERE conversation = ? AND source_id {IN_LIST}"""
        stored: dict[str, list[StoredMessage]] = defaultdict(list)
        for source_id, *columns in self._database.rows(sql, conversation, as_list(m.source_id for m in messages)):
            stored[source_id].append(StoredMessage(*columns))
        return stored

    def _add(self, conversation: str, said: Said, when: float, *, may_be_late: bool) -> StoredMessage:
        turn = None if said.opens_turn else self._turn_to_join(conversation, said)
        id_ = self._conversations.append(conversation, turn, step_for(said, when), said.source_id)
        if said.role != "user" and self._follows_forgotten:
            # Forgetting would have reached it, had it been stored then: it saw all that came before it.
            mark_forgotten(self._database, [id_])
        elif said.is_newly_read and self._database.value("SELECT hidden FROM messages WHERE id = ?", turn):
            # Its turn has been asked anew.
            self._database.run("UPDATE messages SET hidden = 1 WHERE id = ?", id_)
        if may_be_late and said.is_newly_read:
            self._latecomers[id_] = self._previous
        return StoredMessage(id_, said.role, said.text)

    def _turn_to_join(self, conversation: str, said: Said) -> int | None:
        """None if the conversation is empty, or the reply comes after the user has carried it on here."""
        sql = "SELECT turn, source_id FROM messages WHERE conversation = ? ORDER BY turn DESC LIMIT 1"
        last = self._database.row(sql, conversation)
        last_imported_turn: int | None = last["turn"] if last and last["source_id"] else None
        if last_imported_turn is None and not said.is_newly_read:
            return None
        of_previous: int | None = self._database.value("SELECT turn FROM messages WHERE id = ?", self._previous)
        return of_previous or last_imported_turn


def _version_of(said: Said, versions: list[StoredMessage]) -> StoredMessage | None:
    """The stored step that is this message: in either reading, and as far as it had been written at the time."""
    readings = [text for text in (said.text, said.first_reading) if text]
    for reading in readings:
        for version in versions:
            if version.text == reading:
                return version
    for version in versions:
        if any(version.text.startswith(reading) or reading.startswith(version.text) for reading in readings):
            return version
        if not said.text and version.text == STAND_IN:
            return version
    return None


def _needs_mending(version: StoredMessage, said: Said) -> bool:
    """Not if the export is older than what is stored, and so holds less of the message."""
    if version.text == said.text:
        return version.role != said.role and said.first_reading is not None
    return any(reading.startswith(version.text) for reading in (said.text, said.first_reading or ""))
