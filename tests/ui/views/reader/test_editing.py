"""Working in the open note, with real keys and clicks."""

import tkinter as tk
from datetime import date

import pytest

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.indexing.stages import TEXT
from notes_app.services.startup import Request
from notes_app.ui.actions import CopyReply
from notes_app.ui.change_cards import EditProposal
from notes_app.ui.messages import OpenSource
from notes_app.ui.richtext.lines import ToggleTask
from notes_app.ui.toolkit import platform
from notes_app.workers import live_index
from notes_app.workers.events import DataChanged
from tests.support.claude_server import call, text
from tests.support.files import write

PLAN = (
    "# Plan\n\nBuy teh paint. See [[Boiler]] and [[Nowhere]].\n\n- [ ] Water 🔁 every week 📅 2026-01-05\n- [x] Sand\n"
)


@pytest.fixture
def plan(ui, notes):
    write(notes, {"Plan.md": PLAN})
    ui.app.refresh()
    ui.context.pump.post(OpenSource(Hit.top_of(Source.note("", "Plan.md"))))
    ui.reads("Plan.md")
    return notes / "Plan.md"


def edit(ui):
    ui.push(ui.window.right, "Edit")
    return ui.until(lambda: ui.reader.editing).editor.text


def type_keys(ui, box, keys):
    for key in keys:
        ui.press(box, {" ": "space", "\n": "Return", "[": "bracketleft", "-": "minus"}.get(key, f"Key-{key}"))


def holds(ui, file, words):
    ui.until(lambda: words in file.read_text("utf-8"))


def test_the_open_note_and_the_selection_go_with_a_question_until_the_chip_is_removed(ui, claude, plan):
    view = ui.reader.view.text
    row = next(number for number, row in enumerate(ui.text(ui.reader.view).split("\n"), 1) if "teh" in row)
    view.tag_add("sel", f"{row}.4", f"{row}.7")
    ui.until(lambda: "Plan, “teh”" in ui.box.chip.cget("text"))
    ui.ask("Which worktop did we choose? Also fix the typo in this note")
    assert "has Plan.md open" in claude.last_sent() and "selected text in line 3: “teh”" in claude.last_sent()
    assert "oiled oak" in claude.last_sent() and not ui.box.scope_bar.winfo_ismapped()
    ui.box.chip.invoke()
    ui.choose("File", "New conversation")
    ui.ask("Hello there")
    assert "Plan.md open" not in claude.last_sent()


def test_typing_is_saved_by_itself_as_one_entry_with_lists_that_continue_and_links_that_complete(ui, plan):
    box = edit(ui)
    box.mark_set("insert", "6.end")
    type_keys(ui, box, "\nask [[boi")
    ui.until(lambda: ui.reader.editing.links.is_open)
    type_keys(ui, box, "\n\n\nend")
    holds(ui, plan, "- [x] Sand\n- [ ] ask [[Boiler]]\nend")
    assert "bold" not in box.tag_names("1.2") and ui.until(lambda: "h1" in box.tag_names("1.2"))
    ui.press(box, "Mod-z")
    ui.until(lambda: "end" not in plan.read_text("utf-8"))
    ui.push(ui.window.right, "Read")
    ui.shows("ask Boiler", ui.reader.view)
    (entry,) = ui.app.changes.listed(everything=True)
    ui.app.changes.undo(entry.id)
    assert plan.read_text("utf-8") == PLAN


def test_keys_act_on_the_line_of_the_cursor_also_after_an_emoji(ui, plan):
    box = edit(ui)
    box.mark_set("insert", "6.end")
    ui.press(box, "Tab")
    assert box.get("5.0", "7.0").endswith("2026-01-05\n\t- [x] Sand\n")
    box.insert("insert", " 🌱 the doors 🌱")
    for key in ("BackSpace", f"{platform.WORD_MODIFIER}-BackSpace", "Shift-Tab"):
        ui.press(box, key)
    holds(ui, plan, "2026-01-05\n- [x] Sand 🌱 the \n")
    box.tag_add("sel", "3.4", "3.7")
    assert ui.reader.editing.editor.selection() == ("teh", (3, 3))


def test_indexing_waits_while_keys_are_coming_and_catches_up_once_the_keyboard_leaves(ui, plan, monkeypatch):
    monkeypatch.setattr(live_index, "SCAN_AFTER_TYPING_SECONDS", 3600)
    box = edit(ui)
    ui.indexed()
    box.mark_set("insert", "1.end")
    type_keys(ui, box, " zebra")
    holds(ui, plan, "zebra")
    ui.until(lambda: TEXT in ui.context.background.index._wanted)
    assert not any("zebra" in hit.text for hit in ui.app.search("zebra", scope="notes"))
    ui.choose("Conversation", "Go to the question box")
    ui.until(lambda: any("zebra" in hit.text for hit in ui.app.search("zebra", scope="notes")))


