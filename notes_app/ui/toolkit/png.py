"""Draws what Tk 8.6 cannot: smooth icons and round corners. Pillow would take longer to load than the window does."""

import base64
import math
import struct
import zlib
from functools import cache
from typing import Literal

Part = Literal["whole", "top", "bottom", "left", "right"]
_WITH_PALETTE = 3
_WITH_OPACITY = 6


def icon(mask: str, size: int, colour: str) -> bytes:
    """A pixel of the mask is its own opacity. So a palette of one colour, in all degrees, tints it."""
    palette = _chunk(b"PLTE", _rgb(colour) * 256) + _chunk(b"tRNS", bytes(range(256)))
    return _png(size, size, _WITH_PALETTE, palette + _chunk(b"IDAT", base64.b64decode(mask)))


def rounded_box(
    size: tuple[int, int], radius: int, part: Part, fill: str, border: str, border_width: int, ground: str
) -> bytes:
    """A part has only that side's corners. With no `ground` they are see-through, which is slow for a large box."""
    width, height = size
    rows = []
    for y in range(height):
        depth = min(y if part != "bottom" else height, height - 1 - y if part != "top" else height, radius)
        edge, middle = _row(depth, radius, fill, border, border_width, ground)
        left = edge if part != "right" else ()
        right = edge[::-1] if part != "left" else ()
        rows.append(b"".join([b"\0", *left, middle * (width - len(left) - len(right)), *right]))
    return _png(width, height, _WITH_OPACITY, _chunk(b"IDAT", zlib.compress(b"".join(rows), 1)))


@cache
def _row(
    depth: int, radius: int, fill: str, border: str, thickness: int, ground: str
) -> tuple[tuple[bytes, ...], bytes]:
    """The pixels at the left end of a row that lies so deep in the box, and the pixel of its middle."""
    inner, edge = _rgb(fill), _rgb(border)
    pixels = []
    for x in range(radius + 1):
        inside = radius + 0.5 - math.hypot(max(radius - x - 0.5, 0), max(radius - depth - 0.5, 0))
        colour = _mixed(edge, inner, inside - thickness)
        pixels.append(
            _mixed(_rgb(ground), colour, inside) + b"\xff" if ground else colour + _mixed(b"\0", b"\xff", inside)
        )
    return tuple(pixels[:-1]), pixels[-1]


def _mixed(under: bytes, over: bytes, share: float) -> bytes:
    if share <= 0 or under == over:
        return under
    if share >= 1:
        return over
    return bytes(round(low + (high - low) * share) for low, high in zip(under, over, strict=True))


@cache
def _rgb(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def _png(width: int, height: int, kind: int, chunks: bytes) -> bytes:
    header = _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, kind, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunks + _chunk(b"IEND", b"")


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
