"""Every command of the menu bar, with its shortcut."""

from functools import partial
from typing import TYPE_CHECKING

from notes_app import __version__
from notes_app.ui.dialogs import dialog as dialogs
from notes_app.ui.messages import SettingsChanged
from notes_app.ui.panes.welcome import PRIVACY
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.menus import Item

if TYPE_CHECKING:
    from notes_app.ui.window import MainWindow

_KEYS = """\
Enter sends, and Shift+Enter starts a new line. Up in an empty box edits your last question. Esc stops a reply.
@ completes a note or folder to ask about.

Tab moves between the parts of the window. In the conversation and the sources, Left and Right move between \
links, Enter follows one, and Up and Down scroll.

The menus show all other shortcuts."""


def menu_table(window: "MainWindow") -> dict[str, list[Item | None]]:
    context, chat, transfers = window.context, window.chat, window.transfers
    app = context.app

    def send_to_focus(event: str) -> None:
        if focused := context.root.focus_get():
            focused.event_generate(event)

    def resize_text(step: int) -> None:
        size = min(max(app.settings.current.text_size + step, 8), 24)
        context.pump.call(chat, lambda: app.configure(text_size=size), lambda _: context.pump.post(SettingsChanged()))

    def find_conversation() -> None:
        window.show_pane("sidebar", True)
        window.sidebar.find.focus_set()

    about = f"Notes Assistant {__version__}\n\n{PRIVACY}\n\nData: {app.paths.data}\nLog: {app.paths.log_file}"
    # macOS has these two in the application menu.
    own: list[Item | None] = [
        None,
        Item("Settings…", window.open_settings, "Mod-comma"),
        Item("Quit", window.quit, "Mod-q"),
    ]
    editing = (("Undo", "z"), ("Cut", "x"), ("Copy", "c"), ("Paste", "v"))
    return {
        "File": [
            Item("New conversation", window.new_conversation, "Mod-n"),
            Item("New private conversation", partial(window.new_conversation, private=True), "Mod-Shift-N"),
            None,
            Item("Notes folder…", partial(window.open_settings, "Notes"), "Mod-o"),
            Item("Import chats from a file…", transfers.import_file),
            Item("Import chats from a folder…", transfers.import_folder),
            None,
            Item("Back up…", transfers.backup),
            Item("Restore…", transfers.restore),
            *([] if platform.MAC else own),
        ],
        "Edit": [
            *(Item(name, partial(send_to_focus, f"<<{name}>>"), f"Mod-{key}", native=True) for name, key in editing),
            None,
            Item("Search everything…", window.open_search, "Mod-k"),
            Item("Find a conversation", find_conversation, "Mod-f"),
        ],
        "Conversation": [
            Item("Go to the question box", window.focus_question, "Mod-l"),
            Item("Stop", partial(chat.act, ("stop",)), "Mod-period"),
            Item("Pause or resume", partial(chat.act, ("pause",)), "Mod-p"),
            Item("Retry", partial(chat.act, ("retry",)), "Mod-r"),
            Item("Edit the last question", partial(chat.act, ("edit last",)), "Mod-e"),
            None,
            Item(
                "Previous reply", partial(chat.select_neighbour, -1), "Alt-Up" if not platform.MAC else "Mod-Option-Up"
            ),
            Item(
                "Next reply", partial(chat.select_neighbour, 1), "Alt-Down" if not platform.MAC else "Mod-Option-Down"
            ),
            Item("Copy the reply", partial(chat.act_on_selected, "copy"), "Mod-Shift-C"),
            Item("Save the reply as a note", partial(chat.act_on_selected, "save"), "Mod-s"),
            Item("Show the exact request", partial(chat.act_on_selected, "request")),
            None,
            Item("Previous conversation", partial(window.sidebar.step, -1), "Mod-Prior"),
            Item("Next conversation", partial(window.sidebar.step, 1), "Mod-Next"),
            Item("Rename…", window.rename, "F2"),
            Item("Export as Markdown…", window.export),
            Item("Delete…", window.delete),
        ],
        "Memory": [
            Item("Memories…", window.open_memory, "Mod-Shift-M"),
            Item("Distil imported chats…", transfers.distil),
            None,
            Item("Export as Markdown…", partial(transfers.export_memories, as_json=False)),
            Item("Export as JSON…", partial(transfers.export_memories, as_json=True)),
        ],
        "View": [
            Item("Conversations", partial(window.show_pane, "sidebar"), "Mod-b"),
            Item("Sources", partial(window.show_pane, "sources"), "Mod-j"),
            Item("Larger text", partial(resize_text, 1), "Mod-equal"),
            Item("Smaller text", partial(resize_text, -1), "Mod-minus"),
            None,
            Item("Index…", window.open_index, "Mod-i"),
            Item("Re-index", context.background.index.reindex, "F5"),
        ],
        "Help": [
            Item("Keyboard", partial(dialogs.show_text, context, "Keyboard", _KEYS), "F1"),
            Item("About", partial(dialogs.show_text, context, "About", about)),
        ],
    }
