import pytest

from notes_app.app import NotesApp
from notes_app.core.hits import Hit
from notes_app.ui.actions import OpenCitation
from notes_app.ui.messages import OpenSource
from notes_app.ui.toolkit import platform
from notes_app.ui.views.recalled import OpenCard
from tests.support.attachments import png
from tests.support.claude_server import cite, text
from tests.support.documents import SAMPLES
from tests.support.files import write


def marked(reader):
    return reader.view.text.get("marked.first", "marked.last").strip()


def open_note(ui, path):
    ui.context.pump.post(OpenSource(Hit("note", "", path=path, lines=(1, 1))))
    return ui.reads(path)


def test_a_citation_opens_its_note_rendered_with_the_lines_marked(answered):
    ui = answered
    ui.follow(OpenCitation)
    reader = ui.reads("kitchen.md")
    assert marked(reader) == "Going with oiled oak."
    assert "#home" in ui.text(reader.view)
    assert "## Worktop" not in ui.text(reader.view)
    ui.choose("Note", "Show or hide the plain text")
    assert marked(reader).split() == ["11", "Going", "with", "oiled", "oak."]


def test_a_note_that_changed_shows_what_claude_saw(answered, notes):
    ui = answered
    write(notes, {"kitchen.md": "We changed our minds."})
    ui.follow(OpenCard, ui.cards, which=0)
    view = ui.reads("kitchen.md").view
    assert "has changed" in ui.text(view)
    ui.click("What Claude saw", view)
    assert "oiled oak" in ui.all_text(ui.dialog("What Claude saw"))


def test_links_backlinks_back_and_forward(ui):
    reader = open_note(ui, "kitchen.md")
    ui.click("quotes", reader.view)
    ui.reads("quotes.md")
    ui.click("Linked from 1 note", reader.view)
    ui.shows("Linked from 1 note\nkitchen", reader.view)
    ui.choose("Note", "Back")
    ui.reads("kitchen.md")
    ui.choose("Note", "Forward")
    ui.reads("quotes.md")
    ui.choose("Note", "Ask about this")
    assert ui.box.get() == "@quotes.md "


def test_a_wikilink_in_a_reply_opens_the_reader(ui, claude):
    claude.will([text("See [[Boiler|the boiler]].")])
    ui.ask("Where?")
    ui.click("the boiler")
    assert "Serviced" in ui.text(ui.reads("Boiler.md").view)


def test_a_long_note_is_drawn_in_part_and_find_reaches_all_of_it(ui, notes):
    write(notes, {"long.md": "".join(f"Paragraph {number} 🌱 of many.\n\n" for number in range(20_000))})
    reader = open_note(ui, "long.md")
    assert len(reader.view.lines) < 1000
    ui.choose("Note", "Find in the note")
    reader.find_bar.field.set("PARAGRAPH 19998")
    ui.until(lambda: reader.find_bar.count.cget("text") == "1 of 1")
    assert marked(reader) == "Paragraph 19998 🌱 of many."


def test_an_open_note_follows_its_file_and_its_exclusion(ui, notes):
    reader = open_note(ui, "Boiler.md")
    write(notes, {"Boiler.md": "Replaced in May."})
    ui.shows("Replaced in May.", reader.view)
    ui.app.notes.exclude("Boiler.md")
    ui.shows("hidden or excluded", reader.view)
    assert "Replaced in May." not in ui.text(reader.view)


def test_an_embedded_picture_is_shown(ui, notes):
    ui.app.settings.change(read_pictures=False)
    write(notes, {"red.png": png(), "with.md": "![[red.png]]\n\n![](https://example.com/a.png)"})
    reader = open_note(ui, "with.md")
    ui.until(lambda: "red.png" not in ui.text(reader.view))
    assert (
        sum(isinstance(run.picture, str) and run.picture != "" for line in reader.view.lines for run in line.runs) == 1
    )


