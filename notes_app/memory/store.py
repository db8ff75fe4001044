"""One profile's memories, each with the history of its changes."""

import json
import os
import sqlite3
import time
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

from notes_app.core.errors import NotesError
from notes_app.core.text import well_formed
from notes_app.core.words import content_words
from notes_app.memory.memory import EXTRACTION, MERGING, USER, Description, Memory, MemoryStatus, checked, fingerprint
from notes_app.memory.tombstones import Tombstones
from notes_app.storage.database import IN_LIST, NO_LIMIT, Database, as_list


class Action(StrEnum):
    """What happened to a memory. These values are stored."""

    ADDED = "added"
    SUGGESTED = "suggested"
    # In place of a text, this row has the id of the memory that accepting would supersede.
    SUGGESTED_INSTEAD = "suggested in place of"
    ACCEPTED = "accepted"
    SAID_AGAIN = "said again"
    EDITED = "edited"
    PINNED = "pinned"
    UNPINNED = "unpinned"
    ARCHIVED = "archived"
    SUPERSEDED = "superseded"
    RESTORED = "restored"
    ADDED_ELSEWHERE = "added on another machine"
    CHANGED_ELSEWHERE = "changed on another machine"


@dataclass(frozen=True)
class Change:
    time: float
    action: Action
    # The memory's text after the change.
    text: str


@dataclass(frozen=True)
class Suggestion:
    """A memory that waits for the user to accept or reject it."""

    memory: Memory
    replaces: Memory | None


