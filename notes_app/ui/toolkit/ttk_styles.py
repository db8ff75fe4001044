"""How each kind of ttk widget looks."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk
from typing import Any

from notes_app.ui.toolkit.fonts import Fonts
from notes_app.ui.toolkit.palette import Palette
from notes_app.ui.toolkit.rounded_styles import BUTTONS


def _flat(colour: str, border: str | None = None) -> dict[str, Any]:
    """The options that take the bevel off an element of the clam theme."""
    return {"background": colour, "lightcolor": colour, "darkcolor": colour, "bordercolor": border or colour}


class TtkStyles:
    """An empty list given to `map` removes what clam itself does in a state such as pressed or selected."""

    def __init__(self, root: tk.Tk, colours: Palette, fonts: Fonts, px: Callable[[float], int]) -> None:
        self._root = root
        self._style = ttk.Style(root)
        self._colours = colours
        self._fonts = fonts
        self._px = px

    def apply(self) -> None:
        self._defaults()
        self._frames_and_labels()
        self._buttons()
        self._fields()
        self._drop_down_lists()
        self._checkbuttons()
        self._notebooks()
        self._progress_bars()
        self._scrollbar("Vertical.TScrollbar", ground=self._colours.page)
        self._scrollbar("Panel.Vertical.TScrollbar", ground=self._colours.panel)
        self._lists()

    def _defaults(self) -> None:
        colours = self._colours
        self._style.configure(
            ".",
            **_flat(colours.page),
            foreground=colours.text,
            font=self._fonts["ui"],
            troughcolor=colours.raised,
            focuscolor=colours.accent,
            fieldbackground=colours.page,
            insertcolor=colours.text,
            selectbackground=colours.accent,
            selectforeground=colours.on_accent,
        )
        self._style.map(
            ".", background=[], foreground=[("disabled", colours.muted)], selectbackground=[], selectforeground=[]
        )

    def _frames_and_labels(self) -> None:
        style = self._style
        colours = self._colours
        for kind in ("TFrame", "TLabel", "TCheckbutton"):
            style.configure(f"Panel.{kind}", background=colours.panel)
            style.configure(f"Banner.{kind}", background=colours.mark)
        style.configure("Rule.TFrame", background=colours.border)
        style.configure("Muted.TLabel", foreground=colours.muted, font=self._fonts["small"])
        style.configure("Muted.Panel.TLabel", foreground=colours.muted, font=self._fonts["small"])
        style.configure("Problem.TLabel", foreground=colours.danger)
        style.configure("Title.TLabel", font=self._fonts["h1"])
        style.configure("Heading.TLabel", font=self._fonts["ui_bold"])
        style.configure("Accent.TFrame", background=colours.accent)
        padding = (self._px(9), self._px(6))
        tip = {"background": colours.text, "foreground": colours.page, "font": self._fonts["small"], "padding": padding}
        style.configure("Tip.TLabel", **tip)

    def _buttons(self) -> None:
        style = self._style
        colours = self._colours
        for name, look in BUTTONS.items():
            padding = tuple(map(self._px, look.padding))
            ground = getattr(colours, look.ground)
            style.configure(name, background=ground, foreground=getattr(colours, look.ink), padding=padding, width=0)
            style.map(name, background=[])
        for name in ("Quiet.TButton", "Menu.TButton"):
            style.configure(name, font=self._fonts["small"])
        for name in ("Accent.TButton", "Tab.TButton"):
            style.configure(name, font=self._fonts["ui_bold"])
        style.map("Tab.TButton", foreground=[("selected", colours.text)])
        style.configure("Row.TButton", anchor="w")
        style.configure("Row.TLabel", background=colours.panel, foreground=colours.muted, font=self._fonts["small"])
        style.map("Row.TLabel", background=[("active", colours.raised)])

    def _fields(self) -> None:
        colours = self._colours
        for name in ("TEntry", "TCombobox", "TSpinbox"):
            self._style.configure(
                name,
                **_flat(colours.page),
                padding=self._px(5),
                arrowcolor=colours.muted,
                arrowsize=self._px(13),
            )
            self._style.map(
                name,
                bordercolor=[],
                lightcolor=[],
                fieldbackground=[],
                foreground=[],
                background=[],
            )

    def _drop_down_lists(self) -> None:
        """A combobox opens a classic Listbox, which only the option database reaches."""
        colours = self._colours
        self._root.option_add("*TCombobox*Listbox.background", colours.page)
        self._root.option_add("*TCombobox*Listbox.foreground", colours.text)
        self._root.option_add("*TCombobox*Listbox.selectBackground", colours.tint)
        self._root.option_add("*TCombobox*Listbox.selectForeground", colours.text)

    def _checkbuttons(self) -> None:
        self._style.map("TCheckbutton", background=[])

    def _notebooks(self) -> None:
        colours = self._colours
        self._style.configure("TNotebook", bordercolor=colours.page, tabmargins=0)
        self._style.configure("TNotebook.Tab", **_flat(colours.page), padding=(self._px(12), self._px(6)))
        self._style.map("TNotebook.Tab", background=[], lightcolor=[], padding=[])

    def _progress_bars(self) -> None:
        colours = self._colours
        self._style.configure(
            "Horizontal.TProgressbar",
            **_flat(colours.accent, border=colours.panel),
            troughcolor=colours.border,
            arrowsize=self._px(6),
        )

    def _scrollbar(self, name: str, *, ground: str) -> None:
        """A thumb in a trough, with no arrows."""
        colours = self._colours
        self._style.layout(
            name, [("Vertical.Scrollbar.trough", {"sticky": "ns", "children": [("Vertical.Scrollbar.thumb", {})]})]
        )
        self._style.configure(
            name, **_flat(colours.border, border=ground), troughcolor=ground, gripcount=0, arrowsize=self._px(9)
        )
        states = [("disabled", ground), ("active", colours.muted)]
        self._style.map(name, background=states, lightcolor=states, darkcolor=states)

    def _lists(self) -> None:
        """Treeviews, with no border and no room kept for a fold mark."""
        style = self._style
        colours = self._colours
        row_height = self._fonts["ui"].metrics("linespace") + self._px(10)
        style.configure("Treeview", background=colours.page, fieldbackground=colours.page, rowheight=row_height)
        style.configure("Panel.Treeview", background=colours.panel, fieldbackground=colours.panel)
        style.configure("Panel.Treeview", rowheight=row_height + self._px(6))
        style.layout("Treeview", [("Treeview.treearea", {"sticky": "nswe"})])
        style.layout(
            "Item", [("Treeitem.padding", {"sticky": "nswe", "children": [("Treeitem.text", {"sticky": "nswe"})]})]
        )
        style.map("Panel.Treeview", background=[], foreground=[("selected", colours.text)])
        style.configure("Item", padding=(self._px(8), 0))
        style.map("Treeview", background=[("selected", colours.tint)], foreground=[("selected", colours.text)])
        style.configure(
            "Heading",
            **_flat(colours.panel),
            foreground=colours.muted,
            font=self._fonts["small_bold"],
            padding=self._px(4),
            relief="flat",
        )
        style.map("Heading", background=[])
