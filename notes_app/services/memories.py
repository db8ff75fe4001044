"""Long-term memories: adding, listing, correcting, forgetting and exporting them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from notes_app.assistant.parts import Parts
from notes_app.conversations.turns import Conversation
from notes_app.core.text import fold
from notes_app.memory.memory import USER, Memory, addressed, memories_json, memories_markdown
from notes_app.memory.store import Change, Suggestion
from notes_app.services.syncing import catch_up, erase_traces, share_memories
from notes_app.storage.database import NO_LIMIT

MAX_RANKED = 50


@dataclass(frozen=True)
class PageEntry:
    """A memory as the page about the user shows it."""

    memory: Memory
    # The statement in the second person.
    to_you: str
    # The conversation that it came from, if that is still there.
    source: Conversation | None


@dataclass(frozen=True)
class MemoryDetails:
    memory: Memory
    history: list[Change]
    # The conversation that it came from, if that is still there.
    source: Conversation | None
    superseded_by: Memory | None
    # The memories that were merged into it.
    originals: list[Memory]


class MemoryService:
    """Each change first syncs the memories with other machines, so that it starts from their latest state."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._store = parts.memories

    def share(self) -> None:
        share_memories(self._parts)

    def recent(self, limit: int | None = None, *, everything: bool = False) -> list[Memory]:
        """Lists memories newest first. `everything` adds the waiting, superseded and archived ones."""
        self.share()
        return self._store.recent(NO_LIMIT if limit is None else limit, everything=everything)

    def page(self, query: str = "") -> list[PageEntry]:
        """Returns every memory, or those that match what the user has typed so far, with the oldest first."""
        memories = self._store.recent(everything=True)[::-1]
        if query:
            found = {hit.id for hit in self._parts.engine.search_memories(query, MAX_RANKED) if not hit.is_off_topic}
            # Past and waiting memories are in no index, so only their words find them.
            memories = [each for each in memories if each.id in found or fold(query) in fold(each.text)]
        source_of = cache(self._parts.conversations.find)
        return [PageEntry(each, addressed(each), source_of(each.conversation or "")) for each in memories]

    def details(self, id_: str) -> MemoryDetails:
        self.share()
        memory = self._store.get(id_)
        return MemoryDetails(
            memory,
            self._store.history(id_),
            source=self._parts.conversations.find(memory.conversation or ""),
            superseded_by=self._store.find(memory.superseded_by or ""),
            originals=self._store.originals_of(memory),
        )

    def suggestions(self) -> list[Suggestion]:
        """The memories that wait for the user's word, oldest first."""
        return self._store.suggestions()

    def accept(self, id_: str) -> Memory:
        return self._change(lambda: self._store.accept(id_))

    def reject(self, id_: str) -> None:
        self._store.reject(id_)

    def add(self, text: str, *, agent: str = "", **details: Any) -> Memory:
        return self._change(lambda: self._store.add(text, agent.strip() or USER, **details))

    def edit(self, id_: str, **changes: Any) -> Memory:
        return self._change(lambda: self._store.edit(id_, **changes))

    def pin(self, id_: str, pinned: bool = True) -> Memory:
        return self._change(lambda: self._store.pin(id_, pinned))

    def archive(self, id_: str) -> Memory:
        return self._change(lambda: self._store.archive(id_))

    def restore(self, id_: str) -> Memory:
        return self._change(lambda: self._store.restore(id_))

    def merge(self, ids: list[str], text: str) -> Memory:
        return self._change(lambda: self._store.merge(self._store.by_ids(ids), text))

    def supersede(self, old: str, new: str) -> Memory:
        return self._change(lambda: self._store.supersede(old, new))

    def _change(self, change: Callable[[], Memory]) -> Memory:
        self.share()
        memory = change()
        catch_up(self._parts, notes=False)
        return memory

    def forget(self, id_: str, *, with_source: bool = False) -> Conversation | None:
        """Returns the conversation that still holds the user's words. With `with_source`, that is deleted too."""
        source = self.details(id_).source
        self._parts.forgetting.forget(id_)
        if source and with_source:
            self._parts.forgetting.delete_conversation(source.id, with_memories=False)
        erase_traces(self._parts)
        self.share()
        return None if with_source else source

    def forget_all(self, ids: Sequence[str]) -> None:
        """Ids that no longer exist are ignored."""
        self.share()
        for memory in self._store.by_ids(list(ids)):
            self._parts.forgetting.forget(memory.id)
        erase_traces(self._parts)
        self.share()

    def as_markdown(self) -> str:
        return memories_markdown(self.recent(everything=True))

    def as_json(self) -> dict[str, Any]:
        return memories_json(self.recent(everything=True))

    def export(self, file: Path, *, as_json: bool) -> None:
        text = json.dumps(self.as_json(), indent=2, ensure_ascii=False) if as_json else self.as_markdown()
        file.write_text(text, "utf-8")
