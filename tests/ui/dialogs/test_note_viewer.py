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
