"""What a turn reports. The command line prints these, and the window queues them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from notes_app.conversations.turns import Turn


@dataclass(frozen=True)
class TurnEvent:
    conversation: str
    turn_id: int


@dataclass(frozen=True)
class Stored(TurnEvent):
    """The turn as it now stands in the database. It includes all text streamed before."""

    turn: Turn


@dataclass(frozen=True)
class Ended(Stored):
    pass


@dataclass(frozen=True)
class Streamed(TurnEvent):
    text: str


class Phase(Enum):
    """What a turn is busy with. The value is the label that the user sees."""

    RECALLING = "Searching your notes"
    READING_ALL = "Reading your notes"
    SUMMARISING = "Summarising the earlier part of this conversation"
    CONDENSING = "Taking notes on what it has read so far"
    THINKING = "Thinking"
    USING_TOOLS = "Looking things up"
    SEARCHING_THE_WEB = "Searching the web"
    PAUSED = "Paused"
    WAITING_TO_RETRY = "Waiting to try again"


@dataclass(frozen=True)
class Activity(TurnEvent):
    phase: Phase
    # The label to show. While waiting to retry it is the cause, and during a read-all the progress.
    text: str
    # How long the wait before a retry is. The user should see it count down.
    seconds: float = 0


Emit = Callable[[TurnEvent], None]
