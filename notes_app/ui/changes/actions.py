"""What a change's card can ask for, and how the user has set that card."""

from dataclasses import dataclass

from notes_app.services.values import HunkKey


@dataclass(frozen=True)
class CardState:
    # How many lines of the diff show. None leaves that to the card.
    lines: int | None = None
    left_out: frozenset[HunkKey] = frozenset()
    is_busy: bool = False


@dataclass(frozen=True)
class Apply:
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Reject:
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Undo:
    ids: tuple[str, ...]


@dataclass(frozen=True)
class ProposeAgain:
    id: str
    conversation: str
    summary: str


@dataclass(frozen=True)
class ToggleHunk:
    id: str
    hunk: HunkKey


@dataclass(frozen=True)
class ShowLines:
    id: str
    lines: int


@dataclass(frozen=True)
class OpenChanged:
    label: str
    line: int


ChangeAction = Apply | Reject | Undo | ProposeAgain | ToggleHunk | ShowLines | OpenChanged
