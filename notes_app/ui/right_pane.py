"""The pane on the right, with its two tabs: what a reply recalled, and the reader."""

import tkinter as tk
from collections.abc import Callable
from functools import cached_property
from tkinter import ttk
from typing import TYPE_CHECKING

from notes_app.ui.actions import Action
from notes_app.ui.context import Context
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.forms import set_enabled
from notes_app.ui.toolkit.menus import Item, give_shortcuts, pop_up_below
from notes_app.ui.toolkit.widgets import icon_button, with_key
from notes_app.ui.views.header import header_row
from notes_app.ui.views.recalled import SourcesPane

if TYPE_CHECKING:
    from notes_app.ui.views.reader.pane import Reader


class RightPane(ttk.Frame):
    """`tab_changed` is told whether the reader is now on show, since that wants more room."""

    def __init__(
        self, parent: tk.Misc, context: Context, act: Callable[[Action], object], tab_changed: Callable[[bool], object]
    ) -> None:
        super().__init__(parent, style="Panel.TFrame")
        theme = context.theme
        self._context = context
        self._tab_changed = tab_changed
        self.shows_reader = False
        # With the icon of each that has one.
        self.commands = {
            Item("Back", lambda: self._in_reader().go(-1), f"{platform.REPLY_MODIFIER}-Left"): "arrow-left",
            Item("Forward", lambda: self._in_reader().go(1), f"{platform.REPLY_MODIFIER}-Right"): "arrow-right",
            Item("Find in the note", lambda: self._in_reader().find(), "Mod-Shift-F"): "search",
            Item("Source or picture", lambda: self._in_reader().switch_view(), "Mod-Shift-V"): "code-xml",
            Item("Ask about this", lambda: self._in_reader().ask_about_it(), "Mod-Shift-A"): "message-square-plus",
            Item("Open elsewhere…", self._offer_other_commands, "Mod-Shift-O"): "external-link",
        }

        header = header_row(self, theme, "Panel.TFrame")
        self._tabs = [
            ttk.Button(header, text="Recalled", style="Tab.TButton", command=self.show_recalled),
            ttk.Button(header, text="Note", style="Tab.TButton", command=self.show_reader),
        ]
        for tab in self._tabs:
            tab.pack(side="left", padx=(theme.px(6), 0))
        self._underline = ttk.Frame(header, style="Accent.TFrame", height=theme.px(2))
        self._tools = ttk.Frame(header, style="Panel.TFrame")
        self._buttons: list[ttk.Button] = []
        self.sources = SourcesPane(self, context, act)
        self._show_tab()

    @cached_property
    def reader(self) -> "Reader":
        """It is made when it is first wanted, so that the window opens sooner."""
        from notes_app.ui.views.reader.pane import Reader

        for item, icon in self.commands.items():
            tip = with_key(item.label, item.shortcut)
            button = icon_button(self._tools, self._context.theme, icon, tip, item.command, "PanelIcon.TButton")
            button.grid(row=0, column=len(self._buttons))
            self._buttons.append(button)
        self.bind("<Configure>", lambda _: self._fit_buttons())
        self._fit_buttons()
        reader = Reader(self, self._context, self._enable_buttons)
        for widget in (reader, *self._buttons):
            give_shortcuts(widget)
        return reader

    def show_recalled(self) -> None:
        if self.shows_reader:
            self.shows_reader = False
            self.reader.pack_forget()
            self._show_tab()
            self._tab_changed(False)

    def show_reader(self) -> None:
        if not self.shows_reader:
            self.shows_reader = True
            self.sources.pack_forget()
            self._show_tab()
            self._enable_buttons()
        self._tab_changed(True)

    def focus_reader(self) -> None:
        self._in_reader().view.text.focus_set()

    def _fit_buttons(self) -> None:
        """In a narrow pane the least needed give way. The Note menu has them all."""
        back, forward, find, switch, ask, elsewhere = self._buttons
        room = self.winfo_width() - sum(tab.winfo_reqwidth() for tab in self._tabs) - self._context.theme.px(24)
        for button in (back, ask, elsewhere, find, switch, forward):
            room -= button.winfo_reqwidth()
            if room >= 0:
                button.grid()
            else:
                button.grid_remove()

    def _in_reader(self) -> "Reader":
        self.show_reader()
        return self.reader

    def _show_tab(self) -> None:
        px = self._context.theme.px
        (self.reader if self.shows_reader else self.sources).pack(fill="both", expand=True)
        for tab, is_chosen in zip(self._tabs, (not self.shows_reader, self.shows_reader), strict=True):
            tab.state(["selected" if is_chosen else "!selected"])
            if is_chosen:
                self._underline.place(
                    in_=tab, x=px(8), relwidth=1, width=-px(16), rely=1, y=px(5), bordermode="outside"
                )
        if self.shows_reader:
            self._tools.pack(side="right", padx=px(6))
        else:
            self._tools.pack_forget()

    def _enable_buttons(self) -> None:
        reader = self.reader
        back, forward, *others = self._buttons
        set_enabled(back, reader.can_go(-1))
        set_enabled(forward, reader.can_go(1))
        for button in others:
            set_enabled(button, reader.opened is not None)

    def _offer_other_commands(self) -> None:
        if items := self._in_reader().other_commands():
            button = self._buttons[-1]
            pop_up_below(button if button.winfo_ismapped() else self._tabs[-1], self._context.theme, items)
