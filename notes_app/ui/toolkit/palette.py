"""The colours of the light and the dark theme, and the named fonts, which all follow one text size."""

import tkinter as tk
from dataclasses import dataclass
from functools import cache
from tkinter import font

from notes_app.ui.toolkit import platform

_SMALLEST_POINTS = 1


@dataclass(frozen=True)
class Palette:
    page: str
    panel: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    accent_hovered: str
    on_accent: str
    tint: str
    mark: str
    danger: str
    green: str
    amber: str
    violet: str
    # The backgrounds of a diff's lines, and of the words that differ in them.
    added: str
    added_word: str
    removed: str
    removed_word: str


LIGHT = Palette(
    page="#ffffff",
    panel="#f6f6f4",
    raised="#ededea",
    border="#dededa",
    text="#1b1e23",
    muted="#5f6167",
    accent="#2457c5",
    accent_hovered="#1c47a3",
    on_accent="#ffffff",
    tint="#e4ebfb",
    mark="#fff1b8",
    danger="#b3261e",
    green="#17693a",
    amber="#8a4f00",
    violet="#7138b8",
    added="#e3f5e8",
    added_word="#b0e5bf",
    removed="#fceaea",
    removed_word="#f7c2c0",
)
DARK = Palette(
    page="#1d1e21",
    panel="#151618",
    raised="#2a2b30",
    border="#383a41",
    text="#e7e9ed",
    muted="#a8afba",
    accent="#8fb2ff",
    accent_hovered="#abc5ff",
    on_accent="#0c1a2e",
    tint="#26334f",
    mark="#4a3f12",
    danger="#ff9d94",
    green="#7fd49d",
    amber="#f0b866",
    violet="#cdaaff",
    added="#16291d",
    added_word="#1f5132",
    removed="#321b1c",
    removed_word="#662b2c",
)


@dataclass(frozen=True)
class _Face:
    # The font's size, relative to the body text.
    ratio: float
    bold: bool = False
    italic: bool = False
    monospace: bool = False


_FACES = {
    "body": _Face(1),
    "bold": _Face(1, bold=True),
    "italic": _Face(1, italic=True),
    "bold_italic": _Face(1, bold=True, italic=True),
    "ui": _Face(0.92),
    "ui_bold": _Face(0.92, bold=True),
    "small": _Face(0.82),
    "small_bold": _Face(0.82, bold=True),
    "code": _Face(0.9, monospace=True),
    "h1": _Face(1.4, bold=True),
    "h2": _Face(1.2, bold=True),
    # These two set the height of empty lines, which is how text gets its spacing and its rules.
    "gap": _Face(0.46),
    "hair": _Face(0.05),
}


class Fonts:
    def __init__(self, root: tk.Tk) -> None:
        self._root = root
        installed = set(font.families(root))
        self._text_family = _first_among(installed, platform.TEXT_FAMILIES) or _family_of(root, "TkDefaultFont")
        self._monospace_family = _first_among(installed, platform.MONOSPACE_FAMILIES) or _family_of(root, "TkFixedFont")
        self._fonts = {name: font.Font(root) for name in _FACES}
        self.letter_width = cache(lambda name, letter: self._fonts[name].measure(letter))

    def __getitem__(self, name: str) -> font.Font:
        return self._fonts[name]

    def resize(self, size: int) -> None:
        """Tk redraws every widget that uses one of the fonts."""
        self.letter_width.cache_clear()
        for name, face in _FACES.items():
            points = round((size + platform.EXTRA_POINTS) * face.ratio)
            self._fonts[name].configure(
                family=self._monospace_family if face.monospace else self._text_family,
                size=max(points, _SMALLEST_POINTS),
                weight="bold" if face.bold else "normal",
                slant="italic" if face.italic else "roman",
            )
        for name in platform.STANDARD_FONTS:
            font.nametofont(name, self._root).configure(family=self._text_family, size=self["ui"].cget("size"))


def _first_among(installed: set[str], wanted: list[str]) -> str | None:
    return next((family for family in wanted if family in installed), None)


def _family_of(root: tk.Tk, standard_font: str) -> str:
    return font.nametofont(standard_font, root).actual("family")
