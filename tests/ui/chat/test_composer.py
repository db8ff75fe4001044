from notes_app.ui.toolkit import platform


def test_a_word_can_be_deleted(launch):
    ui = launch()
    ui.box.set("one two three ")
    ui.press(ui.box.text, f"{platform.WORD_MODIFIER}-BackSpace")
    assert ui.box.get() == "one two "


def test_a_shortcut_does_not_also_edit_the_text(launch):
    ui = launch()
    ui.box.set("A question")
    ui.box.text.mark_set("insert", "1.0")
    # On X11 this key would delete to the end of the line.
    ui.press(ui.box.text, "Mod-k")
    assert ui.window.launcher.is_open
    assert ui.box.get() == "A question"


def test_a_mention_is_completed(ui):
    ui.box.text.insert("end", "About @bre")
    ui.until(ui.box.mentions.list.winfo_viewable)
    ui.press(ui.box.text, "Return")
    assert ui.box.get() == "About @recipes/bread.md "


def test_a_suggestion_can_be_clicked_and_the_box_keeps_the_keyboard(ui):
    ui.box.text.focus_force()
    ui.box.set("/")
    ui.click("Open tasks", ui.box.mentions.list)
    assert ui.box.get().startswith("What are my open tasks?")
    assert ui.root.focus_get() is ui.box.text


def completed(ui, typed):
    ui.box.set(typed)
    ui.until(lambda: ui.box.mentions.is_open)
    ui.press(ui.box.text, "Return")
    return ui.box.get()


def test_a_wikilink_is_completed_from_a_title_with_a_typing_error(ui):
    assert completed(ui, "Summarise [[sourdogh") == "Summarise [[bread]] "


def test_a_saved_prompt_can_be_added_and_waits_for_its_note(ui):
    ui.choose("Conversation", "Saved prompts…")
    dialog = ui.dialog("Saved prompts")
    ui.push(dialog, "Add")
    dialog.name.set("Quiz")
    dialog.text.insert("1.0", "Quiz me on {note} now")
    ui.push(dialog, "Save")
    assert completed(ui, "/qui") == "Quiz me on [[ now"
    assert len(ui.app.settings.read().prompts) == 5


def test_the_model_is_chosen_in_the_box(ui):
    next(item for item in ui.box.model.choices() if item.label == "Opus 5.6").command()
    ui.until(lambda: ui.box.model.cget("text") == "Opus 5.6")
    assert ui.app.settings.read().model == "claude-opus-5-6"
