"""How each kind of ttk widget looks."""

import tkinter as tk
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from tkinter import ttk
from typing import Any

from notes_app.ui.toolkit.images import Box, Icon, Images
from notes_app.ui.toolkit.palette import Fonts, Palette

RADIUS = 7
LARGE_RADIUS = 12


@dataclass(frozen=True)
class ButtonLook:
    """A button's colours are given by their names in the palette."""

    ground: str
    resting: str
    hovered: str
    ink: str = "text"
    border: str = ""
    padding: tuple[int, int] = (13, 6)
    radius: int = RADIUS


BUTTONS = {
    "TButton": ButtonLook("page", "page", "raised", border="border"),
    "Accent.TButton": ButtonLook("page", "accent", "accent_hovered", "on_accent"),
    "Send.TButton": ButtonLook("page", "accent", "accent_hovered", "on_accent", padding=(7, 7), radius=9),
    "Icon.TButton": ButtonLook("page", "page", "raised", padding=(6, 6)),
    "ChosenIcon.TButton": ButtonLook("page", "tint", "tint", padding=(6, 6)),
    "PanelIcon.TButton": ButtonLook("panel", "panel", "raised", padding=(6, 6)),
    "Quiet.TButton": ButtonLook("page", "raised", "border", padding=(8, 3)),
    "Row.TButton": ButtonLook("panel", "panel", "raised", padding=(9, 7)),
    "ChosenRow.TButton": ButtonLook("panel", "tint", "tint", padding=(9, 7)),
    "Banner.TButton": ButtonLook("mark", "mark", "page"),
    "Menu.TButton": ButtonLook("page", "page", "raised", "muted", padding=(8, 5)),
    "Switch.TButton": ButtonLook("raised", "raised", "raised", "muted", padding=(10, 3), radius=5),
    "Chosen.TButton": ButtonLook("raised", "page", "page", padding=(10, 3), radius=5),
    "Tab.TButton": ButtonLook("panel", "panel", "raised", "muted", padding=(8, 6)),
}


def lay_out_rounded_styles(root: tk.Tk, images: Images, px: Callable[[float], int]) -> None:
    """Lays out the styles that are drawn from images. The images follow the theme, so this runs only once."""
    style = ttk.Style(root)

    def element(name: str, resting: Box, states: Mapping[str, Box], padding: int = 0) -> str:
        edge = px(resting.radius) + 1
        by_state = [(state, images[box]) for state, box in states.items()]
        options: dict[str, Any] = {"border": edge, "padding": padding, "width": 2 * edge, "height": 2 * edge}
        style.element_create(name, "image", images[resting], *by_state, sticky="nsew", **options)
        return name

    for name, look in BUTTONS.items():
        states = {
            "disabled": _box(
                "raised" if look.resting == "accent" else look.resting, look.ground, look.border, look.radius
            ),
            "focus": _box(look.resting, look.ground, "text" if look.resting == "accent" else "accent", look.radius),
            "active": _box(look.hovered, look.ground, look.border, look.radius),
        }
        shape = element(f"{name}.shape", _box(look.resting, look.ground, look.border, look.radius), states)
        style.layout(name, _nested(shape, "Button.padding", "Button.label"))

    field = element("Rounded.field", _box("page", "page", "border"), {"focus": _box("page", "page", "accent")}, px(2))
    style.layout("TEntry", _nested(field, "Entry.padding", "Entry.textarea"))
    on_panel = element(
        "Panel.field", _box("page", "panel", "border"), {"focus": _box("page", "panel", "accent")}, px(2)
    )
    style.layout("Panel.TEntry", _nested(on_panel, "Entry.padding", "Entry.textarea"))
    style.layout("Bare.TEntry", _nested("Entry.padding", "Entry.textarea"))
    arrow = ("Combobox.downarrow", {"side": "right"})
    combobox: list[Any] = [(field, {"children": [arrow, *_nested("Combobox.padding", "Combobox.textarea")]})]
    style.layout("TCombobox", combobox)

    ticked = ("selected", images[Icon("square-check", "accent")])
    style.element_create("Icon.indicator", "image", images[Icon("square")], ticked, width=px(24), sticky="w")
    label = ("Checkbutton.focus", {"side": "left", "sticky": "w", "children": _nested("Checkbutton.label")})
    checkbutton: list[Any] = [("Checkbutton.padding", {"children": [("Icon.indicator", {"side": "left"}), label]})]
    style.layout("TCheckbutton", checkbutton)

    tab = element("Rounded.tab", _box("page", "page"), {"selected": _box("tint", "page")})
    style.layout("TNotebook.Tab", _nested(tab, "Notebook.padding", "Notebook.focus", "Notebook.label"))

    resting, focused = (Box("page", 200, 80, LARGE_RADIUS, border, "page") for border in ("border", "accent"))
    style.layout("Box.TFrame", _nested(element("Rounded.box", resting, {"focus": focused})))
    style.layout("Switch.TFrame", _nested(element("Rounded.switch", _box("raised", "panel"), {})))
    row = element("Rounded.row", _box("panel", "panel"), {"selected": _box("tint", "panel")})
    style.layout("Panel.Treeview.Row", _nested(row))


