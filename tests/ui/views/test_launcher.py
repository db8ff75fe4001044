import pytest

from tests.support.claude_server import text


@pytest.fixture
def launcher(ui):
    ui.press(ui.box.text, "Mod-k")
    ui.until(lambda: ui.window.launcher.rows)
    return ui.window.launcher


def titles(launcher):
    return [row.title for row in launcher.rows]


def test_it_opens_on_recent_notes_and_enter_opens_the_row_for_what_was_typed_last(ui, launcher):
    assert (launcher.rows[0].section, len(launcher.rows)) == ("Recent notes", 5)
    launcher.query.set("boi")
    launcher.query.event_generate("<Return>")
    ui.reads("Boiler.md")
    assert not launcher.is_open


def test_text_memories_and_conversations_follow(ui, claude):
    claude.will([text("Noted.")])
    ui.ask("The joinery rang")
    ui.app.remember("The joinery is slow.")
    ui.window.open_launcher("joinery")
    rows = ui.until(lambda: ui.window.launcher.rows)
    assert list(dict.fromkeys(row.section for row in rows)) == ["Notes", "Memories", "Conversations"]
    assert (rows[0].title, "joinery can start" in rows[0].detail) == ("quotes", True)


def test_ctrl_enter_asks_about_the_note(ui, launcher):
    launcher.query.set("bread")
    ui.until(lambda: titles(launcher) == ["bread"])
    ui.press(launcher.query, "Mod-Return")
    ui.until(lambda: ui.box.get() == "@recipes/bread.md ")


def test_a_greater_than_sign_lists_the_commands(ui, launcher):
    launcher.query.set("> saved pro")
    ui.press(launcher.query, "Return")
    assert ui.dialog("Saved prompts")


def test_the_whole_of_a_row_takes_a_click_and_the_reader_gets_the_keyboard(ui, launcher):
    launcher.query.set("boiler")
    ui.until(lambda: titles(launcher)[:1] == ["Boiler"])
    ui.step()
    rows = launcher.list.text
    _, y, _, _ = rows.bbox("3.0")
    for event in ("<Button-1>", "<ButtonRelease-1>"):
        rows.event_generate(event, x=rows.winfo_width() - 8, y=y + 2)
    reader = ui.reads("Boiler.md")
    assert ui.root.focus_get() is reader.view.text


def test_it_closes_when_the_keyboard_goes_elsewhere(ui, launcher):
    ui.press(launcher.query, "Mod-l")
    ui.until(lambda: not launcher.is_open)
    assert ui.root.focus_get() is ui.box.text


def test_a_command_that_starts_with_the_words_comes_first(ui, launcher):
    launcher.query.set(">about")
    ui.until(lambda: titles(launcher) == ["About", "Ask about this"])


def test_it_is_as_tall_as_its_rows(ui, launcher):
    ui.until(lambda: not launcher.list.scrollbar.winfo_manager())
    ui.step()
    for_five_notes = launcher.winfo_height()
    launcher.query.set("bread")
    ui.until(lambda: launcher.winfo_height() < for_five_notes)
    launcher.query.set(">")
    ui.until(lambda: launcher.winfo_height() > for_five_notes)
