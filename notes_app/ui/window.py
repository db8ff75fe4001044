"""The main window: it lays out the parts and connects them."""

import tkinter as tk
from collections.abc import Callable
from typing import Any

from notes_app.conversations.turns import Conversation, Turn
from notes_app.ui.chat.view import ChatView
from notes_app.ui.commands import menu_table
from notes_app.ui.context import Context
from notes_app.ui.dialogs import dialog as dialogs
from notes_app.ui.dialogs.index import IndexView
from notes_app.ui.dialogs.memories import MemoryView
from notes_app.ui.dialogs.note_viewer import NoteViewer
from notes_app.ui.dialogs.search import SearchPalette
from notes_app.ui.dialogs.settings import SettingsDialog
from notes_app.ui.dialogs.transfers import Transfers
from notes_app.ui.messages import OpenConversation, OpenSettings, OpenSource, SettingsChanged
from notes_app.ui.panes.recalled import RecallPane
from notes_app.ui.panes.status_bar import Banner, StatusBar
from notes_app.ui.panes.welcome import Welcome
from notes_app.ui.sidebar import Sidebar
from notes_app.ui.toolkit import menus, platform
from notes_app.ui.toolkit.pump import Debounce
from notes_app.workers.background import DataChanged

# Each side pane's width, and the window width below which it makes way for the conversation.
_SIDES = {"sidebar": (220, 880), "sources": (290, 660)}


