"""What a turn reports. The command line prints these, and the window queues them."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Activity(TurnEvent):
    """What the turn is busy with. With `seconds`, a wait that the user should see counting down."""

    text: str
    seconds: float = 0
