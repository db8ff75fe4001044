def test_an_exclusion_in_the_settings_says_what_it_withholds_and_offers_the_memories(answered):
    ui = answered
    ui.app.remember("The worktop is oak.", conversation=ui.chat.conversation)
    ui.views["Settings"].show()
    dialog = ui.dialog("Settings")
    dialog.exclusions.insert("end", "kitchen.md")
    ui.push(dialog, "Save")
    question = ui.dialog("New exclusions")
    assert "withholds 1 earlier reply" in question.body.winfo_children()[0].cget("text")
    assert ui.app.settings.read().exclusions == []
    ui.push(question, "Exclude")
    assert len(ui.dialog("Related memories").table.get_children()) == 1
    assert ui.app.settings.read().exclusions == ["kitchen.md"]
