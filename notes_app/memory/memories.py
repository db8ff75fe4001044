"""Long-term memories: self-contained statements, with their history."""

import hashlib
import json
import os
import sqlite3
import time
import unicodedata
from dataclasses import asdict, dataclass, replace
from typing import Any

from notes_app.core.errors import NotesError
from notes_app.core.text import well_formed
from notes_app.core.times import iso
from notes_app.storage.database import IN_LIST, Database, as_list

KINDS = ("fact", "preference", "decision", "pattern", "fix", "to-do")
USER, EXTRACTION = "user", "extraction"
CHANGED_ELSEWHERE = "changed on another machine"
MAX_CHARS = 4000


def fingerprint(text: str) -> str:
    """Equal only for the same words: case, spacing and a final stop aside."""
    words = " ".join(unicodedata.normalize("NFC", text).casefold().split()).rstrip(".!。 ")
    return hashlib.sha256(words.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Memory:
    id: str
    profile: str
    text: str
    author: str
    created: float
    updated: float
    kind: str = "fact"
    tags: tuple[str, ...] = ()
    project: str = ""
    importance: int = 3
    status: str = "active"
    pinned: bool = False
    superseded_by: str | None = None
    conversation: str | None = None
    message: int | None = None
    revision: int = 1

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Memory":
        values = {name: row[name] for name in cls.__dataclass_fields__}
        values.update(tags=tuple(json.loads(row["tags"])), pinned=bool(row["pinned"]))
        return cls(**values)

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "tags": list(self.tags), "created": iso(self.created), "updated": iso(self.updated)}


@dataclass(frozen=True)
class Change:
    time: float
    action: str
    text: str


def checked(memory: Memory) -> Memory:
    text = well_formed(memory.text).strip()
    if not text:
        raise NotesError("A memory needs some text.")
    if len(text) > MAX_CHARS:
        raise NotesError(
            f"A memory is one statement of at most {MAX_CHARS:,} characters. Longer text belongs in a note."
        )
    if memory.kind not in KINDS:
        raise NotesError(f"“{memory.kind}” is not a kind of memory. Use one of: {', '.join(KINDS)}.")
    if memory.importance not in range(1, 6):
        raise NotesError("Importance is a whole number from 1 to 5.")
    tags = tuple(dict.fromkeys(filter(None, (well_formed(tag).strip("# ") for tag in memory.tags))))
    return replace(
        memory, text=text, tags=tags, project=well_formed(memory.project).strip(), author=well_formed(memory.author)
    )


class Memories:
    def __init__(self, database: Database, profile: str) -> None:
        self.database, self.profile = database, profile

    def _select(self, condition: str, *parameters: Any) -> list[Memory]:
        rows = self.database.rows(f"SELECT * FROM memories WHERE profile = ? {condition}", self.profile, *parameters)
        return [Memory.from_row(row) for row in rows]

    def find(self, id_: str) -> Memory | None:
        return next(iter(self._select("AND id = ?", well_formed(id_))), None)

    def get(self, id_: str) -> Memory:
        if found := self.find(id_):
            return found
        raise NotesError(f"There is no memory {id_}.")

    def recent(self, limit: int = -1, *, everything: bool = False) -> list[Memory]:
        return self._select("AND (status = 'active' OR ?) ORDER BY created DESC, rowid DESC LIMIT ?", everything, limit)

    def pinned(self) -> list[Memory]:
        return self._select("AND status = 'active' AND pinned ORDER BY importance DESC, created DESC")

    def by_ids(self, ids: list[str]) -> list[Memory]:
        return self._select(f"AND id {IN_LIST}", as_list(ids))

    def from_conversation(self, conversation: str) -> list[Memory]:
        return self._select("AND conversation = ? ORDER BY created", conversation)

    def history(self, id_: str) -> list[Change]:
        sql = "SELECT time, action, text FROM memory_history WHERE profile = ? AND memory = ? ORDER BY rowid"
        return [Change(*row) for row in self.database.rows(sql, self.profile, id_)]

    def was_forgotten(self, text: str) -> bool:
        sql = "SELECT 1 FROM tombstones WHERE profile = ? AND kind = 'words' AND key = ?"
        return bool(self.database.value(sql, self.profile, fingerprint(well_formed(text))))

    def add(self, text: str, author: str = USER, *, when: float | None = None, **details: Any) -> Memory:
        """The same words again return the memory that already holds them."""
        when = when or time.time()
        memory = checked(Memory(os.urandom(5).hex(), self.profile, text, author, when, when, **details))
        with self.database.write():
            for same in self._select("AND fingerprint = ? AND status = 'active'", fingerprint(memory.text)):
                self.confirm(same, memory.message)
                return same
            self.store(memory, "added", memory.message)
        return memory

    def confirm(self, memory: Memory, message: int | None) -> None:
        """Notes another message that says the same, so that superseding and forgetting reach it too."""
        known = "SELECT 1 FROM memory_history WHERE memory = ? AND message IS ?"
        if not self.database.value(known, memory.id, message):
            self._log(memory, "said again", message)

    def edit(self, id_: str, action: str = "edited", **changes: Any) -> Memory:
        with self.database.write():
            before = self.get(id_)
            memory = checked(replace(before, **changes))
            if memory != before:
                memory = replace(memory, updated=time.time(), revision=before.revision + 1)
                self.store(memory, action)
        return memory

    def pin(self, id_: str, pinned: bool = True) -> Memory:
        return self.edit(id_, "pinned" if pinned else "unpinned", pinned=pinned)

    def archive(self, id_: str) -> Memory:
        return self.edit(id_, "archived", status="archived")

    def supersede(self, old: str, new: str) -> None:
        if old != new:
            self.edit(old, "superseded", status="superseded", superseded_by=new)

    def restore(self, id_: str) -> Memory:
        """Makes an archived or superseded memory current again. What replaced it stays."""
        return self.edit(id_, "restored", status="active", superseded_by=None)

    def store(self, memory: Memory, action: str, message: int | None = None) -> None:
        values = asdict(memory) | {"tags": as_list(memory.tags), "fingerprint": fingerprint(memory.text)}
        assignments = ", ".join(f"{name} = excluded.{name}" for name in values)
        with self.database.write():
            self.database.run(
                f"""INSERT INTO memories ({", ".join(values)}) VALUES ({", ".join("?" * len(values))})
                ON CONFLICT (profile, id) DO UPDATE SET {assignments}""",
                *values.values(),
            )
            self._log(memory, action, message)

    def _log(self, memory: Memory, action: str, message: int | None) -> None:
        values = {"time": time.time(), "action": action, "text": memory.text, "message": message}
        self.database.insert("memory_history", profile=self.profile, memory=memory.id, **values)


def as_markdown(memories: list[Memory]) -> str:
    lines = ["# Memories"]
    for status in ("active", "superseded", "archived"):
        if group := [memory for memory in memories if memory.status == status]:
            lines += ["", f"## {status.title()}", ""]
            for memory in group:
                details = (
                    memory.kind,
                    memory.project,
                    *(f"#{tag}" for tag in memory.tags),
                    memory.author,
                    iso(memory.created)[:10],
                )
                lines.append(f"- {' '.join(memory.text.split())} ({', '.join(filter(None, details))})")
    return "\n".join(lines) + "\n"
