"""Brings one stored conversation up to what an export says, without a second copy of any message."""

import time
from collections import defaultdict
from dataclasses import dataclass

from notes_app.conversations.blocks import STAND_IN
from notes_app.conversations.scrubbing import mark_forgotten
from notes_app.conversations.store import Conversations, TitledBy
from notes_app.conversations.turns import new_conversation_id
from notes_app.importers.chats import Chat, Said
from notes_app.importers.mending import Mender, Stored, step_for, title_for
from notes_app.importers.ordering import START, put_in_order
from notes_app.importers.references import References
from notes_app.storage.database import IN_LIST, as_list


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

    def _stored_versions(self, conversation: str, messages: list[Said]) -> dict[str, list[Stored]]:
        """For each id in the export, the steps that are stored under it."""
        sql = f"""SELECT source_id, id, role, text, hidden, forgotten FROM messages
            WHERE conversation = ? AND source_id {IN_LIST}"""
        stored: dict[str, list[Stored]] = defaultdict(list)
        for source_id, *columns in self._database.rows(sql, conversation, as_list(m.source_id for m in messages)):
            stored[source_id].append(Stored(*columns))
        return stored

    def _add(self, conversation: str, said: Said, when: float, *, may_be_late: bool) -> Stored:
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
        return Stored(id_, said.role, said.text)

    def _turn_to_join(self, conversation: str, said: Said) -> int | None:
        """None if the conversation is empty, or the reply comes after the user has carried it on here."""
        sql = "SELECT turn, source_id FROM messages WHERE conversation = ? ORDER BY turn DESC LIMIT 1"
        last = self._database.row(sql, conversation)
        last_imported_turn: int | None = last["turn"] if last and last["source_id"] else None
        if last_imported_turn is None and not said.is_newly_read:
            return None
        of_previous: int | None = self._database.value("SELECT turn FROM messages WHERE id = ?", self._previous)
        return of_previous or last_imported_turn


def _version_of(said: Said, versions: list[Stored]) -> Stored | None:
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


def _needs_mending(version: Stored, said: Said) -> bool:
    """Not if the export is older than what is stored, and so holds less of the message."""
    if version.text == said.text:
        return version.role != said.role and said.first_reading is not None
    return any(reading.startswith(version.text) for reading in (said.text, said.first_reading or ""))
