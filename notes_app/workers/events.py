"""What the workers tell the window, beside a turn's own events. All are frozen, and go through one queue."""

from collections.abc import Callable
from dataclasses import dataclass

from notes_app.core.progress import Progress
from notes_app.storage.settings import Settings

Post = Callable[[object], None]


@dataclass(frozen=True)
class DataChanged:
    """Conversations or memories changed, here or in another process."""


@dataclass(frozen=True)
class SettingsChanged:
    """The settings changed, here or in another process."""

    settings: Settings


@dataclass(frozen=True)
class NotStarted:
    """The question could not be stored, and goes back to the composer."""

    conversation: str
    problem: str


@dataclass(frozen=True)
class IndexState:
    progress: Progress | None = None
    notes: int = 0
    skipped: int = 0
    problem: str = ""
    paused: bool = False
    cancelled: bool = False
