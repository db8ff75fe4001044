"""The list of conversations, grouped by date."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from tkinter import ttk
from typing import Any, Literal

from notes_app.core.times import iso
from notes_app.services.values import Conversation
from notes_app.ui.context import Context
from notes_app.ui.messages import OpenConversation
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.debounce import Debounce
from notes_app.ui.toolkit.forms import Field
from notes_app.ui.toolkit.keys import bind_key
from notes_app.ui.toolkit.menus import themed_menu
from notes_app.ui.toolkit.table import stepped
from notes_app.workers.events import DataChanged, SettingsChanged

# This many conversations are listed at first, and as many more each time the list is scrolled near its end.
PAGE = 100
NEAR_THE_END = 0.9
TYPING_PAUSE_MS = 200


@dataclass(frozen=True)
class SidebarCommands:
    """All but the first two act on the open conversation."""

    new: Callable[[], object]
    changes: Callable[[], object]
    rename: Callable[[], object]
    export: Callable[[], object]
    delete: Callable[[], object]


@dataclass(frozen=True)
class _Row:
    id: str
    text: str
    kind: Literal["group", "conversation", "hint"]


class Sidebar(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, commands: SidebarCommands) -> None:
        px = context.theme.px
        super().__init__(parent, style="Panel.TFrame", padding=(px(10), px(10), 0, px(4)))
        self._context = context
        self._rows: list[_Row] = []
        self._limit = PAGE
        self._listed = 0
        self._open_conversation = ""

        ttk.Button(self, text="New conversation", command=commands.new).pack(fill="x", padx=(0, px(10)))
        self.changes = ttk.Button(self, text="Changes", command=commands.changes)
        self.changes.pack(fill="x", padx=(0, px(10)), pady=(px(6), 0))
        refresh_soon = Debounce(self, TYPING_PAUSE_MS, self.refresh)
        self.find = Field(self, placeholder="Find a conversation", changed=refresh_soon, width=8)
        self.find.pack(fill="x", pady=px(8), padx=(0, px(10)))
        self.tree = ttk.Treeview(self, show="tree", selectmode="browse", style="Panel.Treeview")
        self.tree.column("#0", width=px(60))
        self._scrollbar = ttk.Scrollbar(self, command=self.tree.yview, style="Panel.Vertical.TScrollbar")
        self.tree.configure(yscrollcommand=self._scrolled)
        self._scrollbar.pack(side="right", fill="y")
        self.tree.pack(fill="both", expand=True)
        self._menu = themed_menu(self, context.theme, tearoff=False)
        self._menu.add_command(label="Rename…", command=commands.rename)
        self._menu.add_command(label="Export as Markdown…", command=commands.export)
        self._menu.add_command(label="Delete…", command=commands.delete)

        self._bind_events(commands)
        context.theme.follow(self, self._restyle)
        self.refresh()

    def refresh(self) -> None:
        app = self._context.app
        limit = self._limit
        wanted = self.find.get().strip()

        def arrived(conversations: list[Conversation]) -> None:
            if wanted == self.find.get().strip():
                self.show(conversations)

        self._context.pump.call(self, lambda: app.conversations.recent(limit, wanted), arrived, slow=bool(wanted))
        self._context.pump.call(self, lambda: app.conversations.changes_waiting(), self._show_waiting)

    def _show_waiting(self, count: int) -> None:
        self.changes.configure(text=f"Changes · {count:,} waiting" if count else "Changes")

    def show(self, conversations: list[Conversation]) -> None:
        self._listed = len(conversations)
        if conversations:
            self._show_rows(_grouped_rows(conversations, date.today()))
        elif self.find.get().strip():
            self._show_rows([_Row("hint", "Nothing found", "hint")])
        else:
            self._show_rows([_Row("hint", "No conversations yet", "hint")])
        self.mark(self._open_conversation)

    def mark(self, conversation: str) -> None:
        """Shows which conversation is open. It need not be in the list."""
        self._open_conversation = conversation
        selection = self._row_to_select()
        if self.tree.selection() != selection:
            self.tree.selection_set(selection)
            self.tree.focus(conversation if selection else "")

    def step(self, step: int) -> None:
        """Opens the conversation above or below the open one."""
        ids = [row.id for row in self._rows if row.kind == "conversation"]
        if not ids:
            return
        position = 0
        if self._open_conversation in ids:
            position = stepped(ids.index(self._open_conversation), step, len(ids))
        self.tree.selection_set(ids[position])
        self.tree.see(ids[position])

    def _bind_events(self, commands: SidebarCommands) -> None:
        self.tree.bind("<<TreeviewSelect>>", lambda _: self._row_selected())
        self.tree.bind("<FocusIn>", lambda _: self._give_arrow_keys_a_start())
        for sequence in platform.CONTEXT_CLICKS:
            self.tree.bind(sequence, self._pop_up_menu)
        bind_key(self.tree, "<Delete>", commands.delete)
        bind_key(self.find, "<Down>", self.tree.focus_set)
        bind_key(self.find, "<Escape>", lambda: self.find.set(""))
        self._context.pump.on(DataChanged, self, lambda _: self.refresh())
        self._context.pump.on(SettingsChanged, self, lambda _: self.refresh())

    def _restyle(self) -> None:
        theme = self._context.theme
        self.tree.tag_configure("group", foreground=theme.colours.muted, font=theme.fonts["small_bold"])
        self.tree.tag_configure("hint", foreground=theme.colours.muted, font=theme.fonts["small"])

    def _show_rows(self, rows: list[_Row]) -> None:
        """A list that only grew keeps its rows, and so its place."""
        only_grew = rows[: len(self._rows)] == self._rows
        kept = len(self._rows) if only_grew else 0
        self.tree.delete(*(row.id for row in self._rows[kept:]))
        for row in rows[kept:]:
            self.tree.insert("", "end", row.id, text=row.text, tags=(row.kind,))
        self._rows = rows

    def _is_conversation(self, row: str) -> bool:
        # To Tk the empty id is the root of the tree, which always exists.
        return bool(row and self.tree.exists(row) and self.tree.tag_has("conversation", row))

    def _row_to_select(self) -> tuple[str, ...]:
        if self._is_conversation(self._open_conversation):
            return (self._open_conversation,)
        return ()

    def _row_selected(self) -> None:
        for row in self.tree.selection():
            if not self._is_conversation(row):
                self.tree.selection_set(self._row_to_select())
            elif row != self._open_conversation:
                self._open_conversation = row
                self._context.pump.post(OpenConversation(row))

    def _give_arrow_keys_a_start(self) -> None:
        if self._rows and not self.tree.focus():
            self.tree.focus(self._rows[0].id)

    def _scrolled(self, top: float, bottom: float) -> None:
        self._scrollbar.set(top, bottom)
        # Tk passes the two as text.
        is_near_the_end = float(top) > 0 and float(bottom) > NEAR_THE_END
        there_may_be_more = self._listed >= self._limit
        if is_near_the_end and there_may_be_more:
            self._limit += PAGE
            self.refresh()

    def _pop_up_menu(self, event: "tk.Event[Any]") -> None:
        by_mouse = event.type == tk.EventType.ButtonPress
        row = self.tree.identify_row(event.y) if by_mouse else self._open_conversation
        if self._is_conversation(row):
            self.tree.selection_set(row)
            self._menu.tk_popup(event.x_root, event.y_root)


def _grouped_rows(conversations: list[Conversation], today: date) -> list[_Row]:
    groups: dict[str, list[Conversation]] = {}
    for conversation in conversations:
        groups.setdefault(date_group(conversation, today), []).append(conversation)
    rows = []
    for group, members in groups.items():
        rows.append(_Row(f"group {group}", group, "group"))
        rows += [_Row(member.id, member.title, "conversation") for member in members]
    return rows


def date_group(conversation: Conversation, today: date) -> str:
    if conversation.private:
        return "Private"
    day = datetime.fromisoformat(iso(conversation.updated)).date()
    days_ago = (today - day).days
    if days_ago < 1:
        return "Today"
    if days_ago == 1:
        return "Yesterday"
    if days_ago <= 7:
        return "Previous 7 days"
    return f"{day:%B %Y}"
