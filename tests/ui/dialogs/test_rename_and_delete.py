import pytest


@pytest.fixture
def ui(launch, chat_export):
    """The window, with an imported conversation open."""
    ui = launch()
    ui.app.conversations.import_chats(chat_export({"long": ["A puffin."]}))
    ui.until(lambda: ui.titles() == ["long"])
    ui.window.sidebar.step(1)
    ui.shows("A puffin.")
    return ui


def test_a_conversation_is_renamed(ui):
    ui.press(ui.box.text, "F2")
    dialog = ui.dialog("Rename")
    dialog.body.winfo_children()[0].set("Birds")
    ui.push(dialog, "Save")
    ui.until(lambda: ui.titles() == ["Birds"])


def test_a_conversation_is_deleted(ui):
    ui.choose("Conversation", "Delete…")
    ui.push(ui.dialog("Delete"), "Delete")
    ui.until(lambda: ui.titles() == [])
