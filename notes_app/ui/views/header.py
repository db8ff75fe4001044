"""Above the conversation: its title, its menu, and a button for each side pane."""

import tkinter as tk
from collections.abc import Callable, Sequence
from tkinter import ttk

from notes_app.conversations.turns import Conversation, is_private
from notes_app.ui.context import Context
from notes_app.ui.messages import TurnSelected
from notes_app.ui.toolkit.menus import Item, pop_up_below
from notes_app.ui.toolkit.widgets import fitted, header_row, icon_button, with_key
from notes_app.workers.events import DataChanged


class Header(ttk.Frame):
    def __init__(
        self, parent: tk.Misc, context: Context, left: Item, right: Item, menu: Callable[[], Sequence[Item]]
    ) -> None:
        theme = context.theme
        super().__init__(parent)
        self._context = context
        self._conversation = ""
        self._home = ""
        self._title = ""
        row = header_row(self, theme, "TFrame")
        icon_button(row, theme, "panel-left", with_key(left.label, left.shortcut), left.command).pack(side="left")
        more = icon_button(row, theme, "ellipsis", "This conversation", lambda: pop_up_below(more, theme, menu()))
        icon_button(row, theme, "panel-right", with_key(right.label, right.shortcut), right.command).pack(side="right")
        more.pack(side="right")
        self.label = ttk.Label(row, style="Heading.TLabel", width=1)
        self.label.pack(side="left", fill="x", expand=True, padx=theme.px(6))
        self.label.bind("<Configure>", lambda _: self._draw())
        context.pump.on(DataChanged, self, lambda _: self._load())
        context.pump.on(TurnSelected, self, self._show)

    def _show(self, event: TurnSelected) -> None:
        if (event.conversation, event.home) != (self._conversation, self._home):
            self._conversation, self._home = event.conversation, event.home
            self._load()

    def _load(self) -> None:
        app = self._context.app
        conversation = self._conversation

        def arrived(found: Conversation | None) -> None:
            if conversation == self._conversation:
                untitled = "Private conversation" if is_private(conversation) else "New conversation"
                self._title = found.title if found else self._home or untitled
                self._draw()

        self._context.pump.call(self, lambda: app.conversations.find(conversation), arrived)

    def _draw(self) -> None:
        self.label.configure(text=fitted(self._title, self._context.theme.fonts["ui_bold"], self.label.winfo_width()))
