"""The Tk thread touches no database and no file, so that a slow disk or a locked database cannot freeze it."""

import io
import os
import sqlite3
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from notes_app import ui as ui_package
from notes_app.app import NotesApp
from notes_app.ui.actions import KeepAnswer, OpenCitation, SaveAsNote
from tests.support.claude_server import KEY, text
from tests.support.window_driver import QUESTION, Driver, cited_answer

UI_FOLDER = str(Path(ui_package.__file__).parent)
FILE_FUNCTIONS = {
    io.open: "open",
    os.open: "open",
    os.stat: "stat",
    os.lstat: "stat",
    os.access: "stat",
    os.listdir: "list",
    os.scandir: "list",
    os.mkdir: "change",
    os.unlink: "change",
    os.rename: "change",
    os.replace: "change",
    sqlite3.connect: "sqlite3",
}


@dataclass(frozen=True)
class Use:
    kind: str
    on_tk_thread: bool
    # The innermost function of the window's code on the stack.
    caller: str | None


def kind_of(function):
    if isinstance(getattr(function, "__self__", None), sqlite3.Connection | sqlite3.Cursor):
        return "sqlite3"
    return FILE_FUNCTIONS.get(function)


def stack_of(frame):
    while frame:
        yield frame.f_code
        frame = frame.f_back


@contextmanager
def recording():
    """A profiler sees each call into C, under whatever name it was imported. The test's thread is Tk's."""
    uses = set()
    tk_thread = threading.get_ident()

    def profile(frame, event, function):
        if event != "c_call" or not (kind := kind_of(function)):
            return
        stack = list(stack_of(frame))
        if any(code.co_filename.startswith("<frozen importlib") for code in stack):
            return
        callers = [code.co_qualname for code in stack if code.co_filename.startswith(UI_FOLDER)]
        uses.add(Use(kind, threading.get_ident() == tk_thread, callers[0] if callers else None))

    threading.setprofile(profile)
    sys.setprofile(profile)
    try:
        yield uses
    finally:
        sys.setprofile(None)
        threading.setprofile(None)


def by_the_window(uses):
    """The test's own uses, on the same thread, have no caller in the window's code."""
    return {(use.kind, use.caller) for use in uses if use.on_tk_thread and use.caller}


def test_the_recording_notices_a_use_on_the_tk_thread(launch, tmp_path):
    ui = launch()

    def careless_handler(_event):
        ui.app.conversations.find("anything")
        (tmp_path / "file").write_text("anything")
        (tmp_path / "file").exists()

    ui.context.pump.on(str, ui.root, careless_handler)
    with recording() as uses:
        ui.context.pump.post("An event")
        ui.settle()
    assert {kind for kind, _ in by_the_window(uses)} == {"sqlite3", "open", "stat"}


def test_a_whole_journey_leaves_storage_to_other_threads(screen, claude, monkeypatch, tmp_path, chat_export, will_pick):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with recording() as uses:
        with window() as ui:
            start_and_ask(ui, claude)
            use_the_reply(ui)
            visit_the_large_dialogs(ui)
            use_memories(ui)
            import_export_and_restore(ui, tmp_path, chat_export, will_pick)
        with window() as ui:
            ui.open_conversation("A made-up title")
            ui.shows("It is oak")
            fail_in_a_callback(ui)
            rename_and_delete(ui)
    assert {"sqlite3", "open", "stat"} <= {use.kind for use in uses if not use.on_tk_thread}
    # Before there is a window, the remembered frame is read, and tkinter looks for its profile files.
    assert by_the_window(uses) == {("open", "Startup.__init__"), ("stat", "Startup.__init__")}


@contextmanager
def window():
    ui = Driver()
    try:
        yield ui
    finally:
        ui.close()


def start_and_ask(ui, claude):
    ui.window.welcome.key.set(KEY)
    ui.push(ui.window.welcome, "Try it with sample notes")
    ui.indexed()
    ui.box.text.insert("end", "@kit")
    ui.until(lambda: ui.box.mentions.is_open)
    claude.will(lambda request: [*cited_answer(request), text("\n\n```no-such-language\nx\n```")])
    ui.ask(QUESTION)


