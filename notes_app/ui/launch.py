"""Shows a window that takes typing first, and loads everything else behind it.

Nothing slow to import is imported at the top of this file.
"""

import gc
import os
import queue
import sys
import threading
import tkinter as tk
from dataclasses import dataclass
from typing import TYPE_CHECKING, assert_never

from notes_app.services.startup import APP_TITLE, AlreadyOpen, WindowService
from notes_app.ui.frame import restore_frame
from notes_app.ui.toolkit import platform

if TYPE_CHECKING:
    from notes_app.ui.session import Loaded, Session


# MERGED early_box: A plain box that takes typing from the moment the window shows, until the real question box is there.

# Of the window's width, and in pixels from its foot: about where the real one will be.
WIDTH_SHARE = 0.5
ABOVE_THE_FOOT = 50
_HALF_BRIGHTNESS = 0x8000


class EarlyBox(tk.Text):
    def __init__(self, root: tk.Tk, scale: float) -> None:
        ground = root.cget("background")
        ink = "#1b1e23" if root.winfo_rgb(ground)[1] > _HALF_BRIGHTNESS else "#e7e9ed"
        super().__init__(root, height=2, wrap="word", font="TkDefaultFont", borderwidth=0, highlightthickness=0)
        self.configure(background=ground, foreground=ink, insertbackground=ink)
        self.place(relx=0.47, rely=1, y=-round(ABOVE_THE_FOOT * scale), anchor="s", relwidth=WIDTH_SHARE)
        # Nothing is sent before the user has seen which conversation it would go to.
        self.bind("<Return>", lambda _: "break")
        self.focus_set()

    def hand_over(self, box: tk.Text) -> None:
        """It keeps the focus until the real box is on the screen, so keys that are on their way are passed on."""

        def pass_on(event: "tk.Event[tk.Misc]") -> str:
            if event.char.isprintable():
                box.insert("end", event.char)
            return "break"

        box.insert("end", self.get("1.0", "end-1c"))
        self.delete("1.0", "end")
        self.lower()
        self.configure(takefocus=False)
        self.bind("<Key>", pass_on)


# MERGED launch: Shows a window that takes typing first, and loads everything else behind it.
#
# Nothing slow to import is imported at the top of this file.

LOAD_CHECK_MS = 5
# A busy worker otherwise holds the interpreter for 5 ms at each of Tk's many calls.
SWITCH_SECONDS = 0.0005


@dataclass(frozen=True)
class _IconsRead:
    images: list[bytes]


@dataclass(frozen=True)
class _AppLoaded:
    loaded: "Loaded"


@dataclass(frozen=True)
class _OpenElsewhere:
    pass


@dataclass(frozen=True)
class _LoadFailed:
    problem: str


_LoaderNews = _IconsRead | _AppLoaded | _OpenElsewhere | _LoadFailed


class Launcher:
    def __init__(self) -> None:
        self.session: Session | None = None
        self.exit_status = 0
        self._service = WindowService()
        self._news: queue.SimpleQueue[_LoaderNews] = queue.SimpleQueue()
        # Tk drops an image that Python no longer holds.
        self._icons: list[tk.PhotoImage] = []
        # The one file that this thread reads, before there is a window to freeze: it must open at its old place.
        remembered = self._service.remembered_state()

        platform.before_root()
        self.root = tk.Tk(className="notes-app")
        platform.after_root(self.root)
        self._scale = platform.screen_scale(self.root)
        self.root.title(APP_TITLE)
        restore_frame(self.root, self._scale, remembered)
        platform.when_asked_to_quit(self.root, self.quit)
        self.early_box = EarlyBox(self.root, self._scale)
        self.root.update()

        threading.Thread(target=_load, args=(self._service, self._news), daemon=True).start()
        self._timer = self.root.after(LOAD_CHECK_MS, self._check_on_loader)

    def quit(self) -> None:
        self.root.after_cancel(self._timer)
        if session := self.session:
            self.session = None
            session.close()
        self.root.destroy()

    def _check_on_loader(self) -> None:
        if self._news.empty():
            self._timer = self.root.after(LOAD_CHECK_MS, self._check_on_loader)
            return
        match news := self._news.get():
            case _IconsRead(images):
                self._timer = self.root.after(LOAD_CHECK_MS, self._check_on_loader)
                self._icons = [tk.PhotoImage(master=self.root, data=image) for image in images]
                platform.set_icons(self.root, self._icons)
            case _AppLoaded(loaded):
                self._fill_window(loaded)
            case _OpenElsewhere():
                _say(f"{APP_TITLE} is open already.")
                self.root.destroy()
            case _LoadFailed(problem):
                self._fail(problem)
            case _:
                assert_never(news)

    def _fill_window(self, loaded: "Loaded") -> None:
        from notes_app.ui.session import Session

        try:
            self.session = Session(self.root, self._scale, self._service, loaded, self.quit)
            self.early_box.hand_over(self.session.window.chat.composer.text)
        except Exception as error:
            threading.Thread(target=_report_failure, args=(error, self._news), daemon=True).start()
            self._timer = self.root.after(LOAD_CHECK_MS, self._check_on_loader)

    def _fail(self, problem: str) -> None:
        from tkinter import messagebox

        self.exit_status = 1
        where = f"The log is {self._service.log_file}"
        _say(f"{problem} {where}")
        self.root.withdraw()
        messagebox.showerror("Could not start", problem, detail=where)
        self.root.destroy()


def _load(service: WindowService, news: "queue.SimpleQueue[_LoaderNews]") -> None:
    """The loader thread."""
    try:
        news.put(_IconsRead(service.icons()))
        service.start_log()
        service.lock.take()
        from notes_app.ui.session import load_app

        news.put(_AppLoaded(load_app(service)))
    except AlreadyOpen:
        news.put(_OpenElsewhere())
    except Exception as error:
        _report_failure(error, news)


def _report_failure(error: Exception, news: "queue.SimpleQueue[_LoaderNews]") -> None:
    """This writes to the log, so it is not for the Tk thread."""
    from notes_app.core.log import report

    news.put(_LoadFailed(report(error)))


def _say(text: str) -> None:
    # A windowed program on Windows has no standard error.
    if sys.stderr:
        print(text, file=sys.stderr)


def tune_interpreter() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    # A full collection walks every imported object, and holds up drawing while it does.
    gc.set_threshold(20_000, 20, 100)


def run() -> int:
    tune_interpreter()
    try:
        launcher = Launcher()
    except tk.TclError as error:
        _say(f"The window cannot open ({error}). For the command line, run: notes-app --help")
        return 1
    import signal

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: launcher.root.after_idle(launcher.quit))
    launcher.root.mainloop()
    # Everything is stored by now. A worker still in a native library must not hold up or crash the exit.
    os._exit(launcher.exit_status)
