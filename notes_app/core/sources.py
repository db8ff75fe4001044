"""What a hit is a part of, and what a reply can draw on: a note, an attachment, an earlier message or a memory."""

from dataclasses import dataclass
from typing import Literal

HitKind = Literal["note", "attachment", "turn", "memory", "result", "web"]
# Nothing draws on the overview of the notes. It is a source so that it can be withheld.
# A reply draws on the subfolders and tags that it repeats from there.
# A proposed note is a path that may have no file. Unlike a note, it is not withheld for being missing.
SourceKind = HitKind | Literal["overview", "proposed", "tag"]
# The main folder goes by its role and not by its name, so that its sources stay the same when it is moved.
MAIN_FOLDER = ""
# This stands before an attachment's name, in what the model is told and in what it asks to read.
ATTACHMENT_PREFIX = "attachment:"
# The name that always means the main folder, whatever else it is called.
MAIN_NAME = "main"
# This parts a folder's name from a path, as in work://plans/a.md. No path holds it, so a label is unambiguous.
IN_FOLDER = "://"


def label_prefix(folder: str) -> str:
    """What the labels of a folder's notes start with. In the main folder, a note's label is just its path."""
    return folder + IN_FOLDER if folder else ""


@dataclass(frozen=True, order=True)
class Source:
    kind: SourceKind
    # The notes folder that a note is in. For an attachment its conversation. Messages and memories have none.
    folder: str
    # A note's path within its folder, an attachment's name, or the id of a message or a memory.
    key: str

    @classmethod
    def note(cls, folder: str, path: str) -> "Source":
        return cls("note", folder, path)

    @classmethod
    def proposed(cls, folder: str, path: str) -> "Source":
        return cls("proposed", folder, path)

    @classmethod
    def labelled(cls, label: str) -> "Source":
        """The note with this label."""
        folder, _, path = label.rpartition(IN_FOLDER)
        return cls.note(MAIN_FOLDER if folder == MAIN_NAME else folder, path)

    @classmethod
    def attachment(cls, conversation: str, name: str) -> "Source":
        return cls("attachment", conversation, name)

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
    def is_folder(self) -> bool:
        """A subfolder's key ends in a slash, and that of a whole notes folder is empty."""
        return self.is_note and self.key[-1:] in ("", "/")

    @property
    def is_attachment(self) -> bool:
        return self.kind == "attachment"

    @property
    def is_file(self) -> bool:
        """The hits from a file have a path and lines."""
        return self.is_note or self.is_attachment

    @property
    def label(self) -> str:
        """The name that the model is given, and cites it by. The index knows a note by it too."""
        if self.kind not in ("note", "proposed"):
            return f"{self.kind}:{self.key}"
        return label_prefix(self.folder) + self.key or label_prefix(MAIN_NAME)

    @property
    def shown(self) -> str:
        """The label as the user is given it."""
        return self.key if self.is_attachment else self.label

    def to_json(self) -> dict[str, str]:
        return {"kind": self.kind, "folder": self.folder, "key": self.key}
