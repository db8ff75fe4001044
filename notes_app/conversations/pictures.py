"""Pictures in stored steps. Each is an image block that names its bytes, and says what it shows.

assistant/request/pictures.py makes the API's own blocks of these.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass

from notes_app.conversations.blocks import Block
from notes_app.conversations.files import digest_of_bytes
from notes_app.core.sources import Source
from notes_app.notes.pictures.picture import Picture

# The API counts a token for each square of so many pixels a side.
_TOKEN_PIXELS = 28


@dataclass(frozen=True)
class StoredPicture:
    digest: str
    media_type: str
    width: int
    height: int
    # In bytes.
    size: int

    @classmethod
    def of(cls, picture: Picture) -> "StoredPicture":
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
    """`call` is the id of the tool call that asked for it."""
    label = f"{of.label}, page {page}" if page else of.label
    source = {"type": "stored", **asdict(picture)}
    return {"type": "image", "source": source, "of": of.to_json(), "label": label, "call": call}


def is_picture_block(block: Block) -> bool:
    return bool(block["type"] == "image")


def without_pictures(content: list[Block], of: Callable[[Source], bool] = lambda _source: True) -> list[Block]:
    return [block for block in content if not (is_picture_block(block) and of(Source(**block["of"])))]


def pictures_in(value: object) -> Iterator[StoredPicture]:
    """In any part of a request. A tool call's input is not looked into, since the model may write anything there."""
    if isinstance(value, list):
        for item in value:
            yield from pictures_in(item)
    elif isinstance(value, dict):
        if value.get("type") != "image":
            yield from pictures_in(value.get("messages") or value.get("content"))
        elif value["source"]["type"] == "stored":
            yield StoredPicture.in_block(value)
