"""The window's size, place and icon, and what the system asks of it."""

import json

import pytest

from notes_app.services.startup import Frame, WindowState
from notes_app.ui.frame import restore_frame
from notes_app.ui.toolkit import platform
from tests.support.files import write
from tests.support.system import windows_only
from tests.support.window_driver import Driver
from tests.support.windows import WM_QUERYENDSESSION, own_icon, send_message

NORMAL = "900x600+30+40"
with_window_manager = pytest.mark.skipif(
    not platform.WINDOWS and not platform.MAC, reason="the tests' X screen has no window manager"
)


def store_window(home, **state):
    write(home, {"settings.json": json.dumps({"window": state})})


@with_window_manager
def test_a_maximised_window_keeps_its_normal_size(launch, home):
    store_window(home, geometry=NORMAL)
    ui = launch()
    platform.maximise(ui.root)
    ui.until(lambda: ui.root.winfo_width() > 900)
    state = ui.window.current_state()
    assert (str(state.frame), state.maximised) == (NORMAL, True)


@with_window_manager
def test_a_window_opens_maximised_again_and_goes_back_to_its_normal_size(launch, home):
    store_window(home, geometry=NORMAL, maximised=True)
    ui = launch()
    ui.until(lambda: ui.root.winfo_width() > 900)
    ui.root.state("normal")
    ui.until(lambda: ui.root.geometry() == NORMAL)


@pytest.mark.parametrize(("left_edge", "is_used"), [(-1920, True), (0, False)])
def test_a_place_on_a_screen_to_the_left_is_used_while_there_is_one(bare, monkeypatch, left_edge, is_used):
    asked = []
    monkeypatch.setattr(bare.root, "winfo_vrootx", lambda: left_edge)
    # A window manager would bring the window back onto the one real screen.
    monkeypatch.setattr(bare.root, "geometry", asked.append)
    restore_frame(bare.root, 1, WindowState(Frame.parse("900x600+-1500+40")))
    assert asked[-1] == ("900x600+-1500+40" if is_used else "900x600")


@windows_only
def test_logging_off_stores_what_was_typed(app, launch):
    ui = Driver()
    ui.box.set("Half a question")
    send_message(ui.root, WM_QUERYENDSESSION)
    ui.until(lambda: ui.startup.session is None)
    ui.forget_widgets()
    assert launch().box.get() == "Half a question"


@windows_only
def test_the_window_has_its_own_icon(launch):
    assert own_icon(launch().root)
