import subprocess
import threading

from notes_app.app import NotesApp
from notes_app.services.startup import Request, WindowService
from notes_app.storage.files import file_lock
from notes_app.ui.launch import Startup
from tests.support.commands import COMMAND
from tests.support.files import write
from tests.support.system import linux_only, wait_until
from tests.support.window_driver import Driver


def test_a_second_launch_says_so_and_leaves(launch):
    ui = launch()
    ui.root.withdraw()
    with subprocess.Popen(COMMAND, stderr=subprocess.PIPE, text=True) as second:
        ui.until(lambda: second.poll() is not None)
        assert second.returncode == 0
        assert second.stderr.read().strip() == "Notes Assistant is open already."
    ui.until(ui.root.winfo_viewable)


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
    assert "newer" in said
    assert str(home / "logs" / "notes-app.log") in said


@linux_only
def test_keys_typed_from_the_first_moment_reach_the_question_box(screen, notes):
    with NotesApp() as app:
        app.folders.choose_folder(notes)
    startup = Startup()
    startup.early_box.focus_force()
    words = "typed while the window is still being filled " * 3
    with subprocess.Popen(["xdotool", "type", "--delay", "8", words]) as typing:
        ui = Driver(startup)
        ui.until(lambda: typing.poll() is not None)
    ui.settle()
    typed = ui.box.get()
    ui.close()
    assert typed == words


def test_open_brings_the_window_to_a_note_and_to_a_question(ui):
    for arguments in (["kitchen#Worktop"], ["--ask", "Who is Ana?"]):
        with subprocess.Popen([*COMMAND, "open", *arguments]) as command:
            ui.until(lambda: command.poll() is not None)
        assert command.returncode == 0
    assert ui.reads("kitchen.md").opened.hit.lines == (9, 9)
    ui.until(lambda: ui.box.get() == "Who is Ana?")


def test_a_request_that_finds_no_window_is_for_the_next_one(notes, launch):
    with NotesApp() as app:
        app.folders.choose_folder(notes)
    assert not WindowService().hand_over(Request(question="Later"))
    ui = launch()
    ui.until(lambda: ui.box.get() == "Later")
