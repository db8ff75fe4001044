"""How the window reports an action."""

import threading

from notes_app.core.errors import NotesError
from notes_app.ui.dialogs.dialog import Dialog
from notes_app.workers.events import DataChanged


def test_a_form_is_submitted_once_and_then_closes_refreshes_and_reports(launch):
    ui = launch()
    dialog = Dialog(ui.context, "A form")
    done, refreshed = [], []
    ui.context.pump.on(DataChanged, ui.root, refreshed.append)
    for _ in range(2):
        dialog.submit(lambda: done.append("work"), "Saved it")
    ui.settle()
    assert done == ["work"] and refreshed and not dialog.winfo_exists()
    assert ui.window.toast.cget("text") == "Saved it"


def test_a_failure_shows_in_the_dialog_that_asked_or_else_in_the_banner(launch):
    may_fail = threading.Event()

    def fail():
        may_fail.wait()
        raise NotesError("The disk is away.")

    ui = launch()
    dialog = Dialog(ui.context, "A form")
    may_fail.set()
    dialog.submit(fail, "Saved it")
    ui.settle()
    assert dialog.problem.cget("text") == "The disk is away." and not ui.window.banner.notices

    may_fail.clear()
    dialog.submit(fail, "Saved it")
    assert not dialog.problem.cget("text")
    dialog.destroy()
    may_fail.set()
    ui.settle()
    assert ui.window.banner.notices == ["The disk is away."] and not ui.window.toast.cget("text")
