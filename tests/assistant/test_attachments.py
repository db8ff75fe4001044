import json
import os

import pytest

from notes_app.assistant.attachments import MAX_FILE_BYTES, from_file
from notes_app.conversations.attachments import Attachment, named_apart
from notes_app.core.errors import NotesError
from tests.support.attachments import scan
from tests.support.documents import SAMPLES


@pytest.fixture
def prepared(tmp_path):
    def prepare(name, data):
        (tmp_path / name).write_bytes(data)
        return from_file(tmp_path / name, cache=None)

    return prepare


def text_of(attaching):
    return json.loads(attaching.contents[-1])["text"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_utf_text_with_any_ending_is_read(prepared, encoding):
    assert text_of(prepared("run.log", "Grüße\r\n日本".encode(encoding))) == "Grüße\n日本"


def test_json_that_is_not_a_note_is_read_as_text(prepared):
    assert text_of(prepared("package.json", b'{"name": "demo"}')) == '{"name": "demo"}'


def test_a_document_goes_through_its_reader(prepared):
    assert json.loads(prepared("book.xlsx", (SAMPLES / "book.xlsx").read_bytes()).contents[-1])["page_names"]


def test_a_scan_brings_its_first_pages_as_pictures(prepared):
    attachment = prepared("scan.pdf", scan("red", "lime", "blue", "yellow")).attachment
    assert (len(attachment.pictures), attachment.pages) == (3, 4)


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("tool.exe", b"MZ\x90\0\3\0", "not a picture, a format that the app reads, or UTF text"),
        ("empty.txt", b"", "it is empty"),
        ("blank.md", b" \n", "it has no text in it"),
        ("broken.docx", b"PK and no more", ""),
        ("broken.pdf", b"%PDF and no more", "a damaged PDF"),
    ],
)
def test_an_unreadable_file_is_refused_by_name(prepared, name, data, reason):
    with pytest.raises(NotesError, match=f"^{name} cannot be attached: {reason}"):
        prepared(name, data)


def test_a_large_file_is_refused_with_the_limit(tmp_path):
    with (tmp_path / "film.png").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(NotesError, match="film.png cannot be attached: larger than the limit of 50 MB"):
        from_file(tmp_path / "film.png", cache=None)


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(NotesError, match="^gone.md cannot be attached"):
        from_file(tmp_path / "gone.md", cache=None)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(NotesError, match="it is a folder"):
        from_file(tmp_path, cache=None)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    with pytest.raises(NotesError, match="not a regular file"):
        from_file(tmp_path / "pipe.txt", cache=None)


def test_another_file_of_the_same_name_gets_a_number():
    named = named_apart([Attachment("a.md", "new"), Attachment("a.md", "newer")], [Attachment("a.md", "old")])
    assert [attachment.name for attachment in named] == ["a (2).md", "a (3).md"]


def test_the_same_file_keeps_its_name_and_goes_once():
    same = Attachment("a.md", "old")
    assert named_apart([same, same], [same]) == (same,)


def test_a_copy_gets_a_name_that_any_system_takes():
    assert Attachment("../a:b.md", "digest").file_name == ".. a b.md"
