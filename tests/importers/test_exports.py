import json
from dataclasses import asdict

from notes_app.importers.chats import NotImported, SkippedOnPurpose
from notes_app.importers.exports import read_export


def read(tmp_path, *conversations):
    (tmp_path / "conversations.json").write_text(json.dumps(conversations), "utf-8")
    return list(read_export(tmp_path))


def test_only_a_chat_marked_do_not_remember_is_left_on_purpose(tmp_path):
    marked = {"id": "a", "is_do_not_remember": True}
    damaged = {"id": "b", "mapping": 7}
    assert [type(left) for left in read(tmp_path, marked, damaged)] == [SkippedOnPurpose, NotImported]


def test_what_is_left_on_purpose_has_the_fields_of_anything_left(tmp_path):
    (left,) = read(tmp_path, {"id": "a", "title": "Secret", "is_do_not_remember": True})
    assert asdict(left) == {"name": "Secret", "reason": "marked “do not remember”"}
