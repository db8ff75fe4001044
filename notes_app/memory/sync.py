"""Shares one profile's memories between machines, through records on the vector server.

Every machine applies the same rule to each memory, so all end up alike whatever the order: forgetting
beats everything, then the higher revision wins, then the later change.
"""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, NamedTuple, Protocol

from notes_app.core.errors import NotesError
from notes_app.memory.forgetting import Forgetting
from notes_app.memory.memory import Memory, checked
from notes_app.memory.store import Action, Memories
from notes_app.memory.tombstones import Tombstone
from notes_app.storage.database import IN_LIST, as_list

FORMAT = 1
# Release 0.2.0 passes over a record with a field that it does not know, so each machine describes its own memories.
_LOCAL_FIELDS = ("profile", "conversation", "message", "since", "description", "is_reviewed")
# A memory or its tombstone, as the server holds it.
Record = dict[str, Any]


class RecordServer(Protocol):
    """The part of a vector server that sharing uses."""

    def records(self, group: str) -> dict[str, str]: ...

    def put_records(self, group: str, records: dict[str, str]) -> None: ...


class _Precedence(NamedTuple):
    """Of two records of one memory, the greater wins."""

    is_tombstone: bool
    # A memory's revision. Among tombstones, 1 for forgetting and 0 for a merge.
    rank: int
    time: float
    tie_break: str


def _precedence(record: Record) -> _Precedence:
    tie_break = json.dumps(record, sort_keys=True)
    if "forgotten" in record:
        stone = Tombstone(**record["forgotten"])
        return _Precedence(True, 0 if stone.merged_into else 1, float(stone.time), tie_break)
    return _Precedence(False, int(record["revision"]), float(record["updated"]), tie_break)


def _beats(record: Record, other: Record | None) -> bool:
    return other is None or _precedence(record) > _precedence(other)


def _record_of(memory: Memory) -> Record:
    shared = {name: value for name, value in asdict(memory).items() if name not in _LOCAL_FIELDS}
    return {**shared, "tags": list(memory.tags), "format": FORMAT}


def _parsed(text: str) -> Record | None:
    """Returns None for a record that a newer version may have written. It is neither applied nor overwritten."""
    try:
        record: Record = json.loads(text)
        _precedence(record)
        return record if record["format"] == FORMAT else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


class Sharing:
    def __init__(self, memories: Memories, forgetting: Forgetting) -> None:
        self._memories = memories
        self._forgetting = forgetting
        self._database = memories.database
        self._group = "na_memories_" + hashlib.sha256(memories.profile.encode()).hexdigest()[:16]

    def exchange(self, server: RecordServer) -> None:
        """Pulls the server's records, merges them with the local ones, and pushes those that are newer here."""
        on_server = {id_: _parsed(text) for id_, text in server.records(self._group).items()}
        theirs = {id_: record for id_, record in on_server.items() if record}
        unreadable = on_server.keys() - theirs.keys()
        with self._database.write():
            self._apply_newer(theirs)
            self._forget_copies()
            self._merge_same_words()
            ours = self._local()
        # A push that lost a race is simply made again at the next exchange.
        newer = {
            id_: json.dumps(record)
            for id_, record in ours.items()
            if id_ not in unreadable and _beats(record, theirs.get(id_))
        }
        if newer:
            server.put_records(self._group, newer)

    def _local(self) -> dict[str, Record]:
        memories = self._memories.recent(everything=True)
        records = {memory.id: _record_of(memory) for memory in memories if memory.status != "waiting"}
        for id_, stone in self._memories.tombstones.of_memories().items():
            records[id_] = {"forgotten": asdict(stone), "format": FORMAT}
        return records

    def _apply_newer(self, theirs: dict[str, Record]) -> None:
        ours = self._local()
        newer = {id_: record for id_, record in theirs.items() if _beats(record, ours.get(id_))}
        # Memories go before tombstones, so that a copy finds the memory that it was merged into.
        for id_, record in sorted(newer.items(), key=lambda item: "forgotten" in item[1]):
            # One record that makes no sense here must not hold up the others.
            with suppress(NotesError, TypeError, KeyError):
                if "forgotten" in record:
                    self._apply_tombstone(id_, Tombstone(**record["forgotten"]))
                else:
                    self._apply_memory(id_, record)

    def _apply_memory(self, id_: str, record: Record) -> None:
        values = {name: value for name, value in record.items() if name != "format"}
        values["tags"] = tuple(record["tags"])
        memory = checked(Memory(**values, profile=self._memories.profile))
        if here := self._memories.find(id_):
            memory = replace(memory, **{name: getattr(here, name) for name in _LOCAL_FIELDS})
            self._memories.store(memory, Action.CHANGED_ELSEWHERE)
        else:
            self._memories.store(memory, Action.ADDED_ELSEWHERE)

    def _apply_tombstone(self, id_: str, stone: Tombstone) -> None:
        is_here = self._memories.find(id_) is not None
        if stone.merged_into and (not is_here or self._memories.find(stone.merged_into)):
            self._forgetting.merge(id_, stone)
        else:
            self._forgetting.forget(id_, block_words=bool(stone.words), elsewhere=stone)

    def _forget_copies(self) -> None:
        """Forgets memories whose words another machine forgot under another id, unless they were said anew since."""
        stones = sorted(self._memories.tombstones.of_memories().values(), key=lambda stone: stone.time)
        by_words = {stone.words[0]: stone for stone in stones if stone.words}
        sql = f"SELECT id, fingerprint, created FROM memories WHERE profile = ? AND fingerprint {IN_LIST}"
        for id_, words, created in self._database.rows(sql, self._memories.profile, as_list(by_words)):
            if created < by_words[words].time:
                self._forgetting.forget(id_, elsewhere=by_words[words])

    def _merge_same_words(self) -> None:
        """Two machines that learnt the same words apart keep the older memory."""
        oldest: dict[str, str] = {}
        sql = "SELECT id, fingerprint FROM memories WHERE profile = ? AND status = 'active' ORDER BY created, id"
        for id_, words in self._database.rows(sql, self._memories.profile):
            if words in oldest:
                self._forgetting.merge(id_, Tombstone(time.time(), merged_into=oldest[words]))
            else:
                oldest[words] = id_
