"""A few words beside whatever the pointer or the keyboard is on."""

import tkinter as tk
from tkinter import ttk

from notes_app.ui.toolkit.debounce import Debounce
from notes_app.ui.toolkit.theme import Theme

DELAY_MS = 350
WIDTH = 340


class Tooltip:
    """It lies inside its owner's window, since window managers treat a window of its own in too many ways."""

    def __init__(self, owner: tk.Misc, theme: Theme) -> None:
        self._owner = owner
        self._theme = theme
        self.label: ttk.Label | None = None
        self._wanted: tuple[str, tuple[int, int, int]] | None = None
        self._show_later = Debounce(owner, DELAY_MS, self._show)
        for sequence in ("<Leave>", "<FocusOut>", "<ButtonPress>", "<Unmap>", "<Destroy>"):
            owner.bind(sequence, lambda _: self.hide(), add=True)

    def offer(self, text: str, x: int, top: int, bottom: int) -> None:
        """The place is within the owner."""
        wanted = (text, (x, top, bottom))
        if self._wanted is None or self._wanted[0] != text:
            self.hide()
            self._wanted = wanted
            self._show_later()

    def hide(self) -> None:
        self._show_later.cancel()
        self._wanted = None
        if self.label:
            self.label.destroy()
            self.label = None

    def _show(self) -> None:
        assert self._wanted
        text, (x, top, bottom) = self._wanted
        window = self._owner.winfo_toplevel()
        gap = self._theme.px(4)
        self.label = label = ttk.Label(window, text=text, style="Tip.TLabel", wraplength=self._theme.text_px(WIDTH))
        x += self._owner.winfo_rootx() - window.winfo_rootx()
        down = self._owner.winfo_rooty() - window.winfo_rooty()
        y = down + bottom + gap
        if y + label.winfo_reqheight() > window.winfo_height():
            y = down + top - gap - label.winfo_reqheight()
        label.place(x=max(min(x, window.winfo_width() - label.winfo_reqwidth() - gap), 0), y=max(y, 0))


def add_tooltip(widget: ttk.Button | ttk.Menubutton, theme: Theme) -> None:
    """It says the widget's own text, which a button that shows only an icon has all the same."""
    tooltip = Tooltip(widget, theme)

    def offer(_event: object) -> None:
        tooltip.offer(str(widget.cget("text")), 0, 0, widget.winfo_height())

    widget.bind("<Enter>", offer, add=True)
    widget.bind("<<TraverseIn>>", offer, add=True)
