"""What every part of the window is given."""

import tkinter as tk
from collections.abc import Callable

from notes_app.app import NotesApp
from notes_app.conversations.turns import Conversation
from notes_app.core.sources import Source
from notes_app.storage.settings import Settings
from notes_app.ui.messages import Flash, OpenSource
from notes_app.ui.toolkit.pump import Pump
from notes_app.ui.toolkit.theme import Theme
from notes_app.workers.background import Background
from notes_app.workers.events import DataChanged, IndexState, SettingsChanged


class Context:
    def __init__(
        self, root: tk.Tk, app: NotesApp, background: Background, pump: Pump, theme: Theme, settings: Settings
    ) -> None:
        self.root = root
        # Its services read files and databases, so they are called only inside work given to `pump.call`.
        self.app = app
        self.background = background
        self.pump = pump
        self.theme = theme
        # The Tk thread's own snapshots. Their handlers are the first, so all others find them already replaced.
        self.settings = settings
        self.index_state = IndexState()
        pump.on(SettingsChanged, root, self._settings_changed)
        pump.on(IndexState, root, self._index_changed)

    def copy(self, text: str) -> None:
        self.root.clipboard_clear()
        self.root.clipboard_append(text)
        self.pump.post(Flash("Copied"))

    def open_linked(self, target: str, written_in: Source | None = None) -> None:
        app = self.app
        self.pump.call(
            self.root,
            lambda: app.notes.follow_link(target, written_in),
            lambda hit: self.pump.post(OpenSource(hit)),
            lambda problem: self.pump.post(Flash(problem)),
        )

    def with_conversation(self, conversation_id: str, then: Callable[[Conversation], object]) -> None:
        """Does nothing for a conversation that has no question yet, and so is not stored."""

        def found(conversation: Conversation | None) -> None:
            if conversation:
                then(conversation)

        self.pump.call(self.root, lambda: self.app.conversations.find(conversation_id), found)

    def change_data(self, work: Callable[[], object], then: Callable[[], object] = lambda: None) -> None:
        """Runs work that changes conversations or memories, and then has every view load them again."""

        def done(_result: object) -> None:
            self.pump.post(DataChanged())
            then()

        self.pump.call(self.root, work, done, slow=True)

    def change_settings(
        self,
        owner: tk.Misc,
        work: Callable[[], object],
        then: Callable[[], object] = lambda: None,
        failed: Callable[[str], object] | None = None,
        *,
        slow: bool = False,
    ) -> None:
        """As `pump.call`, for work that changes the settings. The snapshot is new by the time of `then`."""

        def work_and_announce() -> None:
            work()
            self.background.index.follow_settings()
            self.pump.post(SettingsChanged(self.app.settings.read()))

        self.pump.call(owner, work_and_announce, lambda _: then(), failed, slow=slow)

    def _settings_changed(self, event: SettingsChanged) -> None:
        self.settings = event.settings

    def _index_changed(self, state: IndexState) -> None:
        self.index_state = state
