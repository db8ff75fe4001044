"""A conversation's attachments and pictures, and the store of their bytes."""

import hashlib
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING

from notes_app.conversations.blocks import Block
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.storage.database import Database

if TYPE_CHECKING:
    from notes_app.formats.picture import Picture

# The API counts a token for each square of this many pixels a side.
_TOKEN_PIXELS = 28
MAX_FILES = 30
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_ENDINGS = {"image/png": (".png",), "image/jpeg": (".jpg", ".jpeg")}


@dataclass(frozen=True)
class StoredPicture:
    """A picture in a stored step. assistant/request/pictures.py turns it into the API's image block."""

    digest: str
    media_type: str
    width: int
    height: int
    # The size is in bytes.
    size: int

    @classmethod
    def of(cls, picture: "Picture") -> "StoredPicture":
        return cls(digest_of_bytes(picture.data), picture.media_type, picture.width, picture.height, len(picture.data))

    @classmethod
    def in_block(cls, block: Block) -> "StoredPicture":
        return cls(**{name: value for name, value in block["source"].items() if name != "type"})

    @property
    def tokens(self) -> int:
        return math.ceil(self.width / _TOKEN_PIXELS) * math.ceil(self.height / _TOKEN_PIXELS)

    @property
    def base64_size(self) -> int:
        return 4 * math.ceil(self.size / 3)


def picture_block(picture: StoredPicture, of: Source, page: int | None = None, call: str = "") -> Block:
    """Makes the stored form of an image block. `call` is the id of the tool call that asked for the picture."""
    label = f"{of.label}, page {page}" if page else of.label
    source = {"type": "stored", **asdict(picture)}
    return {"type": "image", "source": source, "of": of.to_json(), "label": label, "call": call}


def is_picture_block(block: Block) -> bool:
    return bool(block["type"] == "image")


def without_pictures(content: list[Block], of: Callable[[Source], bool] = lambda _source: True) -> list[Block]:
    return [block for block in content if not (is_picture_block(block) and of(Source(**block["of"])))]


def pictures_in(value: object) -> Iterator[StoredPicture]:
    """Finds the pictures in any part of a request. A tool call's input is skipped, since it may hold anything."""
    if isinstance(value, list):
        for item in value:
            yield from pictures_in(item)
    elif isinstance(value, dict):
        if value.get("type") != "image":
            yield from pictures_in(value.get("messages") or value.get("content"))
        elif value["source"]["type"] == "stored":
            yield StoredPicture.in_block(value)


def digest_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Files:
    """The bytes are in the database, so that backups, repair and deletion cover them without special cases.

    Steps name them by digest, which keeps a turn quick to load.
    """

    database: Database
    conversation: str

    def add(self, contents: Iterable[bytes]) -> None:
        """Adding a file that is stored already repairs it, if it was damaged."""
        for data in contents:
            digest = digest_of_bytes(data)
            if self.get(digest) is None:
                self.database.insert("files", "REPLACE", conversation=self.conversation, digest=digest, data=data)

    def get(self, digest: str) -> bytes | None:
        """Returns None if the file was lost to damage in the database."""
        sql = "SELECT data FROM files WHERE conversation = ? AND digest = ?"
        data = self.database.value(sql, self.conversation, digest)
        return data if isinstance(data, bytes) and digest_of_bytes(data) == digest else None


@dataclass(frozen=True)
class Attachment:
    # The name is unique within a conversation.
    name: str
    # The digest of the stored copy. For a picture, that is the scaled copy that is sent.
    file: str
    # The digest of the parsed text, or empty if the file has no text.
    text: str = ""
    # The pictures that are sent with the question: the file itself, or the first pages of a scan.
    pictures: tuple[StoredPicture, ...] = ()
    # How many of its pages can be looked at. Only a PDF and a TIFF have more than one.
    pages: int = 0
    # A small PNG in base64, if it has pictures.
    thumbnail: str = field(default="", repr=False)
    # The address that it was fetched from, if it is not a file of the user's.
    url: str = ""

    def source(self, conversation: str) -> Source:
        return Source.attachment(conversation, self.name)

    @property
    def file_name(self) -> str:
        """A name for a copy that any system accepts. Scaling may have turned a picture into a PNG or a JPEG."""
        name = _NOT_IN_FILE_NAMES.sub(" ", self.name).rstrip(". ") or "attachment"
        if not self.pictures or self.pictures[0].digest != self.file:
            return name
        endings = _ENDINGS[self.pictures[0].media_type]
        return name if name.lower().endswith(endings) else name + endings[0]


@dataclass(frozen=True)
class Attaching:
    """An attachment on its way to a question."""

    attachment: Attachment
    # The bytes behind its digests. Empty if the conversation has them already, as when a question is edited.
    contents: tuple[bytes, ...] = field(default=(), repr=False, compare=False)


def refusal(name: str, reason: str) -> NotesError:
    return NotesError(f"{name} cannot be attached: {reason}.")


def check_count(names: Sequence[str]) -> None:
    if len(names) > MAX_FILES:
        raise refusal(names[MAX_FILES], f"a question takes {MAX_FILES} files at most")


def named_apart(new: Iterable[Attachment], earlier: Iterable[Attachment]) -> tuple[Attachment, ...]:
    """Drops duplicates, and numbers a name that a different file already has."""
    file_named = {attachment.name: attachment.file for attachment in earlier}
    named = {}
    for attachment in new:
        stem, ending = os.path.splitext(attachment.name)
        names = (f"{stem} ({number}){ending}" if number > 1 else attachment.name for number in count(1))
        name = next(name for name in names if file_named.get(name, attachment.file) == attachment.file)
        file_named[name] = attachment.file
        named[name] = replace(attachment, name=name)
    return tuple(named.values())
