import threading

import pytest

from notes_app.core.errors import NotesError
from notes_app.workers.events import NotStarted
from tests.support.files import files_holding
from tests.support.window_driver import QUESTION


def leave_and_come_back(ui):
    conversation = ui.chat.conversation
    ui.press(ui.box.text, "Mod-n")
    assert ui.box.get() == ""
    ui.chat.open(conversation)
    ui.settle()


def test_a_draft_survives_an_edit(ui):
    ui.ask(QUESTION)
    ui.box.set("A draft")
    ui.press(ui.box.text, "Mod-e")
    assert ui.box.get() == QUESTION
    leave_and_come_back(ui)
    assert ui.box.get() == "A draft"


def test_an_edited_question_is_kept_with_the_draft(ui):
    ui.ask(QUESTION)
    ui.box.set("A draft")
    ui.press(ui.box.text, "Mod-e")
    ui.box.set("A better question")
    leave_and_come_back(ui)
    assert ui.box.get() == "A better question\n\nA draft"


@pytest.fixture
def fail_to_start(ui, monkeypatch):
    """From here on a question waits to be stored, and fails to be once this is called."""
    release = threading.Event()

    def start(*_):
        release.wait(60)
        raise NotesError("The disk is full.")

    def fail():
        told = []
        ui.context.pump.on(NotStarted, ui.root, told.append)
        release.set()
        ui.until(lambda: told)
        ui.settle()

    monkeypatch.setattr(ui.app.asking, "start", start)
    yield fail
    release.set()


def start_new(ui, *, private):
    ui.chat.new(private=private)
    ui.settle()


def test_a_private_question_that_fails_to_start_stays_private(ui, fail_to_start, home):
    start_new(ui, private=True)
    ui.send("Is it shingles?")
    start_new(ui, private=False)
    fail_to_start()
    assert ui.box.get() == ""
    start_new(ui, private=True)
    assert ui.box.get() == "Is it shingles?"
    assert files_holding(home, "shingles") == []


def test_a_question_that_fails_to_start_waits_in_its_own_conversation(answered, fail_to_start):
    ui = answered
    first = ui.chat.conversation
    ui.send("And the oven?")
    start_new(ui, private=False)
    fail_to_start()
    assert ui.box.get() == ""
    ui.chat.open(first)
    ui.settle()
    assert ui.box.get() == "And the oven?"


def test_a_first_question_that_fails_to_start_is_the_draft_of_new_conversations(ui, fail_to_start):
    ui.send(QUESTION)
    fail_to_start()
    start_new(ui, private=False)
    assert ui.box.get() == QUESTION


def test_a_question_that_is_too_long_stays_in_the_box(ui, claude):
    question = "Many words on many lines.\n" * 20_000
    ui.send(question)
    ui.until(lambda: not ui.chat.running and ui.box.get() == question)
    assert ui.app.conversations.recent() == []