def test_the_last_keys_are_saved_on_leaving_and_on_quitting(ui, plan, launch, notes):
    edit(ui).insert("end", "Leaving.")
    ui.context.pump.post(OpenSource(Hit.top_of(Source.note("", "Boiler.md"))))
    ui.reads("Boiler.md")
    assert plan.read_text("utf-8").endswith("Leaving.")
    edit(ui).insert("end", "Quitting.")
    launch()
    assert (notes / "Boiler.md").read_text("utf-8").endswith("Quitting.")


def test_an_edit_from_outside_shows_up_and_a_collision_is_asked_about(ui, plan):
    box = edit(ui)
    box.mark_set("insert", "3.3")
    plan.write_bytes(f"Top.\n{PLAN}".encode())
    ui.until(lambda: box.get("1.0", "1.end") == "Top.")
    assert box.index("insert") == "4.3"
    ui.settle()
    box.insert("insert", " mine")
    plan.write_bytes(f"Top.\n{PLAN}".replace("teh", "their").encode())
    ui.until(lambda: "same place" in ui.reader.editing.problem.cget("text"))
    ui.push(ui.reader.editing, "Keep both")
    ui.until(lambda: "their paint" in box.get("1.0", "end"))
    assert "Buy mine teh" in plan.with_name("Plan (my version).md").read_text("utf-8")


def test_an_outside_edit_to_the_cursors_line_leaves_the_cursor_and_undo(ui, plan):
    box = edit(ui)
    box.mark_set("insert", "1.end")
    type_keys(ui, box, "s")
    holds(ui, plan, "# Plans")
    box.mark_set("insert", "5.end")
    plan.write_bytes(plan.read_bytes().replace(b"every week", "🌱 daily".encode()) + b"More.")
    ui.until(lambda: "🌱 daily" in box.get("1.0", "end"))
    assert box.get("1.0", "end-1c") == plan.read_text("utf-8") and box.compare("insert", "==", "5.end")
    for _ in range(2):
        ui.press(box, "Mod-z")
    assert box.get("1.0", "end-1c") == PLAN


def test_the_pane_follows_a_note_that_is_moved_and_moved_back(ui, plan):
    change = ui.app.editing.move(Source.note("", "Plan.md"), "Old/Scheme")
    ui.context.pump.post(DataChanged())
    ui.reads("Scheme.md")
    ui.app.changes.undo(change.id)
    ui.context.pump.post(DataChanged())
    assert ui.reads("Plan.md").can_edit


def test_the_editor_and_the_chip_follow_a_rename_from_outside(ui, plan):
    box = edit(ui)
    renamed = plan.rename(plan.with_name("Scheme.md"))
    ui.until(lambda: "Scheme" in ui.box.chip.cget("text"))
    box.insert("end", "Still here.")
    holds(ui, renamed, "Still here.")
    ui.push(ui.window.right, "Read")
    ui.shows("Still here.", ui.reads("Scheme.md").view)
    assert not plan.exists()


def test_the_chip_goes_while_the_note_under_edit_is_excluded(ui, plan):
    edit(ui)
    ui.until(lambda: ui.box.chip.looking_at)
    ui.context.perform(lambda: ui.app.notes.exclude("Plan.md"), changes_settings=True)
    ui.until(lambda: not ui.box.chip.looking_at)
    ui.context.perform(lambda: ui.app.notes.lift_exclusion("Plan.md"), changes_settings=True)
    assert ui.until(lambda: ui.box.chip.looking_at).path == "Plan.md"


def test_keys_that_come_before_a_new_note_is_open_go_into_it(ui, notes):
    ui.choose("Note", "New note…")
    dialog = ui.dialog("New note")
    dialog.name.set("Boiler")
    ui.press(dialog.name, "Return")
    ui.until(lambda: "exists already" in dialog.problem.cget("text") and ui.root.focus_get() is dialog.name)

    dialog.name.set("Soup")
    dialog.name.event_generate("<Return>")
    typed = ""

    def type_a_key():
        nonlocal typed
        typed += "abcdefg"[len(typed) % 7]
        ui.root.focus_get().event_generate(f"<Key-{typed[-1]}>")
        return ui.reader.editing

    type_a_key()
    ui.until(type_a_key)
    holds(ui, notes / "Soup.md", f"# Soup\n\n{typed}")
    assert not ui.box.text.get("1.0", "end").strip() and not dialog.winfo_exists()


