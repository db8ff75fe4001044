import pytest

from tests.support.claude_server import call, text
from tests.support.files import NOTES, write
from tests.support.reading import citing_every, paths_sent, quoting


@pytest.fixture
def proposed(ui, claude):
    """The window, with a change of two parts and a long new note."""
    claude.will(
        [
            call("edit_note", path="kitchen.md", old_text="oiled oak", new_text="oiled ash"),
            call("edit_note", path="kitchen.md", old_text="six weeks", new_text="ten weeks"),
            call("create_note", path="long.md", text="".join(f"row {number}\n" for number in range(60))),
        ],
        [text("Proposed.")],
    )
    ui.ask("Update the kitchen")
    ui.shows("Apply all")
    return ui


def marked(view, tag):
    ranges = view.text.tag_ranges(tag)
    return [view.text.get(start, end) for start, end in zip(ranges[::2], ranges[1::2], strict=True)]


def test_cards_mark_the_words_fold_a_long_diff_and_apply_without_what_is_left_out(proposed, notes):
    ui = proposed
    assert marked(ui.chat.transcript, "added_word") == ["ash", "ten"]
    assert "row 59" not in ui.text()
    ui.click("Show the rest")
    ui.shows("row 59")
    ui.click("Leave out")
    ui.shows("Put back")
    ui.click("Apply all")
    ui.shows("Undo all")
    assert (notes / "kitchen.md").read_text() == NOTES["kitchen.md"].replace("oak", "ash")
    assert (notes / "long.md").exists()


def test_a_conflict_offers_to_ask_again(proposed, notes, claude):
    ui = proposed
    write(notes, {"kitchen.md": NOTES["kitchen.md"].replace("oiled oak", "steel")})
    ui.click("Apply", which=0)
    ui.click("Ask again")
    ui.shows("All right.")
    assert "edit kitchen.md no longer fits" in claude.last_sent()


def test_proposals_wait_in_the_changes_view_after_a_restart(proposed, launch, notes):
    ui = launch()
    ui.until(lambda: ui.window.sidebar.changes.detail.cget("text") == "2 waiting")
    ui.window.sidebar.changes.invoke()
    view = ui.dialog("Changes").view
    ui.click("Apply", view, which=0)
    ui.shows("Undo", view)
    assert "oiled ash" in (notes / "kitchen.md").read_text()
    ui.click("Undo", view)
    ui.shows("Undone", view)
    assert (notes / "kitchen.md").read_text() == NOTES["kitchen.md"]


def test_an_offered_reading_starts_with_a_click(ui, claude):
    claude.fill = quoting("degrees")
    claude.will([call("read_everything", look_for="Temperatures")], [text("Shall I?")], citing_every("degrees"))
    ui.ask("Every temperature?")
    ui.shows("5 notes: about $0.001")
    assert paths_sent(claude) == []
    ui.click("Start reading")
    ui.shows("Read all 5 notes · 1 finding")


def test_the_user_can_ask_for_a_reading_with_filters(ui, claude):
    ui.box.set("Every temperature?")
    ui.choose("Conversation", "Read everything…")
    dialog = ui.dialog("Read everything")
    dialog.tag.set("recipe")
    ui.until(lambda: dialog.estimate.cget("text").startswith("1 note, tagged #recipe"))
    ui.push(dialog, "Start reading")
    ui.shows("Read 1 note")
    assert paths_sent(claude) == ["recipes/bread.md"]
    assert ui.box.get() == ""


def test_an_edit_that_failed_shows_with_its_cause_unless_a_later_one_worked(ui, claude):
    wrong = {"path": "kitchen.md", "old_text": "marble", "new_text": "slate"}
    claude.will([call("edit_note", **wrong)], [text("Done.")])
    ui.ask("Change the worktop")
    ui.shows("Proposing an edit to kitchen.md did not work. It does not hold those words.")
    ui.window.new_conversation()
    right = call("edit_note", **wrong | {"old_text": "oiled oak"})
    claude.will([call("edit_note", **wrong)], [right], [text("Proposed now.")])
    ui.ask("Change the worktop")
    ui.shows("Proposed now.")
    assert "did not work" not in ui.text()


def test_a_failed_edit_still_shows_when_one_to_another_note_worked(ui, claude):
    wrong = call("edit_note", path="kitchen.md", old_text="marble", new_text="slate")
    claude.will([wrong, call("edit_note", path="quotes.md", old_text="2 May", new_text="3 May")], [text("Both done.")])
    ui.ask("Change the worktop and the date")
    ui.shows("Apply")
    assert "Proposing an edit to kitchen.md did not work." in ui.text()
