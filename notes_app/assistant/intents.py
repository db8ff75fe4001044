"""The ways in which the user can start a turn. start.py carries them out."""

from dataclasses import dataclass

from notes_app.conversations.attachments import Attaching
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS, Filters, Hit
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
    """Asks a new question. The conversation is created if it does not exist yet."""

    conversation: str
    question: str
    # The turn whose question the user has edited. That turn and all later ones are replaced.
    replacing: int | None = None
    attachments: tuple[Attaching, ...] = ()
    # A scope given here replaces the one that the conversation has had so far.
    scope: tuple[Source, ...] = ()
    # Unlike the scope, the filters apply to this question only.
    filters: Filters = NO_FILTERS
    # If this is set, a read-all looks for it in all notes that pass the filters. The user must have agreed.
    look_for: str = ""
    # The sources that the user asked this turn to leave out.
    omitted: frozenset[Source] = frozenset()
    # The note that is open. Its text is the words that are selected, if any, and its lines are where they stand.
    looking_at: Hit | None = None
    # An address whose page goes with the question. The user must have agreed.
    opens: str = ""
    # Switches web search on or off for the conversation. None leaves it as it is.
    searches_web: bool | None = None
    # These two are for a new version of a kept answer, as in `Question`.
    refreshes: int = 0
    is_unattended: bool = False


@dataclass(frozen=True)
class Retry:
    """Goes on with the conversation's last turn, from its last stored step."""

    conversation: str
    # Ends an interrupted read-all, and answers from the quotes that it has so far.
    ends_read_all: bool = False


@dataclass(frozen=True)
class AskAgain:
    """Asks a turn's question anew. That turn is replaced only if nothing has followed it."""

    conversation: str
    turn_id: int
    without: Source | None = None


Intent = Ask | Retry | AskAgain
