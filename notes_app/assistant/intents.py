"""The ways in which the user can start a turn. start.py carries them out."""

from dataclasses import dataclass

from notes_app.conversations.attachments import Attaching
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS, Filters
from notes_app.core.sources import Source

# No model's context holds more, so there is no need to read or measure a question beyond this.
MAX_QUESTION_CHARS = 500_000


class QuestionTooLong(NotesError):
    def __init__(self) -> None:
        super().__init__(
            "The question is too long for the model's context. Shorten it, or save it as a note and ask about that."
        )


@dataclass(frozen=True)
class Ask:
    """The conversation is created if it is new."""

    conversation: str
    question: str
    # The turn of which this question is an edited version. The turns after it give way too.
    replacing: int | None = None
    attachments: tuple[Attaching, ...] = ()
    # Takes the place of the scope that the conversation has had so far.
    scope: tuple[Source, ...] = ()
    # For this question alone.
    filters: Filters = NO_FILTERS
    # Has all notes that pass the filters read for this. The user must have agreed to that.
    look_for: str = ""
    # What the user asked this turn to do without.
    omitted: frozenset[Source] = frozenset()


@dataclass(frozen=True)
class Retry:
    """Goes on with the conversation's last turn, from its last stored step."""

    conversation: str
    # A reading goes no further, and the answer is from what it has found so far.
    ends_reading: bool = False


@dataclass(frozen=True)
class AskAgain:
    """Asks a turn's question anew. That turn is replaced only if nothing has followed it."""

    conversation: str
    turn_id: int
    without: Source | None = None


Intent = Ask | Retry | AskAgain
