"""The ways in which the user can start a turn. starting.py carries them out."""

from dataclasses import dataclass

from notes_app.conversations.attachments import Attaching
from notes_app.core.sources import Source


@dataclass(frozen=True)
class Ask:
    """The conversation is created if it is new."""

    conversation: str
    question: str
    # The turn of which this question is an edited version.
    replacing: int | None = None
    attachments: tuple[Attaching, ...] = ()
    # Takes the place of the scope that the conversation has had so far.
    scope: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Retry:
    """Goes on with the conversation's last turn, from its last stored step."""

    conversation: str


@dataclass(frozen=True)
class AskAgain:
    """Asks a turn's question anew. That turn is replaced only if nothing has followed it."""

    conversation: str
    turn_id: int
    without: Source | None = None


Intent = Ask | Retry | AskAgain
