"""What a hit is a part of, and what a reply can draw on: a note, an earlier message or a memory."""

from dataclasses import dataclass
from typing import Literal

HitKind = Literal["note", "turn", "memory"]
# Nothing draws on the overview of the notes. It is a source so that it can be withheld.
SourceKind = HitKind | Literal["overview"]
# The main folder goes by its role and not by its name, so that its sources stay the same when it is moved.
MAIN_FOLDER = ""


@dataclass(frozen=True, order=True)
class Source:
    kind: SourceKind
    # The notes folder that a note is in. Messages and memories have none.
    folder: str
    # A note's path within its folder, or the id of a message or a memory.
    key: str

    @classmethod
    def note(cls, folder: str, path: str) -> "Source":
        return cls("note", folder, path)

    @classmethod
    def message(cls, id_: int) -> "Source":
        return cls("turn", "", str(id_))

    @classmethod
    def memory(cls, id_: str) -> "Source":
        return cls("memory", "", id_)

    @property
    def is_note(self) -> bool:
        return self.kind == "note"

    @property
    def label(self) -> str:
        """The name that the model is given, and cites it by."""
        return self.key if self.is_note else f"{self.kind}:{self.key}"

    def to_json(self) -> dict[str, str]:
        return {"kind": self.kind, "folder": self.folder, "key": self.key}
