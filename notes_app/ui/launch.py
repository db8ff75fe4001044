"""Shows a window that takes typing first, and loads everything else behind it.

Nothing slow to import is imported at the top of this file.
"""

import gc
import os
import queue
import sys
import threading
import tkinter as tk
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from notes_app.core.importing import without_collecting
from notes_app.services.startup import APP_TITLE, AlreadyOpen, WindowService
from notes_app.ui.frame import restore_frame
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import bind_key

if TYPE_CHECKING:
    from notes_app.ui.session import Loaded, Session
    from notes_app.ui.toolkit.images import Masks


# The early box stands about where the real one will: its share of the window's width, and pixels from the bottom.
WIDTH_SHARE = 0.5
ABOVE_THE_FOOT = 50
_HALF_BRIGHTNESS = 0x8000

LOAD_CHECK_MS = 5
# A busy worker otherwise holds the interpreter for 5 ms at each of Tk's many calls.
SWITCH_SECONDS = 0.0005


def _is_dark(root: tk.Tk) -> bool:
    return root.winfo_rgb(root.cget("background"))[1] < _HALF_BRIGHTNESS


class EarlyBox(tk.Text):
    """A plain box that takes typing from the moment the window shows, until the real question box is there."""

    def __init__(self, root: tk.Tk, scale: float) -> None:
        ground = root.cget("background")
        ink = "#e7e9ed" if _is_dark(root) else "#1b1e23"
        super().__init__(root, height=2, wrap="word", font="TkDefaultFont", borderwidth=0, highlightthickness=0)
        self.configure(background=ground, foreground=ink, insertbackground=ink)
        self.place(relx=0.47, rely=1, y=-round(ABOVE_THE_FOOT * scale), anchor="s", relwidth=WIDTH_SHARE)
        # The question that Enter ended. It goes as soon as the window is filled.
        self.entered = ""
        self._shown = tk.Label(root, background=ground, foreground=ink, anchor="e")
        bind_key(self, "<Return>", self._enter)
        # Without a binding of its own, Shift+Return would count as Return.
        self.bind("<Shift-Return>", lambda _: None)
        self.focus_set()

    def _enter(self) -> None:
        if not self.entered and (typed := self.get("1.0", "end-1c").strip()):
            self.entered = typed
            self.delete("1.0", "end")
            self._shown.configure(text=typed, wraplength=self.winfo_width())
            self._shown.place(in_=self, relwidth=1, y=-self.winfo_height(), anchor="sw")

    def hand_over(self, box: tk.Text, send: Callable[[], object]) -> None:
        """Moves the text to the real box. Keys still come here until that is on the screen, and are passed on."""

        def pass_on(event: "tk.Event[tk.Misc]") -> str:
            if event.char.isprintable():
                box.insert("end", event.char)
            return "break"

        box.insert("end", self.get("1.0", "end-1c"))
        self.delete("1.0", "end")
        self._shown.destroy()
        self.lower()
        self.configure(takefocus=False)
        self.bind("<Key>", pass_on)
        bind_key(self, "<Return>", send)


# What the loader thread sends: icons and their masks, and then the app, or word of another window, or a problem.
_LoaderNews: TypeAlias = "tuple[list[bytes], Masks] | Loaded | AlreadyOpen | str"


class Startup:
    def __init__(self) -> None:
        self.session: Session | None = None
        self.exit_status = 0
        self._service = WindowService()
        self._news: queue.SimpleQueue[_LoaderNews] = queue.SimpleQueue()
        # Tk drops an image that Python no longer holds.
        self._icons: list[tk.PhotoImage] = []
        # This is the only file that the Tk thread reads: the window must open at its old place, and cannot freeze yet.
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
        if self.session and not all(ask() for ask in self.session.window.workbench.may_quit):
            return
        self.root.after_cancel(self._timer)
        if session := self.session:
            self.session = None
            session.close()
        self.root.destroy()

    def _check_on_loader(self) -> None:
        if self._news.empty():
            self._timer = self.root.after(LOAD_CHECK_MS, self._check_on_loader)
            return
        match self._news.get():
            case (images, masks):
                self._timer = self.root.after(LOAD_CHECK_MS, self._check_on_loader)
                self._icons = [tk.PhotoImage(master=self.root, data=image) for image in images]
                platform.set_icons(self.root, self._icons)
                self._make_theme(masks)
            case AlreadyOpen():
                _say(f"{APP_TITLE} is open already.")
                self.root.destroy()
            case str(problem):
                self._fail(problem)
            case loaded:
                self._fill_window(loaded)

    def _make_theme(self, masks: "Masks") -> None:
        """Tk draws the theme's images while the loader is still importing. The settings may yet correct the guess."""
        from notes_app.ui.toolkit.theme import DEFAULT_SIZE, Theme

        self._theme = Theme(self.root, self._scale, _is_dark(self.root), DEFAULT_SIZE, masks)

    def _fill_window(self, loaded: "Loaded") -> None:
        from notes_app.ui.session import Session

        try:
            self.session = Session(self.root, self._theme, self._service, loaded, self.quit)
            window = self.session.window
            window.ask_first(self.early_box.entered)
            self.early_box.hand_over(window.chat.composer.text, window.send)
            self.root.update()
            # The window may have been closed meanwhile.
            if self.session:
                self.session.start_workers()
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
    """Runs on the loader thread."""
    try:
        news.put((service.icons(), service.icon_masks()))
        service.start_log()
        service.lock.take()
        with without_collecting():
            from notes_app.ui.session import load_app

        news.put(load_app())
    except AlreadyOpen:
        news.put(AlreadyOpen())
    except Exception as error:
        _report_failure(error, news)


def _report_failure(error: Exception, news: "queue.SimpleQueue[_LoaderNews]") -> None:
    """Writes to the log, so do not call this on the Tk thread."""
    from notes_app.core.log import report

    news.put(report(error))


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
        startup = Startup()
    except tk.TclError as error:
        _say(f"The window cannot open ({error}). For the command line, run: notes-app --help")
        return 1
    import signal

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: startup.root.after_idle(startup.quit))
    startup.root.mainloop()
    # Everything is stored by now. A worker still in a native library must not hold up or crash the exit.
    os._exit(startup.exit_status)
