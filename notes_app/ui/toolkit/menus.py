"""Builds menus and binds their shortcuts. What the menu bar holds is in `ui/commands.py`."""

import tkinter as tk
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.theme import Theme

_KEY_NAMES = {"comma": ",", "period": ".", "equal": "+", "minus": "-"} | platform.PAGE_KEY_NAMES
# Plus is a key of its own on many layouts, and on the number pad.
_SAME_KEYS = {"equal": ("plus", "KP_Add"), "minus": ("KP_Subtract",)}
_SHORTCUT_TAG = "Shortcuts"


@dataclass(frozen=True)
class Item:
    label: str
    command: Callable[[], object]
    # The key as Tk spells it, with Mod for Ctrl or Cmd: "Mod-Shift-N".
    shortcut: str = ""
    # The shortcut is shown in the menu, but handled by the widget with the focus.
    native: bool = False
    # A command that is not needed every week is left out of its menu. The launcher has it, and its shortcut works.
    rare: bool = False


@dataclass(frozen=True)
class Separator:
    pass


MenuEntry = Item | Separator


@dataclass(frozen=True)
class Menu:
    title: str
    entries: Sequence[MenuEntry]


def install_bar(root: tk.Tk, theme: Theme, menus: Sequence[Menu], show_rare: Callable[[str], object]) -> None:
    """Call this once the window's widgets exist. Widgets that come later need `give_shortcuts`.

    `show_rare` lists the rare commands of the menu with that title.
    """
    bar = themed_menu(root, theme, borderwidth=0)
    if platform.MAC:
        # The application menu has to exist before the bar is attached.
        bar.add_cascade(menu=tk.Menu(bar, name="apple"))
    for menu in menus:
        widget = themed_menu(bar, theme, tearoff=False, name=menu.title.lower())
        bar.add_cascade(label=menu.title, menu=widget, underline=0)
        for entry in menu.entries:
            _add_entry(root, widget, entry)
        if any(isinstance(entry, Item) and entry.rare for entry in menu.entries):
            widget.add_separator()
            widget.add_command(label="More…", command=partial(show_rare, menu.title))
    root.configure(menu=bar)
    give_shortcuts(root)


def themed_menu(parent: tk.Misc, theme: Theme, **options: Any) -> tk.Menu:
    menu = tk.Menu(parent, **options)

    def restyle() -> None:
        menu.configure(**theme.menu_options())

    theme.follow(menu, restyle)
    return menu


def pop_up_below(widget: tk.Misc, theme: Theme, items: Sequence[Item]) -> None:
    pop_up_at(widget, theme, items, widget.winfo_rootx(), widget.winfo_rooty() + widget.winfo_height())


def pop_up_at(owner: tk.Misc, theme: Theme, items: Sequence[Item], x: int, y: int) -> None:
    """The menu replaces the last one that was popped up for this owner."""
    if earlier := owner.children.get("pop_up"):
        earlier.destroy()
    menu = tk.Menu(owner, name="pop_up", tearoff=False, **theme.menu_options())
    for item in items:
        menu.add_command(label=item.label, command=item.command, accelerator=shortcut_as_shown(item.shortcut))
    menu.tk_popup(x, y)


def _add_entry(root: tk.Tk, menu: tk.Menu, entry: MenuEntry) -> None:
    if isinstance(entry, Separator):
        menu.add_separator()
        return
    if not entry.rare:
        menu.add_command(label=entry.label, command=entry.command, accelerator=shortcut_as_shown(entry.shortcut))
    if entry.shortcut and not entry.native:
        _bind_shortcut(root, entry.shortcut.replace("Mod", platform.MODIFIER), entry.command)


def shortcut_as_shown(shortcut: str) -> str:
    keys = shortcut.replace("Mod", platform.MODIFIER_NAME).split("-")
    return "+".join(_KEY_NAMES.get(key, key.title()) for key in keys)


def _bind_shortcut(root: tk.Tk, shortcut: str, command: Callable[[], object]) -> None:
    def handle(_: object) -> str:
        command()
        return "break"

    *modifiers, key = shortcut.split("-")
    for name in (key, *_same_keys(key)):
        sequence = "-".join([*modifiers, name])
        root.bind_class(_SHORTCUT_TAG, f"<{sequence}>", handle)


def _same_keys(key: str) -> tuple[str, ...]:
    if len(key) == 1:
        # With Shift or Caps Lock a letter arrives in either case.
        return (key.swapcase(),)
    return _SAME_KEYS.get(key, ())


def give_shortcuts(widget: tk.Misc) -> None:
    """Puts the shortcuts ahead of each widget's own keys: on X11, Ctrl+K would otherwise delete text."""
    if _SHORTCUT_TAG not in widget.bindtags():
        widget.bindtags((_SHORTCUT_TAG, *widget.bindtags()))
    for child in widget.winfo_children():
        if not isinstance(child, tk.Menu | tk.Toplevel):
            give_shortcuts(child)


def take_keys_first(widget: tk.Misc) -> None:
    """Lets the widget's own bindings overrule the shortcuts. Call it after `give_shortcuts`."""
    widget.bindtags((str(widget), *(tag for tag in widget.bindtags() if tag != str(widget))))


def add_clipboard_menu(root: tk.Tk, theme: Theme) -> None:
    """Cut, copy and paste on a right click, in every text and entry."""
    menu = themed_menu(root, theme, tearoff=False)

    def pop_up(event: "tk.Event[Any]") -> None:
        widget = event.widget
        is_read_only = str(widget.cget("state")) == "disabled"
        names = ["Copy"] if is_read_only else ["Cut", "Copy", "Paste"]
        menu.delete(0, "end")
        for name in names:
            menu.add_command(label=name, command=partial(widget.event_generate, f"<<{name}>>"))
        widget.focus_set()
        menu.tk_popup(event.x_root, event.y_root)

    for kind in ("Text", "TEntry"):
        for sequence in platform.CONTEXT_CLICKS:
            root.bind_class(kind, sequence, pop_up)
