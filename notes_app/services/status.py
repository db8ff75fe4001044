"""What `status`, the MCP tool of that name and the index view report."""

from dataclasses import asdict
from typing import Any

from notes_app.assistant.api.spending import Spending
from notes_app.conversations.jobs import Jobs
from notes_app.core.hits import NO_FILTERS
from notes_app.core.text import counted
from notes_app.memory.memories import Memories
from notes_app.search.engine import SearchEngine
from notes_app.storage.settings import Settings


def describe(library: SearchEngine, settings: Settings, memories: Memories, spending: Spending) -> dict[str, Any]:
    folder, embedder, remote = library.folder(), library.embedder, library.nearest.remote
    indexed = folder if folder and library.notes.holds(folder) else None
    store, vectors = library.nearest.describe(library.spaces)
    model, waiting, speed = embedder.wanted_model(), embedder.waiting(), library.index.meta("passages a second")
    return {
        "folder": settings.folder,
        "folder_missing": bool(folder and not folder.root.is_dir()),
        "notes": library.notes.count() if indexed else 0,
        "passages": library.note_space.count() if indexed else 0,
        "waiting": waiting,
        "seconds_left": round(waiting / speed) if speed else None,
        "skipped": [asdict(skipped) for skipped in library.notes.skipped(indexed)] if indexed else [],
        "model": model,
        "model_ready": library.models.fingerprint(model) is not None,
        "store": {"name": store, "vectors": vectors, "server": remote.address.label if remote else None},
        "profile": memories.profile,
        "conversations": memories.database.value(
            "SELECT count(*) FROM conversations WHERE profile = ?", memories.profile
        ),
        "memories": library.said.memories.count(),
        "queued_jobs": Jobs(memories.database, memories.profile).count(),
        "month": asdict(spending.this_month()),
    }


def file_states(library: SearchEngine) -> list[tuple[str, str, str]]:
    """Each file's path, state and reason: skipped ones first, then waiting ones."""
    folder = library.folder()
    unread = [(path, "waiting", "not read yet") for path in library.notes.unread(folder)] if folder else []
    if not folder or not library.notes.holds(folder):
        return unread
    files = [(skipped.path, "skipped", skipped.reason) for skipped in library.notes.skipped(folder)] + unread
    for note in sorted(library.catalog().notes(NO_FILTERS), key=lambda note: (not note.waiting, note.path)):
        files.append(
            (note.path, "waiting", "keywords find it; its vectors are to come")
            if note.waiting
            else (note.path, "indexed", "")
        )
    return files


def summary_lines(status: dict[str, Any]) -> list[str]:
    store = status["store"]
    time_left = f", about {status['seconds_left']:,} s of work" if status["waiting"] and status["seconds_left"] else ""
    down = store["server"] and store["name"] == "exact"
    return [
        f"Folder: {status['folder'] or 'none chosen'}{' (missing; the index is kept)' * status['folder_missing']}",
        (
            f"Indexed: {counted(status['notes'], 'note')} in {counted(status['passages'], 'passage')}; "
            f"{len(status['skipped']):,} skipped"
        ),
        f"Waiting for search by meaning: {counted(status['waiting'], 'passage')}{time_left}",
        (
            "Model: "
            f"{status['model']}{'' if status['model_ready'] else ' (not prepared yet, so search uses keywords only)'}"
        ),
        f"Store: {store['name']}, {counted(store['vectors'], 'vector')}"
        + (f" ({store['server']}{' is down' * down})" if store["server"] else ""),
        (
            f"Profile {status['profile']}: {counted(status['conversations'], 'conversation')}, "
            f"{counted(status['memories'], 'memory', 'memories')}"
        ),
    ]