def test_find_in_the_editor_goes_to_each_match_and_keeps_up_with_edits(ui, plan):
    box = edit(ui)
    box.replace("1.0", "end", "🌱 Teh cat, teh dog\nteh end")
    ui.press(box, "Mod-f")
    bar = ui.reader.find_bar
    bar.field.set("teh")

    def stands_before(rest, count):
        ui.until(lambda: bar.count.cget("text") == count)
        words, after = box.get("match.first", "match.last"), box.get("match.last", "match.last lineend")
        return words.lower() == "teh" and after == rest

    assert stands_before(" cat, teh dog", "1 of 3")
    ui.press(bar.field, "Return")
    assert stands_before(" dog", "2 of 3")
    box.replace("match.first", "match.last", "a")
    ui.press(bar.field, "Return")
    assert stands_before(" end", "2 of 2")
    ui.press(bar.field, "Shift-Return")
    assert stands_before(" cat, a dog", "1 of 2")


def test_closing_find_selects_only_a_match_of_all_that_was_typed(ui, plan):
    box = edit(ui)
    bar = ui.reader.find_bar
    ui.press(box, "Mod-f")
    type_keys(ui, bar.field, "teh")
    ui.press(bar.field, "Escape")
    assert box.get("sel.first", "sel.last") == "teh"

    ui.press(box, "Mod-f")
    type_keys(ui, bar.field, "paint")
    ui.until(lambda: box.tag_ranges("match") and box.get("match.first", "match.last") == "paint")
    type_keys(ui, bar.field, "er")
    ui.press(bar.field, "Escape")
    assert bar.field.get() == "painter" and not box.tag_ranges("sel")


def test_find_under_read_shows_a_match_at_the_end_of_a_long_paragraph(ui, notes):
    write(notes, {"Long.md": "Some words. " * 400 + "Zebra.\n"})
    ui.context.pump.post(OpenSource(Hit.top_of(Source.note("", "Long.md"))))
    reader = ui.reads("Long.md")
    reader.find()
    reader.find_bar.field.set("zebra")
    assert ui.until(lambda: reader.view.text.tag_ranges("found") and reader.view.text.bbox("found.first"))


def test_an_org_heading_shows_its_state(ui, notes):
    write(notes, {"Work.org": "* TODO [#A] Send the report :work:\n* DONE Book [[file:a.org][the room]]\n* Ideas\n"})
    ui.context.pump.post(OpenSource(Hit.top_of(Source.note("", "Work.org"))))
    assert "\nTODO Send the report\nDONE Book the room\nIdeas" in ui.text(ui.reads("Work.org").view)


def test_a_right_click_in_the_tree_chooses_the_row_and_takes_the_keys(ui, plan, monkeypatch):
    # A menu that has popped up holds the event loop on Windows and macOS, until a person closes it.
    monkeypatch.setattr(tk.Menu, "tk_popup", lambda *_: None)
    ui.push(ui.window.sidebar, "Notes")
    tree = ui.window.sidebar.notes.tree
    x, y, _, _ = ui.until(lambda: tree.exists("Boiler.md") and tree.bbox("Boiler.md"))
    tree.event_generate(platform.CONTEXT_CLICKS[0], x=x + 30, y=y + 3)
    assert tree.focus() == "Boiler.md" and ui.root.focus_lastfor() is tree


def test_the_sidebar_opens_as_it_was_left_and_the_keys_go_to_the_question(ui, launch):
    ui.push(ui.window.sidebar, "Notes")
    ui = launch()
    ui.until(ui.window.sidebar.notes.tree.get_children)
    assert ui.root.focus_lastfor() is ui.box.text


def test_find_and_the_whole_window_work_in_the_editor(ui, plan):
    box = edit(ui)
    ui.press(box, "Mod-f")
    ui.reader.find_bar.field.set("every")
    ui.until(lambda: box.tag_ranges("found"))
    assert box.get(*box.tag_ranges("found")) == "every"
    width = ui.window.right.winfo_width()
    ui.choose("Note", "Use the whole window")
    ui.until(lambda: ui.window.right.winfo_width() == ui.root.winfo_width())
    ui.choose("Conversation", "Go to the question box")
    ui.until(lambda: ui.window.right.winfo_width() == width and ui.chat.winfo_viewable())


