"""Binding keys on one widget. The shortcuts of the whole window are in `menus`."""

import tkinter as tk
from collections.abc import Callable

from notes_app.ui.toolkit import platform

SELECT_ALL = f"<{platform.MODIFIER}-a>"


def bind_key(widget: tk.Misc, sequence: str, work: Callable[[], object]) -> None:
    """Binds a key so that the widget's own meaning for it does not also apply."""

    def handle(_: object) -> str:
        work()
        return "break"

    widget.bind(sequence, handle)
    if "Return" in sequence:
        widget.bind(sequence.replace("Return", "KP_Enter"), handle)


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
