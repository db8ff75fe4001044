"""Keys, focus, debouncing and dropped files, for single widgets. The window's shortcuts are in `menus.py`."""

import importlib
import tkinter as tk
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.pump import Pump

SELECT_ALL = f"<{platform.MODIFIER}-a>"

# The tkdnd library is loaded this much later, so that the window is drawn and usable first.
LOAD_AFTER_MS = 300


def bind_key(widget: tk.Misc, sequence: str, work: Callable[[], object]) -> None:
    """Binds a key so that the widget's own meaning for it does not also apply."""

    def handle(_: object) -> str:
        work()
        return "break"

    widget.bind(sequence, handle)
    if "Return" in sequence:
        widget.bind(sequence.replace("Return", "KP_Enter"), handle)


def delete_selection(text: tk.Text) -> None:
    if text.tag_ranges("sel"):
        text.delete("sel.first", "sel.last")


def focus_next(widget: tk.Misc) -> None:
    _tab_to(widget.tk_focusNext() or widget)


def focus_previous(widget: tk.Misc) -> None:
    _tab_to(widget.tk_focusPrev() or widget)


def _tab_to(widget: tk.Misc) -> None:
    """Unlike `focus_set`, it tells the widget that the keyboard has brought the focus."""
    widget.tk.call("tk::TabToWindow", str(widget))


def refocus(window: tk.Tk | tk.Toplevel) -> None:
    """Takes the keyboard for whichever of the window's widgets had it last."""
    widget = window.focus_lastfor() or window
    widget.focus_force()


def let_enter_press_buttons(root: tk.Tk) -> None:
    root.bind_class("TButton", "<Return>", "ttk::button::activate %W")


class Debounce:
    """Calling it runs the action once, after things have been quiet for a while. It ends with its widget."""

    def __init__(self, widget: tk.Misc, milliseconds: int, action: Callable[[], object]) -> None:
        self._widget = widget
        self._milliseconds = milliseconds
        self._action = action
        self._timer: str | None = None
        widget.bind("<Destroy>", self._destroyed, add=True)

    def __call__(self, *_: object) -> None:
        self.cancel()
        self.soon()

    @property
    def is_due(self) -> bool:
        return self._timer is not None

    def soon(self, milliseconds: int | None = None) -> None:
        """Schedules the action, without putting off one that is already due."""
        if self._timer is None:
            self._timer = self._widget.after(milliseconds or self._milliseconds, self.now)

    def now(self) -> None:
        self.cancel()
        self._action()

    def cancel(self) -> None:
        if self._timer is not None:
            self._widget.after_cancel(self._timer)
            self._timer = None

    def _destroyed(self, event: "tk.Event[Any]") -> None:
        # A window also gets this event for each of its children.
        if event.widget is self._widget:
            self.cancel()


def accept_drops(pump: Pump, widgets: Sequence[tk.Misc], dropped: Callable[[list[Path]], object]) -> None:
    splitlist = widgets[0].tk.splitlist
    _accept(pump, widgets, "DND_Files", lambda names: dropped([Path(name) for name in splitlist(names)]))


def accept_dropped_text(pump: Pump, widgets: Sequence[tk.Misc], dropped: Callable[[str], object]) -> None:
    """A browser offers a link that is dragged from it as text too."""
    _accept(pump, widgets, "DND_Text", dropped)


def _accept(pump: Pump, widgets: Sequence[tk.Misc], kind: str, dropped: Callable[[str], object]) -> None:
    """Takes drops through tkdnd. If that cannot be loaded, things can still be chosen or pasted."""
    owner = widgets[0]

    def drop(data: str) -> str:
        dropped(data)
        # Any other answer may have the file manager delete what was dragged.
        return "copy"

    def register(library: Any) -> None:
        with suppress(RuntimeError, tk.TclError):
            library.require(owner.winfo_toplevel())
            command = owner.register(drop)
            for widget in widgets:
                widget.tk.call("tkdnd::drop_target", "register", widget, kind)
                widget.tk.call("bind", widget, "<<Drop>>", f"{command} %D")

    def load() -> None:
        pump.call(owner, lambda: importlib.import_module("tkinterdnd2.TkinterDnD"), register, lambda _: None, slow=True)

    Debounce(owner, LOAD_AFTER_MS, load)()
