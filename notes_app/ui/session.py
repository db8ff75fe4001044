"""The life of the filled window: loading the app, joining it to the widgets and the workers, and closing it all."""

import queue
import threading
import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass

from notes_app.app import NotesApp
from notes_app.core.log import report
from notes_app.services.startup import WindowService, WindowState
from notes_app.storage.api_key import KeyState
from notes_app.storage.settings import Settings
from notes_app.ui.appearance import wants_dark
from notes_app.ui.commands import install_menus
from notes_app.ui.context import Context
from notes_app.ui.dialogs.withholding import ask_about_obsidian_when_due
from notes_app.ui.frame import come_forward
from notes_app.ui.messages import ComeForward, Notice
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.pump import Pump
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.window import MainWindow
from notes_app.workers.background import Background


@dataclass(frozen=True)
class Loaded:
    """The app, and all that has to be read before the window can be filled."""

    app: NotesApp
    events: "queue.SimpleQueue[object]"
    background: Background
    settings: Settings
    state: WindowState
    dark: bool
    key: KeyState


def load_app() -> Loaded:
    """Opens files and databases, so it runs on the loader thread."""
    events: queue.SimpleQueue[object] = queue.SimpleQueue()
    app = NotesApp(notify=lambda text: events.put(Notice(text)))
    settings = app.settings.read()
    return Loaded(
        app=app,
        events=events,
        background=Background(app, events),
        settings=settings,
        state=WindowState.from_json(settings.window),
        dark=wants_dark(settings),
        key=app.settings.key_state(),
    )


class Session:
    def __init__(
        self, root: tk.Tk, theme: Theme, service: WindowService, loaded: Loaded, quit_: Callable[[], None]
    ) -> None:
        self._root = root
        self._service = service
        self._closing = threading.Event()
        self._has_workers = False
        pump = Pump(root, loaded.events)
        theme.apply(loaded.dark, loaded.settings.text_size)
        self.context = Context(root, loaded.app, loaded.background, pump, theme, loaded.settings)
        root.report_callback_exception = lambda _kind, error, _trace: self._report(error)

        self.window = MainWindow(self.context, loaded.state, loaded.key)
        install_menus(self.window, service, quit_)
        ask_about_obsidian_when_due(self.context)
        pump.on(ComeForward, root, self._come_forward)
        if platform.MAC:
            root.createcommand("::tk::mac::ReopenApplication", lambda: come_forward(root))
        root.update_idletasks()
        # This runs as a callback, so that a failure is reported and the window still opens.
        root.after_idle(platform.serve_screen_readers, root, self.window.workbench.spoken_names)

    def start_workers(self) -> None:
        """Call this once the window is drawn. The workers begin with imports, which would slow the drawing."""
        if self._has_workers:
            return
        self._has_workers = True
        pump = self.context.pump
        pump.start()
        self.context.background.start()
        threading.Thread(
            target=self._service.lock.answer_second_launches,
            args=(lambda request: pump.post(ComeForward(request)), self._closing),
            daemon=True,
        ).start()

    def close(self) -> None:
        """Takes the window off the screen at once, and returns when everything is stored."""
        self.start_workers()
        self._closing.set()
        state = self.window.current_state()
        self.window.chat.draft.save()
        self._root.withdraw()
        self._root.update_idletasks()
        self.context.pump.close()
        closer = threading.Thread(
            target=_shut_down, args=(self.context.app, self.context.background, self._service, state)
        )
        closer.start()
        closer.join()

    def _come_forward(self, event: ComeForward) -> None:
        come_forward(self._root)
        self.window.go_to(event.request)

    def _report(self, error: BaseException) -> None:
        """Shows a failure in one of Tk's callbacks, once a worker has written it to the log."""
        pump = self.context.pump
        pump.call(self._root, lambda: report(error), lambda problem: pump.post(Notice(problem)))


def _shut_down(app: NotesApp, background: Background, service: WindowService, state: WindowState) -> None:
    """A step that fails does not keep the later ones from running."""
    steps: list[Callable[[], object]] = [
        lambda: app.settings.remember_window(state.to_json()),
        background.close,
        app.close,
        service.lock.release,
    ]
    for step in steps:
        try:
            step()
        except Exception as error:
            report(error)
