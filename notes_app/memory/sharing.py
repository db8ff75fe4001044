"""Shares one profile's memories between machines, through records on the vector server.

Every machine applies the same rule to each memory, so all end up alike whatever the order: forgetting
beats everything, then the higher revision wins, then the later change.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from notes_app.errors import NotesError
from notes_app.memory.forgetting import Forgetting
from notes_app.memory.memories import Memories, Memory, checked
from notes_app.search.stores import Server

FORMAT = 1
_LOCAL_FIELDS = ("profile", "conversation", "message")


def _record(memory: Memory) -> dict[str, Any]:
    shared = {name: value for name, value in asdict(memory).items() if name not in _LOCAL_FIELDS}
    return {**shared, "tags": list(memory.tags), "format": FORMAT}


def _precedence(record: dict[str, Any]) -> tuple[bool, int, float, str]:
    return (
        "forgotten" in record,
        int(record.get("revision", 0)),
        float(record.get("updated", 0)),
        json.dumps(record, sort_keys=True),
    )


class Sharing:
    def __init__(self, memories: Memories, forgetting: Forgetting) -> None:
        self._memories, self._forgetting, self._database = memories, forgetting, memories.database
        self._group = "na_memories_" + hashlib.sha256(memories.profile.encode()).hexdigest()[:16]

    def _local(self) -> dict[str, dict[str, Any]]:
        records = {memory.id: _record(memory) for memory in self._memories.recent(everything=True)}
        sql = "SELECT key, detail FROM tombstones WHERE profile = ? AND kind = 'memory'"
        gone = self._database.rows(sql, self._memories.profile)
        return records | {id_: {"forgotten": json.loads(words), "format": FORMAT} for id_, words in gone}

    def exchange(self, server: Server) -> bool:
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
            for id_, record in theirs.items():
                if id_ not in ours or _precedence(record) > _precedence(ours[id_]):
                    with suppress(NotesError, TypeError, KeyError):
                        forgot = self._apply(id_, record) or forgot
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
            self._forgetting.forget(id_, block_words=bool(record["forgotten"]), fingerprints=record["forgotten"])
            return here is not None
        values = {name: value for name, value in record.items() if name != "format"}
        values["tags"] = tuple(record["tags"])
        memory = checked(Memory(**values, profile=self._memories.profile))
        if here:
            memory = replace(memory, conversation=here.conversation, message=here.message)
        self._memories.store(memory, "changed on another machine" if here else "added on another machine")
        return False

    def _merge_same_words(self) -> None:
        """Two machines that learnt the same words apart keep the older memory."""
        twins = self._database.column(
            """SELECT id FROM memories m WHERE profile = ? AND status = 'active' AND EXISTS (SELECT 1 FROM memories
            WHERE profile = m.profile AND fingerprint = m.fingerprint AND status = 'active'
            AND (created, id) < (m.created, m.id))""",
            self._memories.profile,
        )
        for id_ in twins:
            self._forgetting.drop_twin(id_)
