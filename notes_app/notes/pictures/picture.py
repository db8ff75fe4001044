"""A picture as a model is given it."""

from dataclasses import dataclass

# The API takes no more once a request holds over 20 images, and an image that was sent is never scaled again.
MAX_SIDE_PIXELS = 2000
# So that twenty of the largest still fit into one request.
MAX_SENT_BYTES = 1_000_000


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
    # Whether those pages are the slices of one long picture.
    is_slice: bool = False


@dataclass(frozen=True)
class OnScreen:
    # In base64.
    png: str
    # How many the file has.
    pages: int
