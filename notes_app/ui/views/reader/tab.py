"""The reader's tab, commands and toolbar. The reader itself is imported late, so that the window opens sooner."""

import tkinter as tk
from functools import partial
from tkinter import ttk
from typing import TYPE_CHECKING

from notes_app.core.sources import MAIN_FOLDER, Source
from notes_app.ui.capture import CaptureDialog
from notes_app.ui.dialogs.notes import new_note
from notes_app.ui.messages import FindInNote, OpenSource, ShowRows
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import bind_key
from notes_app.ui.toolkit.forms import set_enabled
from notes_app.ui.toolkit.menus import Item, give_shortcuts, pop_up_below, take_keys_first
from notes_app.ui.toolkit.widgets import Switch, icon_button, with_key
from notes_app.ui.workbench import Workbench

if TYPE_CHECKING:
    from notes_app.ui.views.reader.pane import Reader


def setup(workbench: Workbench) -> None:
    reader = _ReaderTab(workbench)
    context = workbench.context
    capture = workbench.add_dialog("Capture", partial(CaptureDialog, context))
    for item in (
        Item("New note…", partial(new_note, context, Source.note(MAIN_FOLDER, "")), "Mod-t"),
        Item("Add to today’s note…", capture.show, "Mod-d"),
        Item("Go to the note", reader.focus, "Mod-Shift-L", rare=True),
        Item("Edit or read", reader.edit_or_read, "Mod-Shift-E"),
        *reader.icons,
        *reader.views,
    ):
        workbench.add_command("Note", item)
    workbench.context.pump.on(OpenSource, workbench.context.root, reader.open)
    context.pump.on(FindInNote, context.root, lambda _: reader.find())
    workbench.context.pump.on(ShowRows, workbench.context.root, reader.show_rows)


class _ReaderTab:
    def __init__(self, workbench: Workbench) -> None:
        self._context = workbench.context
        self._tab = workbench.add_tab("Note", self._make_reader, wide=True)
        self._may_quit = workbench.may_quit
        self._buttons: list[ttk.Button] = []
        show = self._tab.show
        # The commands that have a button in the toolbar, each with its icon.
        self.icons = {
            Item("Back", lambda: show().go(-1), f"{platform.REPLY_MODIFIER}-Left"): "arrow-left",
            Item("Forward", lambda: show().go(1), f"{platform.REPLY_MODIFIER}-Right"): "arrow-right",
            Item("Find in the note", self.find, "Mod-Shift-F"): "search",
            Item("Ask about this", lambda: show().ask_about_it(), "Mod-Shift-A"): "message-square-plus",
            Item("Open, rename or trash…", self._offer_other_commands, "Mod-Shift-O"): "ellipsis",
        }
        # These are in the toolbar's menu.
        self.views = [
            Item("Show or hide the plain text", lambda: show().switch_view(), "Mod-Shift-V", rare=True),
            Item("Use the whole window", self._toggle_whole_window, "Mod-Shift-W"),
        ]

    def open(self, event: OpenSource) -> None:
        if event.hit.source.is_file:
            self._tab.show().open(event.hit, event.folder, hand_over=event.hand_over)
            if event.takes_focus:
                self.focus()

    def show_rows(self, event: ShowRows) -> None:
        self._tab.show().show_rows(event)

    def find(self) -> None:
        self._tab.show().find()

    def focus(self) -> None:
        self._tab.show().take_focus()

    def edit_or_read(self) -> None:
        reader = self._tab.show()
        if reader.editing:
            reader.read()
        else:
            reader.edit()

    def _toggle_whole_window(self) -> None:
        self.focus()
        self._tab.pane.toggle_whole_window()

    def _make_reader(self, parent: tk.Misc) -> "Reader":
        from notes_app.ui.views.reader.pane import Reader

        for item, icon in self.icons.items():
            tip = with_key(item.label, item.shortcut)
            button = icon_button(self._tab.toolbar, self._context.theme, icon, tip, item.command, "PanelIcon.TButton")
            button.grid(row=0, column=len(self._buttons) + 1)
            set_enabled(button, False)
            self._buttons.append(button)
        reader = Reader(parent, self._context, self._enable_buttons)
        # Elsewhere in the window, this key finds a conversation.
        give_shortcuts(reader)
        take_keys_first(reader.view.text)
        bind_key(reader.view.text, f"<{platform.MODIFIER}-f>", reader.find)
        self._switch = Switch(self._tab.toolbar, self._context.theme, {"Read": reader.read, "Edit": reader.edit})
        self._may_quit.append(lambda: reader.editing is None or reader.editing.may_quit())
        parent.bind("<Configure>", lambda _: self._fit_buttons(), add=True)
        self._fit_buttons()
        return reader

    def _fit_buttons(self) -> None:
        """In a narrow pane the least needed buttons are hidden. The Note menu has them all."""
        back, forward, find, ask, more = self._buttons
        room = self._tab.pane.room_for_toolbar() - self._switch.winfo_reqwidth() * bool(self._switch.winfo_manager())
        for button in (more, back, find, ask, forward):
            room -= button.winfo_reqwidth()
            if room >= 0:
                button.grid()
            else:
                button.grid_remove()

    def _enable_buttons(self) -> None:
        reader = self._tab.widget
        back, forward, *others = self._buttons
        set_enabled(back, reader.can_go(-1))
        set_enabled(forward, reader.can_go(1))
        for button in others:
            set_enabled(button, reader.opened is not None)
        self._switch.show("Edit" if reader.editing else "Read")
        if reader.can_edit:
            self._switch.grid(row=0, column=0)
        else:
            self._switch.grid_remove()
        self._switch.update_idletasks()
        self._fit_buttons()

    def _offer_other_commands(self) -> None:
        reader = self._tab.show()
        if reader.opened:
            items = [*reader.other_commands(), *self.views]
            button = self._buttons[-1]
            pop_up_below(button if button.winfo_ismapped() else self._tab.button, self._context.theme, items)