class Memories:
    def __init__(self, database: Database, profile: str) -> None:
        self.database = database
        self.profile = profile
        self.tombstones = Tombstones(database, profile)

    def _select(self, condition: str, *parameters: Any) -> list[Memory]:
        rows = self.database.rows(f"SELECT * FROM memories WHERE profile = ? {condition}", self.profile, *parameters)
        return [_memory_from(row) for row in rows]

    def find(self, id_: str) -> Memory | None:
        return next(iter(self._select("AND id = ?", well_formed(id_))), None)

    def get(self, id_: str) -> Memory:
        if found := self.find(id_):
            return found
        raise NotesError(f"There is no memory {id_}.")

    def recent(self, limit: int = NO_LIMIT, *, everything: bool = False) -> list[Memory]:
        """With `everything`, waiting, superseded and archived memories are included."""
        return self._select("AND (status = 'active' OR ?) ORDER BY created DESC, rowid DESC LIMIT ?", everything, limit)

    def stopped(self) -> set[str]:
        """The ids of the memories that the user has stopped using."""
        sql = "SELECT id FROM memories WHERE profile = ? AND status = 'archived'"
        return set(self.database.column(sql, self.profile))

    def gave_a_stopped_one(self, message: int) -> bool:
        sql = """SELECT 1 FROM memory_history h JOIN memories k ON k.profile = h.profile AND k.id = h.memory
            WHERE h.message = ? AND status = 'archived'"""
        return bool(self.database.value(sql, message))

    def undescribed(self, limit: int) -> list[Memory]:
        return self._select("AND status = 'active' AND description IS NULL ORDER BY created DESC LIMIT ?", limit)

    def unreviewed(self, limit: int) -> list[Memory]:
        return self._select("AND status = 'active' AND NOT is_reviewed ORDER BY created, rowid LIMIT ?", limit)

    def count(self) -> int:
        sql = "SELECT count(*) FROM memories WHERE profile = ? AND status = 'active'"
        return int(self.database.value(sql, self.profile))

    def was_reworded(self, memory: Memory) -> bool:
        return any(change.text != memory.text for change in self.history(memory.id)[:1])

    def originals_of(self, memory: Memory) -> list[Memory]:
        """The memories that were merged into this one, oldest first."""
        return self._select("AND superseded_by = ? ORDER BY created", memory.id) if memory.author == MERGING else []

    def names_meant_by(self, text: str) -> list[str]:
        """The names of the people and things that the text calls otherwise, as "my boss" does the manager."""
        sql = """SELECT DISTINCT value FROM memories, json_each(description, '$.concerns')
            WHERE profile = ? AND status = 'active'"""
        said = content_words(text)
        concerns = map(json.loads, self.database.column(sql, self.profile))
        return [name for name, *others in concerns if any(set() < content_words(other) <= said for other in others)]

    def by_ids(self, ids: list[str]) -> list[Memory]:
        return self._select(f"AND id {IN_LIST}", as_list(ids))

    def from_conversation(self, conversation: str) -> list[Memory]:
        return self._select("AND conversation = ? ORDER BY created", conversation)

    def history(self, id_: str) -> list[Change]:
        sql = "SELECT time, action, text FROM memory_history WHERE profile = ? AND memory = ? ORDER BY rowid"
        rows = self.database.rows(sql, self.profile, id_)
        return [Change(row["time"], Action(row["action"]), row["text"]) for row in rows]

    def was_forgotten(self, text: str) -> bool:
        return self.tombstones.has_wording(fingerprint(well_formed(text)))

    def add(
        self, text: str, author: str = USER, *, when: float | None = None, topic: str = "", **details: Any
    ) -> Memory:
        """If a memory holds the same words already, that memory is returned.

        A topic is kept as a tag and as the project, so that either filter finds it.
        """
        memory = self._new(text, author, when, {"project": topic, "tags": (topic,)} | details)
        with self.database.write():
            if same := self._with_words(memory.text, "active"):
                self.confirm(same, memory.message)
                return same
            self.store(memory, Action.ADDED, memory.message)
        return memory

    def _new(self, text: str, author: str, when: float | None, details: dict[str, Any]) -> Memory:
        when = when or time.time()
        return checked(Memory(os.urandom(5).hex(), self.profile, text, author, created=when, updated=when, **details))

    def _with_words(self, text: str, status: MemoryStatus) -> Memory | None:
        return next(iter(self._select("AND fingerprint = ? AND status = ?", fingerprint(text), status)), None)

    def suggest(self, text: str, replaces: Memory | None, *, when: float | None = None, **details: Any) -> Memory:
        """Stores a waiting memory, in place of an earlier suggestion of the same words.

        If accepting it would change nothing, the memory that holds those words already is returned.
        """
        memory = self._new(text, EXTRACTION, when, details | {"status": "waiting"})
        with self.database.write():
            same = self._with_words(memory.text, "active")
            if same and replaces in (None, same):
                return same
            if earlier := self._with_words(memory.text, "waiting"):
                self.reject(earlier.id)
            self.store(memory, Action.SUGGESTED, memory.message)
            if replaces:
                self._log(replace(memory, text=replaces.id), Action.SUGGESTED_INSTEAD, None)
        return memory

    def suggestions(self) -> list[Suggestion]:
        return [self._suggestion(memory) for memory in self._select("AND status = 'waiting' ORDER BY created, rowid")]

    def _suggestion(self, memory: Memory) -> Suggestion:
        if memory.status != "waiting":
            raise NotesError("That memory is not waiting for a decision.")
        ids = [change.text for change in self.history(memory.id) if change.action is Action.SUGGESTED_INSTEAD]
        return Suggestion(memory, next((old for old in self.by_ids(ids) if old.status == "active"), None))

    def accept(self, id_: str) -> Memory:
        with self.database.write():
            suggestion = self._suggestion(self.get(id_))
            if memory := self._with_words(suggestion.memory.text, "active"):
                self.reject(id_)
            else:
                memory = self._change(id_, Action.ACCEPTED, {"status": "active"})
            if suggestion.replaces:
                self.supersede(suggestion.replaces.id, memory.id)
        return memory

    def reject(self, id_: str) -> None:
        """A suggestion was never recalled or shared, so rejecting it leaves no tombstone and withholds nothing."""
        with self.database.write():
            self._suggestion(self.get(id_))
            self.database.run("DELETE FROM memories WHERE profile = ? AND id = ?", self.profile, id_)

    def confirm(self, memory: Memory, message: int | None) -> None:
        """Notes another message that says the same, so that superseding and forgetting reach it too."""
        known = "SELECT 1 FROM memory_history WHERE memory = ? AND message IS ?"
        if not self.database.value(known, memory.id, message):
            self._log(memory, Action.SAID_AGAIN, message)

    def edit(self, id_: str, **changes: Any) -> Memory:
        return self._change(id_, Action.EDITED, changes)

    def pin(self, id_: str, pinned: bool = True) -> Memory:
        return self._change(id_, Action.PINNED if pinned else Action.UNPINNED, {"pinned": pinned})

    def archive(self, id_: str) -> Memory:
        return self._change(id_, Action.ARCHIVED, {"status": "archived"})

    def supersede(self, old: str, new: str) -> Memory:
        changes = {"status": "superseded", "superseded_by": new} if old != new else {}
        return self._change(old, Action.SUPERSEDED, changes)

    def restore(self, id_: str) -> Memory:
        """Makes an archived or superseded memory current again. What replaced it stays."""
        return self._change(id_, Action.RESTORED, {"status": "active", "superseded_by": None})

    def merge(self, originals: list[Memory], text: str) -> Memory:
        """The originals stay, as superseded. Earlier merges among them hand theirs on, so that merges never nest."""
        newest = max(originals, key=lambda memory: memory.created)
        details = {
            "kind": "preference" if any(each.kind == "preference" for each in originals) else newest.kind,
            "tags": tuple(tag for each in originals for tag in each.tags),
            "project": newest.project,
            "importance": max(each.importance for each in originals),
            "pinned": any(each.pinned for each in originals),
            "is_reviewed": True,
        }
        merged = self._new(text, MERGING, newest.created, details)
        with self.database.write():
            self.store(merged, Action.ADDED)
            for original in [*originals, *(inner for each in originals for inner in self.originals_of(each))]:
                self.supersede(original.id, merged.id)
                sql = "SELECT message FROM memory_history WHERE profile = ? AND memory = ? AND message IS NOT NULL"
                for message in self.database.column(sql, self.profile, original.id):
                    self.confirm(merged, message)
        return merged

    def annotate(self, memory: Memory, **notes: Any) -> None:
        """Stores what a job found out about a memory, unless its text has changed since. It makes no new revision."""
        with self.database.write():
            now = self.find(memory.id)
            if now and now.text == memory.text:
                self._write(replace(now, **notes))

    def _change(self, id_: str, action: Action, changes: dict[str, Any]) -> Memory:
        with self.database.write():
            before = self.get(id_)
            memory = checked(replace(before, **changes))
            if memory != before:
                memory = replace(memory, updated=time.time(), revision=before.revision + 1)
                self.store(memory, action)
            return self.get(id_)

    def store(self, memory: Memory, action: Action, message: int | None = None) -> None:
        with self.database.write():
            before = self.find(memory.id)
            if before and before.text != memory.text:
                memory = replace(memory, since="", description=None, is_reviewed=False)
            self._write(memory)
            self._log(memory, action, message)

    def _write(self, memory: Memory) -> None:
        values = asdict(memory) | {"tags": as_list(memory.tags), "fingerprint": fingerprint(memory.text)}
        values["description"] = values["description"] and json.dumps(values["description"])
        columns = ", ".join(values)
        marks = ", ".join("?" for _ in values)
        # REPLACE would delete the memory's history with its row.
        assignments = ", ".join(f"{name} = excluded.{name}" for name in values)
        self.database.run(
            f"INSERT INTO memories ({columns}) VALUES ({marks}) ON CONFLICT (profile, id) DO UPDATE SET {assignments}",
            *values.values(),
        )

    def _log(self, memory: Memory, action: Action, message: int | None) -> None:
        self.database.insert(
            "memory_history",
            profile=self.profile,
            memory=memory.id,
            time=time.time(),
            action=action,
            text=memory.text,
            message=message,
        )


def _memory_from(row: sqlite3.Row) -> Memory:
    values = {name: row[name] for name in Memory.__dataclass_fields__}
    values["tags"] = tuple(json.loads(row["tags"]))
    values["pinned"] = bool(row["pinned"])
    values["is_reviewed"] = bool(row["is_reviewed"])
    values["description"] = row["description"] and Description.from_json(json.loads(row["description"]))
    return Memory(**values)
