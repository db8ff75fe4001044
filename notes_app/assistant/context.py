"""What turns and background jobs work with."""

from dataclasses import dataclass, field

from notes_app.assistant.api.metering import MeteredApi
from notes_app.conversations.jobs import Jobs
from notes_app.core.errors import Notify
from notes_app.indexing.upkeep import IndexUpkeep
from notes_app.memory.store import Memories
from notes_app.search.engine import SearchEngine
from notes_app.storage.files import ReentrantLock
from notes_app.storage.leases import Leases
from notes_app.storage.settings_file import SettingsFile


@dataclass(frozen=True)
class AssistantContext:
    settings: SettingsFile
    api: MeteredApi
    engine: SearchEngine
    upkeep: IndexUpkeep
    memories: Memories
    jobs: Jobs
    leases: Leases
    writing_lock: ReentrantLock
    notify: Notify
    _said: set[str] = field(default_factory=set)

    def notify_once(self, notice: str) -> None:
        """For what would otherwise be said at every turn."""
        if notice not in self._said:
            self._said.add(notice)
            self.notify(notice)
