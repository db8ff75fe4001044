"""The ttk styles that are drawn from rounded images. The images follow the theme, so the layouts are made once."""

import tkinter as tk
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from tkinter import ttk
from typing import Any

from notes_app.ui.toolkit.images import Box, Icon, Images

RADIUS = 7
LARGE_RADIUS = 12


@dataclass(frozen=True)
class ButtonLook:
    """By the names of the palette."""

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
    "PanelIcon.TButton": ButtonLook("panel", "panel", "raised", padding=(6, 6)),
    "Quiet.TButton": ButtonLook("page", "raised", "border", padding=(8, 3)),
    "Row.TButton": ButtonLook("panel", "panel", "raised", padding=(9, 7)),
    "Banner.TButton": ButtonLook("mark", "mark", "page"),
    "Menu.TButton": ButtonLook("page", "page", "raised", "muted", padding=(8, 5)),
    "Tab.TButton": ButtonLook("panel", "panel", "raised", "muted", padding=(8, 6)),
    "TMenubutton": ButtonLook("page", "page", "raised", border="border"),
}


def lay_out_rounded_styles(root: tk.Tk, images: Images, px: Callable[[float], int]) -> None:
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
    row = element("Rounded.row", _box("panel", "panel"), {"selected": _box("tint", "panel")})
    style.layout("Panel.Treeview.Row", _nested(row))


def _box(fill: str, ground: str, border: str = "", radius: int = RADIUS) -> Box:
    """Tk tiles its middle, and many small tiles are slow to draw."""
    return Box(fill, 96, 48, radius, border, ground)


def _nested(first: str, *inner: str) -> list[Any]:
    options: dict[str, Any] = {"sticky": "nsew"}
    if inner:
        options["children"] = _nested(*inner)
    return [(first, options)]
