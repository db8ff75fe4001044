import threading

from notes_app.formats.child import Supervisor
from notes_app.formats.slow_text import PageSupervisor
from notes_app.services.indexing import FileState, FileStatus
from tests.support.files import pdf, write
from tests.support.pictures import screenshot


def notes_holding(ui, word):
    return [hit.path for hit in ui.app.search(word, scope="notes") if word in hit.text]


def test_the_index_follows_the_folder(ui, notes):
    write(notes, {"draft.tmp": "The ferry leaves at nine."})
    (notes / "draft.tmp").rename(notes / "ferry.md")
    ui.until(lambda: notes_holding(ui, "ferry") == ["ferry.md"])
    (notes / "ferry.md").rename(notes / "boat.md")
    ui.until(lambda: notes_holding(ui, "ferry") == ["boat.md"])
    (notes / "boat.md").unlink()
    ui.until(lambda: not notes_holding(ui, "ferry"))


def test_indexing_is_paused_and_resumed(ui, notes):
    ui.choose("View", "Which files were read…")
    dialog = ui.dialog("Your files")
    ui.push(dialog, "Pause")
    ui.until(lambda: ui.window.status.index.detail.cget("text") == "paused")
    write(notes, {f"checkout/{number}.md": f"File {number}" for number in range(60)} | {"x.png": "x"})
    assert not notes_holding(ui, "File")

    ui.push(dialog, "Resume")
    ui.until(lambda: "65 notes" in dialog.activity.cget("text") and len(dialog.table.get_children()) > 65)
    assert notes_holding(ui, "File")
    first_row = dialog.table.get_children()[0]
    assert dialog.table.item(first_row, "values")[:2] == ("x.png", "Not read")


def test_a_saved_note_does_not_wait_for_a_slow_document(ui, notes, monkeypatch):
    started = threading.Event()
    release = threading.Event()
    read = Supervisor.read

    def read_when_released(reader, location, **options):
        if location.endswith(".pdf"):
            started.set()
            release.wait()
        return read(reader, location, **options)

    monkeypatch.setattr(Supervisor, "read", read_when_released)
    try:
        write(notes, {"slow.pdf": pdf("A heron")})
        ui.until(started.is_set)
        write(notes, {"ferry.md": "The ferry leaves at nine."})
        ui.until(lambda: notes_holding(ui, "ferry") == ["ferry.md"])
        assert FileStatus("slow.pdf", FileState.WAITING, "not read yet") in ui.app.indexing.files()
    finally:
        release.set()
    ui.until(lambda: FileStatus("slow.pdf", FileState.INDEXED) in ui.app.indexing.files())


def test_a_saved_note_does_not_wait_for_a_picture(ui, notes, monkeypatch):
    started = threading.Event()
    release = threading.Event()
    read_page = PageSupervisor.read

    def read_when_released(recogniser, request):
        started.set()
        release.wait()
        return read_page(recogniser, request)

    monkeypatch.setattr(PageSupervisor, "read", read_when_released)
    try:
        write(notes, {"sign.png": screenshot("Herons nest here")})
        ui.until(lambda: started.is_set() and "Reading pictures" in str(ui.window.status.index_state.progress))
        write(notes, {"ferry.md": "The ferry leaves at nine."})
        ui.until(lambda: notes_holding(ui, "ferry") == ["ferry.md"])
    finally:
        release.set()
    ui.until(lambda: notes_holding(ui, "Herons") == ["sign.png"])


def test_only_files_that_the_user_would_miss_are_counted_as_not_read(ui, notes):
    row = ui.window.status.unread
    write(notes, {"tool.exe": "MZ", "site.css": "a {}", "data.json": "{}", "new.md": "A heron."})
    ui.until(lambda: notes_holding(ui, "heron"))
    ui.indexed()
    assert not row.winfo_ismapped()

    write(notes, {"lease.pdf": "%PDF-1.4 cut short", "letter.pages": "x"})
    ui.until(lambda: row.winfo_ismapped() and row.detail.cget("text") == "2 files")
    row.invoke()
    table = ui.dialog("Your files").table
    rows = ui.until(lambda: [table.item(each, "values") for each in table.get_children()])
    assert ("lease.pdf", "Not read", "a damaged PDF") in rows
    assert {state for _, state, _ in rows} == {"Not read"}
