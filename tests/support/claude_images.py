"""What the Messages API is documented to take for an image, and what one costs."""

import base64
import io
import math

from PIL import Image

MEDIA_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")
MAX_BASE64_BYTES = 10_000_000
MAX_SIDE = 8000
# Past so many images in a request, the smaller limit holds for all of them.
MANY = 20
MAX_SIDE_AMONG_MANY = 2000
SCALED_TO = 2576


def opened(block):
    return Image.open(io.BytesIO(base64.b64decode(block["source"]["data"], validate=True)))


def image_problem(blocks):
    """Why a request with these images is refused, or nothing."""
    limit = MAX_SIDE_AMONG_MANY if len(blocks) > MANY else MAX_SIDE
    for block in blocks:
        source = block["source"]
        if source.keys() != {"type", "media_type", "data"} or source["type"] != "base64":
            return "an image's source must be base64"
        if len(source["data"]) > MAX_BASE64_BYTES:
            return "image exceeds 10 MB maximum"
        try:
            image = opened(block)
        except (ValueError, OSError):
            return "could not process image"
        if source["media_type"] not in MEDIA_TYPES or image.get_format_mimetype() != source["media_type"]:
            return "the image does not match a supported media type"
        if max(image.size) > limit:
            return f"image dimensions exceed {limit} pixels"
    return ""


def image_tokens(block):
    size = opened(block).size
    scale = min(SCALED_TO / max(size), 1)
    return math.prod(math.ceil(side * scale / 28) for side in size)
