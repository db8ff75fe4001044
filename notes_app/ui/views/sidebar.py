"""The sidebar: the main commands, the conversations or the notes, and the state of the folders, index and cost."""

import tkinter as tk
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache, partial
from tkinter import ttk
from typing import TYPE_CHECKING, Any, Literal

from notes_app.assistant.api.models import Usage
from notes_app.assistant.events import Ended, Stored
from notes_app.conversations.kept_answers import KeptAnswer
from notes_app.conversations.turns import Conversation
from notes_app.core.text import counted, fold
from notes_app.core.times import iso
from notes_app.services.folders import FolderStatus
from notes_app.ui.context import Context
from notes_app.ui.kept_answers import answer_commands, drop
from notes_app.ui.labels import index_in_brief
from notes_app.ui.messages import (
    Flash,
    LookingAt,
    Notice,
    OpenConversation,
    ShowUnread,
    ShowView,
    TodayLoaded,
    TurnSelected,
)
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.forms import Field
from notes_app.ui.toolkit.menus import Item, give_shortcuts, pop_up_at, shortcut_as_shown
from notes_app.ui.toolkit.widgets import NavigationRow, Switch, fitted, stepped
from notes_app.workers.events import DataChanged, IndexState, SettingsChanged

if TYPE_CHECKING:
    from notes_app.ui.views.note_tree import NoteTree

# The sidebar lists this many notes folders. The Folders view has them all.
MAX_FOLDERS = 3
NAME_CHARS = 16
COUNT_AGAIN_MS = 500

# This many conversations are listed at first, and as many more each time the list is scrolled near its end.
PAGE = 100
NEAR_THE_END = 0.9
TYPING_PAUSE_MS = 200
AFTER_RESIZE_MS = 50


@dataclass(frozen=True)
class SidebarCommands:
    new: Callable[[], object]
    search: Callable[[], object]
    # `delete` and `menu` act on the open conversation.
    delete: Callable[[], object]
    menu: Callable[[], Sequence[Item]]


@dataclass(frozen=True)
class _Row:
    id: str
    text: str
    kind: Literal["group", "conversation", "answer", "hint"]


