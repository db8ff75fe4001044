"""Builds the parts. This is the one object that the window, the command line and the MCP server call."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from notes_app.assistant.api.spending import Spending
from notes_app.conversations.store import Conversations, new_conversation_id
from notes_app.conversations.turns import Turn
from notes_app.core.errors import DamagedDatabase, NotesError, Notify
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.installation import PACKAGE
from notes_app.core.log import report
from notes_app.core.progress import Indexed, Progress
from notes_app.memory.forgetting import Forgetting
from notes_app.memory.memories import USER, Memories, Memory
from notes_app.memory.sharing import Sharing
from notes_app.notes.exclusions import Exclusions
from notes_app.search.engine import SCOPES, SearchEngine
from notes_app.search.vectors.address import Address
from notes_app.services.backup import Moving
from notes_app.services.status import describe
from notes_app.storage.api_key import ApiKey
from notes_app.storage.log_file import start_logging
from notes_app.storage.paths import Paths
from notes_app.storage.settings import SettingsFile
from notes_app.storage.user_database import UserDatabase

if TYPE_CHECKING:
    from notes_app.assistant.events import TurnEvent
    from notes_app.assistant.turn import Services
    from notes_app.importers.storing import Imported
    from notes_app.services.conversations import Chat

T = TypeVar("T")


def _ignore(_: object) -> None:
    pass


class NotesApp:
    def __init__(
        self, home: str | Path | None = None, *, notify: Notify = _ignore, may_own_chroma: bool = True
    ) -> None:
        self.paths, self.notify = Paths.find(home), notify
        self.paths.create()
        start_logging(self.paths.log_file)
        self.settings = SettingsFile(self.paths.settings, notify)
        self.key = ApiKey(self.paths)
        profile = self.settings.current.active_profile
        self.database = UserDatabase(self.paths, notify)
        self.conversations = Conversations(self.database, profile)
        self.memories = Memories(self.database, profile)
        self.spending = Spending(self.database, profile)
        self.library = SearchEngine(self.paths, self.settings, self.memories, notify, may_own_chroma)
        self.moving = Moving(self.paths, self.database, self.settings, self.library)
        self._forgetting = Forgetting(self.conversations, self.memories)

    @cached_property
    def services(self) -> "Services":
        # Built on first use: indexing and searching should not wait for these imports.
        from notes_app.assistant.api.calls import Gateway
        from notes_app.assistant.extraction import Extraction
        from notes_app.assistant.turn import Services

        gateway = Gateway(self.settings, self.key, self.spending)
        extraction = Extraction(gateway, self.library, self.conversations, self.memories, self.settings)
        return Services(self.settings, gateway, self.library, self.memories, extraction, self.notify)

    @cached_property
    def chat(self) -> "Chat":
        from notes_app.services.conversations import Chat

        return Chat(self.services, self.conversations)

    def __enter__(self) -> "NotesApp":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with ExitStack() as closing:
            closing.callback(self.database.close)
            for step in (self.library.close, self.database.snapshot_if_due):
                try:
                    step()
                except (NotesError, OSError) as error:
                    self.notify(report(error))

    def choose_folder(self, folder: str | Path) -> None:
        path = Path(folder).expanduser().resolve()
        if not path.is_dir():
            cause = "is not a folder" if path.exists() else "is missing. Is its drive connected? The index is kept"
            raise NotesError(f"The notes folder {path} {cause}.")
        self.settings.update(folder=str(path))

    def use_sample_notes(self) -> None:
        target = self.paths.data / "Sample notes"
        for source in (PACKAGE / "data" / "sample_notes").rglob("*.md"):
            copy = target / source.relative_to(PACKAGE / "data" / "sample_notes")
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(source.read_bytes())
        self.choose_folder(target)

    def exclude(self, pattern: str) -> None:
        if not pattern.strip() or "\n" in pattern:
            raise NotesError("An exclusion is one gitignore-style pattern, such as private/ or *.csv.")
        if pattern not in (patterns := self.settings.current.exclusions):
            self.set_exclusions([*patterns, pattern])

    def set_exclusions(self, patterns: Sequence[str]) -> None:
        folder = self.library.folder()
        # To git a leading # is a comment, which would silently protect nothing.
        typed = ("\\" + pattern if re.match(r"#\S", pattern) else pattern for pattern in patterns)
        patterns = list(dict.fromkeys(map(folder.relative, typed) if folder else typed))
        Exclusions(patterns)
        self.settings.update(exclusions=list(patterns))
        if folder := self.library.folder():
            self.library.notes.drop_excluded(folder)

    def configure(self, **changes: Any) -> None:
        """Changes settings, after checking those that can be wrong in ways their types do not show."""
        if store := changes.get("store"):
            Address.parse(store)
        if (folder := changes.pop("folder", None)) and folder != self.settings.current.folder:
            self.choose_folder(folder)
        if "exclusions" in changes:
            self.set_exclusions([pattern for pattern in changes.pop("exclusions") if pattern.strip()])
        self.settings.update(**changes)

    def _healing(self, work: Callable[[], T]) -> T:
        """Does the work again if it ran into a damaged index, which is rebuilt first."""
        try:
            return work()
        except DamagedDatabase:
            if not self.library.repair():
                raise
        self.library.refresh()
        return work()

    def index(
        self,
        folder: str | Path | None = None,
        *,
        rebuild: bool = False,
        keywords_only: bool = False,
        on_progress: Callable[[Progress], None] = _ignore,
    ) -> Indexed:
        """Returns when the index is current."""
        if folder is not None:
            self.choose_folder(folder)
        library = self.library
        chosen = library.require_folder()

        def work() -> Indexed:
            library.index.check()
            if rebuild:
                library.reset()
            for progress in library.scan(verify=True):
                on_progress(progress)
            embedded = 0 if keywords_only else self.finish_indexing(on_progress)
            return Indexed(library.notes.count(), embedded, library.notes.skipped(chosen))

        return self._healing(work)

    def finish_indexing(self, on_progress: Callable[[Progress], None] = _ignore) -> int:
        """Embeds whatever is waiting, brings the store up to date, and returns the number embedded."""
        embedded = 0
        for progress in self.library.embed():
            embedded = progress.done if progress.stage == "embedding" else embedded
            on_progress(progress)
        self.library.sync_stores()
        return embedded

    def refresh(self, *, notes: bool = True) -> None:
        """Catches up with the folder and the shared memories. The window does this by itself."""
        self.share_memories()
        self._healing(lambda: self.library.refresh(notes=notes))

    def search(
        self, query: str, *, scope: str | None = None, limit: int = 10, filters: Filters = NO_FILTERS
    ) -> list[Hit]:
        if scope not in (None, *SCOPES):
            raise NotesError(f"“{scope}” cannot be searched. Use one of: {', '.join(SCOPES)}.")
        return self._healing(lambda: self.library.search(query, [scope] if scope else SCOPES, limit, filters))

    def ask(
        self,
        question: str | None,
        conversation: str | None = None,
        *,
        on_event: Callable[["TurnEvent"], None] = _ignore,
    ) -> Turn:
        """One whole turn; with no question, a retry. A failure is in the turn's `state` and `problem`."""
        import asyncio

        if conversation:
            self.conversations.get(conversation)
        conversation = conversation or new_conversation_id()
        run = (
            self.chat.retry(conversation, on_event)
            if question is None
            else self.chat.ask(conversation, question, on_event)
        )
        self.refresh()
        return asyncio.run(run.run())

    def do_queued_work(self, *, distil: bool = False) -> None:
        """Extraction and titles. What fails stays queued."""
        import asyncio

        try:
            asyncio.run(self.services.extraction.work(early=True, distil=distil))
        except NotesError as error:
            self.notify(f"Background work stays queued: {error}")
        self.refresh(notes=False)

    def remember(self, text: str, *, agent: str = "", topic: str = "", **details: Any) -> Memory:
        """A topic is kept as a tag and as the project, so that either filter finds it."""
        self.share_memories()
        details = {"project": topic, "tags": (topic,)} | details
        memory = self.memories.add(text, agent.strip() or USER, **details)
        self.refresh(notes=False)
        return memory

    def forget(self, memory_id: str) -> None:
        self._forgetting.forget(self.memories.get(memory_id).id)
        self._erase_traces()
        self.share_memories()

    def delete_conversation(self, conversation: str, *, with_memories: bool = True) -> list[Memory]:
        """Returns the memories that went with it."""
        if (store := self.chat.store_of(conversation)) is not self.conversations:
            store.database.run("DELETE FROM conversations WHERE id = ?", conversation)
            return []
        self.share_memories()
        forgotten = self._forgetting.only_from(conversation) if with_memories else []
        self._forgetting.delete_conversation(conversation, with_memories=with_memories)
        self._erase_traces()
        self.share_memories()
        return forgotten

    def _erase_traces(self) -> None:
        self.library.said.catch_up()
        for space in (self.library.said.turns, self.library.said.memories):
            space.erase_removed()
            self.library.nearest.sync(space)
        self.database.purge_history()

    def share_memories(self) -> None:
        """With a server set, pulls and pushes memories. With it down, the user is told and nothing fails."""
        remote = self.library.nearest.remote
        if remote and remote.attempt(Sharing(self.memories, self._forgetting).exchange):
            self._erase_traces()

    def import_chats(self, path: str | Path, *, on_progress: Callable[[Progress], None] = _ignore) -> "Imported":
        """Stores an export's new messages. `finish_indexing` then gives them their vectors."""
        from notes_app.importers.storing import import_chats

        return import_chats(self.conversations, Path(path).expanduser(), on_progress)

    def status(self) -> dict[str, Any]:
        with suppress(NotesError):
            self.library.said.catch_up()
        return self._healing(lambda: describe(self.library, self.settings.current, self.memories, self.spending))
