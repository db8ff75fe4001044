"""Buttons with an icon, and text that ends in an ellipsis where it has no room."""

import tkinter as tk
from collections.abc import Callable
from tkinter import font, ttk

from notes_app.ui.toolkit.images import Icon
from notes_app.ui.toolkit.menus import shortcut_as_shown
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.tooltips import add_tooltip


def with_key(label: str, shortcut: str) -> str:
    return f"{label} ({shortcut_as_shown(shortcut)})" if shortcut else label


def icon_button(
    parent: tk.Misc, theme: Theme, icon: str, tip: str, command: Callable[[], object], style: str = "Icon.TButton"
) -> ttk.Button:
    images = f"{theme.images[Icon(icon)]} disabled {theme.images[Icon(icon, 'border')]}"
    button = ttk.Button(parent, text=tip, image=images, compound="image", style=style, command=command)
    add_tooltip(button, theme)
    return button


class NavigationRow(ttk.Button):
    """A row of the sidebar: an icon, a name, and at the right a detail such as a count."""

    def __init__(self, parent: tk.Misc, theme: Theme, icon: str, name: str, command: Callable[[], object]) -> None:
        image = theme.images[Icon(icon, "text")]
        super().__init__(parent, text=f"  {name}", image=image, compound="left", style="Row.TButton", command=command)
        self._theme = theme
        self._detail = ""
        self.detail = ttk.Label(self, style="Row.TLabel")
        self.detail.bind("<ButtonRelease-1>", lambda _: self.invoke())
        self.bind("<Enter>", lambda _: self.detail.state(["active"]), add=True)
        self.bind("<Leave>", lambda _: self.detail.state(["!active"]), add=True)
        self.bind("<Configure>", lambda _: self.show_detail(self._detail))
        self.pack(fill="x")

    def show_detail(self, text: str) -> None:
        self._detail = text
        shown = fitted(text, self._theme.fonts["small"], self.winfo_width() - self.winfo_reqwidth() - self._theme.px(6))
        self.detail.configure(text=shown)
        if shown:
            self.detail.place(relx=1, x=-self._theme.px(8), rely=0.5, anchor="e", bordermode="outside")
        else:
            self.detail.place_forget()


def fitted(text: str, face: font.Font, room: int) -> str:
    """Measuring is a call into Tk, so it starts from a guess and not from the whole."""
    width = face.measure(text)
    if width <= room:
        return text
    length = max(len(text) * room // max(width, 1), 0)
    while length and face.measure(text[:length].rstrip() + "…") > room:
        length -= 1
    return text[:length].rstrip() + "…" if length else ""
