from notes_app.app import NotesApp
from tests.support.claude_server import cite
from tests.support.documents import SAMPLES
from tests.support.files import write


def test_a_citation_opens_its_note_with_the_lines_marked(answered):
    answered.click("1 kitchen.md")
    viewer = answered.dialog("kitchen.md, line 11")
    assert viewer.view.text.get("marked.first", "marked.last").split() == ["11", "Going", "with", "oiled", "oak."]


def test_a_note_that_changed_shows_what_claude_saw(answered, notes):
    ui = answered
    ui.click("1 kitchen.md")
    before = ui.dialog("kitchen.md")
    write(notes, {"kitchen.md": "We changed our minds."})
    ui.click("kitchen.md", ui.cards, which=0)
    ui.until(lambda: not before.winfo_exists())
    shown = ui.all_text(ui.dialog("kitchen.md"))
    assert "has changed" in shown
    assert "oiled oak" in shown


def test_a_workbook_shows_the_cited_sheet_with_its_own_row_numbers(launch, tmp_path, claude):
    with NotesApp() as app:
        app.notes.choose_folder(write(tmp_path / "folder", {"book.xlsx": (SAMPLES / "book.xlsx").read_bytes()}))
    ui = launch()
    ui.indexed()
    claude.will(lambda request: [cite(request, "Okonkwo is coming.", "Okonkwo")])
    ui.ask("Is Okonkwo among the guests?")
    ui.click("1 book.xlsx")
    viewer = ui.dialog("book.xlsx, sheet Guests, row 1")
    ui.shows("Okonkwo", viewer.view)
    assert viewer.view.text.get("1.0", "end").split()[-4:] == ["Sheet", "Guests", "1", "Okonkwo"]
