"""The menu bar, with the commands that belong to no view. Each view adds its own to these menus."""

from collections.abc import Callable
from dataclasses import replace

from notes_app.core.installation import VERSION
from notes_app.services.startup import APP_TITLE, WindowService
from notes_app.ui.actions import Command, CopyReply, KeepAnswer, SaveAsNote, ShowRequest
from notes_app.ui.appearance import resize_text
from notes_app.ui.dialogs.backup import back_up, restore
from notes_app.ui.dialogs.conversations import (
    export_memories,
    import_file,
    import_folder,
    offer_distilling,
)
from notes_app.ui.dialogs.dialog import show_text
from notes_app.ui.dialogs.settings import SavedPromptsDialog
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.menus import Item, Menu, MenuEntry, Separator, install_bar
from notes_app.ui.views.welcome import PRIVACY
from notes_app.ui.window import MainWindow

KEYS = """\
Enter sends, and Shift+Enter starts a new line. Up in an empty box edits your last question. Esc stops a reply.
@ and [[ complete a note or folder to ask about, and / a saved prompt.

{mod}+K finds any note, and {mod}+Shift+P any command. In the reader, {mod}+Shift+F finds words.

Tab moves between the parts of the window. In the conversation, the sources and the reader, Left and Right move \
between links, Enter follows one, and Up and Down scroll.

Under Edit, Enter continues a list, Tab and Shift+Tab move its item in and out, and Ctrl+Tab leaves the text. \
In the tree of notes, F2 renames and Delete moves to the trash.

The list of commands shows all other shortcuts."""


def install_menus(window: MainWindow, service: WindowService, quit_: Callable[[], object]) -> None:
    menus = [
        Menu("File", _file(window, quit_)),
        Menu("Edit", _edit(window)),
        Menu("Conversation", _conversation(window)),
        Menu("Note", []),
        Menu("View", _view(window)),
        Menu("Help", _help(window, service)),
    ]
    window.menus += window.workbench.with_added_commands(menus)
    install_bar(
        window.context.root, window.context.theme, window.menus, lambda title: window.open_launcher(f">{title}: ")
    )


def _file(window: MainWindow, quit_: Callable[[], object]) -> list[MenuEntry]:
    context = window.context
    entries: list[MenuEntry] = [
        Item("New conversation", window.new_conversation, "Mod-n"),
        Item("New private conversation", lambda: window.new_conversation(private=True), "Mod-Shift-N"),
        Separator(),
        Item("Back up…", lambda: back_up(context)),
        Item("Restore…", lambda: restore(context)),
        Item("Import chats from a file…", lambda: import_file(context), rare=True),
        Item("Import chats from a folder…", lambda: import_folder(context), rare=True),
        Item("Learn from imported chats…", lambda: offer_distilling(context), rare=True),
        Item("Export memories as Markdown…", lambda: export_memories(context, as_json=False), rare=True),
        Item("Export memories as JSON…", lambda: export_memories(context, as_json=True), rare=True),
    ]
    # macOS has Quit in the application menu.
    return entries if platform.MAC else [*entries, Separator(), Item("Quit", quit_, "Mod-q")]


def _edit(window: MainWindow) -> list[MenuEntry]:
    def send_to_focus(event: str) -> None:
        if focused := window.context.root.focus_get():
            focused.event_generate(event)

    return [
        Item("Undo", lambda: send_to_focus("<<Undo>>"), "Mod-z", native=True),
        Item("Cut", lambda: send_to_focus("<<Cut>>"), "Mod-x", native=True),
        Item("Copy", lambda: send_to_focus("<<Copy>>"), "Mod-c", native=True),
        Item("Paste", lambda: send_to_focus("<<Paste>>"), "Mod-v", native=True),
        Separator(),
        Item("Search everything…", window.open_launcher, "Mod-k"),
        Item("Commands…", lambda: window.open_launcher(">"), "Mod-Shift-P"),
        Item("Find a conversation", window.find_conversation, "Mod-f"),
    ]


def _conversation(window: MainWindow) -> list[MenuEntry]:
    chat = window.chat
    rare = [
        Item("Pin or unpin", window.pin_or_unpin),
        Item("Export as Markdown…", window.export_conversation),
        Item("Edit the last question", lambda: chat.act(Command.EDIT_LAST), "Mod-e"),
        Item("Saved prompts…", lambda: SavedPromptsDialog(window.context)),
        Item("Switch web search on or off", lambda: chat.act(Command.TOGGLE_WEB_SEARCH)),
        Item("Pause or resume the reply", lambda: chat.act(Command.PAUSE_OR_RESUME), "Mod-p"),
        Item("Go to the question box", window.focus_question, "Mod-l"),
        Item("Previous reply", lambda: chat.select_neighbour(-1), f"{platform.REPLY_MODIFIER}-Up"),
        Item("Next reply", lambda: chat.select_neighbour(1), f"{platform.REPLY_MODIFIER}-Down"),
        Item("Previous conversation", lambda: window.sidebar.step(-1), "Mod-Prior"),
        Item("Next conversation", lambda: window.sidebar.step(1), "Mod-Next"),
        Item("Show the exact request", lambda: chat.act_on_selected(ShowRequest)),
    ]
    return [
        Item("Attach files…", chat.composer.choose_attachments, "Mod-u"),
        Item("Read everything…", lambda: chat.act(Command.OFFER_READ_ALL), "Mod-Shift-R"),
        Item("Stop", lambda: chat.act(Command.STOP), "Mod-period"),
        Item("Retry", lambda: chat.act(Command.RETRY_LAST), "Mod-r"),
        Separator(),
        Item("Copy the reply", lambda: chat.act_on_selected(CopyReply), "Mod-Shift-C"),
        Item("Save the reply as a note…", lambda: chat.act_on_selected(SaveAsNote), "Mod-s"),
        Item("Keep the reply", lambda: chat.act_on_selected(KeepAnswer)),
        Separator(),
        Item("Rename…", window.rename_conversation, "F2"),
        Item("Delete…", window.delete_conversation),
        *(replace(item, rare=True) for item in rare),
    ]


def _view(window: MainWindow) -> list[MenuEntry]:
    context = window.context
    return [
        window.toggle_sidebar,
        Item("Your notes", window.show_notes, "Mod-Shift-B"),
        window.toggle_right_pane,
        Item("Larger text", lambda: resize_text(context, 1), "Mod-equal"),
        Item("Smaller text", lambda: resize_text(context, -1), "Mod-minus"),
        Separator(),
    ]


def _help(window: MainWindow, service: WindowService) -> list[MenuEntry]:
    context = window.context
    about = f"{APP_TITLE} {VERSION}\n\n{PRIVACY}\n\nData: {service.data_folder}\nLog: {service.log_file}"
    return [
        Item("Keyboard", lambda: show_text(context, "Keyboard", KEYS.format(mod=platform.MODIFIER_NAME))),
        Item("About", lambda: show_text(context, "About", about)),
    ]
