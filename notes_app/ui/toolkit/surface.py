"""A canvas that follows the theme, takes the keyboard, and is drawn in one call."""

import tkinter as tk
from collections.abc import Sequence
from typing import Any

from notes_app.ui.toolkit.theme import Theme

# An item is the arguments of the canvas's `create` command.
Item = tuple[object, ...]
_CREATE = "{canvas tag items} {$canvas delete $tag; foreach item $items {$canvas create {*}$item -tags $tag}}"
# X11 reports the wheel as buttons 4 and 5.
_WHEEL = ("<MouseWheel>", "<Button-4>", "<Button-5>")


class Surface(tk.Canvas):
    """Each call into Tk waits for any busy thread, so items go in together and letters are measured only once."""

    def __init__(self, parent: tk.Misc, theme: Theme, ground: str) -> None:
        super().__init__(parent, highlightthickness=0, borderwidth=0, takefocus=True, width=1, height=1)
        self.theme = theme
        self.has_focus = False
        self._ground = ground
        self.bind("<Configure>", lambda _: self.draw())
        self.bind("<FocusIn>", lambda _: self._focused(True))
        self.bind("<FocusOut>", lambda _: self._focused(False))
        for sequence in _WHEEL:
            self.bind(sequence, self.wheel)

    def restyle(self) -> None:
        self.configure(background=getattr(self.theme.colours, self._ground))
        if self.winfo_width() > 1:
            self.draw()

    def draw(self) -> None:
        raise NotImplementedError

    def draw_cursor(self) -> None:
        self.draw()

    def paint(self, layer: str, items: Sequence[Item]) -> None:
        """Replaces the items of that layer."""
        self.tk.call("apply", _CREATE, str(self), layer, tuple(items))

    def text_item(self, x: float, y: float, text: str, anchor: str, font: str, colour: str) -> Item:
        fill = getattr(self.theme.colours, colour)
        return ("text", x, y, "-text", text, "-anchor", anchor, "-font", str(self.theme.fonts[font]), "-fill", fill)

    def box_item(self, box: Sequence[float], colour: str) -> Item:
        return ("rectangle", *box, "-fill", getattr(self.theme.colours, colour), "-width", 0)

    def measure(self, text: str, font: str = "small") -> int:
        return sum(self.theme.fonts.letter_width(font, letter) for letter in text)

    def wheel(self, event: "tk.Event[Any]") -> None:
        """Inside a text, the wheel goes on scrolling that text."""
        if event.num in (4, 5):
            self.master.event_generate(f"<Button-{event.num}>")
        else:
            self.master.event_generate("<MouseWheel>", delta=event.delta)

    def _focused(self, has_focus: bool) -> None:
        self.has_focus = has_focus
        self.draw_cursor()
