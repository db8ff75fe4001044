import json
import tkinter as tk
from tkinter import filedialog, messagebox

import pytest

from notes_app.app import NotesApp
from notes_app.services.startup import WindowService
from notes_app.ui.toolkit import file_choosers
from notes_app.ui.toolkit.theme import DEFAULT_SIZE, Theme
from tests.support.window_driver import QUESTION, Driver, TkDriver, cited_answer


@pytest.fixture
def launch(screen, monkeypatch):
    """Opens the window. Called again, it first closes the one that is open."""
    # The box that says why the app cannot start would wait for a click for ever.
    monkeypatch.setattr(messagebox, "showerror", lambda _title, problem, **_: pytest.fail(problem))
    monkeypatch.setattr(file_choosers, "PROGRAM", "")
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
    """The window, with the notes indexed."""
    with NotesApp() as app:
        app.folders.choose_folder(notes)
    driver = launch()
    driver.indexed()
    return driver


@pytest.fixture
def answered(ui, claude):
    """The window, showing a cited answer."""
    claude.will(cited_answer)
    ui.ask(QUESTION)
    return ui


@pytest.fixture
def bare(screen):
    """An empty Tk window with a theme and no app, which opens far quicker."""
    driver = TkDriver(tk.Tk())
    driver.fail_on_callback_errors()
    driver.root.geometry("400x300")
    driver.theme = Theme(driver.root, scale=1, dark=False, size=DEFAULT_SIZE, icons=WindowService().icon_masks())
    yield driver
    driver.root.destroy()
    driver.forget_widgets()


@pytest.fixture
def chat_export(tmp_path):
    """Writes a file to import, from each conversation's title and the user's messages in it."""

    def write_export(conversations):
        lines = []
        for title, messages in conversations.items():
            lines += [json.dumps({"conversation": title, "role": "user", "text": text}) for text in messages]
        file = tmp_path / "chats.jsonl"
        file.write_text("\n".join(lines))
        return file

    return write_export


@pytest.fixture
def will_pick(monkeypatch):
    """Sets what the user picks in the system's file choosers, which wait in a loop of their own."""

    def pick(path):
        for chooser in ("askopenfilename", "asksaveasfilename", "askdirectory"):
            monkeypatch.setattr(filedialog, chooser, lambda **_: str(path))

    return pick