def test_a_workbook_shows_the_cited_sheet_with_its_own_row_numbers(launch, tmp_path, claude):
    with NotesApp() as app:
        app.folders.choose_folder(write(tmp_path / "folder", {"book.xlsx": (SAMPLES / "book.xlsx").read_bytes()}))
    ui = launch()
    ui.indexed()
    claude.will(lambda request: [cite(request, "Okonkwo is coming.", "Okonkwo")])
    ui.ask("Is Okonkwo among the guests?")
    ui.follow(OpenCitation)
    pane = ui.reads("book.xlsx").sheets
    assert (pane.choice.get(), ui.drawn(pane.rows), pane.rows.marked) == ("Guests", ["Okonkwo", "1"], range(1))
    pane.choice.current(0)
    pane.choice.event_generate("<<ComboboxSelected>>")
    assert "Okonkwo" not in ui.drawn(pane.rows) and not pane.rows.marked


def test_the_keys_and_the_scrollbar_reach_all_of_a_long_note(ui, notes):
    write(notes, {"long.md": "".join(f"Paragraph {number} of many.\n\n" for number in range(20_000))})
    view = open_note(ui, "long.md").view
    ui.press(view.text, "End")
    ui.shows("Paragraph 19999 ", view)
    ui.until(lambda: view.scrollbar.get()[1] == 1)

    view.tk.call(view.scrollbar.cget("command"), "moveto", 0.5)
    ui.until(lambda: abs(view.scrollbar.get()[0] - 0.5) < 0.01)
    assert abs(view.line_at_top() - 20_000) < 5

    view.to_top()
    first_drawn = view.line_at_top() == 1 and ui.text(view)
    ui.until(lambda: ui.text(view) != first_drawn)
    assert 19_000 < view.line_at_top() < 20_000

    ui.press(view.text, "Home")
    ui.shows("Paragraph 0 ", view)
    assert len(view.lines) < 1000


@pytest.mark.parametrize("steps_between", [0, 3, 6])
def test_the_scrollbar_is_right_after_quick_jumps(ui, notes, steps_between):
    write(notes, {"long.md": "".join(f"Paragraph {number} of many.\n\n" for number in range(2000))})
    view = open_note(ui, "long.md").view
    for _ in range(3):
        ui.press(view.text, "Home")
        for _ in range(steps_between):
            ui.step()
        ui.press(view.text, "End")
        ui.until(lambda: view.scrollbar.get()[1] == 1)
    assert view.at_bottom()


def test_what_is_in_view_stays_in_place_while_more_is_drawn_above_it(ui, notes):
    write(notes, {"long.md": "".join(f"Paragraph {number}{' and so on' * 40}\n\n" for number in range(200))})
    view = open_note(ui, "long.md").view
    view.go_to(201)
    ui.shows("Paragraph 100 ", view)

    def in_view():
        top = view.text.index("@0,0")
        return view.text.get(f"{top} linestart", top), view.text.dlineinfo(top)[1]

    # Into the middle of a line, in the middle of the first paragraph that is drawn.
    view.text.yview(view.text.search("Paragraph", "1.0"))
    view.text.yview_scroll(50, "pixels")
    view.text.update_idletasks()
    before, lines_before = in_view(), len(view.lines)
    ui.until(lambda: len(view.lines) > lines_before)
    ui.step()
    assert before[0].startswith("Paragraph")
    assert in_view() == before


def test_its_buttons_fit_the_smallest_window_and_it_grows_with_the_window(ui):
    ui.root.geometry("520x420")
    ui.until(lambda: ui.root.winfo_width() == 520)
    ui.settle()
    open_note(ui, "kitchen.md")
    toolbar = ui.views["Note"].toolbar

    def whole_buttons():
        shown = [button for button in toolbar.winfo_children() if button.winfo_ismapped()]
        edge = ui.root.winfo_rootx() + ui.root.winfo_width()
        return all(each.winfo_rootx() + each.winfo_reqwidth() <= edge for each in shown) and len(shown)

    # Read and Edit leave no room for an icon. The Note menu has them all. Windows' narrower font fits one more.
    one_more = int(platform.WINDOWS)
    assert ui.until(whole_buttons) == 1 + one_more
    ui.root.geometry("1300x700")
    ui.until(lambda: whole_buttons() == 6)


