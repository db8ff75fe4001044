import json
import subprocess
import threading

import pytest

from notes_app.app import NotesApp
from notes_app.notes.folder import Folder
from notes_app.notes.readers.isolated import IsolatedReader
from notes_app.notes.watcher import watch
from notes_app.services.status import file_states
from notes_app.storage.files import file_lock
from notes_app.ui.richtext.lines import line, link
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit import platform, theme
from tests.claude_server import KEY, Failure, Reply, call, cite, text
from tests.driver import Driver, descendants
from tests.support import COMMAND, paths, pdf, wait_until, with_mcp, write

QUESTION = "Which worktop did we choose for the kitchen?"


@pytest.fixture
def launch(screen):
    drivers = []

    def open_window():
        if drivers:
            drivers.pop().close()
        drivers.append(Driver())
        return drivers[0]

    yield open_window
    for driver in drivers:
        driver.close()


@pytest.fixture
def ui(launch, notes):
    with NotesApp() as app:
        app.choose_folder(notes)
    driver = launch()
    driver.indexed()
    return driver


def oak(request):
    return [text("## Verdict 🌱\n\n"), cite(request, "It is **oak**", "oiled oak"), text(".\n\n```python\nx = 1\n```")]


def test_first_run_to_the_next_day(launch, claude, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    ui = launch()
    welcome = ui.window.welcome
    ui.push(welcome, "Start")
    assert "Choose the folder" in welcome.problem.cget("text") and ui.root.title() == "Notes Assistant"
    welcome.key.set(KEY)
    ui.push(welcome, "Try it with sample notes")
    ui.indexed()
    assert "only you can read" in ui.window.banner.notices[0]
    claude.will([call("search_notes", query="oak"), call("list_notes"), call("list_notes")], oak)
    ui.ask(QUESTION)
    assert "It is oak  1 kitchen.md ." in ui.text() and "**" not in ui.text() and "1 more step" in ui.text()
    ui.until(lambda: ui.titles() == ["A made-up title"])
    ui.chat.composer.set("An unsent thought")
    ui.root.geometry("1000x600")
    ui.settle()
    ui = launch()
    ui.shows("It is oak")
    assert (ui.chat.composer.get(), ui.root.winfo_width()) == ("An unsent thought", 1000)
    assert "Cited" in ui.text(ui.window.sources.cards) and "about $" in ui.window.status.totals.cget("text")


def test_citations_sources_and_copying(ui, claude, notes):
    claude.will(
        oak, [text("[safe](https://example.org) [unsafe](file:///etc/passwd) ![x](https://example.org/x.png) <b>")]
    )
    ui.ask(QUESTION)
    ui.click("1 kitchen.md")
    viewer = ui.dialog("kitchen.md, line 11")
    assert viewer.view.text.get("marked.first", "marked.last").split() == ["11", "Going", "with", "oiled", "oak."]
    ui.click("Copy", which=0)
    assert ui.root.clipboard_get() == "x = 1"
    ui.ask("What is the boiler's pressure?")
    assert {run.action for line in ui.chat.transcript.lines for run in line.runs if "url" in run.tags} == {
        ("url", "https://example.org")
    }
    assert not platform.is_web_link("file:///etc/passwd") and "<b>" in ui.text()
    cards = ui.window.sources.cards
    ui.shows("Boiler.md", cards)
    ui.click("It is oak")
    ui.shows("Going with oiled oak", cards)
    assert "meaning" in ui.text(cards) and "Boiler.md" not in ui.text(cards)
    write(notes, {"kitchen.md": "We changed our minds."})
    ui.click("kitchen.md", cards, 0)
    ui.until(lambda: not viewer.winfo_exists())
    assert "has changed" in (shown := ui.all_text(ui.dialog("kitchen.md"))) and "oiled oak" in shown
    ui.click("Show the exact request", cards)
    assert json.loads(ui.all_text(ui.dialog("request")))["messages"] == claude.requests[0]["messages"]


def test_with_no_key_the_best_passages_show(ui):
    ui.ask(QUESTION)
    assert "no API key" in ui.text() and "Going with oiled oak" in ui.text()


def test_stop_retry_and_edit(ui, claude):
    claude.will(Failure(529, "overloaded_error", retry_after="30"), Reply([text("Half")], fault="stall"))
    ui.send(QUESTION)
    ui.shows("overloaded. Trying again in")
    ui.press(ui.chat.composer.text, "Escape")
    ui.click("Retry")
    ui.shows("Half")
    ui.push(ui.chat.composer, "Stop")
    ui.click("Retry")
    ui.shows("All right.")
    ui.click("Edit")
    assert ui.chat.composer.get() == QUESTION
    ui.ask("How hot is the oven?")
    ui.shows("Earlier version")
    assert QUESTION not in claude.last_sent()


def test_pause_and_switching_conversations_during_a_reply(ui, claude):
    release = threading.Event()
    claude.will(
        lambda _: (release.wait(60), [call("list_notes")])[1], [text("Second answer.")], [text("First answer.")]
    )
    ui.send(QUESTION)
    first = ui.chat.conversation
    ui.until(lambda: claude.requests)
    ui.push(ui.chat.composer, "Pause")
    release.set()
    ui.shows("Paused")
    ui.press(ui.chat.composer.text, "Mod-n")
    ui.ask("How hot is the oven?")
    ui.window.sidebar.tree.selection_set(first)
    ui.shows("Paused")
    ui.push(ui.chat.composer, "Resume")
    ui.shows("First answer.")
    assert "Second answer." not in ui.text()


def test_the_view_follows_the_stream_only_at_the_bottom(ui, claude):
    claude.default = lambda _: Reply([text("A line.\n\n" * 150 + "The end.")], pause=0.01)
    ui.ask(QUESTION)
    assert ui.chat.transcript.at_bottom()
    ui.root.geometry("900x500")
    ui.until(lambda: ui.root.winfo_height() == 500 and ui.chat.transcript.at_bottom())
    ui.send("Again")
    ui.until(lambda: ui.text().count("A line.") > 210)
    ui.chat.transcript.text.yview_scroll(-1, "pages")
    place = ui.chat.transcript.text.index("@0,0")
    ui.until(lambda: ui.text().count("recalled") == 2)
    assert ui.chat.transcript.text.index("@0,0") == place


def test_a_draft_survives_an_edit_and_words_can_be_deleted(ui):
    ui.ask(QUESTION)
    conversation, box = ui.chat.conversation, ui.chat.composer
    box.set("one two three ")
    ui.press(box.text, "Option-BackSpace" if platform.MAC else "Control-BackSpace")
    ui.press(box.text, "Mod-e")
    assert box.get() == QUESTION
    ui.press(box.text, "Mod-n")
    ui.chat.open(conversation)
    ui.settle()
    assert box.get() == "one two "


def test_answer_without_exclude_and_save_as_note(ui, claude, notes):
    claude.will(oak)
    ui.ask(QUESTION)
    for _ in range(2):
        ui.click("Save as note")
        ui.settle()
    saved = sorted(notes.glob("20*.md"))
    assert len(saved) == 2 and "[kitchen.md](kitchen.md), line 11" in saved[0].read_text("utf-8")
    for file in saved:
        file.unlink()
    ui.click("Exclude note", ui.window.sources.cards, 0)
    ui.push(ui.dialog("Exclude"), "Exclude")
    assert "kitchen.md" not in paths(ui.app.search("worktop"))
    ui.ask("When can the joinery start?")
    ui.click("Answer without", ui.window.sources.cards, 0)
    ui.shows("Earlier version")
    ui.until(lambda: len(claude.requests) == 3)
    assert "2 May" not in claude.last_sent()


def test_mentions_and_search_as_you_type(ui):
    box = ui.chat.composer.text
    box.insert("end", "About @bre")
    ui.until(
        lambda: any(
            widget.winfo_class() == "Listbox" and widget.winfo_ismapped() for widget in descendants(ui.chat.composer)
        )
    )
    ui.press(box, "Return")
    assert ui.chat.composer.get() == "About @recipes/bread.md "
    box.mark_set("insert", "1.0")
    ui.press(box, "Mod-k")
    palette = ui.dialog("Search")
    palette.query.set("asdfgh")
    ui.shows("Nothing found", palette.preview)
    palette.query.set("workt")
    ui.shows("Related notes\nquotes.md", palette.preview)
    ui.press(palette.query, "Return")
    assert ui.dialog("kitchen.md") and ui.chat.composer.get() == "About @recipes/bread.md "


def test_the_index_follows_the_folder(ui, notes):
    def found(word):
        return [hit.path for hit in ui.app.search(word, scope="notes") if word in hit.text]

    write(notes, {"draft.tmp": "The ferry leaves at nine."})
    (notes / "draft.tmp").rename(notes / "ferry.md")
    ui.until(lambda: found("ferry") == ["ferry.md"])
    (notes / "ferry.md").rename(notes / "boat.md")
    ui.until(lambda: found("ferry") == ["boat.md"])
    (notes / "boat.md").unlink()
    ui.until(lambda: not found("ferry"))
    ui.window.open_index()
    view = ui.dialog("Index")
    ui.push(view, "Pause")
    write(notes, {f"checkout/{number}.md": f"File {number}" for number in range(60)} | {"x.png": "x"})
    assert ui.window.status.label.cget("text") == "Indexing is paused" and not found("File")
    ui.push(view, "Resume")
    ui.until(lambda: "65 notes" in view.summary.cget("text") and "meaning: 0 passages" in view.summary.cget("text"))
    assert view.tree.item(view.tree.get_children()[0], "values")[:2] == ("x.png", "skipped")


def test_polling_notices_changes(notes):
    stop, changes = threading.Event(), []
    watcher = threading.Thread(
        target=watch, args=(Folder(notes), lambda: changes.append(1), stop), kwargs={"polling": True}
    )
    watcher.start()
    wait_until(lambda: changes)
    write(notes, {"new.md": "x"})
    wait_until(lambda: len(changes) == 2)
    stop.set()
    watcher.join()


def test_the_memory_view_beside_an_mcp_server(ui):
    ui.window.open_memory()
    view = ui.dialog("Memory")

    async def work(use, _tools):
        await use("store_memory", text="The user prefers tabs.", agent="Codey")

    with_mcp(work)
    ui.shows("prefers tabs", view.details)
    assert "Codey" in view.tree.item(view.tree.selection()[0], "values")
    ui.push(view, "Edit…")
    editor = ui.dialog("Edit memory")
    editor.text.replace("1.0", "end", "The user prefers spaces.")
    ui.push(editor, "Save")
    ui.shows("edited: The user prefers spaces.", view.details)
    ui.push(view, "Pin")
    assert ui.app.memories.pinned()
    ui.push(view, "Forget…")
    ui.push(ui.dialog("Forget"), "Forget")
    ui.shows("No memories", view.details)


def test_settings(ui, claude):
    ui.window.open_settings()
    dialog = ui.dialog("Settings")
    assert len(dialog.fields["model"].cget("values")) == 3
    dialog.key.set("sk-wrong")
    ui.push(dialog, "Test")
    assert "not accepted" in dialog.key_note.cget("text")
    dialog.key.set("")
    dialog.fields["monthly_cap"].set("lots")
    ui.push(dialog, "Save")
    assert "monthly_cap" in dialog.problem.cget("text")
    for name, value in {"monthly_cap": "$5", "theme": "dark", "text_size": "14"}.items():
        dialog.fields[name].set(value)
    ui.push(dialog, "Save")
    ui.until(lambda: ui.chat.transcript.text.cget("background") == theme.DARK.page)
    assert (ui.app.settings.current.monthly_cap, ui.context.theme.size) == (5, 14)
    for size, key in enumerate(("Mod-plus", "Mod-equal"), 15):
        ui.press(ui.chat.composer.text, key)
        ui.until(lambda size=size: ui.context.theme.size == size)


def test_import_find_rename_and_delete(ui, tmp_path):
    entries = [{"conversation": f"chat {n % 150}", "role": "user", "text": f"message {n}"} for n in range(150)]
    entries += [{"conversation": "long", "role": "user", "text": f"puffin {n}."} for n in range(40)]
    ui.window.transfers.import_from(write(tmp_path, {"c.jsonl": "\n".join(map(json.dumps, entries))}) / "c.jsonl")
    ui.until(lambda: len(ui.titles()) == 100)
    ui.window.sidebar.tree.yview_moveto(1)
    ui.until(lambda: len(ui.titles()) == 151)
    ui.window.sidebar.find.set("PUFFIN")
    ui.until(lambda: ui.titles() == ["long"])
    ui.window.sidebar.step(1)
    ui.shows("puffin 39.")
    assert "puffin 20." not in ui.text()
    ui.click("Show earlier")
    ui.shows("puffin 20.")
    ui.press(ui.chat.composer.text, "F2")
    rename = ui.dialog("Rename")
    rename.body.winfo_children()[0].set("Birds")
    ui.push(rename, "Save")
    ui.until(lambda: ui.titles() == ["Birds"])
    ui.window.delete()
    ui.push(ui.dialog("Delete"), "Delete")
    ui.until(lambda: ui.titles() == [])


def test_an_early_message_opens_with_its_neighbours_only(ui, claude, tmp_path):
    entries = [{"conversation": "long", "role": "user", "text": f"puffin {n}."} for n in range(60)]
    ui.app.import_chats(write(tmp_path, {"c.jsonl": "\n".join(map(json.dumps, entries))}) / "c.jsonl")
    conversation = ui.app.conversations.recent()[0].id
    ui.chat.open(conversation, ui.app.conversations.turns(conversation)[5].id)
    ui.shows("puffin 5.")
    assert "puffin 15." not in ui.text() and "Edit" not in ui.text()
    ui.click("Show later")
    ui.shows("puffin 15.")
    assert "puffin 5." in ui.text() and "puffin 59." not in ui.text()
    ui.ask(QUESTION)
    assert "puffin 59." in ui.text() and "Show later" not in ui.text() and ui.chat.transcript.at_bottom()


def test_an_edited_question_is_kept_with_the_draft(ui):
    ui.ask(QUESTION)
    conversation, box = ui.chat.conversation, ui.chat.composer
    box.set("A draft")
    ui.press(box.text, "Mod-e")
    box.set("A better question")
    ui.chat.new()
    ui.chat.open(conversation)
    ui.settle()
    assert box.get() == "A better question\n\nA draft"


def test_enter_opens_the_hit_for_what_was_typed_last(ui):
    ui.press(ui.chat.composer.text, "Mod-k")
    palette = ui.dialog("Search")
    palette.query.set("worktop")
    ui.shows("oiled oak", palette.preview)
    palette.query.set("boiler")
    palette.query.event_generate("<Return>")
    ui.until(lambda: not palette.winfo_exists())
    assert ui.dialog(".md").title().startswith("Boiler.md")


def test_a_saved_note_does_not_wait_for_a_slow_document(ui, notes, monkeypatch):
    started, release, read = threading.Event(), threading.Event(), IsolatedReader.read
    monkeypatch.setattr(IsolatedReader, "read", lambda *given: (started.set(), release.wait(), read(*given))[2])
    try:
        write(notes, {"slow.pdf": pdf("A heron")})
        ui.until(started.is_set)
        write(notes, {"ferry.md": "The ferry leaves at nine."})
        ui.until(lambda: "ferry.md" in paths(ui.app.search("ferry")))
        assert ("slow.pdf", "waiting", "not read yet") in file_states(ui.app.library)
    finally:
        release.set()
    ui.until(lambda: ("slow.pdf", "indexed", "") in file_states(ui.app.library))


def test_a_link_in_a_line_that_stays_still_works(ui):
    followed = []
    view = RichText(ui.root, ui.context.theme, followed.append)
    view.place(x=0, y=0, width=300, height=200)
    for name in ("one", "two"):
        view.show([line(link(name, name)), line(link("stays", "stays")), line(name)])
    for words in ("stays", "two"):
        ui.click(words, view, 0)
    assert followed == [("stays",), ("two",)]


def test_links_are_reachable_by_keyboard(ui):
    followed = []
    view = RichText(ui.root, ui.context.theme, followed.append)
    view.place(x=0, y=0, width=300, height=100)
    view.show([line("🌱 ", link("one", "a"), " ", link("two", "b"))])
    for key in ("Right", "Right", "Return", "Left", "Return"):
        ui.press(view.text, key)
    assert followed == [("b",), ("a",)]


def test_a_second_launch_says_so_and_leaves(ui):
    with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, text=True) as second:
        ui.until(lambda: second.poll() is not None)
        assert (second.returncode, second.stderr.read().strip()) == (0, "Notes Assistant is open already.")


def test_a_launch_waits_for_one_that_is_closing(launch, home):
    held = threading.Event()

    def close_slowly():
        with file_lock(write(home, {"window.lock": ""}) / "window"):
            held.set()
            wait_until((home / "window.raise").exists)

    threading.Thread(target=close_slowly).start()
    held.wait()
    assert launch().window.welcome


def test_a_failure_at_start_names_the_log(screen, home):
    write(home, {"settings.json": '{"version": 99}'})
    child = subprocess.Popen(COMMAND, stderr=subprocess.PIPE, text=True)
    said = child.stderr.readline()
    child.kill()
    child.communicate()
    assert "newer" in said and str(home / "logs" / "notes-app.log") in said


def luminance(colour):
    channels = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return sum(weight * value for weight, value in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("palette", [theme.LIGHT, theme.DARK])
def test_text_contrast_meets_wcag_aa(palette):
    inks, grounds = "text muted accent danger green amber violet", "page panel raised tint mark"
    for pair in [("on_accent", "accent"), *((ink, ground) for ink in inks.split() for ground in grounds.split())]:
        darker, lighter = sorted(luminance(getattr(palette, name)) + 0.05 for name in pair)
        assert lighter / darker >= 4.5, pair
