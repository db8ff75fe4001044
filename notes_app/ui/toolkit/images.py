"""Icons and rounded boxes in the theme's colours. Each keeps its name in Tk, and follows the theme."""

import tkinter as tk
from collections.abc import Mapping
from dataclasses import dataclass

from notes_app.ui.toolkit import png
from notes_app.ui.toolkit.palette import LIGHT, Palette

# By size and name.
Masks = Mapping[str, Mapping[str, str]]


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
    part: png.Part = "whole"


class Images:
    """It gives names and no PhotoImage, which would raise if a worker thread happened to collect it."""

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
        """Making it again under the same name has every widget that shows it follow, in size too."""
        self._tk.call("image", "create", "photo", name, "-data", data)

    def delete(self, name: str) -> None:
        self._tk.call("image", "delete", name)

    def restyle(self, colours: Palette, text_scale: float) -> None:
        self._colours = colours
        self._text_scale = text_scale
        for wanted, name in self._names.items():
            self.draw(name, self._png_of(wanted))

    def box_in_pixels(self, box: Box, size: tuple[int, int]) -> bytes:
        """For a box whose size follows a widget's."""
        fill, border, ground = (name and getattr(self._colours, name) for name in (box.fill, box.border, box.ground))
        radius = round(box.radius * self._screen_scale)
        size = (max(size[0], 2 * radius if box.part in ("whole", "top", "bottom") else radius), size[1])
        return png.rounded_box(size, radius, box.part, fill, border or fill, round(self._screen_scale), ground)

    def _png_of(self, wanted: Icon | Box) -> bytes:
        if isinstance(wanted, Box):
            size = (round(wanted.width * self._screen_scale), round(wanted.height * self._text_scale))
            return self.box_in_pixels(wanted, size)
        nearest = min(self._masks, key=lambda size: abs(int(size) - wanted.size * self._text_scale))
        return png.icon(self._masks[nearest][wanted.name], int(nearest), getattr(self._colours, wanted.colour))