class Sidebar(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, commands: SidebarCommands) -> None:
        px = context.theme.px
        super().__init__(parent, style="Panel.TFrame", padding=px(8))
        theme = context.theme
        self._context = context
        self._menu = commands.menu
        self._rows: list[_Row] = []
        self._limit = PAGE
        self._conversations: list[Conversation] = []
        # The kept answers, by the ids of their rows.
        self._answers: dict[str, KeptAnswer] = {}
        self._open_conversation = ""
        self._chosen_row = ""
        self.pinned: set[str] = set()
        self._busy: set[str] = set()
        # The arguments after the title are there so that they are part of the cache's key.
        self._fitted = lru_cache(maxsize=2000)(lambda title, room, _size: fitted(title, theme.fonts["ui"], room))

        self.today = _view_row(self, context, "sun", "Today")
        NavigationRow(self, theme, "square-pen", "New conversation", commands.new)
        NavigationRow(self, theme, "search", "Search", commands.search).show_detail(shortcut_as_shown("Mod-k"))
        self._looking_at = LookingAt(None)
        context.pump.on(LookingAt, self, self._remember)
        self._switch = Switch(self, theme, {"Conversations": self.show_conversations, "Notes": self.show_notes})
        self._switch.pack(fill="x", pady=(px(8), 0))
        refresh_soon = Debounce(self, TYPING_PAUSE_MS, self.refresh)
        self.find = Field(self, placeholder="Find a conversation", changed=refresh_soon, width=8, style="Panel.TEntry")
        self.tree = ttk.Treeview(self, show="tree", selectmode="browse", style="Panel.Treeview", height=2)
        self.tree.column("#0", width=px(60))
        self.tree.configure(yscrollcommand=self._scrolled)
        self._scrollbar = ttk.Scrollbar(self, command=self.tree.yview, style="Panel.Vertical.TScrollbar")
        self._scrollbar.place(in_=self.tree, relx=1, relheight=1, width=px(8))
        self.status = StatusRows(self, context)
        self.changes, self.memory = self.status.changes, self.status.memory
        self.status.pack(side="bottom", fill="x")
        self.tree.pack(fill="both", expand=True, pady=(px(6), 0))

        self._bind_events(commands)
        context.theme.follow(self, self._restyle)
        self.refresh()

    def refresh(self) -> None:
        app = self._context.app
        limit = self._limit
        wanted = self.find.get().strip()

        def read() -> list[Conversation]:
            pinned = [] if wanted else app.conversations.pinned()
            return list(dict.fromkeys([*pinned, *app.conversations.recent(limit, wanted)]))

        def arrived(conversations: list[Conversation]) -> None:
            if wanted == self.find.get().strip():
                self.show(conversations)

        self._context.pump.call(self, read, arrived, slow=bool(wanted))
        for row, count in (
            (self.changes, lambda: app.conversations.changes_waiting()),
            (self.memory, lambda: len(app.memories.suggestions())),
        ):
            self._context.pump.call(self, count, partial(_show_waiting, row))

    def _remember(self, event: LookingAt) -> None:
        self._looking_at = event

    @cached_property
    def notes(self) -> "NoteTree":
        """The tree is made on first use, so that the window opens sooner."""
        from notes_app.ui.views.note_tree import NoteTree

        notes = NoteTree(self, self._context)
        notes.reveal(self._looking_at)
        # Tab follows the order of stacking.
        notes.lower(self.status)
        return notes

    def show_notes(self, *, takes_focus: bool = True) -> None:
        self._switch.show("Notes")
        for widget in (self.find, self.tree):
            widget.pack_forget()
        self.notes.pack(fill="both", expand=True, pady=(self._context.theme.px(6), 0))
        if takes_focus:
            self.notes.tree.focus_set()

    def show_conversations(self) -> None:
        self._switch.show("Conversations")
        if not self.tree.winfo_manager():
            self.find.set("")
            self.notes.pack_forget()
            self.tree.pack(fill="both", expand=True, pady=(self._context.theme.px(6), 0))

    def begin_finding(self) -> None:
        self.show_conversations()
        self.find.pack(fill="x", pady=(self._context.theme.px(8), 0), before=self.tree)
        self.find.focus_set()

    def _end_finding(self) -> None:
        self.find.set("")
        self.find.pack_forget()
        self.tree.focus_set()

    def _turn_event(self, event: Stored) -> None:
        busy = self._busy - {event.conversation} if isinstance(event, Ended) else self._busy | {event.conversation}
        if busy != self._busy:
            self._busy = busy
            self._fit_titles()

    def _fit_titles(self) -> None:
        for row in self._rows:
            self.tree.item(row.id, text=self._text_of(row), tags=self._tags_of(row))

    def _tags_of(self, row: _Row) -> tuple[str, ...]:
        return (row.kind, "stale") if self._is_stale(row) else (row.kind,)

    def _is_stale(self, row: _Row) -> bool:
        return row.id in self._answers and bool(self._answers[row.id].reasons)

    def _text_of(self, row: _Row) -> str:
        theme = self._context.theme
        text = f"● {row.text}" if row.id in self._busy else row.text
        dot = "  •" if self._is_stale(row) else ""
        return self._fitted(text, self.tree.winfo_width() - theme.px(36 if dot else 20), theme.size) + dot

    def show(self, conversations: list[Conversation]) -> None:
        self._conversations = conversations
        self.pinned = {conversation.id for conversation in conversations if conversation.pinned}
        wanted = fold(self.find.get().strip())
        kept = [_Row(id_, each.title, "answer") for id_, each in self._answers.items() if wanted in fold(each.title)]
        if conversations or kept:
            heading = [_Row("group kept", "Kept answers", "group")] if kept else []
            self._show_rows(heading + kept + _grouped_rows(conversations, date.today()))
        elif self.find.get().strip():
            self._show_rows([_Row("hint", "Nothing found", "hint")])
        else:
            self._show_rows([_Row("hint", "No conversations yet", "hint")])
        self.mark(self._open_conversation)

    def _today_loaded(self, event: TodayLoaded) -> None:
        self.today.show_detail(f"{len(event.today.tasks):,}" if event.today.tasks else "")
        answers = {f"answer {answer.id}": answer for answer in event.today.answers}
        if answers != self._answers:
            self._answers = answers
            self.show(self._conversations)
            self._fit_titles()

    def _turn_selected(self, event: TurnSelected) -> None:
        self.today.choose(bool(event.home))
        self.mark(event.conversation)

    def _selected_answer(self) -> KeptAnswer | None:
        return next((self._answers[row] for row in self.tree.selection() if row in self._answers), None)

    def _delete(self, delete_conversation: Callable[[], object]) -> None:
        if answer := self._selected_answer():
            drop(self._context, answer)
        else:
            delete_conversation()

    def mark(self, conversation: str) -> None:
        """Shows which conversation is open. It need not be in the list."""
        self._open_conversation = conversation
        selection = self._row_to_select()
        if self.tree.selection() != selection:
            self.tree.selection_set(selection)
            self.tree.focus(selection[0] if selection else "")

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
        bind_key(self.tree, "<Delete>", partial(self._delete, commands.delete))
        bind_key(self.find, "<Down>", self.tree.focus_set)
        bind_key(self.find, "<Escape>", self._end_finding)
        self.tree.bind("<Configure>", Debounce(self, AFTER_RESIZE_MS, self._fit_titles))
        self._context.pump.on(TurnSelected, self, self._turn_selected)
        self._context.pump.on(TodayLoaded, self, self._today_loaded)
        self._context.pump.on(Stored, self, self._turn_event)
        self._context.pump.on(DataChanged, self, lambda _: self.refresh())
        self._context.pump.on(SettingsChanged, self, lambda _: self.refresh())

    def _restyle(self) -> None:
        theme = self._context.theme
        self.tree.tag_configure("group", foreground=theme.colours.muted, font=theme.fonts["small_bold"])
        self.tree.tag_configure("stale", foreground=theme.colours.amber)
        self.tree.tag_configure("hint", foreground=theme.colours.muted, font=theme.fonts["small"])

    def _show_rows(self, rows: list[_Row]) -> None:
        """A list that only grew keeps its rows, and so its place."""
        only_grew = rows[: len(self._rows)] == self._rows
        kept = len(self._rows) if only_grew else 0
        self.tree.delete(*(row.id for row in self._rows[kept:]))
        for row in rows[kept:]:
            self.tree.insert("", "end", row.id, text=self._text_of(row), tags=self._tags_of(row))
        self._rows = rows

    def _is_conversation(self, row: str) -> bool:
        # To Tk the empty id is the root of the tree, which always exists.
        return bool(row and self.tree.exists(row) and self.tree.tag_has("conversation", row))

    def _row_to_select(self) -> tuple[str, ...]:
        """A conversation may be listed both as itself and as a kept answer. The row that was chosen stays."""
        rows = [self._open_conversation] if self._is_conversation(self._open_conversation) else []
        kept = (id_ for id_, answer in self._answers.items() if answer.latest.conversation == self._open_conversation)
        rows += filter(self.tree.exists, kept)
        return tuple([row for row in rows if row == self._chosen_row] or rows[:1])

    def _row_selected(self) -> None:
        for row in self.tree.selection():
            answer = self._answers.get(row)
            if not answer and not self._is_conversation(row):
                self.tree.selection_set(self._row_to_select())
            elif (row,) != self._row_to_select():
                opens = OpenConversation(*answer.latest[:2]) if answer else OpenConversation(row)
                self._chosen_row = row
                self._open_conversation = opens.id
                self._context.pump.post(opens)

    def _give_arrow_keys_a_start(self) -> None:
        if self._rows and not self.tree.focus():
            self.tree.focus(self._rows[0].id)

    def _scrolled(self, top: float, bottom: float) -> None:
        self._scrollbar.set(top, bottom)
        # Tk passes `top` and `bottom` as text.
        is_near_the_end = float(top) > 0 and float(bottom) > NEAR_THE_END
        there_may_be_more = len(self._conversations) >= self._limit
        if is_near_the_end and there_may_be_more:
            self._limit += PAGE
            self.refresh()

    def _pop_up_menu(self, event: "tk.Event[Any]") -> None:
        by_mouse = event.type == tk.EventType.ButtonPress
        row = self.tree.identify_row(event.y) if by_mouse else next(iter(self.tree.selection()), "")
        if self._is_conversation(row) or row in self._answers:
            self.tree.selection_set(row)
            self._row_selected()
            # The menu acts on the open conversation, so it waits in the queue behind the event that opens this one.
            self._context.pump.call(self, lambda: None, lambda _: self._show_menu(event.x_root, event.y_root))

    def _show_menu(self, x: int, y: int) -> None:
        answer = self._selected_answer()
        items = answer_commands(self._context, answer) if answer else self._menu()
        pop_up_at(self.tree, self._context.theme, items, x, y)


