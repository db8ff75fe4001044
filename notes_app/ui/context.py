"""What every part of the window is given: the app, the pump, the theme, and the one way to perform an action."""

import tkinter as tk
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from notes_app.app import NotesApp
from notes_app.conversations.turns import Conversation
from notes_app.core.sources import Source
from notes_app.storage.settings import Settings
from notes_app.ui.messages import Flash, Notice, OpenSource
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.pump import Pump
from notes_app.ui.toolkit.theme import Theme
from notes_app.workers.background import Background
from notes_app.workers.events import DataChanged, IndexState, SettingsChanged

T = TypeVar("T")
# A string shows for a moment near the top of the window. A notice goes into the banner.
Outcome = str | Notice


class Asker(Protocol):
    """A dialog or form that has a line of its own for problems."""

    def winfo_exists(self) -> bool: ...

    def show_problem(self, problem: str) -> None:
        """An empty problem clears the line."""


class Context:
    def __init__(
        self, root: tk.Tk, app: NotesApp, background: Background, pump: Pump, theme: Theme, settings: Settings
    ) -> None:
        self.root = root
        # The app's services read files and databases, so call them only inside work given to `perform` or `pump.call`.
        self.app = app
        self.background = background
        self.pump = pump
        self.theme = theme
        # The Tk thread's own snapshots. Their handlers are the first, so all others find them already replaced.
        self.settings = settings
        self.index_state = IndexState()
        pump.on(SettingsChanged, root, self._settings_changed)
        pump.on(IndexState, root, self._index_changed)

    def perform(
        self,
        work: Callable[[], T],
        say: Outcome | Callable[[T], Outcome] = "",
        *,
        then: Callable[[T], object] | None = None,
        asker: Asker | None = None,
        changes_settings: bool = False,
        slow: bool = True,
    ) -> None:
        """Does what the user asked for, off the Tk thread, and reports how it went. To load data, use `pump.call`.

        On success every view is refreshed and `say` is shown. `then` runs too, unless `asker` has been closed.
        A failure is shown in `asker` if that is still open, and otherwise in the banner.
        Work that is not `slow` keeps its order, and is finished before the app quits.
        """

        def run() -> T:
            result = work()
            if changes_settings:
                self.background.index.follow_settings()
                self.pump.post(SettingsChanged(self.app.settings.read()))
            return result

        def succeeded(result: T) -> None:
            self.pump.post(DataChanged())
            if words := say(result) if callable(say) else say:
                self.pump.post(Flash(words) if isinstance(words, str) else words)
            if then and (asker is None or asker.winfo_exists()):
                then(result)

        def failed(problem: str) -> None:
            if asker and asker.winfo_exists():
                asker.show_problem(problem)
            else:
                self.pump.post(Notice(problem))

        if asker and asker.winfo_exists():
            asker.show_problem("")
        self.pump.call(self.root, run, succeeded, failed, slow=slow)

    def set_settings(self, **values: Any) -> None:
        self.perform(lambda: self.app.settings.change(**values), changes_settings=True, slow=False)

    def copy(self, text: str) -> None:
        self.root.clipboard_clear()
        self.root.clipboard_append(text)
        self.pump.post(Flash("Copied"))

    def open_url(self, url: str) -> None:
        self.pump.call(self.root, lambda: platform.open_link(url), slow=True)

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

    def _settings_changed(self, event: SettingsChanged) -> None:
        self.settings = event.settings

    def _index_changed(self, state: IndexState) -> None:
        self.index_state = state
