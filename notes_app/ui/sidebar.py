"""The list of conversations, grouped by date."""

import tkinter as tk
from collections.abc import Callable
from datetime import date
from tkinter import ttk
from typing import Any

from notes_app.conversations.turns import Conversation
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Field
from notes_app.ui.messages import OpenConversation
from notes_app.ui.richtext.view import bind_key
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.pump import Debounce
from notes_app.workers.background import DataChanged

# Only this many rows exist until the list is scrolled to its end.
PAGE = 100


def date_group(conversation: Conversation, today: date) -> str:
    if conversation.private:
        return "Private"
    day = date.fromtimestamp(max(conversation.updated, 86_400))
    age = (today - day).days
    return "Today" if age < 1 else "Yesterday" if age < 2 else "Previous 7 days" if age < 8 else f"{day:%B %Y}"


class Sidebar(ttk.Frame):
    def __init__(
        self, parent: tk.Misc, context: Context, new: Callable[[], object], actions: dict[str, Callable[[], object]]
    ) -> None:
        px = context.theme.px
        super().__init__(parent, style="Panel.TFrame", padding=(px(10), px(10), 0, px(4)))
        self._context, self._limit, self._current = context, PAGE, ""
        self._rows: list[tuple[str, str, str]] = []
        self._listed = 0
        ttk.Button(self, text="New conversation", command=new).pack(fill="x", padx=(0, px(10)))
        self.find = Field(self, placeholder="Find a conversation", changed=Debounce(self, 200, self.refresh), width=8)
        self.find.pack(fill="x", pady=px(8), padx=(0, px(10)))
        self.tree = ttk.Treeview(self, show="tree", selectmode="browse", style="Panel.Treeview")
        self.tree.column("#0", width=px(60))
        self._scrollbar = ttk.Scrollbar(self, command=self.tree.yview, style="Panel.Vertical.TScrollbar")
        self.tree.configure(yscrollcommand=self._scrolled)
        self._scrollbar.pack(side="right", fill="y")
        self.tree.pack(fill="both", expand=True)
        self._menu = tk.Menu(self, tearoff=False)
        for label, action in actions.items():
            self._menu.add_command(label=label, command=action)
        self.tree.bind("<<TreeviewSelect>>", self._chosen)
        self.tree.bind("<FocusIn>", lambda _: self.tree.focus() or (self._rows and self.tree.focus(self._rows[0][0])))
        for sequence in platform.CONTEXT_CLICKS:
            self.tree.bind(sequence, self._pop_up)
        bind_key(self.tree, "<Delete>", actions["Delete…"])
        bind_key(self.find, "<Down>", self.tree.focus_set)
        bind_key(self.find, "<Escape>", lambda: self.find.set(""))
        context.theme.follow(self, self._restyle)
        context.pump.on(DataChanged, self, lambda _: self.refresh())
        self.refresh()

    def _restyle(self) -> None:
        theme = self._context.theme
        self.tree.tag_configure("group", foreground=theme.colours.muted, font=theme.fonts["small_bold"])
        self.tree.tag_configure("hint", foreground=theme.colours.muted, font=theme.fonts["small"])
        self._menu.configure(**theme.menu_options())

    def refresh(self) -> None:
        chat, limit, wanted = self._context.app.chat, self._limit, self.find.get().strip()
        self._context.pump.call(
            self, lambda: chat.listing(limit, wanted), lambda found: self._fill(found, wanted), slow=bool(wanted)
        )

    def _fill(self, conversations: list[Conversation], wanted: str) -> None:
        if wanted != self.find.get().strip():
            return
        groups: dict[str, list[Conversation]] = {}
        for conversation in conversations:
            groups.setdefault(date_group(conversation, date.today()), []).append(conversation)
        rows = [
            row
            for group, members in groups.items()
            for row in (
                (f"group {group}", group, "group"),
                *((member.id, member.title, "conversation") for member in members),
            )
        ] or [("hint", "Nothing found" if wanted else "No conversations yet", "hint")]
        self._listed = len(conversations)
        if rows != self._rows:
            kept = len(self._rows) if rows[: len(self._rows)] == self._rows else 0
            self.tree.delete(*(row[0] for row in self._rows[kept:]))
            for id_, text, tag in rows[kept:]:
                self.tree.insert("", "end", id_, text=text, tags=(tag,))
            self._rows = rows
        self.mark(self._current)

    def mark(self, conversation: str) -> None:
        self._current = conversation
        wanted = (conversation,) if self.tree.exists(conversation) and conversation else ()
        if self.tree.selection() != wanted:
            self.tree.selection_set(wanted)
            self.tree.focus(conversation if wanted else "")

    def step(self, step: int) -> None:
        if ids := [id_ for id_, _, tag in self._rows if tag == "conversation"]:
            at = ids.index(self._current) + step if self._current in ids else 0
            self.tree.selection_set(chosen := ids[min(max(at, 0), len(ids) - 1)])
            self.tree.see(chosen)

    def _chosen(self, _: object = None) -> None:
        for id_ in self.tree.selection():
            if not self.tree.tag_has("conversation", id_):
                self.tree.selection_set((self._current,) if self._current and self.tree.exists(self._current) else ())
            elif id_ != self._current:
                self._current = id_
                self._context.pump.post(OpenConversation(id_))

    def _scrolled(self, first: float, last: float) -> None:
        self._scrollbar.set(first, last)
        if float(first) > 0 and float(last) > 0.9 and self._listed >= self._limit:
            self._limit += PAGE
            self.refresh()

    def _pop_up(self, event: "tk.Event[Any]") -> None:
        row = self.tree.identify_row(event.y) if event.type == tk.EventType.ButtonPress else self._current
        if row and self.tree.exists(row) and self.tree.tag_has("conversation", row):
            self.tree.selection_set(row)
            self._menu.tk_popup(event.x_root, event.y_root)
