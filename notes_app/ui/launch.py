"""Opens the window first, and loads everything else behind it."""

import gc
import json
import os
import queue
import re
import sys
import threading
import tkinter as tk
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from notes_app.core.errors import NotesError
from notes_app.core.installation import PACKAGE
from notes_app.storage.paths import Paths
from notes_app.ui.toolkit import platform

if TYPE_CHECKING:
    from notes_app.app import NotesApp
    from notes_app.ui.window import MainWindow

TITLE = "Notes Assistant"
DEFAULT_SIZE, MINIMUM_SIZE = (1200, 760), (520, 420)
RAISE_CHECK_MS = 700
LOCK_ATTEMPTS = 300
# A busy worker otherwise holds the interpreter for 5 ms at each of Tk's many calls.
SWITCH_SECONDS = 0.0005


class AlreadyOpen(Exception):
    pass


class Launcher:
    def __init__(self) -> None:
        platform.before_root()
        self.root = root = tk.Tk(className="notes-app")
        self.window: MainWindow | None = None
        self.exit_status = 0
        self._paths = Paths.find()
        self._raise_request = self._paths.data / "window.raise"
        self._events: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._loaded: queue.SimpleQueue[tuple[NotesApp, bool] | Exception] = queue.SimpleQueue()
        self._lock: Any = None
        platform.after_root(root)
        self._scale = platform.screen_scale(root)
        root.title(TITLE)
        self._restore_frame()
        root.protocol("WM_DELETE_WINDOW", self.quit)
        root.update()
        self._icons = [
            tk.PhotoImage(master=root, data=(PACKAGE / "data" / f"icon-{size}.png").read_bytes()) for size in (128, 32)
        ]
        root.iconphoto(True, *self._icons)
        threading.Thread(target=self._load, daemon=True).start()
        self._timer = root.after(10, self._wait_for_load)

    def _restore_frame(self) -> None:
        """Read as bare JSON: checking the settings takes longer than showing the window."""
        root = self.root
        width, height = (round(side * self._scale) for side in DEFAULT_SIZE)
        root.minsize(*(round(side * self._scale) for side in MINIMUM_SIZE))
        root.geometry(f"{min(width, root.winfo_screenwidth())}x{min(height, root.winfo_screenheight() * 9 // 10)}")
        root.configure(background="#ffffff")
        with suppress(OSError, ValueError, KeyError, TypeError, tk.TclError):
            state = json.loads(self._paths.settings.read_bytes())["window"]
            root.configure(background=state["background"])
            width, height, x, y = map(int, re.findall(r"-?\d+", state["geometry"]))
            # The screen that it was on may be gone.
            # Tk reports 0, 0 for a window that the window manager placed.
            on_screen = (
                (x, y) != (0, 0) and 0 <= x < root.winfo_vrootwidth() - 100 and 0 <= y < root.winfo_vrootheight() - 100
            )
            root.geometry(
                f"{min(width, root.winfo_vrootwidth())}x{min(height, root.winfo_vrootheight())}"
                + f"+{x}+{y}" * on_screen
            )

    def _load(self) -> None:
        try:
            from notes_app.storage.files import file_lock
            from notes_app.storage.log_file import start_logging

            self._paths.create()
            start_logging(self._paths.log_file)
            self._lock = file_lock(self._paths.data / "window")
            self._take_lock()
            from notes_app.app import NotesApp
            from notes_app.ui.messages import Notice
            from notes_app.ui.window import wants_dark

            app = NotesApp(notify=lambda text: self._events.put(Notice(text)))
            self._loaded.put((app, wants_dark(app.settings.current.theme)))
        except Exception as error:
            self._loaded.put(error)

    def _take_lock(self) -> None:
        """Its holder either comes forward, or is closing and will let go."""
        for attempt in range(LOCK_ATTEMPTS):
            with suppress(TimeoutError):
                self._lock.acquire(timeout=0.1)
                return
            if not attempt:
                self._raise_request.touch(0o600)
            elif not self._raise_request.exists():
                raise AlreadyOpen
        raise NotesError(f"{TITLE} is open already, but does not answer. End it, and start it again.")

    def _wait_for_load(self) -> None:
        if self._loaded.empty():
            self._timer = self.root.after(10, self._wait_for_load)
            return
        try:
            loaded = self._loaded.get()
            if isinstance(loaded, Exception):
                raise loaded
            self._build(*loaded)
        except AlreadyOpen:
            if sys.stderr:
                print(f"{TITLE} is open already.", file=sys.stderr)
            self.root.destroy()
        except Exception as error:
            self._fail(error)

    def _build(self, app: "NotesApp", dark: bool) -> None:
        from notes_app.core.log import report
        from notes_app.ui.context import Context
        from notes_app.ui.messages import Notice, SettingsChanged
        from notes_app.ui.toolkit.pump import Pump
        from notes_app.ui.toolkit.theme import Theme
        from notes_app.ui.window import MainWindow
        from notes_app.workers.background import Background

        root = self.root
        theme = Theme(root, self._scale, dark, app.settings.current.text_size)
        context = Context(root, app, Background(app, self._events), Pump(root, self._events), theme)
        root.report_callback_exception = lambda _kind, error, _trace: self._events.put(Notice(report(error)))
        window = self.window = MainWindow(context, self.quit)
        context.pump.on(SettingsChanged, root, lambda _: context.background.follow_settings())
        if platform.MAC:
            root.createcommand("::tk::mac::Quit", self.quit)
            root.createcommand("::tk::mac::ShowPreferences", window.open_settings)
            root.createcommand("::tk::mac::ReopenApplication", self._come_forward)
        root.update_idletasks()
        context.background.start()
        self._raise_request.unlink(missing_ok=True)
        self._watch_for_second_launch()

    def _watch_for_second_launch(self) -> None:
        self._timer = self.root.after(RAISE_CHECK_MS, self._watch_for_second_launch)
        if self._raise_request.exists():
            self._raise_request.unlink(missing_ok=True)
            self._come_forward()

    def _come_forward(self) -> None:
        root = self.root
        root.deiconify()
        root.attributes("-topmost", True)
        root.lift()
        root.attributes("-topmost", False)
        (root.focus_lastfor() or root).focus_force()

    def _fail(self, error: Exception) -> None:
        from tkinter import messagebox

        from notes_app.core.log import report

        self.exit_status, problem, where = 1, report(error), f"The log is {self._paths.log_file}"
        if sys.stderr:
            print(problem, where, file=sys.stderr)
        self.root.withdraw()
        messagebox.showerror("Could not start", problem, detail=where)
        self.root.destroy()

    def quit(self) -> None:
        from notes_app.core.log import report

        self.root.after_cancel(self._timer)
        if window := self.window:
            self.window, context = None, window.context
            state = window.remembered_state()
            window.chat.save_draft()
            self.root.withdraw()
            self.root.update_idletasks()
            steps = (
                context.pump.close,
                lambda: context.app.settings.update(window=state),
                context.background.close,
                context.app.close,
            )
            for step in steps:
                try:
                    step()
                except Exception as error:
                    report(error)
            self._lock.release()
        self.root.destroy()


def tune_interpreter() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    # A full collection walks every imported object, and holds up drawing while it does.
    gc.set_threshold(20_000, 20, 100)


def run() -> int:
    tune_interpreter()
    try:
        launcher = Launcher()
    except tk.TclError as error:
        print(f"The window cannot open ({error}). For the command line, run: notes-app --help", file=sys.stderr)
        return 1
    import signal

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: launcher.root.after_idle(launcher.quit))
    launcher.root.mainloop()
    # Everything is stored by now. A worker still in a native library must not hold up or crash the exit.
    os._exit(launcher.exit_status)
