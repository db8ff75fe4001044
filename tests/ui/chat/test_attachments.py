import shutil
import subprocess
from tkinter import filedialog

import pytest

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.formats.picture import picture_of
from notes_app.ui.actions import EditQuestion, OpenAttachment, OpenCitation
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.clipboard import offer_in
from tests.support.attachments import colours_sent, noise, png, saved
from tests.support.claude_server import call, cite
from tests.support.system import windows_only
from tests.support.windows import copy_files, copy_picture

on_x11 = pytest.mark.skipif(platform.MAC or platform.WINDOWS, reason="fills the clipboard as X11 has it")


@pytest.fixture
def ui(launch, tmp_path):
    """With an empty notes folder, so that nothing has to be indexed."""
    (tmp_path / "notes").mkdir()
    with NotesApp() as app:
        app.folders.choose_folder(tmp_path / "notes")
    return launch()


@pytest.fixture
def door(tmp_path):
    file = tmp_path / "front [door} $x.png"
    file.write_bytes(png())
    return file


@pytest.fixture
def attached(ui, door):
    ui.box.attach([door])
    ui.settle()
    return ui


def chips(ui):
    return [chip.cget("text").removesuffix("  ×") for chip in ui.box.attachment_bar.winfo_children()]


def paste(ui, **types):
    if types:
        ui.root.clipboard_clear()
    for type_, content in types.items():
        ui.root.clipboard_append(content, type=type_)
    ui.box.text.event_generate("<<Paste>>")
    ui.settle()


def colour_shown(ui, title):
    pane = ui.reads(title).picture
    image = ui.until(lambda: pane.image)
    return image.get(image.width() // 2, image.height() // 2)


def test_the_button_attaches_a_picture_that_goes_with_the_question(ui, claude, door, monkeypatch):
    monkeypatch.setattr(filedialog, "askopenfilenames", lambda **_: (str(door),))
    ui.push(ui.box, "Attach files")
    ui.ask("What is this?")
    assert (colours_sent(claude.requests[-1]), chips(ui)) == (["red"], [])


def test_a_chip_removes_its_file(attached, door):
    attached.push(attached.box, f"{door.name}  ×")
    assert not attached.box.attachment_bar.attachments


def test_a_dropped_file_is_attached(ui, door):
    target = ui.chat.transcript.text
    binding = ui.until(lambda: ui.root.tk.call("bind", target, "<<Drop>>"))
    ui.root.tk.call(binding.removesuffix(" %D"), (str(door),))
    ui.settle()
    assert chips(ui) == [door.name]


@on_x11
@pytest.mark.skipif(not shutil.which("xclip"), reason="needs xclip, since Tk cannot hand out a large picture")
@pytest.mark.parametrize("size", [(5, 5), (800, 800)], ids=["whole", "in pieces"])
def test_a_pasted_screenshot_is_attached(ui, size):
    screenshot = saved(noise(size))
    subprocess.run(["xclip", "-selection", "clipboard", "-target", "image/png"], input=screenshot, check=True)
    ui.until(lambda: offer_in(ui.root))
    paste(ui)
    # This ends xclip.
    ui.root.clipboard_clear()
    assert ui.box.attachment_bar.attachments[0].contents[0] == picture_of("a.png", screenshot).data


@on_x11
def test_copied_files_are_attached_and_not_pasted_as_text(ui, door):
    paste(ui, **{"text/uri-list": door.as_uri() + "\r\n", "STRING": str(door)})
    assert (chips(ui), ui.box.get()) == ([door.name], "")


@on_x11
def test_cells_that_come_with_a_picture_of_them_are_pasted_as_text(ui):
    paste(ui, **{"image/png": png().decode("latin-1"), "STRING": "1\t2"})
    assert (chips(ui), ui.box.get()) == ([], "1\t2")


@windows_only
def test_files_copied_in_explorer_are_attached(ui, door):
    copy_files(door)
    ui.press(ui.box.text, "Mod-v")
    ui.settle()
    assert chips(ui) == [door.name]


@windows_only
def test_a_screenshot_on_the_windows_clipboard_is_attached(ui):
    copy_picture(noise((5, 5)))
    ui.press(ui.box.text, "Mod-v")
    ui.settle()
    assert len(ui.box.attachment_bar.attachments) == 1


def test_a_refusal_names_the_file_and_keeps_the_question(ui, tmp_path):
    ui.box.set("What is this?")
    ui.box.attach([tmp_path / "gone.pdf"])
    ui.settle()
    assert ui.window.banner.notices[-1].startswith("gone.pdf cannot be attached")
    assert (chips(ui), ui.box.get()) == ([], "What is this?")


def test_pending_files_wait_with_their_own_draft(attached, door):
    attached.window.new_conversation(private=True)
    elsewhere = chips(attached)
    attached.window.new_conversation()
    assert (elsewhere, chips(attached)) == ([], [door.name])


def test_they_come_back_if_the_question_cannot_be_stored(attached, door, monkeypatch):
    def fail(*_):
        raise NotesError("The disk is full.")

    monkeypatch.setattr(attached.app.asking, "start", fail)
    attached.send("What is this?")
    attached.until(lambda: attached.window.banner.notices)
    assert (chips(attached), attached.box.get()) == ([door.name], "What is this?")


def test_an_edited_question_keeps_them(attached, claude):
    attached.ask("What is this?")
    attached.follow(EditQuestion)
    attached.ask("And its colour?")
    assert colours_sent(claude.requests[-1]) == ["red"]


def test_the_question_shows_a_thumbnail_that_opens_the_picture(attached, claude, door):
    attached.ask("What is this?")
    door.unlink()
    assert any(
        run.picture and isinstance(run.action, OpenAttachment)
        for line in attached.chat.transcript.lines
        for run in line.runs
    )
    attached.click("[door}")
    assert colour_shown(attached, door.name) == (255, 0, 0)


def test_a_citation_opens_the_stored_copy(ui, claude, tmp_path):
    (tmp_path / "run.log").write_text("start\n\nboom\n")
    ui.box.attach([tmp_path / "run.log"])
    ui.settle()
    (tmp_path / "run.log").unlink()
    claude.will(lambda request: [cite(request, "It broke", "boom")])
    ui.ask("Why?")
    ui.follow(OpenCitation)
    assert "boom" in ui.reads("run.log").view.text.get("marked.first", "marked.last")


def test_a_reply_shows_that_claude_looked_and_at_what(ui, claude, tmp_path):
    (tmp_path / "notes" / "door.png").write_bytes(png(colour="blue"))
    claude.will([call("list_notes"), call("list_tasks"), call("read_note", path="door.png")])
    ui.ask("What colour is the door?")
    ui.shows("Looked at door.png")
    ui.click("door.png", ui.cards)
    assert colour_shown(ui, "door.png") == (0, 0, 255)


def test_a_question_that_is_sent_early_waits_for_its_files(ui, claude, door):
    ui.box.set("What colour?")
    ui.box.attach([door])
    ui.box.text.event_generate("<Return>")
    ui.until(lambda: claude.requests)
    assert colours_sent(claude.requests[0]) == ["red"]


def test_a_question_that_waits_is_kept_if_its_file_is_refused(ui, claude, tmp_path):
    ui.box.set("What colour?")
    ui.box.attach([tmp_path / "gone.png"])
    ui.box.text.event_generate("<Return>")
    ui.settle()
    assert (ui.box.get(), claude.requests) == ("What colour?", [])
