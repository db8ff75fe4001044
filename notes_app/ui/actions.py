"""What a link, button or key can ask of the open conversation. `ChatView.act` carries these actions out."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from notes_app.conversations.kept_answers import KeptAnswer, Reason
from notes_app.core.sources import Source
from notes_app.ui.change_cards import ChangeAction
from notes_app.ui.messages import OpenSettings
from notes_app.ui.proposal_cards import AskToForget, Decide
from notes_app.ui.richtext.lines import CopyCode, OpenLinked, OpenUrl


class Command(Enum):
    """The actions on the question box or the last turn, which need no argument."""

    SEND = auto()
    STOP = auto()
    PAUSE_OR_RESUME = auto()
    # Cancels the edit of a question if there is one, and otherwise stops the reply.
    ESCAPE = auto()
    # Resumes a reply that ended early, or answers a finished one again.
    RETRY_LAST = auto()
    EDIT_LAST = auto()
    # Goes on after a reply that reached the limit on rounds of tools.
    CONTINUE = auto()
    # Shows what a read-all would cost, for the question in the box or else for the last one.
    OFFER_READ_ALL = auto()
    ANSWER_FROM_WHAT_WAS_READ = auto()
    TOGGLE_WEB_SEARCH = auto()


class LoadTurns(Enum):
    EARLIER = auto()
    LATER = auto()
    LATEST = auto()


class FoldedPart(Enum):
    TOOL_USES = auto()
    LONG_TEXT = auto()
    EARLIER_VERSION = auto()
    NOT_READ = auto()
    NO_LONGER_SAID = auto()


@dataclass(frozen=True)
class ResultPart:
    """A part of a result's card that shows only on request: "table", "rows" or "how"."""

    result_id: str
    name: str


@dataclass(frozen=True)
class _OnTurn:
    turn_id: int


@dataclass(frozen=True)
class _OnItem(_OnTurn):
    position: int


class EditQuestion(_OnTurn): ...


class ShowSources(_OnTurn): ...


class CopyReply(_OnTurn): ...


class SaveAsNote(_OnTurn): ...


class KeepAnswer(_OnTurn): ...


class ShowSummary(_OnTurn): ...


class ShowRequest(_OnTurn): ...


class OpenCitation(_OnItem):
    """`position` is an index into `Turn.citations`."""


class OpenRecalled(_OnItem):
    """`position` is an index into `Turn.recalled`."""


class OpenAttachment(_OnItem):
    """`position` is an index into `Turn.attachments`."""


@dataclass(frozen=True)
class AnswerWithout(_OnTurn):
    # With no source to leave out, the question is simply answered again.
    source: Source | None = None


@dataclass(frozen=True)
class ToggleFold(_OnTurn):
    part: FoldedPart | ResultPart


@dataclass(frozen=True)
class OpenRows(_OnTurn):
    """Opens the rows behind a cell of a result, or behind all of it."""

    result_id: str
    row: int | None = None
    column: int | None = None


@dataclass(frozen=True)
class ExportResult(_OnTurn):
    result_id: str
    form: Literal["copy", "csv", "picture"]


@dataclass(frozen=True)
class Suggest:
    """Puts a question into the box."""

    question: str


@dataclass(frozen=True)
class RemoveFromScope:
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Scroll:
    # A negative number scrolls up.
    pages: int


@dataclass(frozen=True)
class OpenMemory:
    memory_id: str


@dataclass(frozen=True)
class ExcludeNote:
    source: Source


@dataclass(frozen=True)
class AnswerAction:
    answer: KeptAnswer


class OpenAnswer(AnswerAction): ...


class RefreshAnswer(AnswerAction): ...


class ShowAnswerMenu(AnswerAction): ...


@dataclass(frozen=True)
class OpenReason(AnswerAction):
    reason: Reason


# These actions start, stop or change a reply.
TurnAction = Command | EditQuestion | AnswerWithout | Suggest | RemoveFromScope
# These actions change what is shown of the conversation.
ViewAction = LoadTurns | Scroll | ToggleFold | ShowSources
# These actions use a part of a reply, and leave the conversation as it is.
ReplyAction = (
    OpenCitation
    | OpenRecalled
    | OpenRows
    | ExportResult
    | OpenAttachment
    | OpenMemory
    | AskToForget
    | CopyReply
    | SaveAsNote
    | KeepAnswer
    | ShowSummary
    | ShowRequest
    | ExcludeNote
    | OpenSettings
    | OpenUrl
    | OpenLinked
    | CopyCode
)
Action = TurnAction | ViewAction | ReplyAction | ChangeAction | Decide | AnswerAction
