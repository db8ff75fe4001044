"""What each part of recall gives."""

from dataclasses import dataclass, field

from notes_app.conversations.steps import Aside
from notes_app.core.hits import Hit


@dataclass(frozen=True)
class Finding:
    hits: list[Hit] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    # Passages that are not sent, and whose notes are worth naming. The likeliest come first.
    runners_up: list[Hit] = field(default_factory=list)

    def __add__(self, other: "Finding") -> "Finding":
        return Finding(self.hits + other.hits, self.asides + other.asides, self.runners_up + other.runners_up)
