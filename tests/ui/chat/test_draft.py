from tests.support.window_driver import QUESTION


def leave_and_come_back(ui):
    conversation = ui.chat.conversation
    ui.press(ui.box.text, "Mod-n")
    assert ui.box.get() == ""
    ui.chat.open(conversation)
    ui.settle()


def test_a_draft_survives_an_edit(ui):
    ui.ask(QUESTION)
    ui.box.set("A draft")
    ui.press(ui.box.text, "Mod-e")
    assert ui.box.get() == QUESTION
    leave_and_come_back(ui)
    assert ui.box.get() == "A draft"


def test_an_edited_question_is_kept_with_the_draft(ui):
    ui.ask(QUESTION)
    ui.box.set("A draft")
    ui.press(ui.box.text, "Mod-e")
    ui.box.set("A better question")
    leave_and_come_back(ui)
    assert ui.box.get() == "A better question\n\nA draft"
