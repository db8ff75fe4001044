"""What indexing and importing report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

_MINUTES_FROM_SECONDS = 90


@dataclass(frozen=True)
class Progress:
    stage: Literal["reading", "model", "embedding", "importing"]
    done: int = 0
    total: int = 0
    detail: str = ""
    seconds_left: float | None = None

    def __str__(self) -> str:
        match self.stage:
            case "model":
                return self.detail
            case "importing":
                return f"Imported {self.done:,} conversations"
            case "reading":
                return f"Reading {self.done:,} of {self.total:,} files{self._time_left()}"
            case "embedding":
                return f"Indexing meaning: {self.done:,} of {self.total:,} passages{self._time_left()}"

    def _time_left(self) -> str:
        if self.seconds_left is None:
            return ""
        if self.seconds_left > _MINUTES_FROM_SECONDS:
            return f", {self.seconds_left / 60:.0f} min left"
        return f", {self.seconds_left:.0f} s left"


OnProgress = Callable[[Progress], None]


def ignore(_event: object) -> None:
    """For a caller that does not want to be told."""


@dataclass(frozen=True)
class Skipped:
    # In an added folder it starts with that folder's name, as in work://scan.pdf.
    path: str
    reason: str


@dataclass(frozen=True)
class Indexed:
    notes: int
    embedded: int
    skipped: tuple[Skipped, ...]
