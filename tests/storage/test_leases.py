import subprocess

import pytest

from notes_app import NotesError
from tests.support.apps import only_conversation
from tests.support.claude_server import STALL_BEFORE_HEADERS, blank_form
from tests.support.commands import COMMAND
from tests.support.files import QUESTION
from tests.support.system import wait_until


@pytest.fixture
def start_command():
    children = []

    def start(*arguments):
        children.append(subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.wait()


def test_a_turn_that_runs_elsewhere_can_be_retried_only_once_that_process_is_gone(app, claude, start_command):
    claude.will(STALL_BEFORE_HEADERS)
    other = start_command("ask", QUESTION)
    wait_until(lambda: claude.requests)
    with pytest.raises(NotesError, match="being answered elsewhere"):
        app.ask(None, only_conversation(app))
    assert len(claude.requests) == 1

    other.kill()
    other.wait()
    assert app.ask(None, only_conversation(app)).answer == "All right."


def test_a_job_that_runs_elsewhere_is_not_paid_for_twice(app, claude, start_command):
    claude.fill = lambda _request: STALL_BEFORE_HEADERS
    start_command("ask", "I am vegetarian.")
    wait_until(lambda: claude.forms)
    (running_elsewhere,) = claude.forms

    claude.fill = blank_form
    app.asking.do_queued_jobs()
    assert len(claude.forms) == 2
    assert claude.forms.count(running_elsewhere) == 1
    assert app.asking.queued_jobs() == 1


def test_a_finished_turn_leaves_no_lease_behind(app, claude, home):
    app.ask(QUESTION)
    assert list((home / "leases").glob("turn-*")) == []
