"""What the window needs before the app exists.

This is imported before the window shows, so whatever is slow to import is imported where it is used.
"""

import json
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from notes_app.core.errors import NotesError
from notes_app.core.installation import PACKAGE
from notes_app.storage.paths import Paths

if TYPE_CHECKING:
    from filelock import BaseFileLock


LOCK_ATTEMPTS = 300
LOCK_ATTEMPT_SECONDS = 0.1
REQUEST_CHECK_SECONDS = 0.15

APP_TITLE = "Notes Assistant"
ICON_SIZES = (128, 32)
_TK_GEOMETRY = re.compile(r"(?P<width>\d+)x(?P<height>\d+)\+?(?P<x>-?\d+)\+?(?P<y>-?\d+)")


class AlreadyOpen(Exception):
    """Another window has the data folder, and has come forward."""


class Request(NamedTuple):
    """What the window is to show as it comes forward. With nothing set, it shows what it did."""

    # The note's label, as `Source.label` gives it.
    note: str = ""
    line: int = 1
    # What to put into the box of a new conversation.
    question: str | None = None
    # What to put into the box that adds a line to today's note.
    capture: str | None = None


class WindowLock:
    """Only one window may be open on a data folder. A second launch leaves a file that asks it to come forward."""

    def __init__(self, data_folder: Path) -> None:
        self._data_folder = data_folder
        self._request_file = data_folder / "window.raise"
        self._details_file = data_folder / "window.open"
        self._lock: BaseFileLock | None = None

    def take(self) -> None:
        """Takes the lock. A window that holds it either comes forward (`AlreadyOpen`), or is closing and lets go."""
        from notes_app.storage.files import file_lock

        self._lock = file_lock(self._data_folder / "window")
        if _acquired(self._lock):
            return
        self._request_file.touch(0o600)
        for _ in range(LOCK_ATTEMPTS):
            if _acquired(self._lock):
                return
            if not self._request_file.exists():
                raise AlreadyOpen
        raise NotesError("Notes Assistant is open already, but does not answer. End it, and start it again.")

    def leave(self, request: Request) -> None:
        """Leaves the request for the window that is open, or else for the next one to open."""
        from notes_app.storage.files import write_private

        write_private(self._details_file, json.dumps(request))

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    def answer_second_launches(self, come_forward: Callable[[Request], object], stop: threading.Event) -> None:
        """Blocks until `stop` is set."""
        # A request that is there already is this launch's own, from waiting for a window that was closing.
        self._request_file.unlink(missing_ok=True)
        if self._details_file.exists():
            come_forward(self._take_request())
        while not stop.wait(REQUEST_CHECK_SECONDS):
            if self._request_file.exists():
                self._request_file.unlink(missing_ok=True)
                come_forward(self._take_request())

    def _take_request(self) -> Request:
        request = Request()
        with suppress(OSError, ValueError, TypeError):
            request = Request(*json.loads(self._details_file.read_bytes()))
        self._details_file.unlink(missing_ok=True)
        return request


def _acquired(lock: "BaseFileLock") -> bool:
    try:
        lock.acquire(timeout=LOCK_ATTEMPT_SECONDS)
    except TimeoutError:
        return False
    return True


@dataclass(frozen=True)
class Frame:
    """A window's size and place on the screen, in pixels."""

    width: int
    height: int
    x: int
    y: int

    @classmethod
    def parse(cls, geometry: str) -> "Frame | None":
        found = _TK_GEOMETRY.fullmatch(geometry)
        if not found:
            return None
        return cls(int(found["width"]), int(found["height"]), int(found["x"]), int(found["y"]))

    def __str__(self) -> str:
        return f"{self.width}x{self.height}+{self.x}+{self.y}"


@dataclass(frozen=True)
class PaneState:
    hidden: bool = False
    # The width in pixels, as it would be on a 96 dpi screen at the default text size.
    width: int | None = None


@dataclass(frozen=True)
class WindowState:
    """How the window was left. It is kept in the settings, under `window`."""

    # The size and place that the window has when it is not maximised.
    frame: Frame | None = None
    maximised: bool = False
    background: str | None = None
    sidebar: PaneState = PaneState()
    sources: PaneState = PaneState()
    # The sidebar shows the tree of notes, and not the conversations.
    shows_notes: bool = False

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "WindowState":
        """The file can be edited by hand, so a value of the wrong type counts as missing."""

        def text(name: str) -> str | None:
            value = values.get(name)
            return value if isinstance(value, str) else None

        def pane(name: str) -> PaneState:
            width = values.get(name)
            return PaneState(
                hidden=values.get(f"{name} hidden") is True,
                width=width if isinstance(width, int) else None,
            )

        return cls(
            frame=Frame.parse(text("geometry") or ""),
            maximised=values.get("maximised") is True,
            background=text("background"),
            sidebar=pane("sidebar"),
            sources=pane("sources"),
            shows_notes=values.get("shows notes") is True,
        )

    def to_json(self) -> dict[str, Any]:
        """A width that is not known is left out, so that the one stored before can stand."""
        values: dict[str, Any] = {"background": self.background}
        values |= {"maximised": self.maximised, "shows notes": self.shows_notes}
        if self.frame:
            values["geometry"] = str(self.frame)
        for name, pane in (("sidebar", self.sidebar), ("sources", self.sources)):
            values[f"{name} hidden"] = pane.hidden
            if pane.width is not None:
                values[name] = pane.width
        return values


class WindowService:
    def __init__(self) -> None:
        self._paths = Paths.find()
        self.lock = WindowLock(self._paths.data)

    @property
    def data_folder(self) -> Path:
        return self._paths.data

    @property
    def log_file(self) -> Path:
        return self._paths.log_file

    def remembered_state(self) -> WindowState:
        """Reads the settings as bare JSON, since validating them takes longer than showing the window."""
        try:
            values = json.loads(self._paths.settings.read_bytes())["window"]
        except (OSError, ValueError, KeyError, TypeError):
            return WindowState()
        if not isinstance(values, dict):
            return WindowState()
        return WindowState.from_json(values)

    def hand_over(self, request: Request) -> bool:
        """Returns whether an open window took the request. If none did, the next window to open will."""
        self._paths.create()
        self.lock.leave(request)
        try:
            self.lock.take()
        except AlreadyOpen:
            return True
        self.lock.release()
        return False

    def icons(self) -> list[bytes]:
        """The app's icon as PNGs, the largest first."""
        return [(PACKAGE / "data" / f"icon-{size}.png").read_bytes() for size in ICON_SIZES]

    def icon_masks(self) -> dict[str, dict[str, str]]:
        """The masks of the window's icons by size and name, as icons/window_icons.py made them."""
        masks: dict[str, dict[str, str]] = json.loads((PACKAGE / "data" / "icons.json").read_bytes())
        return masks

    def start_log(self) -> None:
        from notes_app.storage.log_file import start_logging

        self._paths.create()
        start_logging(self._paths.log_file)
