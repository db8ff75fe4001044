"""Icons and rounded boxes in the theme's colours. Each keeps its name in Tk, and follows the theme.

Tk 8.6 cannot draw smooth shapes, and Pillow takes longer to load than the window does, so the PNGs are made here.
"""

import base64
import math
import struct
import tkinter as tk
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from notes_app.ui.toolkit.palette import LIGHT, Palette

Part = Literal["whole", "top", "bottom", "left", "right"]
# The masks of the icons, by size and name.
Masks = Mapping[str, Mapping[str, str]]

_WITH_PALETTE = 3
_WITH_OPACITY = 6


@dataclass(frozen=True)
class Icon:
    """Colours go by their names in the palette, and sizes are those at 96 dpi and the default text size."""

    name: str
    colour: str = "muted"
    size: int = 16


@dataclass(frozen=True)
class Box:
    fill: str
    width: float
    height: float
    radius: float
    border: str = ""
    ground: str = ""
    part: Part = "whole"


class Images:
    """Hands out Tk's names for images, since a PhotoImage raises if a worker thread happens to collect it."""

    def __init__(self, root: tk.Tk, masks: Masks, scale: float) -> None:
        self._tk = root.tk
        self._masks = masks
        self._screen_scale = scale
        self._text_scale = scale
        self._colours = LIGHT
        self._names: dict[Icon | Box, str] = {}

    def __getitem__(self, wanted: Icon | Box) -> str:
        if wanted not in self._names:
            self._names[wanted] = self.new()
            self.draw(self._names[wanted], self._png_of(wanted))
        return self._names[wanted]

    def new(self) -> str:
        return str(self._tk.call("image", "create", "photo"))

    def draw(self, name: str, data: bytes | str) -> None:
        """Remakes the image under the same name, so that every widget that shows it follows, in size too."""
        self._tk.call("image", "create", "photo", name, "-data", data)

    def delete(self, name: str) -> None:
        self._tk.call("image", "delete", name)

    def restyle(self, colours: Palette, text_scale: float) -> None:
        self._colours = colours
        self._text_scale = text_scale
        for wanted, name in self._names.items():
            self.draw(name, self._png_of(wanted))

    def box_in_pixels(self, box: Box, size: tuple[int, int]) -> bytes:
        """The PNG of a box whose size follows a widget's."""
        fill, border, ground = (name and getattr(self._colours, name) for name in (box.fill, box.border, box.ground))
        radius = round(box.radius * self._screen_scale)
        size = (max(size[0], 2 * radius if box.part in ("whole", "top", "bottom") else radius), size[1])
        return rounded_box(size, radius, box.part, fill, border or fill, round(self._screen_scale), ground)

    def _png_of(self, wanted: Icon | Box) -> bytes:
        if isinstance(wanted, Box):
            size = (round(wanted.width * self._screen_scale), round(wanted.height * self._text_scale))
            return self.box_in_pixels(wanted, size)
        nearest = min(self._masks, key=lambda size: abs(int(size) - wanted.size * self._text_scale))
        return icon(self._masks[nearest][wanted.name], int(nearest), getattr(self._colours, wanted.colour))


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
    """The pixels at the left end of a row that lies `depth` rows into the box, and the pixel of its middle."""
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
