from tests.support.window_driver import QUESTION


def import_puffins(ui, chat_export):
    ui.app.conversations.import_chats(chat_export({"long": [f"puffin {number}." for number in range(60)]}))
    return ui.app.conversations.recent()[0].id


def test_a_long_conversation_opens_with_its_last_turns_only(launch, chat_export):
    ui = launch()
    ui.window.welcome.place_forget()
    ui.chat.open(import_puffins(ui, chat_export))
    ui.shows("puffin 59.")
    assert "Go to the latest" not in ui.text()
    assert "puffin 40." not in ui.text()
    ui.click("Show earlier")
    ui.shows("puffin 40.")


def test_an_early_message_opens_with_its_neighbours_only(ui, claude, chat_export):
    conversation = import_puffins(ui, chat_export)
    ui.chat.open(conversation, ui.app.conversations.turns(conversation)[5].id)
    ui.shows("puffin 5.")
    assert "puffin 15." not in ui.text()
    assert "Go to the latest" in ui.text()

    ui.click("Show later")
    ui.shows("puffin 15.")
    assert "puffin 5." in ui.text()
    assert "puffin 59." not in ui.text()

    ui.ask(QUESTION)
    assert "puffin 59." in ui.text()
    assert "Go to the latest" not in ui.text()
    assert "Show later" not in ui.text()
    assert ui.chat.transcript.at_bottom()