class StatusRows(ttk.Frame):
    """The foot of the sidebar: what waits, the notes folders, the state of the index, and the month's cost."""

    def __init__(self, parent: tk.Misc, context: Context) -> None:
        super().__init__(parent, style="Panel.TFrame")
        theme = context.theme
        self._context = context
        self.index_state = IndexState()
        self._awaits_reindex = False
        self._folders: list[FolderStatus] = []
        self._count_soon = Debounce(self, COUNT_AGAIN_MS, self._load_folders)

        ttk.Frame(self, style="Rule.TFrame", height=theme.px(1)).pack(fill="x", pady=theme.px(6))
        self.changes = _view_row(self, context, "history", "Changes")
        self.memory = _view_row(self, context, "brain", "Memory")
        self._folder_rows = ttk.Frame(self, style="Panel.TFrame")
        self._folder_rows.pack(fill="x")
        self.index = NavigationRow(self, theme, "refresh-cw", "Re-index", self._reindex)
        self.unread = NavigationRow(self, theme, "file-text", "Not read", lambda: context.pump.send(ShowUnread()))
        self.unread.pack_forget()
        self._bar = ttk.Progressbar(self)
        self.settings = _view_row(self, context, "settings", "Settings")

        context.pump.on(IndexState, self, self._index_changed)
        context.pump.on(DataChanged, self, lambda _: self._load_cost())
        context.pump.on(SettingsChanged, self, lambda _: self._count_soon.soon())
        self._load_cost()

    def _reindex(self) -> None:
        """While indexing runs or is paused, the click shows how far it is."""
        if self.index_state.progress or self.index_state.paused:
            self._context.pump.send(ShowView("Files"))
        else:
            self._context.background.index.reindex()
            self._awaits_reindex = True

    def _index_changed(self, state: IndexState) -> None:
        if state.problem and state.problem != self.index_state.problem:
            self._context.pump.post(Notice(state.problem))
        if state.notes != self.index_state.notes:
            self._count_soon.soon()
        self.index_state = state
        if self._awaits_reindex and not state.progress:
            self._awaits_reindex = False
            if not state.problem:
                self._context.pump.post(Flash(f"Checked {counted(state.notes, 'note')}"))
        self.index.show_detail(index_in_brief(state))
        self.unread.show_detail(counted(state.skipped, "file"))
        if state.skipped:
            self.unread.pack(fill="x", before=self.settings)
        else:
            self.unread.pack_forget()
        if state.progress and state.progress.done < state.progress.total:
            self._bar.configure(maximum=state.progress.total, value=state.progress.done)
            self._bar.pack(fill="x", padx=self._context.theme.px(9), after=self.index)
        else:
            self._bar.pack_forget()

    def _load_folders(self) -> None:
        self._context.pump.call(self, self._context.app.folders.listed, self._show_folders, slow=True)

    def _show_folders(self, folders: list[FolderStatus]) -> None:
        if folders == self._folders:
            return
        self._folders = folders
        for row in self._folder_rows.winfo_children():
            row.destroy()
        for folder in folders[:MAX_FOLDERS]:
            name = clipped(folder.name, NAME_CHARS)
            row = _view_row(self._folder_rows, self._context, "folder", "Folders", label=name)
            row.show_detail("missing" if folder.missing else f"{folder.notes:,}")
            give_shortcuts(row)

    def _load_cost(self) -> None:
        self._context.pump.call(self, self._context.app.indexing.this_month, self._show_cost)

    def _show_cost(self, month: Usage) -> None:
        self.settings.show_detail("" if month.cost is None else f"${month.cost:.2f} this month")


def _show_waiting(row: NavigationRow, count: int) -> None:
    row.show_detail(f"{count:,} waiting" if count else "")


def _view_row(parent: tk.Misc, context: Context, icon: str, view: str, label: str = "") -> NavigationRow:
    return NavigationRow(parent, context.theme, icon, label or view, lambda: context.pump.send(ShowView(view)))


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
    if conversation.pinned:
        return "Pinned"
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
