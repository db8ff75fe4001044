"""Brings the other copies into line: memories on other machines, the index, and the snapshots."""

from notes_app.memory.sharing import Sharing
from notes_app.services.parts import Parts


def share_memories(parts: Parts) -> None:
    """With a server set, pulls and pushes memories. With it down, the user is told and nothing fails."""
    remote = parts.engine.router.remote
    if remote is None:
        return
    something_was_forgotten = remote.attempt(Sharing(parts.memories, parts.forgetting).exchange)
    if something_was_forgotten:
        erase_traces(parts)


def erase_traces(parts: Parts) -> None:
    """After something was forgotten or deleted, no index, store or snapshot may still hold it."""
    parts.upkeep.erase_forgotten()
    parts.database.purge_history()


def catch_up(parts: Parts, *, notes: bool) -> None:
    """With what other machines and processes have changed, and with `notes` also with the folder."""
    share_memories(parts)
    parts.upkeep.with_repair(lambda: parts.upkeep.refresh(notes=notes))
