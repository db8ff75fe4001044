"""Repeats a forget in a snapshot's copy, before a repair takes rows from it."""

from collections.abc import Sequence

from notes_app.changes.store import Changes
from notes_app.conversations.store import Conversations
from notes_app.memory.forgetting import Forgetting
from notes_app.memory.store import Memories
from notes_app.storage.database import Database
from notes_app.storage.erasures import Erasure


def forget_again(copy: Database, erasures: Sequence[Erasure]) -> None:
    # Memories first, while the messages that they came from are still there.
    for erasure in sorted(erasures, key=lambda erasure: erasure.kind != "memory"):
        conversations = Conversations(copy, erasure.profile)
        forgetting = Forgetting(conversations, Memories(copy, erasure.profile))
        if erasure.kind == "memory":
            forgetting.forget(erasure.id)
        elif erasure.kind == "change":
            Changes(copy, erasure.profile).remove(erasure.id)
        elif conversations.find(erasure.id):
            # Each memory that went with it has an erasure of its own.
            forgetting.delete_conversation(erasure.id, with_memories=False)
