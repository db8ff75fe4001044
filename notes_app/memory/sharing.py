"""Shares one profile's memories between machines, through records on the vector server.

Every machine applies the same rule to each memory, so all end up alike whatever the order: forgetting
beats everything, then the higher revision wins, then the later change.
"""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, Protocol

from notes_app.core.errors import NotesError
from notes_app.memory.forgetting import Forgetting, Tombstone
from notes_app.memory.memories import CHANGED_ELSEWHERE, Memories, Memory, checked
from notes_app.storage.database import IN_LIST, as_list

FORMAT = 1
_LOCAL_FIELDS = ("profile", "conversation", "message")


class RecordServer(Protocol):
    """The part of a vector server that sharing uses."""

    def records(self, group: str) -> dict[str, str]: ...

    def put_records(self, group: str, records: dict[str, str]) -> None: ...


def _record(memory: Memory) -> dict[str, Any]:
    shared = {name: value for name, value in asdict(memory).items() if name not in _LOCAL_FIELDS}
    return {**shared, "tags": list(memory.tags), "format": FORMAT}


def _precedence(record: dict[str, Any]) -> tuple[bool, int, float, str]:
    tie_break = json.dumps(record, sort_keys=True)
    if "forgotten" in record:
        stone = Tombstone(**record["forgotten"])
        return True, int(not stone.merged_into), float(stone.time), tie_break
    return False, int(record["revision"]), float(record["updated"]), tie_break


class Sharing:
    def __init__(self, memories: Memories, forgetting: Forgetting) -> None:
        self._memories, self._forgetting, self._database = memories, forgetting, memories.database
        self._group = "na_memories_" + hashlib.sha256(memories.profile.encode()).hexdigest()[:16]

    def _local(self) -> dict[str, dict[str, Any]]:
        records = {memory.id: _record(memory) for memory in self._memories.recent(everything=True)}
        gone = self._forgetting.tombstones()
        return records | {id_: {"forgotten": asdict(stone), "format": FORMAT} for id_, stone in gone.items()}

    def exchange(self, server: RecordServer) -> bool:
        """Pulls, merges and pushes. True if something was forgotten here as a result."""
        theirs: dict[str, dict[str, Any]] = {}
        unreadable = set()
        for id_, text in server.records(self._group).items():
            try:
                record = json.loads(text)
                _precedence(record)
                if record["format"] != FORMAT:
                    raise ValueError
                theirs[id_] = record
            except (ValueError, KeyError, TypeError, AttributeError):
                # Written by a newer version, perhaps: neither applied nor overwritten.
                unreadable.add(id_)
        forgot = False
        with self._database.write():
            ours = self._local()
            # Memories first, so that a copy finds the one that it was merged into.
            for id_, record in sorted(theirs.items(), key=lambda item: "forgotten" in item[1]):
                if id_ not in ours or _precedence(record) > _precedence(ours[id_]):
                    with suppress(NotesError, TypeError, KeyError):
                        forgot = self._apply(id_, record) or forgot
            forgot = self._forget_copies() or forgot
            self._merge_same_words()
            ours = self._local()
        # A push that lost a race is simply made again at the next exchange.
        newer = {
            id_: json.dumps(record)
            for id_, record in ours.items()
            if id_ not in unreadable and (id_ not in theirs or _precedence(record) > _precedence(theirs[id_]))
        }
        if newer:
            server.put_records(self._group, newer)
        return forgot

    def _apply(self, id_: str, record: dict[str, Any]) -> bool:
        here = self._memories.find(id_)
        if "forgotten" in record:
            stone = Tombstone(**record["forgotten"])
            if stone.merged_into and (not here or self._memories.find(stone.merged_into)):
                self._forgetting.merge(id_, stone)
                return False
            self._forgetting.forget(id_, block_words=bool(stone.words), elsewhere=stone)
            return here is not None
        values = {name: value for name, value in record.items() if name != "format"}
        values["tags"] = tuple(record["tags"])
        memory = checked(Memory(**values, profile=self._memories.profile))
        if here:
            memory = replace(memory, conversation=here.conversation, message=here.message)
        self._memories.store(memory, CHANGED_ELSEWHERE if here else "added on another machine")
        return False

    def _forget_copies(self) -> bool:
        """Another machine may have held the same words under another id. Said anew since, they stay."""
        stones = sorted(self._forgetting.tombstones().values(), key=lambda stone: stone.time)
        by_words = {stone.words[0]: stone for stone in stones if stone.words}
        sql = f"SELECT id, fingerprint, created FROM memories WHERE profile = ? AND fingerprint {IN_LIST}"
        rows = self._database.rows(sql, self._memories.profile, as_list(by_words))
        copies = [(id_, by_words[words]) for id_, words, created in rows if created < by_words[words].time]
        for id_, stone in copies:
            self._forgetting.forget(id_, elsewhere=stone)
        return bool(copies)

    def _merge_same_words(self) -> None:
        """Two machines that learnt the same words apart keep the older memory."""
        oldest: dict[str, str] = {}
        sql = "SELECT id, fingerprint FROM memories WHERE profile = ? AND status = 'active' ORDER BY created, id"
        for id_, words in self._database.rows(sql, self._memories.profile):
            if oldest.setdefault(words, id_) != id_:
                self._forgetting.merge(id_, Tombstone(time.time(), merged_into=oldest[words]))
