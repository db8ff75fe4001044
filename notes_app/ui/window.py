"""The main window: it makes the parts and connects them."""

import tkinter as tk
from typing import assert_never

from notes_app.services.values import Ask, KeyState, Turn
from notes_app.services.window import Frame, WindowState
from notes_app.ui.actions import Escape
from notes_app.ui.appearance import apply_appearance
from notes_app.ui.changes.reviewer import Reviewer
from notes_app.ui.chat.view import ChatView
from notes_app.ui.context import Context
from notes_app.ui.dialogs.delete_conversation import confirm_deletion
from notes_app.ui.dialogs.export import export_conversation
from notes_app.ui.dialogs.opener import DialogOpener
from notes_app.ui.dialogs.rename_conversation import ask_for_title
from notes_app.ui.dialogs.settings import SettingsPage
from notes_app.ui.layout import Layout
from notes_app.ui.messages import AskIn, OpenClaudeSettings, OpenConversation, OpenSource, RevealSourcesPane
from notes_app.ui.panes.notice_banner import NoticeBanner
from notes_app.ui.panes.sources import SourcesPane
from notes_app.ui.panes.status_bar import StatusBar
from notes_app.ui.panes.welcome import Welcome
from notes_app.ui.sidebar import Sidebar, SidebarCommands
from notes_app.ui.toolkit.debounce import Debounce
from notes_app.ui.toolkit.keys import let_enter_press_buttons
from notes_app.ui.toolkit.menus import add_clipboard_menu
from notes_app.workers.events import SettingsChanged

# The system may have turned light or dark meanwhile, so it is asked this long after the focus comes back.
THEME_CHECK_MS = 1000


class MainWindow:
    def __init__(self, context: Context, state: WindowState, key: KeyState) -> None:
        root = context.root
        self.context = context
        reviewer = Reviewer(context)
        self.dialogs = DialogOpener(context, reviewer)

        # Tab visits the parts in the order in which they are made.
        self.layout = Layout(root, context.theme)
        commands = SidebarCommands(
            new=self.new_conversation,
            changes=self.dialogs.open_changes,
            rename=self.rename_conversation,
            export=self.export_conversation,
            delete=self.delete_conversation,
        )
        self.sidebar = Sidebar(self.layout.panes, context, commands)
        self.chat = ChatView(self.layout.panes, context, reviewer, self._turn_selected)
        self.sources = SourcesPane(self.layout.panes, context, self.chat.act)
        self.layout.arrange(self.sidebar, self.chat, self.sources, state)
        self.status = StatusBar(root, context, self.open_index)
        self.status.pack(side="bottom", fill="x")
        self.layout.panes.pack(fill="both", expand=True)
        self.banner = NoticeBanner(root, context, above=self.layout.panes)
        self.welcome: Welcome | None = None
        if not context.settings.has_folder:
            self.welcome = Welcome(root, context, key)
            self.welcome.place(in_=self.layout.panes, relwidth=1, relheight=1)

        self._bind_events()
        if state.conversation:
            self.chat.open(state.conversation)
        else:
            self.chat.new()
        self._first_field().focus_force()

    def current_state(self) -> WindowState:
        return WindowState(
            frame=Frame.parse(self.context.root.geometry()),
            background=self.context.theme.colours.page,
            conversation=self.chat.conversation,
            sidebar=self.layout.state_of(self.layout.sidebar),
            sources=self.layout.state_of(self.layout.sources),
        )

    def new_conversation(self, *, private: bool = False) -> None:
        self.chat.new(private=private)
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
        self.sidebar.find.focus_set()

    def focus_question(self) -> None:
        self._first_field().focus_set()

    def open_index(self) -> None:
        self.dialogs.open_index(self.status.index_state)

    def _bind_events(self) -> None:
        root = self.context.root
        pump = self.context.pump
        add_clipboard_menu(root, self.context.theme)
        let_enter_press_buttons(root)
        root.bind("<Escape>", lambda _: self.chat.act(Escape()))
        root.bind("<FocusIn>", Debounce(root, THEME_CHECK_MS, lambda: apply_appearance(self.context)), add=True)
        pump.on(OpenSource, root, self._open_source)
        pump.on(OpenConversation, root, self._open_conversation)
        pump.on(AskIn, root, self._ask_in)
        pump.on(OpenClaudeSettings, root, lambda _: self.dialogs.open_settings(SettingsPage.CLAUDE))
        pump.on(RevealSourcesPane, root, lambda _: self.layout.reveal(self.layout.sources))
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

    def _turn_selected(self, turn: Turn | None) -> None:
        self.sources.show(turn)
        self.sidebar.mark(self.chat.conversation)

    def _open_source(self, event: OpenSource) -> None:
        source = event.hit.source
        match event.hit.kind:
            case "note" | "attachment":
                self.dialogs.show_note(event.hit, event.folder)
            case "memory":
                self.dialogs.show_memory(source.key)
            case "turn":
                self._open_conversation(OpenConversation(event.hit.conversation, message=int(source.key)))
            case _:
                assert_never(event.hit.kind)

    def _ask_in(self, event: AskIn) -> None:
        if self.chat.conversation != event.conversation:
            self._open_conversation(OpenConversation(event.conversation))
        self.chat.start_new(Ask(event.conversation, event.question))

    def _open_conversation(self, event: OpenConversation) -> None:
        self.chat.open(event.id, event.message)
        self.sidebar.mark(event.id)
