import json

from notes_app.ui.actions import SaveAsNote


def test_code_is_copied_alone(answered):
    answered.click("Copy", which=0)
    assert answered.root.clipboard_get() == "x = 1"


def test_each_save_makes_a_new_note_that_links_to_its_sources(answered, notes):
    for _ in range(2):
        answered.follow(SaveAsNote)
        answered.push(answered.dialog("Save as note"), "Save")
    saved = sorted(notes.glob("20*.md"))
    assert len(saved) == 2
    assert "[kitchen.md](kitchen.md), line 11" in saved[0].read_text("utf-8")


def test_the_exact_request_is_that_of_the_selected_reply(answered, claude):
    ui = answered
    ui.ask("What is the boiler's pressure?")
    ui.click("It is oak")
    ui.shows("Going with oiled oak", ui.cards)
    assert "exact request" not in ui.text(ui.cards) and "Relevance" not in ui.text(ui.cards)
    ui.click("Details", ui.cards)
    ui.shows("Relevance", ui.cards)
    ui.click("Show the exact request", ui.cards)
    dialog = ui.dialog("request")
    ui.push(dialog, "Copy")
    assert "Which worktop" in ui.all_text(dialog)
    shown = json.loads(ui.root.clipboard_get())
    assert shown["messages"] == claude.requests[0]["messages"]
