"""The menu bar, with the commands that belong to no view. Each view adds its own to these menus."""

from collections.abc import Callable

from notes_app.services.startup import WindowService
from notes_app.ui.actions import (
    CopyReply,
    EditLast,
    OfferReadAll,
    PauseOrResume,
    RetryLast,
    SaveAsNote,
    ShowRequest,
    Stop,
)
from notes_app.ui.appearance import resize_text
from notes_app.ui.dialogs.backup import back_up, restore
from notes_app.ui.dialogs.conversations import (
    export_memories_as_json,
    export_memories_as_markdown,
    import_file,
    import_folder,
    offer_distilling,
)
from notes_app.ui.dialogs.help import show_about, show_keyboard_help
from notes_app.ui.dialogs.settings import SavedPromptsDialog
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.menus import Entry, Item, Menu, Separator, install_bar
from notes_app.ui.window import MainWindow


def install_menus(window: MainWindow, service: WindowService, quit_: Callable[[], object]) -> None:
    menus = [
        Menu("File", _file(window, quit_)),
        Menu("Edit", _edit(window)),
        Menu("Conversation", _conversation(window)),
        Menu("Note", []),
        Menu("Memory", _memory(window)),
        Menu("View", _view(window)),
        Menu("Help", _help(window, service)),
    ]
    window.menus += window.workbench.with_added_commands(menus)
    install_bar(window.context.root, window.context.theme, window.menus)


def _file(window: MainWindow, quit_: Callable[[], object]) -> list[Entry]:
    context = window.context
    entries: list[Entry] = [
        Item("New conversation", window.new_conversation, "Mod-n"),
        Item("New private conversation", lambda: window.new_conversation(private=True), "Mod-Shift-N"),
        Separator(),
        Item("Import chats from a file…", lambda: import_file(context)),
        Item("Import chats from a folder…", lambda: import_folder(context)),
        Separator(),
        Item("Back up…", lambda: back_up(context)),
        Item("Restore…", lambda: restore(context)),
    ]
    # macOS has Quit in the application menu.
    return entries if platform.MAC else [*entries, Separator(), Item("Quit", quit_, "Mod-q")]


def _edit(window: MainWindow) -> list[Entry]:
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


def _conversation(window: MainWindow) -> list[Entry]:
    chat = window.chat
    return [
        Item("Go to the question box", window.focus_question, "Mod-l"),
        Item("Attach files…", chat.composer.choose_attachments, "Mod-u"),
        Item("Read everything…", lambda: chat.act(OfferReadAll()), "Mod-Shift-R"),
        Item("Saved prompts…", lambda: SavedPromptsDialog(window.context)),
        Item("Stop", lambda: chat.act(Stop()), "Mod-period"),
        Item("Pause or resume", lambda: chat.act(PauseOrResume()), "Mod-p"),
        Item("Retry", lambda: chat.act(RetryLast()), "Mod-r"),
        Item("Edit the last question", lambda: chat.act(EditLast()), "Mod-e"),
        Separator(),
        Item("Previous reply", lambda: chat.select_neighbour(-1), f"{platform.REPLY_MODIFIER}-Up"),
        Item("Next reply", lambda: chat.select_neighbour(1), f"{platform.REPLY_MODIFIER}-Down"),
        Item("Copy the reply", lambda: chat.act_on_selected(CopyReply), "Mod-Shift-C"),
        Item("Save the reply as a note…", lambda: chat.act_on_selected(SaveAsNote), "Mod-s"),
        Item("Show the exact request", lambda: chat.act_on_selected(ShowRequest)),
        Separator(),
        Item("Previous conversation", lambda: window.sidebar.step(-1), "Mod-Prior"),
        Item("Next conversation", lambda: window.sidebar.step(1), "Mod-Next"),
        Item("Pin or unpin", window.pin_or_unpin),
        Item("Rename…", window.rename_conversation, "F2"),
        Item("Export as Markdown…", window.export_conversation),
        Item("Delete…", window.delete_conversation),
    ]


def _memory(window: MainWindow) -> list[Entry]:
    context = window.context
    return [
        Item("Distil imported chats…", lambda: offer_distilling(context)),
        Separator(),
        Item("Export as Markdown…", lambda: export_memories_as_markdown(context)),
        Item("Export as JSON…", lambda: export_memories_as_json(context)),
    ]


def _view(window: MainWindow) -> list[Entry]:
    context = window.context
    return [
        window.toggle_sidebar,
        window.toggle_right_pane,
        Item("Larger text", lambda: resize_text(context, 1), "Mod-equal"),
        Item("Smaller text", lambda: resize_text(context, -1), "Mod-minus"),
        Separator(),
    ]


def _help(window: MainWindow, service: WindowService) -> list[Entry]:
    context = window.context
    return [
        Item("Keyboard", lambda: show_keyboard_help(context)),
        Item("About", lambda: show_about(context, service.data_folder, service.log_file)),
    ]
