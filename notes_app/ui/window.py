"""The main window: it makes the parts and connects them."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from tkinter import ttk
from typing import TYPE_CHECKING

from notes_app.assistant.intents import Ask
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.services.startup import Request, WindowState
from notes_app.storage.api_key import KeyState
from notes_app.ui.actions import Command
from notes_app.ui.appearance import apply_appearance
from notes_app.ui.change_cards import Reviewer
from notes_app.ui.chat.view import ChatView
from notes_app.ui.completion import as_mention
from notes_app.ui.context import Context
from notes_app.ui.dialogs.conversations import ask_for_title, confirm_deletion, export_conversation
from notes_app.ui.frame import Placement
from notes_app.ui.layout import Layout
from notes_app.ui.messages import AskAbout, AskIn, OpenConversation, OpenSource
from notes_app.ui.notices import NoticeBanner, Toast
from notes_app.ui.right_pane import RightPane
from notes_app.ui.toolkit.bindings import Debounce, let_enter_press_buttons
from notes_app.ui.toolkit.menus import Item, Menu, add_clipboard_menu
from notes_app.ui.views.header import Header
from notes_app.ui.views.sidebar import Sidebar, SidebarCommands
from notes_app.ui.views.table import VIEWS
from notes_app.ui.views.welcome import Welcome
from notes_app.ui.workbench import Home, Workbench
from notes_app.workers.events import SettingsChanged

if TYPE_CHECKING:
    from notes_app.ui.views.launcher import LauncherPanel

# The system may have turned light or dark meanwhile, so it is asked this long after the focus comes back.
THEME_CHECK_MS = 1000


class MainWindow:
    def __init__(self, context: Context, state: WindowState, key: KeyState) -> None:
        root = context.root
        self.context = context
        self.placement = Placement(context.root, state)
        reviewer = Reviewer(context)
        # Tab visits the parts in the order in which they are made.
        self.layout = Layout(root, context.theme)
        layout = self.layout
        self.toggle_sidebar = Item("Sidebar", lambda: layout.toggle(layout.sidebar), "Mod-b")
        self.toggle_right_pane = Item("Recalled and Note", lambda: layout.toggle(layout.right), "Mod-j")
        # The menus of the menu bar, whose commands the launcher lists too.
        self.menus: list[Menu] = []
        commands = SidebarCommands(
            self.new_conversation, self.open_launcher, self.delete_conversation, self.conversation_commands
        )
        self.sidebar = Sidebar(layout.panes, context, commands)
        self.status = self.sidebar.status
        if state.shows_notes:
            self.sidebar.show_notes(takes_focus=False)
        middle = ttk.Frame(layout.panes)
        self.header = Header(middle, context, self.toggle_sidebar, self.toggle_right_pane, self.conversation_commands)
        self.header.pack(fill="x")
        self.chat = ChatView(middle, context, reviewer)
        self.chat.pack(fill="both", expand=True)
        self.right = RightPane(layout, context.theme)
        self.workbench = Workbench(context, self.right, reviewer, self.chat.act, self._add_home)
        self.workbench.spoken_names |= {
            self.sidebar.tree: "Conversations",
            self.sidebar.find: "Find a conversation",
            self.chat.transcript.text: "Conversation",
            self.chat.composer.text: "Question",
        }
        for setup in VIEWS:
            setup(self.workbench)
        layout.arrange(self.sidebar, middle, self.right, state)
        self.toast = Toast(context, self.header.label)
        self.layout.panes.pack(fill="both", expand=True)
        self.banner = NoticeBanner(root, context, above=self.layout.panes)
        self.welcome: Welcome | None = None
        if not context.settings.has_folder:
            self.welcome = Welcome(root, context, key)
            self.welcome.place(in_=self.layout.panes, relwidth=1, relheight=1)

        self._bind_events()
        self.chat.new(home="Today")
        self._first_field().focus_force()

    @cached_property
    def launcher(self) -> "LauncherPanel":
        """The launcher is made on first use, so that the window opens sooner."""
        from notes_app.ui.views.launcher import LauncherPanel

        return LauncherPanel(self.context, self.menus)

    def open_launcher(self, typed: str = "") -> None:
        self.launcher.open(typed)

    def ask_first(self, question: str) -> None:
        """Takes the question that was entered before the window was filled. With no folder yet, it waits in the box."""
        if question and self.welcome:
            self.chat.composer.add(question)
        elif question:
            self.chat.start_new(Ask(self.chat.conversation, question))

    def send(self) -> None:
        if not self.welcome:
            self.chat.act(Command.SEND)

    def go_to(self, request: Request) -> None:
        if request.note:
            hit = replace(Hit.top_of(Source.labelled(request.note)), lines=(request.line, request.line))
            self.context.pump.send(OpenSource(hit))
        elif request.capture is not None:
            self.workbench.show_dialog("Capture", request.capture)
        elif request.question is not None:
            self.new_conversation()
            self.chat.composer.add(request.question)
        elif not self.context.root.grab_current():
            self.focus_question()

    def conversation_commands(self) -> list[Item]:
        is_pinned = self.chat.conversation in self.sidebar.pinned
        return [
            Item("Unpin" if is_pinned else "Pin", self.pin_or_unpin),
            Item("Rename…", self.rename_conversation, "F2"),
            Item("Read everything…", lambda: self.chat.act(Command.OFFER_READ_ALL), "Mod-Shift-R"),
            Item("Export as Markdown…", self.export_conversation),
            Item("Delete…", self.delete_conversation),
        ]

    def pin_or_unpin(self) -> None:
        app = self.context.app
        conversation = self.chat.conversation
        pinned = conversation not in self.sidebar.pinned
        self.context.perform(lambda: app.conversations.set_pinned(conversation, pinned))

    def current_state(self) -> WindowState:
        self.placement.look()
        return WindowState(
            frame=self.placement.frame,
            maximised=self.placement.maximised,
            background=self.context.theme.colours.page,
            sidebar=self.layout.state_of(self.layout.sidebar),
            sources=self.layout.state_of(self.layout.right),
            shows_notes=not self.sidebar.tree.winfo_manager(),
        )

    def new_conversation(self, *, private: bool = False, home: str = "") -> None:
        self.chat.new(private=private, home=home)
        self.sidebar.mark("")
        self.focus_question()

    def rename_conversation(self) -> None:
        ask_for_title(self.context, self.chat.conversation)

    def export_conversation(self) -> None:
        export_conversation(self.context, self.chat.conversation)

    def delete_conversation(self) -> None:
        confirm_deletion(self.context, self.chat.conversation, leave_it=self.new_conversation)

    def find_conversation(self) -> None:
        self.layout.reveal(self.layout.sidebar)
        self.sidebar.begin_finding()

    def show_notes(self) -> None:
        self.layout.reveal(self.layout.sidebar)
        self.sidebar.show_notes()

    def focus_question(self) -> None:
        self.layout.give_right_everything(False)
        self._first_field().focus_set()

    def _add_home(self, name: str, make: Callable[[tk.Misc], tk.Widget]) -> Home[tk.Widget]:
        home = Home(make(self.chat), partial(self.new_conversation, home=name))
        self.chat.add_home(name, home.widget)
        return home

    def _bind_events(self) -> None:
        root = self.context.root
        pump = self.context.pump
        add_clipboard_menu(root, self.context.theme)
        let_enter_press_buttons(root)
        root.bind("<Escape>", lambda _: self.chat.act(Command.ESCAPE))
        root.bind("<FocusIn>", Debounce(root, THEME_CHECK_MS, lambda: apply_appearance(self.context)), add=True)
        pump.on(OpenSource, root, self._open_message)
        pump.on(OpenConversation, root, self._open_conversation)
        pump.on(AskIn, root, self._ask_in)
        pump.on(AskAbout, root, self._ask_about)
        pump.on(SettingsChanged, root, self._settings_changed)

    def _first_field(self) -> tk.Widget:
        if self.welcome:
            return self.welcome.folder
        return self.chat.composer.text

    def _settings_changed(self, event: SettingsChanged) -> None:
        if self.welcome and event.settings.has_folder:
            self.welcome.destroy()
            self.welcome = None
            self.focus_question()
        apply_appearance(self.context)

    def _open_message(self, event: OpenSource) -> None:
        """Views open the other kinds of source."""
        if event.hit.kind == "web":
            self.context.open_url(event.hit.id)
        elif event.hit.kind == "turn":
            self._open_conversation(OpenConversation(event.hit.conversation, message=int(event.hit.source.key)))

    def _ask_about(self, event: AskAbout) -> None:
        self.layout.give_right_everything(False)
        mention = f"{as_mention(event.note.label)} "
        self.chat.composer.add("" if mention in self.chat.composer.get() else mention)

    def _ask_in(self, event: AskIn) -> None:
        if self.chat.conversation != event.asked.conversation:
            self._open_conversation(OpenConversation(event.asked.conversation))
        self.chat.start_new(event.asked)

    def _open_conversation(self, event: OpenConversation) -> None:
        self.layout.give_right_everything(False)
        self.chat.open(event.id, event.message)
        self.sidebar.mark(event.id)
