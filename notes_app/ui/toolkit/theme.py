"""The colours and sizes in force, and the widgets that follow them."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk
from typing import Any

from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.images import Images, Masks
from notes_app.ui.toolkit.palette import DARK, LIGHT, Fonts
from notes_app.ui.toolkit.styles import TtkStyles, lay_out_rounded_styles

DEFAULT_SIZE = 11


class Theme:
    def __init__(self, root: tk.Tk, scale: float, dark: bool, size: int, icons: Masks) -> None:
        self._root = root
        self._followers: list[tuple[tk.Misc, Callable[[], None]]] = []
        self.scale = scale
        self.fonts = Fonts(root)
        self.images = Images(root, icons, scale)
        self.colours = LIGHT
        self.size = 0
        ttk.Style(root).theme_use("clam")
        self.apply(dark, size)
        lay_out_rounded_styles(root, self.images, self.px)

    def px(self, pixels: float) -> int:
        """Converts pixels of a 96 dpi screen to pixels of this screen."""
        return round(pixels * self.scale)

    def text_px(self, pixels: float) -> int:
        """Converts like `px`, for sizes that hold text and so grow with the text size."""
        return self.px(pixels * self.size / DEFAULT_SIZE)

    def follow(self, widget: tk.Misc, restyle: Callable[[], None]) -> None:
        """Calls `restyle` now and at each change. It is for classic Tk widgets, which ttk styles do not reach."""
        alive = [follower for follower in self._followers if follower[0].winfo_exists()]
        self._followers = [*alive, (widget, restyle)]
        restyle()

    def apply(self, dark: bool, size: int) -> None:
        colours = DARK if dark else LIGHT
        if colours == self.colours and size == self.size:
            return
        self.colours = colours
        self.size = size
        self.fonts.resize(size)
        self.images.restyle(colours, self.scale * size / DEFAULT_SIZE)
        TtkStyles(self._root, colours, self.fonts, self.px).apply()
        self._root.configure(background=colours.page)
        for widget, restyle in self._followers:
            if widget.winfo_exists():
                restyle()

    def field_options(self) -> dict[str, Any]:
        """Tk's options for the text, cursor and selection of a Text widget."""
        colours = self.colours
        return {
            "foreground": colours.text,
            "insertbackground": colours.text,
            "selectbackground": colours.accent,
            "selectforeground": colours.on_accent,
            "inactiveselectbackground": colours.accent,
            "insertwidth": self.px(1.4),
        }

    def menu_options(self) -> dict[str, Any]:
        """Tk's options for a Menu. Windows and macOS draw their own."""
        if platform.MAC or platform.WINDOWS:
            return {}
        colours = self.colours
        return {
            "background": colours.panel,
            "foreground": colours.text,
            "disabledforeground": colours.muted,
            # A flat menu would merge with a side pane, which has its colour.
            "relief": "solid",
            "activebackground": colours.tint,
            "activeforeground": colours.text,
            "activeborderwidth": self.px(3),
            "selectcolor": colours.text,
        }
