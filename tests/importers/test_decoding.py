import json
import tracemalloc
import zipfile

import pytest

from notes_app.importers.chats import Chat
from notes_app.importers.exports import read_export

GERMAN = "Herr Müller wohnt in Köln und fährt täglich über die Brücke."


def plain(*texts):
    entries = [{"conversation": "c", "role": "user", "text": text} for text in texts]
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)


def claude_code(*texts):
    entries = [{"type": "user", "message": {"content": text}} for text in texts]
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)


def claude_ai(*texts):
    messages = [{"sender": "human", "text": text} for text in texts]
    return json.dumps([{"uuid": "c", "chat_messages": messages}], ensure_ascii=False)


def texts_in(path):
    return [said.text for chat in read_export(path) if isinstance(chat, Chat) for said in chat.messages]


@pytest.fixture
def texts_of(tmp_path):
    def read(data):
        (tmp_path / "export.json").write_bytes(data)
        return texts_in(tmp_path / "export.json")

    return read


@pytest.mark.parametrize("export", [plain, claude_code, claude_ai])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_format_is_read_in_unicode(texts_of, export, encoding):
    assert texts_of(export(GERMAN, "🌱").encode(encoding)) == [GERMAN, "🌱"]


@pytest.mark.parametrize(("text", "encoding"), [(GERMAN, "cp1252"), ("Завтра обсудим бюджет и планы", "cp1251")])
@pytest.mark.parametrize("plain_lines", [0, 10_000])
def test_the_plain_format_is_read_in_a_legacy_encoding(texts_of, text, encoding, plain_lines):
    texts = ["hello"] * plain_lines + [text]
    assert texts_of(plain(*texts).encode(encoding)) == texts


@pytest.mark.parametrize("export", [plain, claude_code, claude_ai])
def test_utf8_is_read_after_a_long_plain_start(texts_of, export):
    texts = ["hello"] * 10_000 + ["é"]
    assert texts_of(export(*texts).encode()) == texts


@pytest.mark.parametrize("export", [plain, claude_code, claude_ai])
def test_utf8_is_read_wherever_the_sample_cuts_a_character(texts_of, export):
    for padding in range(8100, 8200):
        text = "x" * padding + "🌱"
        assert texts_of(export(text).encode()) == [text]


@pytest.mark.parametrize("export", [claude_code, claude_ai])
def test_a_damaged_byte_in_a_vendors_export_costs_one_character(texts_of, export):
    data = export("a?b", GERMAN).encode().replace(b"?", b"\xff")
    assert texts_of(data) == ["a\ufffdb", GERMAN]


def test_a_legacy_file_is_read_from_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("chat.jsonl", plain(GERMAN).encode("cp1252"))
    assert texts_in(tmp_path / "export.zip") == [GERMAN]


def test_an_export_is_never_in_memory_as_a_whole(tmp_path, texts_of):
    # The first export loads the detector's tables, which are not what is measured.
    texts_of(plain(GERMAN).encode())
    path = tmp_path / "large.jsonl"
    path.write_bytes(plain(*["word " * 200] * 20_000, GERMAN).encode())
    tracemalloc.start()
    try:
        messages = sum(len(chat.messages) for chat in read_export(path))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert messages == 20_001
    assert peak < path.stat().st_size / 4
