"""What indexing and importing report."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, TypeVar

_MINUTES_FROM_SECONDS = 90
T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    stage: Literal["reading", "model", "embedding", "recognising", "importing"]
    done: int = 0
    total: int = 0
    detail: str = ""
    seconds_left: float | None = None
    # What the files of a slow stage are called. Every such stage is reported as "recognising".
    files: str = ""

    def __str__(self) -> str:
        match self.stage:
            case "model":
                return self.detail
            case "importing":
                return f"Imported {self.done:,} conversations"
            case "reading":
                return f"Reading {self.done:,} of {self.total:,} files{self._time_left()}"
            case "embedding":
                return f"Preparing search by meaning: {self.done:,} of {self.total:,} passages{self._time_left()}"
            case "recognising":
                page = f" ({self.detail})" if self.detail else ""
                return f"Reading {self.files}: {self.done + 1:,} of {self.total:,}{page}{self._time_left()}"

    def _time_left(self) -> str:
        if self.seconds_left is None:
            return ""
        if self.seconds_left > _MINUTES_FROM_SECONDS:
            return f", {self.seconds_left / 60:.0f} min left"
        return f", {self.seconds_left:.0f} s left"


OnProgress = Callable[[Progress], None]


def ignore(_event: object) -> None:
    """For a caller that does not want to be told."""


def run_to_end(steps: Generator[Progress, None, T], on_progress: OnProgress = ignore) -> T:
    """Returns what the generator returns."""
    with closing(steps):
        while True:
            try:
                progress = next(steps)
            except StopIteration as end:
                result: T = end.value
                return result
            on_progress(progress)


@dataclass(frozen=True)
class Skipped:
    # In an added folder the path starts with that folder's name, as in work://scan.pdf.
    path: str
    reason: str


@dataclass(frozen=True)
class Indexed:
    notes: int
    embedded: int
    skipped: tuple[Skipped, ...]
    # The files that are left waiting for a slow stage. The name is part of the released JSON.
    pictures_waiting: int = 0