def test_a_click_ticks_a_repeating_task_and_unticks_a_done_one(ui, plan):
    ui.follow(ToggleTask, ui.reader.view, which=1)
    holds(ui, plan, "- [ ] Sand")
    ui.follow(ToggleTask, ui.reader.view, which=0)
    holds(ui, plan, "- [ ] Water 🔁 every week 📅 2026-01-12")
    ui.shows("2026-01-12", ui.reader.view)


def test_a_broken_link_offers_to_make_its_note_which_then_has_a_backlink_with_its_line(ui, plan):
    view = ui.reader.view
    ui.until(lambda: view.text.tag_ranges("broken"))
    assert view.text.get(*view.text.tag_ranges("broken")) == "Nowhere"
    ui.click("Nowhere", view)
    ui.push(ui.dialog("Make this note"), "Make it")
    ui.until(lambda: ui.reader.editing and ui.reader.editing.note.key == "Nowhere.md")
    ui.push(ui.window.right, "Read")
    ui.click("Linked from 1 note", view)
    ui.shows("Buy teh paint", view)


def test_the_capture_box_needs_no_key(ui, notes):
    ui.window.go_to(Request(capture="Ring the vet"))
    ui.press(ui.dialog("Add to today").box.line, "Return")
    ui.until((notes / f"{date.today()}.md").exists)
    assert (notes / f"{date.today()}.md").read_text("utf-8").strip() == "- Ring the vet"


def test_the_tree_opens_makes_renames_and_trashes(ui, plan, notes):
    ui.push(ui.window.sidebar, "Notes")
    tree = ui.window.sidebar.notes.tree

    def choose(row, key):
        ui.until(lambda: tree.exists(row))
        tree.focus(row)
        ui.press(tree, key)

    choose("recipes/", "Right")
    choose("recipes/bread.md", "Return")
    ui.reads("bread.md")
    ui.push(ui.window.sidebar, "  New note")
    dialog = ui.dialog("New note")
    dialog.name.set("Soup")
    ui.push(dialog, "Save")
    ui.until(lambda: ui.reader.editing and tree.exists("recipes/Soup.md"))

    choose("Boiler.md", "F2")
    dialog = ui.dialog("Rename or move")
    dialog.name.set("Heating")
    ui.push(dialog, "Save")
    holds(ui, plan, "[[Heating]]")
    ui.reader.editing.editor.text.insert("end", "Leeks.")
    choose("recipes/Soup.md", "Delete")
    ui.until(lambda: not tree.exists("recipes/Soup.md"))
    assert (notes / ".trash/recipes/Soup.md").read_text("utf-8") == "# Soup\n\nLeeks."


def test_a_proposed_note_shows_as_it_will_look_and_can_be_edited(ui, claude, notes):
    claude.will(
        [call("create_note", path="Trip.md", text="# Trip\n\nTake **boots**, see [this](https://example.org/x).")]
    )
    ui.ask("Make a note for the trip")
    ui.shows("Take boots, see this (https://example.org/x).")
    ui.follow(EditProposal)
    dialog = ui.dialog("Edit the proposal")
    dialog.editor.text.insert("end", " And a hat.")
    ui.push(dialog, "Done")
    ui.shows("And a hat.")
    ui.click("Apply")
    ui.until((notes / "Trip.md").exists)
    assert (notes / "Trip.md").read_text("utf-8").endswith("And a hat.")


@pytest.mark.skipif(platform.MAC, reason="The pasteboard is filled by another process.")
def test_a_copied_reply_is_also_offered_as_formatted_text(ui, claude):
    reply = "**Café** <script>x</script> ![a](https://example.org/a.png)"
    claude.will([text(reply)])
    ui.ask("Hello there")
    ui.follow(CopyReply)
    assert ui.root.clipboard_get() == reply
    html = html_on_the_clipboard(ui.root)
    assert "<strong>Caf&#233;</strong> &lt;script&gt;" in html and "<img" not in html


def html_on_the_clipboard(root):
    if not platform.WINDOWS:
        return root.clipboard_get(type="text/html")
    import ctypes

    user, kernel = ctypes.WinDLL("user32"), ctypes.WinDLL("kernel32")
    user.GetClipboardData.restype = kernel.GlobalLock.restype = ctypes.c_void_p
    assert user.OpenClipboard(None)
    memory = user.GetClipboardData(user.RegisterClipboardFormatW("HTML Format"))
    data = ctypes.string_at(kernel.GlobalLock(ctypes.c_void_p(memory))).decode()
    user.CloseClipboard()
    start, end = (int(data.partition(f"{name}Fragment:")[2][:10]) for name in ("Start", "End"))
    return data[start:end]
