"""A picture as a model is given it, and which files have one."""

import os
from dataclasses import dataclass

# The API takes no more once a request holds over 20 images, and an image that was sent is never scaled again.
MAX_SIDE_PIXELS = 2000
# So that twenty of the largest still fit into one request.
MAX_SENT_BYTES = 1_000_000
_ENDINGS = (".png", ".jpg", ".jpeg", ".jfif", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif")


@dataclass(frozen=True)
class Picture:
    """Upright, within the limits, and with nothing but its pixels."""

    data: bytes
    media_type: str
    width: int
    height: int
    # How many the file has that it came from.
    pages: int
    # A small PNG, in base64.
    thumbnail: str


@dataclass(frozen=True)
class OnScreen:
    # In base64.
    png: str
    # How many the file has.
    pages: int


def is_picture(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in _ENDINGS


def is_pdf(path: str) -> bool:
    return path.lower().endswith(".pdf")


def can_be_looked_at(path: str) -> bool:
    return is_picture(path) or is_pdf(path)
