"""The app: the public Python API, and the services that the window, the command line and the MCP server call."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from notes_app.assistant.events import Emit
from notes_app.assistant.parts import Parts
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError, Notify
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.log import report
from notes_app.core.progress import Indexed, OnProgress, ignore
from notes_app.core.sources import MAIN_NAME
from notes_app.memory.memory import Memory
from notes_app.services.syncing import erase_traces_or_say_why
from notes_app.storage.log_file import start_logging
from notes_app.storage.paths import Paths

if TYPE_CHECKING:
    from notes_app.services.answers import AnswerService
    from notes_app.services.asking import AskingService
    from notes_app.services.backups import BackupService
    from notes_app.services.changes import ChangeService
    from notes_app.services.conversations import ConversationService
    from notes_app.services.editing import EditingService
    from notes_app.services.folders import FolderService
    from notes_app.services.indexing import IndexingService
    from notes_app.services.memories import MemoryService
    from notes_app.services.notes import NotesService
    from notes_app.services.other_assistants import OtherAssistantsService
    from notes_app.services.proposals import ProposalService
    from notes_app.services.search import SearchService
    from notes_app.services.settings import SettingsService
    from notes_app.services.tables import TableService
    from notes_app.services.today import TodayService
    from notes_app.services.withholding import WithholdingService


class NotesApp:
    """Its methods are public. Its services are for the app's own front ends, and may change."""

    def __init__(
        self,
        home: str | Path | None = None,
        *,
        notify: Notify = ignore,
        may_own_chroma: bool = True,
        unattended: bool = False,
    ) -> None:
        """With `unattended`, or with no `notify`, the notice of a repair is kept for a run that the user sees."""
        paths = Paths.find(home)
        paths.create()
        start_logging(paths.log_file)
        self.notify = notify
        is_watched = notify is not ignore and not unattended
        self._parts = parts = Parts.open(paths, notify, may_own_chroma=may_own_chroma, is_watched=is_watched)
        # An earlier run may have been killed, or have run out of room, just after it forgot something.
        erase_traces_or_say_why(parts)
        self._finish_interrupted_writing()

    def _finish_interrupted_writing(self) -> None:
        try:
            if self._parts.database.with_repair(self._parts.changes.unfinished):
                self.changes.finish_interrupted()
        except (NotesError, OSError) as error:
            self.notify(f"A change to your notes was interrupted, and is not settled yet. {report(error)}")

    # Each service is imported on first use, so that a command waits only for those that it calls. A service holds
    # nothing but what can be made again, so two threads that build one at the same moment do no harm. The Tk thread
    # builds some, so building one must not touch `Parts.engine`, which opens the index.

    @cached_property
    def answers(self) -> "AnswerService":
        from notes_app.services.answers import AnswerService

        return AnswerService(self._parts)

    @cached_property
    def today(self) -> "TodayService":
        from notes_app.services.today import TodayService

        return TodayService(self._parts)

    @cached_property
    def asking(self) -> "AskingService":
        from notes_app.services.asking import AskingService

        return AskingService(self._parts)

    @cached_property
    def changes(self) -> "ChangeService":
        from notes_app.services.changes import ChangeService

        return ChangeService(self._parts)

    @cached_property
    def editing(self) -> "EditingService":
        from notes_app.services.editing import EditingService

        return EditingService(self._parts)

    @cached_property
    def conversations(self) -> "ConversationService":
        from notes_app.services.conversations import ConversationService

        return ConversationService(self._parts)

    @cached_property
    def folders(self) -> "FolderService":
        from notes_app.services.folders import FolderService

        return FolderService(self._parts)

    @cached_property
    def proposals(self) -> "ProposalService":
        from notes_app.services.proposals import ProposalService

        return ProposalService(self._parts)

    @cached_property
    def indexing(self) -> "IndexingService":
        from notes_app.services.indexing import IndexingService

        return IndexingService(self._parts)

    @cached_property
    def backups(self) -> "BackupService":
        from notes_app.services.backups import BackupService

        return BackupService(self._parts)

    @cached_property
    def memories(self) -> "MemoryService":
        from notes_app.services.memories import MemoryService

        return MemoryService(self._parts)

    @cached_property
    def notes(self) -> "NotesService":
        from notes_app.services.notes import NotesService

        return NotesService(self._parts)

    @cached_property
    def other_assistants(self) -> "OtherAssistantsService":
        from notes_app.services.other_assistants import OtherAssistantsService

        return OtherAssistantsService(self._parts)

    @cached_property
    def searches(self) -> "SearchService":
        from notes_app.services.search import SearchService

        return SearchService(self._parts)

    @cached_property
    def settings(self) -> "SettingsService":
        from notes_app.services.settings import SettingsService

        return SettingsService(self._parts)

    @cached_property
    def tables(self) -> "TableService":
        from notes_app.services.tables import TableService

        return TableService(self._parts)

    @cached_property
    def withholding(self) -> "WithholdingService":
        from notes_app.services.withholding import WithholdingService

        return WithholdingService(self._parts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._parts.close()

    def index(
        self,
        folder: str | Path | None = None,
        *,
        rebuild: bool = False,
        keywords_only: bool = False,
        on_progress: OnProgress = ignore,
    ) -> Indexed:
        """Makes `folder` the main notes folder, and returns when its index is current. With none, it does them all."""
        if folder is not None:
            self.folders.choose_folder(folder)
        only = None if folder is None else MAIN_NAME
        return self.indexing.index(rebuild=rebuild, keywords_only=keywords_only, on_progress=on_progress, only=only)

    def refresh(self, *, notes: bool = True) -> None:
        """Catches up with the folder and the shared memories. The window does this by itself."""
        self.indexing.refresh(notes=notes)

    def search(
        self, query: str, *, scope: str | None = None, limit: int = 10, filters: Filters = NO_FILTERS
    ) -> list[Hit]:
        """`scope` is "notes", "turns" or "memories". With none, all three are searched."""
        return self.searches.search(query, scope=scope, limit=limit, filters=filters)

    def ask(
        self,
        question: str | None,
        conversation: str | None = None,
        *,
        on_event: Emit = ignore,
        attach: Sequence[str | Path] = (),
    ) -> Turn:
        """One whole turn; with no question, a retry. A failure is in the turn's `state` and `problem`.

        A file that cannot be attached raises a NotesError, and then nothing is stored or sent.
        """
        files = [attach] if isinstance(attach, str | Path) else attach
        attachments = [self.conversations.read_attachment(file) for file in files]
        return self.asking.ask(question, conversation, on_event, attachments)

    def remember(self, text: str, *, agent: str = "", topic: str = "", **details: Any) -> Memory:
        """`agent` names the assistant that it comes from. `details` are `kind`, `project` and `importance`."""
        return self.memories.add(text, agent=agent, topic=topic, **details)

    def forget(self, memory_id: str) -> None:
        self.memories.forget(memory_id)
