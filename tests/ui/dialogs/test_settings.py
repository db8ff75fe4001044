import pytest

from notes_app import Filters, NotesApp
from notes_app.ui.toolkit.palette import DARK
from tests.support.claude_server import KEY
from tests.support.files import files_holding, write


@pytest.fixture
def ui(launch, claude):
    """The settings need no notes."""
    return launch()


@pytest.fixture
def dialog(ui):
    ui.views["Settings"].show()
    return ui.dialog("Settings")


def test_the_models_of_the_key_are_offered(dialog):
    assert len(dialog.model.cget("values")) == 3


def test_a_wrong_key_fails_its_test(ui, dialog):
    dialog.key.set("sk-wrong")
    ui.push(dialog, "Test")
    assert dialog.key_note.cget("text") == "The API key was not accepted."


def test_a_value_that_is_not_valid_is_named(ui, dialog):
    dialog.monthly_cap.set("lots")
    ui.push(dialog, "Save")
    assert "an amount in US dollars" in dialog.problem.cget("text")


def test_saved_settings_apply_at_once(ui, dialog):
    dialog.monthly_cap.set("$5")
    dialog.theme.set("dark")
    dialog.text_size.set("14")
    ui.push(dialog, "Save")
    ui.until(lambda: ui.chat.transcript.text.cget("background") == DARK.page)
    assert ui.context.theme.size == 14
    assert ui.app.settings.read().monthly_cap == 5


def test_a_workspace_is_tested_as_typed_and_then_saved(ui, dialog, claude):
    claude.workspace = "wrkspc_01"
    ui.push(dialog, "Test")
    assert "workspace ID" in dialog.key_note.cget("text")
    dialog.workspace.set("wrkspc_01")
    ui.push(dialog, "Test")
    assert "It works" in dialog.key_note.cget("text")
    ui.push(dialog, "Save")
    assert ui.app.settings.read().workspace == "wrkspc_01"


def test_saving_keeps_an_exclusion_that_was_made_since_the_dialog_opened(ui, dialog):
    ui.app.notes.exclude("private/")
    dialog.exclusions.insert("end", "*.csv")
    ui.push(dialog, "Save")
    ui.until(lambda: "*.csv" in ui.app.settings.read().exclusions)
    assert ui.app.settings.read().exclusions == ["*.csv", "private/"]


def test_exclusions_that_could_not_be_read_are_confirmed_here(launch, claude, home):
    write(home, {"settings.json": "{not json"})
    ui = launch()
    ui.views["Settings"].show()
    dialog = ui.dialog("Settings")
    assert not ui.app.settings.read().exclusions_confirmed
    dialog.exclusions_confirmed.invoke()
    ui.push(dialog, "Save")
    ui.until(lambda: ui.app.settings.read().exclusions_confirmed)


def test_the_stored_key_is_removed(ui, home, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    ui.app.settings.set_key(KEY)
    ui.views["Settings"].show()
    dialog = ui.dialog("Settings")
    ui.push(dialog, "Remove…")
    ui.push(ui.dialog("Remove the API key"), "Remove")
    assert dialog.key_note.cget("text") == "No key is set."
    assert files_holding(home, KEY) == []


def test_the_window_asks_once_about_what_obsidian_excludes(launch, notes):
    write(notes, {".obsidian/app.json": '{"userIgnoreFilters": ["recipes/"]}'})
    with NotesApp() as app:
        app.folders.choose_folder(notes)
    ui = launch()
    dialog = ui.dialog("Obsidian's excluded files")
    assert ui.context.app.search("sourdough", scope="notes", filters=Filters(under="recipes")) == []

    ui.push(dialog, "Use them")

    ui.until(lambda: ui.context.app.search("sourdough", scope="notes", filters=Filters(under="recipes")))
    assert ui.context.app.notes.obsidian_questions() == {}
