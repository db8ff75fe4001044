"""What a view is given to register itself and its commands. The views are listed in `views/table.py`."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

from notes_app.ui.actions import Action
from notes_app.ui.change_cards import Reviewer
from notes_app.ui.context import Context
from notes_app.ui.messages import ShowView
from notes_app.ui.right_pane import RightPane, Tab, W
from notes_app.ui.toolkit.bindings import refocus
from notes_app.ui.toolkit.menus import Item, Menu


class SingleDialog:
    """A dialog that is never open twice."""

    def __init__(self, make: Callable[..., tk.Toplevel]) -> None:
        self._make = make
        self._dialog: tk.Toplevel | None = None

    def show(self, *arguments: object) -> None:
        """Raises the dialog if it is open, and otherwise makes it with these arguments."""
        if self._dialog and self._dialog.winfo_exists():
            self._dialog.lift()
            refocus(self._dialog)
        else:
            self._dialog = self._make(*arguments)

    def close(self) -> None:
        if self._dialog and self._dialog.winfo_exists():
            self._dialog.destroy()


@dataclass(frozen=True)
class Home(Generic[W]):
    """A view that stands in for an empty conversation, above the question box."""

    widget: W
    show: Callable[[], object]


class Workbench:
    """Each place where a view can stand has an `add_` method. A view's widgets are made when it is first shown."""

    def __init__(
        self,
        context: Context,
        right_pane: RightPane,
        reviewer: Reviewer,
        act: Callable[[Action], object],
        add_home: Callable[[str, Callable[[tk.Misc], Any]], Home[Any]],
    ) -> None:
        self.context = context
        self.reviewer = reviewer
        # Carries out an action in the open conversation.
        self.act = act
        self._add_home = add_home
        self.views: dict[str, Tab[Any] | Home[Any] | SingleDialog] = {}
        # What a screen reader calls the controls that have no text of their own.
        self.spoken_names: dict[tk.Misc, str] = {}
        # Each is asked before the app quits, and may start a last quick call. One that returns False keeps it open.
        self.may_quit: list[Callable[[], bool]] = []
        self._right_pane = right_pane
        self._commands: list[tuple[str, Item, str]] = []
        context.pump.on(ShowView, context.root, lambda event: self.views[event.name].show())

    def add_tab(self, name: str, make: Callable[[tk.Misc], W], *, wide: bool = False) -> Tab[W]:
        """Adds a tab to the right pane. `make` is given the parent. A wide tab widens the pane while it shows."""
        tab = self.views[name] = self._right_pane.add(name, make, wide=wide)
        return tab

    def add_home(self, name: str, make: Callable[[tk.Misc], W]) -> Home[W]:
        """The window opens on it, so it is made at once."""
        home = self.views[name] = self._add_home(name, make)
        return home

    def add_dialog(self, name: str, make: Callable[..., tk.Toplevel]) -> SingleDialog:
        dialog = self.views[name] = SingleDialog(make)
        return dialog

    def show_dialog(self, name: str, *arguments: object) -> None:
        dialog = self.views[name]
        assert isinstance(dialog, SingleDialog)
        dialog.show(*arguments)

    def add_command(self, menu: str, item: Item, *, before: str = "") -> None:
        """Puts the item into that menu and the launcher: above the item labelled `before`, or else at the end."""
        self._commands.append((menu, item, before))

    def with_added_commands(self, menus: list[Menu]) -> list[Menu]:
        entries = {menu.title: list(menu.entries) for menu in menus}
        for title, item, before in self._commands:
            labels = [entry.label if isinstance(entry, Item) else "" for entry in entries[title]]
            entries[title].insert(labels.index(before) if before else len(labels), item)
        return [Menu(*menu) for menu in entries.items()]