class MainWindow:
    def __init__(self, context: Context, quit_: Callable[[], object]) -> None:
        self.context, self.quit = context, quit_
        root, px, pump = context.root, context.theme.px, context.pump
        remembered = context.app.settings.current.window
        self.transfers = Transfers(context)
        self.dialogs: dict[type, dialogs.Dialog] = {}
        self._panes = tk.PanedWindow(root, borderwidth=0, sashwidth=px(3), sashpad=0, opaqueresize=True)
        actions = {"Rename…": self.rename, "Export as Markdown…": self.export, "Delete…": self.delete}
        self.sidebar = Sidebar(self._panes, context, self.new_conversation, dict(actions))
        self.chat = ChatView(self._panes, context)
        self.sources = RecallPane(self._panes, context, self.chat.act)
        self._sides = {"sidebar": self.sidebar, "sources": self.sources}
        self._hidden = {name: remembered.get(f"{name} hidden") is True for name in _SIDES}
        self._cramped: dict[str, bool] = {}
        self._text_size = context.theme.size
        for name, pane in (("sidebar", self.sidebar), ("chat", self.chat), ("sources", self.sources)):
            width = remembered.get(name)
            side = (
                {
                    "stretch": "never",
                    "width": context.theme.text_px(width if isinstance(width, int) else _SIDES[name][0]),
                }
                if name in _SIDES
                else {}
            )
            self._panes.add(pane, **{"minsize": px(150 if side else 240), "stretch": "always", **side})
        self.status = StatusBar(root, context, self.open_index)
        self.status.pack(side="bottom", fill="x")
        self._panes.pack(fill="both", expand=True)
        self.banner = Banner(root, context, self._panes)
        self.welcome = None if context.app.settings.current.folder else Welcome(root, context, self._close_welcome)
        self.menu = menus.install(root, context.theme, menu_table(self))
        menus.add_habits(root, context.theme)
        menus.give_shortcuts(root)
        context.theme.follow(self._panes, self._restyle)
        self.chat.on_turn_selected = self._turn_selected
        self.chat.bind("<<ShowSources>>", lambda _: self.show_pane("sources", True))
        self._panes.bind("<Configure>", lambda _: self._make_room())
        root.bind("<Escape>", lambda _: self.chat.act(("escape",)))
        root.bind("<FocusIn>", Debounce(root, 1000, self._apply_settings), add=True)
        pump.on(OpenSource, root, self._open_source)
        pump.on(OpenConversation, root, self._open_conversation)
        pump.on(OpenSettings, root, lambda event: self.open_settings(event.page))
        pump.on(SettingsChanged, root, lambda _: self._apply_settings())
        last = remembered.get("conversation")
        self.chat.open(last) if isinstance(last, str) and context.app.conversations.find(last) else self.chat.new()
        if self.welcome:
            self.welcome.place(in_=self._panes, relwidth=1, relheight=1)
        (self.welcome.folder if self.welcome else self.chat.composer.text).focus_force()

    def _restyle(self) -> None:
        theme = self.context.theme
        self._panes.configure(background=theme.colours.panel)
        if theme.size != self._text_size:
            for pane in self._sides.values():
                width = pane.winfo_width() if pane.winfo_ismapped() else int(self._panes.panecget(pane, "width"))
                self._panes.paneconfigure(pane, width=width * theme.size // self._text_size)
            self._text_size = theme.size
            self._make_room()

    def _close_welcome(self) -> None:
        if self.welcome:
            self.welcome.destroy()
            self.welcome = None
            self.chat.composer.text.focus_set()

    def _apply_settings(self) -> None:
        context, settings = self.context, self.context.app.settings.current
        if settings.folder:
            self._close_welcome()
        context.pump.call(
            context.root, lambda: wants_dark(settings.theme), lambda dark: context.theme.apply(dark, settings.text_size)
        )

    def _turn_selected(self, turn: Turn | None) -> None:
        self.sources.show(turn)
        self.sidebar.mark(self.chat.conversation)

    def _make_room(self) -> None:
        for name, (_, needs) in _SIDES.items():
            cramped = self._panes.winfo_width() < self.context.theme.text_px(needs)
            if cramped != self._cramped.get(name):
                self._cramped[name] = cramped
                self._panes.paneconfigure(self._sides[name], hide=cramped or self._hidden[name])

    def show_pane(self, name: str, shown: bool | None = None) -> None:
        """With no third argument, toggles."""
        self._hidden[name] = bool(self._sides[name].winfo_ismapped()) if shown is None else not shown
        for other, pane in self._sides.items():
            if other == name or (self._cramped.get("sidebar") and not self._hidden[name]):
                # A narrow window has room for one side pane at a time.
                self._panes.paneconfigure(pane, hide=self._hidden[name] or other != name)

    def remembered_state(self) -> dict[str, Any]:
        theme, state = self.context.theme, dict(self.context.app.settings.current.window)
        for name, pane in self._sides.items():
            state[f"{name} hidden"] = self._hidden[name]
            if pane.winfo_ismapped():
                state[name] = round(100 * pane.winfo_width() / theme.text_px(100))
        conversation = self.chat.conversation if self.context.app.conversations.find(self.chat.conversation) else None
        return state | {
            "geometry": self.context.root.geometry(),
            "conversation": conversation,
            "background": theme.colours.page,
        }

    def _show_once(self, kind: type, make: Callable[[], dialogs.Dialog]) -> None:
        if (existing := self.dialogs.get(kind)) and existing.winfo_exists():
            existing.lift()
            (existing.focus_lastfor() or existing).focus_force()
        else:
            self.dialogs[kind] = make()

    def open_settings(self, page: str = "Notes") -> None:
        self._show_once(SettingsDialog, lambda: SettingsDialog(self.context, page))

    def open_search(self) -> None:
        self._show_once(SearchPalette, lambda: SearchPalette(self.context))

    def open_memory(self) -> None:
        self._show_once(MemoryView, lambda: MemoryView(self.context))

    def open_index(self) -> None:
        self._show_once(IndexView, lambda: IndexView(self.context, self.status.state_now))

    def _open_source(self, event: OpenSource) -> None:
        hit = event.hit
        if hit.kind == "turn":
            self._open_conversation(OpenConversation(hit.conversation, int(hit.id)))
            return
        kind = NoteViewer if hit.kind == "note" else MemoryView
        if (existing := self.dialogs.get(kind)) and existing.winfo_exists():
            existing.destroy()
        self.dialogs[kind] = (
            NoteViewer(self.context, hit, event.folder) if hit.kind == "note" else MemoryView(self.context, hit.id)
        )

    def _open_conversation(self, event: OpenConversation) -> None:
        self.chat.open(event.id, event.message)
        self.sidebar.mark(event.id)

    def new_conversation(self, *, private: bool = False) -> None:
        self.chat.new(private=private)
        self.sidebar.mark("")
        self.focus_question()

    def focus_question(self) -> None:
        (self.welcome.folder if self.welcome else self.chat.composer.text).focus_set()

    def _with_conversation(self, then: Callable[[Conversation], object]) -> None:
        id_, chat = self.chat.conversation, self.context.app.chat
        self.context.pump.call(self.chat, lambda: chat.store_of(id_).find(id_), lambda found: found and then(found))

    def _change(self, work: Callable[[], object]) -> None:
        self.context.pump.call(self.chat, work, lambda _: self.context.pump.post(DataChanged()), slow=True)

    def rename(self) -> None:
        def ask(conversation: Conversation) -> None:
            store = self.context.app.chat.store_of(conversation.id)
            dialogs.ask_line(
                self.context,
                "Rename",
                conversation.title,
                lambda title: self._change(lambda: store.rename(conversation.id, title)),
            )

        self._with_conversation(ask)

    def export(self) -> None:
        self._with_conversation(
            lambda conversation: self.transfers.export_conversation(conversation.id, conversation.title)
        )

    def delete(self) -> None:
        context = self.context

        def remove(id_: str, with_memories: bool) -> None:
            context.background.stop_turn(id_)
            self.new_conversation()
            self._change(lambda: context.app.delete_conversation(id_, with_memories=with_memories))

        def ask(conversation: Conversation) -> None:
            text = (
                f"“{conversation.title}” is removed for good: from search, from what other replies "
                "recalled and from the "
                "automatic snapshots. Backups made earlier still hold it."
            )
            option = ("Also forget what was remembered from it", True)
            dialogs.confirm(
                context,
                "Delete this conversation",
                text,
                "Delete",
                lambda ticked: remove(conversation.id, ticked),
                option,
            )

        self._with_conversation(ask)


def wants_dark(theme: str) -> bool:
    return platform.system_is_dark() if theme == "system" else theme == "dark"
