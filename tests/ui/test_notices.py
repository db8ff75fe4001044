import pytest

from notes_app.core.errors import NotesError
from notes_app.ui.messages import Flash


def test_a_failure_that_no_dialog_shows_stays_until_it_is_dismissed(launch):
    def fail():
        raise NotesError("The disk is away.")

    ui = launch()
    banner = ui.window.banner
    ui.context.pump.call(ui.root, fail)
    ui.until(banner.winfo_ismapped)
    assert banner.notices == ["The disk is away."]
    ui.push(banner, "Dismiss")
    assert not banner.winfo_ismapped()


@pytest.mark.parametrize("size", ["1200x760", "520x420"])
@pytest.mark.parametrize("words", ["Copied", "Kept, under Today and in the sidebar", "A long story. " * 20])
def test_a_flash_stays_in_the_header_or_else_takes_room_of_its_own(ui, size, words):
    ui.root.geometry(size)
    ui.until(lambda: ui.root.winfo_width() == int(size.partition("x")[0]))
    ui.settle()
    ui.context.pump.post(Flash(words))
    toast = ui.window.toast
    ui.until(lambda: toast.winfo_ismapped() or words in ui.window.banner.notices)
    assert not toast.winfo_ismapped() or toast.winfo_rooty() + toast.winfo_height() <= ui.chat.winfo_rooty() + 1
