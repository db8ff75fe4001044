"""The menu bar and its shortcuts, from one table."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.theme import Theme

_KEY_NAMES = {"comma": ",", "period": ".", "equal": "+", "minus": "-", "Prior": "PgUp", "Next": "PgDn"}
# Plus is a key of its own on many layouts, and on the number pad.
_SAME_KEYS = {"equal": ("plus", "KP_Add"), "minus": ("KP_Subtract",)}
_SHORTCUT_TAG = "Shortcuts"


class Item(NamedTuple):
    label: str
    command: Callable[[], object]
    # As Tk spells it, with Mod for Ctrl or Cmd: "Mod-Shift-N".
    key: str = ""
    # Shown in the menu, but handled by the widget with the focus.
    native: bool = False


def install(root: tk.Tk, theme: Theme, menus: dict[str, list[Item | None]]) -> tk.Menu:
    bar = tk.Menu(root, borderwidth=0)
    created = [bar]
    if platform.MAC:
        # The application menu has to exist before the bar is attached.
        bar.add_cascade(menu=tk.Menu(bar, name="apple"))
    for title, items in menus.items():
        menu = tk.Menu(bar, tearoff=False, name=title.lower())
        bar.add_cascade(label=title, menu=menu, underline=0)
        created.append(menu)
        for item in items:
            if item is None:
                menu.add_separator()
                continue
            shown = "+".join(
                _KEY_NAMES.get(part, part.title())
                for part in item.key.replace("Mod", platform.MODIFIER_NAME).split("-")
            )
            menu.add_command(label=item.label, command=item.command, accelerator=shown)
            if item.key and not item.native:
                _bind(root, item.key.replace("Mod", platform.MODIFIER), item.command)
    root.configure(menu=bar)
    theme.follow(bar, lambda: _restyle(created, theme))
    return bar


def _restyle(menus: list[tk.Menu], theme: Theme) -> None:
    for menu in menus:
        menu.configure(**theme.menu_options())


def _bind(root: tk.Tk, shortcut: str, command: Callable[[], object]) -> None:
    def handle(_: object) -> str:
        command()
        return "break"

    held, dash, key = shortcut.rpartition("-")
    # With Shift or Caps Lock a letter arrives in either case.
    others = (key.swapcase(),) if len(key) == 1 else _SAME_KEYS.get(key, ())
    for name in (key, *others):
        root.bind_class(_SHORTCUT_TAG, f"<{held}{dash}{name}>", handle)


def give_shortcuts(widget: tk.Misc) -> None:
    """Puts the shortcuts ahead of each widget's own keys: on X11, Ctrl+K would otherwise delete text."""
    widget.bindtags((_SHORTCUT_TAG, *widget.bindtags()))
    for child in widget.winfo_children():
        if not isinstance(child, tk.Menu | tk.Toplevel):
            give_shortcuts(child)


def add_habits(root: tk.Tk, theme: Theme) -> None:
    """Cut, copy and paste on a right click, in every text and entry, and Enter on every button."""
    menu = tk.Menu(root, tearoff=False)
    theme.follow(menu, lambda: _restyle([menu], theme))

    def pop_up(event: "tk.Event[Any]") -> None:
        widget = event.widget
        menu.delete(0, "end")
        for name in ("Copy",) if str(widget.cget("state")) == "disabled" else ("Cut", "Copy", "Paste"):
            menu.add_command(label=name, command=partial(widget.event_generate, f"<<{name}>>"))
        widget.focus_set()
        menu.tk_popup(event.x_root, event.y_root)

    root.bind_class("TButton", "<Return>", "ttk::button::activate %W")
    for kind in ("Text", "TEntry"):
        for sequence in platform.CONTEXT_CLICKS:
            root.bind_class(kind, sequence, pop_up)
