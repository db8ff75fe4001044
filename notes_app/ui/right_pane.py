"""The pane on the right: a row of tabs, and the view of the chosen one."""

import tkinter as tk
from collections.abc import Callable
from functools import cached_property
from tkinter import ttk
from typing import Any, Generic, TypeVar

from notes_app.ui.layout import Layout
from notes_app.ui.toolkit.menus import give_shortcuts
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import header_row

W = TypeVar("W", bound=tk.Widget)


class Tab(Generic[W]):
    def __init__(self, pane: "RightPane", name: str, make: Callable[[tk.Misc], W], *, wide: bool) -> None:
        self.pane = pane
        self.wide = wide
        self._make = make
        self.button = ttk.Button(pane.header, text=name, style="Tab.TButton", command=self.show)

    @cached_property
    def widget(self) -> W:
        """The view is made on first use, so that the window opens sooner."""
        widget = self._make(self.pane)
        give_shortcuts(self.pane)
        return widget

    @cached_property
    def toolbar(self) -> ttk.Frame:
        """Room for the view's own buttons, at the right of the tabs."""
        return ttk.Frame(self.pane.header, style="Panel.TFrame")

    def show(self) -> W:
        self.pane.show(self)
        return self.widget


class RightPane(ttk.Frame):
    def __init__(self, layout: Layout, theme: Theme) -> None:
        super().__init__(layout.panes, style="Panel.TFrame")
        self._layout = layout
        self._px = theme.px
        self._tabs: list[Tab[Any]] = []
        self._chosen: Tab[Any] | None = None
        self.header = header_row(self, theme, "Panel.TFrame")
        self._underline = ttk.Frame(self.header, style="Accent.TFrame", height=theme.px(2))

    def add(self, name: str, make: Callable[[tk.Misc], W], *, wide: bool) -> Tab[W]:
        """The window opens on the first tab that is added."""
        tab = Tab(self, name, make, wide=wide)
        tab.button.pack(side="left", padx=(self._px(6), 0))
        self._tabs.append(tab)
        if self._chosen is None:
            self._choose(tab)
        return tab

    def show(self, tab: Tab[Any]) -> None:
        if tab is not self._chosen:
            self._choose(tab)
        self._layout.reveal(self._layout.right)
        self._layout.widen_right(tab.wide)

    def toggle_whole_window(self) -> None:
        self._layout.give_right_everything(not self._layout.has_right_everything)

    def room_for_toolbar(self) -> int:
        return self.winfo_width() - sum(tab.button.winfo_reqwidth() + self._px(6) for tab in self._tabs) - self._px(12)

    def _choose(self, tab: Tab[Any]) -> None:
        px = self._px
        tab.widget.pack(fill="both", expand=True)
        tab.toolbar.pack(side="right", padx=px(6))
        tab.button.state(["selected"])
        self._underline.place(in_=tab.button, x=px(8), relwidth=1, width=-px(16), rely=1, y=px(5), bordermode="outside")
        if self._chosen:
            self._chosen.widget.pack_forget()
            self._chosen.toolbar.pack_forget()
            self._chosen.button.state(["!selected"])
        self._chosen = tab
