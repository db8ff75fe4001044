"""Brings the other copies into line: memories on other machines, the index, and the snapshots."""

from notes_app.assistant.parts import Parts
from notes_app.core.errors import NotesError
from notes_app.core.log import report
from notes_app.memory.store import Memories
from notes_app.memory.sync import Sharing
from notes_app.storage.erasures import strike_off, unfinished_erasures


def share_memories(parts: Parts) -> None:
    """With a server set, pulls and pushes memories. With it down, the user is told and nothing fails."""
    remote = parts.engine.router.remote
    if remote is None:
        return
    remote.attempt(Sharing(parts.memories, parts.forgetting).exchange)
    # The pull may have forgotten something even if the push then failed.
    erase_traces_or_say_why(parts)


def erase_traces(parts: Parts) -> None:
    """Leaves nothing that was forgotten or deleted, by this run or by any other, in an index, store or snapshot."""
    database = parts.database
    erasures = database.with_repair(lambda: unfinished_erasures(database))
    if not erasures:
        return
    try:
        for profile in {erasure.profile for erasure in erasures}:
            _erase_from_index(parts, Memories(database, profile))
        database.purge_history()
        strike_off(database, erasures)
    except (NotesError, OSError) as error:
        raise NotesError(
            "What was forgotten is no longer used, but not every copy of it could be erased yet. "
            f"{report(error)} The next start tries again."
        ) from error
    if copies := database.copies_set_aside():
        names = ", ".join(copy.name for copy in copies)
        parts.notify(
            f"What was forgotten may still be in these copies from a repair or a restore: {names}. "
            f"Delete them from {parts.paths.data} once you no longer need them."
        )


def _erase_from_index(parts: Parts, memories: Memories) -> None:
    def erase() -> None:
        parts.database.with_repair(lambda: parts.upkeep.erase_forgotten(memories))

    parts.upkeep.with_repair(erase)


def erase_traces_or_say_why(parts: Parts) -> None:
    """Like `erase_traces`, for work that did not itself forget anything, and that must go on."""
    try:
        erase_traces(parts)
    except NotesError as error:
        parts.notify(str(error))


def catch_up(parts: Parts, *, notes: bool) -> None:
    """Catches up with what other machines and processes have changed, and with `notes` also with the folders."""
    share_memories(parts)
    parts.upkeep.with_repair(lambda: parts.upkeep.refresh(notes=notes))
