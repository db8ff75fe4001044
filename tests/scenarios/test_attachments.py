"""An attachment's life: the command line, backups, repair, export, and its end."""

import pytest

from notes_app.app import NotesApp
from notes_app.conversations.turns import new_conversation_id
from tests.support.apps import only_conversation
from tests.support.attachments import ask_with, attaching, bytes_sent, noise, png
from tests.support.claude_server import call, cite
from tests.support.commands import run, run_json
from tests.support.damage import PAGE_SIZE, spoil
from tests.support.files import files_holding

SECRET = "quokka"
DIARY = f"The animal is {SECRET}.".encode()
PICTURE = attaching("noise.png", noise((100, 100)))
# In every PNG.
PICTURE_MARK = "IHDR"


def ask_with_both(app, claude, conversation):
    claude.will([call("read_note", path="attachment:diary.txt")], lambda request: [cite(request, "Yes.", SECRET)])
    return ask_with(app, conversation, app.conversations.read_pasted("diary.txt", DIARY), PICTURE)


def test_the_command_line_attaches_files_and_standard_input(bare_app, claude, tmp_path):
    (tmp_path / "door.png").write_bytes(png())
    claude.will(lambda request: [cite(request, "Line two.", "boom")])
    answer = run_json("ask", "Why?", "--attach", tmp_path / "door.png", "--attach", "-", input="start\n\nboom\n")
    assert answer["attachments"] == ["door.png", "standard input.txt"]
    assert answer["citations"] == [
        {"path": "standard input.txt", "folder": None, "lines": [3, 3], "quote": "boom", "page": None, "attached": True}
    ]


def test_a_refusal_gives_back_a_question_from_standard_input(tmp_path):
    said = run("ask", "-", "--attach", tmp_path / "gone.md", input="A long question", status=1).stderr
    assert said.startswith("gone.md cannot be attached")
    assert said.endswith("A long question\n")


def test_standard_input_cannot_be_used_twice():
    assert "not both" in run("ask", "-", "--attach", "-", input="Text", status=2).stderr


def test_a_backup_carries_it_to_another_computer(bare_app, claude, tmp_path):
    ask_with(bare_app, "c", PICTURE)
    bare_app.backups.back_up(tmp_path / "backup.zip")
    with NotesApp(tmp_path / "elsewhere") as other:
        other.backups.restore(tmp_path / "backup.zip")
        ask_with(other, "c")
    assert bytes_sent(claude.requests[-1]) == [PICTURE.contents[0]]


@pytest.mark.parametrize(("kind", "content"), [("leaf", None), ("overflow", bytes(PAGE_SIZE))], ids=["leaf", "blank"])
def test_a_repair_brings_it_back_from_the_snapshot(claude, home, kind, content):
    with NotesApp() as app:
        ask_with(app, "c", PICTURE)
    spoil(home / "user.db", "files", kind, content=content)
    with NotesApp() as app:
        ask_with(app, "c")
    assert bytes_sent(claude.requests[-1]) == [PICTURE.contents[0]]


def test_an_export_has_the_files_beside_it(bare_app, claude, tmp_path):
    ask_with_both(bare_app, claude, "c")
    bare_app.conversations.export("c", tmp_path / "chat.md")
    assert "Attached: diary.txt, noise.png" in (tmp_path / "chat.md").read_text("utf-8")
    copies = {file.name: file.read_bytes() for file in (tmp_path / "chat attachments").iterdir()}
    assert copies == {"diary.txt": DIARY, "noise.png": PICTURE.contents[0]}


def test_an_export_overwrites_no_other_file(bare_app, claude, tmp_path):
    ask_with(bare_app, "c", PICTURE)
    (tmp_path / "chat attachments").mkdir()
    (tmp_path / "chat attachments" / "noise.png").write_text("Mine")
    bare_app.conversations.export("c", tmp_path / "chat.md")
    assert (tmp_path / "chat attachments" / "noise.png").read_text() == "Mine"


@pytest.mark.parametrize("trace", [SECRET, "diary.txt", PICTURE_MARK])
def test_deleting_the_conversation_leaves_no_trace(claude, home, trace):
    with NotesApp() as app:
        ask_with_both(app, claude, "c")
        app.refresh(notes=False)
    assert files_holding(home, trace)
    with NotesApp() as app:
        app.conversations.delete(only_conversation(app))
    assert not files_holding(home, trace)


def test_a_private_conversation_leaves_nothing_on_the_disk(bare_app, claude, home):
    assert ask_with_both(bare_app, claude, new_conversation_id(private=True)).citations
    assert not [trace for trace in (SECRET, "diary.txt", PICTURE_MARK) if files_holding(home, trace)]
