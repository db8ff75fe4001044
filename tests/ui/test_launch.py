import subprocess
import threading

from notes_app.app import NotesApp
from notes_app.services.startup import Request, WindowService
from notes_app.storage.files import file_lock
from notes_app.ui.launch import Startup
from tests.support.commands import COMMAND, run_script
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


def entered_at_launch(question, then=""):
    startup = Startup()
    box = startup.early_box
    box.focus_force()
    box.insert("end", question)
    box.event_generate("<Return>")
    box.insert("end", then)
    return Driver(startup)


def test_a_question_entered_in_the_first_box_goes_alone_and_finds_a_note_written_while_closed(screen, notes, claude):
    with NotesApp() as app:
        app.index(notes, keywords_only=True)
        app.conversations.save_draft("new", "Half a thought", started=False)
    write(notes, {"shed.md": "The shed padlock is a Zorbex 40."})
    ui = entered_at_launch("Which padlock is on the shed?", then="And the gate")
    ui.shows("All right.")
    assert "Zorbex 40" in claude.last_sent()
    assert "Half a thought" not in claude.last_sent() and "And the gate" not in claude.last_sent()
    assert ui.box.get() == "And the gate"
    ui.window.new_conversation()
    ui.until(lambda: ui.box.get() == "Half a thought")
    ui.close()


def test_a_question_entered_before_there_is_a_folder_waits_in_the_box(screen, claude):
    ui = entered_at_launch("Who is Ana?")
    assert ui.window.welcome and ui.box.get() == "Who is Ana?" and not claude.requests
    ui.close()


def test_the_window_is_imported_without_search_the_tools_or_the_sdk():
    loaded = run_script("import sys, notes_app.ui.session; print(*sys.modules)").split()
    assert not {"notes_app.search.engine", "notes_app.assistant.tools.table", "pydantic", "anthropic"} & set(loaded)
