"""What a link, button or key can ask of the open conversation. `ChatView.act` carries them out."""

from dataclasses import dataclass
from enum import Enum, auto

from notes_app.core.sources import Source
from notes_app.ui.change_cards import ChangeAction
from notes_app.ui.proposal_cards import AskToForget, Decide
from notes_app.ui.richtext.lines import CopyCode, OpenLinked, OpenUrl


class FoldedPart(Enum):
    TOOL_USES = auto()
    LONG_TEXT = auto()
    EARLIER_VERSION = auto()
    NOT_READ = auto()


@dataclass(frozen=True)
class Send:
    pass


@dataclass(frozen=True)
class Stop:
    pass


@dataclass(frozen=True)
class PauseOrResume:
    pass


@dataclass(frozen=True)
class Escape:
    """Cancels the edit of a question, or with none in hand, stops the reply."""


@dataclass(frozen=True)
class RetryLast:
    """Goes on with a reply that ended early, or answers a finished one again."""


@dataclass(frozen=True)
class EditLast:
    pass


@dataclass(frozen=True)
class EditQuestion:
    turn_id: int


@dataclass(frozen=True)
class AnswerWithout:
    turn_id: int
    # With none, it is simply answered again.
    source: Source | None = None


@dataclass(frozen=True)
class Suggest:
    """Puts a question into the box."""

    question: str


@dataclass(frozen=True)
class Continue:
    """After a reply that reached the limit on rounds."""


@dataclass(frozen=True)
class RemoveFromScope:
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class OfferReadAll:
    """Shows what a reading would take: for what is in the box, or else for the last question."""


@dataclass(frozen=True)
class AnswerFromWhatWasRead:
    pass


ReadingAction = OfferReadAll | AnswerFromWhatWasRead
# These start, stop or change a reply.
TurnAction = (
    Send
    | Stop
    | PauseOrResume
    | Escape
    | RetryLast
    | EditLast
    | EditQuestion
    | AnswerWithout
    | Suggest
    | Continue
    | RemoveFromScope
)


@dataclass(frozen=True)
class ShowEarlier:
    pass


@dataclass(frozen=True)
class ShowLater:
    pass


@dataclass(frozen=True)
class GoToLatest:
    pass


@dataclass(frozen=True)
class Scroll:
    # Negative is up.
    pages: int


@dataclass(frozen=True)
class ToggleFold:
    turn_id: int
    part: FoldedPart


@dataclass(frozen=True)
class ShowSources:
    turn_id: int


# These change what is shown of the conversation.
ViewAction = ShowEarlier | ShowLater | GoToLatest | Scroll | ToggleFold | ShowSources


@dataclass(frozen=True)
class OpenCitation:
    turn_id: int
    # In `Turn.citations`.
    position: int


@dataclass(frozen=True)
class OpenRecalled:
    turn_id: int
    # In what was recalled for the question.
    position: int


@dataclass(frozen=True)
class OpenAttachment:
    turn_id: int
    # In `Turn.attachments`.
    position: int


@dataclass(frozen=True)
class OpenMemory:
    memory_id: str


@dataclass(frozen=True)
class CopyReply:
    turn_id: int


@dataclass(frozen=True)
class SaveAsNote:
    turn_id: int


@dataclass(frozen=True)
class ShowSummary:
    turn_id: int


@dataclass(frozen=True)
class ShowRequest:
    turn_id: int


@dataclass(frozen=True)
class ExcludeNote:
    source: Source


@dataclass(frozen=True)
class FixInSettings:
    pass


# These use a part of a reply, and leave the conversation as it is.
ReplyAction = (
    OpenCitation
    | OpenRecalled
    | OpenAttachment
    | OpenMemory
    | AskToForget
    | CopyReply
    | SaveAsNote
    | ShowSummary
    | ShowRequest
    | ExcludeNote
    | FixInSettings
    | OpenUrl
    | OpenLinked
    | CopyCode
)

Action = TurnAction | ReadingAction | ViewAction | ReplyAction | ChangeAction | Decide
