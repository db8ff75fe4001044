"""Colours, fonts and ttk styles."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from tkinter import font, ttk
from typing import Any

from notes_app.ui.toolkit import platform


@dataclass(frozen=True)
class Palette:
    page: str
    panel: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    tint: str
    mark: str
    danger: str
    green: str
    amber: str
    violet: str


LIGHT = Palette(
    page="#ffffff",
    panel="#f5f6f8",
    raised="#eceef2",
    border="#d5d9e0",
    text="#1b1e23",
    muted="#59606b",
    accent="#0a58b5",
    on_accent="#ffffff",
    tint="#dce9fb",
    mark="#fff1b8",
    danger="#b3261e",
    green="#17693a",
    amber="#8a4f00",
    violet="#7138b8",
)
DARK = Palette(
    page="#1e2025",
    panel="#131417",
    raised="#2a2d33",
    border="#3d424b",
    text="#e7e9ed",
    muted="#a8afba",
    accent="#8cbcff",
    on_accent="#0c1a2e",
    tint="#243a57",
    mark="#4a3f12",
    danger="#ff9d94",
    green="#7fd49d",
    amber="#f0b866",
    violet="#cdaaff",
)

DEFAULT_SIZE = 11
# Name: (size relative to the body, bold, italic, monospace)
_FONTS = {
    "body": (1, False, False, False),
    "bold": (1, True, False, False),
    "italic": (1, False, True, False),
    "bold_italic": (1, True, True, False),
    "ui": (0.92, False, False, False),
    "ui_bold": (0.92, True, False, False),
    "small": (0.82, False, False, False),
    "small_bold": (0.82, True, False, False),
    "code": (0.9, False, False, True),
    "h1": (1.4, True, False, False),
    "h2": (1.2, True, False, False),
    "gap": (0.36, False, False, False),
    "hair": (0.18, False, False, False),
}


class Theme:
    def __init__(self, root: tk.Tk, scale: float, dark: bool, size: int) -> None:
        self._root, self.scale = root, scale
        self._followers: list[tuple[tk.Misc, Callable[[], None]]] = []
        installed = set(font.families(root))
        default = font.nametofont("TkDefaultFont", root).actual("family")
        self._family = next((name for name in platform.TEXT_FAMILIES if name in installed), default)
        self._monospace = "Consolas" if platform.WINDOWS else font.nametofont("TkFixedFont", root).actual("family")
        self.fonts = {name: font.Font(root) for name in _FONTS}
        self._style = ttk.Style(root)
        self._style.theme_use("clam")
        self.colours, self.size = LIGHT, 0
        self.apply(dark, size)

    def px(self, pixels: float) -> int:
        return round(pixels * self.scale)

    def text_px(self, pixels: float) -> int:
        """For widths that hold text, and so grow with it."""
        return self.px(pixels * self.size / DEFAULT_SIZE)

    def follow(self, widget: tk.Misc, restyle: Callable[[], None]) -> None:
        """For classic Tk widgets, which ttk styles do not reach."""
        self._followers = [*(pair for pair in self._followers if pair[0].winfo_exists()), (widget, restyle)]
        restyle()

    def apply(self, dark: bool, size: int) -> None:
        if (DARK if dark else LIGHT, size) == (self.colours, self.size):
            return
        self.colours, self.size = DARK if dark else LIGHT, size
        for name, (ratio, bold, italic, monospace) in _FONTS.items():
            self.fonts[name].configure(
                family=self._monospace if monospace else self._family,
                size=max(round((size + platform.EXTRA_POINTS) * ratio), 2),
                weight="bold" if bold else "normal",
                slant="italic" if italic else "roman",
            )
        for name in ("TkDefaultFont", "TkTextFont", *(() if platform.MAC else ("TkMenuFont",))):
            font.nametofont(name, self._root).configure(family=self._family, size=self.fonts["ui"].cget("size"))
        self._restyle_ttk()
        self._root.configure(background=self.colours.page)
        for widget, restyle in self._followers:
            if widget.winfo_exists():
                restyle()

    def field_options(self) -> dict[str, Any]:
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
        """Windows and macOS draw their own menus."""
        if platform.MAC or platform.WINDOWS:
            return {}
        c = self.colours
        active = {
            "activebackground": c.tint,
            "activeforeground": c.text,
            "activeborderwidth": self.px(3),
            "selectcolor": c.text,
        }
        return {"background": c.panel, "foreground": c.text, "disabledforeground": c.muted, "relief": "flat", **active}

    def _restyle_ttk(self) -> None:
        style, c, px, fonts = self._style, self.colours, self.px, self.fonts

        def flat(colour: str) -> dict[str, Any]:
            return {"background": colour, "lightcolor": colour, "darkcolor": colour, "bordercolor": colour}

        style.configure(
            ".", **flat(c.page), foreground=c.text, font=fonts["ui"], troughcolor=c.raised, focuscolor=c.accent
        )
        style.configure(
            ".", fieldbackground=c.page, insertcolor=c.text, selectbackground=c.accent, selectforeground=c.on_accent
        )
        style.map(".", background=[], foreground=[("disabled", c.muted)], selectbackground=[], selectforeground=[])
        for prefix, colour in (("Panel.", c.panel), ("Banner.", c.mark)):
            for name in ("TFrame", "TLabel", "TCheckbutton"):
                style.configure(prefix + name, background=colour)
        style.configure("Rule.TFrame", background=c.border)
        style.configure("Muted.TLabel", foreground=c.muted, font=fonts["small"])
        style.configure("Muted.Panel.TLabel", foreground=c.muted, font=fonts["small"])
        style.configure("Problem.TLabel", foreground=c.danger)
        style.configure("Title.TLabel", font=fonts["h1"])
        style.configure("Heading.Panel.TLabel", font=fonts["ui_bold"])
        for name, resting, hovered, ink in (
            ("TButton", c.raised, c.border, c.text),
            ("TMenubutton", c.raised, c.border, c.text),
            ("Accent.TButton", c.accent, c.accent, c.on_accent),
            ("Quiet.TButton", c.panel, c.raised, c.accent),
            ("Banner.TButton", c.mark, c.mark, c.text),
        ):
            style.configure(
                name, **flat(resting), foreground=ink, focuscolor=ink, padding=(px(12), px(5)), width=0, relief="flat"
            )
            states = [("disabled", c.raised), ("active", hovered)]
            style.map(name, background=states, lightcolor=states, darkcolor=states, bordercolor=states)
        style.configure("Quiet.TButton", padding=(px(6), px(1)), font=fonts["small"])
        for name in ("TEntry", "TCombobox", "TSpinbox"):
            style.configure(
                name, bordercolor=c.border, lightcolor=c.page, padding=px(5), arrowcolor=c.muted, arrowsize=px(13)
            )
            style.map(
                name, bordercolor=[("focus", c.accent)], lightcolor=[], fieldbackground=[], foreground=[], background=[]
            )
        style.configure("TCheckbutton", indicatorsize=px(13), indicatorbackground=c.page, indicatorforeground=c.accent)
        style.configure(
            "TCheckbutton", upperbordercolor=c.muted, lowerbordercolor=c.muted, indicatormargin=(0, 0, px(6), 0)
        )
        style.map("TCheckbutton", background=[], indicatorbackground=[])
        style.configure("TNotebook", bordercolor=c.border, tabmargins=0)
        style.configure("TNotebook.Tab", **flat(c.panel) | {"bordercolor": c.border}, padding=(px(14), px(6)))
        style.map("TNotebook.Tab", background=[("selected", c.page)], lightcolor=[("selected", c.page)], padding=[])
        style.configure(
            "Horizontal.TProgressbar",
            **flat(c.accent) | {"bordercolor": c.panel},
            troughcolor=c.border,
            arrowsize=px(6),
        )
        for prefix, ground in (("", c.page), ("Panel.", c.panel)):
            bar = prefix + "Vertical.TScrollbar"
            style.layout(
                bar, [("Vertical.Scrollbar.trough", {"sticky": "ns", "children": [("Vertical.Scrollbar.thumb", {})]})]
            )
            style.configure(
                bar, **flat(c.border) | {"bordercolor": ground}, troughcolor=ground, gripcount=0, arrowsize=px(9)
            )
            states = [("disabled", ground), ("active", c.muted)]
            style.map(bar, background=states, lightcolor=states, darkcolor=states)
            row_height = fonts["ui"].metrics("linespace") + px(10)
            style.configure(prefix + "Treeview", background=ground, fieldbackground=ground, rowheight=row_height)
        style.layout("Treeview", [("Treeview.treearea", {"sticky": "nswe"})])
        style.layout(
            "Item", [("Treeitem.padding", {"sticky": "nswe", "children": [("Treeitem.text", {"sticky": "nswe"})]})]
        )
        style.configure("Item", padding=(px(8), 0))
        style.map("Treeview", background=[("selected", c.tint)], foreground=[("selected", c.text)])
        style.configure(
            "Heading", **flat(c.panel), foreground=c.muted, font=fonts["small_bold"], padding=px(4), relief="flat"
        )
        style.map("Heading", background=[])
        for option, colour in (
            ("background", c.page),
            ("foreground", c.text),
            ("selectBackground", c.tint),
            ("selectForeground", c.text),
        ):
            self._root.option_add(f"*TCombobox*Listbox.{option}", colour)
