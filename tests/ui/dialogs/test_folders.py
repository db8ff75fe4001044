import shutil

from tests.support.apps import labels
from tests.support.files import write
from tests.support.folders import WORK


def rows(dialog):
    return [dialog.table.item(row, "values")[:2] for row in dialog.table.get_children()]


def with_office_added(ui, will_pick, tmp_path):
    will_pick(write(tmp_path / "Office", WORK))
    ui.choose("File", "Notes folders…")
    dialog = ui.dialog("Notes folders")
    ui.push(dialog, "Add…")
    ui.push(ui.dialog("Name this folder"), "Save")
    ui.until(lambda: ("Office", "4 notes") in rows(dialog))
    return dialog


def test_an_added_folder_is_watched_while_the_main_one_is_unplugged(ui, will_pick, notes, tmp_path):
    dialog = with_office_added(ui, will_pick, tmp_path)
    shutil.move(notes, tmp_path / "elsewhere")
    write(tmp_path / "Office", {"ferry.md": "The ferry leaves at nine."})
    ui.until(lambda: "Office://ferry.md" in labels(ui.app.search("ferry")))
    ui.until(lambda: "missing" in rows(dialog)[0][1])


def test_a_folder_is_removed(ui, will_pick, tmp_path):
    dialog = with_office_added(ui, will_pick, tmp_path)
    dialog.table.selection_set("1")
    ui.push(dialog, "Remove…")
    ui.push(ui.dialog("Remove Office"), "Remove")
    ui.until(lambda: [name for name, _state in rows(dialog)] == ["notes (main)"])


def test_a_folder_inside_another_is_refused_with_the_reason(ui, will_pick, tmp_path):
    dialog = with_office_added(ui, will_pick, tmp_path)
    will_pick(tmp_path / "Office" / "private")
    ui.push(dialog, "Add…")
    ui.push(ui.dialog("Name this folder"), "Save")
    ui.until(lambda: "is inside the notes folder “Office”" in dialog.problem.cget("text"))
