"""A file that was attached to a question, as a plain value. Its bytes are in files.py."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from notes_app.conversations.pictures import StoredPicture
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source

MAX_FILES = 30
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_ENDINGS = {"image/png": (".png",), "image/jpeg": (".jpg", ".jpeg")}


@dataclass(frozen=True)
class Attachment:
    # Within a conversation, no other file has it.
    name: str
    # The digest of the copy that is kept. Of a picture, that is the one that is sent.
    file: str
    # The digest of what its reader made of it, unless it has no text.
    text: str = ""
    # Those that go with the question: the picture itself, or the first pages of a scan.
    pictures: tuple[StoredPicture, ...] = ()
    # How many of its pages can be looked at. Only a PDF and a TIFF have more than one.
    pages: int = 0
    # A small PNG in base64, if it has pictures.
    thumbnail: str = field(default="", repr=False)

    def source(self, conversation: str) -> Source:
        return Source.attachment(conversation, self.name)

    @property
    def file_name(self) -> str:
        """For a copy, on any system. A picture may have become a PNG or a JPEG when it was scaled."""
        name = _NOT_IN_FILE_NAMES.sub(" ", self.name).rstrip(". ") or "attachment"
        if not self.pictures or self.pictures[0].digest != self.file:
            return name
        endings = _ENDINGS[self.pictures[0].media_type]
        return name if name.lower().endswith(endings) else name + endings[0]


@dataclass(frozen=True)
class Attaching:
    """An attachment on its way to a question."""

    attachment: Attachment
    # What its digests name. Nothing if the conversation has them already, as when a question is edited.
    contents: tuple[bytes, ...] = field(default=(), repr=False, compare=False)


def refusal(name: str, reason: str) -> NotesError:
    return NotesError(f"{name} cannot be attached: {reason}.")


def check_count(names: Sequence[str]) -> None:
    if len(names) > MAX_FILES:
        raise refusal(names[MAX_FILES], f"a question takes {MAX_FILES} files at most")


def named_apart(new: Iterable[Attachment], earlier: Iterable[Attachment]) -> tuple[Attachment, ...]:
    """Each once, and with a number in its name if another file has that name."""
    file_named = {attachment.name: attachment.file for attachment in earlier}
    named = {}
    for attachment in new:
        stem, ending = os.path.splitext(attachment.name)
        names = (f"{stem} ({number}){ending}" if number > 1 else attachment.name for number in count(1))
        name = next(name for name in names if file_named.get(name, attachment.file) == attachment.file)
        file_named[name] = attachment.file
        named[name] = replace(attachment, name=name)
    return tuple(named.values())
