"""A view registers itself and its commands."""

from collections import Counter
from tkinter import ttk

from notes_app.ui import window
from notes_app.ui.toolkit.menus import Item


def test_one_row_adds_a_tab_with_its_command_and_shortcut(launch, monkeypatch):
    made = []

    def make(parent):
        made.append(ttk.Entry(parent))
        return made[-1]

    def setup(workbench):
        tab = workbench.add_tab("Extra", make)
        workbench.add_command("View", Item("Extra tab", tab.show, "F9"), before="Larger text")

    monkeypatch.setattr(window, "VIEWS", (*window.VIEWS, setup))
    ui = launch()
    assert not made
    ui.choose("View", "Recalled and Note")
    ui.press(ui.window.welcome.folder, "F9")
    ui.until(lambda: made[0].winfo_viewable() and not ui.cards.winfo_viewable())
    ui.press(made[0], "Mod-Shift-J")
    ui.until(lambda: ui.cards.winfo_viewable() and not made[0].winfo_viewable())
    ui.window.open_launcher(">extra")
    assert [row.title for row in ui.window.launcher.rows] == ["Extra tab"]
    assert len(made) == 1
    made.clear()


def test_no_two_commands_share_a_shortcut(launch):
    items = [entry for menu in launch().window.menus for entry in menu.entries if isinstance(entry, Item)]
    uses = Counter(item.shortcut.lower() for item in items if item.shortcut)
    assert [shortcut for shortcut, count in uses.items() if count > 1] == []


def test_a_dialog_is_never_open_twice(launch):
    ui = launch()
    ui.choose("View", "Changes…")
    first = ui.dialog("Changes")
    ui.window.sidebar.changes.invoke()
    assert [child for child in ui.root.winfo_children() if isinstance(child, type(first))] == [first]


def test_no_menu_has_more_than_ten_items_and_more_has_the_rest(ui):
    for menu in ui.window.menus:
        assert len(ui.menu_labels(menu.title)) <= 10
        if left_out := {item.label for item in menu.entries if getattr(item, "rare", False)}:
            ui.choose(menu.title, "More…")
            ui.until(lambda left_out=left_out: {row.title for row in ui.window.launcher.rows} == left_out)
            ui.window.launcher.close()
