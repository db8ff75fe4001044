"""Tells the user, beforehand, what an exclusion, a forget or a deletion will withhold."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from notes_app.assistant.parts import Parts
from notes_app.conversations.provenance import AnsweredTurn, turns_answered_in
from notes_app.conversations.scrubbing import steps_lost_with
from notes_app.conversations.turns import is_private
from notes_app.core.sources import Source
from notes_app.core.text import counted
from notes_app.core.words import content_words
from notes_app.memory.memory import Memory
from notes_app.services.notes import NotesService
from notes_app.services.syncing import share_memories


@dataclass(frozen=True)
class Impact:
    """What an exclusion, a forget or a deletion would withhold."""

    # The replies that are sent and recalled now, and no longer will be.
    replies: int = 0
    conversations: int = 0
    # Memories from conversations with a withheld reply. They may repeat it, and are sent until they are forgotten.
    memories: tuple[Memory, ...] = ()

    def __str__(self) -> str:
        if not self.replies:
            return "No earlier reply is affected."
        replies = counted(self.replies, "earlier reply", "earlier replies")
        return (
            f"This withholds {replies} in {counted(self.conversations, 'conversation')}: "
            "still on your screen, but no longer recalled or sent."
        )

    def to_json(self) -> dict[str, Any]:
        return {"withheld": self.replies, "memories": [memory.to_json() for memory in self.memories]}


class WithholdingService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def if_excluded(self, typed: Sequence[str]) -> Impact:
        """`typed` are patterns to be added to the exclusions."""
        present = self._parts.settings.current.exclusions
        added = [pattern for pattern in NotesService(self._parts).patterns_from(typed) if pattern not in present]
        then = self._parts.engine.withholding(also_excluding=added)
        withheld = self._turns(then.steps, then)
        # Memories of replies that are withheld already count too: moving a note can withhold them without asking.
        return self._impact(withheld - self._withheld_now(), self._memories_from(withheld))

    def if_note_excluded(self, note: Source) -> Impact:
        return self.if_excluded([NotesService(self._parts).exclusion_of(note)])

    def if_forgotten(self, *memory_ids: str) -> Impact:
        # A memory may have been made on another machine.
        share_memories(self._parts)
        memories = [self._parts.memories.get(id_) for id_ in memory_ids]
        sources = {source for id_ in memory_ids for source in self._parts.forgetting.sources_of_memory(id_)}
        withheld = self._turns_lost_with(sources)
        # The model was shown a memory when it wrote the one that took its place.
        successors = self._parts.memories.by_ids([memory.superseded_by or "" for memory in memories])
        # Nearly every reply saw the memory, so only memories that share its conversation or a word may repeat it.
        telling = {word for memory in memories for word in content_words(memory.text)} - {"user"}
        conversations = {memory.conversation for memory in memories}
        alike = [
            each
            for each in self._memories_from(withheld)
            if each.conversation in conversations or telling & content_words(each.text)
        ]
        related = {memory.id: memory for memory in alike + successors}
        others = [memory for memory in related.values() if Source.memory(memory.id) not in sources]
        return self._impact(withheld - self._withheld_now(), others)

    def if_deleted(self, conversation: str, *, with_memories: bool) -> Impact:
        """Counts only what outlives the deletion: the replies and memories of other conversations."""
        if is_private(conversation):
            return Impact()
        self._parts.conversations.get(conversation)
        forgetting = self._parts.forgetting
        deleted = [conversation, *forgetting.versions_that_go_with(conversation)]
        sources = {source for each in deleted for source in forgetting.sources_of_conversation(each)}
        if with_memories:
            for memory in forgetting.memories_only_from(conversation):
                sources |= forgetting.sources_of_memory(memory.id)
        withheld = {turn for turn in self._turns_lost_with(sources) if turn.conversation not in deleted}
        return self._impact(withheld - self._withheld_now(), self._memories_from(withheld))

    def _withheld_now(self) -> set[AnsweredTurn]:
        now = self._parts.engine.withholding()
        return self._turns(now.steps, now)

    def _turns_lost_with(self, sources: set[Source]) -> set[AnsweredTurn]:
        steps = steps_lost_with(self._parts.database, sources)
        gone = sources | set(map(Source.message, steps))
        return self._turns(steps, gone.__contains__)

    def _turns(self, steps: Collection[int], is_withheld: Callable[[Source], bool]) -> set[AnsweredTurn]:
        return turns_answered_in(self._parts.database, steps, is_withheld)

    def _memories_from(self, turns: set[AnsweredTurn]) -> list[Memory]:
        conversations = {turn.conversation for turn in turns}
        everything = self._parts.memories.recent(everything=True)
        return [memory for memory in everything if memory.conversation in conversations]

    def _impact(self, turns: set[AnsweredTurn], memories: list[Memory]) -> Impact:
        in_use = [turn for turn in turns if not turn.is_hidden]
        return Impact(len(in_use), len({turn.conversation for turn in in_use}), tuple(memories))