def use_the_reply(ui):
    ui.follow(OpenCitation)
    ui.reads("kitchen.md")
    ui.choose("View", "What was recalled")
    ui.follow(KeepAnswer)
    ui.shows("up to date")
    ui.follow(SaveAsNote)
    ui.push(ui.dialog("Save as note"), "Save")
    ui.click("Details", ui.cards)
    ui.click("Show the exact request", ui.cards)
    ui.push(ui.dialog("request"), "Close")
    ui.click("Keep from Claude…", ui.cards)
    ui.push(ui.dialog("Keep from Claude"), "Exclude")


def visit_the_large_dialogs(ui):
    ui.choose("Edit", "Search everything…")
    launcher = ui.window.launcher
    launcher.query.set("sourdogh")
    ui.shows("sourdough", launcher.list)
    launcher.close()
    for menu, label, title in (
        ("View", "Which files were read…", "Your files"),
        ("View", "Changes…", "Changes"),
        ("Help", "Keyboard", "Keyboard"),
        ("Help", "About", "About"),
    ):
        ui.choose(menu, label)
        ui.push(ui.dialog(title), "Close")
    ui.choose("Help", "User guide")
    guide = ui.dialog("User guide")
    ui.click("Getting started", guide.view)
    ui.until(lambda: guide.page.pictures)
    ui.push(guide, "Close")
    ui.views["Settings"].show()
    settings = ui.dialog("Settings")
    ui.push(settings, "Test")
    settings.theme.set("dark")
    ui.push(settings, "Save")
    ui.choose("View", "Larger text")
    ui.push(ui.window.right, "Use memory")


def use_memories(ui):
    ui.choose("View", "Memory…")
    memories = ui.dialog("Memory")
    ui.push(memories, "Add…")
    editor = ui.dialog("New memory")
    editor.text.insert("1.0", "The user likes puffins.")
    ui.push(editor, "Save")
    ui.click("like puffins", memories.page)
    ui.click("Pin", memories.page)
    ui.shows("Unpin", memories.page)
    ui.click("Erase…", memories.page)
    ui.push(ui.dialog("Erase"), "Erase")
    ui.push(memories, "Close")


def import_export_and_restore(ui, folder, chat_export, will_pick):
    will_pick(chat_export({"Birds": ["I have decided to count puffins on the island every summer from now on."]}))
    ui.choose("File", "Import chats from a file…")
    ui.choose("File", "Learn from imported chats…")
    ui.push(ui.dialog("Learn from"), "Start")
    will_pick(folder / "exported")
    ui.choose("Conversation", "Export as Markdown…")
    ui.choose("File", "Export memories as Markdown…")
    ui.choose("File", "Export memories as JSON…")
    will_pick(folder / "backup.zip")
    ui.choose("File", "Back up…")
    ui.push(ui.dialog("Back up"), "Choose a file…")
    ui.choose("File", "Restore…")
    ui.push(ui.dialog("Restore"), "Restore")


def fail_in_a_callback(ui):
    ui.root.report_callback_exception = ui.apps_error_handler
    ui.root.after_idle(lambda: 1 / 0)
    ui.until(lambda: any("ZeroDivisionError" in notice for notice in ui.window.banner.notices))
    ui.fail_on_callback_errors()


def rename_and_delete(ui):
    ui.choose("Conversation", "Rename…")
    ui.push(ui.dialog("Rename"), "Save")
    ui.choose("Conversation", "Delete…")
    ui.push(ui.dialog("Delete"), "Delete")


def test_no_service_opens_anything_as_it_is_built():
    services = [name for name, member in vars(NotesApp).items() if isinstance(member, cached_property)]
    with NotesApp() as app, recording() as uses:
        assert all(getattr(app, name) for name in services)
        assert services and not {use for use in uses if use.on_tk_thread}
