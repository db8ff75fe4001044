"""What the parts of the window tell each other, through the same queue as the workers."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from notes_app.assistant.intents import Ask
from notes_app.conversations.turns import Turn
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.services.startup import Request

if TYPE_CHECKING:
    from notes_app.services.today import Today

# It is called with a new editor's box, to give it the keys and what was typed before it was there.
HandOver = Callable[[tk.Text], object]


@dataclass(frozen=True)
class Notice:
    """Text for the banner. It stays until it is dismissed, or only for a while if it is `passing`."""

    text: str
    passing: bool = False


@dataclass(frozen=True)
class Flash:
    """A few words that show near the top of the window for a moment."""

    text: str


@dataclass(frozen=True)
class ShowRows:
    """Opens the rows behind a cell of a result, behind one of its rows, or behind all of it."""

    turn: Turn
    result_id: str
    row: int | None = None
    column: int | None = None


@dataclass(frozen=True)
class OpenSource:
    hit: Hit
    # The notes folder at the time, if the hit is from a stored reply.
    folder: str | None = None
    takes_focus: bool = False
    # With this, the note opens under Edit.
    hand_over: HandOver | None = None

    @classmethod
    def of_turn(cls, turn: Turn, hit: Hit) -> "OpenSource | ShowRows":
        if hit.kind == "result":
            # Line 1 of a result is its header, and line 2 its first row.
            rows = range(max(hit.lines[0] - 2, 0), hit.lines[1] - 1) if hit.lines else range(0)
            return ShowRows(turn, hit.id, rows[0] if len(rows) == 1 else None)
        return cls(hit, turn.question.folder_location if turn.question else None)


@dataclass(frozen=True)
class OpenConversation:
    id: str
    # The message to show. Without one, the conversation opens at its end.
    message: int = 0


@dataclass(frozen=True)
class AskIn:
    """Opens the question's conversation, and sends it."""

    asked: Ask


@dataclass(frozen=True)
class CardsChanged:
    """The user has folded or otherwise altered a change's card, so every view of it must redraw."""


class SettingsPage(Enum):
    """Each value is the title of the page's tab."""

    NOTES = "Notes"
    CLAUDE = "Claude"
    MEMORY = "Memory"
    APPEARANCE = "Appearance"
    OTHER_ASSISTANTS = "Other assistants"
    ADVANCED = "Advanced"


@dataclass(frozen=True)
class OpenSettings:
    page: SettingsPage


@dataclass(frozen=True)
class ShowView:
    # The name under which the view was added to the `Workbench`.
    name: str


@dataclass(frozen=True)
class TurnSelected:
    """The conversation was drawn, with this turn selected. An empty conversation has no turn."""

    conversation: str
    turn: Turn | None
    # The name of the view that stands in for the empty conversation, if one does.
    home: str = ""


@dataclass(frozen=True)
class ComeForward:
    """The app was started a second time, or `notes-app open` was run."""

    request: Request


@dataclass(frozen=True)
class AskAbout:
    """Names the note in the question box."""

    note: Source


@dataclass(frozen=True)
class LookingAt:
    """The note that is on show, as in `Ask`, or None."""

    hit: Hit | None


@dataclass(frozen=True)
class StopEditing:
    """This note or subfolder is about to move. The last save is queued as the event is handled."""

    source: Source


@dataclass(frozen=True)
class TodayLoaded:
    today: "Today"


@dataclass(frozen=True)
class Suggested:
    """Questions that the user's own notes can answer."""

    questions: tuple[str, ...]


class ShowUnread:
    """Lists the files that could not be read."""


class OpenKeyGuide:
    """Opens the guide at how to do without a key."""


class FindInNote:
    """Opens the find bar of the open note."""
