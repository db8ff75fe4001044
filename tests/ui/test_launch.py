import subprocess
import threading

from notes_app.storage.files import file_lock
from tests.support.commands import COMMAND
from tests.support.files import write
from tests.support.system import wait_until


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
