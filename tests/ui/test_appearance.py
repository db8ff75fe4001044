from notes_app.ui.toolkit.theme import DEFAULT_SIZE


def test_either_plus_key_enlarges_the_text(launch):
    ui = launch()
    ui.press(ui.window.welcome.folder, "Mod-plus")
    ui.until(lambda: ui.context.theme.size == DEFAULT_SIZE + 1)
    ui.press(ui.window.welcome.folder, "Mod-equal")
    ui.until(lambda: ui.context.theme.size == DEFAULT_SIZE + 2)
