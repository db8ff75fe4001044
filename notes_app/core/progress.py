"""What an indexing run reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Progress:
    stage: Literal["reading", "model", "embedding", "importing"]
    done: int = 0
    total: int = 0
    detail: str = ""
    seconds_left: float | None = None

    def __str__(self) -> str:
        if self.stage == "model":
            return self.detail
        if self.stage == "importing":
            return f"Imported {self.done:,} conversations"
        what = "Reading {} of {} files" if self.stage == "reading" else "Indexing meaning: {} of {} passages"
        left = self.seconds_left
        wait = "" if left is None else f", {left / 60:.0f} min left" if left > 90 else f", {left:.0f} s left"
        return what.format(f"{self.done:,}", f"{self.total:,}") + wait


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class Indexed:
    notes: int
    embedded: int
    skipped: tuple[Skipped, ...]