def _box(fill: str, ground: str, border: str = "", radius: int = RADIUS) -> Box:
    """The box is large because Tk tiles its middle, and many small tiles are slow to draw."""
    return Box(fill, 96, 48, radius, border, ground)


def _nested(first: str, *inner: str) -> list[Any]:
    options: dict[str, Any] = {"sticky": "nsew"}
    if inner:
        options["children"] = _nested(*inner)
    return [(first, options)]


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
        self._style.map("TCheckbutton", background=[])
        self._notebooks()
        self._progress_bars()
        for way in ("Vertical", "Horizontal"):
            self._scrollbar(f"{way}.TScrollbar", way, ground=self._colours.page)
            self._scrollbar(f"Panel.{way}.TScrollbar", way, ground=self._colours.panel)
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
        for name in ("Quiet.TButton", "Menu.TButton", "Switch.TButton", "Chosen.TButton"):
            style.configure(name, font=self._fonts["small"])
        for name in ("Accent.TButton", "Tab.TButton"):
            style.configure(name, font=self._fonts["ui_bold"])
        style.map("Tab.TButton", foreground=[("selected", colours.text)])
        for row, ground in (("Row", colours.panel), ("ChosenRow", colours.tint)):
            style.configure(f"{row}.TButton", anchor="w")
            style.configure(f"{row}.TLabel", background=ground, foreground=colours.muted, font=self._fonts["small"])
        style.map("Row.TLabel", background=[("active", colours.raised)])

    def _fields(self) -> None:
        colours = self._colours
        for name in ("TEntry", "TCombobox"):
            self._style.configure(
                name,
                **_flat(colours.page),
                padding=self._px(5),
                arrowcolor=colours.muted,
                arrowsize=self._px(13),
            )
            self._style.map(name, bordercolor=[], lightcolor=[], fieldbackground=[], foreground=[], background=[])

    def _drop_down_lists(self) -> None:
        """A combobox opens a classic Listbox, which only the option database reaches."""
        colours = self._colours
        self._root.option_add("*TCombobox*Listbox.background", colours.page)
        self._root.option_add("*TCombobox*Listbox.foreground", colours.text)
        self._root.option_add("*TCombobox*Listbox.selectBackground", colours.tint)
        self._root.option_add("*TCombobox*Listbox.selectForeground", colours.text)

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

    def _scrollbar(self, name: str, way: str, *, ground: str) -> None:
        """A thumb in a trough, with no arrows."""
        colours = self._colours
        trough: Any = {"sticky": "ns" if way == "Vertical" else "ew", "children": [(f"{way}.Scrollbar.thumb", {})]}
        self._style.layout(name, [(f"{way}.Scrollbar.trough", trough)])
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
        with_icon = [("Treeitem.image", {"side": "left", "sticky": ""}), ("Treeitem.text", {"sticky": "nswe"})]
        layout: list[Any] = [("Treeitem.padding", {"sticky": "nswe", "children": with_icon})]
        style.layout("Notes.Panel.Treeview.Item", layout)
        style.configure("Notes.Panel.Treeview", indent=self._px(14), rowheight=row_height + self._px(2))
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
