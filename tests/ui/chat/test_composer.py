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
    assert ui.dialog("Search")
    assert ui.box.get() == "A question"


def test_a_mention_is_completed(ui):
    ui.box.text.insert("end", "About @bre")
    ui.until(lambda: any(widget.winfo_ismapped() for widget in listboxes(ui.box)))
    ui.press(ui.box.text, "Return")
    assert ui.box.get() == "About @recipes/bread.md "


def listboxes(parent):
    return [widget for widget in parent.winfo_children() if widget.winfo_class() == "Listbox"]