def test_a_page_can_be_zoomed_and_moved_as_far_as_its_edges(ui, notes):
    write(notes, {"report.pdf": (SAMPLES / "report.pdf").read_bytes()})
    pane = open_note(ui, "report.pdf").picture
    fitted_width = ui.until(lambda: pane.image).width()
    ui.push(pane, "Zoom in")
    ui.until(lambda: pane.image.width() > 1.5 * fitted_width)
    ui.until(lambda: -2 <= pane.label.winfo_y() <= 0)
    for _ in range(30):
        pane.label.event_generate("<MouseWheel>", delta=-120)
    ui.until(lambda: abs(pane.label.winfo_y() + pane.label.winfo_height() - pane.label.master.winfo_height()) <= 2)
    ui.push(pane, "Fit")
    ui.until(lambda: pane.image.width() == fitted_width and pane.label.winfo_y() >= 0)


def test_select_all_copies_the_whole_of_a_long_note(ui, notes):
    long_note = "\n\n".join(f"Paragraph {number}." for number in range(3000))
    write(notes, {"long.md": long_note})
    view = open_note(ui, "long.md").view
    view.text.tag_add("sel", "1.0", "end")
    view.text.event_generate("<<Copy>>")

    assert ui.root.clipboard_get() == long_note


def test_embedded_notes_sections_and_blocks_show_in_place_and_follow_their_files(ui, notes):
    block = "64f1c2aa-1111-4222-8333-0123456789ab"
    files = {
        "Pack.md": f"# Pack\n\n![[Insurance#Policy]]\n\n![[Ferry]]\n\n- Then (({block})), as agreed\n\n![[Diary]]\n",
        "Insurance.md": "## Policy\nNumber **ZX-4471**.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n## Old\nLapsed.\n",
        "Ferry.md": "---\nkind: boat\n---\n- Sails 07:40.\n\n![[Pack]]\n",
        "Shed.md": f"- paint the door\n  id:: {block}\n",
        "Diary.md": "Secret.\n",
    }
    write(notes, files)
    ui.app.notes.exclude("Diary.md")
    ui.app.index(notes, keywords_only=True)
    reader = open_note(ui, "Pack.md")
    shown = ui.text(reader.view)
    assert all(words in shown for words in ("ZX-4471", "Sails 07:40", "Then paint the door, as agreed"))
    assert shown.count("as agreed") == 1
    assert not any(words in shown for words in ("Lapsed", "boat", "Secret", block))
    write(notes, {"Ferry.md": "Sails 09:15.\n"})
    ui.shows("Sails 09:15", reader.view)
    ui.click("paint the door", reader.view)
    ui.reads("Shed.md")


def test_a_long_csv_file_is_a_grid_that_keeps_its_header_and_can_be_searched(ui, notes):
    rows = "".join(f"Item {number},{'wide ' * 30},{'wider ' * 30},{number}.50\n" for number in range(3000))
    write(notes, {"stock.csv": f"Name,Words,More,Price\n{rows}"})
    reader = open_note(ui, "stock.csv")
    grid = reader.sheets.rows
    assert grid.sheet.numeric == {3} and len(ui.drawn(grid)) < 200 and "Price" not in ui.drawn(grid)
    ui.choose("Note", "Find in the note")
    reader.find_bar.field.set("2500.50")
    ui.until(lambda: grid.marked == range(2501, 2502))
    assert {"Price", "2500.50", "2502"} <= set(ui.drawn(grid))
    ui.choose("Note", "Show or hide the plain text")
    ui.shows("Item 2500,wide", reader.view)
    ui.choose("Note", "Show or hide the plain text")
    assert "Item 2500" in ui.drawn(reader.sheets.rows)
    hit, before = reader.opened.hit, reader.opened.note
    assert ui.app.notes.locate(hit, None, before) is before
    ui.app.notes.exclude("stock.csv")
    assert not ui.app.notes.locate(hit, None, before).sheets


def test_a_note_is_kept_from_claude_by_its_own_menu(ui):
    (item,) = [each for each in open_note(ui, "kitchen.md").other_commands() if each.label == "Keep from Claude…"]
    item.command()
    ui.push(ui.dialog("Keep from Claude"), "Exclude")
    ui.until(lambda: ui.app.settings.read().exclusions == ["/kitchen.md"])
