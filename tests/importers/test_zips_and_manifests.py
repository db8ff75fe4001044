import json

import pytest

from notes_app.core.errors import NotesError
from notes_app.importers import exports
from notes_app.importers.chats import Chat, NotImported
from notes_app.importers.exports import read_export
from tests.importers.samples import chatgpt, claude_ai, human, write_json, zipped
from tests.support.files import write

MANIFEST = {
    "data_files": [
        {"category": "projects", "filename": "projects-000.zip", "export_url": "p"},
        {"category": "conversations", "filename": "conversations-000.zip", "export_url": "a"},
        {"category": "conversations", "filename": "conversations-001.zip", "export_url": "b"},
    ]
}


def part(title):
    return zipped({"conversations.json": [claude_ai(human("Hello"), id_=title)]})


def titles(path):
    return [item.title for item in read_export(path) if isinstance(item, Chat)]


def left(path):
    return [f"{item.name}: {item.reason}" for item in read_export(path) if isinstance(item, NotImported)]


def zip_of(tmp_path, members):
    return write(tmp_path, {"e.zip": zipped(members)}) / "e.zip"


@pytest.mark.parametrize(
    "conversation",
    [
        chatgpt(("user", "Hello"), id_="one"),
        {"type": "chat", **chatgpt(("user", "Hello"), id_="one")},
        claude_ai(human("Hello"), id_="one"),
        {"uuid": "u", "name": "one", "messages": [human("Hello")]},
    ],
)
def test_one_conversation_as_a_bare_object(tmp_path, conversation):
    assert titles(write_json(tmp_path, conversation, "mine.json")) == ["one"]


def test_a_bare_object_that_is_cut_short_is_named(tmp_path):
    path = write(tmp_path, {"c.json": '{"title": "one", "map'}) / "c.json"
    assert left(path) == ["c.json: the file is cut short or damaged"]


def test_zips_within_the_zip(tmp_path):
    assert titles(zip_of(tmp_path, {"x/a.zip": part("a"), "b.zip": zipped({"b.zip": part("b")})})) == ["b", "a"]


def test_a_damaged_inner_zip_costs_no_other(tmp_path):
    assert titles(zip_of(tmp_path, {"a.zip": part("a")[:-30], "b.zip": part("b")})) == ["b"]


def test_a_zip_too_deep_names_the_limit(tmp_path):
    (reason,) = left(zip_of(tmp_path, {"2.zip": zipped({"3.zip": zipped({"4.zip": part("a")})})}))
    assert "4.zip: zips are read only 3 levels deep" in reason


def test_an_inner_zip_that_unpacks_to_too_much_names_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "UNPACKED_BYTES_FLOOR", 1_000_000)
    (reason,) = left(zip_of(tmp_path, {"a.zip": zipped({"conversations.json": b" " * 2_000_000})}))
    assert "may unpack to 1 MB at most" in reason


def test_too_many_inner_zips_names_the_limit(tmp_path):
    (reason,) = left(zip_of(tmp_path, {f"{number}.zip": zipped({}) for number in range(1001)}))
    assert "only 1,000 zips" in reason


def test_a_folder_of_zips_is_read_past_a_damaged_one(tmp_path):
    assert titles(write(tmp_path / "e", {"a.zip": part("a"), "b.zip": b"PK", "c.zip": part("c")})) == ["a", "c"]


def test_a_manifest_brings_only_its_own_zips(tmp_path):
    write(tmp_path, {"conversations-000.zip": part("a"), "conversations-001 (1).zip": part("b"), "x.zip": part("x")})
    assert titles(write_json(tmp_path, MANIFEST, "manifest-1.json")) == ["a", "b"]


def test_a_folder_names_the_zip_that_its_manifest_still_lacks(tmp_path):
    folder = write(tmp_path / "e", {"conversations-000.zip": part("a"), "manifest-1.json": json.dumps(MANIFEST)})
    (reason,) = left(folder)
    assert reason.startswith("conversations-001.zip: the manifest lists it; download it")


def test_a_manifest_alone_says_what_to_download(bare_app, tmp_path):
    with pytest.raises(NotesError, match=r"Download conversations-000\.zip, conversations-001\.zip by the links"):
        bare_app.conversations.import_chats(write_json(tmp_path, MANIFEST, "manifest-1.json"))
