"""Opens and closes the stores and the search engine, which turns, jobs and services share."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from notes_app.assistant.api.spending import Spending
from notes_app.conversations.store import Conversations
from notes_app.conversations.turns import is_private
from notes_app.core.errors import NotesError, Notify
from notes_app.core.log import report
from notes_app.indexing.vectors.address import is_address
from notes_app.memory.forgetting import Forgetting, forget_again
from notes_app.memory.store import Memories
from notes_app.notes.exclusions import is_pattern
from notes_app.proposals.change_store import Changes
from notes_app.storage import meta
from notes_app.storage.api_key import ApiKey
from notes_app.storage.files import ReentrantLock
from notes_app.storage.job_queue import JobQueue
from notes_app.storage.leases import Leases
from notes_app.storage.paths import Paths
from notes_app.storage.settings_file import SettingsFile
from notes_app.storage.user_database import UserDatabase

if TYPE_CHECKING:
    from notes_app.assistant.api.metering import MeteredApi
    from notes_app.assistant.api.placeholders import Placeholders
    from notes_app.indexing.upkeep import IndexUpkeep
    from notes_app.search.engine import SearchEngine

T = TypeVar("T")


@dataclass(frozen=True)
class Parts:
    """Any thread may use any of these parts, since each guards its own state."""

    paths: Paths
    notify: Notify
    settings: SettingsFile
    key: ApiKey
    database: UserDatabase
    leases: Leases
    conversations: Conversations
    private_conversations: Conversations
    changes: Changes
    private_changes: Changes
    # Held while a change is proposed, decided or written, by any thread or process.
    writing_lock: ReentrantLock
    memories: Memories
    forgetting: Forgetting
    jobs: JobQueue
    spending: Spending
    _make_engine: "Callable[[], SearchEngine]"
    _made: dict[str, Any] = field(default_factory=dict)
    _making: threading.RLock = field(default_factory=threading.RLock)
    _notices_given: set[str] = field(default_factory=set)

    @classmethod
    def open(cls, paths: Paths, notify: Notify, *, may_own_chroma: bool, is_watched: bool = True) -> "Parts":
        settings = SettingsFile(paths.settings, notify, {"exclusions": is_pattern, "store": is_address})
        profile = settings.current.active_profile
        database = UserDatabase(paths, notify, profile, forget_again, is_watched=is_watched)
        leases = Leases(paths.leases)
        conversations = Conversations(database, profile)
        private_conversations = Conversations.in_memory(profile)
        memories = Memories(database, profile)

        def tell(notice: str) -> None:
            notify(notice)
            if not is_watched:
                meta.add_notice(database, notice)

        def make_engine() -> "SearchEngine":
            from notes_app.search.engine import SearchEngine

            private = private_conversations.database
            return SearchEngine(paths, settings, memories, private, notify, tell, may_own_chroma=may_own_chroma)

        return cls(
            paths=paths,
            notify=notify,
            settings=settings,
            key=ApiKey(paths),
            database=database,
            leases=leases,
            conversations=conversations,
            private_conversations=private_conversations,
            changes=Changes(database, profile),
            private_changes=Changes(private_conversations.database, profile),
            writing_lock=ReentrantLock(paths.writing_lock),
            memories=memories,
            forgetting=Forgetting(conversations, memories),
            jobs=JobQueue(database, profile, leases),
            spending=Spending(database, profile),
            _make_engine=make_engine,
        )

    # These parts are imported and made on first use: the window opens without them, and a search needs no client.

    @property
    def engine(self) -> "SearchEngine":
        return self._one("engine", self._make_engine)

    @property
    def upkeep(self) -> "IndexUpkeep":
        return self._one("upkeep", self._make_upkeep)

    @property
    def placeholders(self) -> "Placeholders":
        from notes_app.assistant.api.placeholders import Placeholders

        return self._one("placeholders", lambda: Placeholders(self.settings, self.database, self.engine.index))

    @property
    def api(self) -> "MeteredApi":
        from notes_app.assistant.api.metering import MeteredApi

        return self._one("api", lambda: MeteredApi(self.settings, self.key, self.spending, self.placeholders))

    def _make_upkeep(self) -> "IndexUpkeep":
        from notes_app.indexing.upkeep import IndexUpkeep

        engine = self.engine
        return IndexUpkeep(
            engine.folders,
            engine.index,
            engine.note_space,
            engine.note_indexer,
            engine.follower,
            engine.conversation_indexer,
            engine.embedder,
            engine.router,
            self.notify,
        )

    def _one(self, name: str, make: Callable[[], T]) -> T:
        """Unlike `cached_property`, this never makes two, whichever threads ask."""
        if name not in self._made:
            with self._making:
                if name not in self._made:
                    self._made[name] = make()
        made: T = self._made[name]
        return made

    def notify_once(self, notice: str) -> None:
        """Gives a notice only once that would otherwise come at every turn."""
        if notice not in self._notices_given:
            self._notices_given.add(notice)
            self.notify(notice)

    def store_of(self, conversation: str) -> Conversations:
        return self.private_conversations if is_private(conversation) else self.conversations

    def close(self) -> None:
        try:
            steps = [self.engine.close] if "engine" in self._made else []
            for step in (*steps, self.database.snapshot_if_due):
                try:
                    step()
                except (NotesError, OSError) as error:
                    self.notify(report(error))
        finally:
            self.database.close()
